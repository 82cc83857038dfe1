"""From the checker's verdicts to marks. Whatever would be a guess is left to the teacher."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from symreg.checking.verdict import Status, Verdict
from symreg.classroom import wording
from symreg.classroom.assignment import Assignment, Question
from symreg.classroom.key import Data
from symreg.classroom.marks import Mark, doubt, for_review, notes_on, sentence
from symreg.classroom.milestones import marked_work
from symreg.classroom.responses import Answer
from symreg.classroom.tasks import Task, tasks_of
from symreg.notation.printing import math, plain

# A date as a spreadsheet counts it, from the year 2000 to 2100.
_DAY_NUMBERS = range(36_526, 73_051)
# A tolerance with which a number is only read, and no time goes on naming its mistake.
_ANYTHING = 10**12


@dataclass(frozen=True)
class Job:
    """All that a mark depends on. `others` are the student's other numbers for the same model, by question."""

    question: str
    answer: Answer
    data: Data | None = None
    others: tuple[tuple[str, Answer], ...] = ()


def job_for(question: Question, assignment: Assignment, answers: Mapping[str, Answer], data: Data | None) -> Job:
    if question.kind != "number":
        return Job(question.id, answers[question.id])
    alike = (each for each in assignment.questions if each.kind == "number" and each.settings == question.settings)
    others = tuple((each.id, answers[each.id]) for each in alike if each is not question)
    return Job(question.id, answers[question.id], data, others)


class Marker:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.policy, self.lang = assignment, assignment.policy, assignment.lang
        self.tasks = {task.question.id: task for task in tasks_of(assignment)}

    def __call__(self, job: Job) -> Mark:
        try:
            return self._mark(self.tasks[job.question], job)
        except Exception as error:  # one answer must never cost the batch
            mark = for_review("failed", self.lang)
            return replace(mark, why=f"{mark.why} ({type(error).__name__}: {str(error)[:200]})")

    def _mark(self, task: Task, job: Job) -> Mark:
        text, kind = job.answer.text, task.question.kind
        if not text:
            return Mark(Fraction(0), "blank", (sentence("feedback.blank", self.lang),))
        if kind == "number":
            if job.data is None:
                return for_review("unknown", self.lang)
            value, mark = task.right_value(job.data), self._number(task, job, job.data)
            told = (sentence("feedback.value", self.lang, value=math(value)),) * (mark.share not in (None, 1))
            return replace(mark, expected=plain(value), notes=mark.notes + told)
        if job.answer.trouble:
            return for_review(job.answer.trouble, self.lang)
        if kind == "work":
            return marked_work(task, text, self.policy)
        mark = self._of(task.checker.check(text, asks=task.asks))
        return replace(mark, expected="; ".join(map(plain, task.right_lines))) if mark.share is None else mark

    def _of(self, verdict: Verdict) -> Mark:
        notes = notes_on(verdict, self.lang)
        if verdict.status in (Status.UNREADABLE, Status.UNDECIDED):
            return Mark(None, verdict.status, notes, why=doubt(verdict))
        shares = {
            Status.CORRECT: Fraction(1),
            Status.FOLLOWS: self.policy.follows,
            Status.INCOMPLETE: self.policy.incomplete,
        }
        share = self.policy.rounding if verdict.mistake == "rounding" else shares.get(verdict.status, Fraction(0))
        mistakes = (verdict.mistake,) if verdict.mistake and verdict.status == Status.INCORRECT else ()
        return Mark(share, verdict.status, notes, mistakes)

    def _number(self, task: Task, job: Job, data: Data) -> Mark:
        if job.answer.trouble:
            return for_review(job.answer.trouble, self.lang)
        text, own = job.answer.text, dict(self._own_estimates(task, job, data))
        # Nothing follows from an estimate of 0, which is a bare guess; a 1 that no mistake explains may be one.
        given = {other.target.name: value for other, value in own.items() if value and other.target}
        verdict = _checked(task, text, data, given)
        if verdict.status == Status.FOLLOWS and given:
            values = wording.values(given, self.lang)
            if any(value == 1 and _checked(other, "1", data).mistake == "other" for other, value in own.items()):
                return for_review("guess", self.lang, values=values)
            return Mark(self.policy.follows, Status.FOLLOWS, (sentence("feedback.carried", self.lang, values=values),))
        if verdict.status != Status.INCORRECT:
            return self._of(verdict)
        if unread := [other.question.id for other, value in own.items() if value is None]:
            return for_review("rests", self.lang, names=", ".join(unread))
        if job.answer.retyped and not task.is_for_the_fit:
            if text.isdecimal() and len(text) == 5 and int(text) in _DAY_NUMBERS:
                return for_review("damaged", self.lang)
            for longer in _with_zeros(text, task.question.digits or 2):
                if _checked(task, longer, data, given).earns:
                    return replace(for_review("zeros", self.lang, answer=longer), status="damaged")
        return self._of(verdict)

    def _own_estimates(self, task: Task, job: Job, data: Data) -> Iterator[tuple[Task, Fraction | None]]:
        """The student's inexact estimates that this answer rests on, with `None` for one that cannot be read."""
        params = task.problem.model.params
        if task.target in params and task.target != task.problem.intercept:
            return
        for id, answer in job.others:
            other = self.tasks[id]
            if answer.text and other.target in params and other.target != task.target:
                read = other.checker.check(answer.text, asks=other.asks, data=other.dataset(data), tolerance=_ANYTHING)
                if answer.trouble or read.status == Status.UNREADABLE:
                    yield other, None
                elif read.typed and read.typed.value != other.expected(data):
                    yield other, read.typed.value


def _checked(task: Task, text: str, data: Data, given: Mapping[str, Fraction] | None = None) -> Verdict:
    question = task.question
    tolerance = question.tolerance and question.tolerance.around(min(task.numbers(data), key=abs))
    options = {"digits": question.digits, "tolerance": tolerance, "given": given}
    return task.checker.check(text, asks=task.asks, data=task.dataset(data), **options)


def _with_zeros(text: str, digits: int) -> Iterator[str]:
    """The number with as many final zeros as it lacks digits."""
    if (lacking := digits - len(re.sub(r"\D", "", text).lstrip("0"))) > 0:
        yield text + "." * (not re.search("[.,]", text)) + "0" * lacking
