"""Simulated daily bars and earnings."""

import numpy as np
import pandas as pd

from tickertone.sources.simulated.companies import SECTORS, Company

_MARKET_SHARE, _SECTOR_SHARE, _GAP_SHARE = 0.3, 0.15, 0.3  # of a day's variance
_QUARTER = 63
_SPLIT_RATIO = 4


def simulate_earnings(companies: list[Company], days: pd.DatetimeIndex, rng: np.random.Generator) -> pd.DataFrame:
    """Quarterly `eps`, announced after the close of `date`, and its standardised `surprise`."""
    quarters = []
    for company in companies:
        dates = days[rng.integers(10, 40) : -1 : _QUARTER]
        surprise = rng.standard_normal(len(dates))
        eps = rng.uniform(0.4, 1.5) * 1.02 ** np.arange(len(dates)) * (1 + 0.08 * surprise)
        quarters.append(
            pd.DataFrame({"date": dates, "ticker": company.ticker, "eps": eps.round(2), "surprise": surprise})
        )
    return pd.concat(quarters, ignore_index=True)


def simulate_prices(
    companies: list[Company],
    tone: pd.DataFrame,
    earnings: pd.DataFrame,
    signal: float,
    spillover: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Raw bars, with one split that only `adj_close` accounts for.

    return[d] = volatility[d] * (signal * tone[d - 1] + sqrt(1 - signal^2) * noise[d])

    `tone` is days by tickers, with unit variance and no memory, and leaves no trace in its own day's price or volume:
    only the text reveals it. Companies are paired off as partners, from different sectors, whose volumes move together;
    `spillover` is the share of the planted variance that comes from the partner's tone.
    """
    shape = tone.shape
    volatility = rng.uniform(0.012, 0.022, shape[1]) * _clustered(rng, (shape[0], 1)) * _clustered(rng, shape)
    number, last_tone = np.arange(shape[1]), tone.shift(1, fill_value=0.0).to_numpy()
    partner = np.minimum(number ^ 1, shape[1] - 1)
    planted = signal * (np.sqrt(1 - spillover) * last_tone + np.sqrt(spillover) * last_tone[:, partner])
    noise_share = np.sqrt(1 - signal**2)
    gap, session = (
        volatility * (share * planted + np.sqrt(share) * noise_share * _factor_noise(companies, shape[0], rng))
        for share in (_GAP_SHARE, 1 - _GAP_SHARE)
    )
    surprise = earnings.pivot(index="date", columns="ticker", values="surprise").reindex_like(tone).shift(1).to_numpy()
    gap += np.nan_to_num(2 * volatility * (signal * surprise + noise_share * rng.standard_normal(shape)))

    close = rng.uniform(30, 200, shape[1]) * np.exp(np.cumsum(gap + session, axis=0))
    open_ = close * np.exp(-session)
    reach = np.exp(0.4 * volatility * np.abs(rng.standard_normal((2, *shape))))
    activity = 0.25 * np.abs(gap + session) / volatility + 0.4 * rng.standard_normal(shape)[:, number // 2]
    volume = rng.uniform(1e6, 2e7, shape[1]) * _clustered(rng, shape) * np.exp(activity)

    unsplit = np.ones(shape)
    unsplit[: shape[0] * 3 // 4, 0] = _SPLIT_RATIO
    bars = {
        "open": open_ * unsplit,
        "high": np.maximum(open_, close) * reach[0] * unsplit,
        "low": np.minimum(open_, close) / reach[1] * unsplit,
        "close": close * unsplit,
        "adj_close": close,
        "volume": (volume / unsplit).round(),
    }
    index = pd.MultiIndex.from_product([tone.index, tone.columns], names=["date", "ticker"])
    return pd.DataFrame({name: values.round(4).ravel() for name, values in bars.items()}, index=index).reset_index()


def _clustered(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """Positive multipliers around 1 that stay high or low for weeks."""
    level = 0.06 * rng.standard_normal(shape)
    for day in range(1, shape[0]):
        level[day] += 0.96 * level[day - 1]
    return np.exp(level)


def _factor_noise(companies: list[Company], days: int, rng: np.random.Generator) -> np.ndarray:
    """Fat-tailed shocks of unit variance, shared across the market and within sectors."""

    def shocks(columns: int) -> np.ndarray:
        return rng.standard_t(6, (days, columns)) / np.sqrt(1.5)

    sectors = [SECTORS.index(company.sector) for company in companies]
    return (
        np.sqrt(_MARKET_SHARE) * shocks(1)
        + np.sqrt(_SECTOR_SHARE) * shocks(len(SECTORS))[:, sectors]
        + np.sqrt(1 - _MARKET_SHARE - _SECTOR_SHARE) * shocks(len(companies))
    )
