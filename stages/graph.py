"""Build the stock graph's node and edge tensors for each fold."""

import click

from tickertone import tables
from tickertone.features.earnings import earnings_features
from tickertone.features.targets import longer_targets
from tickertone.graphs.files import write_graphs
from tickertone.graphs.nodes import node_table, topic_features
from tickertone.models import model_class
from tickertone.params import CONTROL, load_params
from tickertone.paths import Paths
from tickertone.text.daily import read_daily
from tickertone.text.preparation import calendar_for
from tickertone.text.scorers.base import fingerprint


@click.command()
@click.argument("variant")
def graph(variant: str) -> None:
    params = load_params()
    paths = Paths(params.dataset)
    features = tables.read_table(paths.features(variant))
    study, features.attrs = features.attrs, {}
    prices, earnings = (tables.read_table(paths.prepared / f"{name}.parquet") for name in ("prices", "earnings"))
    calendar = calendar_for(prices, study["exchange"])
    extras = [
        earnings_features(earnings, prices, calendar, study["decision"]),
        longer_targets(prices, calendar, study["target"], study["excess"]),
    ]
    if variant != CONTROL:
        extras.append(topic_features(*(read_daily(paths.sentiment / name) for name in ("topics.csv", "own_words.csv"))))
    folder = paths.graphs(variant)
    write_graphs(node_table(features, *extras), study, params.data.sizes, params.graph, folder)

    # Each `train` stage depends on its own file here, so a new graph reruns only the models that read it.
    checksum = fingerprint(folder.glob("*.*"))
    (folder / "checksums").mkdir(exist_ok=True)
    for name in params.models:
        seen = checksum if model_class(name).on_graph else "no graph"
        (folder / "checksums" / name).write_text(seen, encoding="utf-8")


if __name__ == "__main__":
    graph()
