"""Future blindness: whatever happens after a decision instant, no forecast made up to it may change."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from tickertone import tables
from tickertone.audit.future import with_another_future
from tickertone.audit.scratch import forecasts_from
from tickertone.evaluation.study import Arm
from tickertone.models import BASELINES
from tickertone.params import CONTROL, Params
from tickertone.paths import Paths
from tickertone.sources import open_source

_KEYS, _OUTCOMES = ["date", "ticker", "horizon"], ["y_true", "end_price"]
_ROUNDING = 1e-6  # of a probability, or of the mean size of a return
_EPOCHS = 2


def brief(params: Params) -> Params:
    """The study with less training. A forecast that reads the future does so from its first epoch."""
    sizes = params.data.sizes
    fewer = {"seeds": 1, "epochs": min(sizes.epochs, _EPOCHS)}
    dataset = params.data.model_copy(update={"sizes": sizes.model_copy(update=fewer)})
    return params.model_copy(update={"datasets": {params.dataset: dataset}})


def check_blindness(params: Params) -> dict[str, Any]:
    """For each model and variant, a `finding`: `blind`, `leaks`, or `unrepeatable` if it also changes for no reason."""
    tables.existing(Paths(params.dataset).raw)
    data = open_source(params).read()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        before = forecasts_from(data, params, Path(scratch, "before"), "As it happened")
        day = cut_day(before[BASELINES[0], CONTROL])
        other = with_another_future(data, day, params)
        after = forecasts_from(other, params, Path(scratch, "after"), "With another future")
        changed = {arm: changed_forecasts(before[arm], after[arm], day) for arm in before}
        suspects = [
            name for name in params.models if any(rows.any() for (model, _), rows in changed.items() if model == name)
        ]
        again: dict[Arm, pd.DataFrame] = {}
        if suspects:
            again = forecasts_from(
                data, params.model_copy(update={"models": suspects}), Path(scratch, "again"), "Again"
            )

    def finding(arm: Arm) -> str:
        if arm in again and changed_forecasts(before[arm], again[arm], day).any():
            return "unrepeatable"
        return "leaks" if changed[arm].any() else "blind"

    findings = {
        "-".join(arm): {"finding": finding(arm), "forecasts": len(rows), "changed": int(rows.sum())}
        for arm, rows in changed.items()
    }
    return {"cut": f"{day:%Y-%m-%d}", "decision": params.decision, "arms": findings}


def cut_day(predictions: pd.DataFrame) -> pd.Timestamp:
    """The first day of the last fold of full length. No later cut would show training that reaches into the fold."""
    folds = predictions.groupby("fold")["date"].agg(["nunique", "min"])
    day: pd.Timestamp = folds.sort_values(["nunique", "min"])["min"].iloc[-1]
    return day


def changed_forecasts(before: pd.DataFrame, after: pd.DataFrame, day: pd.Timestamp) -> pd.Series:
    """For each forecast made up to `day`: whether it differs by more than rounding, or only one run made it."""
    old, new = (table[table["date"] <= day].set_index(_KEYS).drop(columns=_OUTCOMES) for table in (before, after))
    # A longer horizon's outcome can lie after a delisting, and a row without an outcome is not stored.
    rows = (
        old.index.intersection(new.index).union(old.query("horizon == 1").index).union(new.query("horizon == 1").index)
    )
    allowed = pd.Series(_ROUNDING * before["y_true"].abs().mean(), old.columns).mask(old.columns == "p_up", _ROUNDING)
    return ~((old.reindex(rows) - new.reindex(rows)).abs() <= allowed).all(axis=1)
