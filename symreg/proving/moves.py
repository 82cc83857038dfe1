"""All the lines that can follow a given one."""

from collections.abc import Hashable, Iterator
from functools import cache, partial

from sympy import Expr, Sum

from symreg.algebra.expectation import OPERATORS
from symreg.algebra.layout import factors_of
from symreg.algebra.trees import at_index, free
from symreg.algebra.written import times
from symreg.proving import matrices
from symreg.proving.chance import Chance
from symreg.proving.fingerprints import fingerprint
from symreg.proving.laws import NAMING, ROUTINE, Ground, Law, Lemma, Line, Reason, Rule
from symreg.proving.library import Library
from symreg.proving.shapes import everywhere, is_matrix, nodes_of, parts_of, product, size, swept_throughout
from symreg.proving.sums import split

Move = tuple[float, Line]
"""How far-fetched a line is, and the line."""

_EFFORT: dict[object, float] = {ROUTINE: 0.2, NAMING: 0.4}
_SPLIT, _CONSTANT = Reason("split"), Reason("constant")


class Moves:
    def __init__(self, library: Library) -> None:
        self.library, self.model = library, library.model
        self.laws: dict[Hashable, list[Law]] = {}
        for law in library.laws:
            self.laws.setdefault(_key(law.left), []).append(law)
        self.brackets = set(map(fingerprint, library.brackets))
        self.rules = [*Chance(library.sampling).rules(), *self._own_rules()]
        self.laws_at = cache(self._laws_at)
        self.rewrites = {rule: cache(rule.rewrite) for rule in self.rules}

    def _own_rules(self) -> Iterator[Rule]:
        if self.model.is_matrix:
            yield from matrices.rules(lambda matrix: matrix == self.library.problem.weights)
            return
        yield Rule(_SPLIT, partial(split, keeps=self.is_bracket))
        yield Rule(_SPLIT, partial(split, keeps=frozenset().__contains__), 0.9)
        for kept in self.library.brackets[:3]:
            yield Rule(_SPLIT, partial(split, keeps=kept.__eq__), 0.9)

    def is_bracket(self, expr: Expr) -> bool:
        """Whether it is a deviation from a mean, which is best treated as one letter."""
        return bool(expr.is_Add) and fingerprint(self._at_i(expr)[0]) in self.brackets

    def after(self, expr: Expr, rank: int) -> Iterator[Move]:
        """Only lemmas below `rank` are used."""
        for rule, rewrite in self.rewrites.items():
            if (changed := everywhere(rewrite, expr)) != expr:
                is_mild = rule.reason is _SPLIT and _is_unsplit(expr, changed)
                yield rule.effort, Line(changed, (_CONSTANT if is_mild else rule.reason,))
        for move in dict.fromkeys(law.move for law in self._laws_within(expr) if _is_below(law, rank)):
            grounds: dict[Ground, None] = {}
            changed = self._applied(expr, move, rank, grounds)
            if changed != expr:
                lemmas = sorted((ground.effort for ground in grounds if isinstance(ground, Lemma)), reverse=True)
                yield _EFFORT.get(move, 1) + sum(lemmas[:2]), Line(changed, tuple(grounds))

    def _laws_within(self, expr: Expr) -> Iterator[Law]:
        for node in nodes_of(expr):
            yield from self.laws_at(node)
            for _, run, _ in _runs(node):
                yield from self.laws_at(run)

    def _applied(self, expr: Expr, move: object, rank: int, grounds: dict[Ground, None]) -> Expr:
        def value(node: Expr) -> Expr | None:
            law = next((law for law in self.laws_at(node) if law.move == move and _is_below(law, rank)), None)
            if law is not None:
                grounds[law.ground] = None
            return law and law.right

        def change(node: Expr) -> Expr | None:
            if (whole := value(node)) is not None:
                return whole
            for before, run, after in _runs(node):
                if (middle := value(run)) is not None:
                    return product(everywhere(change, times(*before)), middle, everywhere(change, times(*after)))
            if isinstance(node, OPERATORS) and move in self.library.outside_moments:
                return node
            if isinstance(node, Sum) and move in self.library.outside_sums:
                return node
            return node if move in self.library.outside_brackets and self.is_bracket(node) else None

        return everywhere(change, expr)

    def _laws_at(self, node: Expr) -> list[Law]:
        """The laws are stated at point i, and hold at any other."""
        if node.is_Number:
            return []
        if node.is_Indexed and len(node.indices) > 1:
            return self.library.laws_of_entry(node)
        general, place = self._at_i(node)
        laws = [law for law in self.laws.get(_key(general), []) if not node.is_Add or size(node) <= size(law.left) + 1]
        if place == self.model.i:
            return laws
        return [
            Law(node, swept_throughout(at_index(law.right, self.model.i, place)), law.ground, law.move) for law in laws
        ]

    def _at_i(self, node: Expr) -> tuple[Expr, Expr]:
        places = {name for name in free(node) if name.is_Symbol and name.is_integer and not name.is_positive}
        if node.is_Indexed:
            return node.base[self.model.i], node.indices[0]
        if len(places) != 1:
            return node, self.model.i
        (place,) = places
        return at_index(node, place, self.model.i), place


def _is_unsplit(before: Expr, after: Expr) -> bool:
    """Whether no bracket was opened, so that only constants have moved."""
    counts = [sum(len(node.args) for node in nodes_of(expr) if node.is_Add) for expr in (before, after)]
    inside = [sum(node.is_Add for whole in expr.atoms(Sum) for node in nodes_of(whole)) for expr in (before, after)]
    return counts[0] == counts[1] and inside[0] == inside[1]


def _key(expr: Expr) -> Hashable:
    """A name or a Σ is matched only by another, not by whatever simplifies to it."""
    return fingerprint(expr), isinstance(expr, Sum) or not parts_of(expr)


def _is_below(law: Law, rank: int) -> bool:
    return not isinstance(law.ground, Lemma) or law.ground.rank < rank


def _runs(node: Expr) -> Iterator[tuple[list[Expr], Expr, list[Expr]]]:
    """Each stretch of a product of matrices, the longest first, with what stands before and after it."""
    if not (node.is_Mul and is_matrix(node)):
        return
    factors = factors_of(product(node))
    for length in range(min(len(factors), 6), 1, -1):
        for start in range(len(factors) - length + 1):
            if all(map(is_matrix, run := factors[start : start + length])):
                yield factors[:start], times(*run), factors[start + length :]
