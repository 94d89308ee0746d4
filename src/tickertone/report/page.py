"""The report: one page that holds its own data and scripts."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import vl_convert
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tickertone.report import provenance, words
from tickertone.report.figures import SECTIONS
from tickertone.report.figures.base import Figure, plain
from tickertone.report.run import Run

_MOST_ROWS = 40_000  # of one figure, which keeps the page to a few megabytes


@cache
def templates() -> Environment:
    """They escape whatever they are given."""
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def report_page(run: Run, tables: dict[str, pd.DataFrame]) -> str:
    """`tables` are the figures', by name."""
    sections = {
        title: [_card(figure, tables[figure.name]) for figure in figures] for title, figures in SECTIONS.items()
    }
    return (
        templates()
        .get_template("report.html")
        .render(
            run=run,
            words=words,
            sections=sections,
            charts={
                card["figure"].name: card["chart"] for cards in sections.values() for card in cards if card["chart"]
            },
            revision=provenance.revision(),
            hashes=provenance.data_hashes(run),
            params=[["param", "value"], *provenance.used_params(run).items()],
            vega=vl_convert.javascript_bundle(),  # type: ignore[call-arg]  # its stub lacks the default
        )
    )


def _card(figure: Figure, table: pd.DataFrame) -> dict[str, Any]:
    if table.empty:
        return {"figure": figure, "chart": None, "choices": {}, "note": ""}
    note = ""
    if len(table) > _MOST_ROWS and "ticker" in figure.by:
        tickers = table["ticker"].unique()
        kept = tickers[: max(1, len(tickers) * _MOST_ROWS // len(table))]
        table = table[table["ticker"].isin(kept)]
        note = f"The first {len(kept)} tickers; tickertone dashboard has them all."
    chart = {"spec": figure.spec(), **plain(table, "split")}
    return {"figure": figure, "chart": chart, "choices": figure.choices(table), "note": note}
