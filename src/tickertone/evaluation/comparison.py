"""The verdict on any two prediction files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet

from tickertone.errors import InputError
from tickertone.evaluation.pairing import KEYS, pair, pair_with_no_change
from tickertone.evaluation.verdict import measure_gain, verdicts
from tickertone.models.core.fits import SEED
from tickertone.params import Evaluate
from tickertone.sources.files.headers import header_key
from tickertone.sources.files.numbers import read_numbers
from tickertone.sources.files.options import DateOrder
from tickertone.sources.files.sheets import as_text, open_sheet
from tickertone.sources.files.stamps import read_stamps

_REQUIRED = ("ticker", "date", "y_true", "y_pred")
_BOOTSTRAP = Evaluate(resamples=2000, seed=0)


def compare_files(candidate_file: Path, control_file: Path, date_order: DateOrder | None = None) -> dict[str, Any]:
    candidate, control = pair(*(read_predictions(path, date_order) for path in (candidate_file, control_file)))
    result, against_no_change = (
        verdicts({"test": measure_gain(*both, "squared_error", _BOOTSTRAP)})["test"]
        for both in ((candidate, control), pair_with_no_change(candidate))
    )
    del result["p_corrected"]
    result["beats_no_change"] = against_no_change["verdict"] and against_no_change["verdict"] == "helps"
    return result | ({"data": "simulated"} if _simulated(candidate_file) or _simulated(control_file) else {})


def read_predictions(path: Path, date_order: DateOrder | None = None) -> pd.DataFrame:
    """A file's one-day forecasts. Longer horizons overlap, which would make the test too bold."""
    sheet = open_sheet(path)
    wanted = [*_REQUIRED, "horizon", *(header for header in sheet.headers if header.startswith(SEED))]
    columns = sheet.columns({name: [header_key(name)] for name in wanted}, {})
    if missing := [name for name in _REQUIRED if name not in columns]:
        raise InputError(f"{path} has no column {', '.join(missing)}. It needs {', '.join(_REQUIRED)}.")

    numbers = read_numbers(sheet, {name: cells for name, cells in columns.items() if name not in KEYS}, None)
    table = pd.DataFrame(numbers).assign(
        date=read_stamps(sheet, columns["date"], date_order)["wall"].dt.normalize(),
        ticker=as_text(columns["ticker"]).str.upper(),
    )
    one_day = table.pop("horizon") == 1 if "horizon" in table else pd.Series(True, table.index)
    if not one_day.any():
        raise InputError(f"{path} has no one-day forecasts to compare.")
    for name in table:
        unusable = table[name].isna() | table[name].isin(["", np.inf, -np.inf])
        sheet.refuse(unusable & one_day, columns[name], f"is not a usable {name}. Fill it in, or remove the row.")
    repeated = table[one_day].duplicated(KEYS).reindex(table.index, fill_value=False)
    sheet.refuse(repeated, columns["ticker"], "already has a forecast for that date. Keep one per ticker and date.")
    if len(table) > 20 and (table["y_true"] > 0).all():
        raise InputError(f"Every y_true in {path} is positive, as prices are. Give returns in y_true and y_pred.")
    return table[one_day]


def _simulated(path: Path) -> bool:
    metadata = pyarrow.parquet.read_schema(path).metadata if path.suffix == ".parquet" else None
    return b'"simulated"' in (metadata or {}).get(b"PANDAS_ATTRS", b"")
