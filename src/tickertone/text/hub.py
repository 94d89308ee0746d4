"""Finding a Hugging Face model's files, on the hub or in a folder, without loading it."""

import json
from pathlib import Path

from tickertone.errors import InputError
from tickertone.paths import study_root

# Settings and vocabularies. Python files are never fetched or copied.
_SMALL_FILES = ["*config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "bpe.codes", "*.index.json"]
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]  # in order of preference; the second loads as weights only


def local_folder(name: str) -> Path | None:
    """`name` as a folder, also from the temporary copy of a queued experiment."""
    candidates = (Path(name).expanduser(), study_root() / name)
    return next((folder for folder in candidates if folder.is_dir()), None)


def find_model(name: str, revision: str | None = None) -> Path:
    """The folder that holds a model, downloaded if need be. A hub model's folder is named after its commit."""
    folder = local_folder(name) or _download(name, revision)
    if not (folder / "config.json").is_file() or not _weights(folder):
        raise InputError(
            f"{name} is not a Hugging Face model: it needs config.json and safetensors or PyTorch weights."
        )
    return folder


def model_files(folder: Path) -> list[Path]:
    return sorted({*(path for pattern in _SMALL_FILES for path in folder.glob(pattern)), *_weights(folder)})


def model_labels(folder: Path) -> list[str]:
    try:
        names = json.loads((folder / "config.json").read_text(encoding="utf-8")).get("id2label", {})
    except ValueError as error:
        raise InputError(f"{folder / 'config.json'} is not valid JSON: {error}") from error
    return [str(names[index]) for index in sorted(names, key=int)]


def _weights(folder: Path) -> list[Path]:
    return next((found for pattern in _WEIGHTS if (found := list(folder.glob(pattern)))), [])


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    if name.startswith((".", "/", "~")):
        raise InputError(f"The model folder {name} does not exist.")
    for weights in _WEIGHTS:
        try:
            patterns = [*_SMALL_FILES, weights]
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns="*/*"))
        except Exception as error:  # the client's errors share no base class
            raise InputError(
                f"Could not get the model {name!r} from huggingface.co: {str(error).strip().splitlines()[0]}\n"
                "Check its name, its revision and the connection, or give the path of a folder that holds it."
            ) from error
        if _weights(folder):
            break
    return folder
