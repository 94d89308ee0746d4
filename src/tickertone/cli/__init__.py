"""The `tickertone` command. Each subcommand is the function of its own name in its own module."""

import click

from tickertone.cli.acl18 import acl18
from tickertone.cli.add import add
from tickertone.cli.audit import audit
from tickertone.cli.compare import compare
from tickertone.cli.convert import convert
from tickertone.cli.dashboard import dashboard
from tickertone.cli.explain import explain
from tickertone.cli.forecast import forecast
from tickertone.cli.init import init
from tickertone.cli.score import score
from tickertone.cli.update import update


@click.group()
@click.version_option(package_name="tickertone")
def main() -> None:
    """Does news and tweet sentiment improve a stock forecast? `dvc repro` runs the study; these commands feed it."""


# Commands import the library inside their bodies, which keeps `--help` instant.
for command in (acl18, add, audit, compare, convert, dashboard, explain, forecast, init, score, update):
    main.add_command(command)
