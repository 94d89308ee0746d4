"""Notes and progress bars. Both go to standard error, so that standard output can be piped."""

import sys
from collections.abc import Iterable, Sequence

import click
from tqdm import tqdm


def say(message: str) -> None:
    click.echo(message, err=True)


def some(names: Sequence[str], most: int = 12) -> str:
    """The first names of a list that may be long."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def progress_bar(description: str, items: Iterable | None = None, total: int | None = None, unit: str = "it") -> tqdm:
    """A bar on a terminal; in a log, one line every 15 seconds."""
    pause = 0.2 if sys.stderr.isatty() else 15
    return tqdm(items, desc=description, total=total, unit=unit, mininterval=pause, maxinterval=60, delay=pause)
