"""Reads conditions, with the free letters that they and the claim under them bring."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from symreg.algebra.nodes import Array, Conditional, Expectation, Inverted, PositiveDefinite, Variance
from symreg.algebra.trees import free, names_in
from symreg.claims.assumed.restrictions import has_intercept
from symreg.claims.decide import require_consistent
from symreg.errors import NotationError
from symreg.messages import worded
from symreg.model.assumptions import Assumption
from symreg.model.estimators import Formula
from symreg.model.model import PARAMETER_COUNT
from symreg.model.problem import Problem
from symreg.reading.choices import Choice
from symreg.reading.conditions import HAS_INTERCEPT
from symreg.reading.free_letters import free_letters, with_letters
from symreg.reading.names.scope import Scope
from symreg.reading.readings import Claim, lowered
from symreg.reading.sizes import is_open, needed_size, resized, sized
from symreg.reading.syntax.parser import parse
from symreg.reading.syntax.spelled import spelled
from symreg.reading.syntax.tree import Relation

AS_TYPED = frozenset({Choice.LITERAL})
_ANY_SIZE = Symbol("q", integer=True, positive=True)


def declaring(scope: Scope, conditions: Sequence[str], claims: Sequence[str]) -> tuple[Scope, list[Expr]]:
    """The scope with the free letters of these formulas, and those letters. What cannot be parsed is passed over."""
    texts = [text for text in conditions if text != HAS_INTERCEPT]
    stated, others = _parsed(scope, texts), _parsed(scope, claims)
    letters = free_letters(scope, [*stated.values(), *others.values()], list(stated.values()))
    if any(map(is_open, letters)):
        letters = _with_sizes(scope, letters, list(stated), list(others))
    return with_letters(scope, letters), letters


def _parsed(scope: Scope, texts: Sequence[str]) -> dict[str, Relation]:
    found = {}
    for text in texts:
        try:
            found[text] = parse(spelled(text), replace(scope, is_generic=True))
        except NotationError:
            continue
    return found


def _with_sizes(scope: Scope, letters: list[Expr], conditions: Sequence[str], claims: Sequence[str]) -> list[Expr]:
    """All the formulas together fix the sizes. A matrix that is above 0, or gives a variance, is definite."""
    opened, lines = with_letters(scope, letters), list[Sequence[Expr]]()
    spreads = set[Expr]()
    for text in (*conditions, *claims):
        try:
            claim = lowered(source := spelled(text), opened, parse(source, opened), AS_TYPED)
        except NotationError:
            continue
        lines += [
            chain.members if set(chain.signs) <= {"=", "≠"} else (*chain.members, *_numbers(chain.members))
            for chain in claim.chains
        ]
        stated = claim.chains if text in conditions else ()
        spreads |= {name for chain in stated if _gives_variance(chain.members) for name in free(chain.members[1])}
        spreads |= {chain.members[0] for chain in stated if chain.signs == (">",) and chain.members[1] == 0}
    found = sized(lines, (), _ANY_SIZE)
    for letter in {
        name for line in lines if any(isinstance(m, Inverted) for m in line) for m in line for name in free(m)
    }:
        if isinstance(array := found.get(letter), Array) and array.shape[0] == _ANY_SIZE:  # Ω⁻¹ = PᵀP needs full rank
            found[letter] = Array(array.name, (array.shape[1], array.shape[1]))
    for letter in spreads.intersection(found):
        if isinstance(array := found[letter], Array) and array.shape[0] == array.shape[1]:
            found[letter] = PositiveDefinite(array.name, array.shape)
    return [found.get(letter, letter) for letter in letters]


def _numbers(members: Sequence[Expr]) -> list[Expr]:
    """Columns have no order, so a small letter that is compared with 0 is a number."""
    return [Symbol("_number")] * any(isinstance(each, Array) and each.shape[1] == 1 for each in members)


def _gives_variance(members: Sequence[Expr]) -> bool:
    first = members[0].args[0] if isinstance(members[0], Conditional) else members[0]
    is_variance = isinstance(first, Variance) or (isinstance(first, Expectation) and first.args[0].is_Mul)
    return is_variance and len(members) == 2 and len(members[1].atoms(Array)) == 1 and not members[1].is_commutative


def with_square_letters(problem: Problem, claim: Claim) -> Problem:
    """A size that the estimators and the assumptions leave open is p or n, if the claim needs that."""
    stated = (side for each in claim.problem.assumptions.stated for side in each.line.members)
    spoken = (*(member for chain in claim.chains for member in chain.members), *stated)
    has_open_size = any(_ANY_SIZE in each.shape for each in problem.letters if isinstance(each, Array))
    if not has_open_size or (size := needed_size(spoken, _ANY_SIZE)) not in (PARAMETER_COUNT, problem.model.n):
        return problem

    def square(expr: Expr) -> Expr:
        return resized(expr, _ANY_SIZE, size)

    formulas = (
        replace(
            each,
            name=square(each.name),
            meaning=square(each.meaning),
            names=tuple((square(a), square(b)) for a, b in each.names),
        )
        for each in problem.estimators
        if isinstance(each, Formula)
    )
    assumed = (replace(each, left=square(each.left), right=square(each.right)) for each in problem.assumptions.stated)
    problem = replace(problem, assumptions=replace(problem.assumptions, stated=tuple(assumed)))
    return replace(problem, estimators=tuple(formulas), letters=tuple(map(square, problem.letters)))


def read_conditions(scope: Scope, texts: Sequence[str], has_true_values: bool) -> list[Assumption]:
    """An unknown without a hat is the true value if the claim `has_true_values`."""
    found, problem = list[Assumption](), scope.problem
    for text in texts:
        if text == HAS_INTERCEPT:
            if not problem.has_constant_term:
                raise NotationError(worded("bad_question.condition.intercept", text=repr(problem.model.text)))
            found += [has_intercept(problem)] if problem.intercept is None else []
            continue
        source = spelled(text)
        habits = AS_TYPED | ({Choice.RANDOM, Choice.E_AS_TYPED} if has_true_values else set())
        claim = lowered(source, scope, parse(source, scope), frozenset(habits))
        if claim.problem.model != problem.model:
            form = worded(f"bad_question.condition.{problem.form.id}")
            raise NotationError(worded("bad_question.condition.form", text=repr(text), form=form))
        if not (stated := assumptions_in(claim)):
            raise NotationError(worded("bad_question.condition.relation", text=repr(text)))
        found += stated
    return found


def assuming(scope: Scope, conditions: Sequence[Assumption]) -> Scope:
    """Every claim that is read in it has the conditions. Raises `ModelError` if they cannot all hold."""
    narrower = replace(scope, conditions=(*scope.conditions, *conditions))
    require_consistent(scope.problem.assuming(*narrower.conditions))
    return narrower


def assumptions_in(claim: Claim) -> list[Assumption]:
    """One for each link. In `Cov(x, u) = c ≠ 0` the second is about c."""
    found = []
    for chain in claim.chains:
        for left, sign, right in zip(chain.members, chain.signs, chain.members[1:], strict=False):
            if set(chain.signs) == {"="}:
                right = chain.members[-1]
            names = tuple((name, claim.definitions[name]) for name in names_in([left, right], claim.definitions))
            found += [Assumption(left, sign, right, names)] * (sign in "=≠<≤>≥")
    return found
