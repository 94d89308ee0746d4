"""`tickertone add`: check a user's files, then make them a DVC-tracked dataset."""

import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from tickertone.calendar import check_exchange
from tickertone.errors import InputError
from tickertone.params import DATASET_NAME, Dataset, Params, load_params
from tickertone.paths import Paths
from tickertone.sources.base import MarketData
from tickertone.sources.companies import KNOWN_NAMES
from tickertone.sources.files.block import LOOKBACK, covered_days, new_block, sample_days, with_block
from tickertone.sources.files.fetching import fetch_prices_for
from tickertone.sources.files.inputs import InputFile, Inputs, exchange_zone
from tickertone.sources.files.options import Market
from tickertone.sources.files.prices import read_bars
from tickertone.sources.files.restating import check_eps_follows
from tickertone.sources.files.storing import fingerprint, store, stored_inputs
from tickertone.sources.files.tickers import renamed
from tickertone.sources.files.versions import superseded

PARAMS = Path("params.yaml")


@dataclass(frozen=True)
class Addition:
    """What one call of `add` brings. None leaves a setting as it is."""

    files: list[InputFile]
    market: Market = field(default_factory=Market)
    names: dict[str, list[str]] = field(default_factory=dict)
    exchange: str | None = None
    scorer: str | None = None
    trust_tags: bool | None = None
    replace: bool = False
    remove: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Added:
    data: MarketData
    dataset: Dataset
    samples: pd.DataFrame  # from `sample_days`
    files: dict[str, int]  # how many were not simply appended, by reason


def add_dataset(name: str, addition: Addition) -> Added:
    """Make the dataset, or append to it. Everything is read and checked before anything is written."""
    params = load_params(PARAMS)
    existing = _existing_block(name, params)
    exchange = addition.exchange or (existing.exchange if existing else "XNYS")
    scorer = addition.scorer or (existing.scorer if existing else "finetuned")
    check_exchange(exchange)
    _check_scorer(scorer)
    folder = Paths(name).inputs
    before, zone = stored_inputs(folder, without=addition.remove), exchange_zone(exchange)
    added = [file.model_copy(update={"sha256": fingerprint(file.path)}) for file in addition.files]
    swaps = superseded(before.files, added, addition.replace, zone, scorer == "vendor")
    files = _joined(before.files, added, swaps)
    if addition.remove or swaps:
        before = Inputs(market=_without_lost_splits(before.market, files, zone), files=before.files)
    inputs = Inputs(market=_merged(before.market, addition.market), files=files)
    fates = {
        "files that the dataset already held": len(before.files) - len(swaps) + len(added) - len(files),
        "files replaced": len(swaps),
        "files removed": len(addition.remove),
    }
    if not inputs.of_kind("texts"):
        raise InputError(f"Dataset {name} needs news or posts. Pass --texts with a file or a folder.")

    counts: Counter[str] = Counter()
    texts = inputs.texts(exchange, scorer == "vendor", counts)
    with tempfile.TemporaryDirectory() as scratch:
        wanted = None
        if all(file.fetched for file in inputs.of_kind("prices")):
            held = before.prices(exchange, Counter())["ticker"].unique() if before.of_kind("prices") else []
            wanted = {*(existing.names if existing else []), *addition.names, *held}
        elif any(file.fetched for file in files) and any(file.kind == "earnings" for file in added):
            # EPS on today's basis needs Yahoo's prices of today.
            wanted = set(pd.read_parquet(next(file.path for file in files if file.fetched))["ticker"])
        if wanted is not None:
            fetched = fetch_prices_for(texts, wanted, exchange, Path(scratch))
            inputs = Inputs(market=inputs.market, files=[*(file for file in inputs.files if not file.fetched), fetched])
        prices, earnings = inputs.prices_and_earnings(exchange, counts)
        check_eps_follows(_not_given_anew(folder, files, added), prices, earnings, exchange, name)
        data = MarketData(prices, texts, earnings, notes=dict(+counts))
        days = covered_days(data, params.prepare.max_silence)
        samples = sample_days(data, days, existing.sizes.lookback if existing else LOOKBACK)
        if samples["date"].nunique() > 1:  # else the dataset is only a beginning, to be appended to
            days = pd.DatetimeIndex(samples["date"].unique()).sort_values()

        changes: dict[str, Any] = {"exchange": exchange, "scorer": scorer, "names": _names(data, existing, addition)}
        if addition.trust_tags is not None:
            changes["trust_tags"] = addition.trust_tags
        if existing and scorer != existing.scorer:
            changes["revision"] = None
        defaults = new_block(days, len(samples))
        store(inputs, folder, PARAMS, with_block(PARAMS.read_text(encoding="utf-8"), name, defaults, changes))
    return Added(data, load_params(PARAMS).datasets[name], samples, fates)


