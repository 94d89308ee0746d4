"""The report, DVC's plots, the dashboard and the notebook functions, on one study."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vl_convert
from playwright.sync_api import expect

from tests.report.hostile import HEADLINES, TOPIC
from tickertone import api
from tickertone.errors import InputError
from tickertone.report import words
from tickertone.report.figures import DVC_PLOTS, SECTIONS
from tickertone.report.figures.trading import BACKTEST, OUTLOOK
from tickertone.report.run import Run

FIGURES = [figure for section in SECTIONS.values() for figure in section]
expect.set_options(timeout=45_000)


@pytest.mark.parametrize("width", [1280, 390])
def test_the_report_draws_every_figure_offline_and_fits_the_screen(study, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((study.root / "metrics/report.html").as_uri())
    expect(page.locator("h1")).to_contain_text("Sentiment improves the forecast of ridge")
    for figure in FIGURES:
        expect(page.locator(f"#{figure.name} svg .role-mark > *").first).to_be_attached()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert f"{study.json('metrics/summary.json')['ridge']['gain']:+.2%}" in page.locator("#Answer table").inner_text()
    sources = page.locator("#Sources").text_content()
    assert study.run("git", "rev-parse", "HEAD").strip() in sources and "data/raw/mine" in sources


def test_the_reports_menus_redraw_and_users_text_stays_text(study, page):
    page.goto((study.root / "metrics/report.html").as_uri())
    for model in ("ridge", "stgnn"):
        page.select_option("#confusion select", model)
        counts = study.json("metrics/scores.json")["models"][model]["sentiment"]["confusion"].values()
        expect(page.locator("#confusion .role-mark text")).to_have_text(
            [f"{n:,}" for row in counts for n in row.values()]
        )
    assert page.locator("#topics option").all_text_contents() == [TOPIC]
    assert page.locator("img").count() == 0


def test_the_figures_agree_with_the_metrics_and_the_forecast(study):
    run = Run(study.root)
    ends = BACKTEST.table(run).query("model == 'ridge'").groupby("arm")["return"].last()
    trades = study.json("metrics/backtest.json")
    assert ends["with text"] == pytest.approx(trades["models"]["ridge"]["sentiment"]["long_short"]["return"], abs=1e-4)
    assert ends["holding all"] == pytest.approx(trades["equal_weight"]["return"], abs=1e-4)
    own = "model == 'stgnn' and ticker == 'SIMAW'"
    forecast = pd.read_csv(study.root / run.paths.forecast).query(own)
    assert OUTLOOK.table(run).query(own)["high"].tolist() == [forecast["last_close"].iloc[0], *forecast["price_high"]]


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({"survives_tries": False}, "tries are allowed for."),
        ({"without_move_reports": {"verdict": "inconclusive"}}, "had reported the move."),
        ({"beats_no_change": False}, "not below that of no change."),
    ],
)
def test_the_headline_carries_what_takes_a_finding_back(study, changes, ending):
    run = Run(study.root)
    for tests in run.about["models"].values():
        tests.update(changes)
    assert words.headline(run).endswith(ending)


def test_dvc_plots_sets_two_experiments_side_by_side(study):
    shown = json.loads(study.run("dvc", "plots", "diff", "placebo", "--json"))
    assert not shown.get("errors") and len(shown["data"]) == len(DVC_PLOTS)
    for (plot,) in shown["data"].values():
        drawn = vl_convert.vegalite_to_svg(plot["content"], allowed_base_urls=[])
        assert all(word in drawn for word in (">placebo<", ">workspace<", ">stgnn<", "role-mark"))
    assert "index.html" in study.run("dvc", "plots", "show")


@contextmanager
def dashboard(folder):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("tickertone"), "dashboard", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any(f"127.0.0.1:{port}" in line for line in server.stdout)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def no_browser_of_its_own(monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_HEADLESS", "true")


def test_before_any_run_the_dashboard_says_what_to_do(page, tmp_path):
    with dashboard(tmp_path) as address:
        page.goto(address)
        expect(page.get_by_text("Nothing has been run here yet")).to_be_visible()
        expect(page.get_by_text("dvc repro").first).to_be_visible()


def test_the_dashboard_as_a_user_clicks_through_it(study, page):
    def open_page(name, text):
        page.get_by_text(name, exact=True).first.click()
        expect(page.get_by_text(text).first).to_be_visible()

    with dashboard(study.root) as address:
        page.goto(address)
        expect(page.locator("h1")).to_contain_text("Sentiment improves")
        for name in ("Data", "Models", "Trading"):
            open_page(name, SECTIONS[name][-1].title)
            expect(page.locator(".vega-embed").first).to_be_visible()

        open_page("Texts", HEADLINES[1])
        expect(page.get_by_text("$SIMAW <img src=planted onerror=alert(1)> wins")).to_be_visible()
        expect(page.get_by_text(HEADLINES[2])).to_be_visible()
        assert page.locator("table img, table a, table strong").count() == 0

        open_page("Compare", "helps: gain")
        expect(page.get_by_role("row", name="variant sentiment shuffled_text")).to_be_visible()

        open_page("Score", "Headline")
        page.get_by_label("Headline").fill(headline := "Elmdale reports record demand for its trade kit. Great news")
        page.keyboard.press("Enter")
        (score,) = api.score_texts([headline], study.root / "data/scorers/mine")
        expect(page.get_by_test_id("stMetricValue")).to_have_text(f"{score:+.2f}")

        page.get_by_role("combobox", name="Experiment").click()
        page.get_by_role("option", name="placebo").click()
        open_page("Answer", "This run is a control")


def test_a_days_texts_are_those_that_its_sentiment_averages(study):
    daily = pd.read_csv(study.root / "data/sentiment/mine/general.csv").query("ticker == 'SIMAW' and count > 0")
    means = Run(study.root).texts("SIMAW").groupby("date")["score"].mean()
    assert means[pd.to_datetime(daily["date"])].to_numpy() == pytest.approx(daily["score"], abs=1e-6)


def test_a_notebook_loads_and_compares_any_runs_forecasts(study):
    with_text, control = (api.load_predictions("ridge", each, study=study.root) for each in (None, "no_sentiment"))
    reported = study.json("metrics/verdicts.json")["models"]["ridge"]["squared_error"]
    compared = api.compare(with_text.assign(note=[1, *"x" * (len(control) - 1)]), control.set_index(["ticker", "date"]))
    assert (compared["gain"], compared["low"]) == (reported["gain"], reported["low"])
    placebo = api.load_predictions("ridge", study=study.root, revision="placebo")
    assert api.compare(with_text, placebo)["verdict"] == "helps"
    with pytest.raises(InputError, match="no column y_pred"):
        api.compare(with_text.drop(columns="y_pred"), control)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"model": "lstm"}, "no model 'lstm'"), ({"variant": "x"}, "no variant 'x'"), ({"revision": "v9"}, "of v9")],
)
def test_a_notebooks_wrong_names_are_refused(study, arguments, message):
    with pytest.raises(InputError, match=message):
        api.load_predictions(**{"model": "ridge", "study": study.root} | arguments)


def test_a_notebook_scores_texts_in_their_own_order(study):
    texts = pd.Series(["Elmdale recalls its trade kit. Ouch", None, "https://example.com", "Great news"], list("abcd"))
    scores = api.score_texts(texts, study.root / "data/scorers/mine")
    assert scores["a"] < 0 < scores["d"] and np.isnan(scores[["b", "c"]]).all()
