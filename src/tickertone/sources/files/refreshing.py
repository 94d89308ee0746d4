"""Keeping up to date the prices that `add` fetched from Yahoo."""

import datetime
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd

from tickertone.paths import Paths
from tickertone.progress import progress_bar, say
from tickertone.sources import yahoo
from tickertone.sources.files.adding import PARAMS
from tickertone.sources.files.inputs import Inputs
from tickertone.sources.files.restating import check_eps_follows
from tickertone.sources.files.storing import fingerprint, store, stored_inputs


def refresh_fetched_prices(name: str, through: datetime.date, exchange: str) -> None:
    """Replace the whole history of each ticker that lacks `through`: a split or dividend changes all earlier prices."""
    folder = Paths(name).inputs
    inputs = stored_inputs(folder)
    fetched = next((file for file in inputs.files if file.fetched), None)
    if fetched is None:
        return
    own = Inputs(market=inputs.market, files=[file for file in inputs.files if not file.fetched])
    replaced = set(own.prices(exchange, Counter())["ticker"]) if own.of_kind("prices") else set()
    stored = dict(list(pd.read_parquet(fetched.path).groupby("ticker")))
    behind = [it for it, bars in stored.items() if it not in replaced and bars["date"].max().date() < through]
    newer = {}
    for ticker in progress_bar("Prices", behind, unit="ticker"):
        first, last = stored[ticker]["date"].agg(["min", "max"])
        try:
            bars = yahoo.fetch_prices([ticker], first.date(), through, exchange)
        except yahoo.NoPricesError:
            say(f"Yahoo no longer has {ticker}. Keeping its prices up to {last:%Y-%m-%d}.")
            continue
        if bars["date"].max() > last:
            newer[ticker] = bars
    if not newer:
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, fetched.path.name)
        pd.concat((stored | newer).values()).to_parquet(path, index=False)
        fresh = fetched.model_copy(update={"path": path, "sha256": fingerprint(path)})
        refreshed = Inputs(market=own.market, files=[*own.files, fresh])
        check_eps_follows(inputs, *refreshed.prices_and_earnings(exchange, Counter()), exchange, name)
        store(refreshed, folder, PARAMS, PARAMS.read_text(encoding="utf-8"))
