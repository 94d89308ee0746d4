"""`tickertone init`."""

import shlex
from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a study in DIR: a Git and DVC repository with its own copy of the pipeline."""
    from tickertone.new_study import start_study

    start_study(folder)
    click.echo(f"Next:  cd {shlex.quote(str(folder))} && dvc repro")
