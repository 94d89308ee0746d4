"""Which further text inputs are worth having? Run it after `dvc repro`, with a model that reads embeddings.

It reads no price or text from `sizes.first_test` on. Ridge walks forward over the three validation periods before
that day, once with the plain inputs and once with each idea added; then again, on top of the idea that was
chosen. Arguments name other scorers to try.
"""

import sys

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.evaluation.screen import plain_table
from tickertone.features.folds import sample_rows, with_history
from tickertone.features.forms import Returns
from tickertone.features.table import feature_table
from tickertone.models import create_model
from tickertone.models.core.fits import Fit, input_columns
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.sources.base import MarketData
from tickertone.text.cache import text_hash
from tickertone.text.clauses import ClauseSplitter
from tickertone.text.coverage import covered_days
from tickertone.text.daily import daily_sentiment
from tickertone.text.embedding import Embeddings
from tickertone.text.linking import Linker
from tickertone.text.moves import move_pattern, reports_move
from tickertone.text.preparation import calendar_for
from tickertone.text.scorers import scorer_by_name
from tickertone.text.scoring import CLAUSE_SCORES, recorded_scores, score_texts
from tickertone.text.topics import ANY_TOPIC, company_passages
from tickertone.text.weights import cashtags

KEYS, PERIODS, PENALTY = ["date", "ticker"], 3, 0.1
CHOSEN = "recency, 3 hours"
TASKS = {
    "gap": ("open", "gap"),
    "gap, no move reports": ("open", "gap"),
    "open to close": ("open", "open_to_close"),
    "close": ("close", "close_to_close"),
}

params = load_params()
params = params.model_copy(update={"train": {"ridge": params.train["ridge"] | {"penalties": [PENALTY]}}})
paths, sizes = Paths(params.dataset), params.data.sizes
data = MarketData.load(paths.prepared)
prices = data.prices[data.prices["date"] < pd.Timestamp(sizes.first_test)]
calendar = calendar_for(prices, params.data.exchange)


def described_texts():
    texts = data.texts[data.texts["published_at"] < calendar.closes[prices["date"].max()]].reset_index(drop=True)
    passages = company_passages(texts, ClauseSplitter(Linker(data.names, data.names), params.topics.keywords))
    own_words = passages["text"][passages["topic"] == ANY_TOPIC].map(text_hash)
    texts["own_words"] = own_words.map(
        tables.read_table(paths.sentiment / CLAUSE_SCORES).set_index("hash")["score"]
    ).array
    texts["score"] = recorded_scores(texts, params)
    texts["usual"] = texts.groupby("ticker")["score"].transform(lambda own: own.ewm(halflife=100).mean().shift())
    texts["overnight"] = calendar.decision_day(texts["published_at"], "open") < calendar.trading_day(
        texts["published_at"]
    )
    for name in sys.argv[1:]:  # on overnight texts alone, to save time
        scores = score_texts(texts["text"][texts["overnight"]].tolist(), scorer_by_name(name, None))
        texts[name] = texts["score"].mask(texts["overnight"], pd.Series(scores, texts.index[texts["overnight"]]))
    rose, fell = (texts["text"].str.contains(move_pattern(direction), case=False) for direction in (1, -1))
    return texts.assign(move=reports_move(texts["text"]), direction=rose.astype(float) - fell, novelty=novelty(texts))


def novelty(texts):
    """1 less the greatest cosine with any of the ticker's 50 texts before."""
    embeddings, result = Embeddings.open(paths.embeddings), np.ones(len(texts))
    vectors = embeddings.vectors[embeddings.rows(texts["text"])].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for rows in texts.groupby("ticker").indices.values():
        for lag in range(1, min(51, len(rows))):
            cosine = np.einsum("ij,ij->i", vectors[rows[lag:]], vectors[rows[:-lag]])
            result[rows[lag:]] = np.minimum(result[rows[lag:]], 1 - cosine)
    return result.clip(0)


