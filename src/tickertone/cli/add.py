"""`tickertone add`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tickertone.cli.reading import (
    ANY_FILE,
    PRICE_FILE,
    TEXT_FILE,
    parse_market,
    parse_pair,
    parse_reading,
    parse_ticker,
    with_options,
)
from tickertone.errors import InputError

if TYPE_CHECKING:
    from tickertone.sources.files.adding import Added

_PATH = click.Path(exists=True, path_type=Path)
_FEWEST_TEST_DAYS = 60


@click.command()
@click.argument("name")
@click.option("--prices", multiple=True, type=_PATH, help="Daily bars: a file or a folder. Without any, Yahoo's.")
@click.option("--texts", multiple=True, type=_PATH, help="News or posts: a file or a folder.")
@click.option("--earnings", multiple=True, type=_PATH, help="EPS by announcement date: a file or a folder.")
@click.option("--eps-basis", type=click.Choice(["reported", "adjusted"]), help="Whether EPS allows for later splits.")
@click.option("--name", "names", multiple=True, metavar="TICKER=NAME", help="What texts call a company.")
@click.option("--scorer", metavar="NAME", help="finetuned (default), accurate, svm, vendor, a hub id or a folder.")
@click.option("--trust-tags/--no-trust-tags", default=None, help="Link texts by their ticker tags alone.")
@click.option("--replace", is_flag=True, help="Swap the dataset's files of the same names for these.")
@click.option("--remove", multiple=True, metavar="FILE", type=click.Path(path_type=Path), help="Take a file out.")
@with_options(*ANY_FILE, *PRICE_FILE, *TEXT_FILE)
def add(name: str, names: tuple[str, ...], **options: Any) -> None:
    """Copy your own files into the DVC-tracked dataset NAME. Run it again to append.

    Options that take a path or a pair may be repeated. Reading options hold for all files of one call.
    """
    from tickertone.sources.files.adding import Addition, add_dataset
    from tickertone.sources.files.inputs import find_files

    reading = parse_reading(options)
    files = [
        *(file for path in options["prices"] for file in find_files("prices", path, reading)),
        *(file for path in options["texts"] for file in find_files("texts", path, reading)),
        *(file for path in options["earnings"] for file in find_files("earnings", path, reading)),
    ]
    settings = {key: options[key] for key in ("exchange", "scorer", "trust_tags", "replace", "remove")}
    addition = Addition(files, parse_market(options), _parse_names(names), **settings)
    _report(name, add_dataset(name, addition))


def _parse_names(pairs: tuple[str, ...]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for pair in pairs:
        ticker, name = parse_pair(pair, "--name NVDA=Nvidia")
        if not name or "${" in name or not name.isprintable():
            raise InputError(f"--name {pair!r} needs a name on one line, without ${{, as in --name NVDA=Nvidia.")
        names.setdefault(parse_ticker(ticker), []).append(name)
    return names


def _report(name: str, added: Added) -> None:
    from tickertone.progress import some

    data, dataset = added.data, added.dataset
    tickers = list(data.prices["ticker"].unique())
    lines = [f"Dataset {name}: {some(tickers)}"]
    spans = {"bars": data.prices["date"], "texts": data.texts["published_at"], "earnings": data.earnings["date"]}
    for what, dates in spans.items():
        if len(dates):
            lines.append(f"{len(dates):>9,} {what}, {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}")
    notes = data.notes | added.files
    lines += [f"{count:>9,} {reason}" for reason, count in notes.items() if count]

    tags = set(data.texts["ticker"].dropna().unique())
    priced = {ticker.replace("-", ".") for ticker in tickers}
    if unpriced := sorted(tag for tag in tags if tag.replace("-", ".") not in priced):
        lines.append(f"Tags without prices: {some(unpriced)}. If one was renamed, pass --alias OLD=NEW.")
    if not dataset.trust_tags and (unnamed := [ticker for ticker in tickers if not dataset.names.get(ticker)]):
        lines.append(
            f"No name is known for {some(unnamed)}, so tags link their texts. Add one with --name TICKER=Name."
        )
    test_days = _count_test_days(added)
    lines.append(f"Testing starts on {dataset.sizes.first_test} and covers {test_days:,} trading days.")
    if test_days < _FEWEST_TEST_DAYS:
        lines.append(f"A verdict needs {_FEWEST_TEST_DAYS} test days: add a longer period of prices and text.")
    click.echo("\n".join([*lines, f"Next: dvc exp run -S dataset={name}"]))


def _count_test_days(added: Added) -> int:
    """The days that the run will test: those of the folds that have enough history."""
    from tickertone.features.folds import FINAL, study_folds, with_history

    dataset, samples = added.dataset, added.samples
    if dataset.end:
        samples = samples[samples["label_end"].dt.date <= dataset.end]
    if dataset.start:
        samples = samples[samples["date"].dt.date >= dataset.start]
    count = 0
    for name, fold in study_folds(samples, dataset.exchange, dataset.sizes).items():
        train, *others = fold.split(samples)
        eligible = with_history(train, dataset.sizes.min_history)
        validation, test = (part[part["ticker"].isin(eligible)] for part in others)
        if name != FINAL and not validation.empty:
            count += test["date"].nunique()
    return count
