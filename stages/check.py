"""Refuse bad params before any work is done."""

from pathlib import Path

import click

from tickertone import tables
from tickertone.calendar import check_exchange
from tickertone.models import create_model
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.sources import open_source


@click.command()
def check() -> None:
    params = load_params()
    check_exchange(params.data.exchange)
    open_source(params).check()
    for name in params.models:
        create_model(name, params)

    # `collect` depends on this folder, which a block written by hand does not have yet.
    inputs = Paths(params.dataset).inputs
    if not inputs.exists() and params.data.source != "files":
        inputs.mkdir(parents=True)
        (inputs / "README.md").write_text(f"Made from datasets.{params.dataset} in params.yaml.\n", encoding="utf-8")
    # Always the same bytes: later stages wait for this one, but do not rerun because of it.
    tables.write_json({"checked": True}, Path("data/checked.json"))


if __name__ == "__main__":
    check()
