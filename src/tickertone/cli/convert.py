"""`tickertone convert`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from tickertone.cli.output import print_csv
from tickertone.cli.reading import (
    ANY_FILE,
    PRICE_FILE,
    TEXT_FILE,
    parse_market,
    parse_reading,
    say_counts,
    with_options,
)
from tickertone.progress import say

_FILES = click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)


@click.group()
def convert() -> None:
    """Print a file as the pipeline reads it."""


@convert.command()
@with_options(_FILES, *ANY_FILE, *PRICE_FILE)
def prices(files: tuple[Path, ...], exchange: str | None, **options: Any) -> None:
    """Print daily bars as CSV: date, ticker, open, high, low, close, adj_close, volume."""
    from tickertone.sources.files.inputs import Inputs, find_files

    reading = parse_reading(options)
    found = [file for path in files for file in find_files("prices", path, reading)]
    if len(found) == 1 and found[0].reading.named_for is None:  # one file can be shown without its ticker
        found = [found[0].model_copy(update={"reading": reading.model_copy(update={"named_for": ""})})]
    counts: Counter[str] = Counter()
    bars = Inputs(market=parse_market(options), files=found).prices(exchange or "XNYS", counts)
    if bars["ticker"].eq("").any():
        say("Neither the file nor its name holds a ticker. Pass --ticker to give it one.")
    if (bars["volume"].dropna() % 1 == 0).all() and not (bars["volume"] > 2**53).any():
        bars["volume"] = bars["volume"].astype("Int64")
    say_counts(counts)
    print_csv(bars)


@convert.command()
@with_options(_FILES, *ANY_FILE, *TEXT_FILE)
def texts(files: tuple[Path, ...], exchange: str | None, **options: Any) -> None:
    """Print news or posts as CSV, oldest first: published_at (UTC), date (its trading day), ticker, text."""
    from tickertone.calendar import TradingCalendar
    from tickertone.sources.files.inputs import Inputs, find_files

    reading, exchange = parse_reading(options), exchange or "XNYS"
    found = [file for path in files for file in find_files("texts", path, reading)]
    counts: Counter[str] = Counter()
    table = Inputs(market=parse_market(options), files=found).texts(exchange, False, counts)
    table = table.sort_values("published_at", kind="stable")
    instants = table["published_at"]
    table["date"] = TradingCalendar(exchange, instants.min(), instants.max()).trading_day(instants)
    say_counts(counts)
    print_csv(table[["published_at", "date", "ticker", "text"]])
