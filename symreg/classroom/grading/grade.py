"""`symreg grade`, from reading the files to writing the results."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from symreg.classroom.grading.feedback import feedback
from symreg.classroom.grading.gradebook import Gradebook, gradebook
from symreg.classroom.grading.report import class_report, notices
from symreg.classroom.grading.review import (
    GRADES,
    RECORD,
    REVIEW,
    Item,
    Place,
    code_of,
    earlier_items,
    record_file,
    review_file,
)
from symreg.classroom.inputs.assignment import read_assignment
from symreg.classroom.inputs.folders import read_folder
from symreg.classroom.inputs.key import KEY, Key, read_key
from symreg.classroom.inputs.responses import read_table
from symreg.classroom.inputs.roster import Directory, file_names, read_roster
from symreg.classroom.inputs.spreadsheets import decimal
from symreg.classroom.inputs.submissions import Attendance, Responses, attendance
from symreg.classroom.marking.marker import job_for, mark
from symreg.classroom.marking.marks import Mark, for_review
from symreg.classroom.progress import tracked
from symreg.classroom.tasks.homework import Homework
from symreg.classroom.tasks.wording import prompt
from symreg.classroom.workers import timed_results
from symreg.documents.saving import files, write
from symreg.errors import AssignmentError


def grade(
    source: Path, handed_in: Path, folder: Path, *, key_path: Path | None, roster: Path | None, suffix: str
) -> list[str]:
    """Writes the grades, the review list, the feedback and the report into `folder`. Gives lines for the teacher."""
    if handed_in.resolve() in {(folder / name).resolve() for name in (GRADES, REVIEW)}:
        raise AssignmentError(f"The results would replace {handed_in}. Rename it, or choose another output folder.")
    assignment = read_assignment(source)
    homework = Homework(assignment)
    key = _key(homework, key_path, folder)
    directory = Directory([*key.students.values(), *(read_roster(roster) if roster else ())], assignment.students)
    responses = _responses(homework, handed_in, directory)
    present = attendance(responses.submissions, directory, assignment.policy.repeats)
    students = [each.student for each in present.counted.values()]
    earlier = earlier_items(folder, assignment, students)
    book = gradebook(assignment, present, _marks(homework, present, key), earlier)

    names, written = file_names(present.counted), dict[Path, bytes]()
    for student in tracked(students, len(students), "Writing"):
        written |= files(feedback(homework, book, student), folder / "feedback" / f"{names[student.id]}{suffix}")
    written |= files(class_report(book, responses.unmatched), folder / f"report{suffix}")
    write(written | {folder / name: content for name, content in _tables(book, earlier).items()})
    return [*_summary(book, folder), *map(str, notices(book, responses.unmatched, "en", most=20))]


def _key(homework: Homework, path: Path | None, folder: Path) -> Key:
    if path is None and not (folder / KEY).exists():
        if homework.on_numbers:
            raise AssignmentError(
                f"Question {homework.on_numbers[0].id} is marked on each student's own data. "
                f"Add --key DIR/{KEY.as_posix()}, where DIR is the folder that `symreg worksheet` wrote."
            )
        return Key()
    key = read_key(path or folder / KEY)
    for task in homework.on_numbers:
        for student, data in key.data.items():
            if lacking := task.fitter.lacking(data):
                raise AssignmentError(
                    f"The key has no {lacking[0]} for {student}, which question {task.id} needs. "
                    "Use the key that was made with this assignment."
                )
    return key


def _responses(homework: Homework, path: Path, directory: Directory) -> Responses:
    if path.is_dir():
        return read_folder(path, homework.assignment, directory)
    responses = read_table(path, homework.assignment, {id: str(prompt(task)) for id, task in homework.tasks.items()})
    if not responses.submissions:
        raise AssignmentError(f"{path.name} has headings but no responses.")
    return responses


def _marks(homework: Homework, present: Attendance, key: Key) -> dict[Place, Mark]:
    """Identical answers are marked once."""
    wanted = {
        (student, id): job_for(homework, id, each.answers, key.data.get(student))
        for student, each in present.counted.items()
        for id in homework.tasks
    }
    jobs = list(dict.fromkeys(wanted.values()))
    found = timed_results(mark, homework, jobs, homework.assignment.policy.seconds)
    marks = dict(zip(jobs, tracked(found, len(jobs), "Marking"), strict=True))
    return {place: marks[job] or for_review("slow", homework.lang) for place, job in wanted.items()}


def _tables(book: Gradebook, earlier: Mapping[Place, Item]) -> dict[str, bytes]:
    """The teacher's marks for students who are not in this run are kept for when they are."""
    items = {place: item for place, item in earlier.items() if place not in book.entries and item.mark is not None}
    items |= {place: entry.item for place, entry in book.entries.items() if entry.item}
    record = {place: (code_of(entry.answer), entry.points) for place, entry in book.entries.items()}
    return {REVIEW: review_file(items, book.assignment), GRADES: book.file(), RECORD: record_file(record)}


def _summary(book: Gradebook, folder: Path) -> Iterator[str]:
    count, points = len(book.attendance.counted), decimal(book.assignment.points)
    yield f"Students marked, out of {points} points: {count}. Grades: {folder / GRADES}"
    if book.waiting:
        yield f"Answers that wait for you: {book.waiting}. Fill in their marks in {folder / REVIEW}, and grade again."
    if kept := sum(entry.is_the_teachers for entry in book.entries.values()):
        yield f"Marks of your own that were kept: {kept}."
