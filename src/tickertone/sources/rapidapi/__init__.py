"""News from RapidAPI. A new provider is one adapter module and one line in `PROVIDERS`."""

from importlib import import_module

from tickertone.sources.rapidapi.provider import Provider

PROVIDERS = {
    "seeking-alpha-finance": "seeking_alpha",
    "google-news22": "google_news",
    "real-time-news-data": "real_time_news",
    "real-time-finance-data": "real_time_finance",
}


def open_provider(name: str) -> Provider:
    return import_module(f"{__name__}.{PROVIDERS[name]}").PROVIDER
