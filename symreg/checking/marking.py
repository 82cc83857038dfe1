"""Marks one formula after another, remembering the names made, the chain in progress and the slips so far."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from symreg.algebra.written import Chain
from symreg.checking.datasets import DataSet
from symreg.checking.definitions import Naming, is_another_thing, is_free_letter, name_in, naming_in
from symreg.checking.mistakes.naming import OTHER, mistake_in
from symreg.checking.numbers import Precision, judged_on, typed_number
from symreg.checking.optimising import (
    as_descent,
    as_newton,
    as_stationary,
    is_rescaled,
    is_update,
    rate_in,
    with_rate,
    without_extremes,
)
from symreg.checking.questions import Question
from symreg.checking.slips import Slips
from symreg.checking.terms import ALGEBRA_FAILURES, is_loss, resolved, unknowns_in
from symreg.checking.truth import Demands, Finding, judged, judged_pair, pairs_of
from symreg.checking.verdict import Status, Verdict
from symreg.messages import Text, say
from symreg.notation.reading.parser import parse
from symreg.notation.reading.spellings import Spelled
from symreg.notation.reading.statements import Statement
from symreg.notation.reading.tree import Call, Group, Node, Relation, Word
from symreg.regression.reading.claims import Claim, readings
from symreg.regression.reading.lexicon import key_of
from symreg.regression.reading.scope import Own, Scope

_ASKED = Word(0, "?")
_MOST_REMEMBERED = 6


@dataclass(frozen=True)
class Thread:
    """The chain that a line beginning with `=` continues: its true members, and its last one if that was wrong."""

    line: Relation
    astray: Node | None = None


@dataclass
class Marker:
    """`is_work` is whether there are lines below, for which a writer's own conventions must be kept."""

    source: Spelled
    scope: Scope
    slips: Slips
    question: Question | None = None
    data: DataSet | None = None
    precision: Precision = Precision()  # noqa: RUF009
    is_work: bool = False
    thread: Thread | None = None
    habits: frozenset[str] = frozenset()
    point: Mapping[str, Node] = field(default_factory=dict)
    last_loss: Slips | None = None
    wrong_at: int = 0
    """Where the member begins at which the last wrong line went wrong."""

    def say(self, key: str, **arguments: object) -> Text:
        return say(f"checking.{key}", self.scope.problem.style.lang, **arguments)  # type: ignore[arg-type]

    def undecided(self, note: str, claim: Claim | None) -> Verdict:
        return Verdict(Status.UNDECIDED, self.say(f"notes.{note}"), claim)

    def mark(self, statement: Statement, demands: Demands) -> Verdict:
        """Raises `NotationError` for a formula that cannot be read."""
        thread, self.thread = self.thread, None
        source, is_argmin = without_extremes(self.source, statement.start, statement.end)
        line = parse(source, self.scope, statement.start, statement.end)
        try:
            if is_argmin:
                return self.special(next(self.readings(line)), as_stationary)
            if line.continues and statement.loose:  # "the total error = ..."
                line = Relation(line.at, (Word(line.at, "…"), *line.members), line.signs)
            if line.continues and thread:
                return self.continued(thread, line, demands)
            return self.fresh(statement, replace(line, signs=line.signs[line.continues :]), line.continues, demands)
        except ALGEBRA_FAILURES:
            return self.undecided("no-proof", None)

    def fresh(self, statement: Statement, line: Relation, is_orphan: bool, demands: Demands) -> Verdict:
        self.thread = Thread(line)
        if self.question and self.question.target is not None and (asked := self.as_answer(line)):
            return self.judged(asked, demands)
        if len(line.members) == 1:
            claim = next(self.readings(line))
            if is_orphan:
                return self.undecided("nothing-above", claim)
            return Verdict(Status.UNREADABLE, self.say("notes.no-claim"), claim)
        if self.data and (column := self.predictor_set_in(line)):
            self.point = {**self.point, column: line.members[1]}
            return Verdict(Status.CORRECT, self.say("notes.definition"), next(self.readings(line)))
        line = self.at_point(line)
        if is_update(self.scope, line):
            return self.update(line)
        named = name_in(line.members[-1], self.scope)
        if (
            self.is_work
            and named
            and named[1] is None
            and self.scope.meaning(named[0]) is None
            and not self._is_new(line)
        ):
            line = Relation(line.at, line.members[::-1], line.signs[::-1])
        naming = naming_in(self.source, self.scope, line)
        if naming and (
            self.scope.meaning(naming.word) is None or (naming.word.flat == "ki" and not self.scope.is_own(naming.word))
        ):
            return self.defined(naming, line, demands)
        slips, verdict = self.slips, self.judged(line, demands)
        if naming and not self.scope.is_own(naming.word):
            return self.renamed(naming, verdict, statement.defining or line.signs[0] == "≔", line, slips)
        return verdict

    def _is_new(self, line: Relation) -> bool:
        named = name_in(line.members[0], self.scope)
        return named is not None and (self.scope.meaning(named[0]) is None or self.scope.is_letter(named[0]))

    def readings(self, line: Relation) -> Iterator[Claim]:
        return readings(self.source, self.scope, line, self.habits)

    # Kinds of line

    def as_answer(self, line: Relation) -> Relation | None:
        """A bare expression, or a formula for an unknown name, with the thing asked for put in front."""
        assert self.question is not None and self.question.claim is not None
        named = name_in(line.members[0], self.scope)
        is_new = named and (
            self.scope.meaning(named[0]) is None or (named[0].flat == "m" and self.scope.is_usual(named[0]))
        )
        is_renamed = not self.is_work and is_new and len(line.members) > 1
        is_arithmetic = not any(isinstance(node, Word) for node in line.walk())
        if len(line.members) > 1 and not (is_renamed or is_arithmetic):
            return None
        definitions = {**self.question.claim.definitions, **self.scope.definitions}
        own = {**self.scope.own, (_ASKED.flat, ""): Own(self.question.target)}
        self.scope = replace(self.scope, own=own, definitions=definitions)
        self.habits |= {"random"} if self.question.claim.is_random else set()
        members = line.members[1:] if is_renamed else line.members
        return Relation(line.at, (_ASKED, *members), line.signs if is_renamed else ("=", *line.signs))

    def predictor_set_in(self, line: Relation) -> str | None:
        """The predictor of `x = 5`, which sets the point of a prediction."""
        word, names = line.members[0], {key_of(column.name)[0] for column in self.scope.problem.model.predictors}
        is_number = len(line.members) == 2 and not any(isinstance(node, Word) for node in line.members[1].walk())
        return word.flat if isinstance(word, Word) and not word.accent and word.flat in names and is_number else None

    def at_point(self, line: Relation) -> Relation:
        """`ŷ = 21` as `ŷ(5) = 21`, once x is set."""
        model, word = self.scope.problem.model, line.members[0]
        places = tuple(self.point.get(key_of(column.name)[0]) for column in model.predictors)
        is_numbers = not any(isinstance(node, Word) for node in line.members[-1].walk())
        if not (self.point and all(places) and is_numbers and isinstance(word, Word)):
            return line
        if word.flat not in (key_of(model.target.name)[0], "y", "p"):
            return line
        call = Call(word.at, word, Group(word.at, "(", tuple(filter(None, places))))
        return replace(line, members=(call, *line.members[1:]))

    def continued(self, thread: Thread, line: Relation, demands: Demands) -> Verdict:
        above = thread.line
        if len(above.members) > _MOST_REMEMBERED:
            keep = _MOST_REMEMBERED - 1
            above = Relation(above.at, (above.members[0], *above.members[-keep:]), above.signs[-keep:])
        whole = Relation(line.at, above.members + line.members, above.signs + line.signs)
        if len(above.members) == 1 and thread.astray is None:
            return self.fresh(Statement(line.at, line.at), whole, False, demands)
        slips = self.slips
        verdict = self.judged(whole, replace(demands, settled=len(above.members)))
        if verdict.status == Status.INCORRECT and thread.astray is not None:
            step = Relation(line.at, (thread.astray, *line.members), line.signs)
            marker = replace(self, slips=slips, question=None)
            if marker.judged(step, replace(demands, whole_loss=False)).earns:
                return Verdict(Status.FOLLOWS, self.say("notes.follows"), verdict.claim)
        return verdict

    def update(self, line: Relation) -> Verdict:
        claim = next(readings(self.source, with_rate(self.scope, line), line, self.habits))
        has_rate = rate_in(self.scope, line) is not None
        verdict = self.special(claim, as_descent if has_rate else as_newton)
        is_open = verdict.status == Status.INCORRECT and (not has_rate or is_rescaled(claim))
        return self.undecided("update", claim) if is_open else verdict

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

    def defined(self, naming: Naming, line: Relation, demands: Demands) -> Verdict:
        if naming.is_about_loss:
            before = self.scope
            self.scope = naming.entered(self.source, self.scope, self.scope.lexicon.glossary.loss)
            slips, verdict = self.slips, self.judged(line, demands)
            if verdict.status != Status.INCORRECT or naming.is_like_loss:
                return verdict
            self.scope, self.slips = before, slips
        self.scope = naming.entered(self.source, self.scope)
        verdict = self.judged(line, replace(demands, settled=2))
        if verdict.status != Status.CORRECT:
            return verdict
        if naming.is_like_estimate or naming.is_about_loss or (naming.may_be_result and not self.is_work):
            return self.undecided("other-letter", verdict.claim)
        return replace(verdict, advice=self.say("notes.definition"))

    def renamed(self, naming: Naming, verdict: Verdict, is_explicit: bool, line: Relation, slips: Slips) -> Verdict:
        """A usual name on the left. The writer's own meaning for it holds from here on, where it plainly is one."""
        claim = verdict.claim
        if claim is None or len(claim.chains) > 1:
            return verdict
        if verdict.status == Status.CORRECT:
            if claim.asked and self.is_work and claim.problem is self.scope.problem:
                self.scope = naming.entered(self.source, self.scope, claim.chains[0].members[0])
            return verdict
        is_convention = bool(claim.doubts) and (self.is_work or claim.doubts == ["centred"] or is_explicit)
        is_convention &= not {"one-point", "from-zero", "long-sum", "call-as-sign", "intercept"} & {*claim.doubts}
        is_reused = is_another_thing(naming, claim)
        is_own = is_convention or (
            self.is_work
            and (
                is_reused
                or (is_explicit and is_free_letter(naming.word) and not unknowns_in(naming.meaning, naming.value))
            )
        )
        if not (
            is_own or is_reused or (is_explicit and verdict.status == Status.INCORRECT and not naming.is_about_loss)
        ):
            return verdict
        self.scope, self.slips = naming.entered(self.source, self.scope), slips
        verdict = self.judged(line, Demands(settled=2))
        if verdict.status != Status.CORRECT:
            return verdict
        return replace(verdict, advice=self.say("notes.definition")) if is_own else self.undecided("redefined", claim)

    # Truth

    def finding(self, claim: Claim, demands: Demands, data: DataSet | None = None) -> Finding:
        data = data or self.data
        if data is None or claim.problem is not data.problem:
            return judged(claim, demands)
        return judged_on(claim, demands, data, self.precision)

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
                return self.undecided(f"readings.{claim.doubts[0]}", replace(usual, flipped=claim.flipped))
            if finding.holds:
                self.remember_loss(claim)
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
