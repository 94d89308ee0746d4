"""Numbers as exports spell them: `$1,234.50`, `1.234,5`, `140.14M`, `(0.12)`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tickertone.sources.files.sheets import BLANKS, Sheet, as_text

_CURRENCY = r"(?:us|hk|[acr])?[$€£¥₹₩]|usd|eur|gbp|gbx|jpy|chf|cad|aud|hkd|inr|sek|nok|dkk|pln|zł|kr"
_POWERS = {"k": "e3", "m": "e6", "b": "e9"}


def _number(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"  # also 12,34,567 in India
    return rf"[+-]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+|[kmb])?"


_SPELLINGS = {"point": _number(".", ","), "comma": _number(",", ".")}


def read_numbers(sheet: Sheet, columns: Mapping[str, pd.Series], decimal: str | None) -> dict[str, pd.Series]:
    """The columns as floats, NaN where blank. One decimal mark holds for all of them."""
    numbers = {name: cells.astype("float64") for name, cells in columns.items() if cells.dtype.kind in "iuf"}
    spelled = {name: _tidy(cells) for name, cells in columns.items() if name not in numbers}
    decimal = decimal or _decimal_mark(sheet, spelled)
    for name, text in spelled.items():
        wrong = text.ne("") & ~text.str.fullmatch(_SPELLINGS[decimal])
        problem = f"in column {columns[name].name} is not a number with a decimal {decimal}. Correct or empty the cell."
        sheet.refuse(wrong, columns[name], problem)
        text = text.str.replace("," if decimal == "point" else ".", "").str.replace(",", ".")
        for letter, power in _POWERS.items():
            text = text.str.replace(letter, power)
        numbers[name] = text.mask(text.eq("")).astype("float64")
    return numbers


def _tidy(cells: pd.Series) -> pd.Series:
    text = as_text(cells).str.lower()
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("\u2212", "-")
    text = text.mask(text.isin(BLANKS), "")
    text = text.str.replace(f"^(?:{_CURRENCY})|(?:{_CURRENCY})$|[$€£ '\u2019]", "", regex=True)
    return text.str.replace(r"^\((.+)\)$", r"-\1", regex=True)


def _decimal_mark(sheet: Sheet, spelled: Mapping[str, pd.Series]) -> str:
    """The mark that most cells need. Any cell that needs the other one is refused afterwards."""
    votes = {"point": 0, "comma": 0}
    undecided = []
    for text in spelled.values():
        point, comma = (text.str.fullmatch(pattern) for pattern in _SPELLINGS.values())
        votes["point"] += np.sum(point & ~comma)
        votes["comma"] += np.sum(comma & ~point)
        # In a file with commas between the cells, or none at all, 1.234 has a decimal point.
        marks = "," if sheet.separator in (",", None) else "[.,]"
        undecided.append((point & comma & text.str.contains(marks), text))
    if not any(votes.values()):
        for found, text in undecided:
            sheet.refuse(
                found, text, "may have a decimal or a thousands mark. Pass --decimal point or --decimal comma."
            )
    return max(votes, key=votes.__getitem__)
