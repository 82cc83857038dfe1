"""Newton's method for logistic regression. The loss is convex, so any minimum is the minimum."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from symreg.errors import FitError
from symreg.fitting.iterative.frames import EPSILON, Design, Frame, Spectrum
from symreg.fitting.iterative.paths import Path
from symreg.fitting.iterative.predictors import Straight
from symreg.fitting.iterative.separation import is_separated
from symreg.fitting.iterative.surface import BLOCK, LONG, SAMPLE, Surface
from symreg.fitting.rationals import Floats

_NEAR = 1e-4
"""After a step this short, rounding may hide the fall in the loss."""
_SETTLED = 1e-7
"""Each step squares the error, so a step this short leaves only rounding."""
_NEGLIGIBLE = 1e-10
"""On long data, a step this short is not worth another pass for the standard errors."""
_SUSPICIOUS_STEPS = 12
_SUSPICIOUS_CANCELLATION = 1e4
_MOST_CANCELLATION = 1e30


@dataclass(frozen=True)
class Optimum:
    """The minimum is at `point` in `frame`, where RᵀR is the inverse Hessian for R = `root`."""

    frame: Frame
    point: Floats
    root: Floats

    @cached_property
    def params(self) -> list[Fraction]:
        """With more digits than a float has: on time stamps, a prediction needs them. Mere rounding is 0."""
        noise = 8 * EPSILON * np.abs(self.root).max(axis=0)
        return self.frame.unseen(self.point * (np.abs(self.point) > noise))

    def spread(self, design: Design) -> Floats:
        """A column for each point, whose length is the standard error of its predictor."""
        return self.root @ self.frame.view(design)


@dataclass(frozen=True)
class _Spot:
    point: Floats
    value: float
    gradient: Floats
    hessian: Floats

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum.of(self.hessian)


class _View:
    """A surface seen in one frame, where the misses are `point @ rows + base`."""

    def __init__(self, surface: Surface, frame: Frame) -> None:
        straight = surface.predictor
        assert isinstance(straight, Straight)
        self.surface, self.frame = surface, frame
        self.rows = frame.view(straight.design)
        self.rows *= surface.signs
        self.base = None if straight.offset is None else surface.misses(straight.offset)
        self.penalty = frame.matrix * np.sqrt(surface.penalties)
        self.stiffness = 2 * self.penalty @ self.penalty.T
        self.blocks = [slice(first, first + BLOCK) for first in range(0, len(surface.observed), BLOCK)]

    def misses(self, point: Floats, block: slice) -> Floats:
        misses = point @ self.rows[:, block]
        return misses if self.base is None else misses + self.base[block]

    def weighted(self, values: Floats, block: slice) -> Floats:
        return values if self.surface.weights is None else values * self.surface.weights[block]

    def at(self, point: Floats) -> _Spot:
        """One pass over the data, in blocks that stay in the cache."""
        loss, shrunk = self.surface.loss, point @ self.penalty
        value, gradient, hessian = shrunk @ shrunk, 2 * self.penalty @ shrunk, self.stiffness.copy()
        for block in self.blocks:
            rows, misses = self.rows[:, block], self.misses(point, block)
            slope, curvature = loss.derivatives(misses)
            value += self.weighted(loss.value(misses), block).sum()
            gradient += rows @ self.weighted(slope, block)
            hessian += (rows * self.weighted(curvature, block)) @ rows.T
        return _Spot(point, float(value), gradient, hessian)

    def gram(self) -> Floats:
        """The Hessian if every point's loss had the curvature 1."""
        gram = self.stiffness.copy()
        for block in self.blocks:
            gram += self.weighted(self.rows[:, block].copy(), block) @ self.rows[:, block].T
        return gram

    def reach(self, point: Floats, step: Floats) -> float:
        """The most that a step moves any point's predictor, in proportion where that is large."""
        moves = (np.abs(step @ self.rows[:, block]) / (1 + np.abs(self.misses(point, block))) for block in self.blocks)
        return float(np.max([move.max() for move in moves]))


