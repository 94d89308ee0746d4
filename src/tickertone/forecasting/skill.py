"""Whether a saved model has earned any trust."""

from tickertone import tables
from tickertone.evaluation.pairing import pair_with_no_change
from tickertone.evaluation.verdict import measure_gain, verdicts
from tickertone.params import Params
from tickertone.paths import Paths


def beat_no_change(params: Params) -> dict[str, bool]:
    """By model, one day ahead and out of sample. A model without a verdict is absent.

    `metrics/` may describe another dataset or an earlier training, so the test is run on the predictions that were
    written together with each model. It is corrected across the study's models, and so needs them all.
    """
    files = {name: Paths(params.dataset).predictions(name, params.variant) for name in params.models}
    if not all(file.exists() for file in files.values()):
        return {}
    gains = {}
    for name, file in files.items():
        predictions = tables.read_table(file)
        predictions.attrs = {}  # pandas would copy them at every step
        next_day = predictions[predictions["horizon"] == 1]
        gains[name] = measure_gain(*pair_with_no_change(next_day), "squared_error", params.evaluate)
    return {name: test["verdict"] == "helps" for name, test in verdicts(gains).items() if test["verdict"]}
