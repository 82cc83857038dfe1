"""Times a job and its peers in turn, and keeps the best time of each."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

Job = Callable[[], object]


@dataclass(frozen=True)
class Case:
    """`goal` is the least ratio of the fastest peer's time to ours. `rounds` is how often each is timed."""

    name: str
    ours: Job
    peers: Mapping[str, Job] = field(default_factory=dict)
    goal: float | None = None
    rounds: int = 5


def python(*arguments: object) -> Job:
    """A whole Python process. Exit status 1 is a verdict, not a failure."""

    def run() -> None:
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=False)
        if done.returncode > 1 or b"Traceback" in done.stderr:
            raise RuntimeError(done.stderr.decode())

    return run


def command(*arguments: object) -> Job:
    return python("-m", "symreg", *arguments)


def best_times(case: Case) -> dict[str, float]:
    jobs = {"symreg": case.ours, **case.peers}
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(case.rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    return best
