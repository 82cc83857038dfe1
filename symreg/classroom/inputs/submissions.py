"""What a class has handed in, and which of each student's submissions counts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from dateutil.parser import parse

from symreg.classroom.inputs.roster import Directory, Student


@dataclass(frozen=True)
class Answer:
    """`trouble` says why it needs a person: `damaged` or `file`. `retyped` marks a number that may have lost zeros."""

    text: str = ""
    trouble: str = ""
    retyped: bool = False


@dataclass(frozen=True)
class Submission:
    """`when` is an attempt's number or time. `labels` are the export's own ID cells, by heading."""

    student: Student
    answers: Mapping[str, Answer]
    when: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    finished: bool = True

    @property
    def is_blank(self) -> bool:
        return not any(answer.text for answer in self.answers.values())


@dataclass(frozen=True)
class Responses:
    """`unmatched` names the columns or files that were not used."""

    submissions: tuple[Submission, ...]
    unmatched: tuple[str, ...]


@dataclass(frozen=True)
class Attendance:
    """`counted` has the one submission of each student that is marked, under the ID that the key has."""

    counted: Mapping[str, Submission]
    missing: tuple[Student, ...]
    unknown: tuple[Student, ...]
    repeated: tuple[Student, ...]


def attendance(submissions: Iterable[Submission], directory: Directory, repeats: str) -> Attendance:
    handed: dict[str, list[Submission]] = defaultdict(list)
    strangers: dict[str, Student] = {}
    for each in submissions:
        typed = each.student
        meant = replace(typed, id=directory.mapped.get(typed.id.casefold(), typed.id))
        student = directory.find(typed.id, *typed.aliases) or strangers.setdefault(meant.id.casefold(), meant)
        handed[student.id].append(replace(each, student=replace(student, name=student.name or typed.name)))
    counted = {id: _counted(own, repeats) for id, own in handed.items()}
    return Attendance(
        counted,
        missing=tuple(student for student in directory.students.values() if student.id not in counted),
        unknown=tuple(strangers.values()) if directory.students else (),
        repeated=tuple(counted[id].student for id, own in handed.items() if len(own) > 1),
    )


def _counted(own: Sequence[Submission], repeats: str) -> Submission:
    """An empty submission never displaces one with answers, nor an unfinished attempt a finished one."""
    own = [each for each in own if not each.is_blank] or own
    own = [each for each in own if each.finished] or own
    return own[0] if len(own) == 1 else _in_order(own)[0 if repeats == "first" else -1]


def _in_order(own: Sequence[Submission]) -> Sequence[Submission]:
    """The earliest first: by attempt or time where that is beyond doubt, and otherwise as listed."""
    try:
        month_first = sorted(own, key=lambda each: _moment(each.when, day_first=False))
        day_first = sorted(own, key=lambda each: _moment(each.when, day_first=True))
    except (ValueError, OverflowError):
        return own
    return month_first if month_first == day_first else own


def _moment(when: str, day_first: bool) -> float:
    if when.replace(".", "", 1).isdecimal():
        return float(when)
    when = re.sub(r"(오전|오후) *([\d:]+)", lambda found: f"{found[2]} {'AM' if found[1] == '오전' else 'PM'}", when)
    when = re.sub(r"^(\d{4})\D+(\d\d?)\D+(\d\d?)[.일]?", r"\1-\2-\3", when)
    moment: datetime = parse(when, dayfirst=day_first and not when[:4].isdecimal(), ignoretz=True)
    return (moment - datetime.min).total_seconds()
