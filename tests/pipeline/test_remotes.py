"""The recipes of docs/experiments.md, against a folder and an S3 server on loopback.

One study serves every test. Its author tags `v1`; a colleague pulls it, adds a day, drops a model and tags `v2`.
"""

import io
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import boto3
import exchange_calendars
import numpy as np
import pandas as pd
import pytest
from moto.server import ThreadedMotoServer

from tests.studies import Study, stages_run

TICKERS = ["ACME", "ZED"]
DAYS = exchange_calendars.get_calendar("XNYS", start="2023-01-03", end="2023-08-31").sessions
LICENSED = "Zanzibar Wire"  # in every text, and nowhere else
GENERAL = "data/sentiment/mine/general.csv"
FORECASTS = "data/predictions/mine/ridge-sentiment.parquet"
DERIVED = [
    "fit_scorer",
    "score",
    "topics",
    "features",
    "graph",
    "baseline",
    "train",
    "data/prepared/mine/manifest.json",
]


@dataclass
class Team:
    folder: Path
    author: Study
    colleague: Study
    colleagues_run: str

    @property
    def origin(self):
        return self.folder / "origin.git"


def clone(origin, root):
    Study(origin).run("git", "clone", origin, root)
    return Study(root)


def write_files(folder):
    """Prices and one text per ticker and day, with the last day in files of its own."""
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([DAYS, TICKERS], names=["date", "ticker"]).to_frame(index=False)
    rows["close"] = 50 * np.exp(rng.normal(0, 0.01, (len(DAYS), len(TICKERS))).cumsum(axis=0)).ravel()
    rows["published_at"] = rows["date"].dt.strftime("%Y-%m-%dT15:00:00Z")
    words = ["profit", "loss", "orders", "lawsuit", "record", "weak", "strong", "outlook", "recall", "beats", "misses"]
    rows["text"] = [f"{LICENSED} on ${ticker}: {' '.join(rng.choice(words, 8))}" for ticker in rows["ticker"]]
    for name, part in rows.groupby(np.where(rows["date"] < DAYS[-1], "history", "day")):
        part[["date", "ticker", "close"]].to_csv(folder / f"{name}-prices.csv", index=False)
        part[["published_at", "ticker", "text"]].to_csv(folder / f"{name}-texts.csv", index=False)


def add(study, folder, name):
    files = "--prices", folder / f"{name}-prices.csv", "--texts", folder / f"{name}-texts.csv"
    study.run("tickertone", "add", "mine", *files, "--scorer", "svm")


def release(study, tag):
    study.commit(f"Run {tag}")
    study.run("git", "tag", tag)
    study.run("git", "push", "--tags", "origin", "main")


def last_day(table):
    return pd.read_csv(table, parse_dates=["date"])["date"].max()


def files_with_text(remote):
    """How many of a folder remote's files hold licensed text, looking inside Parquet too."""
    found = 0
    for content in (file.read_bytes() for file in remote.rglob("*") if file.is_file()):
        readable = pd.read_parquet(io.BytesIO(content)).to_csv().encode() if content.startswith(b"PAR1") else content
        found += LICENSED.lower().encode() in readable.lower()
    return found


