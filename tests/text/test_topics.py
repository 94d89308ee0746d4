from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stages import run_stage
from tests.studies import PROJECT, set_params, use_many_labels
from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.sources.base import MarketData
from tickertone.text.clauses import ClauseSplitter
from tickertone.text.coverage import covered_days
from tickertone.text.daily import read_daily
from tickertone.text.linking import Linker
from tickertone.text.topics import ANY_TOPIC, company_passages, passage_sentiment

PATHS = Paths("demo")
PARAMS = load_params(PROJECT / "params.yaml")
NAMES = {"AMD": ["Advanced Micro Devices"], "INTC": ["Intel"], "NVDA": ["Nvidia"]}
SPLITTER = ClauseSplitter(Linker(NAMES, NAMES), PARAMS.topics.keywords)


def passages(text, ticker):
    found = company_passages(pd.DataFrame({"text": [text], "ticker": ticker}), SPLITTER)
    return dict(zip(found["topic"], found["text"], strict=True))


def daily(name):
    return read_daily(PATHS.sentiment / f"{name}.csv")


def replace_texts(text, tickers, score):
    """Leave one text, published during 2023-06-01."""
    texts = pd.DataFrame({"published_at": pd.Timestamp("2023-06-01 15:00Z"), "ticker": tickers, "text": text})
    replace(MarketData.load(PATHS.prepared), texts=texts.assign(score=score)).save(PATHS.prepared, "simulated")


@pytest.mark.parametrize(
    ("amd", "intel"),
    [
        ("AMD soars", "while Intel slumps"),
        ("While AMD soars,", "Intel slumps"),
        ("AMD +5%,", "$intc -3%"),
        ("$AMD up 5%", "$INTC down 3%"),
        ("AMD stock jumps -", "Intel stock sinks"),
        ("AMD rises", "and Intel falls"),
        ("AMD Soars", "As Intel Slumps"),
        ("AMD soars;", "however, Intel slumps"),
        ("Advanced Micro Devices Inc. won. It is growing.", "Intel lost, but will appeal. Shares fell."),
        ("What a day! AMD is up.", '"Intel is finished," he said.'),
    ],
)
def test_each_company_gets_its_own_clauses(amd, intel):
    text = f"{amd} {intel}"
    assert (passages(text, "AMD")[ANY_TOPIC], passages(text, "INTC")[ANY_TOPIC]) == (amd, intel)


@pytest.mark.parametrize(
    "text",
    [
        "AMD and Intel rise. Analysts cheer.",
        "Nvidia, AMD, Apple, and Intel rise",
        "$amd, $intc rise",
        "AMD stock and Intel stock rise",
        "AMD takes a 5% Intel stake",
        "AMD hires ex-Intel engineer",
        "AMD as well as Intel rose",
        "AMD Vs. Intel: Both Are Cheap",
    ],
)
def test_listed_companies_share_their_news(text):
    assert passages(text, "AMD")[ANY_TOPIC] == passages(text, "INTC")[ANY_TOPIC] == text


@pytest.mark.parametrize("text", ["Stocks fell.But  AMD rose; good", "Intel slumps; Nvidia soars", "Up again", ""])
def test_a_lone_or_merely_tagged_company_gets_the_whole_text(text):
    assert passages(text, "AMD") == {ANY_TOPIC: text}


def test_a_keyword_of_two_words_matches_with_a_hyphen():
    assert set(passages("AMD's data-center sales grew", "AMD")) == {ANY_TOPIC, "cloud_computing"}


def test_a_topic_takes_only_the_companys_clauses_that_mention_it():
    text = "AMD wins in AI while Intel loses Cloud sales. Its AI-ready chips are late. Its chips run hot."
    assert passages(text, "AMD") == dict.fromkeys([ANY_TOPIC, "artificial_intelligence"], "AMD wins in AI")
    assert passages(text, "INTC") == {
        ANY_TOPIC: text.removeprefix("AMD wins in AI "),
        "artificial_intelligence": "Its AI-ready chips are late.",
        "cloud_computing": "while Intel loses Cloud sales.",
        "semiconductors": "Its AI-ready chips are late. Its chips run hot.",
    }


@pytest.mark.parametrize(
    ("text", "topics"),
    [("AMD ain't bankrupt, he said", set()), ("AMD in E-Commerce #AI", {"e_commerce", "artificial_intelligence"})],
)
def test_keywords_are_whole_words(text, topics):
    assert set(passages(text, "AMD")) == {ANY_TOPIC, *topics}


WORDS = ["AMD", "Intel", "rises", "falls", "AI", "chips", "while", "even as", "and", "as", ",", ";", ".", '"', "#AI"]
sentences = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@given(sentences | st.text(max_size=20).map(lambda text: " ".join(text.split())))
def test_clauses_hold_every_word_once(text):
    assert "".join(clause.text for clause in SPLITTER.split(text)).replace(" ", "") == text.replace(" ", "")


START = pd.Timestamp("2024-01-08 00:00Z")
CALENDAR = TradingCalendar("XNYS", START, START)
COVERAGE = pd.DataFrame({"ticker": ["AMD", "INTC"], "start": START, "end": START + pd.Timedelta(days=12)})
TOPICS = ["artificial_intelligence", "semiconductors"]


