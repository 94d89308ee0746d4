"""Fictional companies."""

from dataclasses import dataclass
from itertools import islice, product

SECTORS = ("Devices", "Foods", "Energy")

_STEMS = (
    "Aur", "Brel", "Corv", "Dusk", "Elm", "Fenn", "Gald", "Hesp", "Isk", "Jor", "Kelv", "Lum", "Morv",
    "Nyl", "Orb", "Pell", "Quor", "Rav", "Sarn", "Tol", "Ulm", "Vesk", "Wyn", "Xer", "Yarr", "Zeph",
)  # fmt: skip
_ENDINGS = (
    "wick", "adyne", "bourne", "crest", "dale", "enza", "field", "gate", "holm", "imar", "jun", "keld",
    "lowe", "mere", "nox", "ovia", "pex", "quist", "rith", "strom", "thorn", "ura", "vane", "yx",
)  # fmt: skip
MOST_COMPANIES = len(_STEMS) * len(_ENDINGS)


@dataclass(frozen=True)
class Company:
    ticker: str
    alias: str
    sector: str

    @property
    def name(self) -> str:
        return f"{self.alias} {self.sector}"


def fictional_companies(count: int) -> list[Company]:
    """Their tickers start with SIM, which marks every row made from them."""
    companies = []
    for number, (lap, place) in enumerate(islice(product(range(len(_ENDINGS)), range(len(_STEMS))), count)):
        stem, ending = _STEMS[place], _ENDINGS[(lap + place) % len(_ENDINGS)]
        companies.append(Company(f"SIM{stem[0]}{ending[0].upper()}", stem + ending, SECTORS[number % len(SECTORS)]))
    return companies
