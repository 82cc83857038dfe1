"""The one place where a counterexample becomes `incorrect`.

A counterexample refutes the line as it was read. It refutes the writer only if nothing beside it was left unread, no
condition is in force, and there is evidence that the line was understood.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from sympy import Derivative, Expr, Indexed, Mul, Pow, S, Sum, Symbol

from symreg.algebra.evaluation import same
from symreg.algebra.layout import factors_of
from symreg.algebra.nodes import Covariance
from symreg.algebra.trees import free, stem
from symreg.algebra.written import negative, power, tidy
from symreg.checking.context import Context, Mark
from symreg.checking.evidence import Evidence
from symreg.checking.mistakes.near_misses import FalseLink
from symreg.checking.mistakes.tags import OTHER, STRAY_INDEX
from symreg.checking.suppositions import has_free_letters
from symreg.checking.verdict import Verdict
from symreg.model.derived import Coded
from symreg.model.kinks import kinks
from symreg.model.objective import objective
from symreg.printing import math
from symreg.reading.assuming import with_square_letters
from symreg.reading.choices import Choice
from symreg.reading.names.in_force import OwnName
from symreg.reading.products import open_indexes
from symreg.reading.readings import Claim

_MOST_READINGS = 3


def gated(context: Context, false: Verdict, others: Iterable[Verdict] = ()) -> Mark:
    """The verdict, or an undecided one whose hint names what would settle it.

    The `others` are those on the line's other readings, one of which may show a plain slip.
    """
    evidence = Evidence(context, false)
    if (held := _objection(evidence)) is None and (held := _shortfall(evidence)) is not None and context.is_work:
        tried = (Evidence(context, other) for other in islice(others, _MOST_READINGS))
        if slip := next((each for each in tried if each.is_slip and _objection(each) is None), None):
            return Mark(slip.false, context)
    return Mark(false, context) if held is None else replace(held, verdict=replace(held.verdict, withheld=false))


def _objection(evidence: Evidence) -> Mark | None:
    """A way in which the line may be true after all."""
    context, false = evidence.context, evidence.false
    claim, sentence = evidence.link.claim, context.sentence
    if claim.may_be_garbled or _multiplies_by_index(evidence.link):
        return context.undecided("flattened", claim)
    if context.is_work and not context.data and evidence.states_other_model:
        other = (context.formula.start, context.source.excerpt(context.formula.start, context.formula.end))
        return replace(context, other_model=other).undecided("other-model", claim)
    if sentence.is_hedged or _is_for_one_level(context):
        return context.undecided("hedged", claim)
    if context.special_data and not _has_wrong_sign(evidence.link):
        return context.undecided("special-data", claim, words=context.special_data)
    if has_free_letters(context, claim) or _sets_point(claim, false):
        return replace(context, may_have_condition=True).undecided("condition", claim)
    if context.is_work and _has_cases(claim) and (context.supposed or false.mistake in (OTHER, STRAY_INDEX)):
        return context.undecided("condition", claim)
    if with_square_letters(claim.problem, claim) != claim.problem:
        return context.undecided("no-proof", claim)
    if _needs_intercept(evidence.link):
        return context.undecided("readings.intercept", claim)
    if context.is_work and (column := _differentiates_sum_by_column(evidence.link)):
        return context.undecided("guessed", claim, name=math(column))
    if context.is_work and _mixes_indexes(evidence.link):
        return context.undecided("stray-index", claim)
    if _has_open_sign(context, evidence.link):
        return context.undecided("guessed", claim, name=math(evidence.link.left))
    if _has_mirrored_optimum(claim, false):
        return context.undecided("mirrored", claim)
    if _gives_standard_deviation(context, evidence.link):
        return context.undecided("spread", claim)
    if _takes_covariance_of_fixed_column(claim, false):
        return context.undecided("guessed", claim, name="Cov")
    if context.is_work and Choice.FROM_ZERO in claim.asked and false.mistake == "sum-limits":
        return context.undecided("readings.from_zero", claim)
    if context.has_open_divisor and false.mistake == "n-vs-n-minus-1":
        return context.undecided("open-divisor", claim)
    if context.formula.continues and (sentence.is_loose or (sentence.follows_prose and not _are_alike(false))):
        return context.undecided("unclear-chain", claim)
    if not context.is_work or context.data:
        return None
    if name := evidence.unsettled_name or evidence.doubled_name:
        return context.undecided("guessed", claim, name=math(Symbol(name.spelling)))
    if evidence.holds_without_identity:
        return context.undecided("guessed", claim, name="I")
    if context.question is None and evidence.holds_for_one_point:
        return context.undecided("information", claim)
    if evidence.leaves_out_logarithm:
        return context.undecided("score", claim)
    if evidence.restates_loss:
        return context.undecided("other-scale", claim)
    return (
        context.undecided("guessed", claim, name=math(Symbol(name.spelling))) if (name := evidence.open_name) else None
    )


def _shortfall(evidence: Evidence) -> Mark | None:
    """What is lacking to show that the line was understood. An answer, or a number, is known to be a claim."""
    context, false, claim = evidence.context, evidence.false, evidence.link.claim
    is_known_claim = not context.is_work or context.data is not None
    guesses = [name for name, member in claim.guesses if member in (evidence.link.left, evidence.link.right)]
    if guesses and (false.mistake in (OTHER, STRAY_INDEX) if is_known_claim else not evidence.is_slip):
        return context.undecided("guessed", claim, name=math(Symbol(guesses[0])))
    if is_known_claim or evidence.is_enough:
        return None
    if evidence.assumed:
        return context.undecided("guessed", claim, name=math(Symbol(evidence.assumed[0].spelling)))
    return context.undecided("stray-index" if false.mistake == STRAY_INDEX else "far-off", claim)


def _is_for_one_level(context: Context) -> bool:
    """A fitted equation "for females" has that level's terms in its intercept."""
    categories = (each for each in context.scope.problem.model.derived if isinstance(each, Coded))
    words = set(re.findall(r"\w+", f"{context.sentence.before} {context.sentence.after}".lower()))
    return any({level.lower(), f"{level.lower()}s"} & words for each in categories for level, _ in each.codes)


