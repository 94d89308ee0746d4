"""The script that Streamlit runs after each click."""

import streamlit as st

from tickertone.errors import InputError
from tickertone.report import words
from tickertone.report.dashboard import views
from tickertone.report.dashboard.widgets import list_runs, open_run, show, show_figures
from tickertone.report.figures import SECTIONS
from tickertone.report.page import templates

_PAGES = [*SECTIONS, "Texts", "Compare", "Score"]
_LAYOUT = ".block-container { max-width: 78rem; padding-top: 3.5rem; }"


def _draw(runs: dict[str, str]) -> None:
    with st.container(horizontal=True):
        revision = st.selectbox("Experiment", list(runs), format_func=runs.__getitem__)
        run = open_run(revision)
        chosen = {"model": st.selectbox("Model", run.models), "ticker": st.selectbox("Ticker", run.tickers)}
    page = st.pills("Page", _PAGES, default=_PAGES[0], required=True, label_visibility="collapsed")
    show("heading", words.subject(run), words.headline(run) if page == "Answer" else "")
    show_figures(run, SECTIONS.get(page, []), chosen)
    match page:
        case "Answer":
            show("paragraph", words.findings(run))
            show("table", words.scores_table(run))
            show("table", words.move_reports_table(run))
        case "Trading":
            show("table", words.backtest_table(run))
        case "Texts":
            views.read_a_day(run, **chosen)
        case "Compare":
            views.compare_runs(run, {key: name for key, name in runs.items() if key != revision}, chosen["model"])
        case "Score":
            views.score_a_headline(run)


st.set_page_config("tickertone", layout="wide")
st.html(f"<style>{templates().get_template('parts.css').render()}{_LAYOUT}</style>")
if found := list_runs():
    try:
        _draw(found)
    except InputError as error:
        st.error("This cannot be shown.")
        show("paragraph", error.message)
else:
    st.title("Nothing has been run here yet")
    st.write("In a study's folder, run `dvc repro`, or `dvc pull` for one that was shared. Then reload this page.")
    st.write("To start a study: `tickertone init study && cd study && dvc repro`")
