"""`symreg check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import symreg
from symreg.cli.options import Json, Output, emit, with_settings
from symreg.errors import DataError, NotationError

CONTEXT = {"ignore_unknown_options": True}
"""An answer may begin with a minus sign."""


@with_settings
def command(
    answer: Annotated[list[str] | None, typer.Argument(metavar="[ANSWER]", help="Such as 'A = Sxy/Sxx'.")] = None,
    file: Annotated[Path | None, typer.Option(metavar="WORK", help="A derivation: .tex, .md, .txt or .ipynb.")] = None,
    asks: Annotated[str | None, typer.Option(help="What was asked for, such as A, SSE or dSSE/dA.")] = None,
    data: Annotated[Path | None, typer.Option(help="The file of data, for answers in numbers.")] = None,
    constant: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="The value of a constant. May be repeated.")
    ] = None,
    digits: Annotated[int | None, typer.Option(help="The significant digits that a number needs. Default: 2.")] = None,
    json: Json = False,
    output: Output = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Check an answer, or a whole derivation. The exit status is 1 unless it is correct."""
    from symreg.api import checking
    from symreg.checking.checker import checker_of

    if unknown := [word for word in answer or () if word.startswith("--") and word[2:3].isalpha()]:
        raise NotationError(f"There is no option {unknown[0]}. See symreg check --help.")
    if bool(answer) == (file is not None):
        raise NotationError("Give either an answer in quotes, or --file with a derivation.")
    if output and any(path and path.exists() and output.exists() and output.samefile(path) for path in (file, data)):
        raise DataError(f"{output} is one of the files to be read. Choose another name for the report.")
    problem = symreg.derive(**settings).problem
    checker, constants = checker_of(problem), dict(entry.partition("=")[::2] for entry in constant or ())
    options: dict[str, Any] = {
        "asks": asks,
        "data": checking.dataset(problem, data, constants or None),
        "digits": digits,
    }
    result: checking.Verdict | checking.Report
    if file is None:
        result = checking.Verdict.of(checker.check(" ".join(answer or ()), **options), problem.style.lang)
    else:
        result = checking.shown(checker.check_work(checking.text_of(file), **options))
    if output or not json:
        emit(result, output)
    if json:
        print(result.to_json())
    raise typer.Exit(0 if result else 1)
