"""The whole benchmark, from StockNet's tables to its figures."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tickertone import tables
from tickertone.acl18 import protocol, runs
from tickertone.acl18.inputs import Configuration, Inputs
from tickertone.acl18.scores import describe_samples, final_scores, validation_scores
from tickertone.models import model_class
from tickertone.params import Params
from tickertone.paths import METRICS
from tickertone.sources.base import MarketData
from tickertone.text.scorers.base import fingerprint


def run_benchmark(raw: MarketData, params: Params, names: Sequence[str], test: bool) -> dict[str, Any]:
    """`params` are from `benchmark_params`. Without `test`, no forecast is made for the test period."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        inputs = Inputs(raw, params, Path(scratch), embed=any(model_class(name).reads_texts for name in names))
        train, validation, tested = protocol.split(inputs.table(Configuration(False, False, False, False), False))
        sets = {"validation": validation}
        if test:
            sets |= {"all": tested, "tweeted_daily": tested[protocol.tweeted_daily(tested, raw.texts, inputs.calendar)]}
        sets = {name: rows.set_index(["ticker", "date"]) for name, rows in sets.items()}
        configuration, search = runs.choose_inputs(inputs, sets["validation"])
        forecasts = runs.run_models(names, inputs, configuration, test)

    tried, ensembles = sum(len(row["validation"]) for row in search) + len(names) * len(forecasts), {}
    for variant, models in forecasts.items() if len(names) > 1 else ():
        ensembles[variant], models["ensemble"], candidates = runs.choose_ensemble(models, sets["validation"])
        tried += candidates

    scores: dict[str, dict[str, Any]] = {}
    for variant, models in forecasts.items():
        for name, chances in models.items():
            figures = {"validation": validation_scores(chances.validation, sets["validation"])}
            if chances.test is not None:
                figures |= {part: final_scores(chances.test, sets[part], params.evaluate) for part in list(sets)[1:]}
            scores.setdefault(name, {})[variant] = figures
    return {
        "scorer": params.data.scorer,
        "samples": {"train": {"samples": len(train)}} | {name: describe_samples(rows) for name, rows in sets.items()},
        "configurations_tried": tried,
        "inputs": asdict(configuration),
        "ensembles": ensembles,
        "models": scores,
        "published": protocol.PUBLISHED,
        "search": search,
    }


def count_tries(tried: int, params: Params, names: Sequence[str]) -> int:
    """Add this run to the study's record, and sum it. Repeating a run adds nothing."""
    file = METRICS / "acl18-tries.json"
    tries: dict[str, int] = tables.read_json(file) if file.exists() else {}
    tries[fingerprint([], params.model_dump_json(exclude={"models", "decision", "evaluate"}), sorted(names))] = tried
    tables.write_json(tries, file)
    return sum(tries.values())
