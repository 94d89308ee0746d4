"""Score each company on its own clauses, and average the scores per ticker, day and topic."""

import click

from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.progress import say
from tickertone.sources.base import MarketData
from tickertone.text.clauses import ClauseSplitter
from tickertone.text.coverage import covered_days
from tickertone.text.daily import write_daily
from tickertone.text.linking import Linker
from tickertone.text.preparation import calendar_for
from tickertone.text.scoring import CLAUSE_SCORES, score_dataset
from tickertone.text.topics import company_passages, passage_sentiment


@click.command()
def topics() -> None:
    params = load_params()
    paths, keywords = Paths(params.dataset), params.topics.keywords
    data = MarketData.load(paths.prepared)
    passages = company_passages(data.texts, ClauseSplitter(Linker(data.names, data.names), keywords))
    scored = passages.assign(score=score_dataset(passages, params, CLAUSE_SCORES))

    calendar = calendar_for(data.prices, params.data.exchange)
    days = covered_days(data.coverage, calendar, params.decision)
    by_topic, own_words = passage_sentiment(scored, keywords, days, calendar, params.decision, params.score)
    write_daily(own_words, paths.sentiment / "own_words.csv")
    write_daily(by_topic, paths.sentiment / "topics.csv")

    counts = ", ".join(f"{topic}: {(scored['topic'] == topic).sum():,}" for topic in keywords)
    say(f"Topics in {len(data.texts):,} texts: {counts or 'none, as topics.keywords is empty'}.")


if __name__ == "__main__":
    topics()
