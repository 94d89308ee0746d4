"""What every source provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd

from tickertone import tables
from tickertone.params import Dataset, Section, parse_section
from tickertone.paths import Paths

_SCHEMAS = {"prices": tables.PRICES, "texts": tables.TEXTS, "earnings": tables.EARNINGS, "coverage": tables.COVERAGE}


@dataclass(frozen=True)
class MarketData:
    """A dataset's tables, in the schemas of `tickertone.tables`.

    `coverage` is None where the source cannot say which periods it collected. `names` maps tickers to what texts call
    the company, and `sectors` to its sector, where known. `notes` is for the user: counts of what was left out, and
    why.
    """

    prices: pd.DataFrame
    texts: pd.DataFrame
    earnings: pd.DataFrame = field(default_factory=lambda: tables.empty_table(tables.EARNINGS))
    coverage: pd.DataFrame | None = None
    names: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    sectors: dict[str, str] = field(default_factory=dict)

    def save(self, folder: Path, origin: str) -> None:
        for name, schema in _SCHEMAS.items():
            if (table := getattr(self, name)) is not None:
                tables.write_table(tables.conform(table, schema), folder / f"{name}.parquet", data=origin)
        about = {"names": self.names, "sectors": self.sectors, "notes": self.notes}
        tables.write_manifest({"data": origin, **about}, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = tables.read_manifest(folder)
        stored = [name for name in _SCHEMAS if name != "coverage" or (folder / "coverage.parquet").exists()]
        found = {name: tables.read_table(folder / f"{name}.parquet") for name in stored}
        return cls(**found, names=manifest["names"], sectors=manifest.get("sectors", {}), notes=manifest["notes"])


class Source(ABC):
    """`collect` fills the dataset's raw folder; `read` turns that folder into tables, without the network."""

    Settings: ClassVar[type[Section]] = Section  # the keys this source adds to a dataset's block

    def __init__(self, name: str, dataset: Dataset) -> None:
        self.dataset = dataset
        self.paths = Paths(name)
        self.settings: Any = parse_section(self.Settings, dataset.model_extra, f"datasets.{name}")

    def check(self) -> None:  # noqa: B027
        """Raise `InputError` for anything that can be seen to be wrong before the pipeline starts."""

    @abstractmethod
    def collect(self) -> None: ...

    def read(self) -> MarketData:
        return MarketData.load(self.paths.raw)
