"""Chains of lines, and the outline of a whole proof."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sympy import Expr

from symreg.algebra.written import is_fraction
from symreg.proving.fingerprints import fingerprint
from symreg.proving.laws import Lemma, Line
from symreg.proving.shapes import nodes_of, size


@dataclass(frozen=True)
class Passage:
    """A chain of lines that starts at `first`. Its last line may be an inequality."""

    first: Expr
    lines: Sequence[Line] = ()
    last_sign: str = "="

    @property
    def members(self) -> list[Expr]:
        return [self.first, *(line.expr for line in self.lines)]

    @property
    def height(self) -> float:
        """About the lines of a page that it fills. Fractions are tall, and a long line pushes its reason down."""
        tall = sum(any(is_fraction(node) for node in nodes_of(line.expr)) for line in self.lines)
        return 1 + len(self.lines) + 0.45 * tall + sum(size(line.expr) > 16 for line in self.lines)

    def reversed(self) -> "Passage":
        *earlier, last = self.members
        lines = [
            Line(before, line.grounds, not line.backwards) for before, line in zip(earlier, self.lines, strict=True)
        ]
        return Passage(last, lines[::-1])

    def easiest_way(self) -> "Passage":
        """From right to left, if it was all found from that end: nobody would think of those lines the other way."""
        found = [line.backwards for line in self.lines if not line.is_leap]
        return self.reversed() if found and all(found) else self

    def with_line_as(self, place: int, detour: "Passage") -> "Passage":
        """With one line given in more steps."""
        arrival = replace(detour.lines[-1], expr=self.lines[place].expr)
        lines = [*self.lines[:place], *detour.lines[:-1], arrival, *self.lines[place + 1 :]]
        return replace(self, lines=lines).without_loops()

    def without_loops(self) -> "Passage":
        """Lines that only lead back to an earlier one are cut."""
        *lines, last = self.lines
        kept: list[Line] = []
        for line in lines:
            if line.expr == last.expr and self.last_sign == "=":
                return replace(self, lines=[*kept, line])
            earlier = [fingerprint(member) for member in Passage(self.first, kept).members[:-1]]
            kept = kept[: earlier.index(mark)] if (mark := fingerprint(line.expr)) in earlier else [*kept, line]
        return replace(self, lines=[*(kept[:-1] if kept and kept[-1].is_leap and last.is_leap else kept), last])


@dataclass(frozen=True)
class Outline:
    """The passages that prove a claim, and the lemmas that they rest on. A lemma without a passage is quoted."""

    passages: Sequence[Passage]
    lemmas: Mapping[Lemma, Passage | None]
