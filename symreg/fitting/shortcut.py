"""The estimates and standard errors for plain columns, without the general machinery's fixed cost.

The numbers are the same as those of `linear.solve`, to which everything unusual is left.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from sympy import Matrix, S, Symbol, lambdify

from symreg.fitting.columns import WHOLE
from symreg.fitting.data import BORROWED_FROM
from symreg.fitting.formulas import formulas
from symreg.fitting.plain import plain_sums
from symreg.fitting.rank import most_inflation
from symreg.fitting.rationals import Floats, root
from symreg.fitting.summing import layout_of
from symreg.regression.problem import Problem

Shortcut = tuple[dict[str, Floats], dict[str, float], dict[str, float | None], int]
"""A copy of the columns, the estimates, their standard errors and the degrees of freedom."""

_PLAIN_TYPES = {float, int}


@dataclass(frozen=True)
class _Plan:
    """`places` are those of the formulas' arguments, and then of Σy², among the sums of 1 and the named columns."""

    names: list[str]
    is_line: bool
    unknowns: list[str]
    places: list[tuple[int, int]]
    estimates: Callable[..., list[float]]
    determinants: Callable[..., tuple[int, int, list[int], list[int]]]


@lru_cache(maxsize=256)
def _plan(problem: Problem) -> _Plan | None:
    if problem.terms is None or problem.constants or problem.straightened or not (layout := layout_of(problem)).names:
        return None
    if not (made := formulas(problem)).estimates:
        return None
    count, system, squares = len(problem.model.params), made.system, Symbol("squares")
    matrix = Matrix(system.matrix)
    bordered = matrix.row_join(Matrix(system.right)).col_join(Matrix([[*system.right, squares]]))
    determinant = matrix.det("laplace")
    minors = [matrix.minor(j, j, "laplace") if count > 1 else S.One for j in range(count)]
    margins = [most_inflation(problem) * determinant - minor * matrix[j, j] for j, minor in enumerate(minors)]
    results = (determinant, bordered.det("laplace"), minors, margins)
    determinants = lambdify([*system.sums, squares], results, [], use_imps=False, cse=True, docstring_limit=0)
    places = [(layout.places[j], layout.places[k]) for j, k in (*made.places, (count, count))]
    unknowns = [param.name for param in problem.model.params]
    return _Plan(layout.names, layout.is_line, unknowns, places, made.estimates, determinants)


def shortcut(problem: Problem, columns: Mapping[str, Any]) -> Shortcut | None:
    if (plan := _plan(problem)) is None or len(columns) != len(plan.names):
        return None
    arrays = [values for name in plan.names if (values := _floats(columns.get(name))) is not None]
    if len(arrays) < len(columns) or len(set(map(len, arrays))) > 1 or (df := len(arrays[0]) - len(plan.unknowns)) < 1:
        return None
    if not (sums := plain_sums(arrays, plan.is_line)):
        return None
    arguments = [sums.entries[j][k] for j, k in plan.places]
    determinant, bordered, minors, margins = plan.determinants(*arguments)
    if min(margins) <= 0:
        return None
    errors = [root(minor * bordered, determinant * determinant * df) for minor in minors]
    copies = dict(zip(plan.names, map(np.array, arrays), strict=True))
    estimates = dict(zip(plan.unknowns, plan.estimates(*arguments[:-1]), strict=True))
    return copies, estimates, dict(zip(plan.unknowns, errors, strict=True)), df


def _floats(source: Any) -> Floats | None:
    """An array or a list, if floats hold it as it is."""
    if type(source) is list and (kinds := set(map(type, source))) <= _PLAIN_TYPES:
        return np.array(source, np.float64) if int not in kinds or max(map(abs, source)) < WHOLE else None
    if type(source) is not np.ndarray or source.ndim != 1 or not 0 < len(source) < BORROWED_FROM:
        return None
    if source.dtype.kind == "i" and -WHOLE < source.min() <= source.max() < WHOLE:
        return source.astype(np.float64)
    return source if source.dtype == np.float64 else None
