"""What a user may say about a file that the file does not say itself."""

import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal["prices", "texts", "earnings"]
DateOrder = Literal["dmy", "mdy", "ymd"]


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Reading(Stored):
    """How to read one file. Each field but `named_for` is the command-line option of the same name."""

    ticker: str | None = None
    named_for: str | None = None  # the ticker in the file's original path
    columns: dict[str, str] = {}  # field -> header
    sheet: str | None = None
    date_order: DateOrder | None = None
    decimal: Literal["point", "comma"] | None = None
    timezone: str | None = None
    delay_seconds: float = 0
    adjusted: bool = False
    keep_last: bool = False
    eps_basis: Literal["reported", "adjusted"] | None = None


class Split(Stored):
    ticker: str
    date: datetime.date
    ratio: float  # new shares per old share; 1 says that the move on that date is real


class Market(Stored):
    """What holds for all files of a dataset."""

    aliases: dict[str, str] = {}  # old ticker -> current ticker
    splits: list[Split] = []
