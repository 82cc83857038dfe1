"""Puts the marks together: the checker's, and the teacher's where they still apply."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from symreg.classroom.assignment import Assignment, Question
from symreg.classroom.marks import Mark
from symreg.classroom.responses import Submission, in_order
from symreg.classroom.review import CHANGED, OVERRIDE, Item, Place, code_of
from symreg.classroom.roster import Directory, Student, is_a_name
from symreg.classroom.spreadsheets import csv_file, decimal, squeezed
from symreg.messages import say


@dataclass(frozen=True)
class Attendance:
    """`counted` has the one submission of each student that is marked, under the ID that the key has."""

    counted: Mapping[str, Submission]
    missing: tuple[Student, ...]
    unknown: tuple[Student, ...]
    repeated: tuple[Student, ...]


def attendance(submissions: Iterable[Submission], directory: Directory, repeats: str) -> Attendance:
    """An empty submission never displaces one with answers, nor an unfinished attempt a finished one."""
    handed: dict[str, list[Submission]] = defaultdict(list)
    strangers: dict[str, Student] = {}
    for each in submissions:
        typed = each.student
        meant = replace(typed, id=directory.mapped.get(typed.id.casefold(), typed.id))
        student = directory.find(typed.id, *typed.aliases) or strangers.setdefault(meant.id.casefold(), meant)
        handed[student.id].append(replace(each, student=replace(student, name=student.name or typed.name)))
    counted = {}
    for id, all_of_them in handed.items():
        filled = [each for each in all_of_them if any(answer.text for answer in each.answers.values())] or all_of_them
        filled = [each for each in filled if each.finished] or filled
        counted[id] = (in_order(filled) if len(filled) > 1 else filled)[0 if repeats == "first" else -1]
    return Attendance(
        counted,
        tuple(student for student in directory.students.values() if student.id not in counted),
        tuple(strangers.values()) if directory.students else (),
        tuple(counted[id].student for id, each in handed.items() if len(each) > 1),
    )


@dataclass(frozen=True)
class Entry:
    """`points` is `None` while the answer waits for the teacher. `item` is its row in `review.csv`, if it has one."""

    answer: str
    mark: Mark
    points: Fraction | None
    item: Item | None


@dataclass(frozen=True)
class Gradebook:
    assignment: Assignment
    attendance: Attendance
    entries: Mapping[Place, Entry]

    def of(self, student: str) -> list[Entry]:
        return [self.entries[student, question.id] for question in self.assignment.questions]

    def total(self, student: str) -> Fraction | None:
        points = [entry.points for entry in self.of(student) if entry.points is not None]
        return sum(points, Fraction(0)) if len(points) == len(self.assignment.questions) else None

    @property
    def waiting(self) -> int:
        return sum(entry.points is None for entry in self.entries.values())

    def file(self) -> bytes:
        counted = self.attendance.counted
        labels = [label for label in next(iter(counted.values())).labels if squeezed(label) != "student"]
        named = not any(map(is_a_name, labels)) and any(each.student.name for each in counted.values())
        rows = [
            ["student", *(question.id for question in self.assignment.questions), "total", *labels, *["name"] * named]
        ]
        for id, each in counted.items():
            marks = (*(entry.points for entry in self.of(id)), self.total(id))
            rows.append([id, *map(decimal, marks), *map(each.labels.__getitem__, labels), *[each.student.name] * named])
        return csv_file(rows)


def gradebook(
    assignment: Assignment, present: Attendance, marks: Mapping[Place, Mark], earlier: Mapping[Place, Item]
) -> Gradebook:
    questions = {question.id: question for question in assignment.questions}
    # The teacher's mark for a formula that the checker could not judge holds for everyone who wrote the same.
    precedents: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for (_, id), old in earlier.items():
        if old.mark is not None and old.status in ("unreadable", "undecided") and id in questions:
            precedents[id, old.code] += [old] * (questions[id].kind != "number")
    entries = {}
    for (student, id), mark in marks.items():
        answer = present.counted[student].answers[id].text
        own = earlier.get((student, id))
        item = _item(answer, mark, own or _agreed(precedents.get((id, code_of(answer)), [])), assignment.lang)
        entries[student, id] = Entry(answer, mark, item.mark if item else _points(mark, questions[id]), item)
    return Gradebook(assignment, present, entries)


def _agreed(items: Sequence[Item]) -> Item | None:
    return items[0] if items and all(item.mark == items[0].mark for item in items) else None


def _points(mark: Mark, question: Question) -> Fraction:
    return round(question.points * (mark.share or 0), 2) if mark.share != 1 else question.points


def _item(answer: str, mark: Mark, earlier: Item | None, lang: str) -> Item | None:
    fresh = Item(answer, mark.status if mark.share is None else OVERRIDE, mark.why, mark.expected, code_of(answer))
    if earlier is None or (earlier.mark is None and earlier.status != CHANGED):
        return replace(fresh, comment=earlier.comment if earlier else "") if mark.share is None else None
    if earlier.code not in ("", fresh.code):
        why = say("classroom.why.changed", lang, mark=decimal(earlier.mark), answer=earlier.answer[:200])
        return replace(fresh, status=CHANGED, why=earlier.why if earlier.mark is None else str(why))
    kept = replace(fresh, status=CHANGED, why=earlier.why) if earlier.status == CHANGED else fresh
    return replace(kept, mark=earlier.mark, comment=earlier.comment)
