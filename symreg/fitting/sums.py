"""Sums of products of columns, as whole numbers over one denominator, with what is known of their errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from operator import mul, truediv

SETTLED = 2.0**-44
"""The most relative error that rounded sums may leave in an estimate, in SSE and in a variance."""


@dataclass(slots=True)
class Sums:
    """`entries / denominator`. `errors` holds each column's relative rounding error, if any column has one.

    Sums that are `rounded` themselves have a `reach`, unless they are known to be close enough. The error of
    `left · sums · right` is at most the dot product of one side's reach with the other's, reversed.
    """

    entries: list[list[int]]
    denominator: int
    errors: Sequence[float] = ()
    rounded: bool = False
    reach: Callable[[Sequence[float]], tuple[float, ...]] | None = None

    def __getitem__(self, place: tuple[int, int]) -> Fraction:
        return Fraction(self.entries[place[0]][place[1]], self.denominator)

    def with_errors(self, errors: Sequence[float]) -> "Sums":
        return replace(self, errors=errors) if any(errors) else self

    def of_columns(self, places: Sequence[int]) -> "Sums":
        """The sums of the columns at these places."""
        entries = [[row[k] for k in places] for row in map(self.entries.__getitem__, places)]
        errors = self.errors and [self.errors[k] for k in places]
        return Sums(entries, self.denominator, errors, self.rounded, self.reach and partial(self._reach, places))

    def divided(self, scales: Sequence[int]) -> "Sums":
        """The sums of the columns, each divided by its scale, a power of ten."""
        if (common := max(scales)) == 1:
            return self
        factors, reach = [common // scale for scale in scales], self.reach
        entries = [
            [entry * u for entry in map(mul, row, factors)] for row, u in zip(self.entries, factors, strict=True)
        ]
        scaled = reach and (lambda combination: reach(list(map(truediv, combination, scales))))
        return Sums(entries, self.denominator * common * common, self.errors, self.rounded, scaled)

    def _reach(self, places: Sequence[int], factors: Sequence[float]) -> tuple[float, ...]:
        combination = [0.0] * len(self.entries)
        for factor, k in zip(factors, places, strict=False):
            combination[k] += factor
        return self.reach(combination) if self.reach else ()
