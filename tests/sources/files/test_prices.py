import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tickertone.sources.files import unpacking
from tickertone.sources.files.tickers import ticker_in_path

CLEAN = (
    "Date,Open,High,Low,Close,Volume\n2024-01-02,1010.5,1012,1009,1011.25,1200000\n2024-01-16,1011,1030,1010,1020,900\n"
)
EXPECTED = [
    ["2024-01-02", "ACME", 1010.5, 1012, 1009, 1011.25, 1011.25, 1200000],
    ["2024-01-16", "ACME", 1011, 1030, 1010, 1020, 1020, 900],
]
HEADER, FIRST, SECOND = CLEAN.splitlines()
ROWS = f"{FIRST}\n{SECOND}\n"
FRAME = pd.read_csv(io.StringIO(CLEAN), parse_dates=["Date"], index_col="Date")


def dated(first, second):
    return CLEAN.replace("2024-01-02", first).replace("2024-01-16", second)


SPELLINGS = {
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", ";\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "mark": CLEAN.encode("utf-8-sig"),
    "german": ("Datum,Eröffnung,Hoch,Tief,Schlusskurs,Volumen\n" + ROWS).encode("cp1252"),
    "polish": "Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie,Wolumen\n" + ROWS,
    "title": f"Acme, Inc.\nAs of,2024-02-01\n\n{HEADER.upper()}\n{SECOND}\n,,,,,\n  \n{FIRST}\nTotal,,,,,9\n",
    "units": f"{HEADER}\n,USD,USD,USD,USD,shares\n{ROWS}",
    "fence": f"```csv\n{CLEAN}```\n",
    "company name": CLEAN.replace("Date,", "Name,Date,").replace("2024-", "Acme Inc.,2024-"),
    "appended": CLEAN + CLEAN,
    "yahoo nulls": CLEAN + "2024-01-17,null,null,null,null,null\n",
    "nasdaq": "Date, Close/Last, Volume, Open, High, Low\n01/16/2024, $1020, 900, $1011, $1030, $1010\n"
    "01/02/2024, $1011.25, 1200000, $1010.5, $1012, $1009\n",
    "investing": '"Date","Price","Open","High","Low","Vol.","Change %"\n'
    '"Jan 16, 2024","1,020.00","1,011.00","1,030.00","1,010.00","0.90K","0.87%"\n'
    '"Jan 02, 2024","1,011.25","1,010.50","1,012.00","1,009.00","1.20M","-1.00%"\n',
    "thousands points": CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace(";10", ";1.0")
    .replace("1200000", "1.200.000"),
    "stooq": "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>\n"
    "ACME.US,D,20240102,000000,1010.5,1012,1009,1011.25,1200000\nACME.US,D,20240116,000000,1011,1030,1010,1020,900\n",
    "day first": dated("02/01/2024", "16/01/2024"),
    "dots": dated("2.1.24", "16.1.24"),
    "month names": dated("02-Jan-24", "16 January 2024"),
    "serial": dated("45293", "45307"),
    "epoch": dated("1704205800", "1705415400"),
    "offsets": dated("2024-01-02 00:00:00+09:00", "2024-01-16 00:00:00-05:00"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    **{orient: FRAME.to_json(orient=orient, date_format="iso") for orient in ("columns", "index", "split", "table")},
    "json lines": FRAME.reset_index().to_json(orient="records", lines=True, date_format="iso"),
    "parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_table(prices, spelling):
    name = "ACME.csv" + {"gzip": ".gz", "bz2": ".bz2", "xz": ".XZ"}.get(spelling, "")
    assert prices(SPELLINGS[spelling], name=name).to_numpy().tolist() == EXPECTED


def test_a_zipped_file(prices, tmp_path):
    with zipfile.ZipFile(tmp_path / "ACME.zip", "w") as archive:
        archive.writestr("bars.csv", CLEAN)
    assert prices(tmp_path / "ACME.zip").to_numpy().tolist() == EXPECTED


def test_workbooks(prices, tmp_path):
    path = tmp_path / "ACME.xlsx"
    with pd.ExcelWriter(path) as workbook:
        pd.DataFrame({"Notes": ["for the study"]}).to_excel(workbook, sheet_name="About", index=False)
        FRAME.to_excel(workbook, sheet_name="Daily", startrow=2, startcol=1)
    assert prices(path).to_numpy().tolist() == EXPECTED
    with pd.ExcelWriter(path, mode="a") as workbook:
        (FRAME * 2).to_excel(workbook, sheet_name="Other")
    assert "--sheet" in prices.refusal(path)
    assert prices(path, "--sheet", "Daily").to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize("by_ticker", [False, True])
@pytest.mark.parametrize("layout", ["csv", "unnamed", "reset", "parquet", "xlsx", "stacked"])
def test_yfinance_layouts(prices, tmp_path, layout, by_ticker):
    wide = pd.concat({"ACME": FRAME, "NA": FRAME * 2}, axis=1, names=["Ticker", "Price"])
    wide = wide if by_ticker else wide.swaplevel(axis=1).sort_index(axis=1)
    path = tmp_path / f"download.{layout}"
    {
        "csv": wide.to_csv,
        "unnamed": wide.rename_axis(columns=[None, None]).to_csv,
        "reset": lambda path: wide.reset_index().to_csv(path, index=False),
        "parquet": wide.to_parquet,
        "xlsx": wide.to_excel,
        "stacked": wide.stack("Ticker").to_csv,
    }[layout](path)
    table = prices(path)
    assert table.head(2).to_numpy().tolist() == EXPECTED
    assert table.tail(2)[["ticker", "close"]].to_numpy().tolist() == [["NA", 2022.5], ["NA", 2040]]


def test_one_column_of_closes_for_each_ticker(prices):
    table = prices("Date,ACME,ZED\n2024-01-02,10,20\n")
    assert table[["ticker", "close"]].to_numpy().tolist() == [["ACME", 10], ["ZED", 20]]


def test_awkward_tickers_survive(prices):
    tickers = ["0700.HK", "BRK.B", "NA", "ON", "TRUE"]
    content = "symbol,date,close\n" + "".join(f"{ticker},2024-01-02,5\n" for ticker in tickers)
    assert prices(content)["ticker"].tolist() == tickers
    assert prices(content, "--ticker", "na")["ticker"].tolist() == ["NA"]


def test_a_renamed_ticker_joins_its_history(prices):
    table = prices("symbol,date,close\nFB,2022-06-08,196\nMETA,2022-06-09,184\n", "--alias", "FB=META")
    assert table["ticker"].tolist() == ["META", "META"]


@pytest.mark.parametrize(
    ("name", "ticker"),
    [
        *[(f"{ticker}.csv", ticker) for ticker in ("NA", "ALL", "TRUE", "BRK.B", "BRK-B", "0700.HK", "^GSPC")],
        ("nasdaq_AAPL.csv.gz", "AAPL"),
        ("ibm_us_d.csv", "IBM"),
        ("zed.us.txt", "ZED"),
        ("NVIDIA Stock Price History.csv", "NVDA"),
        ("ZED Historical Data (1).csv", "ZED"),
        ("ZED/2024.csv", "ZED"),
        ("data.csv", None),
        ("HistoricalData_1700000000.csv", None),
    ],
)
def test_tickers_in_file_names(name, ticker):
    assert ticker_in_path(Path(name)) == ticker


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("date,close\n01/02/2024,5\n", ["--date-order", "dmy"], ["2024-02-01", 5]),
        ("date,close\n01/02/2024,5\n", ["--date-order", "mdy"], ["2024-01-02", 5]),
        ("date;close\n2024-01-02;1.234\n", ["--decimal", "comma"], ["2024-01-02", 1234]),
        ("date;close\n2024-01-02;1,234\n", ["--decimal", "comma"], ["2024-01-02", 1.234]),
        ("Tag;Wert\n2024-01-02;5\n", ["--column", "date=Tag", "--column", "close=wert"], ["2024-01-02", 5]),
        ("date,close\n2024-01-02,4\n2024-01-02,5\n", ["--keep-last"], ["2024-01-02", 5]),
        ("date,close\n2024-01-02,50\n2024-01-03,5\n", ["--split", "ACME:2024-01-03:10"], ["2024-01-02", 5]),
        ("date,close\n2024-01-02,50\n2024-01-03,5\n", ["--split", "ACME:2024-01-03:1"], ["2024-01-02", 50]),
        ("date,close\n2024-01-02,50\n2024-01-03,5\n", ["--adjusted"], ["2024-01-02", 50]),
    ],
)
def test_the_refusal_names_the_option_that_settles_it(prices, content, options, expected):
    assert options[0] in prices.refusal(content)
    assert prices(content, *options)[["date", "close"]].iloc[0].tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "has no rows"),
        ('// exported\n{"date": "2024-01-02", "close": 5}', "line 1 is not valid JSON"),
        ("\n" * 50 + CLEAN, "no header in its first 40 rows"),
        ('{"columns": ["date", "close"], "data": [[1, 2, 3]]}', "do not match its columns"),
        ("<html><body>Too many requests</body></html>", "is not a table"),
        (b"PAR1 cut short", "not a whole Parquet file"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        ('[{"date": "2024-01-02", "close": 5},', "line 1 is not valid JSON"),
        ("Title\n\n" + CLEAN.replace("1020", "about 1020"), "row 5: 'about 1020' in column Close is not a number"),
        (dated("2024-01-02", "2024-02-30"), "row 3: '2024-02-30' is not a date"),
        (dated("13/01/2024", "01/16/2024"), "row 3: '01/16/2024' is not a date with the day first"),
        (CLEAN.replace("1030", "30"), "row 3: the bar of ACME on 2024-01-16 is impossible"),
        ("Date,Close,Close\n2024-01-02,5,7\n", "more than one column named Close"),
        ("Datum,Hoch,Schluss\n2024-01-02,1.012,50,1.011,25\n", "both the separator and the decimal"),
    ],
)
def test_bad_files_are_refused_with_their_cause(prices, content, message):
    assert message in prices.refusal(content)


