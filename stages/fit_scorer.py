"""Train, copy or pin the model that scores the texts."""

import click

from tickertone.evaluation.screen import class_table
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.progress import say
from tickertone.text.scorers import make_scorer


@click.command()
def fit_scorer() -> None:
    params = load_params()
    manifest = make_scorer(params, Paths(params.dataset).scorer)
    if "validation" in manifest:
        accuracy = manifest["validation"]["accuracy"]
        say(f"{manifest['scorer']} labels {accuracy:.2%} of the validation texts ({manifest['labels']}) correctly.")
        say(class_table(manifest["validation"]))


if __name__ == "__main__":
    fit_scorer()
