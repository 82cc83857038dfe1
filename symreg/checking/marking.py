"""Tells what kind of line a formula is: an answer, a definition, a continuation, an update or a claim."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from symreg.checking.definitions import Naming, is_another_thing, is_free_letter, name_in, naming_in
from symreg.checking.judging import Judge, Thread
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
from symreg.checking.terms import ALGEBRA_FAILURES, unknowns_in
from symreg.checking.truth import Demands
from symreg.checking.verdict import Status, Verdict
from symreg.notation.reading.parser import parse
from symreg.notation.reading.statements import Statement
from symreg.notation.reading.tree import Call, Group, Node, Relation, Word
from symreg.regression.reading.choices import CONVENTIONS
from symreg.regression.reading.claims import readings
from symreg.regression.reading.lexicon import key_of
from symreg.regression.reading.meanings import Own

_ASKED = Word(0, "?")
_MOST_REMEMBERED = 6


@dataclass
class Marker(Judge):
    """`point` holds the values of the predictors at which the work has said that it predicts."""

    question: Question | None = None
    point: Mapping[str, Node] = field(default_factory=dict)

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
            return self.undecided("out-of-reach", None)

    def fresh(self, statement: Statement, line: Relation, is_orphan: bool, demands: Demands) -> Verdict:
        self.thread = Thread(line)
        if self.question and self.question.target is not None and (asked := self.as_answer(line)):
            return self.judged(asked, demands)
        if len(line.members) == 1:
            status, note = (Status.UNDECIDED, "nothing-above") if is_orphan else (Status.UNREADABLE, "no-claim")
            return Verdict(status, self.say(f"notes.{note}"), next(self.readings(line)))
        if self.data and (column := self.predictor_set_in(line)):
            self.point = {**self.point, column: line.members[1]}
            return Verdict(Status.CORRECT, self.say("notes.definition"), next(self.readings(line)))
        if is_update(self.scope, line):
            return self.update(line)
        line = self.name_first(self.at_point(line))
        naming = naming_in(self.source, self.scope, line)
        if naming is None or self.scope.is_own(naming.word) or naming.is_about_sigmoid:
            return self.judged(line, demands)
        if self.scope.meaning(naming.word) is None or naming.word.flat == "ki":
            return self.defined(naming, line, demands)
        return self.renamed(naming, statement.defining or line.signs[0] == "≔", line, demands)

    def name_first(self, line: Relation) -> Relation:
        """`Σx² = D` as `D = Σx²`."""
        first, last = (name_in(line.members[k], self.scope) for k in (0, -1))
        ends_in_new = last is not None and last[1] is None and self.scope.meaning(last[0]) is None
        is_taken = first is not None and (self.scope.meaning(first[0]) is None or self.scope.is_letter(first[0]))
        is_turned = self.is_work and ends_in_new and not is_taken
        return Relation(line.at, line.members[::-1], line.signs[::-1]) if is_turned else line

    def as_answer(self, line: Relation) -> Relation | None:
        """A bare expression, or a formula for an unknown name, with the thing asked for put in front."""
        assert self.question is not None and self.question.claim is not None
        named = name_in(line.members[0], self.scope)
        is_new = named and (
            self.scope.meaning(named[0]) is None or (named[0].flat == "m" and self.scope.is_usual(named[0]))
        )
        is_renamed = not self.is_work and is_new and len(line.members) > 1
        is_arithmetic = self.data is not None and not any(isinstance(node, Word) for node in line.walk())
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

    def defined(self, naming: Naming, line: Relation, demands: Demands) -> Verdict:
        if naming.is_about_loss:
            before = self.scope
            self.scope = naming.entered(self.source, self.scope, self.scope.lexicon.glossary.loss)
            slips, verdict = self.slips, self.judged(line, demands)
            if verdict.status != Status.INCORRECT or (naming.is_like_loss and not naming.is_other_statistic):
                return verdict
            self.scope, self.slips = before, slips
        self.scope = naming.entered(self.source, self.scope)
        verdict = self.judged(line, replace(demands, settled=2))
        if verdict.status != Status.CORRECT:
            return verdict
        is_unclear = naming.is_like_estimate or (naming.is_about_loss and not naming.is_other_statistic)
        if is_unclear or (naming.may_be_result and not self.is_work):
            return self.undecided("other-letter", verdict.claim)
        return replace(verdict, advice=self.say("notes.definition"))

    def renamed(self, naming: Naming, is_explicit: bool, line: Relation, demands: Demands) -> Verdict:
        """A usual name on the left. The writer's own meaning for it holds from here on, where it plainly is one."""
        slips, verdict = self.slips, self.judged(line, demands)
        claim = verdict.claim
        if claim is None or len(claim.chains) > 1:
            return verdict
        if verdict.status == Status.CORRECT:
            if claim.asked and self.is_work and claim.problem is self.scope.problem:
                self.scope = naming.entered(self.source, self.scope, claim.chains[0].members[0])
            return verdict
        is_convention = bool(claim.doubts) and set(claim.doubts) <= set(CONVENTIONS)
        is_spare = is_explicit and is_free_letter(naming.word) and not unknowns_in(naming.meaning, naming.value)
        is_reused = is_spare or is_another_thing(naming, claim)
        is_own = is_convention or is_reused
        if not self.is_work:
            is_own = (is_convention and is_explicit) or (is_own and not naming.is_result_like)
        is_possible = is_reused or (is_explicit and verdict.status == Status.INCORRECT and not naming.is_about_loss)
        if not (is_own or is_possible):
            return verdict
        self.scope, self.slips = naming.entered(self.source, self.scope), slips
        verdict = self.judged(line, Demands(settled=2))
        if verdict.status != Status.CORRECT:
            return verdict
        return replace(verdict, advice=self.say("notes.definition")) if is_own else self.undecided("redefined", claim)
