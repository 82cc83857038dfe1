"""Puts the marks together: the checker's, and the teacher's where they still apply."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from symreg.classroom.grading.review import CHANGED, OVERRIDE, Item, Place, code_of
from symreg.classroom.inputs.assignment import Assignment
from symreg.classroom.inputs.roster import is_a_name
from symreg.classroom.inputs.spreadsheets import csv_file, decimal, squeezed
from symreg.classroom.inputs.submissions import Attendance
from symreg.classroom.marking.marks import UNSURE, Mark
from symreg.messages import say


@dataclass(frozen=True)
class Entry:
    """`points` is `None` while the answer waits for the teacher. `item` is its row in `review.csv`, if it has one."""

    answer: str
    mark: Mark
    points: Fraction | None
    item: Item | None

    @property
    def is_the_teachers(self) -> bool:
        return self.item is not None and self.points is not None


@dataclass(frozen=True)
class Gradebook:
    assignment: Assignment
    attendance: Attendance
    entries: Mapping[Place, Entry]

    def points(self, student: str) -> list[Fraction | None]:
        return [self.entries[student, question.id].points for question in self.assignment.questions]

    def total(self, student: str) -> Fraction | None:
        points = self.points(student)
        return None if None in points else sum(filter(None, points), Fraction(0))

    @property
    def waiting(self) -> int:
        return sum(entry.points is None for entry in self.entries.values())

    def file(self) -> bytes:
        """After the marks come the export's own columns, by which it can be uploaded, and a name if they have none."""
        counted = self.attendance.counted
        labels = [label for label in next(iter(counted.values())).labels if squeezed(label) != "student"]
        if not any(map(is_a_name, labels)) and any(each.student.name for each in counted.values()):
            labels.append("name")
        rows = [["student", *(question.id for question in self.assignment.questions), "total", *labels]]
        for id, each in counted.items():
            cells = {"name": each.student.name, **each.labels}
            rows.append([id, *map(decimal, (*self.points(id), self.total(id))), *(cells[label] for label in labels)])
        return csv_file(rows)


def gradebook(
    assignment: Assignment, present: Attendance, marks: Mapping[Place, Mark], earlier: Mapping[Place, Item]
) -> Gradebook:
    worth = {question.id: question.points for question in assignment.questions}
    precedents, entries = _precedents(assignment, earlier), {}
    for (student, id), mark in marks.items():
        answer = present.counted[student].answers[id].text
        item = _item(answer, mark, earlier.get((student, id)) or precedents.get((id, code_of(answer))), assignment.lang)
        earned = worth[id] if mark.share == 1 else round(worth[id] * (mark.share or 0), 2)
        entries[student, id] = Entry(answer, mark, item.mark if item else earned, item)
    return Gradebook(assignment, present, entries)


def _precedents(assignment: Assignment, earlier: Mapping[Place, Item]) -> dict[tuple[str, str], Item]:
    """The teacher's mark for a formula that the checker could not judge holds for everyone who writes the same."""
    on_formulas = {question.id for question in assignment.questions if question.kind != "number"}
    marked: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for (_, id), item in earlier.items():
        if id in on_formulas and item.mark is not None and item.status in UNSURE:
            marked[id, item.code].append(item)
    return {answer: items[0] for answer, items in marked.items() if len({item.mark for item in items}) == 1}


def _item(answer: str, mark: Mark, earlier: Item | None, lang: str) -> Item | None:
    """The answer's row in `review.csv`, given the row that it had. `None` if it needs none."""
    fresh = Item(answer, mark.status if mark.share is None else OVERRIDE, mark.why, mark.expected, code_of(answer))
    if earlier is None or (earlier.mark is None and earlier.status != CHANGED):
        return replace(fresh, comment=earlier.comment if earlier else "") if mark.share is None else None
    if earlier.code not in ("", fresh.code):
        why = say("classroom.why.changed", lang, mark=decimal(earlier.mark), answer=earlier.answer[:200])
        return replace(fresh, status=CHANGED, why=earlier.why if earlier.mark is None else str(why))
    kept = replace(fresh, status=CHANGED, why=earlier.why) if earlier.status == CHANGED else fresh
    return replace(kept, mark=earlier.mark, comment=earlier.comment)
