from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from tests.stages import run_stage, run_to_features
from tests.studies import PROJECT, set_params
from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.features.controls import from_sources, text_sources
from tickertone.params import Controls, load_params
from tickertone.paths import METRICS, Paths

PATHS = Paths("demo")
CALENDAR = TradingCalendar("XNYS", pd.Timestamp("2024-01-02"), pd.Timestamp("2024-01-31"))
DATES = CALENDAR.closes["2024-01":"2024-01"].index
PARAMS = load_params(PROJECT / "params.yaml").model_copy(update={"controls": Controls(stale_days=3, seed=0)})


def placebo(cells, variant, **changes):
    days = pd.MultiIndex.from_tuples([(DATES[day], ticker) for day, ticker in cells], names=["date", "ticker"])
    inputs = pd.DataFrame({"tone": np.arange(1.0, len(days) + 1)}, days)
    return inputs["tone"], from_sources(
        inputs, text_sources(days, variant, CALENDAR, PARAMS.model_copy(update=changes))
    )["tone"]


@given(st.lists(st.tuples(st.integers(1, 9), st.sampled_from("ABCDE")), unique=True))
def test_shuffling_keeps_each_days_texts_and_gives_no_ticker_its_own(cells):
    real, shuffled = placebo([(0, "A"), (0, "B"), *cells], "shuffled_text")
    assert shuffled.index.equals(real.index) and (shuffled != real).all()
    for date, own in real.groupby("date"):
        assert sorted(shuffled[date]) == (sorted(own) if len(own) > 1 else [0])


def test_stale_text_is_late_by_trading_days_and_blank_at_first():
    assert placebo([(day, "A") for day in range(6)], "stale_text")[1].tolist() == [0, 0, 0, 1, 2, 3]


def test_what_cannot_be_a_control_is_refused(tiny):
    with pytest.raises(InputError, match="only one has any"):
        placebo([(0, "A"), (1, "A")], "shuffled_text")
    with pytest.raises(InputError, match="no placebo"):
        placebo([(0, "A"), (0, "B")], "shuffled_text", excess=True)
    set_params(Path("params.yaml"), {"variant": "stale_text", "models": ["lstm"], "train.lstm.sizes": "paper"})
    with pytest.raises(InputError, match=r"Set controls\.stale_days=74"):
        run_stage("check")


@pytest.mark.parametrize("variant", ["shuffled_text", "stale_text", "count_only"])
def test_a_control_loses_the_planted_gain_and_reaches_every_kind_of_input(with_texts, variant):
    set_params(Path("params.yaml"), {"variant": variant})
    real = tables.read_table(PATHS.nodes("sentiment"))
    run_to_features()
    nodes, graph = tables.read_table(PATHS.nodes(variant)), load_file(PATHS.tweet_graph(variant))
    per_day = np.bincount(graph["edge_index"][1, graph["edge_type"] == 0], minlength=len(nodes))
    if variant == "count_only":
        assert list(nodes.filter(like="text")) == ["context_text_count"] and not per_day.any()
        assert nodes["context_text_count"].equals(real["text_count"])
    else:
        assert np.log1p(per_day) == pytest.approx(nodes["text_count"].to_numpy())
        assert (
            nodes["text_own_words"].corr(nodes["text_evidence"])
            > 0.8
            > 0.15
            > nodes["text_tone"].corr(real["text_tone"])
        )

    set_params(Path("params.yaml"), {"models": ["ridge"]})
    for arm in [*((name, "no_sentiment") for name in ("no_change", "majority", "ridge")), ("ridge", variant)]:
        run_stage("train", *arm)
    run_stage("evaluate")
    assert tables.read_json(METRICS / "summary.json")["ridge"]["verdict"] != "helps"
    assert "This run is a control" in (METRICS / "answer.txt").read_text()