@pytest.fixture(scope="module")
def s3_endpoint(tmp_path_factory):
    """A server with the empty bucket `studies`. The user's own AWS settings stay out of reach."""
    no_settings = tmp_path_factory.mktemp("aws") / "empty"
    no_settings.touch()
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "DVC_STUDIO_TOKEN"):
            patch.delenv(name, raising=False)
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
            patch.setenv(name, str(no_settings))
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            patch.setenv(name, "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("no_proxy", "127.0.0.1")
        boto3.Session().client("s3", endpoint_url=endpoint).create_bucket(Bucket="studies")
        yield endpoint
    server.stop()


@pytest.fixture(scope="module")
def team(tmp_path_factory, s3_endpoint):
    folder = tmp_path_factory.mktemp("team")
    write_files(folder)
    author = Study.create(folder / "author")
    author.run("git", "init", "--bare", "--initial-branch=main", folder / "origin.git")
    author.run("git", "remote", "add", "origin", folder / "origin.git")
    author.run("dvc", "remote", "add", "--default", "folder", folder / "private")
    author.run("dvc", "remote", "add", "bucket", "s3://studies/tickertone")
    author.run("dvc", "remote", "modify", "bucket", "endpointurl", s3_endpoint)
    author.run("dvc", "remote", "add", "open", folder / "open")
    add(author, folder, "history")
    author.set({"dataset": "mine", "datasets.mine.labels": "simulated", "models": ["ridge", "arima"]})
    author.run("dvc", "repro", TICKERTONE_CACHE=folder / "authors-scores")
    release(author, "v1")
    author.run("dvc", "push")

    colleague = clone(folder / "origin.git", folder / "colleague")
    colleague.run("dvc", "pull")
    add(colleague, folder, "day")
    colleague.set({"models": ["ridge"]})
    output = colleague.run("dvc", "repro", TICKERTONE_CACHE=folder / "colleagues-scores")
    release(colleague, "v2")
    return Team(folder, author, colleague, output)


@pytest.fixture(scope="module")
def experiment(team):
    """A copy of the colleague's checkout, after the experiment `loose`."""
    study = Study(shutil.copytree(team.colleague.root, team.folder / "experimenter"))
    study.run("dvc", "exp", "run", "--name", "loose", "-S", "train.ridge.penalties=[0.000001]")
    return study


@pytest.fixture(scope="module", params=["folder", "bucket"])
def remote(request, team):
    team.colleague.run("dvc", "push", "--all-tags", "--remote", request.param)
    return request.param


@pytest.fixture(scope="module")
def pulled(team, remote):
    study = clone(team.origin, team.folder / f"pulled-from-{remote}")
    study.run("dvc", "remote", "default", "--local", remote)
    study.run("dvc", "pull")
    return study


@pytest.fixture
def reader(pulled):
    yield pulled
    pulled.run("git", "checkout", "--force", "main")
    pulled.run("dvc", "checkout", "--force")


def test_pulled_scores_seed_the_cache_so_a_new_day_scores_only_its_texts(team):
    assert f"Scoring {len(TICKERS)} texts; {len(TICKERS) * (len(DAYS) - 1)} more are in" in team.colleagues_run
    assert "fit_scorer" not in stages_run(team.colleagues_run)


def test_a_clone_pulls_and_runs_nothing_although_a_model_was_dropped(team, pulled, tmp_path):
    dropped = "data/predictions/mine/arima-sentiment.parquet"
    assert (team.colleague.root / dropped).exists() and not (pulled.root / dropped).exists()
    output = pulled.run("dvc", "repro", TICKERTONE_CACHE=tmp_path, RAPIDAPI_KEY="")
    assert stages_run(output) == set()
    assert "Data and pipelines are up to date" in output
    assert pulled.run("git", "status", "--porcelain") == ""
    assert (pulled.root / FORECASTS).read_bytes() == (team.colleague.root / FORECASTS).read_bytes()


def test_a_checkout_that_trained_the_dropped_model_follows_without_training(team, tmp_path):
    team.colleague.run("dvc", "push")
    author = Study(shutil.copytree(team.author.root, tmp_path / "author"))
    author.run("git", "pull", "origin", "main")
    author.run("dvc", "pull")
    assert stages_run(author.run("dvc", "repro")) <= {"evaluate"}  # which clears the dropped model's receipts
    assert author.run("git", "status", "--porcelain") == ""


def test_an_older_tag_brings_the_older_data_and_back(team, reader):
    for revision, source, day in (("v1", team.author, DAYS[-2]), ("main", team.colleague, DAYS[-1])):
        reader.run("git", "checkout", revision)
        reader.run("dvc", "pull")
        assert last_day(reader.root / GENERAL) == day
        assert (reader.root / FORECASTS).read_bytes() == (source.root / FORECASTS).read_bytes()
        assert json.loads(reader.run("dvc", "status", "--json")) == {}


def test_one_table_is_fetched_without_a_clone(team, remote, tmp_path):
    outside = Study(tmp_path)
    outside.run("dvc", "get", team.origin, GENERAL, "--rev", "v1", "--remote", remote)
    assert (tmp_path / "general.csv").read_bytes() == (team.author.root / GENERAL).read_bytes()
    script = f"""
import dvc.api
import pandas as pd

with dvc.api.open({GENERAL!r}, repo={str(team.origin)!r}, rev="v2", remote={remote!r}) as file:
    pd.read_csv(file).to_csv("from_api.csv")
"""
    outside.run("python", "-c", script)
    assert last_day(tmp_path / "from_api.csv") == DAYS[-1]


def test_an_experiment_is_shared_with_its_data(team, experiment, remote, reader):
    experiment.run("dvc", "exp", "push", "origin", "loose", "--remote", remote)
    reader.run("git", "pull")
    assert reader.run("git", "for-each-ref", "refs/exps") == ""
    reader.run("dvc", "exp", "pull", "origin", "loose")
    reader.run("dvc", "exp", "apply", "loose")
    assert reader.json("metrics/summary.json") == experiment.json("metrics/summary.json")
    assert (reader.root / FORECASTS).read_bytes() == (experiment.root / FORECASTS).read_bytes()
    assert (reader.root / FORECASTS).read_bytes() != (team.colleague.root / FORECASTS).read_bytes()


def test_derived_tables_are_shared_without_the_text_and_can_be_trained_on(team, experiment, tmp_path):
    team.colleague.run("dvc", "push", "--remote", "open", *DERIVED)
    assert files_with_text(team.folder / "private") >= 3  # as added, as collected and as prepared
    assert files_with_text(team.folder / "open") == 0

    guest = clone(team.origin, tmp_path / "guest")
    assert LICENSED not in guest.run("git", "log", "--all", "--patch", "--", ".", ":!src")
    guest.run("dvc", "pull", "--remote", "open", *DERIVED)
    assert last_day(guest.root / GENERAL) == DAYS[-1]
    shutil.copy(experiment.root / "params.yaml", guest.root)
    output = guest.run("dvc", "repro", "--single-item", "train", "evaluate")
    assert stages_run(output) == {"train@ridge-no_sentiment", "train@ridge-sentiment", "evaluate"}
    assert guest.json("metrics/summary.json") == experiment.json("metrics/summary.json")


def test_tags_keep_an_unselected_dataset_from_gc(team, experiment, tmp_path):
    study = Study(shutil.copytree(experiment.root, tmp_path / "study"))
    loose = (study.root / FORECASTS).read_bytes()
    study.run("git", "checkout", "--force", "main")
    study.set({"dataset": "demo"})
    study.run("dvc", "repro", "collect")
    study.commit("Collect the demo")

    def cached():
        return {file.read_bytes() for file in study.root.glob(".dvc/cache/files/md5/*/*")}

    tables = ("data/raw/mine/texts.parquet", GENERAL, FORECASTS)
    tagged = {(version.root / table).read_bytes() for version in (team.author, team.colleague) for table in tables}
    selected = (study.root / "data/raw/demo/texts.parquet").read_bytes()
    study.run("dvc", "gc", "--all-tags", "--all-experiments", "--force")
    assert cached() >= {*tagged, loose, selected}
    study.run("dvc", "gc", "--workspace", "--force")
    assert cached() & {*tagged, loose, selected} == {selected}
