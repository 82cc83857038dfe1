"""Marks for a whole derivation or a proof."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from sympy import Expr, Symbol

from symreg.checking.terms import without_hats
from symreg.checking.verdict import Milestone, Report, Status
from symreg.classroom.assignment import Policy
from symreg.classroom.marks import Mark, Note, doubt, for_review, notes_on, sentence
from symreg.classroom.tasks import Task
from symreg.documents.model import Paragraph
from symreg.messages import Text, listed, say
from symreg.notation.printing import math
from symreg.regression.decide import decide
from symreg.regression.reading.claims import Claim

_STEPS, _GROUND, _GOAL = Milestone("steps"), Milestone("ground"), Milestone("goal")
_MOST_REMARKS, _ENOUGH_STEPS = 12, 3


def marked_work(task: Task, text: str, policy: Policy) -> Mark:
    report, lang = task.checker.check_work(text, asks=task.asks), task.lang
    true = _with_last_line_true(report)
    earned = _in_derivation(task, true, policy) if task.milestones else _in_proof(task, true)
    kinds = Counter(milestone.kind for milestone in earned)
    weights = {
        milestone: policy.milestones.get(milestone.kind, Fraction(1)) / kinds[milestone.kind] for milestone in earned
    }
    whole = sum(weights.values()) or Fraction(1)
    share = sum(weights[milestone] * part for milestone, part in earned.items()) / whole
    wrong = [verdict for verdict in report.verdicts if verdict.status == Status.INCORRECT]
    remarks = tuple(_remarks(report, lang))
    if wrong and share == 1:  # a slip costs something, even where other lines make up for it
        share -= min(filter(None, weights.values())) / whole
        remarks = (sentence("feedback.slip", lang), *remarks)
    mistakes = tuple(verdict.mistake for verdict in wrong if verdict.mistake)
    unsure = [verdict for verdict in report.verdicts if verdict.status in (Status.UNREADABLE, Status.UNDECIDED)]
    if unsure and share < 1:
        why = say("classroom.why.line", lang, line=unsure[0].line, hint=doubt(unsure[0]))
        return Mark(None, unsure[0].status, remarks, mistakes, str(why))
    if not task.milestones and not wrong and share < 1 and not _only_restates(report):
        return replace(for_review("unproved", lang), status=Status.UNDECIDED)
    status = Status.CORRECT if share == 1 else Status.INCORRECT if wrong else Status.INCOMPLETE
    return Mark(share, status, (*_progress(earned, lang), *remarks), mistakes)


def _with_last_line_true(report: Report) -> Report:
    """The last line of unfinished work is called incomplete, but it has reached what it has reached."""
    verdicts = (
        replace(each, status=Status.CORRECT) if each.status == Status.INCOMPLETE else each for each in report.verdicts
    )
    return replace(report, verdicts=tuple(verdicts))


def _in_derivation(task: Task, report: Report, policy: Policy) -> dict[Milestone, Fraction]:
    """The share of each milestone's worth that the work has earned."""
    worth = {Status.CORRECT: Fraction(1), Status.FOLLOWS: policy.follows}

    def best(milestone: Milestone) -> Fraction:
        lines = [each for each in report.verdicts if each.earns and _is_in(milestone, each.reaches)]
        # A solution is a normal equation rearranged, but shows none unless the derivative was there to set to zero.
        if milestone.kind == "normal-equation" and not _is_in(replace(milestone, kind="derivative"), report.reached):
            lines = [each for each in lines if all(other.kind != "solution" for other in each.reaches)]
        return max((worth[each.status] for each in lines), default=Fraction(0))

    earned = {milestone: best(milestone) for milestone in task.milestones}
    # After a slip in a derivative, its normal equation may look nothing like the true one.
    astray = [each for each in report.verdicts if each.status == Status.FOLLOWS and not each.reaches]
    lacking = [milestone for milestone, part in earned.items() if milestone.kind == "normal-equation" and not part]
    return earned | dict.fromkeys(lacking[: len(astray)], policy.follows)


def _is_in(milestone: Milestone, reached: frozenset[Milestone]) -> bool:
    """In matrix form, one line reaches a milestone for all the unknowns."""
    return milestone in reached or Milestone(milestone.kind) in reached


def _in_proof(task: Task, report: Report) -> dict[Milestone, Fraction]:
    """Steps must lead from one side of the claim towards the other, and be about half as many as our own proof's."""
    assert task.goal is not None and task.goal.claim is not None
    goal = task.goal.claim
    own = sum(len(step.lines) for step in task.proof.steps) if task.needs_proof else 0
    has_steps = len(_between(goal, report)) >= min(max(own // 2, 1), _ENOUGH_STEPS) + (task.target is not None)
    reached = {_STEPS: has_steps, _GOAL: has_steps and bool(report.answered)}
    sides = (equation.args for line in goal.chains for equation in line.equations)
    if not goal.is_random and not all(
        decide(goal.problem, *pair, at_optimum=False, definitions=goal.definitions).proved for pair in sides
    ):
        reached[_GROUND] = has_steps and any(each.kind in ("normal-equation", "solution") for each in report.reached)
    return {milestone: Fraction(is_reached) for milestone, is_reached in reached.items()}


def _members(claim: Claim) -> set[Expr]:
    return {without_hats(claim, member) for line in claim.chains for member in line.members if not member.is_Number}


def _between(goal: Claim, report: Report) -> set[Expr]:
    """The expressions that true lines join to a side of the claim."""
    lines = [_members(verdict.claim) for verdict in report.verdicts if verdict.earns and verdict.claim]
    joined = _members(goal)
    while more := [line for line in lines if line & joined and line - joined]:
        joined = joined.union(*more)
    return joined - _members(goal)


def _only_restates(report: Report) -> bool:
    lines = {line.members for verdict in report.verdicts for line in verdict.chains}
    return len(lines) == 1 and len(lines.pop()) == 2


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
