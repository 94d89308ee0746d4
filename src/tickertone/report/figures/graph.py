"""The stock graph, drawn on a circle."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tickertone.features.folds import FINAL
from tickertone.graphs.edges import EDGE_TYPES
from tickertone.graphs.files import read_edges
from tickertone.report.figures.base import BLUE, INK, ORANGE, Figure
from tickertone.report.run import Run

_MOST_NODES = 100


def _edges(run: Run) -> pd.DataFrame:
    """A row for each edge, and one with no `edges` for each ticker."""
    import networkx

    tickers = run.tickers[:_MOST_NODES]
    arrays = read_edges(run.file(run.paths.graph(run.variant, FINAL)), tickers)
    edges = pd.DataFrame(np.sort(np.take(tickers, arrays["edge_index"].T), axis=1), columns=["ticker", "other"])
    kinds = np.take([kind.replace("_", " ") for kind in EDGE_TYPES], arrays["edge_type"])
    edges = edges.assign(edges=kinds, correlation=arrays["edge_weight"]).drop_duplicates(["ticker", "other", "edges"])
    if edges.empty:
        return edges
    graph = networkx.from_pandas_edgelist(edges[edges["edges"] == kinds[0]], "ticker", "other")
    clusters = networkx.community.greedy_modularity_communities(graph)  # neighbours then sit side by side
    order = list(dict.fromkeys([*(ticker for cluster in clusters for ticker in sorted(cluster)), *tickers]))
    angle = pd.Series(np.linspace(0, 2 * np.pi, len(order), endpoint=False), order)
    nodes = pd.DataFrame({"ticker": order, "nodes": len(order)})
    rows = pd.concat([edges, nodes], ignore_index=True)
    return rows.assign(angle=rows["ticker"].map(angle), other_angle=rows["other"].map(angle))


def _circle(base: alt.Chart) -> Any:
    def place(angle: str, trig: str, side: str) -> str:
        """Of the circle's point in pixels; the margin leaves room for the names."""
        return f"{side} / 2 + (min(width, height) / 2 - 46) * {trig}(datum.{angle})"

    at = {
        "x": alt.value(alt.expr(place("angle", "cos", "width"))),
        "y": alt.value(alt.expr(place("angle", "sin", "height"))),
    }
    lines = (
        base.transform_filter("isValid(datum.other)")
        .mark_rule(strokeWidth=1.5)
        .encode(
            **at,
            x2=alt.value(alt.expr(place("other_angle", "cos", "width"))),
            y2=alt.value(alt.expr(place("other_angle", "sin", "height"))),
            color=alt.Color(
                "correlation:Q", scale=alt.Scale(domain=[-1, 0, 1], range=[ORANGE, "#eaeef2", BLUE]), legend=None
            ),
            tooltip=["ticker:N", "other:N", alt.Tooltip("correlation:Q", format=".2f")],
        )
    )
    nodes, left = base.transform_filter("!isValid(datum.other)").encode(**at), "cos(datum.angle) < 0"
    names = nodes.mark_text(
        color=INK,
        angle=alt.expr(f"datum.angle * 180 / PI + ({left} ? 180 : 0)"),
        align=alt.expr(f"{left} ? 'right' : 'left'"),
        dx=alt.expr(f"{left} ? -6 : 6"),
        fontSize=alt.expr("min(12, PI * (min(width, height) - 92) / datum.nodes)"),
    ).encode(text="ticker:N")
    return (lines + nodes.mark_circle(color=INK, size=22, opacity=1) + names).properties(height=400)


GRAPH = Figure(
    "graph",
    "The stock graph",
    f"The final fold's, for up to {_MOST_NODES} tickers. Blue joins stocks that moved alike on the training "
    "days, red ones that moved apart.",
    _edges,
    _circle,
    by=("edges",),
    absent="No two stocks are correlated above graph.threshold.",
)
