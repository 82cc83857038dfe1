"""Responses in a table: our own layout, or the export of Google Forms, Moodle or Canvas."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from html import unescape
from pathlib import Path

from symreg.classroom.assignment import Assignment, Question
from symreg.classroom.roster import Student, WhoColumns, is_about_who
from symreg.classroom.spreadsheets import Sheet, read_sheet, squeezed, text_of
from symreg.errors import AssignmentError
from symreg.fitting.files import Cell, is_workbook

_ORDER = ("attempt", "timestamp", "타임스탬프", "submitted", "completed", "완료됨", "started on", "started")
# What exports add, and nobody needs to be told of. Canvas heads each column of points with the points.
_BOOKKEEPING = re.compile(
    r"|\d+|(total)?score|점수|state|status|timetaken|duration|grade\d*|(question|rightanswer)\d+|section.*"
    r"|n(in)?correct|institution|department"
)
_MOODLE = re.compile(r"(?:response|응답|답안)(\d+)")
_CANVAS = re.compile(r"(\d+):\s+(.*)", re.DOTALL)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAMAGE = re.compile(
    rf"#(NAME\?.*|VALUE!|REF!|DIV/0!|N/A|NUM!|NULL!|ERROR!|SPILL!)|#+|Err:\d+|\d+[- ]{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d+"
    r"|(\d+년 ?)?\d+월 ?\d+일|(\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4}))( [\d:]+)?",
    re.IGNORECASE,
)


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
    when: Cell = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    finished: bool = True


@dataclass(frozen=True)
class Responses:
    """`unmatched` names the columns or files that were not used."""

    submissions: tuple[Submission, ...]
    unmatched: tuple[str, ...]


def read_table(path: Path, assignment: Assignment, prompts: Mapping[str, str]) -> Responses:
    """`prompts` has each question's wording on the sheet."""

    def owners(heading: str) -> list[str]:
        return _owners(heading, assignment, prompts)

    sheet = read_sheet(path, lambda heading: is_about_who(heading) or bool(owners(heading)))
    who = _who(sheet, assignment)
    when, state = sheet.column(*_ORDER), sheet.column("state", "status", "상태")
    free = {k: heading for k, heading in enumerate(sheet.headings) if k not in (*who.ids, *who.names)}
    columns = _question_columns(sheet, assignment, {k: owners(heading) for k, heading in free.items()})
    unmatched = [heading for k, heading in free.items() if k not in columns.values() and not _is_bookkeeping(heading)]
    if lacking := [question.id for question in assignment.questions if question.id not in columns]:
        spare = ", ".join(f'"{heading}"' for heading in unmatched) or "none"
        raise AssignmentError(
            f"{sheet.name} has no column for {', '.join(lacking)}. Columns left unmatched: {spare}. "
            f'Name it at the end of {assignment.source}:\n    [columns]\n    {lacking[0]} = "its heading"'
        )
    submissions = []
    for number, row in sheet.rows.items():
        answers = {question: _answer(row[k], is_workbook(path)) for question, k in columns.items()}
        student = who.student(row)
        if student or any(answer.text for answer in answers.values()):
            labels = {sheet.headings[k]: text_of(row[k]) for k in sorted((*who.ids, *who.names))}
            attempt = "" if when is None else row[when]
            finished = state is None or squeezed(text_of(row[state])) in (
                "finished",
                "submitted",
                "종료됨",
                "완료됨",
                "완료",
            )
            submissions.append(Submission(student or Student(f"row {number}"), answers, attempt, labels, finished))
    return Responses(tuple(submissions), tuple(unmatched))


def _is_bookkeeping(heading: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(squeezed(heading))) or squeezed(heading) in map(squeezed, _ORDER)


def _who(sheet: Sheet, assignment: Assignment) -> WhoColumns:
    named = assignment.columns.get("student")
    chosen = None if named is None else sheet.column(named)
    who = WhoColumns.of(sheet, chosen)
    if (named and chosen is None) or not (who.ids or who.names):
        found = ", ".join(f'"{heading}"' for heading in sheet.headings[:20])
        raise AssignmentError(
            f'{sheet.name} has no column "{named or "student"}", only {found}. '
            f'Name the column of IDs at the end of {assignment.source}:\n    [columns]\n    student = "its heading"'
        )
    return who