def _not_given_anew(folder: Path, kept: list[InputFile], added: list[InputFile]) -> Inputs:
    """The stored dataset, less the earnings files that this call brings again, replaces or removes."""
    stored = Inputs.load(folder) if (folder / "manifest.json").exists() else Inputs()
    untouched = {file.identity for file in kept} - {file.identity for file in added}
    files = [file for file in stored.files if file.kind != "earnings" or file.identity in untouched]
    return Inputs(market=stored.market, files=[file for file in files if file.path.exists()])


def _existing_block(name: str, params: Params) -> Dataset | None:
    if (
        not re.fullmatch(DATASET_NAME, name)
        or len(name) > 64
        or name.lower() in ("true", "false", "null", "nan", "inf")
    ):
        raise InputError(f"{name!r} cannot name a dataset. Use a word of letters, digits, _ and -, such as my_news.")
    if not Path(".dvc").is_dir():
        raise InputError("This folder is not a DVC project. Run this from the root of a tickertone study.")
    for other, block in params.datasets.items():
        if other.lower() == name.lower() and (other != name or block.source != "files"):
            live = "a live preset" if block.source == "live" else f"a dataset with source {block.source}"
            raise InputError(f"{other} is already {live} in params.yaml. Choose another name, such as {name}_files.")
    return params.datasets.get(name)


def _check_scorer(scorer: str) -> None:
    built_in = scorer in ("finetuned", "svm", "vendor")
    if "${" in scorer or not (built_in or Path(scorer).is_dir() or re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", scorer)):
        raise InputError(
            f"Unknown scorer {scorer!r}. Use finetuned, svm, vendor, a hub id such as ProsusAI/finbert, "
            "or the folder of a model."
        )


def _joined(held: list[InputFile], added: list[InputFile], swaps: dict[Path, InputFile]) -> list[InputFile]:
    """A file that is added again or replaces another keeps its place, and its options unless they are given anew."""
    files = {}
    for old in held:
        file = swaps.get(old.path, old)
        files[file.identity] = file.model_copy(update={"reading": old.reading})
    for file in added:
        if same := files.get(file.identity):
            files[file.identity] = same.model_copy(update={"reading": same.reading_with(file)})
        else:
            files[file.identity] = file
    return list(files.values())


def _merged(before: Market, added: Market) -> Market:
    splits = {(split.ticker, split.date): split for split in (*before.splits, *added.splits)}
    aliases = before.aliases | added.aliases
    for _ in aliases:  # a ticker that was renamed twice
        aliases = {old: aliases.get(new, new) for old, new in aliases.items()}
    return Market(aliases=aliases, splits=list(splits.values()))


def _without_lost_splits(market: Market, files: list[InputFile], zone: str) -> Market:
    """A stored --split goes with the bar that it names."""
    bars: set[tuple[str, pd.Timestamp]] = set()
    for file in files:
        if market.splits and file.kind == "prices":
            table = read_bars(file.path, file.reading, zone, Counter())
            bars.update(zip(renamed(table["ticker"], market.aliases), table["date"], strict=True))
    splits = [it for it in market.splits if (market.aliases.get(it.ticker, it.ticker), pd.Timestamp(it.date)) in bars]
    return Market(aliases=market.aliases, splits=splits)


def _names(data: MarketData, existing: Dataset | None, addition: Addition) -> dict[str, list[str]]:
    """The entries of `names` that are new or changed."""
    tickers = sorted(data.prices["ticker"].unique())
    if strangers := [ticker for ticker in addition.names if ticker not in tickers]:
        raise InputError(f"--name names {strangers[0]}, which has no prices. They hold {', '.join(tickers[:20])}.")
    written = existing.names if existing else {}
    names = {}
    for ticker in tickers:
        known = written.get(ticker, KNOWN_NAMES.get(ticker, []))
        listed = [*known, *addition.names.get(ticker, [])]
        # An old ticker as the only name would stop tags from linking, and a single letter names nobody.
        former = [old for old, new in addition.market.aliases.items() if new == ticker and listed and len(old) > 1]
        names[ticker] = list(dict.fromkeys([*listed, *former]))
    return {ticker: listed for ticker, listed in names.items() if listed != written.get(ticker, [])}
