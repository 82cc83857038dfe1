"""A model's predictor on given points: its values, and its derivatives with one row for each unknown."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from sympy import DiracDelta, Expr, S, Symbol, lambdify

from symreg.algebra.trees import free, rebuilt
from symreg.algebra.written import tidy
from symreg.fitting.data import Gathered
from symreg.fitting.iterative.formulas import logistic
from symreg.fitting.iterative.frames import Design
from symreg.fitting.rationals import Floats
from symreg.fitting.terms import pair_of, tidied_once
from symreg.regression.problem import Problem

_NUDGE = 2.0**-17


def floats_of(expr: Expr, points: Gathered, fitted: Gathered | None = None) -> Floats:
    """An expression of the data at every point. A mean in it is that of the `fitted` data."""
    if expr.is_Indexed:
        return points.floats(expr.base.name)
    if tidied_once(expr).is_Integer:
        return np.broadcast_to(float(tidied_once(expr)), points.n)
    return pair_of(expr, points, fitted).floats()


@dataclass(frozen=True)
class Straight:
    """A predictor that is linear in its unknowns."""

    design: Design
    offset: Floats | None

    @classmethod
    def on(cls, points: Gathered, fitted: Gathered | None = None) -> "Straight":
        terms = points.problem.terms
        assert terms is not None
        rows = np.stack([floats_of(term, points, fitted) for term in terms.basis])

        @cache
        def leftover() -> Floats:
            pairs = [pair_of(term, points, fitted) for term in terms.basis]
            return np.stack([(pair.high - row) + pair.rest for pair, row in zip(pairs, rows, strict=True)])

        return cls(Design(rows, leftover), None if terms.offset == 0 else floats_of(terms.offset, points, fitted))

    def values(self, params: Floats) -> Floats:
        combined = params @ self.design.rows
        return combined if self.offset is None else combined + self.offset

    def jacobian(self, params: Floats) -> Floats:
        return self.design.rows

    def part(self, points: slice) -> "Straight":
        design = Design(self.design.rows[:, points], lambda: self.design.leftover()[:, points])
        return Straight(design, None if self.offset is None else self.offset[points])


@dataclass(frozen=True)
class _Compiled:
    """Each function takes the unknowns and then the `parts`, the pieces of the model that hold no unknown."""

    parts: tuple[Expr, ...]
    value: Callable[..., Any]
    slopes: Callable[..., Any]
    bends: Callable[..., Any]


@lru_cache(maxsize=256)
def _compiled(problem: Problem) -> _Compiled:
    """No name of the user's reaches the generated source."""
    unknowns = {param: Symbol(f"unknown{k}", real=True) for k, param in enumerate(problem.model.params)}
    parts: dict[Expr, Symbol] = {}

    def renamed(expr: Expr) -> Expr:
        if free(expr) and free(expr).isdisjoint(unknowns):
            return parts.setdefault(expr, Symbol(f"part{len(parts)}", real=True))
        return unknowns[expr] if expr in unknowns else rebuilt(expr, renamed)

    value = tidy(renamed(problem.predictor))
    slopes = [value.diff(unknown) for unknown in unknowns.values()]
    bends = [slope.diff(other) for k, slope in enumerate(slopes) for other in list(unknowns.values())[k:]]
    bends = [bend.replace(DiracDelta, lambda *_: S.Zero) for bend in bends]
    arguments, modules = [*unknowns.values(), *parts.values()], [{"Logistic": logistic}, "numpy"]
    functions = (lambdify(arguments, formula, modules, cse=True) for formula in (value, slopes, bends))
    return _Compiled(tuple(parts), *functions)


@dataclass(frozen=True)
class Curve:
    """Any other predictor, lambdified with its first and second derivatives."""

    compiled: _Compiled
    parts: list[Floats]
    count: int

    @classmethod
    def on(cls, points: Gathered, fitted: Gathered | None = None) -> "Curve":
        compiled = _compiled(points.problem)
        return cls(compiled, [floats_of(part, points, fitted) for part in compiled.parts], points.n)

    def part(self, points: slice) -> "Curve":
        return Curve(self.compiled, [part[points] for part in self.parts], len(range(self.count)[points]))

    def values(self, params: Floats) -> Floats:
        values: Floats = self.compiled.value(*params, *self.parts)
        return values if self.parts else np.full(self.count, values)

    def jacobian(self, params: Floats) -> Floats:
        """Where a formula gives 0·∞, as xᵇ ln x does at x = 0, a difference quotient gives its limit."""
        rows = np.empty((len(params), self.count))
        for row, slope in zip(rows, self.compiled.slopes(*params, *self.parts), strict=True):
            row[:] = slope
        if not math.isnan(rows.sum()):
            return rows
        for k in np.flatnonzero(np.isnan(rows).any(axis=1)):
            nudge = np.eye(len(params))[k] * _NUDGE * (abs(params[k]) or 1)
            quotient = (self.values(params + nudge) - self.values(params - nudge)) / (2 * nudge[k])
            rows[k] = np.where(np.isnan(rows[k]), quotient, rows[k])
        return rows

    def bends(self, params: Floats, factors: Floats) -> Floats:
        """The second derivatives, each summed over the points with these factors."""
        sums = np.empty((len(params), len(params)))
        places = combinations_with_replacement(range(len(params)), 2)
        for (j, k), bend in zip(places, self.compiled.bends(*params, *self.parts), strict=True):
            total = bend @ factors if isinstance(bend, np.ndarray) else bend and bend * factors.sum()
            sums[j, k] = sums[k, j] = np.nansum(bend * factors) if math.isnan(total) else total
        return sums


def predictor_on(points: Gathered, fitted: Gathered | None = None) -> Straight | Curve:
    return (Curve if points.problem.terms is None else Straight).on(points, fitted)
