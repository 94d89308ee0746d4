"""Models that read texts, in a form that can be sent to a machine that has none of their files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tickertone.errors import InputError
from tickertone.params import Score

_TEXTS_IN_A_TASK = 4_096


class Portable:
    """Made from a folder and settings. Its pickle, which only a Ray cluster ever sees, holds that folder's `files`."""

    uses_gpu = True
    key: str  # changes with anything that can change a result

    def __init__(self, files: Iterable[Path], settings: Score) -> None:
        self.files, self.settings = list(files), settings

    def __reduce__(self) -> tuple[Callable, tuple]:
        files = {path.name: np.fromfile(path, np.uint8) for path in self.files}
        return _unpack, (type(self), files, self.settings)

    def check_key(self, key: str) -> None:
        """Results are cached under the key of the machine that asked for them."""
        if key != self.key:
            raise InputError(
                "A Ray worker would compute other values than this machine: its device, precision or versions of torch "
                "and transformers differ. Run from a machine like the workers, or set score.precision=fp32."
            )


def in_tasks(texts: Sequence[str]) -> Iterator[list[str]]:
    """Texts of like length go together, which fills the batches."""
    by_length = sorted(texts, key=len)
    return (by_length[start : start + _TEXTS_IN_A_TASK] for start in range(0, len(texts), _TEXTS_IN_A_TASK))


def _unpack(kind: Callable[[Path, Score], Any], files: dict[str, np.ndarray], settings: Score) -> Any:
    scratch = TemporaryDirectory(ignore_cleanup_errors=True)
    for name, content in files.items():
        content.tofile(Path(scratch.name, name))
    model = kind(Path(scratch.name), settings)
    model.scratch = scratch  # the files last as long as the model
    return model
