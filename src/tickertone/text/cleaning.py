"""Text as the scorers see it, and the key under which two texts count as copies."""

import html
import re
import unicodedata

import ftfy

MAX_CHARACTERS = 5_000  # far more than any scorer reads

_TAG = re.compile(r"<(script|style)\b.*?</\1>|</?[a-z][a-z0-9]*(?:\s+[\w:-]+=[^<>]*)?\s*/?>", re.DOTALL)
_LINK = re.compile(r"(?:https?://|www\.|pic\.twitter\.com/)\S*|\bhtt?p?s?:?/?…")
_RETWEET = re.compile(r"^(?:RT @\w+:?\s*)+")
_WORD_OR_SIGN = re.compile(r"\w+|[+-](?=[$\d])|[\U0001f300-\U0001faff]")


def clean(text: str) -> str:
    """Repair the encoding and remove markup, links and the retweet prefix."""
    text = html.unescape(_TAG.sub(" ", text[: 4 * MAX_CHARACTERS]))
    if not text.isascii():
        text = ftfy.fix_text(text)
    text = unicodedata.normalize("NFKC", _LINK.sub(" ", text))
    return _RETWEET.sub("", " ".join(text.split()))[:MAX_CHARACTERS]


def copy_key(cleaned: str) -> str:
    """Equal for texts that differ only in case or punctuation. Signs and emoji stay: +5% is not -5%."""
    return " ".join(_WORD_OR_SIGN.findall(cleaned.casefold()))
