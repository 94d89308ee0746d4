"""`make bench`: each heavy step against its peers, one process at a time. Name contests to run only those."""

import json
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from measuring import measure

CONTESTS = ("scoring", "embedding", "accuracy", "recurrent", "stgnn", "tweet_gnn")
_ONE = "--one"  # runs a single contestant, in the process that the others are kept out of


def hold(contest: str) -> None:
    """A contestant named after tickertone is set against the fastest other one with the same words before a colon."""
    module, results = import_module(f"contests.{contest}"), {}
    print(f"\n{module.__doc__}", flush=True)
    for name in module.CONTESTANTS:
        _, gigabytes = measure(__file__, _ONE, contest, name, quiet=True)
        results[name] = figures = json.loads(Path("figures.json").read_text())
        figures |= {"peak GB": gigabytes} if contest == "tweet_gnn" else {}
        shown = (
            f"{value:.4g} {key}" if isinstance(value, float) else f"{key} {value}" for key, value in figures.items()
        )
        print(f"  {name:52} {', '.join(shown)}", flush=True)
    for name in (name for name in results if "tickertone" in name and "s" in results[name]):
        peers = (
            peer for peer in results if "tickertone" not in peer and peer.rpartition(":")[0] == name.rpartition(":")[0]
        )
        if fastest := min(peers, key=lambda peer: results[peer]["s"], default=None):
            print(f"  {name} is {results[fastest]['s'] / results[name]['s']:.1f} times as fast as {fastest}")


if sys.argv[1:2] == [_ONE]:
    Path("figures.json").write_text(json.dumps(import_module(f"contests.{sys.argv[2]}").CONTESTANTS[sys.argv[3]]()))
else:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for contest in sys.argv[1:] or CONTESTS:
            hold(contest)
