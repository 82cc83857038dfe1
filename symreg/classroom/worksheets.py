"""`symreg worksheet`, from reading the files to writing the sheets and the key."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from symreg.algebra.failures import OutOfReach, Undefined
from symreg.classroom import pages
from symreg.classroom.assignment import Assignment, read_assignment
from symreg.classroom.datasets import Dealer
from symreg.classroom.key import Data, Key, key_file, read_key
from symreg.classroom.marking import Job, Marker
from symreg.classroom.output import Track, rendered
from symreg.classroom.responses import Answer
from symreg.classroom.roster import Student, file_names, read_roster
from symreg.classroom.spreadsheets import csv_file
from symreg.classroom.tasks import Task
from symreg.documents.model import Document
from symreg.documents.saving import write
from symreg.errors import AssignmentError, SymregError
from symreg.notation.printing import plain

KEY = Path("teacher", "key.json")
_TO_REPLACE = "To give everyone new data, add --force. To keep the old sheets, choose another output folder."


def issue(source: Path, roster: Path, folder: Path, *, suffix: str, force: bool, track: Track) -> list[str]:
    """Writes the sheets, the solutions and the key into `folder`. Gives lines for the teacher."""
    assignment, students = read_assignment(source), read_roster(roster)
    marker = Marker(assignment)
    tasks = list(marker.tasks.values())
    old = read_key(folder / KEY) if (folder / KEY).exists() and not force else Key({}, {})
    _require_answers(marker)
    key = _extended(old, assignment, tasks, students, folder, track)
    answers = list(_graded(marker, key, students, track))

    numbers = [task.question.id for task in tasks if task.question.kind == "number"]
    names = file_names(key.students)
    documents: dict[Path, Callable[[], Document]] = {
        folder / "teacher" / f"solutions{suffix}": partial(pages.solutions, assignment, tasks)
    }
    for student in students:
        own, name = (assignment, tasks, student, key.data[student.id]), names[student.id] + suffix
        documents[folder / "students" / name] = partial(pages.sheet, *own)
        if numbers:
            documents[folder / "teacher" / "worked" / name] = partial(pages.worked, *own)
    table = csv_file([["student", *numbers], *answers])
    # The key goes first: no sheet may exist whose data are not on record.
    write({folder / KEY: key_file(key), folder / "teacher" / "answers.csv": table} | rendered(documents, track))
    kept = sum(student.id in old.students for student in students)
    return [
        f"Wrote {len(students)} sheet{'s' * (len(students) != 1)} to {folder / 'students'}, "
        f"and the solutions and the key to {folder / 'teacher'}.",
        *[f"Students who keep the data that they had: {kept}."] * bool(kept),
    ]


def _extended(
    old: Key, assignment: Assignment, tasks: Sequence[Task], students: Sequence[Student], folder: Path, track: Track
) -> Key:
    """Everyone in the old key keeps their data, also those who have left the roster."""
    dealer = Dealer(assignment, tasks)
    if old.seed not in (None, assignment.seed):
        raise AssignmentError(f"{folder / KEY} was made with seed {old.seed}, not {assignment.seed}. {_TO_REPLACE}")
    for student in students:
        if dealer.tasks and student.id in old.data and not dealer.suits(old.data[student.id]):
            raise AssignmentError(f"The data of {student} in {folder / KEY} do not suit these questions. {_TO_REPLACE}")
    data: dict[str, Data] = dict(old.data)
    taken = set(data.values())
    new = sorted(student.id for student in students if student.id not in data)
    for id in track(new, len(new), "Drawing data"):
        data[id] = dealer.deal(id, taken)
        taken.add(data[id])
    return Key({**old.students, **{student.id: student for student in students}}, data, assignment.seed)


def _require_answers(marker: Marker) -> None:
    """Model answers must earn full marks from the very code that marks the class. A proof has the prover's check."""
    for id, task in marker.tasks.items():
        try:
            if task.needs_proof and task.question.kind != "number":
                task.proof.document()
            if task.question.kind == "formula" or (task.milestones and task.question.kind == "work"):
                _require_full_marks(marker, Job(id, Answer("\n".join(map(plain, task.right_lines)))))
        except (SymregError, OutOfReach, Undefined) as error:
            raise AssignmentError(f"{task.source}, question {id}: {error}\nNo sheet was issued.") from None


def _require_full_marks(marker: Marker, job: Job) -> None:
    if (mark := marker(job)).share != 1:
        raise AssignmentError(
            f"no answer to {job.question} was found that earns full marks. {mark.why} Ask it in another way."
        )


def _graded(marker: Marker, key: Key, students: Sequence[Student], track: Track) -> Iterator[list[str]]:
    """Each student's right numbers, once they have earned full marks."""
    for student in track(students, len(students), "Grading the key"):
        data = key.data[student.id]
        values = {id: task.right_value(data) for id, task in marker.tasks.items() if task.question.kind == "number"}
        for id, value in values.items():
            _require_full_marks(marker, Job(id, Answer(plain(value.members[-1])), data))
        yield [student.id, *(plain(value.members[-1]).replace("−", "-") for value in values.values())]
