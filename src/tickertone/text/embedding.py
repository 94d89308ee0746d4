"""An embedding for each distinct text, computed at most once and stored at half precision."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.params import Params
from tickertone.progress import progress_bar, say
from tickertone.text.cache import Cache, text_hash
from tickertone.text.hub import find_model
from tickertone.text.portable import in_tasks
from tickertone.text.scorers import scorer_files
from tickertone.text.scorers.base import Scorer
from tickertone.workers import spread

if TYPE_CHECKING:
    from tickertone.text.encoder import Encoder

VECTORS, HASHES = "embeddings.npy", "hashes.parquet"
_CHUNK = 20_000  # texts in memory at once


@dataclass(frozen=True)
class Embeddings:
    """Row i of `vectors`, which stay on disk until they are indexed, belongs to the text of `hashes[i]`."""

    vectors: np.ndarray
    hashes: pd.Index
    manifest: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> Self:
        manifest, hashes = tables.read_manifest(folder), tables.read_table(folder / HASHES)["hash"]
        return cls(np.asarray(np.load(folder / VECTORS, mmap_mode="r", allow_pickle=False)), pd.Index(hashes), manifest)

    def rows(self, texts: pd.Series) -> np.ndarray:
        rows = self.hashes.get_indexer(texts.map(text_hash))
        if (rows < 0).any():
            raise InputError(f"{(rows < 0).sum():,} texts have no embedding. Run `dvc repro`.")
        return rows


def choose_encoder(params: Params, scorer_folder: Path) -> tuple[str, "Encoder"]:
    """Its name and itself: `embed.encoder`, else the scorer's own network, else the one `finetuned` starts from."""
    from tickertone.text.encoder import Encoder

    name, revision = params.embed.encoder, params.embed.revision
    if name is None:
        if ((own := scorer_files(scorer_folder)) / "config.json").exists():
            return f"the scorer's own network ({params.data.scorer})", Encoder(own, params.score)
        name, revision = params.fit_scorer.finetuned.base, params.fit_scorer.finetuned.revision
    return name, Encoder(find_model(name, revision), params.score)


def shared_pass(scorer: Scorer, params: Params, scorer_folder: Path) -> Cache | None:
    """The embeddings' cache, where the scorer is also the encoder and so can fill it as it scores."""
    if params.embed.encoder is None and hasattr(scorer, "on_embeddings"):
        return Cache("embeddings", choose_encoder(params, scorer_folder)[1].key)
    return None


def write_embeddings(texts: pd.Series, params: Params, scorer_folder: Path, folder: Path) -> None:
    """Fill `folder`, in the order of `texts`. What it held, from an earlier run or a remote, first seeds the cache."""
    name, encoder = choose_encoder(params, scorer_folder)
    cache, distinct = Cache("embeddings", encoder.key), texts.drop_duplicates().tolist()
    hashes = [text_hash(text) for text in distinct]
    if (folder / HASHES).exists() and tables.read_manifest(folder).get("key") == encoder.key:
        earlier = Embeddings.open(folder)
        for part in _chunks(earlier.hashes):
            store_vectors(cache, earlier.hashes[part], earlier.vectors[part])
        del earlier

    known = {hashed for part in _chunks(hashes) for hashed in cache.look_up(hashes[part])}
    new = [text for text, hashed in zip(distinct, hashes, strict=True) if hashed not in known]
    say(f"Embedding {len(new):,} texts with {name}; {len(known):,} more are in the cache.")
    if wordless := int(texts.eq("").sum()):
        say(f"{wordless:,} of {len(texts):,} rows have a score but no words, so their embeddings say nothing.")
    if new:
        with progress_bar("Embedding", total=len(new), unit="text") as bar:
            for batch, vectors in spread(_embed, (encoder, encoder.key), in_tasks(new), gpu=encoder.uses_gpu):
                store_vectors(cache, batch, vectors)
                bar.update(len(batch))

    clear_embeddings(folder, params)
    dimensions = _write_vectors(cache, hashes, folder / VECTORS)
    tables.write_table(pd.DataFrame({"hash": hashes}), folder / HASHES, data=params.data.origin)
    about = {"encoder": name, "meaning": encoder.meaning, "key": encoder.key, "dimensions": dimensions}
    tables.write_manifest({"data": params.data.origin, "texts": len(hashes), **about}, folder)


def clear_embeddings(folder: Path, params: Params) -> None:
    """The manifest goes first, so that a kill leaves nothing that would seed the cache with the wrong rows."""
    tables.write_manifest({"data": params.data.origin, "texts": 0}, folder)
    for name in (VECTORS, HASHES):
        (folder / name).unlink(missing_ok=True)


def _write_vectors(cache: Cache, hashes: Sequence[str], path: Path) -> int:
    dimensions = len(np.frombuffer(cache.look_up(hashes[:1])[hashes[0]], "<f2"))
    with path.open("wb") as file:
        header = {"descr": "<f2", "fortran_order": False, "shape": (len(hashes), dimensions)}
        np.lib.format.write_array_header_1_0(file, header)
        for part in _chunks(hashes):
            file.writelines(cache.look_up(hashes[part]).values())
    return dimensions


def _embed(shared: tuple["Encoder", str], texts: list[str]) -> Iterator[tuple[list[str], np.ndarray]]:
    """Batches of hashes and embeddings."""
    encoder, key = shared
    encoder.check_key(key)
    for positions, vectors in encoder.embedding_batches(texts):
        yield [text_hash(texts[position]) for position in positions], vectors


def store_vectors(cache: Cache, hashes: Iterable[str], vectors: np.ndarray) -> None:
    cache.store(hashes, (vector.tobytes() for vector in np.asarray(vectors, "<f2")))


def _chunks(items: Sequence[str] | pd.Index) -> list[slice]:
    return [slice(start, start + _CHUNK) for start in range(0, len(items), _CHUNK)]
