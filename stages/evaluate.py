"""Score the forecasts, trade on them, and give the verdict."""

import click

from tickertone import tables
from tickertone.evaluation import study
from tickertone.evaluation.answer import answer
from tickertone.evaluation.backtest import backtest
from tickertone.evaluation.trading import describe_backtest
from tickertone.evaluation.tries import count_tries
from tickertone.models.core.receipts import keep_receipts
from tickertone.params import CONTROL, load_params
from tickertone.paths import METRICS, Paths
from tickertone.text.daily import read_daily


@click.command()
def evaluate() -> None:
    params = load_params()
    paths, arms = Paths(params.dataset), study.arms(params)
    predictions = {arm: tables.read_table(paths.predictions(*arm)) for arm in arms}
    results = study.evaluate(predictions, params, count_tries(params), read_daily(paths.sentiment / "moves.csv"))
    trades = backtest(predictions, tables.read_table(paths.features(CONTROL)), params.evaluate)
    diagnostics = tables.read_json(paths.sentiment / "diagnostics.json")
    keep_receipts(paths, arms)

    about = {"data": params.data.origin} | params.model_dump(
        include={"dataset", "variant", "decision", "target", "excess"}
    )
    inputs = {"notes": tables.read_manifest(paths.prepared)["notes"], "scorer": tables.read_manifest(paths.scorer)}
    tables.write_json(results.summary(), METRICS / "summary.json")
    tables.write_json(about | {"models": results.scores}, METRICS / "scores.json")
    tables.write_json(about | {"tries": results.tries, "models": results.verdicts()}, METRICS / "verdicts.json")
    tables.write_json(about | inputs | {"texts": diagnostics}, METRICS / "inputs.json")
    tables.write_json(about | trades, METRICS / "backtest.json")
    text = answer(results, describe_backtest(trades, params), diagnostics["warnings"])
    (METRICS / "answer.txt").write_text(text, encoding="utf-8")
    click.echo(f"\n{text}")


if __name__ == "__main__":
    evaluate()
