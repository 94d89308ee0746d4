"""A seeded, fictional market in which text has a planted effect on later returns."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.params import Section
from tickertone.sources.bars import check_bars
from tickertone.sources.base import MarketData, Source
from tickertone.sources.simulated.companies import MOST_COMPANIES, fictional_companies
from tickertone.sources.simulated.prices import simulate_earnings, simulate_prices
from tickertone.sources.simulated.texts import earnings_headlines, simulate_texts


class SimulationSettings(Section):
    signal: Annotated[float, Field(ge=0, le=0.95)]
    spillover: Annotated[float, Field(ge=0, le=1)]  # the share of the signal that comes from a partner's text
    companies: Annotated[int, Field(ge=1, le=MOST_COMPANIES)]
    seed: NonNegativeInt


class Simulated(Source):
    Settings = SimulationSettings

    def check(self) -> None:
        start, end = self.dataset.start, self.dataset.end
        if start is None or end is None or (end - start).days < 90:
            raise InputError(f"A simulation needs datasets.{self.paths.dataset}.start and .end, 90 days apart or more.")

    def collect(self) -> None:
        start, end = pd.Timestamp(self.dataset.start), pd.Timestamp(self.dataset.end)
        data = simulate(self.settings, TradingCalendar(self.dataset.exchange, start, end), start, end)
        data.save(self.paths.raw, self.dataset.origin)


def simulate(
    settings: SimulationSettings, calendar: TradingCalendar, start: pd.Timestamp, end: pd.Timestamp
) -> MarketData:
    """The same seed gives the same texts and the same noise at every strength of signal."""
    text_rng, earnings_rng, price_rng = np.random.default_rng(settings.seed).spawn(3)
    companies = fictional_companies(settings.companies)
    days = calendar.days[(calendar.days >= start) & (calendar.days <= end)]

    texts, tone = simulate_texts(companies, calendar, days, text_rng)
    earnings = simulate_earnings(companies, days, earnings_rng)
    texts = pd.concat([texts, earnings_headlines(companies, earnings, calendar)]).assign(score=np.nan)
    bars = simulate_prices(companies, tone, earnings, settings.signal, settings.spillover, price_rng)
    prices, _ = check_bars(bars, "the simulation")
    names = {company.ticker: [company.name, company.alias] for company in companies}
    return MarketData(prices, texts.sort_values("published_at", kind="stable"), earnings, names=names)


SOURCE = Simulated