def _owners(heading: str, assignment: Assignment, prompts: Mapping[str, str]) -> list[str]:
    """The questions that a heading stands for, by the surest kind of match that finds any."""
    canvas = _CANVAS.fullmatch(heading)
    text = unescape(re.sub(r"</?\w+>", "", canvas[2])) if canvas else heading
    spellings = {squeezed(heading), squeezed(text), *([canvas[1]] if canvas else [])} - {""}
    moodle = _MOODLE.fullmatch(squeezed(heading))

    def starts_with_id(question: Question) -> bool:
        return bool(re.match(rf"[(\[]?{re.escape(question.id)}(?!\.?\w)", text, re.IGNORECASE))

    mapped = [id for id, named in assignment.columns.items() if id != "student" and squeezed(named) in spellings]
    others = [question for question in assignment.questions if question.id not in assignment.columns]
    worded = [question for question in others if squeezed(prompts[question.id]) in spellings]
    matches = (
        [
            question
            for question in others
            if squeezed(question.id) in spellings and not re.fullmatch(r"\d+\.\d+", heading)
        ],
        [question for question in worded if prompts[question.id] == text] or worded,
        [question for question in others if moodle and assignment.questions.index(question) + 1 == int(moodle[1])],
        [question for question in others if starts_with_id(question)],
        [question for question in others if question.asks == text != ""],
    )
    return mapped or next(([question.id for question in found] for found in matches if found), [])


def _question_columns(sheet: Sheet, assignment: Assignment, owners: Mapping[int, Sequence[str]]) -> dict[str, int]:
    columns = {}
    for question in assignment.questions:
        found = [k for k, ids in owners.items() if list(ids) == [question.id]]
        exact = [k for k in found if squeezed(sheet.headings[k]) == squeezed(question.id)]
        if len(exact or found) > 1:
            both = " and ".join(f'"{sheet.headings[k]}"' for k in found)
            raise AssignmentError(f"{sheet.name}: {both} both look like answers to {question.id}. Rename one.")
        if found:
            columns[question.id] = (exact or found)[0]
    return columns


def _answer(cell: Cell, typed_cells: bool) -> Answer:
    """In a workbook, text has stayed as typed. In a CSV file, any number may have been through a spreadsheet."""
    text = text_of(cell)
    if isinstance(cell, bool | date | time | timedelta) or _DAMAGE.fullmatch(text):
        return Answer(text, "damaged")
    if text == "-":  # Moodle's blank
        return Answer()
    is_number = bool(re.fullmatch(r"-?\d+([.,]\d+)?", text))
    return Answer(text, retyped=is_number and not (typed_cells and isinstance(cell, str)))


def in_order(submissions: Sequence[Submission]) -> list[Submission]:
    """One student's submissions, the earliest first: by attempt or time where that is beyond doubt, else as listed."""
    try:
        orders = [
            sorted(range(len(submissions)), key=[_moment(each.when, day_first) for each in submissions].__getitem__)
            for day_first in (False, True)
        ]
    except (ValueError, OverflowError):
        return list(submissions)
    return [submissions[k] for k in orders[0]] if orders[0] == orders[1] else list(submissions)


def _moment(when: Cell, day_first: bool) -> float:
    from dateutil.parser import parse

    text = re.sub(r"(오전|오후) *([\d:]+)", lambda m: f"{m[2]} {'AM' if m[1] == '오전' else 'PM'}", text_of(when))
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    text = re.sub(r"^(\d{4})\D+(\d\d?)\D+(\d\d?)[.일]?", r"\1-\2-\3", text)
    moment: datetime = parse(text, dayfirst=day_first and not text[:4].isdecimal(), ignoretz=True)
    return (moment - datetime.min).total_seconds()
