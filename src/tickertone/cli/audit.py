"""`tickertone audit`."""

import sys
from importlib import import_module

import click

_LADDERS = {"sequential": "SequentialLadder", "tweet_graph": "TweetGraphLadder", "mixing": "MixingLadder"}
_PARTS = ("blindness", *_LADDERS)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option("--full", is_flag=True, help="Check blindness with all the dataset's folds, seeds and epochs.")
@click.option("--ticker", "tickers", multiple=True, help="For the ladders; by default those with the most texts.")
@click.option("--seeds", type=click.IntRange(1, 20), default=2, show_default=True, help="For the ladders' networks.")
def audit(parts: tuple[str, ...], full: bool, tickers: tuple[str, ...], seeds: int) -> None:
    """Look for leaks, after `dvc repro`. Without a part named, all four run.

    `blindness` checks that no model of this study sees the future, and ends with status 1 if one may. The other three
    are the papers' leak ladders, on this study's data. Nothing that DVC tracks is changed.
    """
    from tickertone import tables
    from tickertone.audit.blindness import brief, check_blindness
    from tickertone.audit.display import describe_blindness, describe_ladder
    from tickertone.params import load_params
    from tickertone.paths import METRICS

    params, chosen, blind = load_params(), dict.fromkeys(parts or _PARTS), True
    ladders = {
        part: getattr(import_module(f"tickertone.audit.ladders.{part}"), name)(params, tickers, seeds)
        for part, name in _LADDERS.items()
        if part in chosen
    }
    for part in chosen:
        if part in ladders:
            result = ladders[part].climb()
            click.echo(describe_ladder(result))
        else:
            result = check_blindness(params if full else brief(params))
            blind = all(arm["finding"] == "blind" for arm in result["arms"].values())
            click.echo(describe_blindness(result))
        file = METRICS / "audit" / f"{params.dataset}-{part}.json"
        tables.write_json({"dataset": params.dataset, "origin": params.data.origin, **result}, file)
        click.echo(f"Wrote {file}.\n")
    sys.exit(not blind)
