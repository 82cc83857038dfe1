"""Chooses the tag of a wrong line. Only values are compared, so spelling plays no part."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from sympy import Expr, S

from symreg.algebra.evaluation import same
from symreg.algebra.nodes import Logistic
from symreg.algebra.trees import replaced
from symreg.algebra.written import minus, negative, times
from symreg.checking.claim_values import ALGEBRA_FAILURES, Values, is_zero, places, resolved, value_of
from symreg.checking.datasets import DataSet
from symreg.checking.gradients import ratio
from symreg.checking.mistakes import likelihoods
from symreg.checking.mistakes.edits import REPAIRS, Rule, edited, edited_throughout, parts_of, without_square
from symreg.checking.mistakes.in_numbers import number_tag, typed_for
from symreg.checking.mistakes.variants import EXTRA_SQUARE, Variant, edited_variants, usual_name, whole_variants
from symreg.checking.truth import Pair
from symreg.claims.samplers import sampler_for
from symreg.model.objective import gradient
from symreg.model.problem import Problem
from symreg.reading.products import open_indexes
from symreg.reading.readings import Claim

OTHER, STRAY_INDEX = "other", "index-outside-sum"
_REGROUPINGS = ("square-of-sum", "product-of-sums")
_MOST_REPAIRS = 80
_LONGEST_MENDED = 400


def mistake_in(claim: Claim, pair: Pair, data: DataSet | None) -> str:
    try:
        if data is not None and (number := typed_for(claim, pair, data)):
            return number_tag(data, *number) or OTHER
        return _in_formula(claim, pair)
    except ALGEBRA_FAILURES:
        return OTHER


def _in_formula(claim: Claim, pair: Pair) -> str:
    left = pair.head if usual_name(claim, pair.head) is not None and not is_zero(pair.right) else pair.left
    right = pair.right
    if usual_name(claim, left) is None and usual_name(claim, right) is not None:
        left, right = right, left
    return formula_tag(pair.problem, usual_name(claim, left), resolved(claim, left), resolved(claim, right))


@lru_cache(maxsize=2048)
def formula_tag(problem: Problem, target: Expr | None, left: Expr, right: Expr) -> str:
    return next(_Formula(problem, target, left, right).tags(), OTHER)


class _Formula:
    """A wrong pair of resolved formulas, and a few places at which to compare values. `target` names the left one."""

    def __init__(self, problem: Problem, target: Expr | None, left: Expr, right: Expr) -> None:
        self.problem, self.assumptions = problem.at_optimum, problem.assumptions
        self.target, self.left, self.right = target, left, right
        self.places = list(places(problem, (left, right)))

    def equal(self, left: Expr, right: Expr, tried: Iterable[Values] | None = None) -> bool:
        values = ((value_of(left, at), value_of(right, at)) for at in tried or self.places)
        return all(a is not None and b is not None and same(a, b) for a, b in values)

    def matching(self, variants: Iterable[Variant]) -> Iterator[str]:
        written = [value_of(self.right, at) for at in self.places]
        for tag, variant in variants if None not in written else ():
            values = (value_of(variant, at) for at in self.places)
            if all(value is not None and same(value, w) for value, w in zip(values, written, strict=True)):
                yield tag

    def tags(self) -> Iterator[str]:
        """The tags that fit, the best first."""
        if self.equal(self.left, self.right):
            return  # it is wrong only on other data than these
        if bool(open_indexes(self.left)) != bool(open_indexes(self.right)) and not self._is_per_point():
            yield STRAY_INDEX
        if not self.problem.has_residual_gradient:
            yield from self._of_likelihood()
        catalogued = self.target if self.problem.kind != "likelihood" else None
        if catalogued is not None:
            yield from self.matching(whole_variants(self.problem, catalogued))
        elif self.equal(self.left, negative(self.right)):
            yield "sign-flipped"
        yield from self._true_in_another_setting()
        for tag, rule in REPAIRS.items():
            rule = self._without_zeros(rule) if tag in _REGROUPINGS else rule
            if any(self.equal(*sides) for sides in islice(self._repairs(rule), _MOST_REPAIRS)):
                yield tag
        if catalogued is not None:
            yield from self.matching(edited_variants(self.problem, catalogued))
        if any(self.equal(*sides) for sides in islice(self._repairs(without_square), _MOST_REPAIRS)):
            yield EXTRA_SQUARE
        yield from self._of_equation()
        for tag in ("dropped-n", "sign-of-term", "n-vs-n-minus-1"):
            twice = (more for sides in self._repairs(REPAIRS[tag]) for more in self._repairs(REPAIRS[tag], sides))
            if any(self.equal(*sides) for sides in islice(twice, _MOST_REPAIRS * 2)):
                yield tag

    def _without_zeros(self, rule: Rule) -> Rule:
        """(Σe)² and anything times Σe are 0, which mends many a line by chance."""
        return lambda part, problem: (new for new in rule(part, problem) if not self.equal(new, S.Zero))

    def _of_likelihood(self) -> Iterator[str]:
        yield from likelihoods.whole_tags(self.problem, self.left, self.right, self.equal)
        for tag, rule in likelihoods.REPAIRS.items():
            if any(self.equal(*sides) for sides in islice(self._repairs(rule), _MOST_REPAIRS)):
                yield tag

    def _is_per_point(self) -> bool:
        return self.target is not None and bool(open_indexes(self.left))

    def _repairs(self, rule: Rule, sides: tuple[Expr, Expr] | None = None) -> Iterator[tuple[Expr, Expr]]:
        left, right = sides or (self.left, self.right)
        if sum(1 for _ in islice(parts_of(right), _LONGEST_MENDED)) == _LONGEST_MENDED:
            return
        yield from ((left, new) for new in edited(right, rule, self.problem))
        mended = edited_throughout(right, rule, self.problem)
        yield left, mended
        if self.target is None:
            yield from ((new, right) for new in edited(left, rule, self.problem))
            if right == 0 or not self.equal(mended, S.Zero):  # a repair that leaves 0 = 0 fits anything
                yield edited_throughout(left, rule, self.problem), mended
            if rule is REPAIRS["dropped-n"]:
                yield from ((left, times(size, right)) for size in (self.problem.model.n, 1 / self.problem.model.n))

    def _true_in_another_setting(self) -> Iterator[str]:
        """Without the penalty, with equal weights, or with letters exchanged."""
        problem, model = self.problem, self.problem.model
        if model.is_matrix or model.distribution:
            return
        if problem.ridge is not None and self._holds_at({**at, problem.ridge: 0} for at in self.places):
            yield "ridge-penalty"
        weights = problem.weights
        if weights is not None and self._holds_at({**at, weights: [1] * at[model.n]} for at in self.places):
            yield "weights-dropped"
        fixed = self.target is not None and self.target not in model.params
        if len(model.params) == 2:
            exchange: dict[Expr, Expr] = dict(zip(model.params, model.params[::-1], strict=True))
            if self.equal(self.left if fixed else replaced(self.left, exchange), replaced(self.right, exchange)):
                yield "slope-intercept-swapped"
        if len(model.predictors) == 1:
            x, y = model.predictors[0], model.target
            pairs = [
                (value_of(self.left, at if fixed else swap), value_of(self.right, swap))
                for at in self.places
                for swap in [{**at, x: at[y], y: at[x]}]
            ]
            if all(a is not None and b is not None and same(a, b) for a, b in pairs):
                yield "x-y-swapped"

    def _holds_at(self, changed: Iterable[dict[Expr, Any]]) -> bool:
        """On other data, and at their own optimum if that is assumed."""
        tried, sampler = list(changed), sampler_for(self.problem)
        for values in tried if self.assumptions.estimated else ():
            values |= sampler.optimum(values, {param: values[param] for param in self.problem.model.params}) or {}
        return self.equal(self.left, self.right, tried)

    def _of_equation(self) -> Iterator[str]:
        """A wrong normal equation, as a multiple of a derivative that has lost its logistic function."""
        problem, gap = self.problem, minus(self.left, self.right)
        for slope in gradient(problem)[: min(len(problem.model.scalars), 4)]:
            dropped = edited_throughout(slope, REPAIRS["sigmoid-dropped"], problem)
            if slope.has(Logistic) and ratio(problem, gap, dropped):
                yield "sigmoid-dropped"
