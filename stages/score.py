"""Score each text, and average the scores per ticker and day."""

import click

from tickertone import tables
from tickertone.evaluation.diagnostics import diagnose
from tickertone.models import needs_embeddings
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.progress import say
from tickertone.sources.base import MarketData
from tickertone.text.coverage import covered_days
from tickertone.text.daily import daily_sentiment, move_reports, overnight_sentiment, write_daily
from tickertone.text.preparation import calendar_for
from tickertone.text.scorers.base import fingerprint
from tickertone.text.scoring import score_dataset


@click.command()
def score() -> None:
    params = load_params()
    paths = Paths(params.dataset)
    data = MarketData.load(paths.prepared)
    scored = data.texts.assign(score=score_dataset(data.texts, params, embed=needs_embeddings(params)))

    calendar = calendar_for(data.prices, params.data.exchange)
    days = covered_days(data.coverage, calendar, params.decision)
    write_daily(daily_sentiment(scored, days, calendar, params.decision, params.score), paths.sentiment / "general.csv")
    write_daily(overnight_sentiment(scored, days, calendar, params.decision), paths.sentiment / "overnight.csv")
    write_daily(move_reports(scored, days, calendar, params.decision), paths.sentiment / "moves.csv")
    diagnostics = diagnose(data, scored["score"], calendar, planted=params.data.origin == "simulated")
    tables.write_json({"data": params.data.origin, **diagnostics}, paths.sentiment / "diagnostics.json")
    for warning in diagnostics["warnings"]:
        say(f"Warning: {warning}")
    # What gives the scores their meaning. A saved model refuses data that was scored another way.
    scorer = {"scorer": params.data.scorer, "scorer_files": fingerprint(paths.scorer.iterdir())}
    text = scorer | params.score.model_dump(exclude={"precision"}) | {"move_reports": params.prepare.move_reports}
    about = {"data": params.data.origin, "scorer": params.data.scorer, "decision": params.decision, "text": text}
    tables.write_manifest(about, paths.sentiment)


if __name__ == "__main__":
    score()
