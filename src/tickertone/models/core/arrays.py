"""Models whose whole state is a few named arrays."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from tickertone.models.core.interface import Model


class ArrayModel(Model):
    arrays: dict[str, np.ndarray]

    def save(self, folder: Path) -> None:
        arrays = {name: np.array(array, order="C") for name, array in self.arrays.items()}
        save_file(arrays, folder / "model.safetensors")

    def load(self, folder: Path) -> None:
        self.arrays = load_file(folder / "model.safetensors")
