import gzip
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.live.datasets import assert_covered_spans_are_whole, spans, utc
from tests.sources.live.rapidapi_stand_in import stories
from tests.sources.live.server import Answer
from tickertone import tables
from tickertone.errors import InputError
from tickertone.sources.base import MarketData
from tickertone.sources.publication import past_midnight
from tickertone.sources.rapidapi import news
from tickertone.sources.rapidapi.spans import Span, union
from tickertone.sources.rapidapi.stamps import google_instant

ALPHA, GOOGLE = "seeking-alpha-finance", "google-news22"
SEARCH, LATEST = "real-time-news-data", "real-time-finance-data"
HALF_YEAR = [("2024-01-02 21:00", "2024-06-28 20:00")]

pytestmark = pytest.mark.usefixtures("in_study", "waits")


def fetch(provider, query="AAA", wanted=HALF_YEAR[0], **settings):
    settings = news.NewsSettings(provider=provider, per_second=1000, **settings)
    collector = news.News(settings, {"AAA": query}, Path("archive"), "news")
    collector.collect(Span(*(utc(edge).to_pydatetime() for edge in wanted)))
    texts, coverage, notes = collector.read("America/New_York")
    return MarketData(tables.empty_table(tables.PRICES), texts, coverage=coverage, notes=notes)


@pytest.fixture
def set_clock(monkeypatch, rapidapi):
    def set_clock(now):
        rapidapi.now = lambda: utc(now)
        monkeypatch.setattr(news, "_now", lambda: utc(now).to_pydatetime())

    return set_clock


@pytest.mark.parametrize("provider", [ALPHA, GOOGLE])
@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Asia/Jerusalem"])
@pytest.mark.parametrize("last_day_counts", [True, False])
def test_history_is_whole_however_the_provider_reads_dates(rapidapi, provider, zone, last_day_counts):
    rapidapi.add(stories("Busy", pd.date_range("2023-12-20 00:10", "2024-05-10", freq="9h")))
    rapidapi.zone, rapidapi.last_day_counts = zone, last_day_counts
    wanted = ("2024-01-02 21:00", "2024-04-30 20:00")
    data = fetch(provider, "Busy", wanted)
    assert spans(data, "AAA") == [wanted]
    assert_covered_spans_are_whole(data, rapidapi, "AAA", "Busy")
    assert rapidapi.repeated_calls() == 0


def test_paging_stops_at_the_start_of_the_span_or_the_stated_last_page(rapidapi):
    assert fetch(ALPHA).texts["text"][0] == "AAA story AAA-20240101150000. More on it."
    assert [call.query["page_number"] for call in rapidapi.calls] == ["1", "2", "3"] * 2
    rapidapi.calls.clear()
    rapidapi.gives_meta = True
    rapidapi.add(stories("Rare", ["2024-02-01 15:00", "2024-05-01 15:00"]))
    assert spans(fetch(ALPHA, "Rare"), "AAA") == [("2024-02-01 15:00", "2024-06-28 20:00")]
    assert len(rapidapi.calls) == 2


@pytest.mark.parametrize("fault", ["goes one page deep", "repeats page 1"])
def test_shallow_paging_is_made_up_for_with_dates(rapidapi, fault):
    if fault == "goes one page deep":
        rapidapi.deepest_page = 1
    else:
        rapidapi.interfere = lambda call: call.query.update(page_number="1")
    data = fetch(ALPHA)
    assert spans(data, "AAA") == HALF_YEAR
    assert_covered_spans_are_whole(data, rapidapi, "AAA", "AAA")


@pytest.mark.parametrize("provider", [ALPHA, GOOGLE])
def test_a_day_too_busy_to_fetch_whole_is_not_covered(rapidapi, provider):
    rapidapi.deepest_page = 1
    rapidapi.add(stories("AAA", pd.date_range("2024-03-12 13:00:01", periods=150, freq="min")))
    data = fetch(provider)
    assert not any(start <= "2024-03-12 13:00" < end for start, end in spans(data, "AAA"))
    assert spans(data, "AAA")[-1][0] < "2024-03-15"
    assert_covered_spans_are_whole(data, rapidapi, "AAA", "AAA")
    rapidapi.calls.clear()
    fetch(provider)
    assert rapidapi.calls == []


@pytest.mark.parametrize("provider", [ALPHA, GOOGLE])
def test_silence_counts_as_collected_only_after_the_first_article(rapidapi, provider):
    rapidapi.add(stories("Late", ["2024-03-05 15:00"]))
    assert spans(fetch(provider, "Late"), "AAA") == [("2024-03-05 15:00", "2024-06-28 20:00")]