def test_the_size_limit_holds_for_unpacked_bytes(prices, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 1000)
    assert "the limit for one file" in prices.refusal(gzip.compress(CLEAN.encode() * 100), name="ACME.csv.gz")


def test_a_later_download_puts_the_earlier_one_on_its_basis(prices, tmp_path):
    days = pd.bdate_range("2024-01-08", periods=7)
    pd.DataFrame({"date": days[:5], "close": 100, "volume": 1}).to_csv(tmp_path / "ACME_1.csv")
    pd.DataFrame({"date": days[2:], "close": 10, "volume": 10}).to_csv(tmp_path / "ACME_2.csv")
    assert prices(tmp_path, "--keep-last")[["close", "adj_close", "volume"]].to_numpy().tolist() == [[10, 10, 10]] * 7


@pytest.mark.parametrize(("later", "earlier"), [(92, 92), (99.9, 99.9), (80, 80), (101, 100)])
def test_downloads_that_do_not_overlap_meet_without_a_false_fall(prices, tmp_path, later, earlier):
    days = pd.bdate_range("2024-01-08", periods=4)
    pd.DataFrame({"date": days[:2], "close": 100, "adj_close": 100}).to_csv(tmp_path / "ACME_1.csv")
    pd.DataFrame({"date": days[2:], "close": 100, "adj_close": later}).to_csv(tmp_path / "ACME_2.csv")
    assert prices(tmp_path)["adj_close"].tolist() == pytest.approx([earlier] * 2 + [later] * 2)
    assert ("1 earlier downloads put on a later dividend basis" in prices.notes) == (later < 100)


