"""Judges one chain under each of its readings, and in the light of the slips before it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from symreg.algebra.written import Chain
from symreg.checking.datasets import DataSet
from symreg.checking.mistakes.naming import OTHER, mistake_in
from symreg.checking.numbers import Precision, judged_on, typed_number
from symreg.checking.optimising import (
    as_stationary,
)
from symreg.checking.slips import Slips
from symreg.checking.terms import ALGEBRA_FAILURES, is_loss, resolved, unknowns_in
from symreg.checking.truth import Demands, Finding, judged, judged_pair, pairs_of
from symreg.checking.verdict import Status, Verdict
from symreg.messages import Text, say
from symreg.notation.reading.spellings import Spelled
from symreg.notation.reading.tree import Node, Relation
from symreg.regression.reading.choices import OWN_DIVISOR, POINTWISE
from symreg.regression.reading.claims import Claim, readings
from symreg.regression.reading.scope import Scope


@dataclass(frozen=True)
class Thread:
    """The chain that a line beginning with `=` continues: its true members, and its last one if that was wrong."""

    line: Relation
    astray: Node | None = None


@dataclass
class Judge:
    """`is_work` is whether there are lines below, for which a writer's own conventions must be kept."""

    source: Spelled
    scope: Scope
    slips: Slips
    data: DataSet | None = None
    precision: Precision = Precision()  # noqa: RUF009
    is_work: bool = False
    thread: Thread | None = None
    habits: frozenset[str] = frozenset()
    last_loss: Slips | None = None
    wrong_at: int = 0
    """Where the member begins at which the last wrong line went wrong."""

    def say(self, key: str, **arguments: object) -> Text:
        return say(f"checking.{key}", self.scope.problem.style.lang, **arguments)  # type: ignore[arg-type]

    def undecided(self, note: str, claim: Claim | None) -> Verdict:
        return Verdict(Status.UNDECIDED, self.say(f"notes.{note}"), claim)

    def readings(self, line: Relation) -> Iterator[Claim]:
        return readings(self.source, self.scope, line, self.habits)

    def finding(self, claim: Claim, demands: Demands, data: DataSet | None = None) -> Finding:
        data = data or self.data
        try:
            if data is None or claim.problem is not data.problem:
                return judged(claim, demands)
            return judged_on(claim, demands, data, self.precision)
        except ALGEBRA_FAILURES:
            return Finding(None, note="out-of-reach")

    def judged(self, line: Relation, demands: Demands) -> Verdict:
        """By the usual reading if that is true, or else by the best of the others."""
        self.thread = Thread(line)
        claims = self.readings(line)
        usual = next(claims)
        self.habits |= {"random"} if usual.is_random and self.is_work else set()
        first = self.finding(usual, demands)
        open_note = first.note if first.holds is None else ""
        for claim in chain([usual], () if first.holds else claims):
            finding = first if claim is usual else self.finding(claim, demands)
            if finding.holds and claim.doubts:
                self.habits |= {POINTWISE} if "one-point" in claim.doubts else set()
                return self.undecided(f"readings.{claim.doubts[0]}", replace(usual, flipped=claim.flipped))
            if finding.holds:
                self.remember_loss(claim)
                self.habits |= claim.flipped & {OWN_DIVISOR}
                advice = self.say(f"notes.{finding.note}") if finding.note else Text(())
                return Verdict(Status.CORRECT, advice, claim, typed=typed_number(claim.chains[0].members[-1]))
            if finding.note == "no-proof":
                open_note = open_note or finding.note
        if open_note or "as-line" in usual.flipped or usual.is_shaky:
            return self.undecided(open_note or ("flattened" if usual.is_shaky else "no-proof"), usual)
        if self.last_loss and self.last_loss.explain(usual, list(pairs_of(usual, demands))) and not self.data:
            return Verdict(Status.CORRECT, claim=usual)
        assert first.pair is not None
        true = Relation(line.at, line.members[: first.pair.place], line.signs[: first.pair.place - 1])
        self.thread, self.wrong_at = Thread(true, line.members[-1]), line.members[first.pair.place].at
        typed = typed_number(usual.chains[0].members[-1])
        if self.follows(usual, demands):
            return Verdict(Status.FOLLOWS, self.say("notes.follows"), usual, typed=typed)
        self.slips = self.slips.after(usual, first.pair, self.data is not None)
        return replace(self.refuted(usual, first), typed=typed)

    def remember_loss(self, claim: Claim) -> None:
        """Once an estimate has been put into the loss, it is that form which is differentiated."""
        head, *rest = claim.chains[0].members
        if self.is_work and rest and is_loss(claim, head) and unknowns_in(claim, rest[-1]):
            self.last_loss = Slips(claim.problem, names={head: resolved(claim, rest[-1])})

    def follows(self, claim: Claim, demands: Demands) -> bool:
        if self.data is None:
            return self.slips.explain(claim, list(pairs_of(claim, demands)))
        variants = self.slips.variants(claim)
        return any(self.finding(v, demands, data).holds for v in variants for data in self.slips.datasets(self.data))

    def refuted(self, claim: Claim, finding: Finding) -> Verdict:
        pair = finding.pair
        assert pair is not None
        tag = mistake_in(claim, pair, self.data if finding.counterexample is None else None)
        kind, found = tag, finding.counterexample
        if tag == OTHER and (found is None or found.left is None or found.right is None):
            kind = "other-number" if found is None else "sizes" if claim.problem.model.is_matrix else "no-value"
        sides = Chain((pair.left, pair.right))
        return Verdict(Status.INCORRECT, self.say(f"hints.{kind}"), claim, tag, finding.counterexample, sides)

    def special(self, claim: Claim, meant: Callable[[Claim], Claim]) -> Verdict:
        """A line whose meaning is another claim than the one that it shows."""
        real = meant(claim)
        for pair in pairs_of(real, Demands()):
            finding = judged_pair(real, replace(pair, at_optimum=meant is as_stationary))
            if finding.holds is None:
                return self.undecided(finding.note, claim)
            if not finding.holds:
                return replace(self.refuted(real, finding), claim=claim)
        return Verdict(Status.CORRECT, claim=claim)
