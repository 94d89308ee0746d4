"""Build the node and edge tensors of the stock graph and, if a chosen model reads it, of the tweet graph."""

import click

from tickertone import tables
from tickertone.features.controls import from_sources, text_sources
from tickertone.features.earnings import earnings_features
from tickertone.features.targets import longer_targets
from tickertone.graphs.files import write_graphs
from tickertone.graphs.nodes import node_table, topic_features
from tickertone.graphs.stationarity import describe_stationarity, stationarity
from tickertone.graphs.tweet_files import build_tweet_graph
from tickertone.models import model_class
from tickertone.params import CONTROL, WORDLESS, load_params
from tickertone.paths import Paths
from tickertone.progress import say
from tickertone.text.daily import read_daily
from tickertone.text.preparation import calendar_for
from tickertone.text.scorers.base import fingerprint


@click.command()
def graph() -> None:
    params = load_params()
    paths, counts, kinds = Paths(params.dataset), {}, {name: model_class(name) for name in params.models}
    with_tweets = any(kind.reads_texts for kind in kinds.values())
    prices, earnings = (tables.read_table(paths.prepared / f"{name}.parquet") for name in ("prices", "earnings"))
    calendar = calendar_for(prices, params.data.exchange)
    without_text = [
        earnings_features(earnings, prices, calendar, params.decision),
        longer_targets(prices, calendar, params.target, params.excess),
    ]
    (paths.graphs / "checksums").mkdir(parents=True, exist_ok=True)
    for variant in dict.fromkeys([CONTROL, params.variant]):
        features, extras = tables.read_table(paths.features(variant)), without_text
        study, features.attrs = features.attrs, {}
        sources = None
        if variant not in WORDLESS:
            topics = topic_features(*(read_daily(paths.sentiment / name) for name in ("topics.csv", "own_words.csv")))
            sources = text_sources(topics.index, variant, calendar, params)
            extras, study["topics"] = [*extras, from_sources(topics, sources)], params.topics.keywords
        counts[variant] = write_graphs(node_table(features, *extras), study, params, variant)
        tweets = counts[variant]["tweets"] = (
            build_tweet_graph(features, sources, calendar, params, variant) if with_tweets else {}
        )

        # Each `train` stage depends on its own file here, so a new graph reruns only the models that read it.
        checksum = fingerprint(paths.graphs.glob(f"{variant}[.-]*"))
        for name, kind in kinds.items():
            seen = tweets["checksum"] if kind.reads_texts else checksum if kind.on_graph else "no graph"
            (paths.graphs / "checksums" / f"{name}-{variant}").write_text(seen, encoding="utf-8")

    if tests := stationarity(features) if with_tweets else {}:
        say(describe_stationarity(tests))
    tables.write_manifest({"data": params.data.origin, "variants": counts, "stationarity": tests}, paths.graphs)


if __name__ == "__main__":
    graph()
