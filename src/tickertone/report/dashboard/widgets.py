"""The report's figures and tables as Streamlit elements, and the runs behind them."""

from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from tickertone.git import committed_runs, experiments
from tickertone.paths import METRICS
from tickertone.report.figures.base import Figure, plain
from tickertone.report.page import templates
from tickertone.report.run import Run

WORKSPACE = "workspace"


def list_runs() -> dict[str, str]:
    """Names by revision."""
    runs = {WORKSPACE: WORKSPACE} if (METRICS / "verdicts.json").exists() else {}
    return runs | {commit: f"{name} ({commit[:7]})" for commit, name in (experiments() | committed_runs()).items()}


def open_run(revision: str) -> Run:
    written = [path.stat().st_mtime_ns for path in (*METRICS.glob("*.*"), *Path().glob("dvc.lock"))]
    return _run(revision, max(written) if revision == WORKSPACE else 0)


@st.cache_resource(max_entries=8, show_spinner="Opening the run")
def _run(revision: str, written: int) -> Run:
    return Run(revision=None if revision == WORKSPACE else revision)


@st.cache_resource(max_entries=60, show_spinner="Reading", hash_funcs={Run: id, Figure: lambda figure: figure.name})
def _table(run: Run, figure: Figure) -> tuple[Run, pd.DataFrame]:
    return run, figure.table(run)  # holding the run keeps its id its own


def show(part: str, *arguments: Any) -> None:
    """One of the macros in parts.html."""
    st.html(getattr(templates().get_template("parts.html").module, part)(*arguments))


def show_figures(run: Run, figures: list[Figure], chosen: dict[str, str]) -> None:
    halves: list[Any] = []
    for figure in figures:
        halves = [st] if figure.wide else halves or st.columns(2)
        with halves.pop(0).container(border=True):
            show_figure(run, figure, chosen)


def show_figure(run: Run, figure: Figure, chosen: dict[str, str], key: str = "") -> None:
    """`chosen` holds the page's model and ticker; the figure asks for whatever else it needs."""
    _, table = _table(run, figure)
    st.markdown(f"**{figure.title}**")
    for column, values in ({} if table.empty else figure.choices(table)).items():
        choice = chosen.get(column) or st.selectbox(column, values, key=f"{key}{figure.name}{column}")
        table = table[table[column].isna() | (table[column] == choice)] if choice in values else table[:0]
    if table.empty:
        st.caption(figure.absent)
    else:
        st.vega_lite_chart(spec=figure.spec() | {"data": {"values": plain(table)}}, theme=None, width="stretch")
        st.caption(figure.caption)
