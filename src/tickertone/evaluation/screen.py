"""Headings and tables for the terminal."""

import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from tickertone.params import Params

WIDTH = 110


def study_title(params: Params) -> str:
    return (
        f"{params.dataset}{' (simulated)' * (params.data.origin == 'simulated')}: {params.variant}, "
        f"{'excess ' * params.excess}{params.target}, decision at the {params.decision}"
    )


def plain_table(headers: Sequence[str], cells: Iterable[Sequence[str]]) -> str:
    table = Table(headers[0], box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for header in headers[1:]:
        table.add_column(header, justify="right")
    for row in cells:
        table.add_row(*row)
    page = io.StringIO()
    Console(file=page, width=2 * WIDTH, color_system=None, markup=False).print(table)  # never cut a number short
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def class_table(report: Mapping[str, Any]) -> str:
    """A scorer's figures for each class, from scikit-learn's classification report."""
    rows = [
        [name, *(f"{figures[key]:.3f}" for key in ("precision", "recall", "f1-score")), f"{figures['support']:,.0f}"]
        for name, figures in report.items()
        if name not in ("accuracy", "weighted avg")
    ]
    return plain_table(["class", "precision", "recall", "F1", "texts"], rows)
