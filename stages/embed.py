"""Embed each distinct text, if a chosen model reads embeddings."""

import click

from tickertone import tables
from tickertone.models import needs_embeddings
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.text.embedding import clear_embeddings, write_embeddings


@click.command()
def embed() -> None:
    params = load_params()
    paths = Paths(params.dataset)
    if needs_embeddings(params):
        texts = tables.read_table(paths.prepared / "texts.parquet")["text"]
        write_embeddings(texts, params, paths.scorer, paths.embeddings)
    else:
        clear_embeddings(paths.embeddings, params)


if __name__ == "__main__":
    embed()
