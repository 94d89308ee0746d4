"""Where independent pieces of work run: in this process, or on the Ray cluster that `TICKERTONE_RAY` names."""

import os
import socket
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from tickertone.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

ADDRESS = "TICKERTONE_RAY"
_ABANDONED = threading.Event()
_CONNECT_SECONDS = 10
_RETRIES = 5  # of a task whose worker dies
_TASKS_PER_CORE = 4  # in flight, which bounds the results held in memory


def spread(
    work: Callable[[Shared, Item], Iterable[Result]],
    shared: Shared,
    items: Iterable[Item],
    threads: int = 1,
    gpu: bool = False,
) -> Generator[Result, None, None]:
    """All that `work` yields for each item, in order. `threads` items run at once in this process.

    On a cluster `work` sees no file of the study, so it must get all that it needs from its arguments. With `gpu`, each
    task there gets one if the cluster has any.
    """
    if address := os.environ.get(ADDRESS):
        yield from _on_ray(_connect(address), work, shared, items, gpu)
    elif threads > 1:
        yield from _in_threads(work, shared, items, threads)
    else:
        for item in items:
            yield from work(shared, item)


def stop_if_abandoned() -> None:
    """Long work calls this between its steps, so that an error elsewhere or Ctrl-C ends it soon."""
    if _ABANDONED.is_set():
        raise CancelledError


def _in_threads(work: Callable, shared: Any, items: Iterable, threads: int) -> Iterator:
    """No thread outlives this: one that is still inside JAX when Python exits aborts the process."""
    pool = ThreadPoolExecutor(threads)
    try:
        for results in pool.map(lambda item: list(work(shared, item)), items):
            yield from results
    finally:
        _ABANDONED.set()
        pool.shutdown(cancel_futures=True)
        _ABANDONED.clear()


def _on_ray(ray: Any, work: Callable, shared: Any, items: Iterable, gpu: bool) -> Iterator:
    resources, pending = ray.cluster_resources(), deque[Any]()
    gpus = int(gpu and "GPU" in resources)
    task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=_RETRIES, max_calls=0)(_task)
    try:
        stored = [ray.put(shared)]  # in a list, or Ray would unpack it anew for each task
        for item in items:
            pending.append(task.remote(work, stored, item))
            if len(pending) >= _TASKS_PER_CORE * resources.get("CPU", 1):
                yield from ray.get(pending.popleft())
        while pending:
            yield from ray.get(pending.popleft())
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, InputError):
            raise InputError(error.cause.message) from error
        raise
    except ray.exceptions.RayError as error:
        raise InputError(f"The Ray cluster could not finish the work: {error}") from error


def _task(work: Callable, stored: list, item: Any) -> list:
    return list(work(_fetched(stored[0]), item))


@lru_cache(maxsize=1)
def _fetched(reference: Any) -> Any:
    """Once for each worker, so that it keeps loaded weights and compiled code from task to task."""
    import ray

    return ray.get(reference)


@cache
def _connect(address: str) -> Any:
    """The workers get this very package, which in a study holds the user's own models."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError as error:
        raise InputError(f"{ADDRESS} is set, and Ray is not installed. Run `pip install ray`.") from error
    try:
        if address != "auto":  # Ray itself would go on trying for a quarter of an hour
            host, _, port = address.rpartition(":")
            if not (host and port.isdecimal()):
                raise ValueError("give the head node as HOST:PORT, or auto")
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address, runtime_env={"py_modules": [str(Path(__file__).parent)]}, logging_level="warning")
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(f"Cannot use the Ray cluster at {ADDRESS}={address}: {error}") from error
    return ray
