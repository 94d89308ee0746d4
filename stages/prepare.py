"""Clean, link and de-duplicate the texts, and work out which days they cover."""

import click

from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.progress import say
from tickertone.sources import open_source
from tickertone.text import preparation
from tickertone.text.coverage import covered_days, monthly_coverage


@click.command()
def prepare() -> None:
    params = load_params()
    folder = Paths(params.dataset).prepared
    data = preparation.prepare(open_source(params).read(), params.data, params.prepare)
    data.save(folder, params.data.origin)

    calendar = preparation.calendar_for(data.prices, params.data.exchange)
    months = monthly_coverage(covered_days(data.coverage, calendar, "close"), data.texts, calendar)
    months.to_csv(folder / "coverage.csv", index=False)

    say(f"Texts of {params.dataset} ({params.data.origin}): {preparation.describe_fates(data.notes['texts'])}.")
    collected = months["days_collected"].sum() / months["trading_days"].sum()
    say(f"Text was collected on {collected:.0%} of ticker-days; {folder / 'coverage.csv'} has each ticker and month.")
    if silent := data.notes["tickers without text"]:
        say(f"Left out for having no text: {', '.join(silent)}.")


if __name__ == "__main__":
    prepare()
