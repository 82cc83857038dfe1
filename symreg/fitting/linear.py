"""Least squares: the derived formulas on accurate sums, and every statistic that follows, as fractions."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np
from sympy import Symbol

from symreg.errors import DataError
from symreg.fitting import rank
from symreg.fitting.columns import SHORT
from symreg.fitting.data import Gathered
from symreg.fitting.elimination import SWEEP_ERROR, Singular, sweep
from symreg.fitting.formulas import formulas
from symreg.fitting.pairs import PAIR_ERROR
from symreg.fitting.rationals import nearest, quotient, root, square_root
from symreg.fitting.sums import ROUNDED, Sums, ever_closer_sums, exact_sums, rounded_sums
from symreg.regression.problem import Problem

_SETTLED = 2.0**-44
"""The relative error that rounded sums may leave in an estimate, in SSE and in a variance."""
_TINIEST = 1e-310


class Solution:
    """The optimum for one set of sums. Its fractions are exact if `is_exact`, and otherwise close approximations.

    SSE and the other sums of squares are weighted, of the response as the model writes it, less any given terms.
    """

    def __init__(self, data: Gathered, sums: Sums, exactly: bool = False) -> None:
        problem = data.problem
        self.data, self.sums, made = data, sums, formulas(problem)
        self.count = count = len(problem.model.params)
        self.penalty = 0 if problem.ridge is None else data.constants[problem.ridge.name]
        self.df = data.weighed - count
        if (scale := self.penalty.denominator) > 1:
            sums.entries = [[entry * scale for entry in row] for row in sums.entries]
            sums.denominator *= scale
        # A formula is a ratio of like powers of the sums, so their common denominator cancels and is left out.
        self._arguments = [sums.entries[j][k] for j, k in made.places]
        if problem.ridge is not None:
            self._arguments += [int(self.penalty * sums.denominator), data.n]
        rows = made.equations(*self._arguments)
        self.swept = sweep([*rows, [*[row[count] for row in rows], sums.entries[count][count]]], count, exactly)
        self.is_exact = not (sums.errors or sums.doubt or self.swept.rounded)
        if sums.errors or self.swept.rounded:
            self._clear_noise()

    def _noise(self) -> Fraction:
        """The sum of squares of what the rounding of the terms adds to the residuals, times the determinant squared."""
        errors = [max(error, SWEEP_ERROR) for error in self.sums.errors or [0.0] * (self.count + 1)]
        factors = [*self.swept.entries[-1][:-1], self.swept.determinant]
        return sum(
            (f**2 * self.sums.entries[k][k] * Fraction(errors[k]) ** 2 for k, f in enumerate(factors)), Fraction()
        )

    def _clear_noise(self) -> None:
        """What is smaller than the rounding of the terms is zero, as SSE is for ln y on the points of y = 2ˣ."""
        entries, determinant, last, noise = self.swept.entries, self.swept.determinant, self.count, 4 * self._noise()
        for j in range(last):
            if entries[last][j] ** 2 * determinant <= -entries[j][j] * noise:
                entries[j][last] = entries[last][j] = 0
        if entries[last][last] * determinant <= noise:
            entries[last][last] = 0

    def is_settled(self) -> bool:
        """Whether the rounding of the sums and of the terms leaves all results right to 13 digits."""
        return (not self.sums.errors or self._bears_rounded_terms()) and self._bears_rounded_sums()

    def _bears_rounded_terms(self) -> bool:
        sums, entries, determinant, last = self.sums, self.swept.entries, self.swept.determinant, self.count
        inflations = [Fraction(-entries[j][j] * sums.entries[j][j], determinant) for j in range(last)]
        inflations.append(sums[last, last] / (self._centred(last, last) or sums[last, last] or 1))
        if any(error**2 * abs(nearest(x)) > 4 * _SETTLED**2 for error, x in zip(sums.errors, inflations, strict=False)):
            return False
        # The rounding errors of the points are unrelated to their residuals, so in SSE they mostly cancel.
        least = entries[last][last] * determinant
        return not least or self._noise() <= least * SHORT * Fraction(_SETTLED) ** 2

    def _bears_rounded_sums(self) -> bool:
        sums, entries, determinant, last = self.sums, self.swept.entries, self.swept.determinant, self.count
        if sums.doubt is None:
            return True
        residual = [*[quotient(entry, determinant) for entry in entries[last][:last]], -1]
        claims = [(residual, residual, quotient(entries[last][last], determinant * sums.denominator))]
        for j in range(last):
            inverse = [quotient(-entry * sums.denominator, determinant) for entry in entries[j][:last]]
            claims += [(inverse, residual, residual[j]), (inverse, inverse, inverse[j])]
        return all(sums.doubt(left, right) <= _SETTLED * abs(result) < math.inf for left, right, result in claims)

    def floats(self) -> list[float]:
        """The estimates. Python divides whole numbers with a single rounding."""
        tops, closed = self.swept.entries[self.count][: self.count], formulas(self.data.problem).estimates
        try:
            values = [top / self.swept.determinant for top in tops] if closed is None else closed(*self._arguments)
        except OverflowError:
            values = [0.0] * self.count
        if not all(abs(value) > _TINIEST for value, top in zip(values, tops, strict=True) if top):
            raise beyond_floats()
        return [float(value) if top else 0.0 for value, top in zip(values, tops, strict=True)]

    def standard_errors(self) -> list[float | None]:
        if self.penalty or self.df < 1:
            return [None] * self.count
        entries, bottom = self.swept.entries, self.swept.determinant**2 * self.df
        return [root(-entries[j][j] * entries[-1][-1], bottom) for j in range(self.count)]

    @cached_property
    def estimates(self) -> list[Fraction]:
        return [Fraction(top, self.swept.determinant) for top in self.swept.entries[self.count][: self.count]]

    @cached_property
    def values(self) -> dict[Symbol, Fraction]:
        return dict(zip(self.data.problem.model.params, self.estimates, strict=True))

    @cached_property
    def inverse(self) -> list[list[Fraction]]:
        """(XᵀWX)⁻¹, which times `variance` is the covariance of the estimates."""
        scale, count = Fraction(-self.sums.denominator, self.swept.determinant), self.count
        return [[entry * scale for entry in row[:count]] for row in self.swept.entries[:count]]

    @cached_property
    def sse(self) -> Fraction:
        least = Fraction(self.swept.entries[-1][-1], self.swept.determinant * self.sums.denominator)
        if not self.penalty:
            return least
        problem = self.data.problem
        shrink = shrinkage(problem, Fraction(self.penalty), self.data.n)
        return max(least - shrink * sum(self.values[param] ** 2 for param in problem.penalised), Fraction(0))

    @cached_property
    def variance(self) -> Fraction | None:
        """SSE/(n − p). A ridge fit has no such count of degrees of freedom."""
        return None if self.penalty or self.df < 1 else self.sse / self.df

    @cached_property
    def is_centred(self) -> bool:
        """Whether the model has an intercept. A matrix has one if its columns can be combined into a column of ones."""
        if self.data.problem.intercept is not None or not self.data.problem.matrix:
            return self.data.problem.intercept is not None
        if any(self.sums[j, j] and not self._centred(j, j) for j in range(self.count)):
            return True
        kept = list(range(self.count))
        while True:
            places = [*kept, self.count + 1]
            try:
                swept = sweep([[self.sums.entries[j][k] for k in places] for j in places], len(kept))
            except Singular as singular:  # as a ridge fit may be
                del kept[max(k for k, factor in enumerate(singular.combination) if factor)]
            else:
                tolerance = 10 ** (14 if self.sums.doubt else 28)
                return swept.entries[-1][-1] * tolerance <= self.sums.entries[-1][-1] * swept.determinant

    @cached_property
    def sst(self) -> Fraction:
        """The sum of squares of the response: about its mean if there is an intercept, and about zero if not."""
        return self._centred(self.count, self.count) if self.is_centred else self.sums[self.count, self.count]

    @cached_property
    def r_squared(self) -> Fraction | None:
        return 1 - self.sse / self.sst if self.sst else None

    @cached_property
    def r(self) -> float | None:
        """The correlation of the response with the model's one term that is not constant."""
        varying = [j for j in range(self.count) if self._centred(j, j) > 0]
        if len(varying) != 1 or (spread := self._centred(self.count, self.count)) <= 0:
            return None
        together = self._centred(varying[0], self.count)
        size = square_root(together**2 / (self._centred(varying[0], varying[0]) * spread))
        return size if together >= 0 else -size

    @property
    def cancellation(self) -> float:
        """How many times as large as the response the largest term of the fitted equation is."""
        largest = max(estimate**2 * self.sums[j, j] for j, estimate in enumerate(self.estimates))
        return square_root(largest / (self.sums[self.count, self.count] or 1))

    def _centred(self, j: int, k: int) -> Fraction:
        return self.sums[j, k] - self.sums[j, -1] * self.sums[k, -1] / self.sums[-1, -1]

    def exactly(self) -> "Solution":
        """The solution on exact sums. For long columns this takes about a second for a million rows and two terms."""
        if self.is_exact or self.is_irrational:
            return self
        data = self.current_data()
        return Solution(data, exact_sums(data), exactly=True)

    @property
    def is_irrational(self) -> bool:
        """Whether a term, such as a logarithm, is known to have no exact value."""
        return any(error == ROUNDED or error > PAIR_ERROR for error in self.sums.errors)

    def current_data(self) -> Gathered:
        """The data. Borrowed arrays are copied now, and must still give the sums that they gave."""
        if self.data.borrowed:
            copied = self.data.copy()
            places = list(np.ndindex(np.shape(self.sums.entries)))
            if not any(all(again[at] == self.sums[at] for at in places) for again in rounded_sums(copied)):
                raise DataError(
                    f"The arrays for {', '.join(copied.columns)} were changed after the fit, and were too long to have "
                    "been copied. The estimates hold for the old values; for anything more, fit again or pass copies."
                )
            self.data = copied
        return self.data


