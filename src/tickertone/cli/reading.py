"""The options that say how to read a file, shared by `add` and `convert`."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import click

from tickertone.errors import InputError
from tickertone.progress import say

if TYPE_CHECKING:
    from tickertone.sources.files.options import Market, Reading, Split

Command = Callable[..., None]

ANY_FILE = [
    click.option("--ticker", metavar="T", help="The ticker of a file that has no ticker column."),
    click.option("--column", "columns", multiple=True, metavar="FIELD=HEADER", help="Which column holds a field."),
    click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/2024."),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, for 1.234 or 1,234."),
    click.option("--alias", "aliases", multiple=True, metavar="OLD=NEW", help="A ticker that was renamed."),
    click.option("--exchange", metavar="CODE", help="The exchange's calendar.  [default: XNYS]"),
]
PRICE_FILE = [
    click.option("--split", "splits", multiple=True, metavar="T:DATE:RATIO", help="A split; ratio 1 for a real move."),
    click.option("--adjusted", is_flag=True, help="The prices hide no split: every large move is real."),
    click.option("--keep-last", is_flag=True, help="Where repeated rows disagree, take the later one."),
]
TEXT_FILE = [
    click.option("--timezone", metavar="ZONE", help="The zone of times that have none, such as America/New_York."),
    click.option("--delay", metavar="TIME", help="How long a text takes to reach you, such as 90s, 15min or 1h."),
]
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def parse_reading(options: Mapping[str, Any]) -> Reading:
    from tickertone.sources.files.headers import FIELDS
    from tickertone.sources.files.options import Reading
    from tickertone.sources.files.stamps import check_zone

    given = {name: options[name] for name in Reading.model_fields if options.get(name)}
    if "ticker" in given:
        given["ticker"] = parse_ticker(given["ticker"])
    if "timezone" in given:
        check_zone(given["timezone"])
    if "columns" in given:
        pairs = (parse_pair(pair, "--column close=Kurs") for pair in given["columns"])
        given["columns"] = {name.lower(): header for name, header in pairs}
        if unknown := given["columns"].keys() - FIELDS:
            raise InputError(
                f"--column has no field {min(unknown)!r}. Write FIELD=HEADER with {', '.join(sorted(FIELDS))}."
            )
    if options.get("delay"):
        given["delay_seconds"] = _parse_delay(options["delay"])
    return Reading(**given)


def parse_market(options: Mapping[str, Any]) -> Market:
    from tickertone.sources.files.options import Market

    pairs = (parse_pair(pair, "--alias FB=META") for pair in options["aliases"])
    aliases = {parse_ticker(old): parse_ticker(new) for old, new in pairs}
    return Market(aliases=aliases, splits=[_parse_split(split) for split in options.get("splits", ())])


def parse_pair(pair: str, example: str) -> tuple[str, str]:
    left, equals, right = pair.partition("=")
    if not (left.strip() and equals):
        raise InputError(f"{pair!r} needs an equals sign, as in {example}.")
    return left.strip(), right.strip()


def parse_ticker(spelling: str) -> str:
    from tickertone.sources.files.tickers import TICKER, to_ticker

    if not re.fullmatch(TICKER, ticker := to_ticker(spelling)):
        raise InputError(f"{spelling!r} is not a ticker. Write it like NVDA, BRK.B or 0700.HK.")
    return ticker


def say_counts(counts: Mapping[str, int]) -> None:
    for reason, count in counts.items():
        if count:
            say(f"{count:>9,} {reason}")


def _parse_delay(delay: str) -> float:
    match = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)", delay.lower())
    if not match or float(match[1]) * _SECONDS[match[2][0]] > 366 * _SECONDS["d"]:
        raise InputError(f"--delay {delay} is not a time from zero to a year. Write it like 90s, 15min, 1h or 1d.")
    return float(match[1]) * _SECONDS[match[2][0]]


def _parse_split(split: str) -> Split:
    from tickertone.sources.files.options import Split

    try:
        ticker, date, shares = split.split(":", 2)
        ratio = float(Fraction(shares.replace(":", "/")))
        if ratio > 0:
            return Split(ticker=parse_ticker(ticker), date=datetime.date.fromisoformat(date), ratio=ratio)
    except (ValueError, ArithmeticError):
        pass
    raise InputError(
        f"--split {split} is not TICKER:DATE:RATIO. Write it like NVDA:2024-06-10:10 or GE:2021-08-02:1/8."
    )
