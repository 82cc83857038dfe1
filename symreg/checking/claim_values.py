"""Small questions about the members of a claim, and their values."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from sympy import Derivative, Expr, MatrixBase, Subs, log

from symreg.algebra.budget import charged_cache
from symreg.algebra.evaluation import Evaluator
from symreg.algebra.special import Squared, applied
from symreg.algebra.trees import free, replaced
from symreg.algebra.written import argument
from symreg.claims.counterexamples import trials
from symreg.claims.moments import worked_out
from symreg.claims.samples import samples
from symreg.model.problem import Problem
from symreg.reading.names.lexicon import lexicon_of
from symreg.reading.readings import Claim

Values = Mapping[Expr, Any]
ALGEBRA_FAILURES = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
"""Ours are `ArithmeticError`s. sympy raises the others on what has no sense, such as a matrix inside a matrix."""


class Place(dict[Expr, Any]):
    """Values at which many expressions are evaluated, so that their sums are added up once."""

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self)


@charged_cache(1024)
def resolved(claim: Claim, expr: Expr) -> Expr:
    """In data and unknowns alone. Raises `OutOfReach` or `Undefined`."""
    return worked_out(claim.problem, [expr], claim.definitions).explicit[0]


def value_of(expr: Expr, values: Values) -> Any:
    """The value of a resolved expression, or `None` where it has none."""
    try:
        return (values.evaluator if isinstance(values, Place) else Evaluator(values)).of(expr)
    except ALGEBRA_FAILURES:
        return None


def places(problem: Problem, exprs: Iterable[Expr], count: int = 2) -> Iterator[Values]:
    """A few sets of values for resolved expressions, on samples of different sizes that meet the assumptions."""
    names = frozenset().union(*map(free, exprs))
    for sample in islice(samples(problem), 1, 1 + count):
        yield from map(Place, islice(trials(problem, sample, names), 1))


def without_hats(claim: Claim, expr: Expr) -> Expr:
    """Hats on estimates are optional."""
    params = claim.problem.model.params
    return replaced(expr, {name: param for name in free(expr) if (param := claim.definitions.get(name)) in params})


def unknowns_in(claim: Claim, expr: Expr) -> frozenset[Expr]:
    return free(resolved(claim, expr)) & frozenset(claim.problem.model.params)


def is_zero(member: Expr) -> bool:
    """A literal 0, or a column of them."""
    return all(entry == 0 for entry in member) if isinstance(member, MatrixBase) else bool(member == 0)


def is_loss(claim: Claim, member: Expr) -> bool:
    problem, glossary = claim.problem, lexicon_of(claim.problem).glossary
    is_log_likelihood = problem.model.distribution is not None and problem.regulariser is None
    return bool(member == glossary.loss or (is_log_likelihood and member == applied(log, glossary.likelihood)))


def is_objective(claim: Claim, member: Expr) -> bool:
    """The loss, or the likelihood."""
    has_law = claim.problem.model.distribution is not None
    return is_loss(claim, member) or (has_law and member == lexicon_of(claim.problem).glossary.likelihood)


def loss_variables(claim: Claim, member: Expr) -> tuple[Expr, ...]:
    """The unknowns by which the member is a derivative of the loss; none if it is something else."""
    member = without_hats(claim, member.expr if isinstance(member, Subs) else member)
    if isinstance(member, MatrixBase):
        entries = [loss_variables(claim, entry) for entry in member]
        return sum(entries, ()) if all(len(entry) == 1 for entry in entries) else ()
    if not isinstance(member, Derivative):
        return ()
    variables = [argument(each) if isinstance(each, Squared) else each for each in member.variables]
    if not set(variables) <= set(claim.problem.model.params):
        return ()
    if is_loss(claim, member.expr):
        return tuple(variables) if len(variables) == 1 else ()
    return ()
