"""Models whose whole state is a few named arrays."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from tickertone.features.windows import Examples
from tickertone.models.core.interface import Model
from tickertone.params import Sizes


class ArrayModel(Model):
    arrays: dict[str, np.ndarray]

    def save(self, folder: Path) -> None:
        arrays = {name: np.array(array, order="C") for name, array in self.arrays.items()}
        save_file(arrays, folder / "model.safetensors")

    def load(self, folder: Path) -> None:
        self.arrays = load_file(folder / "model.safetensors")


class NetworkModel(ArrayModel):
    """A paper's network, which provides `fit` or `fit_seeds`. `sizes: paper` puts the paper's values in force."""

    seeded = uses_gpu = True
    paper_sizes: ClassVar[dict[str, Any]] = {}
    paper_settings: ClassVar[dict[str, Any]] = {}

    def __init__(self, settings: Any, sizes: Sizes) -> None:
        if settings.sizes == "paper":
            settings, sizes = settings.model_copy(update=self.paper_settings), sizes.model_copy(update=self.paper_sizes)
        super().__init__(settings, sizes)

    def fit(self, train: Examples, validation: Examples, seed: int) -> pd.DataFrame:
        return next(self.fit_seeds(train, validation, [seed]))
