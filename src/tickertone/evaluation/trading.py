"""A backtest as a short table."""

import math
import textwrap
from typing import Any

from tickertone.evaluation.screen import WIDTH, plain_table
from tickertone.params import CONTROL, Params

HOLDING = "holding all"
_HEADERS = [
    "long-short",
    "return",
    "Sharpe",
    "95% interval",
    "drawdown",
    "turnover",
    "break-even",
    "Sharpe, no text",
    "long-only",
]


def describe_backtest(trades: dict[str, Any], params: Params) -> str:
    """Of the chosen variant."""
    rows = []
    for model in params.models:
        chosen, control = (trades["models"][model][variant] for variant in (params.variant, CONTROL))
        others = (_cells(figures)[1] for figures in (control["long_short"], chosen["long_only"]))
        rows.append([model, *_cells(chosen["long_short"]), *others])
    rows.append([HOLDING, *_cells(trades["equal_weight"])])
    note = f"Backtest, from the next day's first price, at {trades['cost_bps']:g} basis points a trade."
    if params.target != "open_to_close":
        note += " The forecast gap cannot be traded at the previous close, and is no part of these returns."
    return f"{textwrap.fill(note, WIDTH)}\n\n{plain_table(_HEADERS, rows)}"


def _cells(figures: dict[str, float]) -> list[str]:
    def shown(name: str, style: str, unit: str = "") -> str:
        return "-" if math.isnan(figures[name]) else f"{figures[name]:{style}}{unit}"

    interval = f"{shown('sharpe_low', '+.1f')} to {shown('sharpe_high', '+.1f')}".replace("- to -", "-")
    costs = [shown("drawdown", ".1%"), shown("turnover", ".0%"), shown("break_even_bps", "+.1f", " bp")]
    return [shown("return", "+.1%"), shown("sharpe", "+.1f"), interval, *costs]
