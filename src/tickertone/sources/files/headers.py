"""The column names that exports use for each field, best first."""

import re
import unicodedata
from collections.abc import Iterable


def header_key(header: object) -> str:
    """`Close/Last`, `<CLOSE>` and `Close (USD)` lose their case, accents, punctuation and unit."""
    plain = unicodedata.normalize("NFKD", str(header)[:100]).casefold()
    plain = re.sub(r"(?<=\S)\s*[(\[](?!adj|%)[^)\]]*[)\]]\s*$|^\d\. ", "", plain).replace("%", "pct")
    return "".join(letter for letter in plain if letter.isalnum())


def _keys(spellings: str) -> list[str]:
    return spellings.split()


TICKER = _keys(
    "ticker symbol tickersymbol stocksymbol stockticker tickers symbols tic stock stockname code ric related company"
)
DATE = _keys("date tradedate tradingdate tradingday datetime timestamp day data datum fecha dato time")

PRICE_FIELDS = {
    "date": DATE,
    "ticker": [*TICKER, "instrument", "name"],
    "open": _keys(
        "open openprice openingprice opening otwarcie eroffn eroffnung eroffnungskurs erster ouverture apertura"
    ),
    "high": _keys("high highprice dayhigh najwyzszy hoch plushaut maximo massimo"),
    "low": _keys("low lowprice daylow najnizszy tief plusbas minimo"),
    "close": _keys(
        "close closelast closeprice closingprice closing last lastprice pxlast price "
        "zamkniecie schluss schlusskurs zuletzt cloture dernier cierre ultimo chiusura"
    ),
    "adj_close": _keys("adjclose adjustedclose closeadj closeadjusted adjcloseprice adjustedcloseprice"),
    "volume": _keys("volume vol totalvolume sharestraded pxvolume wolumen volumen"),
    "split": _keys("split splits splitcoefficient splitratio splitfactor stocksplits"),
}

TEXT_FIELDS = {
    "published_at": _keys(
        "publishedat publishedutc timepublished publisheddatetime publisheddatetimeutc postedat published publishon "
        "providerpublishtime pubdate postdate datetimeutc timestamputc datetime timestamp publisheddate publishdate "
        "publicationdate datepublished createdat createdutc created dateutc date day data datum fecha"
    ),
    "time": _keys("time timeutc publishedtime publishtime uhrzeit"),
    "arrival": _keys("arrival arrivaltime arrivedat receivedat availableat knownat firstseen"),
    "ticker": TICKER,
    "title": _keys("title headline articletitle newstitle headlines newsheadline"),
    "description": _keys("description summary snippet abstract teaser"),
    "text": _keys("fulltext text body tweet tweettext message selftext sentence news post rawcontent"),
    "article": _keys("content article articletext"),
    "score": _keys("sentimentscore vendorscore overallsentimentscore score sentiment compound polarity"),
    "id": _keys("tweetid articleid newsid id"),
}

ENGAGEMENT_FIELDS = {
    "author": _keys("author writer username screenname userscreenname user authorid userid"),
    "comments": _keys("commentnum comments numcomments commentcount commentscount replies replycount repliescount"),
    "retweets": _keys("retweetnum retweets retweetcount retweetscount reposts repostcount"),
    "likes": _keys("likenum likes likecount likescount favoritecount favorites"),
    "followers": _keys("followers followerscount followercount userfollowers userfollowerscount"),
    "counted_at": _keys("countedat scrapedat collectedat retrievedat retrievedon"),
}

LABEL_FIELDS = {"label": _keys("label sentiment sentimentlabel polarity class labels target")}

EARNINGS_FIELDS = {
    "date": [*_keys("announcementdate announcedat announced reporteddate reportdate earningsdate"), *DATE],
    "ticker": TICKER,
    "eps": _keys("reportedeps epsactual actualeps eps epsreported dilutedeps earningspershare actual"),
}

FIELDS = {*PRICE_FIELDS, *TEXT_FIELDS, *ENGAGEMENT_FIELDS, *EARNINGS_FIELDS}
_KINDS = (PRICE_FIELDS, TEXT_FIELDS, EARNINGS_FIELDS, {"label": ["label"]})
_KNOWN = {key for fields in _KINDS for keys in fields.values() for key in keys}


def known_headers(cells: Iterable[object]) -> int:
    """How many different known column names a row holds."""
    return len({header_key(cell) for cell in cells} & _KNOWN)


def find_header(rows: list[list[str]]) -> int:
    """Which of a file's first rows names the columns. Titles and export details may stand above it."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = max(set(filled) - {0}, key=lambda width: (filled.count(width), width), default=0)
    known = [known_headers(row) for row in rows]
    if max(known) >= 2:
        return known.index(max(known))
    return next(place for place, width in enumerate(filled) if width >= usual - known[place] and width)
