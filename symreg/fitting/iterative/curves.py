"""Least squares for a model that is not linear in its unknowns.

Full steps are taken while they do what they promise. Otherwise scipy's trust-region search goes first. Whatever that
reports, only `_settle` can declare a minimum.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np
from sympy import Symbol

from symreg.algebra.written import minus
from symreg.errors import DataError, FitError
from symreg.fitting.data import Gathered
from symreg.fitting.elementary import FUNCTION_ERROR
from symreg.fitting.iterative.frames import EPSILON
from symreg.fitting.iterative.paths import Path
from symreg.fitting.iterative.surface import LONG, SAMPLE, Surface
from symreg.fitting.rationals import Floats
from symreg.fitting.terms import values_of

_SCALINGS: tuple[float | Literal["jac"], ...] = (1.0, "jac")
_EVALUATIONS = 3000
_FULL_STEPS = 40
_EXACT_STEPS = 2
_WELL_CONDITIONED = 1e-3
_LEAST_SINGULAR_VALUE = 1e-11
_NEAR = 0.1
_SETTLED = 1e-7
"""Each step squares the error, so a step this short, beside the length of the residuals, leaves only rounding."""
_STEADY = 1e-4
_NOTICEABLE = 1e-11


@dataclass(frozen=True)
class Place:
    """The surface around `params`. RᵀR is the inverse information for R = `root`, whose last row is the least sure way.

    `gradient` and `hessian` are in the coordinates that R makes round. `rounding` is the length of the rounding error
    in the residuals, from their own size and from that of each unknown.
    """

    params: Floats
    value: float
    root: Floats
    gradient: Floats
    hessian: Floats
    rounding: float

    @classmethod
    def at(cls, surface: Surface, params: Floats) -> "Place":
        value, gradient, information, bends = surface.expansion(params)
        root = information_root(surface, params, information)
        rounding = 4 * EPSILON * (surface.size + float(np.abs(params) @ np.sqrt(information.diagonal())))
        return cls(params, value, root, root @ gradient, np.eye(len(params)) + root @ bends @ root.T, rounding)

    @property
    def is_bowl(self) -> bool:
        return bool(np.isfinite(self.hessian).all() and np.linalg.eigvalsh(self.hessian)[0] > _SETTLED)

    def curves_like(self, other: "Place") -> bool:
        ratios = np.linalg.norm(self.root, axis=0) / np.linalg.norm(other.root, axis=0)
        return bool(np.abs(ratios - 1).max() <= _STEADY)


def search(surface: Surface, start: Floats) -> tuple[Path, Place]:
    """The minimum that is reached from `start`, or an error."""
    if len(surface.observed) >= LONG:
        with suppress(FitError):
            path = search(surface.thinned(SAMPLE), start)[0]
            return _settle(surface, Path([start, path.points[-1]], [surface.value(start), math.nan]))
    with suppress(FitError):
        return _settle(surface, Path([start], [math.nan]))
    failures = []
    for scaling in _SCALINGS:
        try:
            return _settle(surface, _trust_regions(surface, start, scaling))
        except FitError as failure:
            failures.append(failure)
    raise failures[0]


def _settle(surface: Surface, path: Path) -> tuple[Path, Place]:
    """Goes on from the path's end by full steps: Gauss-Newton's from afar, and Newton's for the last digits."""
    here = Place.at(surface, path.points[-1])
    path.values[-1] = here.value
    for _ in range(_FULL_STEPS):
        residual = math.sqrt(here.value)
        is_near = math.hypot(*here.gradient) <= _NEAR * residual and here.is_bowl
        move = -np.linalg.solve(here.hessian, here.gradient) if is_near else -here.gradient
        there = Place.at(surface, here.params + move @ here.root)
        path.add(there.params, there.value)
        if math.hypot(*move) <= _SETTLED * residual + here.rounding:
            _require_minimum(surface, here, there)
            path.outcome = "converged"
            return path, there
        promised, noise = -(move @ here.gradient) / 2, here.rounding * (here.rounding + 2 * residual)
        if not there.value <= here.value * (1 + 1e-12) + noise - promised / 4:
            break
        here = there
    raise _not_converged(surface, here.params, "the loss is still falling")


