"""StockNet (Xu and Cohen, ACL 2018; MIT licence): 88 stocks, with tweets from January 2014 to March 2016."""

import hashlib
import io
import json
import lzma
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from tickertone import tables
from tickertone.progress import progress_bar
from tickertone.sources.bars import check_bars
from tickertone.sources.base import MarketData, Source
from tickertone.sources.downloads import damaged, fetch

URL = "https://codeload.github.com/yumoxu/stocknet-dataset/tar.gz/330708b5ddc359961078bef469f43f48992fd6e4"
# Of the files that are read, since the bytes of an archive vary with whoever packed it.
DIGEST = "ff29e8332b4f09128da973b5ba620e1512be89171f55e49d3420146b287790d3"

# Upstream's `preprocessed` folders are never read: their "close" is a price change.
_WANTED = re.compile(r"StockTable|price/raw/[^/]+\.csv|tweet/raw/[^/]+/\d{4}-\d\d-\d\d")
_LEGAL_FORM = re.compile(
    r"^The |(?:\.com)?(?:,? (?:&|Inc|Incorporated|Corporation|Company|Co|Limited|Ltd|plc|p\.l\.c|L\.P|S\.A|SA/NV"
    r"|N\.V|AG|Holdings?|Group|International|Stores|Systems)\.?)+$",
    re.IGNORECASE,
)


class StockNet(Source):
    def collect(self) -> None:
        download().save(self.paths.raw, self.dataset.origin)


def download() -> MarketData:
    return read_archive(fetch(URL, "stocknet-dataset.tar.xz"))


def read_archive(path: Path) -> MarketData:
    """Parse and verify a tar archive of the upstream commit, in any compression."""
    bars, tweets, digests = [], [], {}
    try:
        for name, content in progress_bar("Reading StockNet", _wanted_files(path), unit="file"):
            digests[name] = hashlib.sha256(content).hexdigest()
            if name == "StockTable":
                names, sectors = _companies(content)
            elif name.startswith("price/"):
                bars.append(pd.read_csv(io.BytesIO(content)).assign(ticker=Path(name).stem))
            else:
                tweets += [_tweet(json.loads(line), Path(name).parent.name) for line in content.splitlines()]
    except (tarfile.TarError, lzma.LZMAError, OSError, EOFError, ValueError, KeyError) as error:
        raise damaged(path) from error
    if digest_of(digests) != DIGEST:
        raise damaged(path)

    prices = pd.concat(bars, ignore_index=True).rename(columns=lambda column: column.lower().replace(" ", "_"))
    prices, dropped = check_bars(prices.assign(date=pd.to_datetime(prices["date"])), "StockNet")
    texts = pd.DataFrame(tweets).assign(score=float("nan"))
    texts["published_at"] = pd.to_datetime(texts["published_at"].str[4:], format="%b %d %H:%M:%S %z %Y", utc=True)
    texts = texts.assign(counted_at=texts["published_at"]).sort_values(["published_at", "ticker", "text"])
    texts = tables.conform(texts, tables.TEXTS)
    return MarketData(prices, texts, names=names, sectors=sectors, notes={"prices": dropped})


def _tweet(tweet: dict[str, Any], ticker: str) -> dict[str, Any]:
    """Tweets were captured as they were posted, so only a retweet has counts: its original's, at that moment."""
    original, user = tweet.get("retweeted_status", tweet), tweet.get("user", {})
    return {
        "published_at": tweet["created_at"],
        "ticker": ticker,
        "text": tweet["text"],
        "author": user.get("id_str"),
        "retweets": original.get("retweet_count"),
        "likes": original.get("favorite_count"),
        "followers": user.get("followers_count"),
    }


def digest_of(file_digests: dict[str, str]) -> str:
    listing = "".join(f"{name} {digest}\n" for name, digest in sorted(file_digests.items()))
    return hashlib.sha256(listing.encode()).hexdigest()


def _wanted_files(path: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(path) as archive:
        for member in archive:
            name = member.name.partition("/")[2]
            if _WANTED.fullmatch(name) and (file := archive.extractfile(member)):
                yield name, file.read()


def _companies(stock_table: bytes) -> tuple[dict[str, list[str]], dict[str, str]]:
    """By ticker: names as texts write them ("Apple", not "Apple Inc."), and sectors."""
    table = pd.read_csv(io.BytesIO(stock_table), sep="\t")
    names = {}
    for symbol, company in zip(table["Symbol"], table["Company"], strict=True):
        name = _LEGAL_FORM.sub("", " ".join(company.split()))
        names[symbol.lstrip("$")] = [{"Southern": "Southern Company"}.get(name, name)]
    return names, dict(zip(names, table["Sector"], strict=True))


SOURCE = StockNet
