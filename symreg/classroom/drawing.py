"""Draws small whole-number data for a model. Floats only screen the candidates: `datasets` judges them exactly."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from sympy import Expr

from symreg.algebra.evaluation import evaluate_resolved
from symreg.algebra.written import over, tidy
from symreg.regression.problem import Problem

Columns = dict[str, tuple[int, ...]]
Given = Mapping[str, Fraction]

_CANDIDATES, _KEPT, _LARGEST_Y, _LARGEST_X = 500, 4, 25, 10


def drawn(
    problem: Problem, have: Columns, given: Given, rows: int, decimals: int | None, random: np.random.Generator
) -> Iterator[Columns]:
    """A few ways to add this model's columns to those we `have`, with estimates of at most `decimals` decimals."""
    target = problem.model.target.name
    columns = _inputs(problem, rows, random) | {target: (1,) * rows} | have
    if problem.kind == "linear":
        fixed = np.array([have[target]]) if target in have else None
        candidates = _linear(problem, columns, given, fixed, decimals, random)
    elif target in have:
        candidates = np.array([have[target]])
    else:
        candidates = _labels(problem, columns, given, rows, random)
    return (columns | {target: tuple(map(int, ys))} for ys in candidates[:_KEPT])


def _inputs(problem: Problem, rows: int, random: np.random.Generator) -> Columns:
    """Powers of x stay small where x lies about 0, and several predictors have a tidy fit more often if they repeat."""
    model = problem.model
    has_powers = len(model.params) > 2 and _is_polynomial(problem)
    if len(model.predictors) > 1:
        values = [random.integers(1, 6, rows) for _ in model.predictors]
    else:
        reach = np.arange(-3, max(rows - 2, 5)) if has_powers else np.arange(1, max(_LARGEST_X, rows + 2) + 1)
        tries = np.sort(random.permuted(np.tile(reach, (4 * rows, 1)), axis=1)[:, :rows])
        values = [tries[np.argmin(tries.sum(axis=1) % rows)] for _ in model.predictors]  # with a whole mean, if any has
    columns = {column.name: tuple(map(int, xs)) for column, xs in zip(model.predictors, values, strict=True)}
    if problem.weights is not None:
        columns[problem.weights.name] = tuple(map(int, random.permutation([1, 2, *random.integers(1, 4, rows - 2)])))
    return columns


@lru_cache(maxsize=64)
def _is_polynomial(problem: Problem) -> bool:
    points = [column[problem.model.i] for column in problem.model.predictors]
    return problem.terms is not None and all(tidy(basis).is_polynomial(*points) for basis in problem.terms.basis)


def _along(expr: Expr, problem: Problem, columns: Columns, given: Given) -> Any:
    """The value at each point, as floats."""
    model, rows = problem.model, len(columns[problem.model.target.name])
    values = {column: columns[column.name] for column in problem.columns}
    values |= {model.n: rows} | {name: given[name.name] for name in problem.constants}
    return np.array([float(evaluate_resolved(expr, values | {model.i: k + 1})) for k in range(rows)])  # type: ignore[arg-type]


def _design(problem: Problem, columns: Columns, given: Given) -> Any:
    assert problem.terms is not None
    return np.column_stack([_along(basis, problem, columns, given) for basis in problem.terms.basis])


def _trends(design: Any, count: int, random: np.random.Generator) -> Any:
    """Combinations of the terms, each running from 0 to 1."""
    spread = np.ptp(design, axis=0)
    trends = random.normal(size=(count, design.shape[1])) @ (design / np.where(spread, spread, 1)).T
    trends -= trends.min(axis=1, keepdims=True)
    return trends / np.maximum(trends.max(axis=1, keepdims=True), 1e-9)


def _linear(
    problem: Problem, columns: Columns, given: Given, fixed: Any, decimals: int | None, random: np.random.Generator
) -> Any:
    assert problem.terms is not None
    model, rows = problem.model, len(columns[problem.model.target.name])
    design, weights = _design(problem, columns, given), _along(problem.weight, problem, columns, given)
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return []
    ys = _scattered(problem, design, random) if fixed is None else fixed
    shrink = _along(over(problem.ridge or 0, problem.scale), problem, columns, given)[0]
    gram = design.T * weights @ design + np.diag([shrink * (param in problem.penalised) for param in model.params])
    responses = _responses(problem, columns, given, ys) - _along(problem.terms.offset, problem, columns, given)
    estimates = np.linalg.solve(gram, design.T * weights @ responses.T).T
    unexplained = responses - responses @ design @ np.linalg.pinv(design)
    good = (np.count_nonzero(abs(unexplained) > 1e-6, axis=1) >= rows - 1) & (abs(estimates).min(axis=1) > 1e-3)
    if decimals is not None and fixed is None:
        good &= (abs(estimates - estimates.round(decimals)) < 1e-9).all(axis=1)
    return ys[good & (np.ptp(ys, axis=1) > 0)]


def _scattered(problem: Problem, design: Any, random: np.random.Generator) -> Any:
    """Values of y with a clear trend and clear scatter."""
    rise = random.integers(6, 17, (_CANDIDATES, 1))
    trends = _trends(design, _CANDIDATES, random)
    if problem.intercept is None:
        sums = abs(design.sum(axis=1))
        trends = sums / max(sums.max(), 1e-9)
    base = random.integers(2, 8 if problem.intercept else 3, (_CANDIDATES, 1))
    ys = np.rint(base + rise * trends).astype(int) + random.integers(-2, 3, (_CANDIDATES, len(design)))
    return ys.clip(1, _LARGEST_Y)


def _responses(problem: Problem, columns: Columns, given: Given, ys: Any) -> Any:
    """The left side of the model, such as ln y, for each candidate."""
    if problem.model.response.is_Indexed:
        return ys.astype(float)
    rows, name = ys.shape[1], problem.model.target.name
    values, places = np.unique(ys, return_inverse=True)
    table = np.array(
        [_along(problem.model.response, problem, columns | {name: (int(y),) * rows}, given) for y in values]
    )
    return table[places.reshape(ys.shape), np.arange(rows)]


def _labels(problem: Problem, columns: Columns, given: Given, rows: int, random: np.random.Generator) -> Any:
    chances = 0.2 + 0.6 * _trends(_design(problem, columns, given), _CANDIDATES, random)
    labels = (random.random((_CANDIDATES, rows)) < chances).astype(int)
    return labels[(labels.sum(axis=1) >= 2) & (labels.sum(axis=1) <= rows - 2)]
