"""The one clock of the daily routine."""

import pandas as pd


def now() -> pd.Timestamp:
    return pd.Timestamp.now("UTC")
