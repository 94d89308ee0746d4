"""The semis files, served in each provider's format, give what the file route gives."""

from collections import Counter

import pandas as pd
import pytest

from tests.sources.live.datasets import collected, utc
from tests.studies import Study
from tickertone.sources.base import MarketData
from tickertone.sources.files.options import Reading
from tickertone.sources.files.texts import read_texts
from tickertone.sources.rapidapi import news
from tickertone.sources.rapidapi.stamps import google_instant

FILES = "*_2024.csv.gz"
START, END = "2024-05-01", "2024-10-31"
UNASKED = {"INTC": "Intel", "MRVL": "Marvell", "MU": "Micron"}  # the files have no query of their own for these


@pytest.fixture
def semis(shared, yahoo, rapidapi):
    folder = shared / "data/semis"
    for file in (folder / "prices").iterdir():
        bars = pd.read_csv(file, parse_dates=["Date"]).rename(columns=lambda name: name.lower().replace(" ", "_"))
        yahoo.add(bars.assign(ticker=file.stem))
    for ticker, reports in pd.read_csv(folder / "earnings.csv").groupby("ticker"):
        yahoo.earnings[ticker] = list(zip(reports["date"] + " 16:00", reports["eps"], strict=True))
    rows = pd.concat(map(pd.read_csv, sorted((folder / "news").glob(FILES))), ignore_index=True)
    rows = rows.assign(query=rows["company"], time=pd.to_datetime(rows["published_at"]))
    rows = rows[list(rapidapi.articles)].fillna({"description": ""})
    words = rows["title"] + " " + rows["description"]
    rapidapi.add(rows, *(rows[words.str.contains(name)].assign(query=ticker) for ticker, name in UNASKED.items()))
    return folder


def test_the_semis_preset_runs_to_metrics_on_the_data_of_the_file_route(semis, shared, tmp_path):
    period = {"start": START, "end": END, "sizes.first_test": "2024-09-16", "sizes.folds": 1}
    cheap = {"scorer": "svm", "news.per_second": 1000, "sizes.validation_days": 20, "sizes.min_history": 30}
    changes = {f"datasets.semis.{key}": value for key, value in (period | cheap).items()}
    study = Study.create(tmp_path, {"dataset": "semis", "models": ["ridge"], **changes})
    study.run("dvc", "repro", TICKERTONE_MIRROR=shared / "data")
    assert study.json("metrics/summary.json")["ridge"]["rmse"] > 0
    live = MarketData.load(study.root / "data/prepared/semis")

    texts = [part for file in (semis / "news").glob(FILES) for part in ("--texts", file)]
    study.run("tickertone", "add", "own", "--prices", semis / "prices", "--earnings", semis / "earnings.csv", *texts)
    alike = {f"datasets.own.{key}": value for key, value in (period | {"names": live.names}).items()}
    study.set({"dataset": "own", **alike})
    study.run("dvc", "repro", "prepare")
    files = MarketData.load(study.root / "data/prepared/own")

    def table(data, name, keep):
        rows = getattr(data, name).query(keep)
        return rows.sort_values(list(rows), ignore_index=True)

    for name, keep in {
        "prices": f"date >= '{live.prices['date'].min()}'",
        "earnings": f"date <= '{END}'",
        "texts": f"published_at < '{live.coverage['end'].max()}'",
    }.items():
        assert len(table(live, name, keep)) > 100
        pd.testing.assert_frame_equal(table(live, name, keep), table(files, name, keep))


@pytest.mark.parametrize("provider", ["google-news22", "real-time-news-data", "real-time-finance-data"])
def test_the_other_providers_give_the_articles_of_the_file_route(semis, rapidapi, in_study, monkeypatch, provider):
    rapidapi.now = lambda: utc("2024-06-28 22:00")
    monkeypatch.setattr(news, "_now", lambda: rapidapi.now().to_pydatetime())
    data = collected(tickers=["ASML"], names={"ASML": ["ASML"]}, news={"provider": provider})
    [(_, start, end)] = data.coverage.itertuples(index=False)

    reading = Reading(columns={"text": "title"} if provider == "real-time-finance-data" else {})
    files = read_texts(semis / "news/ASML_2024.csv.gz", reading, "America/New_York", False, Counter())
    files["published_at"] = files["published_at"].map(lambda stamp: google_instant(stamp.isoformat()))

    def articles(texts):
        inside = texts[texts["published_at"].between(start, end, "left")]
        return set(zip(inside["published_at"], inside["text"], strict=True))

    assert len(articles(files)) >= 5
    assert articles(data.texts) <= articles(files)
    for stamp, text in articles(files) - articles(data.texts):  # only a story that was stamped again may be missing
        assert data.texts.loc[data.texts["published_at"] < stamp, "text"].str.startswith(text[:60]).any()
