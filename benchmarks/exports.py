"""Each format, for a short and a long derivation whose steps are ready, and through the command."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import symreg
from benchmarks.deriving import polynomial
from benchmarks.harness import Case, command, python
from symreg.documents.saving import FORMATS


def cases() -> Iterator[Case]:
    with TemporaryDirectory() as folder:
        for name, derivation in (("the line", symreg.derive()), ("degree 10", symreg.derive(polynomial(10)))):
            for suffix in FORMATS:
                yield Case(
                    f"Save {name} as {suffix}", partial(derivation.save, Path(folder, f"page{suffix}")), rounds=3
                )
            yield Case(f"Save {name} as slides", partial(derivation.save, Path(folder, "s.tex"), slides=True), rounds=3)
        start = {"import sympy": python("-c", "import sympy")}
        for suffix in (".tex", ".docx", ".pdf"):
            save = command("derive", "-o", Path(folder, f"page{suffix}"))
            yield Case(f"`symreg derive -o page{suffix}`", save, start, rounds=3)