def head_start(surface: Surface) -> Optimum | None:
    """For long data, the estimates from a sample of them. If the sample has any, so has the whole."""

    def give_up() -> None:
        raise FitError

    if len(surface.observed) >= LONG:
        with suppress(FitError):
            return newton(surface.thinned(SAMPLE), None, _SUSPICIOUS_STEPS, give_up)[1]
    return None


def newton(
    surface: Surface, start: Floats | Optimum | None, steps: int, require_rank: Callable[[], None]
) -> tuple[Path, Optimum | None]:
    """The path of at most `steps` steps, and the optimum if it got there. `start` may be a `head_start`."""
    is_ahead, is_free_start = isinstance(start, Optimum), isinstance(start, np.ndarray)
    if isinstance(start, Optimum):
        view, point, start = _View(surface, start.frame), start.point, start.point @ start.frame.matrix
    else:
        view, point = _first_view(surface, start, require_rank)
    first_rows, spot = view.rows, view.at(point)
    level = view.at(0 * point).value if is_free_start else spot.value
    path, size = Path(), np.inf
    path.add(0 * point if start is None else start, spot.value)
    while True:
        if spot.value <= level and (better := view.frame.straightened(spot.spectrum)):
            view = _View(surface, better[0])
            spot = view.at(better[1] @ spot.point)
        root = spot.spectrum.inverse_root
        slopes = root @ spot.gradient
        step, last, size = -slopes @ root, size, float(math.hypot(*slopes.tolist()) / np.sqrt(spot.value))
        allowed = _SETTLED if last <= _SETTLED else _NEGLIGIBLE * is_ahead
        settled = size <= allowed and view.reach(spot.point, step) <= allowed
        stuck = path.steps == steps or not np.isfinite(step).all() or view.frame.cancelled > _MOST_CANCELLATION
        # From zero, separated points gain about 1 a step, so they cannot sink below rounding before it is noticed.
        doubtful = path.steps == _SUSPICIOUS_STEPS or (is_free_start if settled else stuck)
        if doubtful and not is_ahead and is_separated(surface, first_rows, view.misses(spot.point, slice(None))):
            path.outcome = "separated"
            return path, None
        if settled:
            path.outcome = "converged"
            return path, Optimum(view.frame, spot.point + step, root)
        if stuck:
            return path, None
        spot = _lower(view, spot, step, near=size <= _NEAR, astray=is_free_start and spot.value > level)
        path.add(spot.point @ view.frame.matrix, spot.value)


def _first_view(surface: Surface, start: Floats | None, require_rank: Callable[[], None]) -> tuple[_View, Floats]:
    """A frame that suits the design itself, and the start in it."""
    zero = np.zeros(len(surface.names))
    rows = surface.predictor.jacobian(zero)
    frame = Frame.scaled(np.max([rows.max(axis=1), -rows.min(axis=1), np.sqrt(surface.penalties)], axis=0))
    point, checked = zero if start is None else start / frame.units, False
    while True:
        view = _View(surface, frame)
        better = frame.straightened(Spectrum.of(view.gram()))
        if better is None or frame.cancelled > _MOST_CANCELLATION:
            return view, point
        frame, point = better[0], better[1] @ point
        if frame.cancelled > _SUSPICIOUS_CANCELLATION and not checked:
            require_rank()
            checked = True


def _lower(view: _View, spot: _Spot, step: Floats, *, near: bool, astray: bool) -> _Spot:
    """Where the step leads, or else a place short of that where the loss has not risen."""
    highest = spot.value * (1 + _NEAR**2 * near)
    reached = view.at(spot.point + step)
    if not reached.value <= highest and astray:
        # The loss is higher here than at zero, so by convexity it is lower halfway there.
        return view.at(spot.point / 2)
    while not reached.value <= highest and step.any():
        step = step / (2 if reached.value < 1e6 * highest else 1024)
        reached = view.at(spot.point + step)
    return reached
