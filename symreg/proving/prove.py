"""From a claim as typed to its proof, or to the reason why there is none."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from operator import ge, gt, le, lt
from typing import Any

from sympy import Derivative, Expr

from symreg.algebra.evaluation import same
from symreg.algebra.expectation import OPERATORS
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.written import Chain, chain, minus
from symreg.derivation.steps import Step
from symreg.errors import NotationError, Refuted, SymregError, Undecided
from symreg.messages import Text
from symreg.proving import coins, finding, refuting
from symreg.proving.laws import Line, Reason
from symreg.proving.passages import Passage
from symreg.proving.wording import Writer, Written
from symreg.proving.workshop import Workshop
from symreg.regression.decide import Counterexample, Decision, counterexample, decide
from symreg.regression.moments import worked_out
from symreg.regression.problem import Problem
from symreg.regression.reading.claims import Claim, read_claim
from symreg.regression.samples import samples

_ORDERS = {"≤": le, "<": lt, "≥": ge, ">": gt}
Link = tuple[Expr, str, Expr]


def prove(problem: Problem, text: str) -> Written:
    """Raises `Refuted` or `Undecided`."""
    claim = read_claim(problem, text)
    if not (links := list(_links(claim))) or any(len(line.members) < 2 for line in claim.chains):
        raise NotationError(f"{text!r} is not an equation. To have it worked out, use `find`.")
    case = _Case(text, claim)
    decisions = [case.settled(link) for link in links]
    passages = [case.passage(link, decision) for link, decision in zip(links, decisions, strict=True)]
    return case.writer.written(claim.chains, case.workshop.outline(_run_together(passages)), case.notes)


def find(problem: Problem, text: str) -> Written:
    """The proof that an expression equals its simplest form, which is the last member of the claim."""
    claim = read_claim(problem, text)
    if len(claim.chains) != 1 or len(claim.chains[0].members) != 1:
        raise NotationError(f"`find` takes an expression such as 'Var(b)', and {text!r} is not one. Use `prove`.")
    case, (expr,) = _Case(text, claim), claim.chains[0].members
    if passage := finding.worked(case.workshop, expr):
        result = passage.lines[-1].expr
    elif (result := finding.by_algebra(case.workshop, expr)) is not None:
        passage = case.passage((expr, "=", result), case.settled((expr, "=", result)))
    else:
        raise Undecided(f"{case.writer.say('undecided.no_form', claim=expr)}{case.obstacle((expr,))}")
    return case.writer.written([chain(expr, result)], case.workshop.outline([passage]), case.notes)


def _links(claim: Claim) -> Iterator[Link]:
    for line in claim.chains:
        links = zip(line.members, line.signs, line.members[1:], strict=False)
        yield from (link for link in links if link[1] != ",")


def _is_at_optimum(claim: Claim) -> bool:
    """A formula for a derivative must hold everywhere: at the optimum, too much is 0."""
    members = [member for line in claim.chains for member in line.members]
    return 0 in members or not any(member.has(Derivative) for member in members)


def _run_together(passages: list[Passage]) -> list[Passage]:
    joined = passages[:1]
    for passage in passages[1:]:
        if joined[-1].last_sign == "=" == passage.last_sign and joined[-1].lines[-1].expr == passage.first:
            passage = Passage(joined[-1].first, [*joined.pop().lines, *passage.lines])
        joined.append(passage)
    return joined


class _Case:
    """One claim as typed, and what has to be said about it besides its lines."""

    def __init__(self, text: str, claim: Claim) -> None:
        self.text, self.problem = text, claim.problem
        members = [member for line in claim.chains for member in line.members]
        self.workshop = Workshop(self.problem, members, claim.definitions, _is_at_optimum(claim))
        self.definitions = self.workshop.glossary.definitions
        self.writer, self.notes = Writer(self.workshop), list[Step]()

    def settled(self, link: Link) -> Decision:
        """The decision on a link that is not false."""
        left, sign, right = link
        if sign not in (*_ORDERS, "=", "≠"):
            raise NotationError(f"Only equations and inequalities can be proved, and {self.text!r} has a {sign}.")
        settle = partial(decide, self.problem, at_optimum=self.workshop.at_optimum, definitions=self.definitions)
        decision = Decision(counterexample=self._out_of_order(link)) if sign in _ORDERS else settle(left, right)
        if found := decision.counterexample:
            decision = Decision(counterexample=refuting.trimmed(found, self.problem, (left, right), self.definitions))
        if sign == "≠" and decision.proved:
            message = self.writer.say("false.equal", claim=_chain(link))
            raise Refuted(str(message), self._out_of_order((left, "<", right)))
        if sign != "≠" and decision.counterexample:
            raise self._refutation(link, decision.counterexample)
        if sign in "=≠" and not (decision.proved or decision.counterexample or (decision.if_normal and sign == "=")):
            raise self._biased(link) or self._undecided(link)
        return decision

    def passage(self, link: Link, decision: Decision) -> Passage:
        left, sign, right = link
        if decision.counterexample:
            self.notes.append(Step("example", refuting.example(decision.counterexample, self.problem)))
            return Passage(left, [Line(right, (Reason("example"),))], sign)
        if sign != "=":
            small, large = (left, right) if sign == "≤" else (right, left)
            gap = large if small == 0 else minus(large, small)
            if sign in "<>" or (passage := finding.never_negative(self.workshop, gap)) is None:
                raise self._undecided(link)
            return passage
        if decision.if_normal:
            self.notes.append(Step("normal", self.writer.say("setting.normal")))
        elif found := self.workshop.passage(left, right):
            return found
        self.notes.append(Step("verified", self.writer.say("verified")))
        return Passage(left, [Line(right, (Reason("verified"),))])

    def _out_of_order(self, link: Link) -> Counterexample | None:
        left, sign, right = link

        def holds(a: Any, b: Any) -> bool:
            if same(a, b):
                return sign in "≤≥"
            return not (isinstance(a, Fraction) and isinstance(b, Fraction)) or bool(_ORDERS[sign](a, b))

        try:
            claim = worked_out(self.problem, (left, right), self.definitions)
        except (OutOfReach, Undefined):
            return None
        tried = [*samples(self.problem), *samples(self.problem, large=True)]
        left, right = claim.explicit
        return counterexample(self.problem, left, right, tried, self.workshop.at_optimum, claim.apart, holds)

    def _refutation(self, link: Link, found: Counterexample) -> Refuted:
        (left, sign, right), say = link, self.writer.say
        parts = [say("false.claim", claim=_chain(link)), refuting.example(found, self.problem)]
        holds_in = partial(_holds, self.text)
        condition = next(refuting.conditions(self.workshop, (left, right), holds_in), None) if sign == "=" else None
        parts += [condition] if condition else []
        for side in (side for side in (left, right) if isinstance(side, OPERATORS) and sign == "="):
            if truth := finding.worked(self.workshop, side):
                parts.append(say("false.in_fact", truth=chain(side, truth.lines[-1].expr)))
                parts += [step.reason for step in self.writer.notation(truth.members[-1:], self.workshop.mentioned)]
        return Refuted(" ".join(map(str, parts)), found, str(condition) if condition else None)

    def _biased(self, link: Link) -> Refuted | None:
        (left, sign, right), say = link, self.writer.say
        if sign != "=" or (found := coins.bias(self.workshop.sampling, left, right)) is None:
            return None
        parts = say("false.claim", claim=_chain(link)), say("false.coins"), refuting.example(found, self.problem)
        return Refuted(" ".join(map(str, parts)), found)

    def _undecided(self, link: Link) -> Undecided:
        return Undecided(f"{self.writer.say('undecided.claim', claim=_chain(link))}{self.obstacle(link[::2])}")

    def obstacle(self, sides: tuple[Expr, ...]) -> Text:
        """What stands in the way of a claim about moments, if that is where it stops."""
        try:
            worked_out(self.problem, sides, self.definitions)
        except (OutOfReach, Undefined):
            if any(side.has(*OPERATORS) for side in sides):
                return self.writer.say(f"undecided.{'moments' if self.problem.kind == 'linear' else 'estimates'}")
        return Text.of()


def _chain(link: Link) -> Chain:
    return chain(link[0], link[2], relations=link[1])


def _holds(text: str, problem: Problem) -> bool:
    try:
        claim = read_claim(problem, text)
    except SymregError:
        return False
    settle = partial(decide, claim.problem, at_optimum=_is_at_optimum(claim), definitions=claim.definitions)
    return all(sign == "=" and settle(left, right).proved for left, sign, right in _links(claim))
