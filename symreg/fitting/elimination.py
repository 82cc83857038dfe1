"""Solves and inverts a symmetric system of whole numbers at once: the sweep operator, free of fractions (Bareiss)."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from operator import floordiv, truediv
from typing import Any

SWEEP_ERROR = 1e-60
"""How far a wide system's rounded sweep can be from the exact one, relative to its columns."""

_DIGITS = 150
_MOST_EXACT = 12


class Singular(Exception):
    """The columns times `combination` add up to zero."""

    def __init__(self, combination: list[int]) -> None:
        self.combination = combination


@dataclass(slots=True)
class Swept:
    """From `[[A, b], [bᵀ, c]]`, `entries / determinant` is `[[−A⁻¹, A⁻¹b], [bᵀA⁻¹, c − bᵀA⁻¹b]]`."""

    entries: list[list[int]]
    determinant: int
    rounded: bool = False


def sweep(matrix: list[list[int]], count: int, exactly: bool = False) -> Swept:
    """Sweeps the first `count` columns. Exact entries grow with each, so a wide system keeps 150 digits instead."""
    if exactly or count <= _MOST_EXACT:
        return Swept(*sweep_triangle([row[: j + 1] for j, row in enumerate(matrix)], count, floordiv, _vanishes))
    with localcontext(prec=_DIGITS, Emax=MAX_EMAX, Emin=MIN_EMIN):
        lower = [[+Decimal(entry) for entry in row[: j + 1]] for j, row in enumerate(matrix)]
        floors = [row[-1] * Decimal(SWEEP_ERROR) ** 2 for row in lower]
        try:
            entries, determinant = sweep_triangle(
                lower, count, truediv, lambda k, pivot, last: pivot <= floors[k] * last
            )
        except Singular as singular:
            raise Singular(_whole([singular.combination])[0]) from None
        *rows, (whole,) = _whole([*entries, [determinant]])
    return Swept(rows, whole, rounded=True)


def _vanishes(_: int, pivot: int, __: int) -> bool:
    return pivot <= 0


def sweep_triangle(
    lower: list[list[Any]], count: int, divide: Callable[[Any, Any], Any], vanishes: Callable[[int, Any, Any], bool]
) -> tuple[list[list[Any]], Any]:
    """On the lower triangle, in any arithmetic. `vanishes` judges a pivot, given its place and the one before it."""
    size, previous = len(lower), 1
    for k in range(count):
        cross = lower[k] + [row[k] for row in lower[k + 1 :]]
        pivot = cross[k]
        if vanishes(k, pivot, previous):
            raise Singular([*cross[:k], -previous] + [0] * (count - k - 1))
        for j in range(size):
            if j != k:
                factor = cross[j]
                lower[j] = [divide(pivot * entry - factor * other, previous) for entry, other in zip(lower[j], cross)]  # noqa: B905
                if j > k:
                    lower[j][k] = factor
        lower[k][k], previous = -previous, pivot
    return [row + [below[j] for below in lower[j + 1 :]] for j, row in enumerate(lower)], previous


def _whole(rows: list[list[Any]]) -> list[list[int]]:
    """Decimals as whole numbers, all times the same power of ten."""
    numbers = [list(map(Decimal, row)) for row in rows]
    shift = _DIGITS - min(number.adjusted() for row in numbers for number in row if number)
    return [[int(number.scaleb(shift)) for number in row] for row in numbers]
