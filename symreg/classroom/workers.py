"""Does jobs in other processes: sooner, and so that one which hangs can be given up without losing the rest."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing.pool import Pool
from multiprocessing.synchronize import Barrier
from typing import TypeVar

from symreg.classroom.inputs.assignment import Assignment
from symreg.classroom.tasks.homework import Homework

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_A_WORKER, _MOST_WORKERS, _SECONDS_TO_START = 100, 8, 120
_homework: Homework


def results(work: Callable[[Homework, Job], Result], homework: Homework, jobs: Sequence[Job]) -> Iterator[Result]:
    """In order. A few jobs are done here, which is quicker than starting a process."""
    if _workers_for(len(jobs)) == 1:
        yield from (work(homework, job) for job in jobs)
        return
    with _pool(homework, len(jobs)) as pool:
        yield from pool.imap(partial(_do, work), jobs)


def timed_results(
    work: Callable[[Homework, Job], Result], homework: Homework, jobs: Sequence[Job], seconds: float
) -> Iterator[Result | None]:
    """In order, with `None` for a job that took over `seconds`."""
    done = 0
    while done < len(jobs):
        with _pool(homework, len(jobs) - done) as pool:
            pending = pool.imap(partial(_do, work), jobs[done:])
            try:
                while done < len(jobs):
                    done += 1
                    yield pending.next(seconds)
            except multiprocessing.TimeoutError:
                yield None


def _workers_for(jobs: int) -> int:
    return min(1 + jobs // _JOBS_A_WORKER, os.cpu_count() or 1, _MOST_WORKERS)


def _pool(homework: Homework, jobs: int) -> Pool:
    """With its workers ready, so that their start counts toward no job's time."""
    context, count = multiprocessing.get_context("spawn"), _workers_for(jobs)
    ready = context.Barrier(count + 1)
    pool = context.Pool(count, _start, (homework.assignment, ready, gc.get_threshold()))
    ready.wait(_SECONDS_TO_START)
    return pool


def _start(assignment: Assignment, ready: Barrier, thresholds: tuple[int, ...]) -> None:
    global _homework
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the workers
    gc.set_threshold(*thresholds)
    _homework = Homework(assignment)
    ready.wait()


def _do(work: Callable[[Homework, Job], Result], job: Job) -> Result:
    return work(_homework, job)
