"""Scores of one model's out-of-sample forecasts. A score that is undefined is NaN."""

import numpy as np
import pandas as pd

_LEAST_TICKERS = 3  # for a day's cross-sectional correlation


def all_metrics(predictions: pd.DataFrame) -> dict[str, dict]:
    """`overall`, `confusion` and `per_ticker`. Overall IC is the mean of each day's correlation across tickers."""
    overall = metrics(predictions)
    if predictions["ticker"].nunique() >= _LEAST_TICKERS:
        overall |= _daily_ic(predictions)
    per_ticker = {ticker: metrics(rows) for ticker, rows in predictions.groupby("ticker")}
    return {"overall": overall, "confusion": confusion(predictions), "per_ticker": per_ticker}


def confusion(rows: pd.DataFrame) -> dict[str, dict[str, int]]:
    """Counts by what happened, then by what was called. An unchanged price counts as a fall."""
    rose, called = rows["y_true"] > 0, rows["p_up"] > 0.5
    return {
        outcome: {"called_fall": int((happened & ~called).sum()), "called_rise": int((happened & called).sum())}
        for outcome, happened in (("fell", ~rose), ("rose", rose))
    }


def errors_by_horizon(predictions: pd.DataFrame) -> dict[str, dict[str, float]]:
    """For each number of trading days ahead, the model's errors beside those of no change on the same rows."""
    errors = {}
    for horizon, rows in predictions.groupby("horizon"):
        model, no_change = metrics(rows), metrics(rows.assign(y_pred=0.0))
        errors[str(horizon)] = {name: model[name] for name in ("rmse", "mape", "r2", "interval_coverage")}
        errors[str(horizon)] |= {f"no_change_{name}": no_change[name] for name in ("rmse", "mape")}
    return errors


def metrics(rows: pd.DataFrame) -> dict[str, float]:
    """Return errors are log returns and price errors are in the ticker's currency. IC is taken over all the rows."""
    true, predicted, p_up = rows["y_true"], rows["y_pred"], rows["p_up"]
    error = predicted - true
    relative_error = np.expm1(error)
    price_error = rows["end_price"] * relative_error
    rose, called = true > 0, p_up > 0.5
    (_, false_alarms), (misses, hits) = (counts.values() for counts in confusion(rows).values())
    scores = {
        "rmse": np.sqrt((error**2).mean()),
        "mae": error.abs().mean(),
        "price_rmse": np.sqrt((price_error**2).mean()),
        "price_mae": price_error.abs().mean(),
        "mape": relative_error.abs().mean(),
        "r2": 1 - _ratio((error**2).sum(), (true**2).sum()),
        "accuracy": (rose == called).mean(),
        "majority_rate": max(rose.mean(), 1 - rose.mean()),
        "precision": _ratio(hits, hits + false_alarms),
        "recall": _ratio(hits, hits + misses),
        "f1": _ratio(2 * hits, 2 * hits + false_alarms + misses),
        "mcc": np.nan_to_num(_correlation(rose.astype(float), called.astype(float))),
        "brier": ((p_up - rose) ** 2).mean(),
        "ic": _correlation(predicted, true),
        "rank_ic": _correlation(predicted.rank(), true.rank()),
        "interval_coverage": true.between(rows["low"], rows["high"]).mean(),
    }
    return {"rows": len(rows), "days": rows["date"].nunique()} | {name: float(score) for name, score in scores.items()}


def _daily_ic(predictions: pd.DataFrame) -> dict[str, float]:
    wide = predictions.pivot(index="date", columns="ticker", values=["y_pred", "y_true"])
    defined = (wide["y_pred"].count(axis=1) >= _LEAST_TICKERS) & (wide["y_pred"].nunique(axis=1) > 1)
    predicted, true = (wide.loc[defined & (wide["y_true"].nunique(axis=1) > 1), name] for name in ("y_pred", "y_true"))
    return {
        "ic": float(predicted.corrwith(true, axis=1).mean()),
        "rank_ic": float(predicted.rank(axis=1).corrwith(true.rank(axis=1), axis=1).mean()),
    }


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else np.nan


def _correlation(first: pd.Series, second: pd.Series) -> float:
    return first.corr(second) if first.nunique() > 1 and second.nunique() > 1 else np.nan
