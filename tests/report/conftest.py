"""A real study of files that hold hostile text, and a real browser."""

import shutil

import pandas as pd
import pytest

from tests.report.hostile import HEADLINES, TOPIC
from tests.studies import Study
from tickertone.calendar import TradingCalendar
from tickertone.sources.simulated import SimulationSettings, simulate

_QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
_QUIET += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """Its workspace has `variant: sentiment`, and its experiment `placebo` has shuffled texts."""
    folder = tmp_path_factory.mktemp("report")
    start, end = pd.Timestamp("2022-06-01"), pd.Timestamp("2023-12-29")
    settings = SimulationSettings(signal=0.6, spillover=0, companies=4, seed=0)
    data = simulate(settings, TradingCalendar("XNYS", start, end), start, end)
    hostile = {"published_at": pd.Timestamp("2023-12-28 15:00", tz="UTC"), "ticker": "SIMAW", "text": HEADLINES}
    texts = pd.concat([data.texts[["published_at", "ticker", "text"]], pd.DataFrame(hostile)])
    texts.to_csv(folder / "texts.csv", index=False)
    data.prices.to_csv(folder / "prices.csv", index=False)

    study = Study.create(folder / "study")
    study.run("tickertone", "add", "mine", "--prices", "../prices.csv", "--texts", "../texts.csv", "--scorer", "svm")
    sizes = {"seeds": 1, "epochs": 1, "first_test": "2023-06-01", "fold_days": 200}
    changes = {"dataset": "mine", "models": ["ridge", "stgnn"], "datasets.mine.labels": "simulated"}
    changes |= {"topics.keywords": {TOPIC: ["cloud"]}, "graph.threshold": 0}
    study.set(changes | {f"datasets.mine.sizes.{key}": size for key, size in sizes.items()})
    study.commit("Add files")
    study.run("dvc", "exp", "run", "--name", "placebo", "-S", "variant=shuffled_text", "-S", "models=[ridge]")
    study.set({"variant": "sentiment", "models": ["ridge", "stgnn"]})
    study.run("dvc", "repro")
    return study


@pytest.fixture
def page():
    """Its `problems` are script errors, dialogs, and requests for anything but its own file or server."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=_QUIET).new_page()
        page.set_default_timeout(45_000)
        page.problems = []
        page.on("pageerror", lambda error: page.problems.append(error))
        page.on("dialog", lambda dialog: (page.problems.append(dialog.message), dialog.dismiss()))
        page.route(
            lambda url: not url.startswith(("file:", "http://127.0.0.1:")) or "planted" in url,
            lambda route: (page.problems.append(route.request.url), route.abort()),
        )
        yield page
        assert not page.problems
