"""The dashboard's pages that the report has no section for."""

from pathlib import Path

import pandas as pd
import streamlit as st

from tickertone.evaluation.answer import comparison_answer
from tickertone.evaluation.comparison import compare_files
from tickertone.report import words
from tickertone.report.dashboard.widgets import open_run, show, show_figure
from tickertone.report.figures.verdicts import GAIN, SKILL
from tickertone.report.provenance import used_params
from tickertone.report.run import Run
from tickertone.text.daily import read_daily
from tickertone.text.scorers import VENDOR, load_scorer
from tickertone.text.scorers.base import Scorer
from tickertone.text.scoring import score_raw

_MOST_TEXTS = 200


def read_a_day(run: Run, model: str, ticker: str) -> None:
    texts, forecasts = run.texts(ticker), run.next_day(model).query("ticker == @ticker").set_index("date")
    daily = _daily(run.file(run.paths.sentiment / "general.csv")).query("ticker == @ticker").set_index("date")
    tested = daily.index.intersection(forecasts.index).intersection(texts["date"])
    days = daily.index[::-1].tolist()
    day = st.selectbox(
        "Day",
        days,
        days.index(tested.max()) if len(tested) else 0,
        lambda day: f"{day:%Y-%m-%d}, texts: {daily['count'][day]}",
    )
    figures = {"sentiment": words.shown(daily["score"][day], "+.2f")}
    if day in forecasts.index:
        row = forecasts.loc[day]
        figures |= {"forecast": words.shown(row["y_pred"]), "outcome": words.shown(row["y_true"])}
        figures |= {"chance of a rise": words.shown(row["p_up"], ".0%")}
    with st.container(horizontal=True):
        for name, value in figures.items():
            st.metric(name, value, width=150)
    if day not in forecasts.index:
        st.caption("This is not a test day, so it has no forecast.")
    elif run.variant != "sentiment":
        st.caption("This run is a control: its forecast did not read these texts.")
    own = texts[texts["date"] == day].sort_values("score", key=abs, ascending=False)
    st.caption(
        f"Texts from the previous decision until {daily['known_at'][day]:%b %d, %H:%M} UTC, strongest first"
        f"{f', cut to {_MOST_TEXTS}' * (len(own) > _MOST_TEXTS)}. Forecasts also see earlier days."
    )
    rows = [
        [f"{row.score:+.2f}", f"{row.published_at:%b %d %H:%M}", row.text] for row in own[:_MOST_TEXTS].itertuples()
    ]
    show("table", [["score", "UTC", "text"], *rows], "wordy")


def compare_runs(run: Run, others: dict[str, str], model: str) -> None:
    if not others:
        st.info("There is only one run. Make another, as with `dvc exp run -S variant=shuffled_text`.")
        return
    revisions = list(others)
    twin = len(revisions) > 1 and open_run(revisions[0]).about == run.about  # as after `dvc exp run`
    other = open_run(st.selectbox("Against", revisions, int(twin), others.__getitem__))
    for column, each, side in zip(st.columns(2), (run, other), ("chosen", "other"), strict=True):
        with column.container(border=True):
            show("paragraph", f"{words.subject(each)}\n{words.headline(each)}")
            show_figure(each, GAIN if len(each.variants) > 1 else SKILL, {}, side)

    st.subheader("The chosen model's forecasts, against the other run's")
    if model not in other.models:
        show("paragraph", f"The other run has no {model}.")
    elif any(run.about[key] != other.about[key] for key in ("dataset", "target", "excess")):
        show("paragraph", "The two runs forecast different things, so their errors cannot be compared.")
    else:
        files = (each.file(each.paths.predictions(model, each.variant)) for each in (run, other))
        show("paragraph", comparison_answer(compare_files(next(files), next(files))))

    mine, theirs = used_params(run), used_params(other)
    differing = [[key, value, theirs[key]] for key, value in mine.items() if theirs.get(key, value) != value]
    st.subheader("Params that differ" if differing else "No params differ")
    show("table", [["param", "chosen", "against"], *differing], "wordy keys")


def score_a_headline(run: Run) -> None:
    if run.metrics("inputs")["scorer"]["scorer"] == VENDOR:
        st.info("This run's texts came with their scores, so it has no scorer.")
    elif headline := st.text_input("Headline", placeholder="Type one, and press Enter", max_chars=5_000):
        (score,) = score_raw(pd.Series([headline]), _scorer(run, run.metrics("inputs")["scorer"]))
        st.metric("score, from -1 to 1", words.shown(score, "+.2f") or "no words to score")
        if run.metrics("inputs")["scorer"].get("labels") == "simulated":
            st.caption("This scorer learnt from a few simulated texts, and may misjudge real ones.")


@st.cache_resource(max_entries=2, show_spinner="Loading the scorer", hash_funcs={Run: lambda run: run.revision})
def _scorer(run: Run, manifest: dict) -> Scorer:
    return load_scorer(run.file(run.paths.scorer), run.params.score)


@st.cache_resource(
    max_entries=2, show_spinner=False, hash_funcs={type(Path()): lambda path: (str(path), path.stat().st_mtime_ns)}
)
def _daily(file: Path) -> pd.DataFrame:
    return read_daily(file)
