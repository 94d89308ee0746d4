"""ARIMA(ar, 1, ma) on the log price, which is ARMA on its returns, with the text inputs as regressors."""

import warnings
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.linalg import solve_toeplitz
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import arma_acovf

from tickertone.features.windows import Examples, Windows
from tickertone.models.core.arrays import ArrayModel
from tickertone.models.core.interface import mean_squared_error
from tickertone.params import Section

_BREAK = 5  # missing values put between tickers, and across any hole, so that one series does not run into the next


class ArimaSettings(Section):
    pooled: bool
    ar: Annotated[int, Field(ge=0, le=10)]
    ma: Annotated[int, Field(ge=0, le=10)]


class Arima(ArrayModel):
    """y[t] = intercept + beta . text[t] + u[t], where u is ARMA: least squares first, then maximum likelihood on u.

    The forecast of u[t] is its best linear predictor from the window's earlier values, a fixed set of `lag_weights`.
    """

    Settings = ArimaSettings

    @property
    def price_inputs(self) -> tuple[str, ...]:
        return ("last_y",)

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        regressors = np.column_stack([np.ones(len(train.y)), train.windows.latest()[:, 1:]])
        beta = np.linalg.lstsq(regressors, train.y)[0]
        breaks = np.flatnonzero(np.diff(train.windows.ends) != 1) + 1
        series = np.insert(train.y - regressors @ beta, np.repeat(breaks, _BREAK), np.nan)
        with warnings.catch_warnings(action="ignore"):  # on near-white noise the likelihood is flat, and it says so
            fit = ARIMA(series, order=(self.settings.ar, 0, self.settings.ma), trend="n").fit(cov_type="none")
        covariances = arma_acovf(fit.polynomial_ar, fit.polynomial_ma, nobs=train.windows.lookback)
        self.arrays = {"beta": beta, "lag_weights": solve_toeplitz(covariances[:-1], covariances[1:])}
        parts = {"train_loss": train, "validation_loss": validation}
        return pd.DataFrame(
            {name: [mean_squared_error(self.predict(part.windows), part)] for name, part in parts.items()}
        )

    def predict(self, windows: Windows) -> np.ndarray:
        days, beta = windows.gather().astype(np.float64), self.arrays["beta"]
        explained = beta[0] + (days[:, :, 1:] * beta[1:]).sum(axis=2)
        unexplained = days[:, 1:, 0] - explained[:, :-1]  # a day's `last_y` is the target of the day before
        return explained[:, -1] + (unexplained[:, ::-1] * self.arrays["lag_weights"]).sum(axis=1)


MODEL = Arima
