"""The places where a line can be read in two ways. A reader takes the usual way unless it is told otherwise."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import Protocol

from sympy import Expr

CONVENTIONS = (
    "moments",
    "residual-sign",
    "ssr",
    "centred",
    "raw-sums",
    "population-sd",
    "biased",
    "weighted-mean",
    "plain-sse",
    "other-sign",
)
"""Other meanings of usual names. A writer who defines the name in that way has settled the matter."""

POINTWISE = "pointwise"
"""The habit of a writer who has given the loss's name to one point's loss."""

DOUBTFUL: tuple[str, ...] = (*CONVENTIONS, "one-point", "from-zero", "long-sum", "long-derivative", "call-as-sign")
DOUBTFUL += ("intercept", "row-gradient")
"""Books differ on these, so a line that is right only under the second reading is undecided.

For every other choice the notation itself is open, and either reading will do.
"""


OWN_DIVISOR = "own-divisor"
"""The choice by which a writer defines s_x with the divisor n. It holds for the rest of the work."""


class Setting(Protocol):
    """What a name's meaning may depend on."""

    is_random: bool
    """Whether the line is about E, Var or Cov of estimates."""

    subject: str
    """The name that the line begins with, if it is of the form `name = …` or `name² = …`."""

    flipped: Collection[str]
    differentiating: bool
    """Whether the name is being differentiated, in a line whose derivatives are all by unknowns."""

    @property
    def words(self) -> Counter[str]:
        """The names in the line, flattened, and how often each stands there."""

    def choose(self, question: str) -> bool:
        """Whether to take the second reading."""

    def point(self, letter: str) -> Expr:
        """What the letter in a subscript such as `n-1` stands for; 0 if there is none."""


Meaning = Callable[[Setting], Expr]
Entries = Iterator[tuple[str, Meaning]]
"""Spellings, with blanks between them and an accent as its combining character, and their meaning."""
