"""How far should forecasts shrink? Run it after `dvc repro`, with a model that reads embeddings.

It reads no price or text from `sizes.first_test` on. The models walk forward over the two validation periods before
that day, and each rule is tried on the same forecasts. The figures are R² against no change.
"""

import contextlib
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import pandas as pd
from measuring import PROJECT

from tickertone.audit import rerun
from tickertone.audit.scratch import copy_study
from tickertone.calendar import TradingCalendar
from tickertone.evaluation.screen import plain_table
from tickertone.models.core import shrinkage, walk_forward
from tickertone.params import load_params
from tickertone.sources import open_source

MODELS = ["ridge", "gru", "stgnn", "tweet_gnn"]
RULES = {
    "none": lambda past: {},
    "half": lambda past: {"1": 0.5},
    **{
        f"{prior} ± {spread}": lambda past, prior=prior, spread=spread: shrinkage.shrinkage(past, prior, spread)
        for prior in (0, 0.5)
        for spread in (0.25, 0.5, 1)
    },
}

params = load_params()
sizes, first_test = params.data.sizes, pd.Timestamp(params.data.sizes.first_test)
days = TradingCalendar(params.data.exchange, first_test - pd.DateOffset(years=2), first_test).days
days = days[days < first_test][-2 * sizes.validation_days :]
earlier = sizes.model_copy(update={"first_test": days[0].date(), "fold_days": len(days) // 2, "folds": 2, "seeds": 2})
dataset = params.data.model_copy(update={"end": days[-1].date(), "sizes": earlier})


def unshrunk_forecasts(model):
    """Those of the first validation period and of both folds, as the final fit is shown them."""
    with mock.patch.object(walk_forward, "shrinkage", wraps=shrinkage.shrinkage) as spy:
        rerun.train_arms(PROJECT / "stages", [(model, "sentiment")])
    return spy.call_args.args[0].query("horizon == 1").dropna(subset="y")


def r2(forecasts, rule):
    tested = pd.concat(
        shrinkage.shrink(forecasts[forecasts["date"].isin(fold)], rule(forecasts[forecasts["label_end"] < fold[0]]))
        for fold in (days[: len(days) // 2], days[len(days) // 2 :])
    )
    return 1 - ((tested["y"] - tested["y_pred"]) ** 2).sum() / (tested["y"] ** 2).sum()


rows, raw = [], open_source(params).read()
for decision, target in (("close", "close_to_close"), ("open", "gap")):
    changes = {"decision": decision, "target": target, "models": MODELS, "datasets": {params.dataset: dataset}}
    with TemporaryDirectory() as scratch:
        copy_study(raw, params.model_copy(update=changes | {"variant": "sentiment"}), Path(scratch))
        with contextlib.chdir(scratch):
            rerun.run_to_features(PROJECT / "stages")
            for model in MODELS:
                forecasts = unshrunk_forecasts(model)
                rows.append([f"{model}, {target}", *(f"{r2(forecasts, rule):+.2%}" for rule in RULES.values())])
print(plain_table([params.dataset, *RULES], rows))
