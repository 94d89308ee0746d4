"""Simulated headlines and posts, with the copies and strays that real feeds carry."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.sources.simulated import phrases
from tickertone.sources.simulated.companies import MOST_COMPANIES, Company, fictional_companies

_ITEMS_PER_DAY = 1.7  # per company, on a trading day
_CLOSED_DAY_SHARE, _COPY_SHARE, _OFF_TOPIC_SHARE = 0.25, 0.12, 0.08


def simulate_texts(
    companies: list[Company], calendar: TradingCalendar, days: pd.DatetimeIndex, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The texts, and each trading day's true tone (days by tickers, unit variance). Counts say nothing about tone."""
    count = round(_ITEMS_PER_DAY * len(days) * len(companies))
    published_at = _publication_times(calendar, days, count, rng)
    day = days.get_indexer(calendar.trading_day(published_at))
    published_at, day = published_at[day >= 0], day[day >= 0]
    about = rng.integers(len(companies), size=len(day))

    mood = rng.standard_normal((len(days), len(companies)))
    leaning = mood[day, about] + 0.6 * rng.standard_normal(len(day))
    polarity = np.digitize(leaning, [-0.45, 0.45]) - 1
    total, items = np.zeros((2, *mood.shape))
    np.add.at(total, (day, about), polarity)
    np.add.at(items, (day, about), 1)
    tone = total / np.sqrt(np.maximum(items, 1))

    originals = pd.DataFrame(
        {
            "published_at": published_at,
            "ticker": [companies[index].ticker for index in about],
            "text": [_write(companies[index], sign, rng) for index, sign in zip(about, polarity, strict=True)],
        }
    )
    copies = originals.sample(frac=_COPY_SHARE, random_state=rng)
    copies["published_at"] += pd.to_timedelta(rng.integers(60, 36 * 3600, len(copies)), unit="s")
    copies["text"] = [f"RT @feed{rng.integers(99)}: {text}" for text in copies["text"]]
    copies = copies[copies["published_at"] < calendar.closes[days[-1]]]
    strays = originals.sample(frac=_OFF_TOPIC_SHARE, random_state=rng)
    strays["text"] = [_fill(_pick(phrases.OFF_TOPIC, rng), rng) for _ in range(len(strays))]
    tickers = [company.ticker for company in companies]
    return pd.concat([originals, copies, strays]), pd.DataFrame(tone / tone.std(), index=days, columns=tickers)


def earnings_headlines(companies: list[Company], earnings: pd.DataFrame, calendar: TradingCalendar) -> pd.DataFrame:
    """One headline per announcement, five minutes after the close."""
    names = earnings["ticker"].map({company.ticker: company.name for company in companies})
    outcome = np.where(earnings["surprise"] > 0, "better than expected", "worse than expected")
    return pd.DataFrame(
        {
            "published_at": earnings["date"].map(calendar.closes) + pd.Timedelta(minutes=5),
            "ticker": earnings["ticker"],
            "text": names + " earns " + earnings["eps"].map("${:.2f}".format) + " a share, " + outcome,
        }
    )


def labelled_texts(count: int, seed: int) -> pd.DataFrame:
    """`text` and `polarity`, drawn apart from any simulated market."""
    rng = np.random.default_rng([seed, count])
    companies = fictional_companies(MOST_COMPANIES)
    polarity = rng.integers(-1, 2, count)
    return pd.DataFrame({"text": [_write(_pick(companies, rng), sign, rng) for sign in polarity], "polarity": polarity})


def _publication_times(
    calendar: TradingCalendar, days: pd.DatetimeIndex, count: int, rng: np.random.Generator
) -> pd.Series:
    dates = pd.date_range(days[0], days[-1])
    date_weights = np.where(dates.isin(days), 1, _CLOSED_DAY_SHARE)
    hour_weights = np.array(phrases.HOURLY_VOLUME)
    noon = (dates + pd.Timedelta(hours=12)).tz_localize(calendar.zone).tz_convert("UTC")
    seconds = 3600 * (rng.choice(24, count, p=hour_weights / hour_weights.sum()) - 12) + rng.integers(1, 3600, count)
    chosen = noon[rng.choice(len(dates), count, p=date_weights / date_weights.sum())]
    return pd.Series(chosen + pd.to_timedelta(seconds, unit="s")).dt.as_unit("us")


def _write(company: Company, polarity: int, rng: np.random.Generator) -> str:
    event = _pick(phrases.EVENTS[polarity], rng)
    if rng.random() < 0.5:
        subject = _pick((company.name, company.alias, f"{company.alias} ({company.ticker})"), rng)
        description = _pick((*phrases.DESCRIPTIONS[polarity], *phrases.PLAIN_DESCRIPTIONS), rng)
        return _fill(f"{subject} {event}. {description}", rng).strip()
    subject = _pick((f"${company.ticker}", f"${company.ticker.lower()}", company.ticker, company.alias), rng)
    link = _pick(("", f" https://example.com/{rng.integers(10**6)}"), rng)
    return _fill(f"{subject} {event}. {_pick(phrases.REMARKS[polarity], rng)}{link}", rng)


def _fill(template: str, rng: np.random.Generator) -> str:
    return template.format(**{key: _pick(values, rng) for key, values in phrases.FILLERS.items() if key in template})


def _pick(options: Sequence[Any], rng: np.random.Generator) -> Any:
    return options[int(rng.integers(len(options)))]
