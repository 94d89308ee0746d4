import gzip
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.sources.live.datasets import assert_covered_spans_are_whole, collected, contents, live, spans, utc
from tests.sources.live.server import Answer
from tests.sources.live.yahoo_stand_in import random_bars
from tickertone import tables
from tickertone.errors import InputError
from tickertone.params import load_params
from tickertone.sources import open_source
from tickertone.sources import yahoo as prices
from tickertone.sources.rapidapi.gateway import KEY_VARIABLE
from tickertone.sources.rapidapi.news import STORE

RAW = Path("data/raw/mine")
WHOLE = [("2023-12-29 21:00", "2024-06-28 20:00")]
LEVELS = ["open", "high", "low", "close", "adj_close"]

pytestmark = pytest.mark.usefixtures("in_study", "waits")


def test_a_dataset_has_warm_up_prices_earnings_news_and_coverage(rapidapi, capfd):
    data = collected()
    assert 88 <= (data.prices.query("ticker == 'AAA'")["date"] < "2024-01-02").sum() <= 95
    assert list(data.earnings["eps"]) == [1.25, -0.5]
    assert data.notes["tickers without earnings"] == ["BBB"]
    assert "no earnings for BBB" in capfd.readouterr().err
    for ticker in ("AAA", "BBB"):
        assert spans(data, ticker) == WHOLE
        assert_covered_spans_are_whole(data, rapidapi, ticker, ticker)
    for table, schema in ((data.texts, tables.TEXTS), (data.coverage, tables.COVERAGE), (data.prices, tables.PRICES)):
        pd.testing.assert_frame_equal(table, tables.conform(table, schema))


@pytest.mark.parametrize("preset", ["semis", "ecommerce"])
def test_the_presets_pass_their_check_without_a_key_or_a_request(yahoo, rapidapi, monkeypatch, preset):
    monkeypatch.delenv(KEY_VARIABLE)
    params = load_params(Path(__file__).parents[3] / "params.yaml").model_copy(update={"dataset": preset})
    open_source(params).check()
    assert set(params.data.names) == set(params.data.tickers)
    assert yahoo.calls == rapidapi.calls == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tickers": None}, "needs `tickers` and `start`"),
        ({"start": None}, "needs `tickers` and `start`"),
        ({"tickers": ["aaa", "../B"]}, "in capitals"),
        ({"tickers": ["AAA", "AAA"]}, "AAA twice"),
        ({"exchange": "Wall Street"}, "Unknown exchange"),
        ({"start": "2099-01-01", "end": "2099-06-01"}, "no finished trading day"),
        ({"news": {"provider": "bing"}}, "news.provider: unknown provider 'bing'; choose from"),
        ({"news": {"budget": 0}}, "news.budget"),
        ({"news": {"provider": "google-news22"}, "names": {"AAA": ["Acme"]}}, "BBB has none"),
    ],
)
def test_check_names_the_mistake(changes, message):
    with pytest.raises(InputError, match=message):
        live(**changes).check()


def test_keyword_search_asks_for_the_name_unless_a_query_is_given(rapidapi):
    data = collected(end="2024-01-12", news={"provider": "google-news22", "queries": {"BBB": "Bolt shares"}})
    assert {call.query["q"] for call in rapidapi.calls} == {"Acme", "Bolt shares"}
    assert data.notes["tickers without news"] == ["BBB"]
    assert spans(data, "BBB") == []


def test_an_unknown_symbol_costs_no_quota(rapidapi):
    with pytest.raises(InputError, match="NOPE"):
        collected(tickers=["AAA", "NOPE"])
    assert rapidapi.calls == []


def test_a_covered_rerun_needs_no_key_asks_nothing_and_changes_no_byte(yahoo, rapidapi, monkeypatch):
    collected()
    collected("other", end="2024-09-30")  # the store now holds more than this dataset
    before, calls = contents(RAW), len(yahoo.calls + rapidapi.calls)
    monkeypatch.delenv(KEY_VARIABLE)
    for changes in ({}, {"start": "2024-03-01", "end": "2024-05-31"}, {"tickers": ["BBB"]}, {"end": "2024-06-30"}):
        collected(**changes)
    assert contents(RAW) == before
    assert len(yahoo.calls + rapidapi.calls) == calls


def test_a_null_end_stays_until_a_refresh_or_an_update(yahoo, rapidapi, monkeypatch):
    def last_day(today, **changes):
        monkeypatch.setattr(prices, "SETTLING", pd.Timestamp.now("UTC") - utc(f"{today} 23:00"))
        return f"{collected(**{'end': None} | changes).prices['date'].max():%Y-%m-%d}"

    assert last_day("2024-02-15", end="2024-01-31") == "2024-01-31"
    assert last_day("2024-02-15") == "2024-02-15"
    before, calls = contents(RAW), len(yahoo.calls + rapidapi.calls)
    shutil.rmtree(STORE)  # as in a clone that has pulled
    with monkeypatch.context() as keyless:
        keyless.delenv(KEY_VARIABLE)
        assert last_day("2024-03-15", scorer="finetuned") == "2024-02-15"
    assert (contents(RAW), len(yahoo.calls + rapidapi.calls)) == (before, calls)

    assert last_day("2024-03-15", refresh=1) == "2024-03-15"
    assert last_day("2024-04-15", refresh=1) == "2024-03-15"
    live(end="2024-04-15", refresh=1).catch_up(None)
    monkeypatch.delenv(KEY_VARIABLE)
    assert last_day("2024-05-15", refresh=1) == "2024-04-15"