@pytest.mark.parametrize("provider", [ALPHA, GOOGLE])
def test_a_provider_that_ignores_dates_costs_one_request(rapidapi, provider):
    rapidapi.honours_dates = False
    with pytest.raises(InputError, match="news from other dates"):
        fetch(provider)
    assert len(rapidapi.calls) == 1
    rapidapi.honours_dates = True
    assert spans(fetch(provider), "AAA") == HALF_YEAR


def test_a_few_stray_stories_cover_nothing(rapidapi):
    rapidapi.honours_dates = False
    rapidapi.add(stories("Rare", ["2020-03-05 15:00"]))
    assert fetch(GOOGLE, "Rare").coverage.empty


def test_the_path_can_be_changed(rapidapi):
    fetch(GOOGLE, path="/v2/search")
    assert {call.path for call in rapidapi.calls} == {"/v2/search"}


@pytest.mark.parametrize("body", [{"stories": []}, {"data": {"id": 1}}, {"data": [{"id": 1}]}, {"data": None}])
def test_an_unexpected_reply_is_kept_but_is_not_no_news(rapidapi, body):
    rapidapi.interfere = lambda call: Answer(200, body)
    with pytest.raises(InputError, match="unexpected shape"):
        fetch(ALPHA)
    [kept] = news.STORE.rglob("*.gz")
    assert gzip.decompress(kept.read_bytes()).endswith(b"\n" + json.dumps(body).encode())
    rapidapi.interfere = lambda call: None
    assert spans(fetch(ALPHA), "AAA") == HALF_YEAR


@pytest.mark.parametrize(
    ("stamp", "known"),
    [
        ("2024-07-10T07:00:00.000Z", "2024-07-11 06:59:59"),
        ("2024-01-10T08:00:00+00:00", "2024-01-11 07:59:59"),
        ("2024-01-10T00:00:00-08:00", "2024-01-11 07:59:59"),
        ("2024-03-10T08:00:00Z", "2024-03-11 06:59:59"),  # a day of 23 hours
        ("2024-11-03T07:00:00Z", "2024-11-04 07:59:59"),  # a day of 25 hours
        ("2024-07-10", "2024-07-11 06:59:59"),
        ("2024-07-10T07:00:01Z", "2024-07-10 07:00:01"),
    ],
)
def test_midnight_pacific_counts_from_the_end_of_that_day(stamp, known):
    assert google_instant(stamp) == utc(known)


@pytest.mark.parametrize(
    ("stamp", "zone", "known"),
    [
        ("2024-07-10 00:00", "America/New_York", "2024-07-11 03:59:59"),
        ("2024-07-10 04:00", "America/New_York", "2024-07-11 03:59:59"),
        ("2024-07-10 00:00", "Asia/Tokyo", "2024-07-10 23:59:59"),
        ("2024-07-10 15:00", "Asia/Tokyo", "2024-07-11 23:59:59"),
        ("2024-03-05 05:00", "Europe/Berlin", "2024-03-06 04:59:59"),
        ("2024-07-10 15:00", "America/New_York", "2024-07-10 15:00"),
    ],
)
def test_other_midnights_count_from_the_end_of_their_day(stamp, zone, known):
    assert past_midnight(utc(stamp).to_pydatetime(), zone) == utc(known)


def test_only_google_stamps_are_pacific_dates_in_disguise(rapidapi, set_clock):
    set_clock("2024-06-29 12:00")
    rapidapi.add(stories("Early", ["2024-06-27 07:00"]))
    known = {name: fetch(name, "Early").texts["published_at"].item() for name in (ALPHA, GOOGLE, SEARCH, LATEST)}
    assert known == {
        ALPHA: utc("2024-06-27 07:00"),
        **dict.fromkeys([GOOGLE, SEARCH, LATEST], utc("2024-06-28 06:59:59")),
    }


