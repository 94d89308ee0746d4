"""Whatever happens after a decision instant, no forecast made up to it may change."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.stages import run_to_features, train_arms
from tests.studies import set_params
from tickertone import tables
from tickertone.audit.blindness import cut_day
from tickertone.audit.future import with_another_future
from tickertone.calendar import TradingCalendar
from tickertone.features import folds, forms, table
from tickertone.graphs import files
from tickertone.models import BASELINES, MODELS
from tickertone.models.core import fits
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.sources.base import MarketData
from tickertone.text import selection

PATHS = Paths("demo")
# The second test fold's first day, and a Friday inside it.
CUT_DAYS = {"close": pd.Timestamp("2023-10-11"), "open": pd.Timestamp("2023-10-20")}
OUTCOMES = ["y_true", "end_price"]


def forecasts(arms):
    run_to_features()
    train_arms(arms)
    return pd.concat({"-".join(arm): tables.read_table(PATHS.predictions(*arm)) for arm in arms}, names=["arm", "row"])


def arms_that_see_the_future(arms, changes):
    set_params(Path("params.yaml"), changes)
    before, day = forecasts(arms), CUT_DAYS[load_params().decision]
    with_another_future(MarketData.load(PATHS.raw), day, load_params()).save(PATHS.raw, "simulated")
    after = forecasts(arms)

    leaking = []
    for arm in before.index.unique("arm"):
        old, new = (rows.loc[arm] for rows in (before, after))
        assert not old.equals(new), "the change never reached this model"
        old, new = (rows[rows["date"] <= day].drop(columns=OUTCOMES) for rows in (old, new))
        assert old["date"].max() == day and old["fold"].max() == 1
        if not old.equals(new):
            leaking.append(arm)
    return leaking


@pytest.mark.parametrize(("decision", "target"), [("close", "close_to_close"), ("open", "gap")])
def test_every_model_is_blind(with_texts, decision, target):
    arms = [
        *((name, "no_sentiment") for name in (*BASELINES, "ridge", "stgnn", "tweet_gnn")),
        *((name, "sentiment") for name in MODELS),
    ]
    assert arms_that_see_the_future(arms, {"decision": decision, "target": target}) == []


@pytest.mark.parametrize(
    "changes",
    [
        {"decision": "open", "target": "open_to_close", "excess": True},
        {"decision": "open", "score.quiet_days": "carry"},
        {"target": "gap", "excess": True, "prepare.move_reports": "drop"},
        {"train.ridge.form": "levels", "train.ridge.pooled": False, "train.arima.pooled": False},
    ],
    ids=str,
)
def test_other_settings_are_blind(tiny, changes):
    assert arms_that_see_the_future([("ridge", "sentiment"), ("arima", "sentiment")], changes) == []


@pytest.mark.parametrize("variant", ["shuffled_text", "stale_text", "count_only"])
def test_the_controls_are_blind(with_texts, variant):
    arms = [("ridge", variant), ("tweet_gnn", variant)]
    assert arms_that_see_the_future(arms, {"variant": variant, "decision": "open"}) == []


def with_engagement(counted_after):
    """Give the raw texts a few authors, and counts that were read that long after each."""
    data, rng = MarketData.load(PATHS.raw), np.random.default_rng(0)
    authors, retweets = rng.integers(3, size=len(data.texts)).astype(str), rng.integers(999, size=len(data.texts))
    texts = data.texts.assign(author=authors, retweets=retweets, counted_at=data.texts["published_at"] + counted_after)
    replace(data, texts=texts).save(PATHS.raw, "simulated")


def test_weights_by_author_recency_and_engagement_are_blind(with_texts):
    with_engagement(pd.Timedelta(hours=5))
    changes = {"tweet_graph.damp_prolific": True, "tweet_graph.half_life_hours": 6, "train.tweet_gnn.components": None}
    assert arms_that_see_the_future([("tweet_gnn", "sentiment")], changes | {"decision": "open"}) == []


def test_the_check_catches_counts_that_were_read_later(with_texts):
    with_engagement(pd.Timedelta(days=30))
    arms = [("tweet_gnn", "sentiment")]
    assert arms_that_see_the_future(arms, {"tweet_graph.late_counts": True}) == ["tweet_gnn-sentiment"]


def test_the_check_catches_edges_from_the_whole_period(tiny, monkeypatch):
    honest = files.correlation_edges

    def whole_period_edges(_, settings):
        return honest(tables.read_table(PATHS.features("sentiment")), settings)

    monkeypatch.setattr(files, "correlation_edges", whole_period_edges)
    assert arms_that_see_the_future([("stgnn", "sentiment")], {}) == ["stgnn-sentiment"]


def use_after_close_text(monkeypatch):
    honest = TradingCalendar.decision_day
    monkeypatch.setattr(
        TradingCalendar,
        "decision_day",
        lambda self, instants, decision: honest(self, instants - pd.Timedelta(hours=8), decision),
    )


def scale_on_the_whole_period(monkeypatch):
    honest = forms.Returns.fit

    def fit(rows, columns):
        whole = tables.read_table(PATHS.features("sentiment"))
        return honest(whole if set(columns) <= set(whole) else rows, columns)

    monkeypatch.setattr(forms.Returns, "fit", fit)


def keep_the_last_copy(monkeypatch):
    def drop_copies(texts, window):
        texts = texts.sort_values("published_at")
        return texts[~(texts.groupby(["ticker", "key"])["published_at"].diff(-1).abs() <= window)]

    monkeypatch.setattr(selection, "drop_copies", drop_copies)


@pytest.mark.parametrize("decision", ["close", "open"])
@pytest.mark.parametrize("put_in_leak", [use_after_close_text, scale_on_the_whole_period, keep_the_last_copy])
def test_the_check_catches_a_leak(tiny, monkeypatch, put_in_leak, decision):
    put_in_leak(monkeypatch)
    assert arms_that_see_the_future([("ridge", "sentiment")], {"decision": decision}) == ["ridge-sentiment"]


@pytest.mark.parametrize("target", ["close_to_close", "gap", "open_to_close"])
@pytest.mark.parametrize("excess", [False, True])
def test_the_check_catches_the_mere_sign_of_any_target(tiny, monkeypatch, target, excess):
    honest = table.targets

    def with_the_answer(*arguments):
        outcomes = honest(*arguments)
        return outcomes.assign(context_answer=np.sign(outcomes["y"]).fillna(0.0))

    monkeypatch.setattr(table, "targets", with_the_answer)
    changes = {"target": target, "excess": excess}
    assert arms_that_see_the_future([("ridge", "sentiment")], changes) == ["ridge-sentiment"]


def test_the_check_catches_training_that_reaches_into_the_fold(tiny, monkeypatch):
    honest = folds.Fold.split

    def split(fold, rows):
        _, validation, test = honest(fold, rows)
        return rows[rows["date"] <= fold.test_start], validation, test

    monkeypatch.setattr(folds.Fold, "split", split)
    monkeypatch.setattr(
        fits.Fit, "examples", lambda fit, rows, _, honest=fits.Fit.examples: honest(fit, rows, pd.Timestamp.max)
    )
    assert arms_that_see_the_future([("ridge", "sentiment")], {}) == ["ridge-sentiment"]
    assert cut_day(tables.read_table(PATHS.predictions("ridge", "sentiment"))) == CUT_DAYS["close"]
