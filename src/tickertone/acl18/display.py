"""The benchmark's figures as tables."""

import math
from typing import Any

from tickertone.evaluation.screen import plain_table
from tickertone.params import CONTROL

_TEST_SETS = {"all": "Test, all samples", "tweeted_daily": "Test, samples with a tweet for every day"}


def describe_benchmark(results: dict[str, Any]) -> str:
    arms = [
        ([name, "no" if variant == CONTROL else "yes"], figures)
        for name, variants in results["models"].items()
        for variant, figures in variants.items()
    ]
    rows = [[*arm, f"{of['validation']['accuracy']:.1%}", f"{of['validation']['mcc']:+.3f}"] for arm, of in arms]
    parts = [
        _heading("Validation", results["samples"]["validation"]),
        plain_table(["model", "text", "accuracy", "MCC"], rows),
    ]
    for name in (name for name in _TEST_SETS if name in results["samples"]):
        headers = [
            "model",
            "text",
            *(title for figure in ("accuracy", "MCC") for title in (figure, "95% over days", "sd of seeds")),
        ]
        rows = [[*arm, *_cells(of[name]["accuracy"], ".1%"), *_cells(of[name]["mcc"], ".3f")] for arm, of in arms]
        parts += [_heading(_TEST_SETS[name], results["samples"][name]), plain_table(headers, rows)]
    if "all" in results["samples"]:
        rows = [
            [row["model"], f"{row['accuracy']:.1%}", f"{row['mcc']:.3f}", row["source"]] for row in results["published"]
        ]
        parts += ["Published", plain_table(["model", "accuracy", "MCC", "source"], rows)]
    chosen = ", ".join(name for name, used in results["inputs"].items() if used) or "none"
    ending = [f"{results['configurations_tried']} configurations were scored on validation. Options chosen: {chosen}."]
    ending += [f"The {variant} ensemble is {', '.join(members)}." for variant, members in results["ensembles"].items()]
    return "\n\n".join([*parts, "\n".join(ending)])


def _heading(title: str, samples: dict[str, float]) -> str:
    return f"{title}: {samples['samples']:,} on {samples['days']} days; majority rate {samples['majority_rate']:.1%}"


def _cells(figure: dict[str, Any], style: str) -> list[str]:
    spread = "-" if math.isnan(figure["seed_spread"]) else f"{figure['seed_spread']:{style}}"
    return [f"{figure['value']:{style}}", f"{figure['low']:{style}} to {figure['high']:{style}}", spread]
