"""News once fetched is never lost or paid for twice, whatever DVC does around the `collect` stage."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.sources.live.datasets import assert_covered_spans_are_whole, block, contents, spans
from tests.sources.live.rapidapi_stand_in import KEY
from tests.studies import TINY, Study, stages_run
from tickertone.sources.base import MarketData

NO_KEY = {"RAPIDAPI_KEY": ""}
COLLECT = ("dvc", "repro", "collect")


@pytest.fixture
def study(tmp_path):
    mine = block(news={"budget": 100, "fetch": True}, end="2024-06-28")
    mine["sizes"]["first_test"] = "2024-03-01"
    card = tmp_path / "study/data/inputs/mine/README.md"
    study = Study.create(tmp_path / "study", {**TINY, "dataset": "mine", "datasets.mine": mine})
    card.parent.mkdir()
    card.write_text("Two made-up companies.\n")
    study.commit("Describe the dataset")
    return study


def raw(study):
    return contents(study.root / "data/raw/mine")


def assert_whole(study, rapidapi, end):
    data = MarketData.load(study.root / "data/prepared/mine")
    for ticker in ("AAA", "BBB"):
        assert spans(data, ticker) == [("2023-12-29 21:00", end)]
        assert_covered_spans_are_whole(data, rapidapi, ticker, ticker)


def test_a_budget_a_kill_and_a_switch_of_dataset(study, rapidapi):
    study.set({"datasets.mine.news.budget": 5})
    assert "Run the same command to resume" in study.run(*COLLECT, fails=True)
    assert len(rapidapi.calls) == 5

    def kill_on_the_second_request(call):
        if len(rapidapi.calls) == 7:
            os.killpg(dvc.pid, signal.SIGKILL)

    rapidapi.interfere = kill_on_the_second_request
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with subprocess.Popen(COLLECT, cwd=study.root, env={**os.environ, "PATH": path}, start_new_session=True) as dvc:
        assert dvc.wait(timeout=300) == -signal.SIGKILL

    output = study.run("dvc", "repro", "prepare")
    assert rapidapi.repeated_calls() == 1  # the reply that was on its way
    assert_whole(study, rapidapi, "2024-06-28 20:00")
    assert KEY not in output + (study.root / "dvc.lock").read_text()

    before, calls = raw(study), len(rapidapi.calls)
    study.set({"dataset": "demo"})
    study.run(*COLLECT, **NO_KEY)
    study.set({"dataset": "mine", "datasets.mine.sizes.epochs": 7})
    assert "collect@mine" in stages_run(study.run(*COLLECT, **NO_KEY))
    assert (raw(study), len(rapidapi.calls)) == (before, calls)


def test_a_queued_experiment_and_a_clone_that_pulls_and_extends(study, rapidapi, tmp_path):
    study.run("dvc", "exp", "run", "--queue", "collect")
    study.run("dvc", "exp", "run", "--run-all")
    calls = len(rapidapi.calls)
    assert calls and not raw(study)
    study.run(*COLLECT, **NO_KEY)

    with (study.root / ".dvc/config").open("a") as config:
        config.write(f"['remote \"shelf\"']\n    url = {tmp_path / 'shelf'}\n")
    study.run("dvc", "push", "--remote", "shelf", "collect")
    study.commit("Collect")
    clone = study.clone(tmp_path / "clone")
    clone.run("dvc", "pull", "--remote", "shelf", "collect")
    clone.set({"datasets.mine.end": "2024-07-31"})
    clone.run("dvc", "repro", "prepare")
    assert {call.query["date_start"] for call in rapidapi.calls[calls:]} == {"2024-06-27"}
    assert rapidapi.repeated_calls() == 0
    assert_whole(clone, rapidapi, "2024-07-31 20:00")


def test_parallel_experiments_pay_once(study, rapidapi, tmp_path):
    rapidapi.interfere = lambda call: time.sleep(0.1)
    copies = [Study(shutil.copytree(study.root, tmp_path / name)) for name in ("one", "two")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda copy: copy.run("python", "stages/collect.py", DVC_ROOT=study.root), copies))
    assert rapidapi.calls and rapidapi.repeated_calls() == 0
    assert raw(copies[0]) == raw(copies[1])