def test_downloads_pasted_into_one_file_are_joined_too_but_rounding_is_left(prices):
    table = prices("date,close,adj_close\n2024-01-08,1,1\n2024-01-09,1,0.92\n2024-01-10,1,0.91\n")
    assert table["adj_close"].tolist() == pytest.approx([0.92, 0.92, 0.91])


@pytest.mark.parametrize(
    ("name", "date", "close"),
    [
        ("yfinance_NVDA", "2020-01-02", 5.9727),
        ("nasdaq_AAPL", "2020-02-28", 273.36),
        ("investing_NVDA", "2025-07-03", 159.34),
        ("nordic_FSKRS", "2019-10-09", 12.10),
        ("stooq_polish_INTC", "2020-01-07", 53.9181),
        ("unadjusted_split_NVDA", "2024-06-07", 120.888),
    ],
)
def test_real_exports(prices, shared, name, date, close):
    table = prices(shared / "samples" / "prices" / f"{name}.csv").set_index("date")
    assert set(table["ticker"]) == {name.split("_")[-1]}
    assert table.loc[date, "close"] == pytest.approx(close, abs=1e-4)
    assert table[["open", "high", "low", "close"]].pct_change().min(axis=None) > -0.3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("appended_again_ASML", "disagree on 1 day"),
        ("doubled_columns_ASML", "Open, High, Low, Close"),
        ("ambiguous_DAX", "both the separator and the decimal"),
    ],
)
def test_real_broken_exports(prices, shared, name, message):
    assert message in prices.refusal(shared / "samples" / "prices" / f"{name}.csv")
