"""Lines that are not equations of values: `θ := θ − α ∂J/∂θ`, and `β̂ = argmin Σeᵢ²`."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from sympy import Expr, ImmutableMatrix, MatrixBase, S, Symbol

from symreg.algebra.evaluation import Approximate, same
from symreg.algebra.written import Chain, minus, partial
from symreg.checking.terms import first_entry, places, resolved, unknowns_in, value_of
from symreg.notation.reading.spelled import Spelled
from symreg.notation.reading.tree import Relation, Terms, Word, unwrapped
from symreg.regression.reading.names.in_force import Own
from symreg.regression.reading.names.lexicon import lexicon_of
from symreg.regression.reading.names.scope import Scope
from symreg.regression.reading.products import inverted, multiplied
from symreg.regression.reading.readings import Claim

RATES = ("α", "η", "γ", "lr", "learningrate", "rate", "step")
RATE = Symbol("alpha", positive=True)
_LIMIT = r"(?: *_ *(?:\{(?:[^{}]|\{[^{}]*\})*\}|\w(?:_\w)?))?"
_AIM = re.compile(r" *[=→] ?\{? ?(?:[mM]in|[mM]ax)")
_EXTREME = re.compile(
    rf"(?:\{{ *)*(?<![A-Za-z])(arg[ {{}}]*)?(?:min|max)(?:imi[sz]e)?(?![A-Za-z])(?(1) *\}}*|){_LIMIT}"
)


def is_update(scope: Scope, line: Relation) -> bool:
    """Whether the line gives an unknown a new value: itself, and a step."""
    first, second = unwrapped(line.members[0]), unwrapped(line.members[min(1, len(line.members) - 1)])
    if not isinstance(first, Word):
        return line.signs[0] == "←" and isinstance(second, Terms) and unwrapped(second.terms[0][1][0][1]) == first
    if not (isinstance(second, Terms) and len(second.terms) > 1):
        return False
    old = unwrapped(second.terms[0][1][0][1])
    if not isinstance(old, Word) or len(second.terms[0][1]) > 1 or old.stem != first.stem:
        return False
    is_unknown = scope.is_unknown(first) or scope.is_unknown(Word(0, first.stem))
    is_next = first.above != old.above or (first.below != old.below and not (first.below + old.below).isdigit())
    return is_unknown and (line.signs[0] in "←≔" or is_next or rate_in(scope, line) is not None)


def rate_in(scope: Scope, line: Relation) -> Word | None:
    words = [node for node in line.members[1].walk() if isinstance(node, Word) and not scope.is_letter(node)]
    rates = (*RATES, "L") if any(word.stem == "D" for word in words) else RATES
    return next((word for word in words if word.flat in rates), None)


def with_rate(scope: Scope, rate: Word | None) -> Scope:
    return scope if rate is None else replace(scope, own={**scope.own, (rate.flat, ""): Own(RATE)})


def as_descent(claim: Claim) -> Claim:
    """An update as the claim that it is a step of gradient descent."""
    return _as_step(claim, lambda old: multiplied([claim.problem.loss.sign * RATE, _slope(claim, old)]))


def as_newton(claim: Claim) -> Claim:
    return _as_step(claim, lambda old: multiplied([inverted(_slope(claim, old, twice=True)), _slope(claim, old)]))


def _as_step(claim: Claim, step: Callable[[Expr], Expr]) -> Claim:
    chains = (Chain((minus(c.members[0], step(c.members[0])), *c.members[1:])) for c in claim.chains)
    return replace(claim, chains=tuple(chains))


def _slope(claim: Claim, by: Expr, twice: bool = False) -> Expr:
    loss = lexicon_of(claim.problem).glossary.loss
    if not isinstance(by, MatrixBase):
        return partial(loss, *[by] * (1 + twice))
    return ImmutableMatrix([[partial(loss, p, q) for q in by] if twice else [partial(loss, p)] for p in by])


def is_rescaled(claim: Claim) -> bool:
    """Whether the step is descent at another rate, as when a factor 2 is taken into α."""
    ratios = set()
    for typed, true in zip(claim.chains, as_descent(claim).chains, strict=True):
        sides = [resolved(claim, side) for side in (typed.members[0], typed.members[-1], true.members[0])]
        for at in places(claim.problem, sides, at_optimum=False):
            old, new, right = (first_entry(value_of(side, at)) for side in sides)
            is_number = all(isinstance(value, Fraction) for value in (old, new, right)) and right != old
            size = at[claim.problem.model.n]
            scales = [Fraction(2) ** j * Fraction(size) ** k for j in (-1, 0, 1) for k in (-1, 0, 1)]
            ratios.add(is_number and any(same(Approximate((new - old) / (right - old)), scale) for scale in scales))
    return ratios == {True}


def without_extremes(source: Spelled, start: int, end: int) -> tuple[Spelled, str]:
    """The text with `min` and `argmin` blanked out, and which it had: "arg", "min" (or max), or nothing."""
    text, kind = source.text, "min" if _AIM.match(source.text, end) else ""
    for found in _EXTREME.finditer(source.text, start, end):
        is_label = text[found.start() - 1 : found.start()] in ("_", "{") or text[found.end() :].startswith("}")
        if not is_label:
            text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
            kind = "arg" if found[1] else kind or "min"
    return replace(source, text=text), kind


def as_stationary(claim: Claim) -> Claim:
    """`β̂ = argmin f = v`, like a bare `min f`, holds only if the derivatives of f vanish at the optimum, and β̂ is v."""
    params = claim.problem.model.params
    members = [member for member in claim.chains[0].members if not _is_unknowns(claim, member)]
    estimates = next((member for member in claim.chains[0].members if member not in members), None)
    estimates = (params[0] if len(params) == 1 else ImmutableMatrix(params)) if estimates is None else estimates
    values = [member for member in members[1:] if not unknowns_in(claim, member)]
    chains = [Chain((partial(f, param), S.Zero)) for f in members if f not in values for param in params]
    return replace(claim, chains=(*chains, *(Chain((estimates, value)) for value in values)))


def _is_unknowns(claim: Claim, member: Expr) -> bool:
    entries = member if isinstance(member, MatrixBase) else [member]
    return all(claim.definitions.get(entry, entry) in claim.problem.model.params for entry in entries)
