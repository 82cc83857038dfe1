"""Proves each step before it is shown."""

from collections.abc import Iterable
from dataclasses import replace

from symreg.algebra.equality import Algebra, Facts
from symreg.derivation.steps import Step
from symreg.errors import SymregError


class UnprovedStep(SymregError):
    """A step that the algebra could not confirm. It is withheld rather than shown on trust."""


def verify(steps: Iterable[Step]) -> None:
    """In each line, one `=` at most may rest on the step's assumed equations. The others must hold identically."""
    algebras: dict[Facts, tuple[Algebra, Algebra]] = {}
    for step in steps:
        if step.facts not in algebras:
            algebras[step.facts] = Algebra(replace(step.facts, zeros=())), Algebra(step.facts)
        always, assuming = algebras[step.facts]
        for line in step.lines:
            open_links = [link for link in line.equations if not always.proves(*link.args)]
            if len(open_links) > 1 + line.signs.count(",") or not all(assuming.proves(*e.args) for e in open_links):
                raise UnprovedStep(f"The step {step.rule!r} could not be proved for this model, so it is not shown.")