def _multiplies_by_index(link: FalseLink) -> bool:
    """A factor i is a subscript that has lost its place."""
    return any(link.problem.model.i in product.args for side in (link.left, link.right) for product in side.atoms(Mul))


def _has_wrong_sign(link: FalseLink) -> bool:
    """No condition on the data turns a sign, unless it makes that term vanish, as centring does one with a mean."""
    found = link.mended(lambda part: (negative(part),))
    factors = factors_of(found[1]) if found else ()
    return bool(found) and not any(link.are_equal(factor, mean) for factor in factors for mean in link.means)


def _needs_intercept(link: FalseLink) -> bool:
    """Whether it holds once the first column of X is all ones."""
    problem = link.under
    is_plain = problem.origin is None and problem.regulariser is None and not problem.assumptions.stated
    if not (problem.model.is_matrix and is_plain):
        return False
    with_ones = replace(problem, origin=link.problem.written_out(["x_1", "x_2"], intercept=True))
    return FalseLink(link.claim, link.left, link.right, with_ones).are_equal(link.left, link.right)


def _gives_standard_deviation(context: Context, link: FalseLink) -> bool:
    """N(μ, σ), as R and some books write it."""
    is_normal_law = re.search(r"[∼~][ {]*N(?:orm\w*)?\b", context.sentence.formula) is not None
    return is_normal_law and link.are_equal(link.left, power(link.right, 2))


def _are_alike(false: Verdict) -> bool:
    """A slip leaves most names as they were. A member of some other chain does not."""
    left, right = map(free, false.sides.members) if false.sides else (frozenset(), frozenset())
    return 2 * len(left & right) > len(left | right)


def _takes_covariance_of_fixed_column(claim: Claim, false: Verdict) -> bool:
    """As a moment that is always 0, so the writer may well mean the sample's covariance."""
    fixed = set(claim.problem.model.predictors) - set(claim.problem.assumptions.random)
    moments = (each for side in (false.sides.members if false.sides else ()) for each in side.atoms(Covariance))
    return any(isinstance(part, Indexed) and part.base in fixed for each in moments for part in each.args)


def _has_cases(claim: Claim) -> bool:
    """Work on a loss with an absolute value goes case by case, and a line need hold only in its own case."""
    return bool(kinks(objective(claim.problem), *claim.problem.model.params))


def _differentiates_sum_by_column(link: FalseLink) -> Expr | None:
    """That is a rule of calculus in its usual letters, and not about the data."""
    slopes = (each for side in (link.left, link.right) for each in side.atoms(Derivative) if each.expr.has(Sum))
    return next((stem(by) for each in slopes for by in each.variables if stem(by) in link.problem.columns), None)


def _mixes_indexes(link: FalseLink) -> bool:
    """The writer's point is n, and a name that stands without an index was read at the point i."""
    letters = {index.name for side in (link.left, link.right) for index in open_indexes(side)}
    return letters == {link.problem.model.n.name, link.problem.model.i.name}


def _has_open_sign(context: Context, link: FalseLink) -> bool:
    """A name that the writer has defined by its square may be either root."""
    meaning = context.scope.definitions.get(link.left)
    is_root = isinstance(link.left, OwnName) and isinstance(meaning, Pow) and meaning.exp == S.Half
    return is_root and link.are_equal(power(link.left, 2), power(link.right, 2))


def _has_mirrored_optimum(claim: Claim, false: Verdict) -> bool:
    """Where the loss holds an unknown only as its square, the other sign is an optimum too."""
    found = false.counterexample
    if not (found and found.at_optimum):
        return False
    if not (isinstance(found.left, Fraction) and isinstance(found.right, Fraction) and same(found.left, -found.right)):
        return False
    loss = tidy(objective(claim.problem))
    named = free(claim.definitions.get(claim.head, claim.head))
    turned = (loss.xreplace({param: -param}) for param in claim.problem.model.scalars if param in named)
    return any(tidy(each) == loss for each in turned)


def _sets_point(claim: Claim, false: Verdict) -> bool:
    """x = x̄ and y = ȳ name a place on the line."""
    left, right = false.sides.members if false.sides else (claim.head, claim.head)
    return isinstance(left, Indexed) and left.base in claim.problem.columns and isinstance(right, Symbol)
