"""A source's tables, cut to the study's tickers and dates and made ready for scoring."""

from dataclasses import replace

import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.params import Dataset, Prepare
from tickertone.sources.base import MarketData
from tickertone.text.coverage import infer_coverage
from tickertone.text.linking import Linker
from tickertone.text.moves import reports_move
from tickertone.text.scorers import VENDOR
from tickertone.text.selection import select_texts

_MOST_BARS_ON_CLOSED_DAYS = 0.01  # share; more means the wrong exchange


def calendar_for(prices: pd.DataFrame, exchange: str) -> TradingCalendar:
    return TradingCalendar(exchange, prices["date"].min(), prices["date"].max())


def prepare(raw: MarketData, dataset: Dataset, settings: Prepare) -> MarketData:
    """Prices before `start` stay, to warm up indicators."""
    prices = _chosen_prices(raw.prices, dataset)
    calendar = calendar_for(prices, dataset.exchange)
    traded = prices["date"].isin(calendar.days)
    if (~traded).mean() > _MOST_BARS_ON_CLOSED_DAYS:
        example = prices[~traded].iloc[0]
        raise InputError(
            f"{(~traded).sum():,} bars fall on days when {dataset.exchange} was closed, such as {example['ticker']} on "
            f"{example['date'].date()}. Set the dataset's `exchange` to the one these tickers trade on."
        )
    prices = prices[traded]
    tickers = sorted(prices["ticker"].unique())

    first_day = max(prices["date"].min(), pd.Timestamp(dataset.start or prices["date"].min()))
    start = calendar.closes[calendar.days < first_day].iloc[-1]
    end = calendar.closes[calendar.days > prices["date"].max()].iloc[0]
    in_period = raw.texts[raw.texts["published_at"].between(start, end, inclusive="left")]
    names = {ticker: [*raw.names.get(ticker, []), *dataset.names.get(ticker, [])] for ticker in tickers}
    trust_tags = (
        dataset.trust_tags or dataset.scorer == VENDOR
    )  # a vendor's score is about the company it is tagged with
    texts, fates = select_texts(in_period, Linker(tickers, names), trust_tags, settings.duplicate_days)
    fates = {"read": len(raw.texts), **fates, "outside the period": len(raw.texts) - len(in_period)}
    if texts.empty:
        raise InputError(
            f"The dataset has no text to study ({describe_fates(fates)}). Add texts that name these companies between "
            f"{first_day.date()} and {prices['date'].max().date()}, or list what they are called under its `names`."
        )

    if raw.coverage is None:
        coverage = infer_coverage(in_period["published_at"], texts, calendar, settings.max_silence)
    else:
        coverage = raw.coverage[raw.coverage["ticker"].isin(tickers)]
        coverage = coverage.assign(start=coverage["start"].clip(lower=start), end=coverage["end"].clip(upper=end))
    _check_text_before_test(coverage, dataset)
    if settings.move_reports == "drop":  # after the coverage, so that both choices study the same days
        texts = _without_move_reports(texts, fates)
    notes = {
        "source": raw.notes,
        "texts": fates,
        "bars on closed days": int((~traded).sum()),
        "tickers without text": sorted(set(tickers) - set(coverage["ticker"])),
    }
    earnings = raw.earnings[raw.earnings["ticker"].isin(tickers)]
    texts = tables.conform(texts, tables.TEXTS)
    return replace(raw, prices=prices, texts=texts, earnings=earnings, coverage=coverage, names=names, notes=notes)


def describe_fates(fates: dict[str, int]) -> str:
    return ", ".join(f"{fate}: {count:,}" for fate, count in fates.items() if count or fate == "read")


def _without_move_reports(texts: pd.DataFrame, fates: dict[str, int]) -> pd.DataFrame:
    dropped = reports_move(texts["text"])
    if dropped.all():
        raise InputError("Every text reports a move, so none would be left. Set prepare.move_reports=keep.")
    count = min(fates["kept"], len(texts[dropped].drop_duplicates(["published_at", "text"])))
    fates.update({"kept": fates["kept"] - count, "reports a move": count})
    return texts[~dropped]


def _check_text_before_test(coverage: pd.DataFrame, dataset: Dataset) -> None:
    if coverage.empty:
        raise InputError("No period of text was collected whole, so there is nothing to study. Collect more.")
    first, last = coverage["start"].min().date(), coverage["end"].max().date()
    if not first < dataset.sizes.first_test <= last:
        raise InputError(
            f"The text covers {first} to {last}, and tests start on {dataset.sizes.first_test}. "
            "Set the dataset's sizes.first_test to a day inside that span."
        )


def _chosen_prices(prices: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    if dataset.tickers:
        if missing := sorted(set(dataset.tickers) - set(prices["ticker"])):
            raise InputError(f"There are no prices for {', '.join(missing)}. Add them, or take them out of `tickers`.")
        prices = prices[prices["ticker"].isin(dataset.tickers)]
    if dataset.end:
        prices = prices[prices["date"] <= pd.Timestamp(dataset.end)]
    if prices.empty or (dataset.start and prices["date"].max() < pd.Timestamp(dataset.start)):
        raise InputError(f"There are no prices between start ({dataset.start}) and end ({dataset.end}). Widen them.")
    return prices
