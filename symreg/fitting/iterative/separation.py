"""Tells whether a boundary separates the classes, in which case no finite estimate exists."""

import numpy as np

from symreg.errors import FitError
from symreg.fitting.iterative.surface import Surface
from symreg.fitting.rationals import Floats

_ON_THE_BOUNDARY = 1e-12
_SOLVER_SLACK = 1e-8
_POINTS_A_ROUND = 200


def is_separated(surface: Surface, rows: Floats, misses: Floats) -> bool:
    """`rows` is the design in a well-conditioned frame, with each point turned so that its miss is `params @ rows`.

    `misses` are those of the latest step. If all are negative, that step is itself a boundary.
    """
    if surface.penalties.any():
        # Only an intercept can be free of the penalty, and it runs off only if there is just one class.
        return not surface.penalties.all() and len(_classes(surface)) == 1
    if surface.problem.terms and surface.problem.terms.offset == 0 and (misses < 0).all():
        return True
    return _has_boundary(rows if surface.weights is None else rows[:, surface.weights > 0])


def separation_error(surface: Surface) -> FitError:
    target, classes = surface.problem.model.target.name, _classes(surface)
    if len(classes) == 1:
        return FitError(
            f"Every {target} is {classes[0]:g}, so the classes are separated: the likelihood keeps rising as the "
            "estimates run off to infinity.\nAdd points of the other class."
        )
    return FitError(
        f"The classes are separated: some boundary has no point with {target} = 1 on one side, and none with "
        f"{target} = 0 on the other (points may lie on the boundary itself). A steeper curve then always fits better, "
        "so no finite estimate exists.\n"
        'Add data where the classes overlap, drop the predictor that splits them, or derive with ridge="lambda".'
    )


def _classes(surface: Surface) -> Floats:
    return np.unique(surface.observed if surface.weights is None else surface.observed[surface.weights > 0])


def _has_boundary(rows: Floats) -> bool:
    """Whether some direction lowers a point's miss and raises none: a linear program, on the points that matter."""
    from scipy.optimize import linprog

    lengths = np.linalg.norm(rows, axis=0)
    points = (rows[:, lengths > 0] / lengths[lengths > 0]).T
    total = points.sum(axis=0)
    chosen = np.zeros(len(points), dtype=bool)
    chosen[:: 1 + len(points) // _POINTS_A_ROUND] = True
    while True:
        limits = points[chosen], np.zeros(chosen.sum())
        program = linprog(total, *limits, bounds=(-1, 1), options={"primal_feasibility_tolerance": 1e-10})
        if program.x is None:
            return False
        misses = points @ program.x
        wrong = np.flatnonzero((misses > _SOLVER_SLACK) & ~chosen)
        if not wrong.size:
            # The solver is content with nearly: move the boundary exactly onto the points that it touches.
            touching = misses > -_SOLVER_SLACK
            misses -= points @ np.linalg.lstsq(points[touching], misses[touching], rcond=_ON_THE_BOUNDARY / 10)[0]
            return bool(misses.max() <= _ON_THE_BOUNDARY and misses.min() < -1e-6)
        chosen[wrong[np.argsort(-misses[wrong])[:_POINTS_A_ROUND]]] = True
