"""What a figure is, and the look that all of them share."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from tickertone.params import CONTROL
from tickertone.report.run import Run

ROWS = "rows"  # the name under which a chart expects its table
ALL = "all"  # the choice that stands for every ticker together
BLUE, ORANGE, GREY, INK = "#2166ac", "#d6604d", "#8b949e", "#57606a"
WITH, WITHOUT = "with text", "without text"
PERCENT = {"format": "~%", "tickCount": 5}

_LOOK = {
    "font": "system-ui, sans-serif",
    "background": "transparent",
    "view": {"stroke": None},
    "mark": {"color": BLUE},
    "axis": {
        **{"labelColor": INK, "titleColor": INK, "titleFontWeight": "normal", "labelFontSize": 11, "titleFontSize": 12},
        **{"gridColor": "#eaeef2", "domainColor": "#d0d7de", "tickColor": "#d0d7de", "labelSeparation": 6},
    },
    "axisTemporal": {"tickCount": 6, "grid": False, "labelSeparation": 12},
    "legend": {"orient": "top", "title": None, "labelColor": INK, "labelFontSize": 12, "columns": 3, "labelLimit": 130},
    "range": {"category": {"scheme": "tableau10"}},
}


@dataclass(frozen=True)
class Figure:
    """A table from a run, and a chart of it.

    The reader chooses one value of each `by` column; a row that has none there belongs to every choice. An empty
    table shows `absent`.
    """

    name: str
    title: str
    caption: str
    table: Callable[[Run], pd.DataFrame]
    chart: Callable[[alt.Chart], Any]
    by: tuple[str, ...] = ()
    absent: str = "This run has nothing to show here."
    wide: bool = False

    def spec(self) -> dict[str, Any]:
        """Vega-Lite, as wide as its container. No name from the data is ever part of it."""
        spec: dict[str, Any] = self.chart(alt.Chart(alt.NamedData(ROWS))).to_dict(validate=False)
        fit = {"type": "fit-x", "contains": "padding"}
        return {"height": 240} | spec | {"width": "container", "autosize": fit, "config": _LOOK}

    def choices(self, table: pd.DataFrame) -> dict[str, list[str]]:
        return {column: table[column].dropna().unique().tolist() for column in self.by}


def plain(table: pd.DataFrame, orient: str = "records") -> Any:
    """As JSON values. A day has no zone, so that every browser shows the same one."""
    days = {name: table[name].dt.strftime("%Y-%m-%dT00:00") for name in table.select_dtypes("datetime")}
    return json.loads(table.assign(**days).to_json(orient=orient, double_precision=6, index=False))


def arm(variant: str) -> str:
    return WITHOUT if variant == CONTROL else WITH


def by_arm() -> alt.Color:
    return alt.Color("arm:N", scale=alt.Scale(domain=[WITH, WITHOUT], range=[BLUE, GREY]))


def zero_line(base: alt.Chart, channel: str) -> alt.Chart:
    """One rule, however many rows there are."""
    return base.transform_aggregate(rows="count()").mark_rule(color=INK).encode(**{channel: alt.datum(0)})


def day_axis(pattern: str = "%b %Y") -> alt.X:
    return alt.X("date:T", title=None, axis={"format": pattern})
