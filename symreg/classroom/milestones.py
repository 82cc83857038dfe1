"""Marks for a whole derivation or a proof."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from sympy import Symbol

from symreg.checking.verdict import Milestone, Report, Status
from symreg.classroom.assignment import Policy
from symreg.classroom.marks import Mark, Note, doubt, for_review, notes_on, sentence
from symreg.classroom.tasks import Task
from symreg.documents.model import Paragraph
from symreg.messages import Text, listed, say
from symreg.notation.printing import math
from symreg.regression.decide import decide

_STEPS, _GROUND, _GOAL = Milestone("steps"), Milestone("ground"), Milestone("goal")
_MOST_REMARKS = 12


def marked_work(task: Task, text: str, policy: Policy) -> Mark:
    report, lang = task.checker.check_work(text, asks=task.asks), task.lang
    earned = _in_derivation(task, report, policy) if task.milestones else _in_proof(task, report)
    kinds = Counter(milestone.kind for milestone in earned)
    weights = {
        milestone: policy.milestones.get(milestone.kind, Fraction(1)) / kinds[milestone.kind] for milestone in earned
    }
    whole = sum(weights.values()) or Fraction(1)
    share = sum(weights[milestone] * part for milestone, part in earned.items()) / whole
    wrong = [verdict for verdict in report.verdicts if verdict.status == Status.INCORRECT]
    if wrong:  # a slip costs something, even where other lines make up for it
        share = min(share, 1 - min(filter(None, weights.values()), default=0) / whole)
    remarks = tuple(_remarks(report, lang))
    mistakes = tuple(verdict.mistake for verdict in wrong if verdict.mistake)
    unsure = [verdict for verdict in report.verdicts if verdict.status in (Status.UNREADABLE, Status.UNDECIDED)]
    if unsure and share < 1:
        why = say("classroom.why.line", lang, line=unsure[0].line, hint=doubt(unsure[0]))
        return Mark(None, unsure[0].status, remarks, mistakes, str(why))
    if not task.milestones and not wrong and share < 1 and earned[_STEPS]:
        return replace(for_review("unproved", lang), status=Status.UNDECIDED)
    status = Status.CORRECT if share == 1 else Status.INCORRECT if wrong else Status.INCOMPLETE
    return Mark(share, status, (*_progress(earned, lang), *remarks), mistakes)


def _in_derivation(task: Task, report: Report, policy: Policy) -> dict[Milestone, Fraction]:
    """The share of each milestone's worth that the work has earned."""
    worth = {Status.CORRECT: Fraction(1), Status.FOLLOWS: policy.follows}

    def best(milestone: Milestone) -> Fraction:
        lines = [each for each in report.verdicts if each.earns and _is_in(milestone, each.reaches)]
        # A solution is a normal equation rearranged, but shows none unless the derivative was there to set to zero.
        if milestone.kind == "normal-equation" and not _is_in(replace(milestone, kind="derivative"), report.reached):
            lines = [each for each in lines if all(other.kind != "solution" for other in each.reaches)]
        return max((worth[each.status] for each in lines), default=Fraction(0))

    return {milestone: best(milestone) for milestone in task.milestones}


def _is_in(milestone: Milestone, reached: frozenset[Milestone]) -> bool:
    """In matrix form, one line reaches a milestone for all the unknowns."""
    return milestone in reached or Milestone(milestone.kind) in reached


def _in_proof(task: Task, report: Report) -> dict[Milestone, Fraction]:
    """The result counts only after steps; a claim that holds only at the optimum must also say what holds there."""
    assert task.goal is not None and task.goal.claim is not None
    goal = task.goal.claim
    known = {member for line in goal.chains for member in line.members}
    lines = [line for verdict in report.verdicts if verdict.earns for line in verdict.chains]
    members = {member for line in lines for member in line.members}
    has_steps = len(members - known) > (task.target is not None)
    reached = {_STEPS: has_steps, _GOAL: has_steps and bool(report.answered)}
    sides = (equation.args for line in goal.chains for equation in line.equations)
    if not goal.is_random and not all(
        decide(goal.problem, *pair, at_optimum=False, definitions=goal.definitions).proved for pair in sides
    ):
        reached[_GROUND] = has_steps and any(each.kind in ("normal-equation", "solution") for each in report.reached)
    return {milestone: Fraction(is_reached) for milestone, is_reached in reached.items()}


def _progress(earned: Mapping[Milestone, Fraction], lang: str) -> Iterator[Note]:
    def name(milestone: Milestone) -> Text:
        if milestone.kind in ("steps", "ground", "goal") or milestone.param:
            return say(f"classroom.milestone.{milestone.kind}", lang, param=math(Symbol(milestone.param or "x")))
        return say(f"checking.milestones.{milestone.kind}", lang)

    for key, is_wanted in (("reached", True), ("missed", False)):
        if names := [name(milestone) for milestone, part in earned.items() if bool(part) == is_wanted]:
            yield sentence(f"feedback.{key}", lang, milestones=listed(names, lang))


def _remarks(report: Report, lang: str) -> Iterator[Note]:
    for verdict in [verdict for verdict in report.verdicts if verdict.status != Status.CORRECT][:_MOST_REMARKS]:
        first, *rest = notes_on(verdict, lang)
        assert isinstance(first, Paragraph)
        yield sentence("why.line", lang, line=verdict.line, hint=first.text)
        yield from rest
