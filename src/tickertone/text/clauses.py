"""A text cut into clauses, each with the companies and topics that it is about. Rules only: nothing is fitted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import spacy
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span

from tickertone.text.linking import Linker

_CONTRASTS = ("while", "whilst", "whereas", "but", "although", "though", "however", "meanwhile", "even as")
_DIVIDERS = {";", "|"}
# These also join the names in a list, so they cut only between one company's news and another's.
_JOINTS = {",", "and", "as", "-", "\N{EN DASH}", "\N{EM DASH}", "%"}
_ENDS_NEWS = re.compile(r"[a-z]+|[+-]?[\d.]+%")
_CONTINUES_LIST = {"stock", "stocks", "shares", "such", "well", "inc", "corp", "rival", "rivals", "peers"}
_NAME_TOKENS = 3  # after a joint, within which the next company must be named


@dataclass(frozen=True)
class Clause:
    text: str
    tickers: frozenset[str]
    topics: frozenset[str]


class ClauseSplitter:
    def __init__(self, linker: Linker, keywords: Mapping[str, Sequence[str]]) -> None:
        self._linker = linker
        self._english = spacy.blank("en")
        self._english.tokenizer.add_special_case("Vs.", [{"ORTH": "Vs."}])  # common in headlines; ends no sentence
        self._english.add_pipe("sentencizer")
        self._contrasts, self._any_case, self._capitals = (
            PhraseMatcher(self._english.vocab, attr=attribute) for attribute in ("LOWER", "LOWER", "ORTH")
        )
        self._contrasts.add("contrast", [self._english.make_doc(words) for words in _CONTRASTS])
        for topic, phrases in keywords.items():
            for phrase in phrases:
                matcher = self._capitals if phrase.isupper() else self._any_case  # AI, but not the "ai" of "ain't"
                matcher.add(topic, [self._english.make_doc(space.join(phrase.split())) for space in " -"])

    def split(self, text: str) -> list[Clause]:
        """A clause that names no company belongs to those named last or, at the start, to those named first."""
        doc = self._english(text)
        keywords = [*self._any_case(doc, as_spans=True), *self._capitals(doc, as_spans=True)]
        clauses = []
        for span in self._spans(doc):
            topics = frozenset(keyword.label_ for keyword in keywords if span.start <= keyword.start < span.end)
            clauses.append(Clause(words := span.text, self._named(words), topics))

        subject = next((clause.tickers for clause in clauses if clause.tickers), frozenset[str]())
        for position, clause in enumerate(clauses):
            subject = clause.tickers or subject
            clauses[position] = replace(clause, tickers=subject)
        return clauses

    def _spans(self, doc: Doc) -> Iterator[Span]:
        cuts = {0, len(doc)}
        cuts.update(_with_opening_mark(doc, sentence.start) for sentence in doc.sents)
        cuts.update(start for _, start, _ in self._contrasts(doc))
        cuts.update(token.i + 1 for token in doc if token.text in _DIVIDERS)
        for start, end in pairwise(sorted(cuts)):
            for joint in doc[start + 1 : end]:
                if joint.lower_ in _JOINTS and self._changes_subject(doc[start : joint.i], doc[joint.i : end]):
                    cut = joint.i + joint.is_punct
                    yield doc[start:cut]
                    start = cut
            yield doc[start:end]

    def _changes_subject(self, before: Span, rest: Span) -> bool:
        """True of "AMD rises" and ", Intel falls"; false of "AMD" and "and Intel rise". `rest` starts at the joint."""
        last_word = before.text.rstrip(", ").rpartition(" ")[2]
        if rest.text.startswith("% $"):  # "$AMD +5% $INTC -3%"
            last_word += "%"
        elif rest[0].text in "%-" and not rest.text.startswith("- "):  # "a 5% Intel stake", "ex-Intel"
            return False
        word = last_word.lower() if rest[0].lower_ == "as" else last_word  # "as" cuts in title case too
        if not _ENDS_NEWS.fullmatch(word) or word in _CONTINUES_LIST or self._named(last_word):
            return False
        following = self._named(rest[1 : 1 + _NAME_TOKENS].text)
        return bool(following and (earlier := self._named(before.text)) and following.isdisjoint(earlier))

    def _named(self, words: str) -> frozenset[str]:
        return frozenset(self._linker.link(words))


def _with_opening_mark(doc: Doc, start: int) -> int:
    """The sentencizer leaves the bracket, quote or # that opens a sentence with the sentence before."""
    touches_a_mark = start > 1 and doc[start - 1].is_punct and not doc[start - 1].whitespace_
    return start - 1 if touches_a_mark and doc[start - 2].whitespace_ else start
