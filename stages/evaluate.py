"""Score the forecasts and give the verdict."""

import click

from tickertone import tables
from tickertone.evaluation import study
from tickertone.evaluation.answer import answer
from tickertone.models.core.receipts import keep_receipts
from tickertone.params import load_params
from tickertone.paths import METRICS, Paths


@click.command()
def evaluate() -> None:
    params = load_params()
    paths, arms = Paths(params.dataset), study.arms(params)
    results = study.evaluate({arm: tables.read_table(paths.predictions(*arm)) for arm in arms}, params)
    keep_receipts(paths, arms)

    about = {"data": params.data.origin} | params.model_dump(
        include={"dataset", "variant", "decision", "target", "excess"}
    )
    inputs = {"notes": tables.read_manifest(paths.prepared)["notes"], "scorer": tables.read_manifest(paths.scorer)}
    tables.write_json(results.summary(), METRICS / "summary.json")
    tables.write_json(about | {"models": results.scores}, METRICS / "scores.json")
    tables.write_json(about | {"models": results.verdicts()}, METRICS / "verdicts.json")
    tables.write_json(about | inputs, METRICS / "inputs.json")
    (METRICS / "answer.txt").write_text(answer(results), encoding="utf-8")
    click.echo(f"\n{answer(results)}")


if __name__ == "__main__":
    evaluate()
