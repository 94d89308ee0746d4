"""Texts that report a move of a price. What they say has already happened, so it cannot be traded."""

import pandas as pd

_ENDING = "(?:e|s|es|ed|ing)?"
# Verbs that, in financial text, are mostly said of prices; and words that count only beside a price or a percentage.
_SHARP = {
    1: f"(?:soar|surg|rall[yi]|skyrocket|spik|popp?|jump){_ENDING}",
    -1: f"(?:plung|tumbl|plummet|slump|tank|s[aiu]nk|slid|crater|sell-?off|sells off|sold off){_ENDING}",
}
_PLAIN = {
    1: f"(?:ris|gain|climb|rebound|bounc){_ENDING}|rose|risen|advances|up|higher",
    -1: f"(?:fall|dropp?|dipp?|slipp?|declin|crash|div|retreat){_ENDING}|fell|fallen|down|lower",
}
_BY_PERCENT = {1: "adds|added", -1: "sheds|shed|loses|lost|off"}
_HEADLINE = {  # as in "Acme falls after earnings"
    1: "rises|rose|gains|gained|climbs|climbed|rebounds|rebounded|bounces|advances"
    "|(?:ticks|edges|inches|moves) (?:up|higher)",
    -1: "falls|fell|drops|dropped|dips|dipped|slips|slipped|declines|crashes|dives|retreats"
    "|(?:ticks|edges|inches|moves) (?:down|lower)",
}
_CAUSE = r"(?:even )?(?:on|after|as|amid|despite|following|ahead of|to|today|again)\b"
_SIGN = {1: r"\+", -1: "[-\N{MINUS SIGN}]"}
_PRICE = r"(?:\b(?:stocks?|shares?|futures|dow|nasdaq|trad(?:es|ed|ing)|clos(?:es|ed)|gap(?:s|ped|ping)?)|\$[a-z]+)"
_PERCENT = r"\d[\d.,]*\s?(?:%|percent|pct)"
_NEAR = r"[^\w$]+(?:\w+[^\w$]+){0,2}"  # up to two words between, and no cashtag
_OUTSIDE_HOURS = (
    r"\b(?:pre-?\s?(?:market|mkt)|after[- ]?(?:hours?|market|mkt)|(?:late|extended|early) trad(?:e|ing)|movers"
    r"|gainers|losers)\b"
)


def reports_move(texts: pd.Series) -> pd.Series:
    """By English phrases, so "sales rose 5%" counts too, and an unusual wording does not."""
    return texts.str.contains("|".join([move_pattern(1), move_pattern(-1), _OUTSIDE_HOURS]), case=False)


def move_pattern(direction: int) -> str:
    """A regular expression for a rise (1) or a fall (-1)."""
    sharp, plain = _SHARP[direction], _PLAIN[direction]
    return "|".join(
        [
            rf"(?:^|[^\w$])(?:{sharp})\b",
            rf"{_PRICE}{_NEAR}(?:{plain})\b",
            rf"\b(?:{plain}|{_BY_PERCENT[direction]}){_NEAR}{_PERCENT}",
            rf"\b(?:{_HEADLINE[direction]}) {_CAUSE}",
            rf"(?:^|[\s(]){_SIGN[direction]}{_PERCENT}",
        ]
    )
