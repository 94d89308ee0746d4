import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickertone.text.cleaning import clean, copy_key
from tickertone.text.linking import Linker
from tickertone.text.selection import select_texts

NAMES = {
    "NVDA": ["Nvidia"],
    "INTC": ["Intel"],
    "AMD": ["Advanced Micro Devices", "AMD"],
    "ON": ["Onsemi"],
    "T": ["AT&T"],
    "BRK-B": ["Berkshire Hathaway"],
    "0700.HK": ["Tencent"],
    "CAT": ["Caterpillar"],
}
LINKER = Linker([*NAMES, "XYZ"], NAMES)
START = pd.Timestamp("2024-01-02", tz="UTC")


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("RT @desk: <p>Up&nbsp;5%</p>\n https://t.co/x1", "Up 5%"),
        ("Nvidiaâ€™s results &amp; outlook", "Nvidia's results & outlook"),
        ("P/E <10 and growth >5%", "P/E <10 and growth >5%"),
        ("<script>alert(1)</script>Profit rose", "Profit rose"),
        ("Shares fell htt…", "Shares fell"),
    ],
)
def test_cleaning(raw, cleaned):
    assert clean(raw) == cleaned


def test_copies_differ_only_in_case_and_punctuation():
    assert copy_key("NVDA: up +5%!") == copy_key("nvda up +5%")
    assert copy_key("NVDA +5%") != copy_key("NVDA -5%")


@pytest.mark.parametrize(
    ("text", "tag", "tickers"),
    [
        ("$nvda and $AMD rally", "", ["AMD", "NVDA"]),
        ("NVIDIA's lead over Intel", "", ["INTC", "NVDA"]),
        ("nvidia again", "", ["NVDA"]),
        ("Artificial Intelligence needs good intel", "INTC", []),
        ("An AMD-based server", "", ["AMD"]),
        ("NVDA-AMD rivalry", "", ["AMD", "NVDA"]),
        ("the cat sat on it", "", []),
        ("CAT lifts its outlook", "", ["CAT"]),
        ("MARKETS ON EDGE", "", []),
        ("Chipmaker (NASDAQ: ON) gains", "", ["ON"]),
        ("Model T returns", "T", []),
        ("AT&T and $T", "", ["T"]),
        ("$BRK.B buys 0700.HK", "", ["0700.HK", "BRK-B"]),
        ("A film about gardens", "NVDA", []),
        ("A company without a known name", "XYZ", ["XYZ"]),
    ],
)
def test_linking(text, tag, tickers):
    assert LINKER.link(text, tag) == tickers


def feed(*rows):
    table = pd.DataFrame(rows, columns=["hours", "ticker", "text"]).assign(score=np.nan)
    return table.assign(published_at=START + pd.to_timedelta(table.pop("hours"), unit="h"))


def test_every_row_is_kept_or_counted():
    texts = feed(
        (5, None, "RT @a: Nvidia beats Intel!"),
        (1, None, "Nvidia beats Intel"),
        (200, None, "Nvidia beats Intel"),
        (2, "NVDA", "Rain in Spain"),
        (3, "NVDA", "https://t.co/x"),
    )
    kept, fates = select_texts(texts, LINKER, trust_tags=False, duplicate_days=3)
    hours = (kept["published_at"] - START) / pd.Timedelta(hours=1)
    assert list(zip(hours, kept["ticker"], strict=True)) == [(1, "INTC"), (1, "NVDA"), (200, "INTC"), (200, "NVDA")]
    assert fates == {"kept": 2, "no words": 1, "no company of the study": 1, "copy of an earlier text": 1}


def test_trusted_tags_replace_linking():
    kept, _ = select_texts(feed((1, "AMD", "Nvidia beats Intel")), LINKER, trust_tags=True, duplicate_days=3)
    assert kept["ticker"].tolist() == ["AMD"]


ROWS = st.tuples(st.integers(0, 300), st.sampled_from([None, "XYZ"]), st.sampled_from(["Intel up", "INTEL UP", "Hi"]))


@given(st.lists(ROWS, min_size=1, max_size=20), st.integers(0, 300))
def test_neither_later_rows_nor_row_order_change_what_is_kept(rows, cut):
    rows = [(0, None, "Nvidia"), *rows]
    whole, _ = select_texts(feed(*rows), LINKER, trust_tags=False, duplicate_days=2)
    early, _ = select_texts(feed(*(row for row in rows[::-1] if row[0] <= cut)), LINKER, False, 2)
    assert whole.head(len(early)).to_csv() == early.to_csv()
    assert (whole["published_at"][len(early) :] > START + pd.Timedelta(hours=cut)).all()
