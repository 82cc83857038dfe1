"""What a line of a proof can rest on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from sympy import Expr


@dataclass(frozen=True, eq=False)
class Reason:
    """A reason that needs no proof. `id` names its sentence, and `about` holds that sentence's formulas."""

    id: str
    about: Mapping[str, object] = field(default_factory=dict)
    at_optimum: bool = False


@dataclass(frozen=True, eq=False)
class Lemma:
    """A statement that is proved when it is needed, from the lemmas of lower `rank`.

    One with a `source` comes from the derivation, and is quoted unless it is itself the claim. A long proof
    of its own gives it more `effort`.
    """

    left: Expr
    right: Expr
    rank: int
    source: Reason | None = None
    effort: float = 0.15
    at_optimum: bool = True


Ground = Reason | Lemma


@dataclass(frozen=True)
class Law:
    """`left` may be replaced by `right`. The laws of one `move` are used together, in one line."""

    left: Expr
    right: Expr
    ground: Ground
    move: object


ALGEBRA = Reason("algebra")
"""School algebra, with each name and each sum taken as a letter."""

ROUTINE = "routine"
"""The move of the laws that put a value for a sum or a moment. It is always worth trying."""

CENTRING = "centring"
"""The move that writes x as (x − x̄) + x̄."""

FAR_FETCHED = "far-fetched"
"""The move of the laws that are tried last."""

NAMING = "naming"
"""The move of the laws that put a name for what it stands for."""


@dataclass(frozen=True)
class Line:
    """A member of a chain, and why it equals the one before. A `backwards` line was found from the other end."""

    expr: Expr
    grounds: tuple[Ground, ...]
    backwards: bool = False

    @property
    def is_leap(self) -> bool:
        return self.grounds == (ALGEBRA,)


@dataclass(frozen=True)
class Rule:
    """A law for all expressions of some shape. `rewrite` gives `None` where the rule does not apply."""

    reason: Reason
    rewrite: Callable[[Expr], Expr | None]
    effort: float = 0.3


def lemmas_in(lines: Iterable[Line]) -> list[Lemma]:
    return list(dict.fromkeys(ground for line in lines for ground in line.grounds if isinstance(ground, Lemma)))
