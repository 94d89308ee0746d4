"""RapidAPI's gateway and its four news providers on loopback."""

import pandas as pd

from tests.sources.live.server import Answer, StandIn

KEY = "k3y0f-the-stand-in"


def stories(query, times):
    """One made-up article for each time."""
    times = pd.to_datetime(list(times), utc=True)
    names = [f"{query}-{time:%Y%m%d%H%M%S}" for time in times]
    words = {"title": [f"{query} story {name}" for name in names], "description": "More on it."}
    return pd.DataFrame({"query": query, "time": times, "url": [f"https://example.com/{it}" for it in names], **words})


class RapidApi(StandIn):
    def __init__(self):
        super().__init__()
        self.articles = stories("", [])  # a table like `stories`
        self.interfere = lambda call: None  # may give an `Answer` that replaces the right one
        self.quota = None  # requests left; below zero they are billed as overage
        self.deepest_page = 1000
        self.gives_meta = False
        self.honours_dates = True
        self.last_day_counts = True
        self.zone = "America/New_York"  # of the days that are asked for

    def add(self, *tables):
        self.articles = pd.concat([self.articles, *tables], ignore_index=True)

    def repeated_calls(self):
        asked = [(call.headers["x-rapidapi-host"], call.path, *sorted(call.query.items())) for call in self.calls]
        return len(asked) - len(set(asked))

    def answer(self, call):
        if interference := self.interfere(call):
            return interference
        if not call.headers.get("x-rapidapi-key"):
            return Answer(401, {"message": "Invalid API key. Go to the docs for more info."})
        if call.headers["x-rapidapi-key"] != KEY:
            return Answer(403, {"message": "You are not subscribed to this API."})
        provider = {
            ("seeking-alpha-finance.p.rapidapi.com", "/v1/symbols/news"): self._seeking_alpha,
            ("google-news22.p.rapidapi.com", "/v1/search"): self._google_news,
            ("google-news22.p.rapidapi.com", "/v2/search"): self._google_news,
            ("real-time-news-data.p.rapidapi.com", "/search"): self._real_time_news,
            ("real-time-finance-data.p.rapidapi.com", "/stock-news"): self._real_time_finance,
        }.get((call.headers["x-rapidapi-host"], call.path))
        if provider is None:
            return Answer(404, {"message": f"Endpoint '{call.path}' does not exist"})
        headers = {"x-ratelimit-rapid-free-plans-hard-limit-remaining": 499_999}
        if self.quota is not None:
            self.quota -= 1
            headers |= {"X-RateLimit-Requests-Remaining": max(self.quota, 0), "X-RateLimit-Requests-Reset": 86_400}
        return Answer(200, provider(call.query), headers)

    def _found(self, query, first=None, last=None):
        found = self.articles[self.articles["query"].str.lower() == query.lower()]
        if first and self.honours_dates:
            end = pd.Timestamp(last) + pd.Timedelta(days=int(self.last_day_counts))
            found = found[found["time"].between(pd.Timestamp(first, tz=self.zone), end.tz_localize(self.zone), "left")]
        return found.sort_values("time", ascending=False, kind="stable")

    def _seeking_alpha(self, query):
        found, page = (
            self._found(query["ticker_slug"], query["date_start"], query["date_end"]),
            int(query["page_number"]),
        )
        data = [
            {
                "id": str(row.Index),
                "attributes": {
                    "title": row.title,
                    "publishOn": row.time.tz_convert("America/New_York").isoformat(),
                    "content": row.description,
                    "isPaywalled": False,
                },
                "links": {"self": f"/news/{row.Index}"},
            }
            for row in found[40 * (page - 1) : 40 * min(page, self.deepest_page)].itertuples()
        ]
        meta = {"meta": {"page": {"size": 40, "total": len(found), "totalPages": -(-len(found) // 40)}}}
        return {"data": data, **(meta if self.gives_meta else {})}

    def _google_news(self, query):
        found = _ranked(self._found(query["q"], query["from"], query["to"]), int(query["limit"]))
        data = [
            {"title": row.title, "url": row.url, "date": row.time.isoformat(), "description": row.description}
            for row in found
        ]
        return {"success": True, "total": len(data), "data": data}

    def _real_time_news(self, query):
        found, days = self._found(query["query"]), {"1d": 1, "7d": 7, "1m": 30, "1y": 365}[query["time_published"]]
        data = [
            {
                "title": row.title,
                "link": row.url,
                "snippet": row.description,
                "published_datetime_utc": f"{row.time:%Y-%m-%dT%H:%M:%S}.000Z",
            }
            for row in _ranked(found[(self.now() - found["time"]).dt.days.between(0, days - 1)], int(query["limit"]))
        ]
        return {"status": "OK", "request_id": "1", "data": data}

    def _real_time_finance(self, query):
        found = self._found(query["symbol"])
        news = [
            {"article_title": row.title, "article_url": row.url, "post_time_utc": f"{row.time:%Y-%m-%d %H:%M:%S}"}
            for row in _ranked(found[found["time"] <= self.now()][:20], 20)
        ]
        return {"status": "OK", "request_id": "1", "data": {"symbol": query["symbol"], "type": "stock", "news": news}}

    def now(self):
        return pd.Timestamp.now("UTC")


def _ranked(found, limit):
    """Searches come by relevance, not by time."""
    return found.sample(frac=1, random_state=0)[:limit].itertuples()
