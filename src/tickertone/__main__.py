"""Starts the `tickertone` command, on a study's own copy of the code where that matters."""

import os
import sys
from pathlib import Path

# These read a study's params and models, which its own code may extend, and which another release may not know.
_STUDY_COMMANDS = {"acl18", "add", "audit", "dashboard", "explain", "forecast", "score", "update"}


def launch() -> None:
    own = Path("src", "tickertone", "__main__.py")
    if (
        _STUDY_COMMANDS.intersection(sys.argv[1:2])
        and own.exists()
        and Path("dvc.yaml").exists()
        and not own.samefile(__file__)
    ):
        code = os.pathsep.join(filter(None, [str(Path("src").resolve()), os.environ.get("PYTHONPATH")]))
        os.execve(
            sys.executable, [sys.executable, "-P", "-m", "tickertone", *sys.argv[1:]], os.environ | {"PYTHONPATH": code}
        )
    from tickertone.cli import main

    main(prog_name="tickertone")


if __name__ == "__main__":
    launch()
