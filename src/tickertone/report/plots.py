"""Figures as `dvc plots` wants them: a file of rows, and a template that sets revisions side by side."""

import json
from pathlib import Path

import pandas as pd

from tickertone.report.figures.base import Figure, plain

_WIDTH = 320


def write_plot(figure: Figure, table: pd.DataFrame, folder: Path) -> None:
    view = {key: value for key, value in figure.spec().items() if key not in ("data", "autosize")}
    facets = {"column": {"field": "rev", "title": None}}
    if figure.by:
        facets["row"] = {"field": figure.by[0], "title": None}
    template = {key: view.pop(key) for key in ("$schema", "config")} | {
        "title": figure.title,
        "data": {"values": "<DVC_METRIC_DATA>"},
        "facet": facets,
        "spec": view | {"width": _WIDTH},
        "resolve": {"scale": {"y": "independent", "x": "independent"} if figure.name == "training" else {}},
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{figure.name}.json").write_text(json.dumps(plain(table)), encoding="utf-8")
    (folder / f"{figure.name}.template.json").write_text(json.dumps(template), encoding="utf-8")
