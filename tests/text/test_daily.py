from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stages import run_stage, run_to_features
from tests.studies import set_params
from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.params import Score
from tickertone.paths import Paths
from tickertone.sources.base import MarketData
from tickertone.text.coverage import covered_days, infer_coverage
from tickertone.text.daily import daily_sentiment, move_reports, overnight_sentiment, read_daily, write_daily

CALENDAR = TradingCalendar("XNYS", pd.Timestamp("2024-01-01"), pd.Timestamp("2024-02-01"))
PATHS = Paths("demo")


def utc(*moments):
    return pd.to_datetime(list(moments), utc=True)


SCORED = pd.DataFrame(
    {"published_at": utc("2024-01-04 15:00", "2024-01-04 16:00", "2024-01-09 22:00"), "score": [1.0, 0.6, -1.0]}
).assign(ticker="NA")
COVERAGE = pd.DataFrame({"ticker": "NA", "start": utc("2024-01-02 15:00"), "end": utc("2024-01-11 00:00")})


def daily(decision, quiet_days="decay"):
    settings = Score(max_tokens=64, precision="auto", quiet_days=quiet_days, half_life=1)
    return daily_sentiment(SCORED, covered_days(COVERAGE, CALENDAR, decision), CALENDAR, decision, settings)


def test_quiet_days_decay_and_nothing_is_filled_backwards():
    table = daily("close")
    assert table["date"].dt.day.tolist() == [3, 4, 5, 8, 9, 10]
    assert table["count"].tolist() == [0, 2, 0, 0, 0, 1]
    assert table["score"].tolist() == pytest.approx([0, 0.8, 0.4, 0.2, 0.1, -1])
    assert daily("close", "carry")["score"].tolist() == pytest.approx([0, 0.8, 0.8, 0.8, 0.8, -1])


def test_evening_text_reaches_the_forecast_made_before_the_open():
    last = daily("open").iloc[-1]
    assert (last["date"].day, last["score"], last["known_at"]) == (9, -1, utc("2024-01-10 14:00")[0])
    overnight = overnight_sentiment(SCORED, covered_days(COVERAGE, CALENDAR, "open"), CALENDAR, "open")
    assert overnight["count"].tolist() == [0, 0, 0, 0, 1]


NIGHT = pd.DataFrame(
    {
        "published_at": utc("2024-01-04 18:00", "2024-01-05 08:00", "2024-01-05 11:00", "2024-01-05 14:00"),
        "text": ["Shares jump", "A new plant", "Down 4% before the bell", "Shares slump"],
        "score": [1.0, 0.8, -0.6, -1.0],
    }
).assign(ticker="NA")


def test_the_nights_tone_halves_every_three_hours_before_the_decision():
    overnight = overnight_sentiment(NIGHT, covered_days(COVERAGE, CALENDAR, "open"), CALENDAR, "open")
    assert overnight.set_index("date")["recent"]["2024-01-04"] == pytest.approx(0.8 / 4 - 0.6 / 2)


@pytest.mark.parametrize(("decision", "counts"), [("open", {4: 1}), ("close", {4: 1, 5: 2})])
def test_move_reports_are_counted_since_the_last_price_or_decision(decision, counts):
    table = move_reports(NIGHT, covered_days(COVERAGE, CALENDAR, decision), CALENDAR, decision).query("count > 0")
    assert dict(zip(table["date"].dt.day, table["count"], strict=True)) == counts


def test_the_csv_keeps_the_ticker_na(tmp_path):
    write_daily(daily("close"), tmp_path / "general.csv")
    assert (tmp_path / "general.csv").read_text().splitlines()[2] == "2024-01-04,NA,0.800000,2,2024-01-04T21:00:00Z"
    assert set(read_daily(tmp_path / "general.csv")["ticker"]) == {"NA"}


def test_spans_that_meet_cover_the_day_between_them():
    spans = pd.DataFrame({"start": utc("2024-01-03", "2024-01-05"), "end": utc("2024-01-05", "2024-01-09")})
    assert covered_days(spans.assign(ticker="A"), CALENDAR, "close")["date"].dt.day.tolist() == [4, 5, 8]


def keep_texts(choose):
    raw = MarketData.load(PATHS.raw)
    replace(raw, texts=raw.texts[choose(raw.texts)]).save(PATHS.raw, "simulated")


