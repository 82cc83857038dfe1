"""A step: lines for the board, and the reason for them."""

from dataclasses import dataclass

from sympy import Eq

from symreg.algebra.written import Chain
from symreg.messages import Text


@dataclass(frozen=True)
class Step:
    """`rule` is a stable id. `section` is the id of the heading that the step stands under."""

    rule: str
    reason: Text
    lines: tuple[Chain, ...] = ()
    section: str = ""

    @property
    def text(self) -> str:
        return str(self.reason)

    @property
    def equations(self) -> tuple[Eq, ...]:
        return tuple(equation for line in self.lines for equation in line.equations)
