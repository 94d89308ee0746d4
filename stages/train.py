"""Walk one model forward on one variant's features."""

import click

from tickertone.models import create_model
from tickertone.models.core.receipts import write_receipt
from tickertone.models.core.walk_forward import train_model
from tickertone.params import load_params
from tickertone.paths import Paths


@click.command()
@click.argument("model")
@click.argument("variant")
def train(model: str, variant: str) -> None:
    params = load_params()
    paths = Paths(params.dataset)
    train_model(create_model(model, params), paths, model, variant)
    write_receipt(paths, model, variant)


if __name__ == "__main__":
    train()