def candidates(texts, decision):
    """The plain inputs, and each idea's further column, by date and ticker."""
    days = covered_days(data.coverage, calendar, decision).merge(prices[KEYS])
    general = daily_sentiment(texts, days, calendar, decision, params.score).set_index(KEYS)
    fresh = texts[texts["overnight"]] if decision == "open" else texts
    date = calendar.decision_day(fresh["published_at"], decision)
    hours = (date.map(calendar.decision_times(decision)) - fresh["published_at"]) / pd.Timedelta(hours=1)

    def evidence(scores, weights=1.0):
        sums = (
            pd.DataFrame({"top": scores * weights, "size": weights**2})
            .groupby([date.rename("date"), fresh["ticker"]])
            .sum()
        )
        return (sums["top"] / np.sqrt(sums["size"].clip(lower=1))).reindex(general.index).fillna(0.0)

    score, own = fresh["score"], evidence(fresh["score"])
    by_day = own.groupby("date")
    amount = np.log1p(general["count"])
    usual_amount = amount.groupby("ticker").transform(lambda counts: counts.ewm(halflife=20).mean())
    ideas = {
        **{f"scorer: {name}": evidence(fresh[name]) for name in sys.argv[1:]},
        "the company's own clauses": evidence(fresh["own_words"]),
        "recency, 3 hours": evidence(score, 0.5 ** (hours / 3)),
        "recency, 12 hours": evidence(score, 0.5 ** (hours / 12)),
        "recency, 3 hours, plain mean": evidence(score * 0.5 ** (hours / 3)),
        "unusual amount of text": own * (amount - usual_amount),
        "novelty": evidence(score, np.sqrt(4 * fresh["novelty"])),
        "surprise against usual tone": evidence(score - fresh["usual"].fillna(0.0)),
        "neighbours' news": (by_day.transform("sum") - own) / np.sqrt(by_day.transform("size")),
        "fewer cashtags count more": evidence(score, 1 / cashtags(fresh["text"]).clip(lower=1)),
        "tone of move reports": evidence(score, fresh["move"].astype(float)),
        "direction of move reports": evidence(fresh["direction"], fresh["move"].astype(float)),
        "direction, 12 hours": evidence(fresh["direction"], fresh["move"] * 0.5 ** (hours / 12)),
    }
    plain = {"tone": general["score"], "count": amount, "fresh": own}
    if decision == "open":
        plain["evidence"] = general["score"] * np.sqrt(general["count"])
    return pd.DataFrame(plain), ideas


def validation_errors(table, inputs):
    """Squared errors, in units of the expected volatility."""
    table = table.join(inputs.add_prefix("text_"), on=KEYS)
    samples, model, errors = sample_rows(table, sizes.lookback), create_model("ridge", params), []
    days = calendar.days[calendar.days <= prices["date"].max()]
    for period in np.split(days[-PERIODS * sizes.validation_days :].to_numpy(), PERIODS):
        train = samples[samples["label_end"] < period[0]]
        train = train[train["ticker"].isin(with_history(train, sizes.min_history))]
        rows = samples[samples["date"].isin(period) & samples["ticker"].isin(train["ticker"])]
        form = Returns.fit(train, input_columns(model, table))
        fit = Fit(model, form, table)
        model.fit(*[fit.examples(train, period[0])] * 2, seed=0)
        errors.append((model.predict(fit.windows(rows)) - form.targets(rows)) ** 2)
    return np.concatenate(errors).sum()


def search(texts, kept):
    """Each idea's gain over the plain inputs and those `kept`."""
    gains = {}
    for task, (decision, target) in TASKS.items():
        plain, ideas = candidates(texts[~texts["move"]] if "no move" in task else texts, decision)
        table, base = (
            feature_table(prices, plain[[]], calendar, target, False),
            plain.assign(**{idea: ideas.pop(idea) for idea in kept}),
        )
        control, errors = validation_errors(table, plain[[]]), validation_errors(table, base)
        gains[task] = {"these inputs, against none": 1 - errors / control}
        gains[task] |= {
            idea: 1 - validation_errors(table, base.assign(idea=column)) / errors for idea, column in ideas.items()
        }
    rows = ([idea, *row.map("{:+.2%}".format)] for idea, row in pd.DataFrame(gains).iterrows())
    print(plain_table([" and ".join(["plain inputs", *kept]), *TASKS], rows), end="\n\n")


texts = described_texts()
print(f"{params.dataset}: {texts['move'].mean():.0%} of the texts report a move. The share of the error removed:")
for kept in ([], [CHOSEN]):
    search(texts, kept)
