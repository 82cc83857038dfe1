"""`symreg derive`."""

from typing import Annotated, Any

import typer

import symreg
from symreg.cli.options import Output, with_settings


@with_settings
def command(
    equation: Annotated[str | None, typer.Argument(metavar="[MODEL]", help="Default: 'Y = A*X + B'.")] = None,
    output: Output = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Derive a model's estimates step by step."""
    derivation = symreg.derive(**settings | ({} if equation is None else {"model": equation}))
    if output:
        derivation.save(output)
    else:
        print(derivation)