def _require_minimum(surface: Surface, before: Place, place: Place) -> None:
    """Where the loss only levels off, as an unknown runs to infinity, the slightest move changes its curvature."""
    if not place.is_bowl:
        raise _not_converged(surface, place.params, "the loss is level, but has no minimum")
    neighbours = [before]
    if place.rounding > _NOTICEABLE * math.sqrt(place.value):
        neighbours.append(Place.at(surface, place.params + place.rounding * place.root[-1]))
    if not all(map(place.curves_like, neighbours)):
        raise _not_converged(surface, place.params, "the loss is too flat to fix the unknowns")


def refined(data: Gathered, surface: Surface, place: Place) -> tuple[dict[Symbol, Fraction], Floats]:
    """The estimates and the residuals. If rounding shows in those, as in a nearly perfect fit, they are made exact."""
    model = data.problem.model
    values = dict(zip(model.params, map(Fraction, place.params.tolist()), strict=True))
    if place.rounding > _NOTICEABLE * math.sqrt(place.value):
        jacobian, residual = surface.predictor.jacobian(place.params), minus(model.response, model.prediction)
        with suppress(DataError):  # floats pass through an overflow that exact arithmetic refuses
            for _ in range(_EXACT_STEPS):
                pull = jacobian @ surface.weighted(values_of(residual, data, values))
                gradient = 2 * (surface.penalties * place.params - pull)
                step = -np.linalg.solve(place.hessian, place.root @ gradient) @ place.root
                values = {param: x + Fraction(dx) for (param, x), dx in zip(values.items(), step.tolist(), strict=True)}
            residuals, noise = values_of(residual, data, values), place.rounding * FUNCTION_ERROR / EPSILON
            floors = (noise * np.abs(place.root).max(axis=0)).tolist()
            values = {param: x * (abs(x) > floor) for (param, x), floor in zip(values.items(), floors, strict=True)}
            return values, residuals * (np.abs(residuals) > noise)
    return values, surface.observed - surface.fitted(place.params)


def _trust_regions(surface: Surface, start: Floats, scaling: float | Literal["jac"]) -> Path:
    from scipy.optimize import least_squares

    path, shrink = Path(), np.sqrt(surface.penalties)
    weights = 1.0 if surface.weights is None else np.sqrt(surface.weights)

    def residuals(params: Floats) -> Floats:
        return np.concatenate([weights * surface.misses(surface.predictor.values(params)), shrink * params])

    def jacobian(params: Floats) -> Floats:
        path.add(params.copy(), surface.value(params))
        return np.asarray_chkfinite(np.hstack([surface.predictor.jacobian(params) * weights, np.diag(shrink)]).T)

    # If the search overflows, `_settle` says what is wrong with the place where it did.
    with suppress(ValueError, np.linalg.LinAlgError):
        least_squares(
            residuals, start, jacobian, x_scale=scaling, ftol=1e-14, xtol=1e-15, gtol=None, max_nfev=_EVALUATIONS
        )
    return path


def information_root(surface: Surface, params: Floats, information: Floats) -> Floats:
    """The R for which RᵀR is the inverse of the `information`. If that has lost digits, its factor is used instead."""
    sizes = np.sqrt(information.diagonal())
    if not np.isfinite(sizes).all():
        raise _not_converged(surface, params, "the model has no finite value or slope")
    if not sizes.all():
        raise _not_converged(surface, params, f"{surface.names[sizes.argmin()]} has no effect on the fitted values")
    squares, vectors = np.linalg.eigh(information / sizes / sizes[:, None])
    if squares[0] >= _WELL_CONDITIONED:
        values, ways = np.sqrt(squares[::-1]), vectors.T[::-1]
    else:
        _, values, ways = np.linalg.svd(surface.factor(params).T / sizes, full_matrices=False)
    if values[-1] < _LEAST_SINGULAR_VALUE:
        tangled = [name for name, part in zip(surface.names, ways[-1], strict=True) if abs(part) > 1e-3]
        raise _not_converged(surface, params, f"these data cannot tell {' from '.join(tangled)}")
    root: Floats = ways / values[:, None] / sizes
    return root


def _not_converged(surface: Surface, params: Floats, why: str) -> FitError:
    return FitError(
        f"The fit did not converge. It got as far as {surface.describe(params)}, where {why}.\n"
        "Try a start that is nearer to the data, measure a large predictor (a year, a time stamp) from its first "
        "value, or use a model with fewer unknowns."
    )
