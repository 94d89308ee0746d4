"""Prices from Yahoo, for a dataset that has texts but no price files."""

import datetime
import re
from pathlib import Path

import pandas as pd

from tickertone.errors import InputError
from tickertone.progress import progress_bar, say
from tickertone.sources import yahoo
from tickertone.sources.files.inputs import InputFile
from tickertone.sources.files.options import Reading
from tickertone.sources.files.storing import fingerprint
from tickertone.sources.files.tickers import TICKER

MAX_TAGS = 200
_WARM_UP = datetime.timedelta(days=365)  # of prices before the first text, for the indicators


def fetch_prices_for(texts: pd.DataFrame, wanted: set[str], exchange: str, scratch: Path) -> InputFile:
    """A file in `scratch` with the prices of the wanted tickers, and of the texts' tags that Yahoo knows."""
    tags = {tag for tag in texts["ticker"].dropna().unique() if re.fullmatch(TICKER, tag)}
    tickers = sorted(wanted | tags if len(tags) <= MAX_TAGS else wanted)
    advice = "Pass --prices, or choose companies for Yahoo with --name TICKER=Name."
    if not tickers:
        cause = f"{len(tags):,} tickers, more than the {MAX_TAGS} that are fetched" if tags else "no tickers"
        raise InputError(f"The texts carry {cause}. {advice}")
    say(f"Fetching the prices of {len(tickers)} ticker(s) from Yahoo, as they have no price files.")
    start = texts["published_at"].min().date() - _WARM_UP
    prices = []
    for ticker in progress_bar("Prices", tickers, unit="ticker"):
        try:
            prices.append(yahoo.fetch_prices([ticker], start, None, exchange))
        except yahoo.NoPricesError:
            if ticker in wanted:
                raise
            say(f"Yahoo has no prices for the tag {ticker}, so it is left out.")
    if not prices:
        raise InputError(f"Yahoo has prices for none of the texts' tags. {advice}")
    path = scratch / "yahoo.parquet"
    pd.concat(prices).to_parquet(path, index=False)
    return InputFile(kind="prices", path=path, reading=Reading(adjusted=True), sha256=fingerprint(path), fetched=True)
