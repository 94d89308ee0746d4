"""`tickertone compare`."""

from pathlib import Path
from typing import Literal

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("candidate", type=_FILE)
@click.argument("control", type=_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read a date such as 01/02/2024.")
def compare(candidate: Path, control: Path, as_json: bool, date_order: Literal["dmy", "mdy", "ymd"] | None) -> None:
    """Say whether CANDIDATE's forecasts are better than CONTROL's.

    Both are CSV or Parquet files with the columns ticker, date, y_true and y_pred, the last two as returns.
    """
    from tickertone.evaluation.answer import comparison_answer
    from tickertone.evaluation.comparison import compare_files
    from tickertone.tables import to_json

    result = compare_files(candidate, control, date_order)
    click.echo(to_json(result) if as_json else comparison_answer(result))
