"""Running a script in the working directory, for its time and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def measure(*arguments: object, quiet: bool = False) -> tuple[float, float]:
    """Seconds and gigabytes of Python run with `arguments`. With `quiet`, its output is shown only if it fails."""
    with tempfile.TemporaryFile("w+") as log:
        output, started = log if quiet else None, time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{log.read()}\n{arguments} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def measure_stage(command: str) -> None:
    stage, *arguments = command.split()
    seconds, gigabytes = measure(PROJECT / "stages" / f"{stage}.py", *arguments, quiet=True)
    print(f"{command:30} {seconds:5.0f} s  {gigabytes:.1f} GB", flush=True)
