"""A run's answer and its tables, as plain text for any page to escape."""

from typing import Any

from tickertone.evaluation.answer import in_words
from tickertone.evaluation.trading import HOLDING
from tickertone.evaluation.verdict import LEAST_DAYS
from tickertone.models import BASELINES
from tickertone.params import CONTROL
from tickertone.paths import METRICS
from tickertone.report.run import Run

Table = list[list[str]]  # the first row is the header
_TARGETS = {"close_to_close": "the next close", "gap": "the opening gap", "open_to_close": "the next day's session"}
_DECISIONS = {"close": "at the close", "open": "before the open"}
_TEST_HEADERS = ("verdict", "gain", "95% interval", "detectable")


def headline(run: Run) -> str:
    tests = run.about["models"]
    if run.variant == CONTROL:
        return "This run used no text, so it says nothing about sentiment."
    if not any(test["squared_error"]["verdict"] for test in tests.values()):
        return f"There is no verdict: it takes {LEAST_DAYS} test days."
    helped = [model for model, test in tests.items() if test["squared_error"]["verdict"] == "helps"]
    if run.variant != "sentiment":
        return f"This run is a control: {run.variant} helps {_share(helped, run)}."
    if useful := [model for model in helped if tests[model]["beats_no_change"]]:
        return f"Sentiment improves the forecast of {_share(useful, run)}{_doubt(useful, run)}."
    if helped:
        return f"Sentiment lowers the error of {_share(helped, run)}, but not below that of no change."
    return "There is no evidence that sentiment improves this forecast."


def subject(run: Run) -> str:
    about, sample = run.about, run.scores("no_change", CONTROL)["overall"]
    return (
        f"{about['dataset']}{' (simulated)' * (about['data'] == 'simulated')}: {len(run.tickers):,} "
        f"ticker{'s' * (len(run.tickers) > 1)}, {sample['days']:,} test days. Forecasts of {_TARGETS[about['target']]}"
        f"{', net of the market' * about['excess']}, made {_DECISIONS[about['decision']]}."
        + f" Variant: {run.variant}."
        * (run.variant != "sentiment")
    )


def findings(run: Run) -> str:
    """The last paragraph of the answer that `evaluate` wrote."""
    return " ".join(
        run.file(METRICS / "answer.txt").read_text(encoding="utf-8").rpartition("\n\n")[2].replace("`", "").split()
    )


def scores_table(run: Run) -> Table:
    rows = [["model", *_TEST_HEADERS, "beats no change", "R²", "RMSE", "accuracy"]]
    for model in (*run.models, *BASELINES):
        tests = run.about["models"].get(model, {})
        scores, test = run.scores(model, None if tests else CONTROL)["overall"], tests.get("squared_error") or {}
        rows.append(
            [
                *(model, *_test_cells(test), {True: "yes", False: "no", None: ""}[tests.get("beats_no_change")]),
                *(shown(scores["r2"]), shown(scores["rmse"], ".5f"), shown(scores["accuracy"], ".1%")),
            ]
        )
    return rows


def _test_cells(test: dict[str, Any]) -> list[str]:
    interval = f"{shown(test['low'])} to {shown(test['high'])}" if test.get("verdict") else ""
    return [test.get("verdict") or "", shown(test.get("gain")), interval, shown(test.get("detectable"), ".2%")]


def move_reports_table(run: Run) -> Table:
    """Only a header, unless the target holds a gap that texts may already have reported."""
    tests = {model: tests["without_move_reports"] for model, tests in run.about["models"].items()}
    rows = [[model, *_test_cells(test), f"{test['rows']:,}"] for model, test in tests.items() if test]
    return [["no move report", *_TEST_HEADERS, "forecasts"], *rows]


def backtest_table(run: Run) -> Table:
    trades = run.metrics("backtest")
    strategies = {model: trades["models"][model][run.variant]["long_short"] for model in run.models}
    return [
        ["long-short", "return", "Sharpe", "95% interval", "drawdown", "turnover", "break-even, bp"],
        *(
            [
                *(name, shown(figures["return"], "+.1%"), shown(figures["sharpe"], "+.1f")),
                " to ".join(filter(None, (shown(figures[end], "+.1f") for end in ("sharpe_low", "sharpe_high")))),
                *(shown(figures["drawdown"], ".1%"), shown(figures["turnover"], ".0%")),
                shown(figures["break_even_bps"], "+.1f"),
            ]
            for name, figures in (strategies | {HOLDING: trades["equal_weight"]}).items()
        ),
    ]


def shown(value: float | None, style: str = "+.2%") -> str:
    return "" if value is None or value != value else format(value, style)


def _doubt(models: list[str], run: Run) -> str:
    """Whatever in the study takes that finding back."""
    tests = [run.about["models"][model] for model in models]
    unreported = [test["without_move_reports"] for test in tests]
    if "tweet_gnn" in models and run.params.tweet_graph.late_counts:
        return ", but tweet_gnn was allowed to see the future"
    if not any(test["survives_tries"] for test in tests):
        return f", but not once all {run.about['tries']} tries are allowed for"
    if all(unreported) and not any(test["verdict"] == "helps" for test in unreported):
        return ", but not measurably where no text had reported the move"
    return ""


def _share(models: list[str], run: Run) -> str:
    if len(models) < 3:
        return in_words(models or ["no model"])
    return f"all {len(models)} models" if models == run.models else f"{len(models)} of {len(run.models)} models"
