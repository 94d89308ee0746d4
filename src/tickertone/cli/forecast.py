"""`tickertone forecast`."""

from __future__ import annotations

from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tickertone.cli.output import print_csv

if TYPE_CHECKING:
    import pandas as pd

    from tickertone.forecasting.outlook import Outlook

TICKERS = click.option("--ticker", "tickers", multiple=True, metavar="TICKER", help="Print only this ticker.")


@click.command()
@click.option("--model", "names", multiple=True, metavar="NAME", help="Only this one of the study's models.")
@TICKERS
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, and write no file.")
def forecast(names: tuple[str, ...], tickers: tuple[str, ...], as_csv: bool) -> None:
    """Forecast the next trading days from the newest data, without retraining.

    --model and --ticker may be repeated.
    """
    from tickertone.forecasting.data_stages import update_tables
    from tickertone.forecasting.outlook import Outlook, open_models
    from tickertone.params import load_params

    params = load_params()
    models = open_models(params, names)
    update_tables(params, models.values())
    outlook = Outlook.make(params, models)
    if as_csv:
        print_csv(outlook.of_tickers(tickers))
    else:
        show(outlook, tickers)


def show(outlook: Outlook, tickers: tuple[str, ...]) -> None:
    from tickertone.forecasting.display import describe_outlook
    from tickertone.paths import Paths

    file = Paths(outlook.params.dataset).latest_forecast
    save_csv(outlook.rows, file)
    click.echo(f"{describe_outlook(outlook, tickers)}\nWrote {file}.")


def save_csv(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file, redirect_stdout(file):
        print_csv(table)
