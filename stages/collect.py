"""Fetch, simulate or read the dataset's prices and texts."""

import click

from tickertone.params import load_params
from tickertone.sources import open_source


@click.command()
def collect() -> None:
    open_source(load_params()).collect()


if __name__ == "__main__":
    collect()
