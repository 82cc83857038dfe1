"""A step: lines for the board, and the reason for them."""

from dataclasses import dataclass, field

from sympy import Eq

from symreg.algebra.normal import Facts
from symreg.algebra.written import Chain
from symreg.messages import Text


@dataclass(frozen=True)
class Step:
    """`rule` is a stable id, `section` the id of the heading above it, and `facts` what its lines rest on."""

    rule: str
    reason: Text
    lines: tuple[Chain, ...] = ()
    section: str = ""
    facts: Facts = field(default_factory=Facts, compare=False, repr=False)

    @property
    def text(self) -> str:
        return str(self.reason)

    @property
    def equations(self) -> tuple[Eq, ...]:
        return tuple(equation for line in self.lines for equation in line.equations)
