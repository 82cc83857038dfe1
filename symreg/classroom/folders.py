"""Responses as files: `ID.txt` with a label before each answer, or `ID/q1.txt`, or `ID_q1.txt`."""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from symreg.classroom.assignment import Assignment
from symreg.classroom.responses import Answer, Responses, Submission
from symreg.classroom.roster import Directory, Student, file_names
from symreg.classroom.spreadsheets import text_of
from symreg.documents.pandoc import extra
from symreg.errors import AssignmentError, DataError
from symreg.fitting.files import read_text

_TEXT = (".txt", ".md", ".tex", ".text", "")
_QUESTION = r"(?:q|question ?|문제 ?)?"
_MOST_BYTES, _MOST_UNPACKED = 2**20, 2**26


def read_folder(folder: Path, assignment: Assignment, directory: Directory) -> Responses:
    ids = [question.id for question in assignment.questions]
    by_file_name = {name: student for student, name in file_names(directory.students).items()}
    found: dict[str, dict[str, list[Answer]]] = defaultdict(lambda: defaultdict(list))
    unmatched = []
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        inside = path.relative_to(folder)
        if any(part.startswith((".", "~$", "__MACOSX")) for part in inside.parts) or path.name == "Thumbs.db":
            continue
        owner, question = _named_by(inside, ids)
        # An LMS joins the student's name, numbers and the file's own name with underscores.
        known = directory.find(by_file_name.get(owner, owner)) or directory.find(*owner.split("_"))
        answers = _answers(path, inside, [question] if question else ids)
        if any(answer.trouble for answer in answers.values()):
            unmatched.append(inside.as_posix())
        for id, answer in answers.items():
            found[known.id if known else owner][id].append(answer)
    if not found:
        raise AssignmentError(f"{folder} holds no files. Put one in it for each student, named by the student's ID.")
    submissions = (
        Submission(Student(owner), {id: _one(answers[id]) for id in ids}) for owner, answers in found.items()
    )
    return Responses(tuple(submissions), tuple(unmatched))


def _named_by(inside: Path, ids: Sequence[str]) -> tuple[str, str | None]:
    """The student, and the question if the file answers only one."""
    stem, folder = text_of(inside.stem), text_of(inside.parts[0]) if len(inside.parts) > 1 else None
    for id in ids:
        named = re.fullmatch(rf"(?:(.+)[-_ .])?{_QUESTION}{re.escape(id)}", stem, re.IGNORECASE)
        if named and (folder or named[1]):
            return folder or named[1], id
    return folder or stem, None


def _one(answers: Sequence[Answer]) -> Answer:
    """Of several files' answers to one question. If they differ, only the teacher can tell which counts."""
    readable = list(dict.fromkeys(answer for answer in answers if answer.text and not answer.trouble))
    if len(readable) > 1:
        return Answer("\n\n".join(answer.text for answer in readable), "file")
    return next(iter([*readable, *(answer for answer in answers if answer.trouble)]), Answer())


def _answers(path: Path, inside: Path, ids: Sequence[str]) -> dict[str, Answer]:
    unopened = Answer(inside.as_posix(), "file")
    text = _text(path)
    if text is None:
        return dict.fromkeys(ids, unopened)
    names = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    label = rf"^[ \t#*]*(?:\\\w*section\*?\{{|\[)?{_QUESTION}({names})(?:[*\]}}]*[ \t]*(?:[:)]|\.(?!\d)|$)\**|[\]}}])"
    before, *pieces = re.split(label, text, flags=re.IGNORECASE | re.MULTILINE)
    if not pieces:
        return dict.fromkeys(ids, unopened if len(ids) > 1 and before.strip() else _answer(before, unopened))
    labelled = [
        (name.casefold(), _answer(piece, unopened)) for name, piece in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    answers = {id: _one([answer for name, answer in labelled if name == id.casefold()]) for id in ids}
    # An answer whose label was not recognised must not pass for a blank.
    mentioned = (
        id
        for id in ids
        if id.casefold() not in dict(labelled) and re.search(rf"(?im)^\W*(?:[^\W\d]+ ?)?{re.escape(id)}\b", text)
    )
    return answers | dict.fromkeys(mentioned, unopened)


_PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"


def _answer(text: str, unopened: Answer) -> Answer:
    return unopened if _PICTURE in text else Answer(text_of(text.replace(r"\end{document}", "")))


def _text(path: Path) -> str | None:
    """`None` for what cannot be read as text, such as a photograph."""
    try:
        if path.is_symlink():
            return None
        if path.suffix.lower() == ".docx":
            return _word_text(path)
        return read_text(path) if path.suffix.lower() in _TEXT and path.stat().st_size <= _MOST_BYTES else None
    except (DataError, OSError, RuntimeError, zipfile.BadZipFile):
        return None


def _word_text(path: Path) -> str | None:
    """With equations as LaTeX."""
    pypandoc = extra("pypandoc")
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED:
            return None
    tree = pypandoc.convert_text(path.read_bytes(), "json", "docx", verify_format=False)
    return re.sub(r"\n\s*\n", "\n", "".join(_spelled(json.loads(tree)["blocks"])))


def _spelled(node: Any) -> Iterator[str]:
    match node:
        case {"t": "Str", "c": text} | {"t": "Code" | "CodeBlock", "c": [_, text]}:
            yield text
        case {"t": "Math", "c": [{"t": kind}, formula]}:
            yield formula.replace("\n", " ") + "\n" * (kind == "DisplayMath")
        case {"t": "Space" | "SoftBreak" | "LineBreak" | "Image" as kind}:
            yield {"LineBreak": "\n", "Image": _PICTURE}.get(kind, " ")
        case {"t": "Superscript" | "Subscript" as kind, "c": inner}:
            yield ("^{" if kind == "Superscript" else "_{") + "".join(_spelled(inner)) + "}"
        case {"t": kind, "c": inner} if kind not in ("Strikeout", "Note"):
            yield from _spelled(inner)
            yield "\n" * (kind in ("Para", "Plain", "Header"))
        case list():
            for part in node:
                yield from _spelled(part)
