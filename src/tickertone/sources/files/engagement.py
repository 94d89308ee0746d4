"""Who wrote a post, and how many people reacted to it."""

from collections import Counter

import numpy as np
import pandas as pd

from tickertone.errors import InputError
from tickertone.sources.files.headers import ENGAGEMENT_FIELDS
from tickertone.sources.files.instants import read_instants
from tickertone.sources.files.numbers import read_numbers
from tickertone.sources.files.options import Reading
from tickertone.sources.files.sheets import Sheet, as_text

_SLACK = pd.Timedelta(days=2)  # a post with only a date counts from the end of that day


def read_engagement(
    sheet: Sheet, posted: pd.Series, own_time: list[str], reading: Reading, exchange_zone: str, counts: Counter[str]
) -> dict[str, pd.Series]:
    """The columns of `tables.ENGAGEMENT` that the file has. Unless it was named, one of something else is left out.

    `posted` is each usable row's instant, which was read from the headers `own_time`.
    """

    def read(name: str, cells: pd.Series) -> pd.Series:
        if name == "author":
            return as_text(cells).replace("", None)
        if name != "counted_at":
            return _counts(sheet, cells)
        read_at = posted if cells.name in own_time else read_instants(sheet, cells, reading, exchange_zone, Counter())
        placeholder = read_at < posted - _SLACK
        counts["texts whose counts are dated before them, so of unknown time"] += int(placeholder.sum())
        return read_at.mask(placeholder)

    sheet.check_chosen(ENGAGEMENT_FIELDS, reading.columns)
    found = {}
    for name, spellings in ENGAGEMENT_FIELDS.items():
        try:
            for cells in sheet.columns({name: spellings}, reading.columns).values():
                found[name] = read(name, cells.where(posted.notna()))
        except InputError:
            if name in reading.columns:
                raise
            counts[f"columns of {name} that could not be read, skipped (--column {name}=HEADER says why)"] += 1
    return found


def _counts(sheet: Sheet, cells: pd.Series) -> pd.Series:
    if cells.dtype.kind not in "iuf":  # counts are whole, so a mark before three digits separates thousands
        cells = as_text(cells).str.replace(r"(?<=\d)[.,](?=\d{3}\b)", "", regex=True)
    numbers = read_numbers(sheet, {"count": cells}, None)["count"]
    sheet.refuse((numbers < 0) | np.isinf(numbers), cells, f"in column {cells.name} is not a count.")
    return numbers
