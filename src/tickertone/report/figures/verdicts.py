"""Figures of who beats whom."""

from functools import partial
from typing import Any

import altair as alt
import pandas as pd

from tickertone.evaluation.verdict import LEAST_DAYS
from tickertone.report.figures.base import BLUE, GREY, ORANGE, PERCENT, Figure, arm, by_arm, zero_line
from tickertone.report.run import Run

_VERDICTS = alt.Scale(domain=["helps", "inconclusive", "hurts"], range=[BLUE, GREY, ORANGE])


def _tests(family: str, run: Run) -> pd.DataFrame:
    tests = ({"model": model, **tests[family]} for model, tests in run.about["models"].items() if tests[family])
    columns = ["model", "gain", "low", "high", "detectable", "verdict"]
    return pd.DataFrame(list(tests), columns=columns).dropna(subset="verdict")


def _intervals(title: str, base: alt.Chart) -> Any:
    tips = [alt.Tooltip(f"{name}:Q", format="+.2%") for name in ("gain", "low", "high", "detectable")]
    row = base.encode(
        y=alt.Y(
            "model:N", sort=None, axis=alt.Axis(title=None, labelFontSize=13, labelPadding=8, ticks=False, domain=False)
        ),
        color=alt.Color("verdict:N", scale=_VERDICTS),
        tooltip=["model:N", "verdict:N", *tips],
    )
    interval = row.mark_rule(strokeWidth=3, strokeCap="round").encode(
        alt.X("low:Q", title=title, axis=PERCENT), x2="high:Q"
    )
    point = row.mark_circle(size=130, opacity=1).encode(x="gain:Q")
    return (zero_line(base, "x") + interval + point).properties(height=alt.Step(30))


def _by_ticker(run: Run) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": model, "arm": arm(variant), "ticker": ticker, "r2": scores["r2"]}
        for model in run.models
        for variant in run.variants
        for ticker, scores in run.scores(model, variant)["per_ticker"].items()
    )


def _ticker_dots(base: alt.Chart) -> Any:
    dots = base.encode(
        alt.X("ticker:N", sort=None, axis=alt.Axis(title=None, labelOverlap=True, labelSeparation=1, labelFontSize=10)),
        alt.Y("r2:Q", title="R² against no change", axis=PERCENT),
    )
    tips = ["ticker:N", "arm:N", alt.Tooltip("r2:Q", format="+.2%")]
    joined = dots.mark_line(color=GREY, strokeWidth=1).encode(detail="ticker:N")
    return zero_line(base, "y") + joined + dots.mark_circle(size=45, opacity=1).encode(color=by_arm(), tooltip=tips)


def _by_horizon(run: Run) -> pd.DataFrame:
    rows = []
    for model in sorted(run.models, key=lambda model: -len(run.scores(model)["by_horizon"])):
        for horizon, errors in run.scores(model)["by_horizon"].items():
            others = {arm(each): run.scores(model, each)["by_horizon"][horizon] for each in run.variants}
            rows += [
                {"model": model, "arm": name, "days": int(horizon), "rmse": own["rmse"]}
                | {"excess": own["rmse"] / errors["no_change_rmse"] - 1 if errors["no_change_rmse"] else None}
                for name, own in others.items()
            ]
    return pd.DataFrame(rows)


def _horizon_lines(base: alt.Chart) -> Any:
    return zero_line(base, "y") + base.mark_line(point=True).encode(
        alt.X("days:O", title="trading days ahead", axis=alt.Axis(labelAngle=0)),
        alt.Y("excess:Q", title="RMSE above no change's", axis=PERCENT),
        color=by_arm(),
        tooltip=["arm:N", "days:O", alt.Tooltip("rmse:Q", format=".5f"), alt.Tooltip("excess:Q", format="+.2%")],
    )


GAIN = Figure(
    "gain",
    "What text adds to each model",
    "Each model is trained twice, with and without text, on the same rows, folds and seeds. Lines are 95% intervals. A "
    "verdict also allows for the number of models and for the spread between seeds.",
    partial(_tests, "squared_error"),
    partial(_intervals, "share of the squared error removed"),
    absent=f"It takes a variant with text, and {LEAST_DAYS} test days.",
    wide=True,
)
SKILL = Figure(
    "skill",
    "Each model against no change",
    "A model is of use only to the right of zero. Lines are 95% intervals.",
    partial(_tests, "against_no_change"),
    partial(_intervals, "share of no change's error removed"),
    absent=f"It takes {LEAST_DAYS} test days.",
)
HORIZON = Figure(
    "horizon",
    "Error by horizon",
    "Below zero is better than a forecast of no change. Only stgnn looks further than a day ahead.",
    _by_horizon,
    _horizon_lines,
    by=("model",),
)
TICKERS = Figure(
    "tickers",
    "Ticker by ticker",
    "Above zero is better than no change. Single tickers are noisy, and some will look good by chance.",
    _by_ticker,
    _ticker_dots,
    by=("model",),
    wide=True,
)
