"""Inputs made from text. Their names all start with `TEXT`, and each is known at its day's decision time."""

import numpy as np
import pandas as pd

from tickertone.features.table import CONTEXT
from tickertone.params import Decision

TEXT = "text_"
_USUAL_HALF_LIFE = 20  # trading days


def text_features(general: pd.DataFrame, overnight: pd.DataFrame, decision: Decision) -> pd.DataFrame:
    """Indexed by date and ticker, from the two daily sentiment tables."""
    general, overnight = (table.set_index(["date", "ticker"]) for table in (general, overnight))
    features = {"tone": general["score"], "evidence": evidence(general), "count": np.log1p(general["count"])}
    if decision == "open":
        features["overnight_evidence"] = evidence(overnight)
    return pd.DataFrame(features).add_prefix(TEXT)


def opening_features(general: pd.DataFrame, overnight: pd.DataFrame) -> pd.DataFrame:
    """Two more for a decision at the open: the night's latest tone, and its tone times how unusually much was said."""
    general, overnight = (table.set_index(["date", "ticker"]) for table in (general, overnight))
    amount = np.log1p(general["count"])
    usual = amount.groupby("ticker").transform(lambda days: days.ewm(halflife=_USUAL_HALF_LIFE).mean())
    features = {"recent_evidence": overnight["recent"], "unusual_evidence": evidence(overnight) * (amount - usual)}
    return pd.DataFrame(features).add_prefix(TEXT)


def only_the_count(features: pd.DataFrame) -> pd.DataFrame:
    """How much was said, and nothing of what. Unlike the inputs above, it is for models that read texts too."""
    return features[[f"{TEXT}count"]].add_prefix(CONTEXT)


def evidence(daily: pd.DataFrame) -> pd.Series:
    """Fresh tone, weighted by its precision: four texts that agree count twice as much as one."""
    return daily["score"] * np.sqrt(daily["count"])
