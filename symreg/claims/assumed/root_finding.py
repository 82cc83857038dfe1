"""Changes a few values so that equations hold: exactly where they are linear in one name, and else to 50 digits."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice, permutations
from typing import Any

from sympy import Expr

from symreg.algebra.budget import spend
from symreg.algebra.elimination import reduced
from symreg.algebra.evaluation import Approximate, Evaluator
from symreg.algebra.grids import Grid, Scaling
from symreg.algebra.newton import root, shortest_step
from symreg.algebra.trees import free, is_index

Values = Mapping[Expr, Any]
_ROW_STEP = 4
_MOST_MOVED = 16
_DIFFERENCE, _LAST_STEP, _NEGLIGIBLE, _DEPENDENT = (Fraction(1, 10**digits) for digits in (28, 26, 42, 20))


def values_of(expr: Expr, values: Values, size: int) -> list[Any]:
    """Its value at each of the `size` points, or at each pair of different ones if it has two free indexes."""
    indexes, evaluator = sorted(filter(is_index, free(expr)), key=str), Evaluator(values)
    places = permutations(range(1, size + 1), len(indexes))
    return [evaluator.of(expr, dict(zip(indexes, point, strict=True))) for point in places]


def entries_of(value: Any) -> list[Any]:
    if isinstance(value, Scaling):
        return [value.factor]
    return value.entries if isinstance(value, Grid) else list(value) if isinstance(value, list) else [value]


def _filled(like: Any, entries: Sequence[Any]) -> Any:
    supply = iter(entries)
    if isinstance(like, Grid):
        return Grid.of(islice(supply, len(row)) for row in like.rows)
    return list(supply) if isinstance(like, list) else next(supply)


class Equations:
    """Expressions that are to be 0, on data of `size` points."""

    def __init__(self, zeros: Sequence[Expr], size: int) -> None:
        self.zeros, self.size = zeros, size

    def residuals(self, values: Values) -> list[Any]:
        found = (value for zero in self.zeros for value in values_of(zero, values, self.size))
        return [entry for value in found for entry in entries_of(value)]

    def hold(self, values: Values) -> bool:
        return all(abs(x) <= _NEGLIGIBLE * isinstance(x, Approximate) for x in self.residuals(values))

    def solved(self, values: Values, movable: Sequence[Expr], approximately: bool) -> Values | None:
        """Moves one name after another, each time so that all equations with that name hold."""
        for name in movable:
            own = Equations([zero for zero in self.zeros if name in free(zero)], self.size)
            if not own.hold(values):
                values = own._as_linear(values, name) or (approximately and own._by_newton(values, name)) or values
        return values if self.hold(values) else None

    def _jacobian(self, values: Values, name: Expr, step: Fraction) -> tuple[list[Any], list[Any], list[list[Any]]]:
        """The name's entries, the equations' values, and for each entry their slopes."""
        entries, residuals, slopes = entries_of(values[name]), self.residuals(values), []
        for k, entry in enumerate(entries):
            moved = Approximate(entry + step) if isinstance(entry, Approximate) else entry + step
            after = self.residuals({**values, name: _filled(values[name], [*entries[:k], moved, *entries[k + 1 :]])})
            slopes.append([(new - old) / step for new, old in zip(after, residuals, strict=True)])
        return entries, residuals, slopes

    def _as_linear(self, values: Values, name: Expr) -> Values | None:
        """As few entries as possible change, the last ones first."""
        if len(entries_of(values[name])) > _MOST_MOVED and self._is_curved(values, name):
            return None  # the elimination would be long, and in vain
        entries, residuals, slopes = self._jacobian(values, name, Fraction(1))
        spend(_ROW_STEP * len(entries) * len(residuals) * min(len(entries), len(residuals)))
        echelon = reduced(zip(*reversed(slopes), residuals, strict=True))
        if len(entries) in echelon.pivots:
            return None
        kind = Approximate if any(isinstance(residual, Approximate) for residual in residuals) else Fraction
        for row, pivot in zip(echelon.rows, echelon.pivots, strict=False):
            entries[-1 - pivot] = kind(entries[-1 - pivot] - row[-1])
        moved = {**values, name: _filled(values[name], entries)}
        return moved if self.hold(moved) else None

    def _is_curved(self, values: Values, name: Expr) -> bool:
        """Whether an equation has a second difference when all the name's entries move."""
        entries = entries_of(values[name])
        moved = (_filled(values[name], [x + step * k for k, x in enumerate(entries)]) for step in range(3))
        lines = zip(*(self.residuals({**values, name: each}) for each in moved), strict=True)
        return any(abs(first - 2 * second + third) > _DEPENDENT for first, second, third in lines)

    def _by_newton(self, values: Values, name: Expr) -> Values | None:
        def placed(entries: list[Any]) -> Values:
            return {**values, name: _filled(values[name], entries)}

        def jacobian(entries: list[Any]) -> Grid:
            slopes = self._jacobian(placed(entries), name, _DIFFERENCE)[2]
            return Grid.of(map(_rounded, each) for each in slopes).transposed()

        def system(entries: list[Any]) -> tuple[list[Any], Callable[[], Grid]]:
            return self.residuals(placed(entries)), lambda: jacobian(entries)

        if len(start := entries_of(values[name])) > _MOST_MOVED:
            return None
        found = root(system, start, _LAST_STEP, 10**6, _rounded, partial(shortest_step, _DEPENDENT))
        return placed(found) if found is not None and self.hold(placed(found)) else None


def _rounded(number: Any) -> Approximate:
    return Approximate(round(Fraction(number), 58))
