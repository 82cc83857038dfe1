"""The estimates and standard errors for a few points of plain columns, without the general machinery's fixed cost.

The numbers are the same as those of `linear.solve`, to which everything unusual is left.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import Any

import numpy as np
from sympy import Matrix, S, Symbol, lambdify

from symreg.fitting.decimals import FEW, printed_digits
from symreg.fitting.formulas import formulas
from symreg.fitting.rank import SUSPECT
from symreg.fitting.rationals import root
from symreg.regression.problem import Problem

Few = tuple[dict[str, list[float]], dict[str, float], dict[str, float | None], int]
"""A copy of the columns, the estimates, their standard errors and the degrees of freedom."""

_PLAIN_TYPES = {float, int}


@dataclass(frozen=True)
class _Plan:
    """`factors` gives for each sum the positions in `names` of the columns that it multiplies; the last is Σy²."""

    names: list[str]
    unknowns: list[str]
    factors: list[list[int]]
    estimates: Callable[..., list[float]]
    determinants: Callable[..., tuple[int, int, list[tuple[int, int]]]]


@lru_cache(maxsize=256)
def _plan(problem: Problem) -> _Plan | None:
    if problem.terms is None or problem.weights is not None or problem.constants or problem.straightened:
        return None
    columns, count = problem.fitted_columns, len(problem.model.params)
    if not all(column is S.One or column.is_Indexed for column in columns) or not (made := formulas(problem)).estimates:
        return None
    names, system, squares = [column.name for column in problem.columns], made.system, Symbol("squares")
    places = [*made.places, (count, count)]
    factors = [[names.index(columns[k].base.name) for k in place if columns[k] is not S.One] for place in places]
    matrix = Matrix(system.matrix)
    bordered = matrix.row_join(Matrix(system.right)).col_join(Matrix([[*system.right, squares]]))
    minors = [(matrix.minor(j, j, "laplace") if count > 1 else S.One, matrix[j, j]) for j in range(count)]
    results = (matrix.det("laplace"), bordered.det("laplace"), minors)
    determinants = lambdify([*system.sums, squares], results, [], use_imps=False, docstring_limit=0)
    return _Plan(names, [param.name for param in problem.model.params], factors, made.estimates, determinants)


def solve_few(problem: Problem, columns: Mapping[str, Any]) -> Few | None:
    copies, values = {}, []
    for name, source in columns.items():
        if type(source) is np.ndarray and source.dtype.char == "d" and source.ndim == 1 and len(source) <= FEW:
            copies[name] = source.tolist()
        elif type(source) is list and len(source) <= FEW and set(map(type, source)) <= _PLAIN_TYPES:
            if max(map(abs, source), default=0) > 1e15:
                return None
            copies[name] = list(map(float, source))
        else:
            return None
    if not copies or (plan := _plan(problem)) is None or len(copies) != len(plan.names):
        return None
    n = len(copies[name])
    for name in plan.names:
        if len(copies.get(name, ())) != n:
            return None
        values += copies[name]
    if (df := n - len(plan.unknowns)) < 1 or (printed := printed_digits(values)) is None:
        return None
    digits, one = printed
    whole = [digits[start : start + n] for start in range(0, len(digits), n)]
    sums = [
        sum(map(mul, whole[ks[0]], whole[ks[1]])) if len(ks) == 2 else one * (sum(whole[ks[0]]) if ks else one * n)
        for ks in plan.factors
    ]
    determinant, bordered, minors = plan.determinants(*sums)
    if determinant <= 0 or max([minor * square for minor, square in minors]) > SUSPECT * determinant:
        return None
    errors = [root(minor * bordered, determinant * determinant * df) for minor, _ in minors]
    estimates = dict(zip(plan.unknowns, plan.estimates(*sums[:-1]), strict=True))
    return copies, estimates, dict(zip(plan.unknowns, errors, strict=True)), df
