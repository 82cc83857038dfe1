"""Whether an equation about a model holds: a counterexample, a proof, or neither."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any

from sympy import Expr, IndexedBase

from symreg.algebra.calculus import Definitions, resolve
from symreg.algebra.equality import proves
from symreg.algebra.evaluation import Value, evaluate_resolved, same
from symreg.algebra.failures import DividesByZero, OutOfReach, Undefined
from symreg.algebra.grids import Grid
from symreg.algebra.nodes import Array
from symreg.algebra.trees import free
from symreg.regression.glossary import Glossary
from symreg.regression.problem import Problem
from symreg.regression.samples import Sample, samples


@dataclass(frozen=True)
class Counterexample:
    """Data on which the sides differ. A side that has no value there is `None`.

    `at` gives the other values used: the unknowns, the constants, and the index of the point.
    """

    data: Mapping[str, Any]
    left: Value | None
    right: Value | None
    at: Mapping[str, Any]
    at_optimum: bool


@dataclass(frozen=True)
class Decision:
    """Neither proved nor refuted means undecided."""

    proved: bool = False
    counterexample: Counterexample | None = None


def decide(
    problem: Problem, left: Expr, right: Expr, *, at_optimum: bool, definitions: Definitions | None = None
) -> Decision:
    """Does `left = right` hold for all data: at the optimum, or else for all values of the unknowns?"""
    facts = Glossary(problem).facts(at_optimum, dict(definitions or {}))
    try:
        left, right = resolve(left, facts.definitions), resolve(right, facts.definitions)
    except (OutOfReach, Undefined):
        return Decision()
    if found := counterexample(problem, left, right, samples(problem), at_optimum):
        return Decision(counterexample=found)
    if proves(left, right, facts):
        return Decision(proved=True)
    return Decision(counterexample=counterexample(problem, left, right, samples(problem, large=True), at_optimum))


def counterexample(
    problem: Problem, left: Expr, right: Expr, tried: Iterable[Sample], at_optimum: bool
) -> Counterexample | None:
    """The first place where two resolved expressions differ.

    A side that divides by zero on some data is excused, as the slope is on constant x, but not if it always does.
    """
    agreed, valueless = False, None
    for sample in tried:
        for values in trials(problem, sample, free(left) | free(right), at_optimum):
            try:
                a, b = _value(left, values), _value(right, values)
            except OutOfReach:
                break
            failures = [side for side in (a, b) if isinstance(side, Undefined)]
            if not failures and same(a, b):
                agreed = True
                continue
            shown = {name.name: value for name, value in values.items() if _is_shown(name, problem, sample)}
            sides = (None if isinstance(side, Undefined) else side for side in (a, b))
            found = Counterexample(sample.data, next(sides), next(sides), shown, at_optimum)
            if len(failures) == 2 or any(isinstance(failure, DividesByZero) for failure in failures):
                valueless = valueless or found
            else:
                return found
    return None if agreed else valueless


def trials(problem: Problem, sample: Sample, names: Iterable[Expr], at_optimum: bool) -> Iterator[dict[Expr, Any]]:
    """Values for all of `names` on one sample: one set for each value of the free indexes."""
    unknowns = sample.optimum if at_optimum else sample.elsewhere
    if unknowns is None:
        return
    values = {**sample.given, **unknowns}
    others = sorted((name for name in names if name not in values), key=str)
    indexes = [name for name in others if name.is_Symbol and name.is_integer and not name.is_positive][:3]
    values |= {name: _any_value(name, values, problem) for name in others if name not in indexes}
    for places in product(range(1, values[problem.model.n] + 1), repeat=len(indexes)):
        yield values | dict(zip(indexes, places, strict=True))


def _any_value(name: Expr, values: Mapping[Expr, Any], problem: Problem) -> Any:
    """A value for a letter that the claim leaves open, such as z or x₀."""
    size = values[problem.model.n]
    random = Random(f"{name} {[values[column] for column in problem.model.predictors]} {size}")
    choices = (2, 3, 4, 5) if name.is_positive else (-3, -2, 2, 3, 4, 5)
    if isinstance(name, Array):
        rows, columns = (
            int(side.xreplace(values)) if side.args else int(values.get(side, side)) for side in name.shape
        )
        return Grid.of((Fraction(random.choice(choices)) for _ in range(columns)) for _ in range(rows))
    return random.choices(choices, k=size) if isinstance(name, IndexedBase) else random.choice(choices)


def _value(expr: Expr, values: Mapping[Expr, Any]) -> Any:
    try:
        return evaluate_resolved(expr, values)
    except Undefined as failure:
        return failure


def _is_shown(name: Expr, problem: Problem, sample: Sample) -> bool:
    return name in problem.constants or name not in sample.given
