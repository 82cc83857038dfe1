"""What the meaning of a name may depend on, in the line that holds it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from sympy import Expr, S, Symbol

from symreg.reading.choices import Choice, Kind


@dataclass
class Setting:
    """Left at its defaults, it gives each name its usual meaning."""

    flipped: frozenset[Choice] = frozenset()
    """The choices on which to take the second reading."""

    asked: dict[Choice, None] = field(default_factory=dict)
    """The choices that have come up, in their order."""

    words: Counter[str] = field(default_factory=Counter)
    """The names in the line, flattened, and how often each stands there."""

    subject: str = ""
    """The name that the line begins with, if it is of the form `name = …` or `name² = …`."""

    is_random: bool = False
    """Whether the line is about E, Var or Cov of estimates."""

    has_both_errors: bool = False
    """Whether a letter for the error stands there with a hat too, and so is not the residual."""

    differentiating: bool = False
    """Whether the name is being differentiated, in a line whose derivatives are all by unknowns."""

    def choose(self, choice: Choice) -> bool:
        """Whether to take the second reading."""
        if choice.kind is not Kind.GIVEN:
            self.asked[choice] = None
        return choice in self.flipped

    def point(self, letter: str) -> Expr:
        """What the letter in a subscript such as `n-1` stands for; 0 if there is none."""
        return Symbol(letter, integer=True) if letter else S.Zero


AT_A_POINT, AT_A_PAIR = "ᵢ", "ᵢⱼ"
"""In place of an accent, each marks a name that means something else without its indexes, as Eᵢ does beside E."""

Meaning = Callable[[Setting], Expr]
Entries = Iterator[tuple[str, Meaning]]
"""Spellings, with blanks between them and an accent as its combining character, and their meaning."""


def always(expr: Expr) -> Meaning:
    return lambda _: expr
