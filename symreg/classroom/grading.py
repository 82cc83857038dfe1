"""`symreg grade`, from reading the files to writing the results."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from symreg.classroom import pages
from symreg.classroom.assignment import Assignment, read_assignment
from symreg.classroom.folders import read_folder
from symreg.classroom.gradebook import Attendance, Gradebook, attendance, gradebook
from symreg.classroom.key import Key, read_key
from symreg.classroom.marking import Job, Marker, job_for
from symreg.classroom.marks import Mark, for_review
from symreg.classroom.output import Track, rendered
from symreg.classroom.report import class_report, notices
from symreg.classroom.responses import read_table
from symreg.classroom.review import GRADES, RECORD, REVIEW, Place, code_of, earlier_items, record_file, review_file
from symreg.classroom.roster import Directory, file_names, read_roster
from symreg.classroom.spreadsheets import decimal
from symreg.classroom.tasks import tasks_of
from symreg.classroom.wording import prompt
from symreg.classroom.workers import results
from symreg.classroom.worksheets import KEY
from symreg.documents.saving import write
from symreg.errors import AssignmentError


def grade(
    source: Path,
    handed_in: Path,
    folder: Path,
    *,
    key_path: Path | None,
    roster: Path | None,
    suffix: str,
    track: Track,
) -> list[str]:
    """Writes the grades, the review list, the feedback and the report into `folder`. Gives lines for the teacher."""
    assignment = read_assignment(source)
    tasks = tasks_of(assignment)
    key = _key(assignment, key_path, folder)
    for task in tasks:
        for student, data in key.data.items():
            task.require(data, student)
    directory = Directory([*key.students.values(), *(read_roster(roster) if roster else ())], assignment.students)
    if handed_in.is_dir():
        responses = read_folder(handed_in, assignment, directory)
    else:
        responses = read_table(handed_in, assignment, {task.question.id: str(prompt(task)) for task in tasks})
    if not responses.submissions:
        raise AssignmentError(f"{handed_in.name} has headings but no responses.")
    if handed_in.resolve() in {(folder / name).resolve() for name in (GRADES, REVIEW)}:
        raise AssignmentError(f"The results would replace {handed_in}. Rename it, or choose another output folder.")
    present = attendance(responses.submissions, directory, assignment.policy.repeats)
    known = Directory(each.student for each in present.counted.values())
    earlier = earlier_items(folder, assignment, known)
    book = gradebook(assignment, present, dict(_marks(assignment, present, key, track)), earlier)

    names = file_names(present.counted)
    feedback = {
        folder / "feedback" / f"{names[id]}{suffix}": partial(pages.feedback, book, tasks, each.student)
        for id, each in present.counted.items()
    }
    files = rendered(feedback | {folder / f"report{suffix}": partial(class_report, book, responses.unmatched)}, track)
    # Marks for students who are not in this run are kept for when they are.
    items = {place: item for place, item in earlier.items() if place not in book.entries and item.mark is not None}
    items |= {place: entry.item for place, entry in book.entries.items() if entry.item}
    record = {place: (code_of(entry.answer), entry.points) for place, entry in book.entries.items()}
    files |= {folder / REVIEW: review_file(items, assignment), folder / GRADES: book.file()}
    write(files | {folder / RECORD: record_file(record)})
    return [*_summary(book, folder), *map(str, notices(book, responses.unmatched, "en", most=20))]


def _key(assignment: Assignment, path: Path | None, folder: Path) -> Key:
    if path or (folder / KEY).exists():
        return read_key(path or folder / KEY)
    if numbers := [question.id for question in assignment.questions if question.kind == "number"]:
        raise AssignmentError(
            f"Question {numbers[0]} is marked on each student's own data. Add --key DIR/{KEY.as_posix()}, "
            "where DIR is the folder that `symreg worksheet` wrote."
        )
    return Key({}, {})


def _marks(assignment: Assignment, present: Attendance, key: Key, track: Track) -> Iterator[tuple[Place, Mark]]:
    """Identical answers are marked once."""
    wanted = {
        (id, question.id): job_for(question, assignment, each.answers, key.data.get(id))
        for id, each in present.counted.items()
        for question in assignment.questions
    }
    jobs: list[Job] = list(dict.fromkeys(wanted.values()))
    found = track(results(partial(Marker, assignment), jobs, assignment.policy.seconds), len(jobs), "Marking")
    marks = dict(zip(jobs, found, strict=True))
    return ((place, marks[job] or for_review("slow", assignment.lang)) for place, job in wanted.items())


def _summary(book: Gradebook, folder: Path) -> Iterator[str]:
    count, points = len(book.attendance.counted), decimal(book.assignment.points)
    yield f"Marked {count} student{'s' * (count != 1)} out of {points} points: {folder / GRADES}"
    if book.waiting:
        yield f"Answers that wait for you: {book.waiting}. Fill in their marks in {folder / REVIEW}, and grade again."
    if kept := sum(entry.item is not None and entry.points is not None for entry in book.entries.values()):
        yield f"Marks of your own that were kept: {kept}."
