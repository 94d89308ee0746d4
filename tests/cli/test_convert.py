import pandas as pd
import pytest
from click.testing import CliRunner

from tickertone.cli import main
from tickertone.cli.output import print_csv


@pytest.fixture
def convert(tmp_path):
    def run(kind, content, *options):
        (path := tmp_path / "export.csv").write_text(content, encoding="utf-8")
        return CliRunner().invoke(main, ["convert", kind, str(path), *options], catch_exceptions=False)

    return run


def test_prices(convert):
    assert convert("prices", "Date,Close,Volume\n2024-01-02,5.5,100\n", "--ticker", "BRK.B").stdout == (
        "date,ticker,open,high,low,close,adj_close,volume\n2024-01-02,BRK.B,,,,5.5,5.5,100\n"
    )


def test_prices_without_a_ticker_say_so(convert):
    result = convert("prices", "Date,Close\n2024-01-02,5.5\n")
    assert result.exit_code == 0
    assert "--ticker" in result.stderr


def test_texts_get_their_trading_day(convert):
    content = "date,text\n2024-07-03 13:00,at the early close\n2024-07-03 12:59,before it\n2024-07-05,on Friday\n"
    assert convert("texts", content, "--timezone", "America/New_York").stdout.splitlines() == [
        "published_at,date,ticker,text",
        "2024-07-03T16:59:00Z,2024-07-03,,before it",
        "2024-07-03T17:00:00Z,2024-07-05,,at the early close",
        "2024-07-06T03:59:59Z,2024-07-08,,on Friday",
    ]


def test_arrival_and_delay_only_move_text_later(convert):
    content = "date,seen,text\n2024-01-02T12:00Z,2024-01-02T11:00Z,a\n2024-01-02T12:00Z,2024-01-02T20:50Z,b\n"
    assert convert("texts", content, "--column", "arrival=seen", "--delay", "15min").stdout.splitlines()[1:] == [
        "2024-01-02T12:15:00Z,2024-01-02,,a",
        "2024-01-02T21:05:00Z,2024-01-03,,b",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--delay", "-5min"], "Write it like 90s"),
        (["--delay", "15"], "Write it like 90s"),
        (["--delay", "500ms"], "Write it like 90s"),
        (["--timezone", "Mars/Olympus"], "Unknown time zone"),
        (["--exchange", "MOON"], "Unknown exchange"),
        (["--column", "colour=red"], "has no field 'colour'"),
        (["--column", "arrival=sene"], "'sene'"),
        (["--alias", "FB"], "--alias FB=META"),
    ],
)
def test_bad_options(convert, options, message):
    result = convert("texts", "date,seen,text\n2024-01-02,2024-01-03,a\n", *options)
    assert result.exit_code == 1
    assert message in result.stderr


def test_formulas_are_inert_and_numbers_are_not_touched(capsys):
    print_csv(pd.DataFrame({"=h": ["=1+1", "@me", "-2+A1", "-0.5", "a\r=b", "é"], "score": -0.25}))
    cells = [line.removesuffix(",-0.25") for line in capsys.readouterr().out.split("\n")]
    assert cells == ["'=h,score", "'=1+1", "'@me", "'-2+A1", "-0.5", '"a', '=b"', "é", ""]
