"""Does jobs in other processes, so that one which hangs or crashes can be given up without losing the rest."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_A_WORKER, _MOST_WORKERS, _SECONDS_TO_START = 200, 4, 120
_worker: Callable[[Any], Any]


def results(
    make: Callable[[], Callable[[Job], Result]], jobs: Sequence[Job], seconds: float
) -> Iterator[Result | None]:
    """In order, with `None` for a job that took over `seconds`. Each process calls `make` once, for its worker."""
    done = 0
    while done < len(jobs):
        count = min(1 + (len(jobs) - done) // _JOBS_A_WORKER, os.cpu_count() or 1, _MOST_WORKERS)
        context = multiprocessing.get_context("spawn")
        ready = context.Barrier(count + 1)
        with context.Pool(count, _start, (make, ready)) as pool:
            ready.wait(_SECONDS_TO_START)
            pending = pool.imap(_work, jobs[done:])
            try:
                while done < len(jobs):
                    done += 1
                    yield pending.next(seconds)
            except multiprocessing.TimeoutError:
                yield None


def _start(make: Callable[[], Callable[[Any], Any]], ready: Any) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the workers
    _worker = make()
    ready.wait()


def _work(job: Any) -> Any:
    return _worker(job)
