"""Running one stage of the pipeline in the working directory, for its time and peak memory."""

import os
import subprocess
import sys
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def measure_stage(command: str) -> None:
    stage, *arguments = command.split()
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, PROJECT / "stages" / f"{stage}.py", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{stage} failed")
    print(f"{command:26} {time.perf_counter() - started:5.0f} s  {usage.ru_maxrss / 1e6:.1f} GB", flush=True)
