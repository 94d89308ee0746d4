import datetime
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from dvc.repo import Repo
from scmrepo.git import Git

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.cli import main
from tickertone.errors import InputError
from tickertone.features.folds import FINAL, sample_rows, study_folds, with_history
from tickertone.features.table import feature_table
from tickertone.params import load_params
from tickertone.sources import yahoo
from tickertone.sources.files import SOURCE, storing
from tickertone.sources.files.refreshing import refresh_fetched_prices

DAYS = pd.bdate_range("2023-01-02", periods=240)
FILES = ["--prices", "prices.csv", "--texts", "news.csv"]
TRACK = storing._track


def write_prices(name="prices.csv", tickers=("NVDA", "ZED"), days=DAYS):
    pd.concat(pd.DataFrame({"date": days, "ticker": ticker, "close": 10}) for ticker in tickers).to_csv(
        name, index=False
    )


def write_news(name="news.csv", days=DAYS, clock="T15:00:00Z", **columns):
    news = {"date": days.strftime(f"%Y-%m-%d{clock}"), "ticker": "ZED", "title": "Zed rises", **columns}
    pd.DataFrame(news).dropna(axis=1).to_csv(name, index=False)


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    """A study with a file of prices and one of news. Only the tests that ask for `dvc` wait for it."""
    shutil.copy(Path(__file__).parents[2] / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(storing, "_track", lambda folder: None)
    Path(".dvc").mkdir()
    write_prices()
    write_news()


@pytest.fixture
def dvc(monkeypatch):
    monkeypatch.setattr(storing, "_track", TRACK)
    Git.init(".").close()
    Repo.init(".", force=True).close()


def add(*arguments, name="mine", status=0):
    result = CliRunner().invoke(main, ["add", name, *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def block():
    return load_params().datasets["mine"]


def collected():
    source = SOURCE("mine", block())
    source.check()
    source.collect()
    return source.read()


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_files_become_a_tracked_dataset(dvc):
    tickers = ["0700.HK", "BRK.B", "NA", "NVDA", "ON", "TRUE"]
    write_prices(tickers=tickers)
    Path("eps.csv").write_text(
        "Symbol,Earnings Date,Reported EPS\nNA,2023-02-22 16:20:00-05:00,(0.12)\nNA,2024-05-22,\n"
    )
    before = Path("params.yaml").read_text()
    output = add(*FILES, "--earnings", "eps.csv", "--name", "TRUE=TrueCar", "--name", "NA=Nano: Labs #1")

    assert output.endswith("Next: dvc exp run -S dataset=mine\n")
    assert Path("data/inputs/mine/texts/news.csv").read_bytes() == Path("news.csv").read_bytes()
    assert Path("params.yaml").read_text().startswith(before)
    assert list(block().names) == tickers
    data = collected()
    assert data.prices["ticker"].unique().tolist() == tickers
    assert data.earnings.to_numpy().tolist() == [[pd.Timestamp("2023-02-22"), "NA", -0.12]]
    assert data.notes == {"earnings rows without a date or an EPS": 1}

    Path("dvc.yaml").write_text("stages:\n  show:\n    cmd: echo ${datasets.mine.sizes.first_test}\n")
    with Repo() as repo:
        assert repo.status(["data/inputs/mine.dvc"]) == {}
        assert repo.stage.load_one("dvc.yaml", "show").cmd == "echo 2023-07-31"
    shutil.rmtree("data/inputs/mine")
    assert "dvc pull" in add(*FILES, status=1)


def test_sizes_fit_the_shared_span_and_ignore_strays():
    write_prices(days=pd.bdate_range("2020-01-01", "2024-12-31"))
    write_news(days=DAYS.append(pd.to_datetime(["1970-01-01", "2020-03-02", "2024-12-02"])))
    add(*FILES)
    sizes = block().sizes
    assert (sizes.first_test, sizes.fold_days, sizes.folds) == (DAYS[136].date(), 35, None)
    assert sizes.validation_days + sizes.min_history + sizes.lookback < 132


@pytest.mark.parametrize(
    ("earlier", "length", "promised"), [(0, 140, 44), (0, 176, 60), (40, 142, 60), (0, 50, 0), (0, 20, 0)]
)
def test_the_promised_test_days_are_those_of_the_run(earlier, length, promised):
    calendar = TradingCalendar("XNYS", pd.Timestamp("2023-01-03"), pd.Timestamp("2023-12-29"))
    days = calendar.days[calendar.days >= "2023-01-03"][: earlier + length]
    closes = 100 + np.random.default_rng(0).normal(size=len(days))
    pd.DataFrame({"date": days, "ticker": "ZED", "close": closes}).to_csv("prices.csv")
    write_news(days=days[earlier:])
    output = add(*FILES)
    assert f"covers {promised} trading days" in output
    assert ("A verdict needs" in output) == (promised < 60)

    sizes, text = block().sizes, pd.DataFrame({"date": days[earlier:], "ticker": "ZED"}).set_index(["date", "ticker"])
    table = feature_table(collected().prices, text, calendar, "close_to_close", False)
    folds = [
        fold for name, fold in study_folds(sample_rows(table, sizes.lookback), "XNYS", sizes).items() if name != FINAL
    ]
    parts = [fold.split(sample_rows(table, sizes.lookback)) for fold in folds]
    assert sum(len(test) for train, _, test in parts if with_history(train, sizes.min_history)) == promised


def test_appending_keeps_the_folds_and_the_earlier_files():
    add(*FILES, "--scorer", "svm")
    first = block()
    later = pd.bdate_range("2024-01-02", periods=100)
    write_prices(tickers=["ZED", "AMD"], days=later)
    write_news(days=later)
    add(*FILES)
    assert "2 files that the dataset already held" in add(*FILES)
    assert (block().sizes, block().scorer, list(block().names)) == (first.sizes, "svm", ["NVDA", "AMD"])
    assert (len(collected().texts), len(collected().prices)) == (340, 680)


def test_a_file_added_again_takes_the_new_options_and_keeps_the_others():
    write_news(clock=" 15:00")
    add(*FILES, "--timezone", "UTC", "--delay", "1h")
    add("--texts", "news.csv", "--timezone", "America/New_York")
    texts = collected().texts
    assert (len(texts), texts["published_at"][0]) == (240, pd.Timestamp("2023-01-02 21:00Z"))


STORIES = [f"Zed story {number}" for number in range(len(DAYS))]


@pytest.mark.parametrize("columns", [{"title": STORIES}, {}, {"title": None}], ids=["stories", "recurring", "bare"])
def test_corrected_stamps_are_refused_until_they_replace_the_old_ones(columns):
    write_news(clock="T15:10:00Z", score=0.5, **columns)
    add(*FILES, "--scorer", "vendor", "--delay", "1h")
    write_news(clock="T22:10:00Z", score=0.5, **columns)
    before = snapshot()
    assert "changes or lacks 240 of its rows. Pass --replace" in add(*FILES, status=1)
    assert snapshot() == before
    assert "1 files replaced" in add(*FILES, "--replace")
    assert collected().texts["published_at"].dt.hour.tolist() == [23] * 240
    assert Path("data/inputs/mine/texts/news.csv").read_bytes() == Path("news.csv").read_bytes()


@pytest.mark.parametrize(
    "change",
    [
        lambda: write_news(title=STORIES, ticker="NVDA"),
        lambda: write_news(title=STORIES, days=DAYS + pd.Timedelta(weeks=104)),
        lambda: write_news(title=[story.upper() for story in STORIES]),
        lambda: write_news(title=STORIES[1:], days=DAYS[1:]),
        lambda: write_prices(days=DAYS.delete(100)),
        lambda: write_prices(tickers=["AMD"]),
    ],
)
def test_any_other_correction_is_refused(change):
    write_news(title=STORIES)
    add(*FILES)
    change()
    assert "--replace" in add(*FILES, status=1)


def test_a_longer_export_is_appended_and_its_repeated_scores_count_once():
    write_prices(days=DAYS[:200])
    write_news(days=DAYS[:200].repeat(2), title=None, score=0.5)
    add(*FILES, "--scorer", "vendor")
    write_prices()
    write_news(days=DAYS.repeat(2), title=None, score=0.5)
    assert "400 scores that an earlier file also holds" in add(*FILES)
    assert len(collected().texts) == 480


def test_replacing_spares_the_namesakes_of_other_periods():
    for days in (DAYS[:100], DAYS[100:]):
        write_news(days=days)
        add(*FILES)
    write_news(days=DAYS[100:], clock="T22:00:00Z")
    add(*FILES, "--replace")
    assert collected().texts["published_at"].dt.hour.tolist() == [15] * 100 + [22] * 140
    assert "fits 2" in add("--remove", "news.csv", status=1)
    write_news("other.csv", title="Other")
    assert "--remove FILE" in add("--texts", "other.csv", "--replace", status=1)


def test_a_file_can_be_removed_even_after_it_was_deleted(dvc):
    write_news("more.csv", title="More")
    write_prices("amd.csv", tickers=["AMD"])
    add(*FILES, "--texts", "more.csv", "--prices", "amd.csv", "--split", f"AMD:{DAYS[5].date()}:1")
    Path("data/inputs/mine/texts/more.csv").unlink()
    with pytest.raises(InputError, match=r"add mine --remove data/inputs/mine/texts/more\.csv"):
        collected()
    assert "2 files removed" in add("--remove", "data/inputs/mine/texts/more.csv", "--remove", "amd.csv")
    assert (len(collected().texts), len(collected().prices)) == (240, 480)
    assert not Path("data/inputs/mine/prices/amd.csv").exists()
    assert "needs news or posts" in add("--remove", "news.csv", status=1)


def test_a_renamed_ticker_keeps_its_texts():
    write_news(ticker="OLDN")
    assert "Tags without prices: OLDN" in add(*FILES)
    add("--alias", "OLDN=NVDA")
    assert (set(collected().texts["ticker"]), block().names["NVDA"]) == ({"NVDA"}, ["Nvidia", "OLDN"])


def test_a_vendor_s_scores_need_no_text():
    write_news(title=None, sentiment=-0.5)
    add(*FILES, "--scorer", "vendor", "--trust-tags")
    assert block().trust_tags
    assert set(collected().texts["score"]) == {-0.5}


def test_votes_are_not_scores():
    write_news(score=57)
    assert "row 2: '57' in column score is not a score from -1 to 1" in add(*FILES, "--scorer", "vendor", status=1)
    add(*FILES)
    assert collected().texts["score"].isna().all()


def test_without_prices_add_asks_yahoo_and_the_pipeline_does_not(monkeypatch):
    calls, close = [], 1

    def fetch_prices(tickers, start, end, exchange):
        calls.append((*tickers, start))
        if tickers == ["GONE"]:
            raise yahoo.NoPricesError("Yahoo does not know the symbol GONE")
        bars = pd.DataFrame({"date": DAYS, "ticker": tickers[0], "close": close})
        return tables.conform(bars.reindex(columns=list(tables.PRICES)), tables.PRICES)

    def closes():
        return collected().prices.groupby("ticker")["close"].max().to_dict()

    monkeypatch.setattr(yahoo, "fetch_prices", fetch_prices)
    write_news(ticker="ZED GONE")
    assert "no prices for the tag GONE" in add("--texts", "news.csv", "--name", "ACME=Acme")
    assert closes() == {"ACME": 1, "ZED": 1}
    assert calls == [(ticker, datetime.date(2022, 1, 2)) for ticker in ("ACME", "GONE", "ZED")]
    assert "does not know" in add("--name", "GONE=Gone", status=1)
    close = 2
    add()
    assert closes() == {"ACME": 2, "ZED": 2}
    add("--prices", "prices.csv")
    assert closes() == {"ACME": 2, "NVDA": 10, "ZED": 10}


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("semis", FILES, "a live preset in params.yaml. Choose another name, such as semis_files"),
        ("Demo", FILES, "demo is already a dataset with source simulated"),
        ("../up", FILES, "cannot name a dataset"),
        ("mine", FILES[:2], "Pass --texts"),
        ("mine", [*FILES, "--scorer", "finbert"], "Unknown scorer"),
        ("mine", [*FILES, "--scorer", "vendor"], "--column score=HEADER"),
        ("mine", [*FILES, "--name", "ZED=${dataset}"], "without ${"),
        ("mine", [*FILES, "--name", "ACME=Acme"], "ACME, which has no prices"),
        ("mine", [*FILES, "--split", "ZED:soon:2"], "TICKER:DATE:RATIO"),
        ("mine", [*FILES, "--column", "arrival=sene"], "'sene'"),
        ("mine", [*FILES[:2], "--texts", "old.csv"], "share less than two days"),
        ("mine", [*FILES, "--earnings", "quarters.csv"], "ends of fiscal periods"),
        ("mine", [*FILES, "--earnings", "twice.csv"], "is 1 in twice.csv row 2 but 2 in twice.csv row 3"),
    ],
)
def test_a_refusal_changes_nothing(name, arguments, message):
    write_news("old.csv", days=pd.bdate_range("2010-01-04", periods=5))
    pd.DataFrame({"ticker": "ZED", "date": pd.date_range("2023", periods=4, freq="QE"), "eps": 1}).to_csv(
        "quarters.csv"
    )
    Path("twice.csv").write_text("ticker,date,eps\nZED,2023-02-01,1\nZED,2023-02-01,2\n")
    before = snapshot()
    assert message in add(*arguments, name=name, status=1)
    assert snapshot() == before


@pytest.mark.parametrize("appending", [False, True])
def test_a_failure_of_dvc_is_undone(monkeypatch, appending):
    def fail(folder):
        raise InputError("DVC is locked")

    if appending:
        add(*FILES)
    write_news(title="Zed falls")
    before = snapshot()
    monkeypatch.setattr(storing, "_track", fail)
    assert "DVC is locked" in add(*FILES, "--name", "ZED=Zed", *["--replace"] * appending, status=1)
    assert snapshot() == before


def test_the_semis_files(shared):
    semis = shared / "data" / "semis"
    add("--prices", semis / "prices", "--texts", semis / "news", "--earnings", semis / "earnings.csv")
    data = collected()
    assert (len(data.prices), len(data.texts), len(data.earnings), len(block().names)) == (15_700, 50_386, 272, 10)
    assert (data.texts["published_at"].dt.strftime("%H%M%S") == "080000").any()


@pytest.mark.parametrize(("basis", "eps"), [("reported", [0.5, 0.6]), ("adjusted", [2.0, 0.6])])
def test_eps_from_before_a_split_is_put_on_the_basis_of_the_prices(basis, eps):
    closes = np.where(np.arange(len(DAYS)) < 100, 40, 10)
    pd.DataFrame({"date": DAYS, "ticker": "ZED", "close": closes, "adj_close": 10}).to_csv("prices.csv", index=False)
    pd.DataFrame({"date": DAYS[[30, 130]], "ticker": "ZED", "eps": [2.0, 0.6]}).to_csv("eps.csv", index=False)
    assert "--eps-basis reported" in add(*FILES, "--earnings", "eps.csv", status=1)
    add(*FILES, "--earnings", "eps.csv", "--eps-basis", basis)
    assert collected().earnings["eps"].tolist() == eps


def write_eps(eps):
    pd.DataFrame({"date": DAYS[[30, 130]], "ticker": "ZED", "eps": eps}).to_csv("eps.csv", index=False)


def test_restated_prices_need_restated_eps():
    write_eps([2.0, 3.0])
    add(*FILES, "--earnings", "eps.csv")
    pd.read_csv("prices.csv").assign(close=2.5).to_csv("prices.csv", index=False)
    before = snapshot()
    assert "Divide that EPS by 4" in add("--prices", "prices.csv", "--replace", status=1)
    assert snapshot() == before
    write_eps([0.5, 0.75])
    add("--prices", "prices.csv", "--earnings", "eps.csv", "--replace")
    assert collected().earnings["eps"].tolist() == [0.5, 0.75]


@pytest.mark.parametrize("own_prices_too", [False, True])
def test_a_split_at_yahoo_stops_a_refresh_until_the_eps_is_restated(monkeypatch, own_prices_too):
    def serve(close, days):
        bars = pd.DataFrame({"date": days, "ticker": "ZED", "close": close})
        monkeypatch.setattr(yahoo, "fetch_prices", lambda *arguments: bars)

    serve(10.0, DAYS[:-1])
    write_eps([2.0, 3.0])
    add("--texts", "news.csv", "--earnings", "eps.csv")
    if own_prices_too:
        write_prices(tickers=["NVDA"])
        add("--prices", "prices.csv")
    serve(1.0, DAYS)
    with pytest.raises(InputError, match="prices of ZED are the stored ones over 10"):
        refresh_fetched_prices("mine", DAYS[-1].date(), "XNYS")
    write_eps([0.2, 0.3])
    add("--earnings", "eps.csv", "--replace")
    refresh_fetched_prices("mine", DAYS[-1].date(), "XNYS")
    data = collected()
    assert (set(data.prices.query("ticker == 'ZED'")["close"]), data.earnings["eps"].tolist()) == ({1.0}, [0.2, 0.3])
