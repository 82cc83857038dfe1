"""Coordinates in which a Hessian is nearly the identity.

Newton's method takes the same steps in any coordinates, but its rounding errors do not: on time stamps the raw Hessian
keeps no correct digit. So the columns are mixed until they are nearly orthogonal. Where that mixing cancels many
digits, it is carried out on pairs of floats, which hold about 32.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from operator import add

import numpy as np

from symreg.fitting.pairs import Pair
from symreg.fitting.rationals import Floats

EPSILON = float(np.finfo(np.float64).eps)
_WELL_CONDITIONED = 300
_SAFE_IN_FLOATS = 300


@dataclass(frozen=True)
class Design:
    """One row for each unknown: what it multiplies at each point. `leftover` gives what rounding took from `rows`."""

    rows: Floats
    leftover: Callable[[], Floats]


@dataclass(frozen=True)
class Frame:
    """The design is seen as `mix @ (units * rows)`. `cancelled` bounds the factor by which that magnifies rounding."""

    units: Floats
    mix: Pair
    cancelled: float = 1.0

    @classmethod
    def scaled(cls, sizes: Floats) -> "Frame":
        """Units that bring rows of these sizes near 1. They are powers of two, and so round nothing."""
        return cls(np.ldexp(1.0, -np.maximum(np.frexp(sizes)[1], -1000)), Pair(np.eye(len(sizes))))

    @cached_property
    def matrix(self) -> Floats:
        """Takes a gradient into this frame. Its transpose takes a point out of it."""
        return self.mix.floats() * self.units

    def view(self, design: Design) -> Floats:
        units = self.units[:, None]
        if self.cancelled <= _SAFE_IN_FLOATS:
            return units * design.rows if self.cancelled == 1 else self.matrix @ design.rows
        return _product(self.mix, Pair(units * design.rows, units * design.leftover())).floats()

    def unseen(self, point: Floats) -> list[Fraction]:
        """A point of this frame in the model's own unknowns."""
        if self.cancelled == 1:
            return [Fraction(x) * Fraction(unit) for x, unit in zip(point.tolist(), self.units.tolist(), strict=True)]
        mixed = _product(Pair(point[None]), self.mix)
        parts = zip(mixed.high[0], mixed.rest[0], self.units, strict=True)
        return [(Fraction(high) + Fraction(low)) * Fraction(unit) for high, low, unit in parts]

    def straightened(self, hessian: "Spectrum") -> tuple["Frame", Floats] | None:
        """A frame that suits `hessian` better, and the matrix that takes points into it; `None` if this one will do."""
        condition = hessian.values[-1] / hessian.values[0]
        if condition <= _WELL_CONDITIONED:
            return None
        mix = _product(Pair(hessian.inverse_root), self.mix)
        return Frame(self.units, mix, self.cancelled * math.sqrt(condition)), hessian.root


@dataclass(frozen=True)
class Spectrum:
    """A Hessian as the roots of its diagonal, and the eigenvalues and vectors with those divided out."""

    sizes: Floats
    values: Floats
    vectors: Floats

    @classmethod
    def of(cls, hessian: Floats) -> "Spectrum":
        """No eigenvalue falls below rounding."""
        sizes = np.sqrt(np.maximum(hessian.diagonal(), 1e-280))
        values, vectors = np.linalg.eigh(np.fmin(hessian / sizes / sizes[:, None], 1))
        return cls(sizes, np.maximum(values, EPSILON), vectors)

    @property
    def root(self) -> Floats:
        """The R for which RᵀR is the Hessian."""
        return np.asarray((self.vectors * np.sqrt(self.values)).T * self.sizes)

    @property
    def inverse_root(self) -> Floats:
        """The R for which RᵀR is its inverse."""
        return np.asarray((self.vectors / np.sqrt(self.values)).T / self.sizes)


def _product(left: Pair, right: Pair) -> Pair:
    """The matrix product."""
    return reduce(add, (left[:, k, None] * right[k] for k in range(len(right.high))))
