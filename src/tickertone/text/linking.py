"""Which companies a text names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

_WORD = re.compile(r"\w+|&")
_SYMBOL = re.compile(
    r"(?P<mark>\$|\(?\b(?:NYSE|NASDAQ|Nasdaq|AMEX): ?|\()?(?<![\w@])(?P<symbol>[A-Za-z0-9]+(?:[.&-][A-Za-z0-9]+)*)"
)
# Words that are also tickers, and so name a company only when marked as a symbol or tagged by the source.
_COMMON_CAPITALS = {
    "AI", "ALL", "AM", "AN", "ARE", "AT", "BE", "BIG", "BY", "CAN", "CEO", "DD", "EU", "EV", "FOR", "GO", "HAS", "HD",
    "IT", "KEY", "LOW", "MA", "NA", "NEW", "NOW", "ON", "ONE", "OR", "OUT", "PC", "PM", "PPL", "SEE", "SO", "TM",
    "TRUE", "TV", "UK", "UN", "UP", "US", "USA", "WELL",
}  # fmt: skip
# Names that are also words, and so need their capital letter.
_COMMON_WORDS = {
    "alphabet", "apple", "arm", "block", "caterpillar", "chevron", "coach", "gap", "intel", "meta", "micron", "next",
    "oracle", "orange", "sea", "shell", "snap", "square", "target", "total", "visa", "zoom",
}  # fmt: skip


class Linker:
    """Finds cashtags in any case, names and aliases as whole words, and bare tickers as upper-case words."""

    def __init__(self, tickers: Iterable[str], names: Mapping[str, Sequence[str]]) -> None:
        self._symbols = {_canonical(ticker): ticker for ticker in tickers}
        self._named: set[str] = set()
        self._phrases: dict[str, list[tuple[list[str], list[str], str]]] = defaultdict(list)
        for ticker in self._symbols.values():
            for name in names.get(ticker, ()):
                if words := _WORD.findall(name):
                    folded = [word.casefold() for word in words]
                    self._phrases[folded[0]].append((folded, words, ticker))
                    self._named.add(ticker)

    def tagged(self, tag: str) -> str | None:
        """The study's ticker that a source's tag stands for."""
        return self._symbols.get(_canonical(tag))

    def link(self, text: str, tag: str = "") -> list[str]:
        """The tickers that `text` names. Its tag counts by itself only for a ticker that has no known name."""
        tagged = self.tagged(tag)
        found = {*self._by_symbol(text, tagged), *self._by_name(text)}
        if tagged and tagged not in self._named:
            found.add(tagged)
        return sorted(found)

    def _by_symbol(self, text: str, tagged: str | None) -> Iterable[str]:
        for match in _SYMBOL.finditer(text):
            mark, symbol = match.groups()
            if (ticker := self.tagged(symbol)) is None:
                symbol = re.split(r"[.-](?=[A-Za-z]{2})", symbol)[0]  # as in "AMD-based"
                if (ticker := self.tagged(symbol)) is None:
                    continue
            if mark == "$":
                named = not symbol.isdigit()
            else:
                ambiguous = len(symbol) == 1 or symbol in _COMMON_CAPITALS
                settled = mark not in (None, "(") or (ticker == tagged and (mark == "(" or len(symbol) > 1))
                named = symbol.isupper() and (settled or not ambiguous)
            if named:
                yield ticker

    def _by_name(self, text: str) -> Iterable[str]:
        words = _WORD.findall(text)
        folded = [word.casefold() for word in words]
        for start, first in enumerate(folded):
            for phrase, as_written, ticker in self._phrases.get(first, ()):
                if folded[start : start + len(phrase)] == phrase and _case_fits(words[start], as_written):
                    yield ticker


def _case_fits(word: str, name: list[str]) -> bool:
    if len(name) > 1:
        return True
    if name[0].isupper() and len(name[0]) <= 5:  # an abbreviation, such as AMD or TOTAL
        return word == name[0]
    return not (word.islower() and word in _COMMON_WORDS)


def _canonical(symbol: str) -> str:
    """BRK.B and BRK-B are one ticker."""
    return symbol.upper().replace("-", ".")
