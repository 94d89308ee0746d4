"""`tickertone update`."""

import click

from tickertone.cli.forecast import TICKERS, show


@click.command()
@TICKERS
def update(tickers: tuple[str, ...]) -> None:
    """Extend the dataset to the last finished trading day, log new forecasts and score the earlier ones.

    Nothing is retrained. Only a forecast that is logged before the next open counts.
    """
    from tickertone.forecasting import log
    from tickertone.forecasting.data_stages import update_tables
    from tickertone.forecasting.display import describe_record
    from tickertone.forecasting.growth import grow
    from tickertone.forecasting.outlook import Outlook, open_models
    from tickertone.forecasting.record import Record, in_time
    from tickertone.params import load_params
    from tickertone.paths import Paths

    params = load_params()
    models, file = open_models(params), Paths(params.dataset).forecast_log
    collected = grow(params)
    update_tables(params, models.values())
    outlook = Outlook.make(params, models)
    outlook.of_tickers(tickers)  # refuses a mistyped one before anything is logged
    final = log.final_rows(outlook, collected)
    new = log.append(file, final)
    show(outlook, tickers)

    click.echo(f"\nLogged {len(new):,} new forecasts in {file}.")
    if late := int((~in_time(new, outlook.calendar)).sum()):
        click.echo(f"{late:,} of them came after the next open, and will never count.")
    if early := len(outlook.rows) - len(final):
        click.echo(f"{early:,} are not final and were not logged: their data was collected before the decision time.")
    record = Record.score(log.read_log(file), outlook.prices, params, collected.prices)
    click.echo(f"\n{describe_record(record, params)}")
