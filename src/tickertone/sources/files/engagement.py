"""Who wrote a post, and how many people reacted to it."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.sources.files.instants import read_instants
from tickertone.sources.files.numbers import read_numbers
from tickertone.sources.files.options import Reading
from tickertone.sources.files.sheets import Sheet, as_text


def read_engagement(
    sheet: Sheet,
    columns: Mapping[str, pd.Series],
    usable: pd.Series,
    reading: Reading,
    exchange_zone: str,
    counts: Counter[str],
) -> dict[str, pd.Series]:
    """The columns of `tables.ENGAGEMENT` that the file has. Unless it was named, one of something else is left out."""

    def read(name: str, cells: pd.Series) -> pd.Series:
        if name == "author":
            return as_text(cells).replace("", None)
        if name == "counted_at":
            return read_instants(sheet, cells, reading, exchange_zone, Counter())
        if cells.dtype.kind not in "iuf":  # counts are whole, so a mark before three digits separates thousands
            cells = as_text(cells).str.replace(r"(?<=\d)[.,](?=\d{3}\b)", "", regex=True)
        numbers = read_numbers(sheet, {name: cells}, None)[name]
        sheet.refuse((numbers < 0) | np.isinf(numbers), cells, f"in column {cells.name} is not a count.")
        return numbers

    found = {}
    for name in (name for name in tables.ENGAGEMENT if name in columns):
        try:
            found[name] = read(name, columns[name].where(usable))
        except InputError:
            if name in reading.columns:
                raise
            counts[f"columns of {name} that could not be read, skipped (--column {name}=HEADER says why)"] += 1
    return found