def test_days_that_were_never_collected_are_not_studied(tiny):
    keep_texts(lambda texts: texts["published_at"].dt.month.isin([4, 5, 8, 9, 10]))
    run_to_features()
    for variant in ("sentiment", "no_sentiment"):
        table = tables.read_table(PATHS.features(variant))
        assert table["date"].min() == pd.Timestamp("2023-04-03")
        assert table["date"].max() <= pd.Timestamp("2023-11-01")
        assert not table["date"].between("2023-06-26", "2023-07-31").any()
        assert set(table.loc[table["date"] == "2023-08-01", "streak"]) == {1}
    july = pd.read_csv(PATHS.prepared / "coverage.csv").query("month == '2023-07'")
    assert july[["trading_days", "days_collected", "texts"]].drop_duplicates().to_numpy().tolist() == [[20, 0, 0]]


def test_one_tickers_feed_may_stop_or_start_late(tiny):
    def choose(texts):
        month, ticker = texts["published_at"].dt.month, texts["ticker"]
        stray = texts.index == texts.index[(ticker == "SIMBA") & texts["text"].str.contains("Breladyne")][0]
        return ((ticker == "SIMAW") & (month <= 5)) | ((ticker == "SIMBA") & (month >= 9)) | (ticker == "SIMCB") | stray

    keep_texts(choose)
    run_to_features()
    general = read_daily(PATHS.sentiment / "general.csv")
    months = general["date"].dt.month.groupby(general["ticker"]).agg(set)
    assert months["SIMAW"] == {1, 2, 3, 4, 5, 6}
    assert months["SIMBA"] == {1, 9, 10, 11, 12}
    assert months["SIMCB"] == set(range(1, 13))


@given(
    st.lists(st.integers(0, 24 * 28), min_size=1, max_size=12), st.integers(0, 15), st.sampled_from(["close", "open"])
)
def test_later_texts_do_not_change_which_days_were_covered(hours, cut_day, decision):
    cut = CALENDAR.decision_times(decision)["2024-01-03":].iloc[cut_day]
    moments = pd.Series(utc("2024-01-02")[0] + pd.to_timedelta([0, *hours, 24 * 30], unit="h"))

    def covered(moments):
        coverage = infer_coverage(moments, pd.DataFrame({"ticker": "A", "published_at": moments}), CALENDAR, 1)
        days = covered_days(coverage, CALENDAR, decision)
        return days["date"][days["known_at"] <= cut].tolist()

    assert covered(moments) == covered(moments[(moments < cut) | (moments == moments.max())]), cut


def test_a_vendors_score_stays_with_the_company_it_is_tagged_with(tiny):
    raw = MarketData.load(PATHS.raw)
    story = pd.DataFrame({"published_at": raw.texts["published_at"][::10]})
    story["text"] = "Aurwick takes share from Breladyne, part " + story.index.astype(str)
    texts = pd.concat([story.assign(ticker="SIMAW", score=0.9), story.assign(ticker="SIMBA", score=-0.9)])
    replace(raw, texts=pd.concat([texts, story.assign(ticker="SIMCB", score=0.5, text="")])).save(
        PATHS.raw, "simulated"
    )
    set_params(Path("params.yaml"), {"datasets.demo.scorer": "vendor"})
    run_to_features()
    scores = read_daily(PATHS.sentiment / "general.csv").query("count > 0").groupby("ticker")["score"].agg(set)
    assert scores.to_dict() == {"SIMAW": {0.9}, "SIMBA": {-0.9}, "SIMCB": {0.5}}


def test_a_ticker_without_text_is_left_out_by_name(tiny, capsys):
    keep_texts(lambda texts: texts["ticker"] != "SIMAW")
    run_to_features()
    assert "Left out for having no text: SIMAW" in capsys.readouterr().err
    assert "SIMAW" not in set(tables.read_table(PATHS.features("no_sentiment"))["ticker"])
    run_stage("train", "ridge", "sentiment")
    assert tables.read_table(PATHS.predictions("ridge", "sentiment")).attrs["left_out"] == {"SIMAW": [0, 1]}


@pytest.mark.parametrize("pattern", ["recipes", "no text has this"])
def test_a_dataset_without_text_stops(tiny, pattern):
    keep_texts(lambda texts: texts["text"].str.contains(pattern))
    with pytest.raises(InputError, match="no text to study"):
        run_stage("prepare")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"datasets.demo.exchange": "XTKS"}, "when XTKS was closed"),
        ({"datasets.demo.tickers": ["SIMAW", "MISSING"]}, "no prices for MISSING"),
        ({"datasets.demo.end": None, "datasets.demo.sizes.first_test": "2025-01-01"}, "a day inside that span"),
    ],
)
def test_params_that_do_not_fit_the_data_stop(tiny, changes, message):
    set_params(Path("params.yaml"), changes)
    with pytest.raises(InputError, match=message):
        run_stage("prepare")
