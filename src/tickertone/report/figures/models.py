"""Figures of how each model learnt, and what it called."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tickertone.models.core.fits import curve_file
from tickertone.report.figures.base import BLUE, INK, PERCENT, WITHOUT, Figure, arm, by_arm, day_axis
from tickertone.report.run import Run

_CALIBRATION_BINS = 10
_NAMES = {"y_pred": "forecast", "y_true": "outcome"}


def _forecasts(run: Run) -> pd.DataFrame:
    columns = ["ticker", "date", "y_true", "y_pred", "low", "high"]
    return pd.concat(run.next_day(model)[columns].assign(model=model) for model in run.models).round(
        dict.fromkeys(columns[2:], 4)
    )


def _against_outcomes(base: alt.Chart) -> Any:
    days, marks = base.encode(day_axis()), alt.Scale(domain=["forecast", "outcome"], range=[BLUE, INK])
    band = days.mark_area(opacity=0.15).encode(alt.Y("low:Q", title="log return", axis=PERCENT), y2="high:Q")
    tips = ["date:T", *(alt.Tooltip(f"{key}:Q", title=name, format="+.2%") for key, name in _NAMES.items())]
    outcome = days.mark_circle(size=16).encode(y="y_true:Q", color=alt.ColorDatum("outcome", scale=marks), tooltip=tips)
    return band + outcome + days.mark_line(strokeWidth=1.5).encode(y="y_pred:Q", color=alt.ColorDatum("forecast"))


def _curves(run: Run) -> pd.DataFrame:
    """Networks first: their curves say most."""
    curves = []
    for model in run.models:
        for variant in run.variants:
            last = run.next_day(model, variant).iloc[-1]
            curve = pd.read_csv(
                curve_file(run.file(run.paths.model(model, variant) / f"fold{last['fold']}"), last["ticker"])
            )
            losses = curve.filter(["train_loss", "validation_loss"]).rename(
                columns=lambda name: name.removesuffix("_loss")
            )
            long = losses.assign(step=curve.index + 1).melt("step", var_name="days", value_name="loss")
            curves.append(long.assign(model=model, arm=arm(variant), network="epoch" in curve))
    table = pd.concat(curves, ignore_index=True).sort_values("network", ascending=False, kind="stable")
    start = table["loss"].where(table["arm"] == WITHOUT).groupby([table["model"], table["days"]]).transform("first")
    return table.drop(columns="network").assign(change=table["loss"] / start - 1)


def _loss_lines(base: alt.Chart) -> Any:
    return base.mark_line(point={"size": 14}).encode(
        alt.X(
            "step:Q",
            title="epoch, tree or penalty",
            axis=alt.Axis(tickMinStep=1, tickCount=6, grid=False),
            scale={"zero": False},
        ),
        alt.Y("change:Q", title="loss against the start without text", axis=PERCENT),
        color=by_arm(),
        strokeDash=alt.StrokeDash("days:N", scale={"domain": ["validation", "train"]}, legend=None),
        tooltip=["arm:N", "days:N", "step:Q", alt.Tooltip("loss:Q", format=".4f")],
    )


def _confusion(run: Run) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": model, "outcome": outcome, "call": call.replace("_", " a "), "forecasts": count}
        for model in run.models
        for outcome, calls in run.scores(model)["confusion"].items()
        for call, count in calls.items()
    )


def _matrix(base: alt.Chart) -> Any:
    plain = {"title": None, "labelAngle": 0, "labelFontSize": 13, "ticks": False, "domain": False}
    cells = base.encode(alt.X("call:N", axis=plain), alt.Y("outcome:N", axis=plain))
    shade = alt.Color("forecasts:Q", scale=alt.Scale(range=["#f6f8fa", "#92bfe4"], zero=True), legend=None)
    numbers = cells.mark_text(fontSize=20, color="#1f2328").encode(text=alt.Text("forecasts:Q", format=","))
    return cells.mark_rect(stroke="white", strokeWidth=4, cornerRadius=6).encode(shade) + numbers


def _calibration(run: Run) -> pd.DataFrame:
    def points(rows: pd.DataFrame) -> pd.DataFrame:
        bins = rows.assign(rose=rows["y_true"] > 0).groupby(np.ceil(rows["p_up"].rank(pct=True) * _CALIBRATION_BINS))
        return bins.agg(said=("p_up", "mean"), rose=("rose", "mean"), forecasts=("rose", "size"))

    return pd.concat(
        points(run.next_day(model, each)).assign(model=model, arm=arm(each))
        for model in run.models
        for each in run.variants
    )


def _reliability(base: alt.Chart) -> Any:
    said = base.encode(alt.X("said:Q", title="forecast chance of a rise", scale={"zero": False}, axis=PERCENT))
    rose = alt.Y("rose:Q", title="share that rose", scale={"zero": False}, axis=PERCENT)
    tips = ["arm:N", alt.Tooltip("said:Q", format=".1%"), alt.Tooltip("rose:Q", format=".1%"), "forecasts:Q"]
    ideal = said.mark_line(color=INK, strokeDash=[4, 4], strokeWidth=1).encode(y="said:Q")
    return said.mark_line(point=True).encode(rose, color=by_arm(), tooltip=tips) + ideal


def _importance(run: Run) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": model, "inputs": group.replace("_", " "), "growth": growth}
        for model in run.models
        for group, growth in run.scores(model)["explanations"].get("importance", {}).items()
    )


def _importance_bars(base: alt.Chart) -> Any:
    return (
        base.mark_bar()
        .encode(
            alt.X("growth:Q", title="growth of the squared error", axis=PERCENT),
            alt.Y("inputs:N", title=None, sort="-x"),
            tooltip=["inputs:N", alt.Tooltip("growth:Q", format="+.2%")],
        )
        .properties(height=360)
    )


FORECASTS = Figure(
    "forecasts",
    "Actual against predicted",
    "Returns, since on a chart of prices even yesterday's close looks like a fine forecast. The band should hold 80%.",
    _forecasts,
    _against_outcomes,
    by=("model", "ticker"),
    wide=True,
)
TRAINING = Figure(
    "training",
    "Training curves",
    "Solid is the loss on validation days, dashed on training days. This is the last fold's first seed, and its last "
    "ticker where each has a model of its own.",
    _curves,
    _loss_lines,
    by=("model",),
    wide=True,
)
CONFUSION = Figure(
    "confusion",
    "Confusion matrix",
    "Test forecasts. An unchanged price counts as a fall.",
    _confusion,
    _matrix,
    by=("model",),
)
CALIBRATION = Figure(
    "calibration",
    "Calibration",
    "Test forecasts in ten equal groups. Honest chances lie on the dashed line.",
    _calibration,
    _reliability,
    by=("model",),
)
IMPORTANCE = Figure(
    "importance",
    "Feature importance",
    "How much worse the test forecasts get when one group of inputs is shuffled.",
    _importance,
    _importance_bars,
    by=("model",),
    absent="Only stgnn measures this.",
)