def test_a_story_keeps_its_earliest_stamp_and_the_words_that_came_with_it(rapidapi):
    def story(date, description, title="Acme wins", url="https://example.com/a"):
        return {"title": title, "url": url, "date": date, "description": description}

    replies = [
        [story("2024-01-17T10:00:00Z", "first"), story("2024-01-17T10:00:00", "no zone"), {"title": None}],
        [
            story("2024-01-17T10:00:00Z", "edited", title="Acme wins, and its shares jump"),
            story("2024-01-25T10:00:00Z", "stamped again", url="http://www.example.com/a/?utm_source=feed"),
            story("2024-01-26T10:00:00Z", None, title="Another story at the same address"),
        ],
    ]
    rapidapi.interfere = lambda call: Answer(200, {"success": True, "data": replies.pop(0) if replies else []})
    data = fetch(GOOGLE)
    assert list(data.texts["text"]) == ["Acme wins. first", "Another story at the same address"]
    assert data.texts["published_at"][0] == utc("2024-01-17 10:00")
    assert data.notes["unreadable articles"] == 2


def test_a_full_look_back_is_shortened_until_it_is_whole(rapidapi, set_clock):
    set_clock("2024-06-29 12:00")
    data = fetch(SEARCH)
    assert [call.query["time_published"] for call in rapidapi.calls] == ["1y", "1m"]
    assert spans(data, "AAA") == [("2024-06-01 12:00", "2024-06-29 12:00")]
    set_clock("2024-07-03 12:00")
    fetch(SEARCH)
    data = fetch(SEARCH, wanted=("2024-01-02 21:00", "2024-07-02 20:00"))
    assert [call.query["time_published"] for call in rapidapi.calls[2:]] == ["7d"]
    assert spans(data, "AAA") == [("2024-06-01 12:00", "2024-07-03 12:00")]
    assert_covered_spans_are_whole(data, rapidapi, "AAA", "AAA")


def test_a_look_back_that_is_resumed_later_vouches_from_then(set_clock):
    set_clock("2024-06-29 12:00")
    with pytest.raises(InputError, match="budget"):
        fetch(SEARCH, budget=1)
    set_clock("2024-07-09 12:00")
    assert spans(fetch(SEARCH), "AAA") == [("2024-06-11 12:00", "2024-07-09 12:00")]


def test_related_stories_count_and_missing_data_is_no_news(rapidapi, set_clock):
    set_clock("2024-06-29 12:00")
    story = {"title": "Main", "link": "a", "published_datetime_utc": "2024-06-27T10:00:00.000Z"}
    related = {**story, "title": "Related", "link": "b"}
    rapidapi.interfere = lambda call: Answer(200, {"status": "OK", "data": [{**story, "sub_articles": [related]}]})
    assert list(fetch(SEARCH).texts["text"]) == ["Main", "Related"]
    rapidapi.interfere = lambda call: Answer(200, {"status": "OK"})
    with pytest.raises(InputError, match="holds no real-time-news-data news"):
        fetch(SEARCH, "Nobody")


def test_the_latest_headlines_cover_only_the_days_before_each_fetch(rapidapi, set_clock):
    for now, end in (("2024-06-14 22:00", "2024-06-14 20:00"), ("2024-06-28 22:00", "2024-06-28 20:00")):
        set_clock(now)
        data = fetch(LATEST, wanted=("2024-01-02 21:00", end))
    assert spans(data, "AAA") == [("2024-06-11 22:00", "2024-06-14 22:00"), ("2024-06-25 22:00", "2024-06-28 22:00")]
    assert len(rapidapi.calls) == 2


@pytest.mark.parametrize("provider", [SEARCH, LATEST])
def test_dates_out_of_reach_cost_nothing(rapidapi, set_clock, provider):
    set_clock("2026-01-01")
    with pytest.raises(InputError, match="reach far into the past"):
        fetch(provider)
    assert rapidapi.calls == []


def test_the_recorded_reply(rapidapi, set_clock, shared):
    body = (shared / "samples/replies/rapidapi_stock_news_AAPL.json").read_bytes()
    rapidapi.interfere = lambda call: Answer(200, body)
    set_clock("2022-11-19 14:00")
    data = fetch(LATEST, wanted=("2022-10-03 20:00", "2022-11-18 21:00"))
    assert len(data.texts) == 19
    assert data.texts["published_at"][0] == utc("2022-10-25 06:59:59")
    assert spans(data, "AAA") == [("2022-11-16 14:00", "2022-11-19 14:00")]


_SPANS = st.builds(Span, st.integers(0, 20), st.integers(0, 20))


@given(_SPANS, st.lists(_SPANS))
def test_span_arithmetic_agrees_with_sets(span, others):
    def points(some):
        return {point for one in some for point in range(*one)}

    assert points(union(others)) == points(others)
    assert points(span.without(others)) == points([span]) - points(others)
