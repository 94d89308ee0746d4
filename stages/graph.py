"""Build the stock graph's node and edge tensors for each variant and fold."""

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
def graph() -> None:
    params = load_params()
    paths, counts = Paths(params.dataset), {}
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
        if variant != CONTROL:
            daily = (read_daily(paths.sentiment / name) for name in ("topics.csv", "own_words.csv"))
            extras, study["topics"] = [*extras, topic_features(*daily)], params.topics.keywords
        counts[variant] = write_graphs(node_table(features, *extras), study, params, variant)

        # Each `train` stage depends on its own file here, so a new graph reruns only the models that read it.
        checksum = fingerprint(paths.graphs.glob(f"{variant}[.-]*"))
        for name in params.models:
            seen = checksum if model_class(name).on_graph else "no graph"
            (paths.graphs / "checksums" / f"{name}-{variant}").write_text(seen, encoding="utf-8")
    tables.write_manifest({"data": params.data.origin, "variants": counts}, paths.graphs)


if __name__ == "__main__":
    graph()
