"""The loss on given data, as a function of the unknowns."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symreg.errors import DataError
from symreg.fitting.data import Gathered
from symreg.fitting.iterative.formulas import PointLoss, logistic, point_loss
from symreg.fitting.iterative.predictors import Curve, Straight, floats_of, predictor_on
from symreg.fitting.linear import shrinkage
from symreg.fitting.rationals import Floats
from symreg.regression.problem import Problem

LONG = 50_000
"""From this many points on, a fit starts from the estimates for a `SAMPLE` of them."""
SAMPLE = 8192
BLOCK = 8192
"""So many points stay in the cache while they are worked on."""


@dataclass(frozen=True, eq=False)
class Surface:
    """`Σ weight·loss + Σ penalty·θ²`, which is always minimised. The problem's own loss is `scale` times that."""

    problem: Problem
    predictor: Straight | Curve
    observed: Floats
    weights: Floats | None
    penalties: Floats
    scale: float

    @classmethod
    def of(cls, data: Gathered) -> "Surface":
        problem, model = data.problem, data.problem.model
        observed = floats_of(model.response, data)
        if problem.loss.logistic:
            _require_labels(data, observed)
        scale = float(problem.loss.factor) / (data.n if problem.loss.mean else 1)
        ridge = (
            0.0 if problem.ridge is None else abs(float(shrinkage(problem, data.constants[problem.ridge.name], data.n)))
        )
        penalties = np.array([ridge * (param in problem.penalised) for param in model.params])
        weights = None if data.weights is None else data.weights.values
        return cls(problem, predictor_on(data), observed, weights, penalties, scale)

    def thinned(self, count: int) -> "Surface":
        """A stand-in made of about `count` evenly spaced points, weighted up to the whole."""
        sample = self._part(slice(None, None, len(self.observed) // count | 1))
        share = np.full(len(sample.observed), len(self.observed) / len(sample.observed))
        return replace(sample, weights=sample.weighted(share))

    def _part(self, points: slice) -> "Surface":
        weights = None if self.weights is None else self.weights[points]
        return replace(self, predictor=self.predictor.part(points), observed=self.observed[points], weights=weights)

    @cached_property
    def _blocks(self) -> list["Surface"]:
        return [self._part(slice(first, first + BLOCK)) for first in range(0, len(self.observed), BLOCK)]

    @cached_property
    def size(self) -> float:
        """The weighted length of the observed values."""
        return math.sqrt(np.einsum("i,i", self.weighted(self.observed), self.observed))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(param.name for param in self.problem.model.params)

    @cached_property
    def loss(self) -> PointLoss:
        return point_loss(self.problem.loss)

    @cached_property
    def signs(self) -> NDArray[np.signedinteger[Any]] | float:
        """1 where the label is 0, and −1 where it is 1."""
        return 1 - 2 * self.observed.astype(np.int8) if self.problem.loss.logistic else 1.0

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def misses(self, predictor: Floats) -> Floats:
        """What `PointLoss` takes: the predictor, turned or shifted as if y were 0."""
        return self.signs * predictor if self.problem.loss.logistic else predictor - self.observed

    def fitted(self, params: Floats) -> Floats:
        predictor = self.predictor.values(params)
        return logistic(predictor) if self.problem.loss.logistic else predictor

    def value(self, params: Floats) -> float:
        losses = self.loss.value(self._misses_at(params))
        return float(self.weighted(losses).sum() + (self.penalties * params) @ params)

    def gradient(self, params: Floats) -> Floats:
        slope = self._derivatives(self._misses_at(params))[0]
        return self.predictor.jacobian(params) @ slope + 2 * self.penalties * params

    def factor(self, params: Floats) -> Floats:
        """The F for which FFᵀ is the `information`."""
        rows = self.predictor.jacobian(params) * np.sqrt(self._derivatives(self._misses_at(params))[1])
        return np.hstack([rows, np.diag(np.sqrt(2 * self.penalties))])

    def expansion(self, params: Floats) -> tuple[float, Floats, Floats, Floats]:
        """The value, the gradient, and the Hessian in two parts.

        The first part, the information, is all that Gauss-Newton takes. The second has the predictor's own second
        derivatives.
        """
        value, gradient = (self.penalties * params) @ params, 2 * self.penalties * params
        information, bends = np.diag(2 * self.penalties), np.zeros((len(params), len(params)))
        for block in self._blocks:
            misses, rows = block._misses_at(params), block.predictor.jacobian(params)
            slope, curvature = block._derivatives(misses)
            value += block.weighted(self.loss.value(misses)).sum()
            gradient += rows @ slope
            information += (rows * curvature) @ rows.T
            if isinstance(block.predictor, Curve):
                bends += block.predictor.bends(params, slope)
        return float(value), gradient, information, bends

    def information(self, params: Floats) -> Floats:
        return self.expansion(params)[2]

    def _misses_at(self, params: Floats) -> Floats:
        return self.misses(self.predictor.values(params))

    def _derivatives(self, misses: Floats) -> tuple[Floats, Floats]:
        """Of each point's weighted loss, by its predictor."""
        slope, curvature = self.loss.derivatives(misses)
        return self.weighted(self.signs * slope if self.problem.loss.logistic else slope), self.weighted(curvature)

    def describe(self, params: Floats) -> str:
        return ", ".join(f"{name} = {value:.6g}" for name, value in zip(self.names, params, strict=True))


def _require_labels(data: Gathered, labels: Floats) -> None:
    others = (labels != 0) & (labels != 1)
    if others.any():
        name, position = data.problem.model.target.name, int(others.argmax())
        raise DataError(
            f"{data.columns[name].place(position)}: {labels[position]:g} is no label for logistic regression. Every "
            f"{name} must be 0 or 1, or False or True.\nRecode the two classes, as with `{name} == {labels.max():g}`. "
            "For counts, give a row for each class with its count as a weight."
        )
