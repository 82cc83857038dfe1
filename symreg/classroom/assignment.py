"""The assignment file. Every later release reads format 1 as it is defined here: keys may be added, never changed."""

import inspect
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from symreg.checking.verdict import MILESTONES
from symreg.classroom.entries import Entries
from symreg.errors import AssignmentError
from symreg.fitting.files import read_text
from symreg.messages import languages
from symreg.regression.reading import read_name
from symreg.regression.settings import pose

FORMAT = 1
MOST_QUESTIONS, MOST_ROWS = 100, 40

_SETTINGS = tuple(inspect.signature(pose).parameters)
_OF_THE_MODEL = ("model", "params", "constants", "loss", "weights", "ridge", "matrix", "straighten")
_SWITCHES = ("matrix", "straighten", "hats")
_TOP = ("format", "title", "instructions", "seed", "rows", "signs", "given", "question", "marks", "columns", "students")
_QUESTION = ("id", "kind", "points", "prompt", "asks", "prove", "predict", "digits", "tolerance")
_SIGNS = {"positive": 1, "negative": -1}
_MARKS = ("rounding", "incomplete", "follows", "milestones", "repeats", "seconds")
_COLUMNS_OF_THE_GRADES = ("student", "total", "name", "email")


@dataclass(frozen=True)
class Tolerance:
    size: Fraction
    relative: bool

    def around(self, value: Fraction) -> Fraction:
        return self.size * abs(value) if self.relative else self.size


@dataclass(frozen=True)
class Question:
    """`settings` are `derive`'s arguments. At most one of `asks`, `prove` and `predict` is given."""

    id: str
    kind: str
    points: Fraction
    settings: Mapping[str, Any]
    prompt: str
    asks: str
    prove: str
    predict: Mapping[str, Fraction]
    digits: int | None
    tolerance: Tolerance | None


@dataclass(frozen=True)
class Policy:
    """The shares for partly right answers, the milestones' weights, which submission counts, and the time limit."""

    rounding: Fraction
    incomplete: Fraction
    follows: Fraction
    milestones: Mapping[str, Fraction]
    repeats: str
    seconds: float


@dataclass(frozen=True)
class Assignment:
    """`columns` maps `student` and question ids to headings; `students` maps what a student typed to an ID."""

    source: str
    title: str
    instructions: str
    lang: str
    seed: str
    rows: int | None
    signs: Mapping[str, int]
    settings: Mapping[str, Any]
    given: Mapping[str, Fraction]
    questions: tuple[Question, ...]
    policy: Policy
    columns: Mapping[str, str]
    students: Mapping[str, str]

    @property
    def points(self) -> Fraction:
        return sum((question.points for question in self.questions), Fraction(0))


def read_assignment(path: Path) -> Assignment:
    try:
        top = Entries(path.name, tomllib.loads(read_text(path)))
    except (ValueError, RecursionError) as error:
        advice = "Text goes in quotation marks, and text with backslashes in single ones: asks = '\\beta_1'."
        raise AssignmentError(f"{path.name} is not valid TOML: {error}. {advice}") from None
    if top.number("format", FORMAT) != FORMAT:
        top.refuse(f"this release reads format {FORMAT}, not format {top.found['format']}. Update symreg.")
    top.allow((*_TOP, *_SETTINGS))
    settings = _settings(top, {})
    questions, signs = _questions(top, settings), top.table("signs")
    top.table("columns").allow(("student", *(question.id for question in questions)))
    return Assignment(
        path.name,
        top.text("title", path.stem),
        top.text("instructions"),
        top.choice("lang", languages(), "en"),
        top.text("seed", "0"),
        top.whole("rows", 3, MOST_ROWS),
        {read_name(name): _SIGNS[signs.choice(name, _SIGNS, "")] for name in signs.found},
        settings,
        {read_name(name): value for name, value in top.numbers("given").items()},
        questions,
        _policy(top.table("marks")),
        top.texts("columns"),
        top.texts("students"),
    )


