"""How often does the verdict say `helps`: without an effect, and with one of the size that it calls detectable?

Run it after `dvc repro` on the demo. Every market has the demo's scored texts and its own prices, and goes through the
pipeline's features, folds, ridge and verdict. With an argument, it runs only markets of that signal.
"""

import contextlib
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measuring import PROJECT

from tickertone import tables
from tickertone.audit import rerun
from tickertone.audit.scratch import copy_study
from tickertone.evaluation.pairing import pair
from tickertone.evaluation.verdict import measure_gain, verdicts
from tickertone.params import CONTROL, load_params
from tickertone.paths import Paths
from tickertone.progress import progress_bar
from tickertone.sources.base import MarketData
from tickertone.sources.simulated.companies import fictional_companies
from tickertone.sources.simulated.prices import simulate_earnings, simulate_prices
from tickertone.sources.simulated.texts import simulate_texts
from tickertone.text.preparation import calendar_for

MARKETS, PILOT = 200, 30
STAGES, VARIANTS = PROJECT / "stages", ("sentiment", CONTROL)

params = load_params().model_copy(update={"dataset": "demo", "models": ["ridge"], "variant": "sentiment"})
paths = Paths("demo")
raw, prepared = MarketData.load(paths.raw), MarketData.load(paths.prepared)
companies, calendar = fictional_companies(params.data.companies), calendar_for(raw.prices, params.data.exchange)
days = pd.DatetimeIndex(raw.prices["date"].unique()).sort_values()
text_rng, earnings_rng, _ = np.random.default_rng(params.data.seed).spawn(3)  # as the demo's own
_, tone = simulate_texts(companies, calendar, days, text_rng)
earnings = simulate_earnings(companies, days, earnings_rng)


def judge(signal, seed):
    prices = simulate_prices(companies, tone, earnings, signal, 0.0, np.random.default_rng(seed))
    replace(prepared, prices=prices).save(paths.prepared, "simulated")
    for variant in VARIANTS:
        rerun.run_stage(STAGES, "features", variant)
        rerun.train_arms(STAGES, [("ridge", variant)])
    both = pair(*(tables.read_table(paths.predictions("ridge", variant)) for variant in VARIANTS))
    return verdicts({"ridge": measure_gain(*both, "squared_error", params.evaluate)})["ridge"]


def markets(number, signal, count):
    results = pd.DataFrame(judge(signal, [number, market]) for market in progress_bar("Markets", range(count)))
    shares = results["verdict"].value_counts(normalize=True)
    print(
        f"signal {signal:.3f}, {count} markets: helps {shares.get('helps', 0):.1%}, "
        f"hurts {shares.get('hurts', 0):.1%}, "
        f"mean gain {results['gain'].mean():+.2%}, median detectable {results['detectable'].median():.2%}",
        flush=True,
    )
    return results


with TemporaryDirectory() as scratch:
    copy_study(raw, params, Path(scratch))
    with contextlib.chdir(scratch):
        if len(sys.argv) > 1:
            markets(3, float(sys.argv[1]), MARKETS)
            sys.exit()
        detectable = markets(0, 0.0, MARKETS)["detectable"].median()
        # A model gains less than the square of the planted signal, so a pilot finds the signal that yields the gain.
        signal = np.sqrt(1.3 * detectable)
        signal *= np.sqrt(detectable / markets(1, signal, PILOT)["gain"].mean())
        markets(2, signal, MARKETS)
