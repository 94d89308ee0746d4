"""Join indicators, targets and the variant's text inputs into one table."""

import click

from tickertone import tables
from tickertone.features.controls import from_sources, text_sources
from tickertone.features.sentiment import only_the_count, opening_features, text_features
from tickertone.features.table import feature_table
from tickertone.params import CONTROL, load_params
from tickertone.paths import Paths
from tickertone.text.daily import read_daily
from tickertone.text.preparation import calendar_for


@click.command()
@click.argument("variant")
def features(variant: str) -> None:
    params = load_params()
    paths = Paths(params.dataset)
    prices = tables.read_table(paths.prepared / "prices.parquet")
    general, overnight = (read_daily(paths.sentiment / name) for name in ("general.csv", "overnight.csv"))
    text = text_features(general, overnight, params.decision)
    if params.decision == "open":
        text = text.join(opening_features(general, overnight))
    calendar = calendar_for(prices, params.data.exchange)
    text = from_sources(text, text_sources(text.index, variant, calendar, params))
    if variant == "count_only":
        text = only_the_count(text)
    if variant == CONTROL:
        text = text[[]]  # the same days, and nothing made from text

    table = feature_table(prices, text, calendar, params.target, params.excess)
    study = params.model_dump(include={"decision", "target", "excess"})
    study["universe"] = sorted(prices["ticker"].unique())  # so that training can name every ticker it leaves out
    if variant != CONTROL:
        study["text"] = tables.read_manifest(paths.sentiment)["text"]
    if variant in ("shuffled_text", "stale_text"):
        study["controls"] = params.controls.model_dump()
    tables.write_table(table, paths.features(variant), data=params.data.origin, exchange=params.data.exchange, **study)


if __name__ == "__main__":
    features()
