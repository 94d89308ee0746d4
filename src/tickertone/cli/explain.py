"""`tickertone explain`."""

import datetime

import click


@click.command()
@click.argument("model")
@click.option("--ticker", help="Only this ticker's forecasts.")
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), help="Only samples from this day.")
@click.option("--samples", default=5, show_default=True, type=click.IntRange(min=0), help="Forecasts to show.")
def explain(model: str, ticker: str | None, date: datetime.datetime | None, samples: int) -> None:
    """Print MODEL's confusion matrix, its training curve, and test forecasts with the texts behind them."""
    from tickertone.evaluation.explanation import explanation
    from tickertone.params import load_params

    click.echo(explanation(load_params(), model, ticker, date, samples))
