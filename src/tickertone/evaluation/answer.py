"""A study's results as a short table and a few plain sentences."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from tickertone.evaluation.screen import WIDTH, plain_table, study_title
from tickertone.evaluation.study import Results, forecasts_a_known_gap
from tickertone.evaluation.verdict import LEAST_DAYS
from tickertone.params import CONTROL, WORDLESS

# What a control gave the models, and what a gain from it comes from.
_CONTROLS = {
    "shuffled_text": ("other tickers' texts", "the market's tone or from having more inputs"),
    "stale_text": ("old texts", "slow traits of a stock or from having more inputs"),
    "count_only": ("only the number of texts", "how much was said"),
}
_TEST_HEADERS = ["gain", "95% interval", "detectable", "verdict"]


def answer(results: Results, backtest: str = "", warnings: Sequence[str] = ()) -> str:
    params, sample = results.params, results.overall("no_change")
    heading = f"{study_title(params)}; {sample['days']} test days, {sample['rows']:,} forecasts"
    sentences = [*_findings(results), *_tries(results), *warnings, *_left_out(results)]
    if params.tweet_graph.late_counts and "tweet_gnn" in params.models and params.variant not in WORDLESS:
        sentences.append("With tweet_graph.late_counts, tweet_gnn may know the future: do not trust its figures.")
    if params.data.origin == "simulated":
        sentences.append("These data are simulated, so this says nothing about real markets.")
    parts = [
        heading,
        _table(results),
        _without_move_reports(results),
        backtest,
        textwrap.fill(" ".join(sentences), WIDTH),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def comparison_answer(result: dict[str, Any]) -> str:
    """The result of `compare_files` in words."""
    sample = f"{result['days']} days, {result['rows']:,} rows{', simulated' * (result.get('data') == 'simulated')}"
    if result["verdict"] is None:
        return f"No verdict: it takes {LEAST_DAYS} days and a control that makes some error ({sample})."
    return (
        f"{result['verdict']}: gain {_percent(result['gain'])} of the control's squared error "
        f"(95% interval {_interval(result)}, p = {result['p_value']:.2g}; {sample}).\n"
        f"These data could detect a gain of {_percent(result['detectable'], False)}. "
        f"The candidate {'beats' if result['beats_no_change'] else 'does not beat'} a forecast of no change."
    )


def _percent(share: float, signed: bool = True) -> str:
    return f"{share:{'+' * signed}.2%}" if np.isfinite(share) else "-"


def _interval(test: dict[str, Any]) -> str:
    return f"{_percent(test['low'])} to {_percent(test['high'])}" if test["verdict"] else "-"


def _table(results: Results) -> str:
    rows = []
    for model in results.scores:
        scores, test = results.overall(model), results.against_control.get(model)
        cells = [model, f"{scores['rmse']:.5f}", f"{scores['accuracy']:.1%}", _percent(scores["r2"])]
        cells.append({True: "yes", False: "no", None: ""}[results.beats_no_change(model)])
        rows.append(cells + _test_cells(test) if test else cells)
    return plain_table(["model", "RMSE", "accuracy", "R²", "beats no_change", *_TEST_HEADERS], rows)


def _test_cells(test: dict[str, Any]) -> list[str]:
    return [_percent(test["gain"]), _interval(test), _percent(test["detectable"], False), test["verdict"] or "-"]


def _without_move_reports(results: Results) -> str:
    params, tests = results.params, results.without_move_reports
    if params.variant == CONTROL or not forecasts_a_known_gap(params):
        return ""
    if params.prepare.move_reports == "drop":
        return "Texts that report a move that was already made were left out of this study."
    if not (kept := max((test["rows"] for test in tests.values()), default=0)):
        return "Every forecast followed a text that reports a move. Set prepare.move_reports=drop to go without them."
    if kept >= results.overall("no_change")["rows"]:
        return "No text was found to report a move that was already made. The search knows only English phrases."
    note = f"Some texts report a move that was already made. On the {kept:,} forecasts that followed none:"
    table = plain_table(["model", *_TEST_HEADERS], ([name, *_test_cells(test)] for name, test in tests.items()))
    return f"{note}\n\n{table}"


def _findings(results: Results) -> list[str]:
    models, tests = results.params.models, results.against_control
    if all(test["verdict"] is None for test in results.against_no_change.values()):
        return [f"There is no verdict: it takes {LEAST_DAYS} test days. Add data, or move sizes.first_test earlier."]
    winners = [model for model in models if results.beats_no_change(model)]
    baseline = (
        f"{in_words(winners)} beat{'s' * (len(winners) == 1)} no_change." if winners else "No model beats no_change."
    )
    if results.params.variant == CONTROL:
        return [f"This run used no text: {baseline}", "Set variant=sentiment to test whether text helps."]

    helped, hurt = ([model for model in models if tests[model]["verdict"] == word] for word in ("helps", "hurts"))
    if results.params.variant in _CONTROLS:
        given, source = _CONTROLS[results.params.variant]
        found = (
            f"That helps {in_words(helped)}: so much of any gain can come from {source}."
            if helped
            else "That helps no model."
        )
        return [
            f"This run is a control, with {given}.",
            found,
            "docs/controls.md shows how to test sentiment against it.",
        ]
    useful, hollow = ([model for model in helped if (model in winners) == wins] for wins in (True, False))
    findings = []
    if useful:
        findings.append(f"Sentiment helps {in_words(useful)}, which then beat{'s' * (len(useful) == 1)} no_change.")
    if hollow:
        findings.append(
            f"Sentiment lowers the error of {in_words(hollow)}, but {_they(hollow, 'does', 'do')} not beat no_change, "
            "so that is no evidence of a useful forecast."
        )
    if not helped:
        missed = "A gain smaller than a model's `detectable` could have been missed."
        findings += ["There is no evidence that sentiment helps.", missed, baseline]
    if hurt:
        findings.append(f"With sentiment {in_words(hurt)} did worse, as a model also can with inputs of pure noise.")
    return findings


def _tries(results: Results) -> list[str]:
    if results.params.variant != "sentiment":
        return []
    count = f"DVC knows of {results.tries} experiment{'s' * (results.tries > 1)} with sentiment on this dataset"
    survived = {model: results.survives_tries(model) for model in results.params.models}
    if results.tries == 1 or set(survived.values()) == {None}:
        return [f"{count}, this one included."]
    standing = [model for model, survives in survived.items() if survives]
    return [f"{count}; allowing for them all, `helps` stands for {in_words(standing) if standing else 'no model'}."]


def _left_out(results: Results) -> list[str]:
    tickers = {ticker for model in results.scores.values() for arm in model.values() for ticker in arm["left_out"]}
    return (
        [f"Left out of some or all folds, for too few days with prices and text: {in_words(sorted(tickers))}."]
        if tickers
        else []
    )


def _they(models: Sequence[str], singular: str, plural: str) -> str:
    return f"it {singular}" if len(models) == 1 else f"they {plural}"


def in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
