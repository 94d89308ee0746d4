"""The audit's results as tables and a few sentences."""

import textwrap
from statistics import fmean
from typing import Any

from tickertone.evaluation.screen import WIDTH, plain_table

_ADVICE = {
    "leaks": "saw the future: earlier forecasts changed with it. Trust none of those figures.",
    "unrepeatable": "gave other forecasts on the same data, so a leak would not show. Seed whatever is random.",
}


def describe_blindness(result: dict[str, Any]) -> str:
    arms = result["arms"]
    rows = ([arm, f"{found['forecasts']:,}", f"{found['changed']:,}", found["finding"]] for arm, found in arms.items())
    sentences = [f"All that followed the decision for {result['cut']} was altered, and the study run again."]
    for finding, advice in _ADVICE.items():
        if names := [arm for arm, found in arms.items() if found["finding"] == finding]:
            sentences.append(f"{', '.join(names)} {advice}")
    if len(sentences) == 1:
        sentences.append("No earlier forecast changed. This cannot show a time that is wrong in the source.")
    table = plain_table(["future blindness", "earlier forecasts", "changed", "finding"], rows)
    return f"{table}\n\n{textwrap.fill(' '.join(sentences), WIDTH)}\n"


def describe_ladder(ladder: dict[str, Any]) -> str:
    heading = (
        f"{ladder['paper']}: {ladder['score']}, with one more leak removed at each step. The paper has "
        f"{ladder['published']}. Its data are stood in for by {ladder['data']}; {ladder['samples']:,} samples and "
        f"{ladder['texts']:,} texts."
    )
    rows = (
        [f"without {step['removed']}" if step["removed"] else "as written", *map(_over_seeds, step["scores"].values())]
        for step in ladder["steps"]
    )
    return f"{textwrap.fill(heading, WIDTH)}\n\n{plain_table(['protocol', *ladder['steps'][0]['scores']], rows)}\n"


def _over_seeds(scores: list[float]) -> str:
    return f"{fmean(scores):.2%}" + f" ({min(scores):.1%} to {max(scores):.1%})" * (len(scores) > 1)
