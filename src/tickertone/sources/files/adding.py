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
from tickertone.sources.files.block import covered_days, new_block, with_block
from tickertone.sources.files.fetching import fetch_prices_for
from tickertone.sources.files.inputs import InputFile, Inputs
from tickertone.sources.files.options import Market
from tickertone.sources.files.storing import fingerprint, store, stored_inputs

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


@dataclass(frozen=True)
class Added:
    data: MarketData
    dataset: Dataset
    test_days: int
    repeated_files: int


def add_dataset(name: str, addition: Addition) -> Added:
    """Make the dataset, or append to it. Everything is read and checked before anything is written."""
    params = load_params(PARAMS)
    existing = _existing_block(name, params)
    exchange = addition.exchange or (existing.exchange if existing else "XNYS")
    scorer = addition.scorer or (existing.scorer if existing else "finetuned")
    check_exchange(exchange)
    _check_scorer(scorer)
    folder = Paths(name).inputs
    before = stored_inputs(folder)
    inputs = _joined(before, addition)
    repeated = len(before.files) + len(addition.files) - len(inputs.files)
    if not inputs.of_kind("texts"):
        raise InputError(f"Dataset {name} needs news or posts. Pass --texts with a file or a folder.")

    counts: Counter[str] = Counter()
    earnings, texts = inputs.earnings(exchange, counts), inputs.texts(exchange, scorer == "vendor", counts)
    with tempfile.TemporaryDirectory() as scratch:
        if all(file.fetched for file in inputs.of_kind("prices")):
            named = [*(existing.names if existing else []), *addition.names]
            held = before.prices(exchange, Counter())["ticker"].unique() if before.of_kind("prices") else []
            fetched = fetch_prices_for(texts, {*named, *held}, exchange, Path(scratch))
            inputs = Inputs(market=inputs.market, files=[*(file for file in inputs.files if not file.fetched), fetched])
        data = MarketData(inputs.prices(exchange, counts), texts, earnings, notes=dict(+counts))
        days = covered_days(data, params.prepare.max_silence)

        changes: dict[str, Any] = {"exchange": exchange, "scorer": scorer, "names": _names(data, existing, addition)}
        if addition.trust_tags is not None:
            changes["trust_tags"] = addition.trust_tags
        if existing and scorer != existing.scorer:
            changes["revision"] = None
        store(inputs, folder, PARAMS, with_block(PARAMS.read_text(encoding="utf-8"), name, new_block(days), changes))
    dataset = load_params(PARAMS).datasets[name]
    return Added(data, dataset, int((days >= pd.Timestamp(dataset.sizes.first_test)).sum()), repeated)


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


def _joined(before: Inputs, addition: Addition) -> Inputs:
    """A file that is added again keeps its place, and takes the options that are given anew."""
    files = {(file.kind, file.sha256, file.reading.sheet, file.reading.named_for): file for file in before.files}
    for file in addition.files:
        file = file.model_copy(update={"sha256": fingerprint(file.path)})
        key = (file.kind, file.sha256, file.reading.sheet, file.reading.named_for)
        if key in files:
            reading = files[key].reading.model_copy(update=file.reading.model_dump(exclude_unset=True))
            file = files[key].model_copy(update={"reading": reading})
        files[key] = file
    splits = {(split.ticker, split.date): split for split in (*before.market.splits, *addition.market.splits)}
    aliases = before.market.aliases | addition.market.aliases
    for _ in aliases:  # a ticker that was renamed twice
        aliases = {old: aliases.get(new, new) for old, new in aliases.items()}
    return Inputs(market=Market(aliases=aliases, splits=list(splits.values())), files=list(files.values()))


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