def beyond_floats(name: str = "An estimate") -> DataError:
    return DataError(
        f"{name} is beyond the range of floats. Measure the columns in other units, or a large predictor (a year, a "
        "time stamp) from its first value."
    )


def as_estimate(name: str, value: Fraction) -> float:
    """The nearest float, which must not be a stand-in such as 0 or infinity."""
    if value and not _TINIEST < abs(nearest(value)) < math.inf:
        raise beyond_floats(f"The estimate of {name}")
    return nearest(value)


def shrinkage(problem: Problem, penalty: Fraction, n: int) -> Fraction:
    """The ridge factor of the loss as it is defined, as a factor beside plain SSE."""
    return penalty * (n if problem.loss.mean else 1) / problem.loss.factor


def solve(data: Gathered) -> Solution:
    """The least-squares solution of a linear problem, with as much precision as its data turn out to need."""
    ridge = data.problem.ridge
    is_penalised = ridge is not None and data.constants[ridge.name] > 0
    if not is_penalised:
        rank.check_count(data)
    for owned, sums, is_last in ever_closer_sums(data):
        try:
            solution = Solution(owned, sums)
        except Singular as singular:
            if is_last or not (sums.doubt or sums.errors):
                raise rank.singular(owned, sums, singular.combination) from None
            continue
        if is_last or solution.is_settled():
            break
    if not is_penalised:
        rank.check_rounding(solution.data, sums, solution.swept)
    return solution
