"""Dates without a time, in any common spelling and whatever the machine's locale."""

import datetime
import re

import pandas as pd

from tickertone.sources.files.sheets import Sheet

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_FILLER = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|[年月日]")
_THREE_NUMBERS = re.compile(r"\d\d?([-/.]) ?\d\d?[-/.] ?(\d\d|\d{4})\.?")
_EXAMPLES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def read_days(sheet: Sheet, spelled: pd.Series, cells: pd.Series, order: str | None) -> pd.Series:
    """Lower-case dates as timestamps, NaT where blank. Each spelling is parsed once; `cells` is for messages."""
    codes, spellings = pd.factorize(spelled)
    distinct = spellings.tolist()
    order = order or _detect_order(sheet, spelled, cells, distinct)
    parsed = pd.Series([_parse(spelling, order) for spelling in distinct], dtype="datetime64[us]")
    days = pd.Series(parsed.to_numpy()[codes], index=spelled.index)
    wrong = days.isna() & spelled.ne("")
    hint = f" with the {_EXAMPLES[order]}" if wrong.any() and _THREE_NUMBERS.fullmatch(spelled[wrong.idxmax()]) else ""
    sheet.refuse(wrong, cells, f"is not a date{hint}. Write it like 2024-01-31, or delete the row.")
    return days


def _detect_order(sheet: Sheet, spelled: pd.Series, cells: pd.Series, distinct: list[str]) -> str:
    """The one order of day, month and year under which dates such as 01/02/2024 make sense throughout."""
    open_ones = [
        match for spelling in distinct if (match := _THREE_NUMBERS.fullmatch(_FILLER.sub("", spelling).strip()))
    ]
    orders = ["dmy", "mdy"]
    if open_ones and all(match[1] == "-" and len(match[2]) == 2 for match in open_ones):
        orders.append("ymd")
    readings = {order: [_parse(match[0], order) for match in open_ones] for order in orders}
    failures = {order: reading.count(None) for order, reading in readings.items()}
    best, *rivals = (order for order in orders if failures[order] == min(failures.values()))
    dotted = all(match[1] == "." for match in open_ones)  # nobody writes the month first with dots
    if not failures[best] and not dotted:
        disputed = [
            spelling
            for spelling in distinct
            if any(_parse(spelling, best) != _parse(spelling, rival) for rival in rivals)
        ]
        options = " or ".join(f"--date-order {order} ({_EXAMPLES[order]})" for order in (best, *rivals))
        sheet.refuse(spelled.isin(disputed), cells, f"is ambiguous, and no other date settles it. Pass {options}.")
    return best


def _parse(spelling: str, order: str) -> datetime.date | None:
    parts = re.findall(r"\d+|[^\W\d_]+", _FILLER.sub(" ", spelling))
    if len(parts) == 1 and len(parts[0]) == 8:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return None
    if not parts[0].isdigit():
        order = "mdy"
    elif len(parts[0]) == 4:
        order = "ymd"
    elif not parts[1].isdigit():
        order = "dmy"
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    named = [number for number, name in enumerate(_MONTHS, 1) if len(month) >= 3 and name.startswith(month)]
    try:
        century = 0 if len(year) != 2 else 2000 if int(year) < 69 else 1900
        date = datetime.date(century + int(year), named[0] if named else int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return date if 1900 <= date.year < 2100 else None
