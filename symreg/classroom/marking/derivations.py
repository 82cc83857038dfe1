"""Marks a derivation by the milestones that it reaches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from sympy import Symbol

from symreg.algebra.trees import free
from symreg.checking.milestones import loses_the_problem
from symreg.checking.verdict import Milestone, Status, Verdict, milestone_key
from symreg.classroom.inputs.assignment import Policy
from symreg.classroom.marking.marks import UNSURE, Mark, Note, mistakes_in, note, on_line, remarks_on
from symreg.classroom.tasks.model_answers import milestones
from symreg.classroom.tasks.task import Task
from symreg.documents.elements import Paragraph
from symreg.messages import Text, listed, say
from symreg.model.problem import Problem
from symreg.printing import math
from symreg.reports.verdicts import standing_milestones


def mark_derivation(task: Task, text: str, policy: Policy) -> Mark:
    verdicts, lang = task.checker.check_work(text, asks=task.asks).verdicts, task.lang
    earned, worth = _earned(milestones(task), verdicts, policy), _worth(milestones(task), policy)
    share = sum((worth[milestone] * part for milestone, part in earned.items()), Fraction(0))
    remarks, mistakes = remarks_on(verdicts, lang), mistakes_in(verdicts)
    is_wrong = any(verdict.status == Status.INCORRECT for verdict in verdicts)
    if is_wrong and share == 1:  # a slip costs something, even where other lines make up for it
        share -= min(filter(None, worth.values()))
        remarks = (note("slip", lang), *remarks)
    unsure = next((verdict for verdict in verdicts if verdict.status in UNSURE), None)
    if unsure is not None and share < 1:
        return Mark(None, unsure.status, remarks, mistakes, str(on_line(unsure.line, unsure.advice, lang)))
    if share < 1 and (line := _far_slip(task, verdicts)):
        return Mark(None, Status.UNDECIDED, remarks, mistakes, str(on_line(line, say("marking.work.far", lang), lang)))
    status = Status.CORRECT if share == 1 else Status.INCORRECT if is_wrong else Status.INCOMPLETE
    return Mark(share, status, (*_progress(earned, verdicts, task.problem, lang), *remarks), mistakes)


def _far_slip(task: Task, verdicts: Sequence[Verdict]) -> int | None:
    """The line of a wrong start that is no single slip, if work on the data follows from it."""
    far = next((each.line for each in verdicts if loses_the_problem(each)), None)
    later = (each for each in verdicts if far and each.line > far and each.status == Status.FOLLOWS)
    members = (member for each in later for chain in each.chains for member in chain.members)
    return far if any(task.problem.model.target in free(member) for member in members) else None


def _worth(wanted: Sequence[Milestone], policy: Policy) -> dict[Milestone, Fraction]:
    """Each milestone's share of the points. The unknowns split their kind's share equally."""
    kinds = Counter(milestone.kind for milestone in wanted)
    whole = sum(map(policy.milestones.of, kinds)) or 1
    return {each: policy.milestones.of(each.kind) / kinds[each.kind] / whole for each in wanted}


def _earned(wanted: Sequence[Milestone], verdicts: Sequence[Verdict], policy: Policy) -> dict[Milestone, Fraction]:
    """How much of each milestone the work has earned. Its last line is called incomplete if the work stops short."""
    credit = {Status.CORRECT: Fraction(1), Status.INCOMPLETE: Fraction(1), Status.FOLLOWS: policy.follows}

    def reaching(milestone: Milestone) -> list[Verdict]:
        either = {milestone, Milestone(milestone.kind)}  # in matrix form, one line serves all the unknowns
        return [each for each in verdicts if each.status in credit and each.reaches & either]

    def best(milestone: Milestone) -> Fraction:
        lines = reaching(milestone)
        # A solution is a normal equation rearranged, but shows none unless the derivative was there to set to zero.
        if milestone.kind == "normal-equation" and not reaching(Milestone("derivative", milestone.param)):
            lines = [each for each in lines if all(other.kind != "solution" for other in each.reaches)]
        return max((credit[each.status] for each in lines), default=Fraction(0))

    return {milestone: best(milestone) for milestone in wanted}


def _progress(
    earned: Mapping[Milestone, Fraction], verdicts: Sequence[Verdict], problem: Problem, lang: str
) -> Iterator[Note]:
    right, _ = standing_milestones(verdicts)
    counted = [milestone for milestone, part in earned.items() if part]
    carried = [each for each in counted if not right & {each, Milestone(each.kind)}]
    found = {
        "reached": [milestone for milestone in counted if milestone not in carried],
        "carried": carried,
        "not-reached": [milestone for milestone in earned if milestone not in counted],
    }
    return (
        Paragraph(say(f"feedback.page.{key}", lang, milestones=_named(each, problem, lang)))
        for key, each in found.items()
        if each
    )


def _named(found: Iterable[Milestone], problem: Problem, lang: str) -> Text:
    def name(milestone: Milestone) -> Text:
        key = milestone_key(milestone.kind, problem)
        if milestone.param:
            return say(f"classroom.milestone.{key}", lang, param=math(Symbol(milestone.param)))
        return say(f"feedback.milestones.{key}", lang)

    return listed(map(name, found), lang)
