"""`symreg fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import symreg
from symreg.cli.options import Json, Output, with_settings
from symreg.errors import DataError


def _pairs_option(flag: str, form: str, text: str) -> Any:
    return typer.Option(flag, metavar=form, help=f"{text} May be repeated.")


@with_settings
def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV or xlsx file with a row for each point.")],
    column: Annotated[
        list[str] | None, _pairs_option("--column", "NAME=COLUMN", "The column, by label or number, of a model's name.")
    ] = None,
    constant: Annotated[
        list[str] | None, _pairs_option("--set", "NAME=VALUE", "The value of a constant or of the ridge factor.")
    ] = None,
    start: Annotated[list[str] | None, _pairs_option("--start", "NAME=VALUE", "Where the iteration starts.")] = None,
    method: Annotated[str | None, typer.Option(help="Reach the optimum by newton or by gradient-descent.")] = None,
    rate: Annotated[float | None, typer.Option(help="The learning rate of gradient descent.")] = None,
    steps: Annotated[int | None, typer.Option(help="The most steps that the method takes.")] = None,
    predict: Annotated[
        list[str] | None, _pairs_option("--predict", "NAME=VALUE,...", "A point at which to predict.")
    ] = None,
    drop_missing: Annotated[bool, typer.Option("--drop-missing", help="Drop rows with a missing value.")] = False,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, where the file leaves it open.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    worked: Annotated[bool, typer.Option("--worked", help="Show the calculation as it is done by hand.")] = False,
    source: Annotated[bool, typer.Option("--source", help="Print the generated fitter's code.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Save a picture of the fit: .png, .pdf or .svg.")] = None,
    json: Json = False,
    output: Output = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Fit a model to a file's data. With no model, a file of two columns is fitted with a line."""
    from symreg.api import fit as fitting
    from symreg.api.fit_report import FitReport
    from symreg.fitting.tables import DataFile

    for target in (output, plot):
        if target is not None and target.exists() and file.exists() and target.samefile(file):
            raise DataError(f"{target} is the file of data. Choose another name for what is written.")
    chosen = _method(method, rate, steps)
    fit = fitting.fit(
        symreg.derive(**settings).problem,
        DataFile(file, decimal, sheet),
        columns=_pairs("--column", column),
        constants=_pairs("--set", _split(constant)),
        start=_pairs("--start", _split(start)) or None,
        method=chosen,
        drop_missing=drop_missing,
    )
    points = [_pairs("--predict", _split([point])) for point in predict or ()]
    report = FitReport(fit, points, worked=worked, with_steps=chosen is not None, with_source=source)
    if plot is not None:
        fit.plot().save(plot)
    if output is not None:
        report.save(output)
    if json:
        print(report.to_json())
    elif output is None:
        print(report)


def _method(name: str | None, rate: float | None, steps: int | None) -> Any:
    """A rate alone means gradient descent."""
    from symreg.fitting.iterative.methods import method_named

    settings = {key: value for key, value in (("rate", rate), ("steps", steps)) if value is not None}
    if name is None and rate is None:
        if steps is not None:
            raise DataError("--steps needs a method. Add --method gradient-descent or --method newton.")
        return None
    return method_named(name or "gradient-descent", **settings)


def _split(entries: list[str] | None) -> list[str]:
    return [part for entry in entries or () for part in entry.split(",")]


def _pairs(flag: str, entries: list[str] | None) -> dict[str, str]:
    pairs = {}
    for entry in entries or ():
        name, sign, value = (part.strip() for part in entry.partition("="))
        if not (name and sign and value) or name in pairs:
            raise DataError(f'{flag} takes each name once with its value, as in x=2.5, so "{entry}" cannot be used.')
        pairs[name] = value
    return pairs
