"""What the contests share: texts, params and a clock."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from measuring import PROJECT

from tickertone.params import Params, load_params


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def params(**changes: object) -> Params:
    return load_params(PROJECT / "params.yaml").model_copy(update=changes)


def use_an_empty_cache() -> None:
    os.environ["TICKERTONE_CACHE"] = f"cache-{os.getpid()}"


def tweets(count: int) -> list[str]:
    """Distinct StockNet tweets as scorers get them, if `TICKERTONE_MIRROR` has the archive; else simulated texts."""
    if not (saved := Path("tweets.json")).exists():
        from tickertone.sources.simulated.texts import labelled_texts
        from tickertone.sources.stocknet import read_archive
        from tickertone.text.cleaning import clean

        archive = Path(os.environ.get("TICKERTONE_MIRROR", "."), "stocknet-dataset.tar.xz")
        texts = (read_archive(archive).texts if archive.exists() else labelled_texts(20_000, seed=5))["text"]
        saved.write_text(json.dumps(texts.sample(20_000, random_state=7).map(clean).drop_duplicates().tolist()))
    return json.loads(saved.read_text())[:count]


def rate(count: int, read: Callable[[list[str]], object]) -> dict[str, float]:
    """Of `read` on that many tweets, after a few others have warmed it up."""
    texts = tweets(count + 8)
    read(texts[count:])
    seconds = timed(lambda: read(texts[:count]))
    return {"s": seconds, "texts/s": count / seconds}
