"""Looks for a short chain of lines from one expression to another, working from both ends."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from sympy import Expr

from symreg.algebra.written import tidy
from symreg.proving.fingerprints import fingerprint
from symreg.proving.laws import ALGEBRA, Line, Reason
from symreg.proving.moves import Moves
from symreg.proving.passages import Passage
from symreg.proving.shapes import is_matrix, size

MOST_LINES = 10
LONGEST_LINE = 48
_MOST_SYMBOLS = 170
_EFFORT_OF_SYMBOL = 0.025
_EFFORT_OF_A_GLANCE = 1.5
_SECOND_THOUGHTS = 16


@dataclass(frozen=True)
class Path:
    start: Expr
    lines: tuple[Line, ...] = ()
    effort: float = 0
    daring: float = 0
    """The effort of the moves that are more than routine. The search goes on where this is least."""

    @property
    def end(self) -> Expr:
        return self.lines[-1].expr if self.lines else self.start


def explore(moves: Moves, starts: tuple[Expr, ...], rank: int, most: int) -> Iterator[list[Path]]:
    """The paths that leave `starts`, the most natural first. Each batch continues one earlier path."""
    order, longest = count(), max(LONGEST_LINE, *map(size, starts))
    waiting = [(0.0, next(order), Path(start)) for start in starts]
    best = {(start, start): 0.0 for start in starts}
    yield [path for _, _, path in waiting]
    while waiting and most:
        _, _, path = heappop(waiting)
        if path.effort > best[path.start, path.end] or len(path.lines) >= MOST_LINES:
            continue
        most -= 1
        batch = []
        for extra, line in moves.after(path.end, rank):
            effort = path.effort + extra + _EFFORT_OF_SYMBOL * size(line.expr)
            if size(line.expr) <= longest and effort < best.get((path.start, line.expr), float("inf")):
                best[path.start, line.expr] = effort
                batch.append(Path(path.start, (*path.lines, line), effort, path.daring + extra**2))
                heappush(waiting, (batch[-1].daring + 2 * _EFFORT_OF_SYMBOL * size(line.expr), next(order), batch[-1]))
        yield batch


def connect(moves: Moves, left: Expr, right: Expr, rank: int, most: int) -> list[Line] | None:
    """The lines after `left`, the last of which is `right`."""
    if left == right:
        return [Line(right, (Reason("same"),))]
    reached: dict[tuple[Expr, Hashable], list[Path]] = {}
    found: list[tuple[Path, Path]] = []
    patience = _SECOND_THOUGHTS
    for batch in explore(moves, (left, right), rank, most):
        for path in batch:
            mark, is_left = fingerprint(path.end), path.start == left
            reached.setdefault((path.start, mark), []).append(path)
            others = reached.get((right if is_left else left, mark), [])
            found += [(path, other) if is_left else (other, path) for other in others[:4]]
        if found and (not (patience := patience - 1) or min(map(_effort, found)) < _EFFORT_OF_A_GLANCE):
            break
    lines = _joined(*min(found, key=_effort)) if found else []
    return lines if lines and sum(size(line.expr) for line in lines[:-1]) <= _MOST_SYMBOLS else None


def _effort(pair: tuple[Path, Path]) -> float:
    """Reading from left to right is easier, and so is a small leap where the two ends meet."""
    forward, back = pair
    leap = 0 if alike(forward.end, back.end) else 0.1 + _EFFORT_OF_SYMBOL * (size(forward.end) + size(back.end))
    return forward.effort + 1.15 * back.effort + leap


def alike(first: Expr, second: Expr) -> bool:
    """Equal but for the order of terms and factors."""
    return first == second or (size(first) == size(second) and not is_matrix(first) and tidy(first) == tidy(second))


def _joined(forward: Path, back: Path) -> list[Line]:
    returning = Passage(back.start, back.lines).reversed().lines
    lines = list(forward.lines)
    if not alike(forward.end, back.end) or not (lines or returning):
        lines.append(Line(back.end, (ALGEBRA,)))
    elif not returning:
        lines[-1] = Line(back.end, lines[-1].grounds)
    return [*lines, *returning]
