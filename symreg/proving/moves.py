"""All the lines that can follow a given one."""

from collections.abc import Hashable, Iterator
from functools import cache, lru_cache, partial

from sympy import Derivative, Expr, Sum, exp

from symreg.algebra.expectation import OPERATORS
from symreg.algebra.layout import factors_of
from symreg.algebra.nodes import Logistic
from symreg.algebra.trees import at_index, free, replaced
from symreg.algebra.written import negative, over, plus, tidy, times
from symreg.proving import matrices
from symreg.proving.chance import Chance
from symreg.proving.fingerprints import fingerprint
from symreg.proving.laws import CENTRING, FAR_FETCHED, NAMING, ROUTINE, Ground, Law, Lemma, Line, Reason, Rule
from symreg.proving.library import CHAIN_RULE, Library
from symreg.proving.shapes import everywhere, is_matrix, parts_of, product, size, swept_throughout
from symreg.proving.sums import split

Move = tuple[float, Line]
"""How far-fetched a line is, and the line."""

_EFFORT: dict[object, float] = {ROUTINE: 0.2, NAMING: 0.4, CENTRING: 1.6, FAR_FETCHED: 3}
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
        self.moves_within = cache(self._moves_within)
        self.rewrites = {rule: everywhere(rule.rewrite) for rule in self.rules}

    def _own_rules(self) -> Iterator[Rule]:
        if self.model.is_matrix:
            yield from matrices.rules(lambda matrix: matrix == self.library.problem.weights)
            return
        yield Rule(Reason("logistic"), _logistic_written_out)
        yield Rule(CHAIN_RULE, _differentiated)
        yield Rule(_SPLIT, partial(split, keeps=self.is_bracket))
        yield Rule(_SPLIT, partial(split, keeps=frozenset().__contains__), 0.7)
        for kept in self.library.brackets[:3]:
            yield Rule(_SPLIT, partial(split, keeps=kept.__eq__), 0.8)

    def is_bracket(self, expr: Expr) -> bool:
        """Whether it is a deviation from a mean, which is best treated as one letter."""
        return bool(expr.is_Add) and fingerprint(self._at_i(expr)[0]) in self.brackets

    def after(self, expr: Expr, rank: int) -> Iterator[Move]:
        """Only lemmas below `rank` are used."""
        for rule, rewrite in self.rewrites.items():
            if (changed := rewrite(expr)) != expr:
                is_mild = rule.reason is _SPLIT and _brackets(expr) == _brackets(changed)
                yield rule.effort, Line(changed, (_CONSTANT if is_mild else rule.reason,))
        for move in self.moves_within(expr):
            grounds: dict[Ground, None] = {}
            changed = self._applied(expr, move, rank, grounds)
            if changed != expr:
                lemmas = sorted((ground.effort for ground in grounds if isinstance(ground, Lemma)), reverse=True)
                yield _EFFORT.get(move, 1) + sum(lemmas[:2]), Line(changed, tuple(grounds))

    def _moves_within(self, expr: Expr) -> dict[object, None]:
        own = (law.move for node in (expr, *(run for _, run, _ in _runs(expr))) for law in self.laws_at(node))
        return dict.fromkeys([*own, *(move for part in parts_of(expr) for move in self.moves_within(part))])

    def _applied(self, expr: Expr, move: object, rank: int, grounds: dict[Ground, None]) -> Expr:
        def value(node: Expr) -> Expr | None:
            law = next((law for law in self.laws_at(node) if law.move == move and _is_below(law, rank)), None)
            if law is not None:
                grounds[law.ground] = None
            return law and law.right

        def change(node: Expr) -> Expr | None:
            if move not in self.moves_within(node):
                return node
            if (whole := value(node)) is not None:
                return whole
            for before, run, after in _runs(node):
                if (middle := value(run)) is not None:
                    return product(changed(times(*before)), middle, changed(times(*after)))
            if isinstance(node, OPERATORS) and move in self.library.outside_moments:
                return node
            if isinstance(node, Sum) and move in self.library.outside_sums:
                return node
            return node if move in self.library.outside_brackets and self.is_bracket(node) else None

        changed = everywhere(change)
        return changed(expr)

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
        """The same at point i, if all that it says is about one point; and that point."""
        entries = _entries(node)
        if len(places := {index for entry in entries for index in entry.indices}) != 1 or self.model.i in places:
            return node, self.model.i
        (place,) = places
        if place.is_Symbol and place != self.model.n:
            return at_index(node, place, self.model.i), place
        return replaced(node, {entry: entry.base[(self.model.i,) * len(entry.indices)] for entry in entries}), place


@lru_cache(maxsize=1 << 14)
def _entries(expr: Expr) -> frozenset[Expr]:
    """The xᵢ, y₁ and so on whose index no Σ binds."""
    inner = frozenset([expr]) if expr.is_Indexed else frozenset().union(*map(_entries, parts_of(expr)))
    return frozenset(e for e in inner if not (isinstance(expr, Sum) and e.has(*expr.variables)))


@lru_cache(maxsize=1 << 14)
def _brackets(expr: Expr, depth: int = 0) -> int:
    """A count of the sums of terms, which changes when one is opened, or moved out of a Σ."""
    inside = depth + isinstance(expr, Sum)
    return bool(expr.is_Add) * len(expr.args) * (1 + 100 * depth) + sum(
        _brackets(part, inside) for part in parts_of(expr)
    )


def _logistic_written_out(expr: Expr) -> Expr | None:
    if not (isinstance(expr, Derivative) and isinstance(expr.expr, Logistic)):
        return None
    return Derivative(over(1, plus(1, exp(negative(expr.expr.args[0]), evaluate=False))), *expr.variables)


def _differentiated(expr: Expr) -> Expr | None:
    """The derivative of a formula in one letter."""
    if not isinstance(expr, Derivative) or free(expr.expr) != free(expr.variables[0]) or expr.has(Logistic, Sum):
        return None
    return swept_throughout(tidy(expr.expr).diff(*expr.variables))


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