def _settings(table: Entries, inherited: Mapping[str, Any]) -> dict[str, Any]:
    """A question with a model of its own keeps only the assignment's style."""
    settings = {
        key: value for key, value in inherited.items() if "model" not in table.found or key not in _OF_THE_MODEL
    }
    for key in (key for key in _SETTINGS if key in table.found):
        value = table.found[key]
        if key in _SWITCHES and not isinstance(value, bool):
            table.wrong(key, "true or false")
        is_list = key in ("params", "constants") and isinstance(value, list)
        if is_list and not all(isinstance(name, str) for name in value):
            table.wrong(key, "a list of names in quotation marks")
        if key == "constants" and isinstance(value, dict):
            table.wrong(key, "a list of names (their values go in `given`)")
        settings[key] = (
            value if is_list or key in _SWITCHES else table.texts(key) if key == "notation" else table.text(key)
        )
    return settings


def _questions(top: Entries, settings: Mapping[str, Any]) -> tuple[Question, ...]:
    tables = top.found.get("question")
    if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
        top.refuse("there are no questions. Start each with a line [[question]], in double brackets.")
    if len(tables) > MOST_QUESTIONS:
        top.refuse(f"there are over {MOST_QUESTIONS} questions. Split the assignment.")
    questions: dict[str, Question] = {}
    for place, found in enumerate(tables, 1):
        table = Entries(f"{top.where}, question {found.get('id', place)}", found)
        question = _question(table, settings)
        if question.id.casefold() in (*questions, *_COLUMNS_OF_THE_GRADES):
            table.refuse(f'the id "{question.id}" is taken. Give each question its own, such as "q{place}".')
        questions[question.id.casefold()] = question
    return tuple(questions.values())


def _question(table: Entries, inherited: Mapping[str, Any]) -> Question:
    for key in table.found.keys() & {*_TOP, "lang"}:
        table.refuse(f"`{key}` belongs to the whole assignment. Move it above the first [[question]].")
    table.allow((*_QUESTION, *_SETTINGS))
    if not table.text("id"):
        table.refuse('it has no id. Add a line such as id = "q1".')
    asks, prove, predict = table.text("asks"), table.text("prove"), table.numbers("predict")
    usual = "work" if prove else "number" if predict else "formula"
    kind = table.choice("kind", ("formula", "number", "work"), usual)
    if sum(map(bool, (asks, prove, predict))) > 1 or not (asks or prove or predict or kind == "work"):
        table.refuse('give one of `asks`, `prove` and `predict`, as in asks = "b1".')
    if (prove or predict) and kind != usual:
        table.refuse(f'a question with `{"prove" if prove else "predict"}` has kind = "{usual}".')
    precision = table.found.keys() & {"digits", "tolerance"}
    if len(precision) > (kind == "number"):
        table.refuse('give either `digits` or `tolerance`, and only where kind = "number".')
    return Question(
        table.text("id"),
        kind,
        table.number("points", 1, 0, 1e6),
        _settings(table, inherited),
        table.text("prompt"),
        asks,
        prove,
        {read_name(name): value for name, value in predict.items()},
        table.whole("digits", 2, 12),
        _tolerance(table),
    )


def _tolerance(table: Entries) -> Tolerance | None:
    value = table.found.get("tolerance")
    if not (isinstance(value, str) and "%" in value):
        return None if value is None else Tolerance(table.number("tolerance", least=0), relative=False)
    share = value.strip().removesuffix("%").strip()
    if not share.replace(".", "", 1).isdecimal():
        table.wrong("tolerance", 'a number such as 0.01, or a share such as "1%"')
    return Tolerance(Fraction(share) / 100, relative=True)


def _policy(table: Entries) -> Policy:
    table.allow(_MARKS)
    weights = table.table("milestones")
    weights.allow(MILESTONES)
    return Policy(
        table.number("rounding", 0.5, 0, 1),
        table.number("incomplete", 0, 0, 1),
        table.number("follows", 1, 0, 1),
        {kind: weights.number(kind, 1, 0, 100) for kind in MILESTONES},
        table.choice("repeats", ("last", "first"), "last"),
        float(table.number("seconds", 20, 0.001, 3600)),
    )
