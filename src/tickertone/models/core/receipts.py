"""How `evaluate` comes to depend on just the forecasts that params name.

DVC cannot expand a list into dependencies, and the predictions folder keeps the files of models that were dropped,
which a pulled clone lacks. So each `train` stage leaves a checksum in a folder of receipts, and `evaluate` depends on
that folder and clears it of receipts that are no longer named.
"""

from collections.abc import Collection

from tickertone.paths import Paths
from tickertone.text.scorers.base import fingerprint


def write_receipt(paths: Paths, model: str, variant: str) -> None:
    saved = [path for path in paths.model(model, variant).rglob("*") if path.is_file()]
    checksum = fingerprint([paths.predictions(model, variant), *saved])
    paths.receipts.mkdir(parents=True, exist_ok=True)
    (paths.receipts / f"{model}-{variant}").write_text(checksum + "\n", encoding="utf-8")


def keep_receipts(paths: Paths, arms: Collection[tuple[str, str]]) -> None:
    named = {f"{model}-{variant}" for model, variant in arms}
    for receipt in paths.receipts.iterdir():
        if receipt.name not in named:
            receipt.unlink()