def test_wider_dates_ask_only_for_the_new_days(rapidapi):
    collected(start="2024-03-01", end="2024-04-30")
    rapidapi.calls.clear()
    data = collected()
    assert all(c.query["date_end"] <= "2024-03-01" or c.query["date_start"] >= "2024-04-29" for c in rapidapi.calls)
    assert spans(data, "AAA") == WHOLE
    assert_covered_spans_are_whole(data, rapidapi, "AAA", "AAA")


@pytest.mark.parametrize("stop", ["budget", "quota", "refusal", "outage"])
def test_a_stop_loses_nothing_and_a_rerun_resumes(rapidapi, stop):
    failure = {"refusal": Answer(429, {"message": "exceeded the MONTHLY quota"}), "outage": Answer(0)}.get(stop)
    rapidapi.interfere = lambda call: failure if len(rapidapi.calls) > 5 else None
    rapidapi.quota = 5 if stop == "quota" else None
    with pytest.raises(InputError, match=r"Everything fetched is kept.*up to 2024-03-30.*resume.*news\.fetch to false"):
        collected(news={"budget": 5 if stop == "budget" else 100})
    del rapidapi.calls[5:]
    rapidapi.interfere, rapidapi.quota = lambda call: None, None
    (STORE / "seeking-alpha-finance.quota").unlink(missing_ok=True)
    shutil.rmtree(RAW)
    data = collected()
    assert rapidapi.repeated_calls() == 0
    assert spans(data, "AAA") == spans(data, "BBB") == WHOLE
    assert_covered_spans_are_whole(data, rapidapi, "AAA", "AAA")


def test_what_was_collected_so_far_can_be_studied_and_vouches_for_no_more(rapidapi, monkeypatch):
    with pytest.raises(InputError, match="budget"):
        collected(news={"budget": 1})
    monkeypatch.delenv(KEY_VARIABLE)
    data = collected(news={"fetch": False})
    assert len(rapidapi.calls) == 1
    assert (spans(data, "AAA"), spans(data, "BBB")) == ([("2024-02-21 15:00", "2024-03-30 21:00")], [])
    assert_covered_spans_are_whole(data, rapidapi, "AAA", "AAA")


def test_half_paged_days_are_resumed_even_when_the_dates_have_changed(rapidapi):
    with pytest.raises(InputError, match="budget"):
        collected(tickers=["AAA"], news={"budget": 1})
    collected(tickers=["AAA"], start="2024-01-16", end="2024-03-28")
    assert [call.query["page_number"] for call in rapidapi.calls] == ["1", "2", "3"]


@pytest.mark.parametrize("lost", [RAW, STORE])
def test_the_store_and_the_archive_restore_each_other(rapidapi, monkeypatch, lost):
    collected()
    before = contents(RAW / "news")
    shutil.rmtree(lost)
    monkeypatch.delenv(KEY_VARIABLE)
    collected()
    assert contents(RAW / "news") == before
    assert before.items() <= contents(STORE).items()


def test_a_damaged_or_newer_reply_is_named():
    collected()
    file = next((RAW / "news").rglob("*.gz"))
    good = file.read_bytes()
    file.write_bytes(gzip.compress(gzip.decompress(good).replace(b'"format": 1', b'"format": 2')))
    with pytest.raises(InputError, match=r"has format 2.*Upgrade"):
        collected()
    file.write_bytes(good[:50])
    with pytest.raises(InputError, match=f"{file.name} is damaged. Delete it"):
        collected()
    file.unlink()
    collected()
    assert file.read_bytes() == good


def test_a_refresh_keeps_the_files_that_agree_within_the_noise(yahoo):
    collected()
    before = contents(RAW / "prices")
    yahoo.bars["AAA"]["adj_close"] *= 1 + 1e-5
    yahoo.bars["BBB"]["adj_close"] *= 0.999  # a dividend
    collected(refresh=1)
    assert [path.stem for path, body in contents(RAW / "prices").items() if body != before[path]] == ["BBB"]


@pytest.mark.parametrize(("split", "earnings"), [(1, 2), (10, 0)])
def test_new_days_replace_the_whole_history_and_keep_only_earnings_that_still_fit(yahoo, split, earnings):
    before = collected(tickers=["AAA"])
    yahoo.bars["AAA"][LEVELS] /= split
    yahoo.earnings.clear()
    after = collected(tickers=["AAA"], start="2024-03-01", end="2024-07-31")
    assert list(after.prices["close"][: len(before.prices)]) == list(before.prices["close"] / split)
    assert after.prices["date"].max() == pd.Timestamp("2024-07-31")
    assert len(after.earnings) == earnings


def test_a_delisted_ticker_keeps_its_history(yahoo, capfd):
    collected()
    del yahoo.bars["BBB"]
    last = collected(end="2024-07-31").prices.groupby("ticker")["date"].max().astype(str)
    assert last.to_dict() == {"AAA": "2024-07-31", "BBB": "2024-06-28"}
    assert "no longer has BBB" in capfd.readouterr().err


def test_prices_fetched_before_throttling_are_kept(yahoo):
    yahoo.interfere = lambda call: Answer(429) if call.path.endswith("BBB") else None
    with pytest.raises(InputError, match="throttling"):
        collected()
    yahoo.interfere = lambda call: Answer(429) if call.path.endswith("AAA") else None
    assert set(collected().prices["ticker"]) == {"AAA", "BBB"}


def test_another_exchange_has_its_own_days(yahoo):
    yahoo.add(random_bars("0700.HK", "2023-06-01", "2024-12-31", "XHKG"))
    yahoo.zones["0700.HK"] = "Asia/Hong_Kong"
    data = collected(exchange="XHKG", tickers=["0700.HK"], news={"queries": {"0700.HK": "AAA"}})
    assert spans(data, "0700.HK") == [("2023-12-29 08:00", "2024-06-28 08:00")]
