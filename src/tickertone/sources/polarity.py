"""What classifiers and labelled files call the three classes of sentiment."""

_WORDS = {
    **dict.fromkeys(["negative", "neg", "bearish", "very negative"], -1),
    **dict.fromkeys(["neutral", "neu"], 0),
    **dict.fromkeys(["positive", "pos", "bullish", "very positive"], 1),
}


def polarity(label: str) -> int | None:
    """-1, 0 or 1; None for a word that names no class."""
    return _WORDS.get(" ".join(label.lower().replace("_", " ").split()))
