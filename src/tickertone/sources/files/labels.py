"""A user's file of texts with their sentiment, for training a scorer."""

from pathlib import Path

import pandas as pd

from tickertone.errors import InputError
from tickertone.progress import say
from tickertone.sources.files.headers import LABEL_FIELDS
from tickertone.sources.files.sheets import BLANKS, as_text, open_sheet
from tickertone.sources.files.texts import wording
from tickertone.sources.polarity import polarity

_FEWEST_TEXTS, _FEWEST_OF_A_CLASS = 100, 10


def read_labels(path: Path) -> pd.DataFrame:
    """`text`, and `polarity`: -1, 0 or 1."""
    sheet = open_sheet(path)
    text, cells = wording(sheet, {}), sheet.columns(LABEL_FIELDS, {}).get("label")
    if text is None or cells is None:
        raise InputError(f"{path} needs columns named text and label. Its columns are {sheet.listed}.")
    words = as_text(cells).str.lower().str.replace("\u2212", "-")
    labelled = ~words.isin(BLANKS) & text.ne("")
    numbers = pd.to_numeric(words.str.replace(",", "."), errors="coerce").astype("float64")
    # Without a -1, files disagree on what 0 and 1 stand for.
    signed = numbers.where(numbers.isin([-1, 0, 1]) & numbers.eq(-1).any())
    signs = words.map(polarity).astype("float64").fillna(signed)
    sheet.refuse(
        labelled & signs.isna(),
        cells,
        f"in column {cells.name} names no class. Write negative, neutral and positive, or -1, 0 and 1.",
    )
    if skipped := int((~labelled).sum()):
        say(f"{path}: left out {skipped:,} rows without a text or a label.")

    table = pd.DataFrame({"text": text[labelled], "polarity": signs[labelled].astype(int)}).reset_index(drop=True)
    sizes = table["polarity"].value_counts().reindex([-1, 0, 1], fill_value=0)
    if len(table) < _FEWEST_TEXTS or sizes[(sizes > 0) | (sizes.index != 0)].min() < _FEWEST_OF_A_CLASS:
        raise InputError(
            f"{path} has {sizes[-1]} negative, {sizes[0]} neutral and {sizes[1]} positive texts. Training needs "
            f"{_FEWEST_TEXTS} in all, and {_FEWEST_OF_A_CLASS} of each class; neutral may be left out."
        )
    return table
