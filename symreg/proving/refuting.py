"""Why a claim is false: the data on which it fails, and the conditions under which it would hold."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from sympy import Expr, Float, ImmutableMatrix, Rational, Symbol

from symreg.algebra.equality import Algebra
from symreg.algebra.evaluation import Approximate
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.grids import Grid, Scaling
from symreg.algebra.layout import product_of, sum_of
from symreg.algebra.nodes import Array, Identity, Logistic, Ones
from symreg.algebra.trees import free
from symreg.algebra.written import chain, minus, times
from symreg.messages import Math, Text, listed, say
from symreg.notation.printing import math
from symreg.proving.shapes import product
from symreg.proving.workshop import Workshop
from symreg.regression.decide import Counterexample
from symreg.regression.moments import worked_out
from symreg.regression.problem import Problem


def example(found: Counterexample, workshop: Workshop, sides: tuple[Expr, Expr]) -> Text:
    """Only the values that the sides depend on are given."""
    problem, lang = workshop.problem, workshop.problem.style.lang
    used = frozenset().union(*map(free, worked_out(problem, sides, workshop.glossary.definitions).explicit))
    is_fitted = bool(used.intersection(problem.model.params))
    hidden = set() if is_fitted else {_hatted(workshop, param) for param in problem.model.params}
    if not is_fitted and problem.model.target not in used and problem.model.predictors:
        hidden.add(problem.model.target.name)
    values = [_given(name, value) for name, value in {**found.data, **found.at}.items() if name not in hidden]
    left, right = (
        say("proving.false.no_value", lang) if value is None else math(_written(value))
        for value in (found.left, found.right)
    )
    return say("proving.false.example", lang, values=listed(values, lang), left=left, right=right)


def _hatted(workshop: Workshop, param: Expr) -> str:
    return str(workshop.glossary.estimate(param).name)


def _given(name: str, value: Any) -> Math:
    if isinstance(value, list) and not isinstance(value[0], list):
        letter, numbers = math(Symbol(name)), [math(number) for number in value]
        return Math(
            f"{letter.latex} = ({', '.join(n.latex for n in numbers)})", f"{letter} = ({', '.join(map(str, numbers))})"
        )
    return math(chain(Symbol(name), _written(Grid.of(value) if isinstance(value, list) else value)))


def _written(value: Any) -> Expr:
    if isinstance(value, Grid):
        return ImmutableMatrix([[_written(entry) for entry in row] for row in value.rows])
    if isinstance(value, Scaling):
        return product(_written(value.factor), Identity())
    is_long = isinstance(value, Approximate) or Fraction(value).denominator > 10**6
    return Float(float(value), 6) if is_long and value else Rational(value.numerator, value.denominator)


def conditions(workshop: Workshop, sides: tuple[Expr, Expr], holds_in: Callable[[Problem], bool]) -> Iterator[Text]:
    """Changes to the model, and then special data, that make the claim true. Each is proved."""
    problem, lang = workshop.problem, workshop.problem.style.lang
    for name, other in _neighbours(problem):
        if holds_in(other):
            yield say(f"proving.condition.{name}", lang)
    facts = workshop.glossary.facts(workshop.at_optimum)
    try:
        explicit = worked_out(problem, sides, facts.definitions).explicit
    except (OutOfReach, Undefined):
        return
    for condition, zeros in _special_cases(workshop):
        if Algebra(replace(facts, zeros=(*zeros, *facts.zeros))).proves(*explicit):
            yield condition


def _neighbours(problem: Problem) -> Iterator[tuple[str, Problem]]:
    if problem.ridge is not None:
        yield "no_ridge", replace(problem, ridge=None)
    if problem.weights is not None:
        yield "no_weights", replace(problem, weights=None)
    if problem.terms is None:
        return
    terms = {param: product_of(param, f) for param, f in zip(problem.model.params, problem.terms.basis, strict=True)}
    if problem.intercept is None:
        constant = Symbol(problem.free_name("alpha", "gamma", "kappa"))
        yield "intercept", _with_terms(problem, {constant: constant, **terms})
    elif len(terms) > 1:
        yield (
            "origin",
            _with_terms(problem, {param: term for param, term in terms.items() if param != problem.intercept}),
        )


def _with_terms(problem: Problem, terms: dict[Expr, Expr]) -> Problem:
    assert problem.terms is not None
    predictor = sum_of([*terms.values(), problem.terms.offset])
    prediction = Logistic(predictor) if problem.loss.logistic else predictor
    return replace(problem, model=replace(problem.model, prediction=prediction, params=tuple(terms)))


def _special_cases(workshop: Workshop) -> Iterator[tuple[Text, tuple[Expr, ...]]]:
    problem, sampling, lang = workshop.problem, workshop.sampling, workshop.problem.style.lang
    if problem.model.is_matrix:
        (design,) = problem.model.predictors
        ones = minus(Ones(problem.model.n), times(design, Array("_constant", problem.model.params[0].shape)))
        yield say("proving.condition.ones", lang, design=math(design)), (ones,)
        return
    if problem.kind != "linear" or sampling.intercept is None or not 0 < len(sampling.slopes) <= 2:
        return
    columns = list(sampling.slopes.values())
    cases = {"centred": [column.mean for column in columns if column.mean != 0]}
    cases["uncorrelated"] = [sampling.cross(*columns)] if len(columns) == 2 else []
    cases["no_effect"] = [sampling.true_value(param) for param in sampling.slopes if workshop.is_random]
    for name, zeros in cases.items():
        if zeros:
            yield say(f"proving.condition.{name}", lang, equation=math(chain(*zeros, 0))), tuple(zeros)
