from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from tests.stages import run_to_features
from tests.studies import set_params
from tickertone import tables
from tickertone.paths import Paths
from tickertone.sources.base import MarketData
from tickertone.text.moves import reports_move

PATHS = Paths("demo")


@pytest.mark.parametrize(
    "text",
    [
        "Acme soars on a new contract",
        "Acme shares are trading higher",
        "$ACME up 3.5% ahead of the bell",
        "$ACME 41.20 (+1.9%)",
        "Acme stock FELL on Tuesday",
        "Acme drops nearly 7 percent",
        "Acme tumbled in late trading",
        "$ACME gapped down",
        "Acme falls after earnings",
        "Acme rises as results top estimates",
        "Acme ticks up on a new order",
        "Acme shares shed 9%",
        "Acme adds 4%",
        "$ACME \N{MINUS SIGN}3%",
        "Acme rallies while its rival plunges",
        "Pre-market movers: Acme and others",
    ],
)
def test_a_reported_move_is_flagged(text):
    assert reports_move(pd.Series([text]))[0]


def test_other_news_is_not_flagged():
    texts = [
        "Acme raises its outlook",
        "Acme teams up with a rival",
        "Stocks to watch: $UPS $GAIN $POP",
        "Is the stock of Advanced Widgets a buy?",
        "Acme holds 20% of the market",
        "Acme's tanker fleet and its surgical robots",
        "",
    ]
    assert not reports_move(pd.Series(texts)).any()


def test_dropping_the_reports_keeps_the_same_days(tiny):
    data = MarketData.load(PATHS.raw)
    early = data.texts["published_at"] < "2023-03-01"
    replace(
        data, texts=data.texts.assign(text=data.texts["text"].mask(early, data.texts["text"] + " Shares jump"))
    ).save(PATHS.raw, "simulated")
    features = {}
    for choice in ("keep", "drop"):
        set_params(Path("params.yaml"), {"prepare.move_reports": choice})
        run_to_features()
        features[choice] = tables.read_table(PATHS.features("sentiment")).set_index(["date", "ticker"])["text_count"]
    assert features["keep"].index.equals(features["drop"].index)
    february = features["keep"].index.get_level_values("date").month == 2
    assert features["keep"][february].sum() > 0 == features["drop"][february].sum()
    fates = tables.read_manifest(PATHS.prepared)["notes"]["texts"]
    assert fates["reports a move"] > 100 and fates.pop("read") == sum(fates.values())
