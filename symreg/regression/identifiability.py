"""Refuses a model whose unknowns no data could tell apart, such as `y = a + b + c*x`."""

from fractions import Fraction
from random import Random
from typing import Any

from symreg.algebra.calculus import differentiate
from symreg.algebra.evaluation import evaluate_resolved, floated, precise
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.errors import ModelError
from symreg.regression.problem import Problem

_RANGES = ((-2, 2), (0.1, 2), (1, 3), (0.1, 0.9), (10, 30), (-3, -1), (200, 400))
_ROUNDING = 1e-45


def require_identifiable(problem: Problem) -> None:
    """Unknowns are tied when the prediction's derivatives by them are dependent columns at random points."""
    model = problem.model
    if model.is_matrix:
        return
    columns = next(filter(None, (_derivative_columns(problem, *bounds) for bounds in _RANGES)), [])
    tied = [model.params[k].name for k in _first_dependent(columns)]
    if not tied or any(param.name in tied for param in problem.penalised):
        return
    if len(tied) == 1:
        raise ModelError(f"In {model.text!r}, {tied[0]} has no effect on the prediction, so no data can find it.")
    names = f"{', '.join(tied[:-1])} and {tied[-1]}"
    raise ModelError(
        f"In {model.text!r}, no data can tell {names} apart: a change in one can be undone by the rest. "
        f"Drop one of them. Or, if {tied[-1]} is data or a given number, name the unknowns with `params` "
        "and the given numbers with `constants`."
    )


def _derivative_columns(problem: Problem, low: float, high: float) -> list[list[Any]]:
    model, random = problem.model, Random(0)
    size = len(model.params) + 2

    def number(low: float, high: float) -> Fraction:
        return Fraction(round(random.uniform(low, high) * 4096), 4096)

    values: dict[Any, Any] = {name: number(0.3, 1.3) for name in (*model.params, *model.constants)}
    values |= {column: [number(low, high) for _ in range(size)] for column in model.predictors} | {model.n: size}
    slopes = problem.terms.basis if problem.terms else [differentiate(problem.predictor, p) for p in model.params]
    try:
        return [[floated(evaluate_resolved(s, values | {model.i: k + 1})) for k in range(size)] for s in slopes]
    except (Undefined, OutOfReach):
        return []


def _first_dependent(columns: list[list[Any]]) -> list[int]:
    """The places of the first columns that combine to zero. Each column carries its own recipe through elimination."""
    reduced: list[tuple[int, list[Any]]] = []
    for place, column in enumerate(columns):
        size, largest = len(column), max(map(abs, column)) or 1
        row = [x / largest for x in column] + [precise.mpf(k == place) for k in range(len(columns))]
        for pivot, earlier in reduced:
            ratio = row[pivot] / earlier[pivot]
            row = [x - ratio * y for x, y in zip(row, earlier, strict=True)]
        pivot = max(range(size), key=[abs(x) for x in row].__getitem__)
        if abs(row[pivot]) < _ROUNDING:
            return [k for k, share in enumerate(row[size:]) if abs(share) > _ROUNDING**0.5]
        reduced.append((pivot, row))
    return []
