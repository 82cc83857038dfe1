"""The key, with each student's data. Every later release reads format 1: keys may be added, never changed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from symreg.classroom.entries import Entries
from symreg.classroom.roster import Student
from symreg.errors import AssignmentError
from symreg.fitting.files import read_text

FORMAT = 1


@dataclass(frozen=True)
class Data:
    """One student's columns, and the values of the model's given numbers."""

    columns: Mapping[str, tuple[Fraction, ...]] = field(default_factory=dict)
    given: Mapping[str, Fraction] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((*self.columns.values(), *self.given.values()))


@dataclass(frozen=True)
class Key:
    """`seed` is that of the assignment which the data were drawn for, where the file says."""

    students: Mapping[str, Student]
    data: Mapping[str, Data]
    seed: str | None = None


def read_key(path: Path) -> Key:
    try:
        found = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise AssignmentError(
            f"{path.name} is not valid JSON: {error}. Use the key.json of `symreg worksheet`."
        ) from None
    top = Entries(path.name, found if isinstance(found, dict) else {})
    if top.number("format", FORMAT) != FORMAT:
        top.refuse(f"this release reads format {FORMAT}, not format {top.found['format']}. Update symreg.")
    if "students" not in top.found:
        top.refuse("it has no `students`. Use the key.json of `symreg worksheet`.")
    entries = {student: top.table("students").table(student) for student in top.table("students").found}
    return Key(
        {student: Student(student, entry.text("name"), _aliases(entry)) for student, entry in entries.items()},
        {student: Data(_columns(entry.table("data")), entry.numbers("given")) for student, entry in entries.items()},
        top.text("seed") or None,
    )


def _listed(table: Entries, key: str) -> Entries:
    values = table.found.get(key, [])
    if not isinstance(values, list):
        table.wrong(key, "a list")
    return Entries(table.where, {f"{key}[{place}]": value for place, value in enumerate(values)})


def _aliases(entry: Entries) -> tuple[str, ...]:
    aliases = _listed(entry, "aliases")
    return tuple(map(aliases.text, aliases.found))


def _columns(data: Entries) -> dict[str, tuple[Fraction, ...]]:
    columns = {name: _listed(data, name) for name in data.found}
    return {name: tuple(map(column.number, column.found)) for name, column in columns.items()}


def key_file(key: Key) -> bytes:
    """With one line for each student."""

    def number(value: Fraction) -> int | float:
        return int(value) if value.denominator == 1 else float(value)

    def dumped(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, default=number)

    def entry(student: Student) -> dict[str, Any]:
        data = key.data[student.id]
        optional = {"given": data.given, "name": student.name, "aliases": student.aliases}
        return {"data": data.columns} | {name: value for name, value in optional.items() if value}

    lines = ",\n".join(f"  {dumped(student.id)}: {dumped(entry(student))}" for student in key.students.values())
    return f'{{"format": {FORMAT}, "seed": {dumped(key.seed)}, "students": {{\n{lines}\n}}}}\n'.encode()