def by_topic(rows, decision="close"):
    """Rows are half hours since `START`, ticker and text. A passage scores a tenth for each rise, net of falls."""
    texts = pd.DataFrame(rows, columns=["half_hours", "ticker", "text"])
    texts["published_at"] = START + pd.to_timedelta(30 * texts["half_hours"], unit="min")
    scored = company_passages(texts, SPLITTER)
    scored["score"] = (scored["text"].str.count("rises") - scored["text"].str.count("falls")) / 10
    days = covered_days(COVERAGE, CALENDAR, decision)
    return passage_sentiment(scored, TOPICS, days, CALENDAR, decision, PARAMS.score)[0]


def test_each_topic_decays_by_itself():
    table = by_topic([(48 + 41, "AMD", "AMD rises on AI"), (96 + 42, "AMD", "AMD falls on chips")]).head(6)
    assert table["date"].dt.day.tolist() == [9, 9, 10, 10, 11, 11]
    assert table["topic"].tolist() == TOPICS * 3
    assert table["count"].tolist() == [1, 0, 0, 0, 0, 1]  # the second text came on the stroke of the close
    assert table["score"].tolist() == pytest.approx([0.1, 0, 0.1 * 0.5**0.5, 0, 0.05, -0.1])


rows = st.lists(st.tuples(st.integers(0, 48 * 6), st.sampled_from(["AMD", "INTC"]), sentences), min_size=1, max_size=8)


@settings(max_examples=25)
@given(rows, rows, st.sampled_from([("close", 48 * 3 + 42), ("open", 48 * 3 + 28)]))
def test_later_texts_change_no_earlier_row(earlier, later, cut):
    decision, instant = cut
    later = [(instant + delay, ticker, text) for delay, ticker, text in [*later, (0, "AMD", "AMD falls on AI")]]
    before, after = by_topic(earlier, decision), by_topic([*later, *earlier], decision)
    known = before["known_at"] <= START + pd.Timedelta(minutes=30 * instant)
    assert before[known].equals(after[known]) and not before.equals(after)


def test_the_stage_covers_the_days_of_general_sentiment(tiny):
    run_stage("topics")
    general, topics = daily("general"), daily("topics")
    assert daily("own_words").equals(general)  # each simulated text names one company
    assert list(topics) == ["date", "ticker", "topic", "score", "count", "known_at"]
    assert topics["topic"].nunique() == 6
    keys = ["date", "ticker", "known_at"]
    assert all(one[keys].reset_index(drop=True).equals(general[keys]) for _, one in topics.groupby("topic"))
    assert 0.25 < topics["count"].sum() / general["count"].sum() < 0.42


def test_one_text_gives_two_companies_opposite_signs(tiny):
    use_many_labels()
    run_stage("fit_scorer")
    replace_texts("SIMAW raises its full-year outlook while SIMBA suspends its dividend", ["SIMAW", "SIMBA"], None)
    run_stage("topics")
    scores = daily("own_words").query("count > 0").set_index("ticker")["score"]
    assert scores["SIMAW"] > 0.5 and scores["SIMBA"] < -0.5


def test_a_vendors_score_stands_for_the_clauses(tiny):
    set_params(Path("params.yaml"), {"datasets.demo.scorer": "vendor"})
    replace_texts("SIMAW wins in AI while SIMBA loses in freight", ["SIMAW", "SIMBA"], 0.4)
    run_stage("topics")
    assert daily("topics").query("count > 0")[["ticker", "topic", "score"]].to_numpy().tolist() == [
        ["SIMAW", "artificial_intelligence", 0.4],
        ["SIMBA", "logistics", 0.4],
    ]


def test_pulled_records_seed_an_empty_cache_and_hold_no_text(tiny, monkeypatch, capsys):
    run_stage("topics")
    first = daily("topics")
    monkeypatch.setenv("TICKERTONE_CACHE", "colleague")
    capsys.readouterr()
    run_stage("topics")
    assert "Scoring 0 texts" in capsys.readouterr().err and daily("topics").equals(first)
    record = tables.read_table(PATHS.sentiment / "clause_scores.parquet")
    assert list(record) == ["hash", "score"] and record["hash"].str.fullmatch("[0-9a-f]{32}").all()


def test_without_topics_whole_text_scores_suffice(tiny, monkeypatch, capsys):
    set_params(Path("params.yaml"), {"topics.keywords": {}})
    (PATHS.sentiment / "clause_scores.parquet").unlink(missing_ok=True)
    monkeypatch.setenv("TICKERTONE_CACHE", "colleague")
    run_stage("topics")
    assert "Scoring 0 texts" in capsys.readouterr().err
    pd.testing.assert_frame_equal(daily("topics"), tables.empty_table(tables.TOPIC_SENTIMENT))


@pytest.mark.parametrize("keywords", [{"cars": []}, {"cars": ["EV", " "]}, {"": ["EV"]}, {"cars": "EV"}], ids=str)
def test_bad_topics_are_refused(tiny, keywords):
    set_params(Path("params.yaml"), {"topics.keywords": keywords})
    with pytest.raises(InputError, match="topics"):
        load_params()
