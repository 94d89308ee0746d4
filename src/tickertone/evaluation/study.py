"""Every model of a study, scored and judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tickertone.evaluation.metrics import all_metrics, errors_by_horizon
from tickertone.evaluation.pairing import KEYS, pair, pair_with_no_change
from tickertone.evaluation.verdict import ALPHA, Loss, measure_gain, verdicts
from tickertone.models import BASELINES
from tickertone.params import CONTROL, Params

Arm = tuple[str, str]  # a model and a variant


def arms(params: Params) -> list[Arm]:
    """The forecasts that the params name."""
    variants = dict.fromkeys([CONTROL, params.variant])
    return [*((name, CONTROL) for name in BASELINES), *((name, each) for name in params.models for each in variants)]


@dataclass(frozen=True)
class Results:
    """`scores` is by model and variant. The families of tests are by model, and empty where they do not apply."""

    params: Params
    scores: dict[str, dict[str, dict]]
    against_control: dict[str, dict[str, Any]]
    brier_against_control: dict[str, dict[str, Any]]
    against_no_change: dict[str, dict[str, Any]]
    without_move_reports: dict[str, dict[str, Any]]  # against the control, on the rows where no text reported a move
    tries: int  # the experiments that have asked this of the dataset

    def overall(self, model: str) -> dict[str, float]:
        """The model's scores in the chosen variant."""
        return self.scores[model][CONTROL if model in BASELINES else self.params.variant]["overall"]

    def beats_no_change(self, model: str) -> bool | None:
        verdict = self.against_no_change.get(model, {}).get("verdict")
        return None if verdict is None else verdict == "helps"

    def survives_tries(self, model: str) -> bool | None:
        """Whether `helps` still stands after Bonferroni's correction for the tries; None without that verdict."""
        test = self.against_control.get(model, {})
        return bool(test["p_corrected"] * self.tries < ALPHA) if test.get("verdict") == "helps" else None

    def summary(self) -> dict[str, dict[str, Any]]:
        """What `dvc exp show` tabulates."""
        mark = {"data": "simulated"} if self.params.data.origin == "simulated" else {}
        return {
            model: {key: self.overall(model)[key] for key in ("rmse", "accuracy")}
            | {key: self.against_control.get(model, {}).get(key) for key in ("gain", "verdict")}
            | mark
            for model in self.scores
        }

    def verdicts(self) -> dict[str, dict[str, Any]]:
        return {
            model: {
                "squared_error": self.against_control.get(model),
                "survives_tries": self.survives_tries(model),
                "without_move_reports": self.without_move_reports.get(model),
                "brier": self.brier_against_control.get(model),
                "beats_no_change": self.beats_no_change(model),
                "against_no_change": self.against_no_change[model],
            }
            for model in self.params.models
        }


def evaluate(
    predictions: Mapping[Arm, pd.DataFrame], params: Params, tries: int = 1, moves: pd.DataFrame | None = None
) -> Results:
    """`moves` counts each ticker-day's texts that report a move."""
    scores: dict[str, dict[str, dict]] = {}
    one_day = {}
    for (model, variant), table in predictions.items():
        notes, table.attrs = table.attrs, {}
        one_day[model, variant] = table[table["horizon"] == 1]
        scores.setdefault(model, {})[variant] = {
            **all_metrics(one_day[model, variant]),
            "by_horizon": errors_by_horizon(table),
            "explanations": notes.get("explanations", {}),
            "shrinkage": notes.get("shrinkage", {}),
            "left_out": notes["left_out"],
        }

    def judge(pairs: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]], loss: Loss) -> dict[str, dict[str, Any]]:
        return verdicts({model: measure_gain(*both, loss, params.evaluate) for model, both in pairs.items()})

    chosen = {model: one_day[model, params.variant] for model in params.models}
    with_control = {
        model: pair(table, one_day[model, CONTROL]) for model, table in chosen.items() if params.variant != CONTROL
    }
    with_no_change = {model: pair_with_no_change(table) for model, table in chosen.items()}
    unreported = {}
    if moves is not None and forecasts_a_known_gap(params):
        reported = moves[moves["count"] > 0].set_index(KEYS).index
        for model, (candidate, control) in with_control.items():
            if (rows := ~candidate.set_index(KEYS).index.isin(reported)).any():
                unreported[model] = candidate[rows], control[rows]
    return Results(
        params,
        scores,
        judge(with_control, "squared_error"),
        judge(with_control, "brier"),
        judge(with_no_change, "squared_error"),
        judge(unreported, "squared_error"),
        tries,
    )


def forecasts_a_known_gap(params: Params) -> bool:
    """Whether the target is the gap, or holds one that has been trading by the time of the decision."""
    return params.target == "gap" or (params.target, params.decision) == ("close_to_close", "open")
