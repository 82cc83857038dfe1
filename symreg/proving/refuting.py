"""Why a claim is false: the data on which it fails, and the conditions under which it would hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from sympy import Expr, Float, ImmutableMatrix, Rational, Sum, Symbol

from symreg.algebra.calculus import Definitions
from symreg.algebra.equality import Algebra
from symreg.algebra.evaluation import Approximate
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.grids import Grid, Scaling
from symreg.algebra.layout import product_of, sum_of
from symreg.algebra.nodes import Identity, Logistic
from symreg.algebra.trees import at_index, free, outermost
from symreg.algebra.written import chain, times, total
from symreg.messages import Math, Text, say
from symreg.notation.printing import math
from symreg.proving.shapes import everywhere
from symreg.proving.wording import joined
from symreg.proving.workshop import Workshop
from symreg.regression.decide import Counterexample, has_ones
from symreg.regression.moments import worked_out
from symreg.regression.problem import Problem


def trimmed(found: Counterexample, problem: Problem, sides: Iterable[Expr], definitions: Definitions) -> Counterexample:
    """Without the response, if it plays no part."""
    model, claim = problem.model, worked_out(problem, sides, definitions)
    if not model.predictors or any(free(side).intersection([model.target, *model.params]) for side in claim.sides):
        return found
    return replace(found, data={name: values for name, values in found.data.items() if name != model.target.name})


def example(found: Counterexample, problem: Problem) -> Text:
    """Of two matrices, the first entries that differ are given."""
    lang, left, right = problem.style.lang, found.left, found.right
    values = joined(", ", (_given(name, value) for name, value in {**found.data, **found.at}.items()))
    is_square = isinstance(left, Grid) and left.shape[0] == left.shape[1]
    if (
        isinstance(left, Grid)
        and is_square
        and (isinstance(right, Scaling) or getattr(right, "shape", None) == left.shape)
    ):
        other = left * 0 + right
        row, column = next((j, k) for j, k in product(*map(range, left.shape)) if left.rows[j][k] != other.rows[j][k])
        entries = {"left": math(_written(left.rows[row][column])), "right": math(_written(other.rows[row][column]))}
        return say("proving.false.entry", lang, values=values, row=row + 1, column=column + 1, **entries)
    first, second = (say("proving.false.no_value", lang) if v is None else math(_written(v)) for v in (left, right))
    return say("proving.false.example", lang, values=values, left=first, right=second)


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
        return Identity() if value.factor == 1 else times(_written(value.factor), Identity())
    is_long = isinstance(value, Approximate) or Fraction(value).denominator > 10**6
    return Float(float(value), 6) if is_long and value else Rational(value.numerator, value.denominator)


def conditions(workshop: Workshop, sides: tuple[Expr, Expr], holds_in: Callable[[Problem], bool]) -> Iterator[Text]:
    """Changes to the model, and then special data, that make the claim true. Each is proved."""
    problem, lang = workshop.problem, workshop.problem.style.lang
    if problem.weights is not None and not problem.model.is_matrix:
        left, right = map(everywhere(partial(_weighted, problem)), sides)
        if (left, right) != sides and workshop.holds(left, right):
            yield say("proving.condition.weights", lang, equation=math(chain(left, right)))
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


def _weighted(problem: Problem, expr: Expr) -> Expr | None:
    if not isinstance(expr, Sum) or problem.weights in free(expr):
        return None
    term, index, first, last = outermost(expr)
    return total(product_of(at_index(problem.weight, problem.model.i, index), term), index, last, first)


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
        yield say("proving.condition.ones", lang, design=math(problem.model.predictors[0])), (has_ones(problem),)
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
