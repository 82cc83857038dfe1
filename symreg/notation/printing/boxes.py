"""A printed piece of a formula, and what a face must be able to spell."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from math import inf
from typing import NamedTuple

from symreg.messages import Math
from symreg.notation.names import Name


class Rank(IntEnum):
    """How tightly a piece holds together. One that ranks too low for its place gets brackets."""

    TERMS = auto()
    SIGNED = auto()
    SLASHED = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Edge(Enum):
    """What a piece begins or ends with, which decides what goes between two factors."""

    DIGIT = auto()
    LETTER = auto()
    WORD = auto()
    SCRIPT = auto()
    FENCE = auto()
    OPERATOR = auto()
    FRACTION = auto()


class Box(NamedTuple):
    """`parts` is what the box falls into when it is too wide; a line may break before a part that has a `cost`.

    `height` counts lines of text. `depth` counts the brackets within brackets. `reaching` marks a piece that ends in a
    summation or another operator, which would swallow a factor put after it.
    """

    text: str
    width: float
    height: float = 1
    parts: tuple["Box", ...] = ()
    cost: int | None = None
    rank: Rank = Rank.ATOM
    first: Edge = Edge.LETTER
    last: Edge = Edge.LETTER
    depth: int = 0
    reaching: bool = False


AT_TERM, AT_FACTOR = 1, 4


def row(*boxes: Box, rank: Rank = Rank.ATOM) -> Box:
    """Side by side."""
    texts, widths, heights, *_, depths, _ = zip(*boxes, strict=True)
    first, last = boxes[0], boxes[-1]
    return Box(
        "".join(texts), sum(widths), max(heights), boxes, None, rank, first.first, last.last, max(depths), last.reaching
    )


def breakable(box: Box, cost: int) -> Box:
    return box._replace(cost=cost)


@dataclass(frozen=True)
class Face(ABC):
    """One way of spelling formulas. `room` is the width of a line; `small` is the style of fractions and sentences.

    A sum over all the points shows no limits where the face is `small` or `terse`.
    """

    room: float = inf
    small: bool = False
    terse: bool = False

    @abstractmethod
    def sign(self, sign: str) -> Box:
        """An operator, a relation or a lone mark, given in Unicode with the spaces that it wants."""

    @abstractmethod
    def digits(self, digits: str) -> Box: ...

    @abstractmethod
    def name(self, name: Name, indices: Sequence[Box] = (), bold: bool = False) -> Box: ...

    @abstractmethod
    def prose(self, span: str | Math) -> Box:
        """Part of a sentence that stands in a display."""

    @abstractmethod
    def function(self, name: str) -> Box: ...

    @abstractmethod
    def gap(self, left: Box, right: Box) -> Box:
        """What stands between two factors that need no dot."""

    @abstractmethod
    def fenced(self, inner: Box, fences: str = "()") -> Box: ...

    @abstractmethod
    def fraction(self, numerator: Box, denominator: Box) -> Box: ...

    @abstractmethod
    def differential(self, numerator: Box, denominator: Box) -> Box: ...

    @abstractmethod
    def raised(self, base: Box, exponent: Box) -> Box: ...

    @abstractmethod
    def root(self, inner: Box) -> Box: ...

    @abstractmethod
    def exponential(self, exponent: Box) -> Box: ...

    @abstractmethod
    def operator(self, sign: str, below: Box | None, above: Box | None) -> Box:
        """Σ, Π or lim."""

    @abstractmethod
    def evaluated(self, inner: Box, at: Box) -> Box: ...

    @abstractmethod
    def grid(self, cells: Sequence[Sequence[Box]], fences: str) -> Box: ...

    def at_least(self, rank: Rank, box: Box) -> Box:
        return box if box.rank >= rank and not box.reaching else self.fenced(box)

    def joined(self, sign: str, boxes: Sequence[Box], rank: Rank = Rank.ATOM) -> Box:
        between = breakable(self.sign(sign), AT_FACTOR)
        return row(*[part for box in boxes for part in (between, box)][1:], rank=rank)

    def slashed(self, numerator: Box, denominator: Box, slash: str = "/") -> Box:
        """A fraction on one line."""
        above, below = self.at_least(Rank.PRODUCT, numerator), self.at_least(Rank.POWER, denominator)
        return row(above, breakable(self.sign(slash), AT_TERM), below, rank=Rank.SLASHED)


def run_together(name: Name, indices: Sequence[Box]) -> bool:
    """Whether subscripts need no comma: x₁ᵢ and hᵢⱼ, but x₁,₂."""
    return (not name.below or name.below.isdigit()) and all(index.text.isalpha() for index in indices)


def column_blocks(widths: Sequence[float], room: float) -> list[range]:
    """The columns of a matrix in the fewest runs that each fit, shared out evenly."""
    count = len(widths)
    for blocks in range(1, count + 1):
        runs = [range(-(-count * k // blocks), -(-count * (k + 1) // blocks)) for k in range(blocks)]
        if all(sum(widths[column] for column in run) <= room for run in runs):
            break
    return runs
