"""`symreg worksheet` and `symreg grade`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

Item = TypeVar("Item")

Source = Annotated[Path, typer.Argument(metavar="ASSIGNMENT", help="The assignment, a TOML file.")]
Folder = Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write to.")]
Format = Annotated[str, typer.Option(help="md, tex, txt or ipynb; with the export extra also html, pdf or docx.")]


def worksheet(
    assignment: Source,
    roster: Annotated[Path, typer.Option(help="The class: a CSV or xlsx file with a `student` column.")],
    output: Folder,
    format: Format = "md",
    force: Annotated[bool, typer.Option("--force", help="Replace an existing key, and the data in it.")] = False,
) -> None:
    """Write a sheet with its own data for each student, and the solutions and the key."""
    from symreg.classroom.output import suffix_of
    from symreg.classroom.worksheets import issue

    print(*issue(assignment, roster, output, suffix=suffix_of(format), force=force, track=_track), sep="\n")


def grade(
    assignment: Source,
    responses: Annotated[Path, typer.Argument(help="A CSV or xlsx file, or a folder with files for each student.")],
    output: Folder,
    key: Annotated[Path | None, typer.Option(help="key.json. Default: DIR/teacher/key.json.")] = None,
    roster: Annotated[Path | None, typer.Option(help="The class, where there is no key.")] = None,
    format: Format = "md",
) -> None:
    """Mark a class's responses: grades, feedback, a report, and a list of what needs your eye."""
    from symreg.classroom import grading
    from symreg.classroom.output import suffix_of

    suffix = suffix_of(format)
    print(
        *grading.grade(assignment, responses, output, key_path=key, roster=roster, suffix=suffix, track=_track),
        sep="\n",
    )


def _track(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    from rich.console import Console
    from rich.progress import track

    return track(items, f"{label:16}", total, console=Console(stderr=True)) if total else items
