import time

import pandas as pd
import pytest

from tests.sources.live.rapidapi_stand_in import KEY, RapidApi, stories
from tests.sources.live.yahoo_stand_in import random_bars, serve_yahoo
from tickertone.sources.rapidapi import gateway


@pytest.fixture(autouse=True)
def yahoo(monkeypatch):
    """Yahoo with two made-up companies. Also keeps every test here on loopback."""
    with serve_yahoo(monkeypatch) as server:
        for ticker in ("AAA", "BBB"):
            server.add(random_bars(ticker, "2023-06-01", "2024-12-31"))
        server.earnings["AAA"] = [("2024-01-25 16:00", 1.25), ("2024-04-25 16:00", -0.5)]
        yield server


@pytest.fixture(autouse=True)
def rapidapi(monkeypatch):
    """RapidAPI with a story a day on AAA, and one a week on BBB, by ticker and by name."""
    with RapidApi() as server:
        monkeypatch.setenv(gateway.PORT_VARIABLE, str(server.port))
        monkeypatch.setenv(gateway.KEY_VARIABLE, KEY)
        for query, every in (("AAA", "D"), ("Acme", "D"), ("BBB", "7D"), ("Bolt", "7D")):
            server.add(stories(query, pd.date_range("2023-12-01 15:00", "2024-12-31", freq=every)))
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the code asked to sleep, without the sleep."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.fixture
def in_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
