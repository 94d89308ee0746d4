"""A look inside one trained model: what it called, how it learnt, and what it had read."""

import datetime
import textwrap

import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.evaluation.metrics import confusion
from tickertone.evaluation.screen import WIDTH, plain_table, study_title
from tickertone.models.core.fits import curve_file
from tickertone.params import Params
from tickertone.paths import Paths
from tickertone.progress import some
from tickertone.text.preparation import calendar_for
from tickertone.text.scoring import recorded_scores

_TEXTS_SHOWN, _CURVE_POINTS = 3, 20


def explanation(params: Params, model: str, ticker: str | None, date: datetime.datetime | None, samples: int) -> str:
    if model not in params.models:
        raise InputError(f"{model!r} is not one of the study's models. Choose from {', '.join(params.models)}.")
    paths = Paths(params.dataset)
    rows = tables.read_table(paths.predictions(model, params.variant))
    if any(rows.attrs[key] != getattr(params, key) for key in ("decision", "target", "excess")):
        raise InputError(f"{model} was trained for another decision or target than params.yaml names. Run `dvc repro`.")
    rows = _chosen(rows[rows["horizon"] == 1], ticker)
    matrix = [[outcome, *(f"{count:,}" for count in calls.values())] for outcome, calls in confusion(rows).items()]
    parts = [
        f"{model} on {study_title(params)}",
        plain_table(["test forecasts", "called a fall", "called a rise"], matrix),
    ]
    parts += _curve(paths, model, params.variant, rows)

    if date:
        span = f"{rows['date'].min():%Y-%m-%d} to {rows['date'].max():%Y-%m-%d}"
        if (rows := rows[rows["date"] == date]).empty:
            raise InputError(f"There is no test forecast from {date:%Y-%m-%d}. Choose a trading day from {span}.")
    return "\n\n".join([*parts, *_samples(rows, params, samples, prefer_text=date is None)])


def _chosen(rows: pd.DataFrame, ticker: str | None) -> pd.DataFrame:
    if ticker is None:
        return rows
    if not (own := rows["ticker"] == ticker.upper()).any():
        raise InputError(f"There is no test forecast for {ticker}. Choose from {some(sorted(set(rows['ticker'])))}.")
    return rows[own]


def _curve(paths: Paths, model: str, variant: str, rows: pd.DataFrame) -> list[str]:
    """Of the first seed in the last fold, and of the last row's ticker where each has a model of its own."""
    last = rows.iloc[-1]
    file = curve_file(tables.existing(paths.model(model, variant) / f"fold{last['fold']}"), last["ticker"])
    curve = pd.read_csv(file)
    kept = curve["validation_loss"].idxmin()
    shown = curve[(curve.index % -(-len(curve) // _CURVE_POINTS) == 0) | (curve.index == kept)]
    cells = [[*(f"{value:.4g}" for value in row), "kept" * (place == kept)] for place, row in shown.iterrows()]
    return [f"Training, from {file}", plain_table([*curve.columns.str.replace("_", " "), ""], cells)]


def _samples(rows: pd.DataFrame, params: Params, count: int, prefer_text: bool) -> list[str]:
    """Drawn at random, never by how they turned out."""
    texts = _texts_by_day(params) if params.variant == "sentiment" and count else None
    if texts is not None and prefer_text:
        has_text = pd.MultiIndex.from_frame(rows[["ticker", "date"]]).isin(texts.index)
        rows = rows[has_text] if has_text.any() else rows
    shown = []
    for row in rows.sample(min(count, len(rows)), random_state=params.evaluate.seed).sort_values("date").itertuples():
        lines = [
            f"{row.ticker} {row.date:%Y-%m-%d}: {row.p_up:.0%} chance of a rise, forecast {row.y_pred:+.2%}, "
            f"outcome {row.y_true:+.2%}"
        ]
        if texts is not None:
            lines += _strongest(texts[texts.index.isin([(row.ticker, row.date)])])
        shown.append("\n".join(lines))
    return shown


def _texts_by_day(params: Params) -> pd.DataFrame:
    folder = Paths(params.dataset).prepared
    texts, prices = (tables.read_table(folder / f"{name}.parquet") for name in ("texts", "prices"))
    date = calendar_for(prices, params.data.exchange).decision_day(texts["published_at"], params.decision)
    return texts.assign(date=date, score=recorded_scores(texts, params)).set_index(["ticker", "date"])


def _strongest(texts: pd.DataFrame) -> list[str]:
    lines = [f"  Texts since the previous decision: {len(texts):,}"]
    for text in texts.sort_values("score", key=abs, ascending=False).head(_TEXTS_SHOWN).itertuples():
        words = "".join(filter(str.isprintable, text.text))  # a terminal would act on control characters
        lines.append(f"  {text.score:+.2f} {text.published_at:%m-%d %H:%M} UTC  {textwrap.shorten(words, WIDTH - 25)}")
    return lines
