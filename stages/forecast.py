"""Forecast the next trading days with the final models."""

import click

from tickertone.cli.forecast import save_csv
from tickertone.forecasting.outlook import Outlook, open_models
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.progress import say


@click.command()
def forecast() -> None:
    params = load_params()
    file = Paths(params.dataset).forecast
    rows = Outlook.make(params, open_models(params)).rows
    save_csv(rows, file)
    # One line, so that the verdict stays on screen.
    say(f"Forecasts from {rows['date'].max():%Y-%m-%d} ({params.data.origin}): {file}, or `tickertone forecast`.")


if __name__ == "__main__":
    forecast()
