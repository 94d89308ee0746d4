"""Lining up a candidate's forecasts with a control's."""

import numpy as np
import pandas as pd

from tickertone.errors import InputError
from tickertone.progress import say

KEYS = ["date", "ticker"]


def pair(candidate: pd.DataFrame, control: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that both tables hold, in one order. Their outcomes must agree."""
    shared = candidate[KEYS].merge(control[KEYS]).sort_values(KEYS)
    if shared.empty:
        raise InputError("The two files share no ticker and date. Compare forecasts of the same rows.")
    if len(shared) < max(len(candidate), len(control)):
        say(
            f"Comparing the {len(shared):,} shared rows; {len(candidate) - len(shared):,} are only in the candidate "
            f"and {len(control) - len(shared):,} only in the control."
        )
    candidate, control = shared.merge(candidate), shared.merge(control)
    rounding = 1e-3 * candidate["y_true"].abs().mean() + 1e-4
    differs = ~np.isclose(candidate["y_true"], control["y_true"], rtol=0, atol=rounding)
    if differs.any():
        row = differs.argmax()
        raise InputError(
            f"y_true differs in {differs.sum():,} rows, first for {candidate['ticker'][row]} on "
            f"{candidate['date'][row].date()} ({candidate['y_true'][row]:g} and {control['y_true'][row]:g}). "
            "Both files must forecast the same target."
        )
    return candidate, control.assign(y_true=candidate["y_true"])


def pair_with_no_change(candidate: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return candidate, candidate[[*KEYS, "y_true"]].assign(y_pred=0.0)
