"""The sheets, the solutions and the feedback. Each page about a student is given that student's work alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Symbol

from symreg.api.derivation import Derivation
from symreg.classroom.assignment import Assignment, Question
from symreg.classroom.gradebook import Entry, Gradebook
from symreg.classroom.key import Data
from symreg.classroom.roster import Student
from symreg.classroom.spreadsheets import decimal
from symreg.classroom.tasks import Task, number
from symreg.classroom.wording import demand, meanings, prompt, sentences, setting, values
from symreg.documents.model import Block, Document, Equations, Heading, Paragraph, Table, Verbatim
from symreg.messages import Text, say
from symreg.notation.printing import math

_LONGEST_QUOTATION = 5000


def sheet(assignment: Assignment, tasks: Sequence[Task], student: Student, data: Data) -> Document:
    lang = assignment.lang
    blocks: list[Block] = [
        Paragraph(say("classroom.sheet.student", lang, student=str(student), points=decimal(assignment.points))),
        *(Paragraph(Text.of(part)) for part in assignment.instructions.split("\n\n") if part.strip()),
    ]
    (usual, _), *others = Counter(task.problem for task in tasks).most_common()
    blocks.append(Paragraph(sentences(setting(usual), *[say("classroom.sheet.unless", lang)] * bool(others))))
    if any(task.question.kind == "number" for task in tasks):
        blocks += _data(data, lang)
    for task in tasks:
        blocks += [_heading(task.question, lang), *[Paragraph(setting(task.problem))] * (task.problem is not usual)]
        blocks.append(Paragraph(sentences(prompt(task), meanings(task), demand(task))))
    return Document(Text.of(assignment.title), tuple(blocks), lang)


def _heading(question: Question, lang: str) -> Heading:
    key = "classroom.sheet.question" + "_one" * (question.points == 1)
    return Heading(say(key, lang, id=question.id, points=decimal(question.points)))


def _data(data: Data, lang: str) -> Iterator[Block]:
    yield Heading(say("classroom.sheet.data", lang))
    header = tuple(Text.of(math(Symbol(name))) for name in data.columns)
    rows = tuple(
        tuple(Text.of(math(number(value))) for value in row) for row in zip(*data.columns.values(), strict=True)
    )
    yield Table(header, rows, align="r" * len(header))
    if data.given:
        yield Paragraph(say("classroom.sheet.given", lang, values=values(data.given, lang)))


def _within(document: Document) -> Iterator[Block]:
    """Another document's blocks, under a heading of ours."""
    return (replace(block, level=block.level + 1) if isinstance(block, Heading) else block for block in document.blocks)


def solutions(assignment: Assignment, tasks: Sequence[Task]) -> Document:
    lang, blocks = assignment.lang, list[Block]()
    for task in tasks:
        blocks += [_heading(task.question, lang), Paragraph(prompt(task))]
        if task.question.kind == "number":
            blocks.append(Paragraph(say("classroom.solutions.own_data", lang)))
        else:
            blocks += _within(task.proof.document()) if task.needs_proof else [Equations(task.right_lines)]
    for problem in dict.fromkeys(task.problem for task in tasks if not task.is_proof):
        derivation = Derivation(problem).document()
        blocks += [Heading(derivation.title), *_within(derivation)]
    return Document(say("classroom.solutions.title", lang, title=assignment.title), tuple(blocks), lang)


def worked(assignment: Assignment, tasks: Sequence[Task], student: Student, data: Data) -> Document:
    lang, numbers = assignment.lang, [task for task in tasks if task.question.kind == "number"]
    header = tuple(say(f"classroom.column.{name}", lang) for name in ("question", "answer"))
    rows = tuple(
        (Text.of(task.question.id, ": ", prompt(task)), Text.of(math(task.right_value(data)))) for task in numbers
    )
    blocks = [*_data(data, lang), Heading(say("classroom.solutions.answers", lang)), Table(header, rows, align="ll")]
    for task in {task.problem: task for task in numbers}.values():
        example = task.worked(data)
        blocks += [Heading(example.title), *_within(example)]
    for task in (task for task in numbers if task.question.predict):
        blocks += [_heading(task.question, lang), Paragraph(prompt(task)), Equations((task.worked_prediction(data),))]
    title = say("classroom.solutions.worked", lang, title=assignment.title, student=str(student))
    return Document(title, tuple(blocks), lang)


def feedback(book: Gradebook, tasks: Sequence[Task], student: Student) -> Document:
    assignment, total = book.assignment, book.total(student.id)
    lang, state = assignment.lang, "open" if total is None else "total"
    blocks: list[Block] = [
        Paragraph(say(f"classroom.feedback.{state}", lang, total=decimal(total), points=decimal(assignment.points)))
    ]
    for task, entry in zip(tasks, book.of(student.id), strict=True):
        blocks += _marked(task, entry, lang)
    return Document(
        say("classroom.feedback.title", lang, title=assignment.title, student=str(student)), tuple(blocks), lang
    )


def _marked(task: Task, entry: Entry, lang: str) -> Iterator[Block]:
    """Where the teacher has overruled the checker, its remarks would only confuse."""
    key = "classroom.feedback.question" + "_open" * (entry.points is None)
    yield Heading(
        say(key, lang, id=task.question.id, earned=decimal(entry.points), points=decimal(task.question.points))
    )
    yield Paragraph(prompt(task))
    if entry.answer and entry.mark.status != "file":
        yield Verbatim(entry.answer[:_LONGEST_QUOTATION])
    if entry.item is None or (entry.points is None and entry.mark.share is None):
        yield from entry.mark.notes
    elif entry.points is not None:
        yield Paragraph(say("classroom.feedback.teacher", lang))
    if entry.item and entry.item.comment:
        yield Paragraph(say("classroom.feedback.comment", lang, comment=entry.item.comment))
