"""Reads matrices, transposes and norms. In a model whose terms are written out, a whole column is a vector."""

from dataclasses import replace

from sympy import Determinant, Expr, ImmutableMatrix, S, Transpose

from symreg.algebra.nodes import Array, Norm, Ones, Scalar, Transposed
from symreg.algebra.trees import at_index, free
from symreg.algebra.written import plus, power
from symreg.notation.numerals import Numeral
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Factor, Node, Word
from symreg.regression.reading.elementary import ELEMENTARY
from symreg.regression.reading.products import Item, Prefix, is_matrix, multiplied, pseudo_inverse
from symreg.regression.reading.sums import Sums

TRANSPOSES = ("t", ".T", ".transpose", "transpose", "np.transpose", "TRANSPOSE")


class Matrices(Sums):
    def special(self, node: Node) -> Expr:
        match node:
            case tree.Marked(mark="ᵀ" | "'"):
                self.is_shaky |= node.mark == "'" and not self.model.is_matrix
                return self.transposed(self.lower(node.operand))
            case tree.Marked(mark="†") if self.model.is_matrix:
                return pseudo_inverse(self.lower(node.operand))
            case tree.Group(bracket="|" | "‖", items=(item,)):
                return self.size_of(item, node.bracket)
            case tree.Group(bracket="⟨", items=(item,)):
                return self.lexicon.mean(self.lower(item), self)
            case tree.Group(bracket="⟨", items=(left, right)):
                return self.dot(self.lower(left), self.lower(right))
            case tree.Group(bracket="(" | "[", items=items) if len(items) > 1:
                rows = (
                    item.items if isinstance(item, tree.Group) and item.bracket == "[" else (item,) for item in items
                )
                return self.grid(tree.Grid(node.at, tuple(rows)))
            case tree.Grid():
                return self.grid(node)
            case tree.Entry():
                return self.entry(node)
        return super().special(node)

    def power(self, node: tree.Power) -> Expr:
        value = super().power(node)
        is_array_squared = value.is_Pow and value.exp == 2 and value.base.has(Array) and is_matrix(value.base)
        return power(Norm(value.base), 2) if is_array_squared and self.choose("vector-square") else value

    def entry(self, node: tree.Entry) -> Expr:
        value = self.lower(node.operand)
        if getattr(getattr(node.operand, "base", node.operand), "bracket", "") == "‖" and node.below == "2":
            return value
        if node.below in ("i", "j", "k") and self.index in free(value):
            return at_index(value, self.index, self.point(node.below))
        raise self.error("A subscript cannot stand on this.", node)

    def items(self, factors: tuple[Factor, ...]) -> list[Item | Prefix]:
        for operator, node in factors[1:]:
            if operator == "⧵" and not self.model.is_matrix and not self.has(tree.Grid):
                raise self.error("A backslash divides by a matrix, and this is none.", node)
            if self.model.is_matrix and operator in ("", " ") and node == tree.Number(0, "1"):
                raise self.error("Is this 1 a column of ones? Write \\mathbf{1}.", node)
        parts = super().items(factors)
        for k in reversed(range(len(parts) - 1)) if len(parts) == len(factors) and not self.model.is_matrix else ():
            left, right = parts[k : k + 2]
            if isinstance(left, Item) and isinstance(right, Item) and self.is_dot_product(factors[k][1], left, right):
                parts[k : k + 1] = [self.sign(left.operator, tree.Sign(0, "for")), replace(left, operator="")]
        return parts

    def is_dot_product(self, node: Node, left: Item, right: Item) -> bool:
        """For whole columns, `x^T y` and `x @ y` are sums, and `x·y` may be."""
        if right.operator == "/" or not self.is_whole_column(node, left.value) or self.index not in free(right.value):
            return False
        is_turned = getattr(node, "mark", "") in ("ᵀ", "'") or (isinstance(node, Word) and node.primes > 0)
        if is_turned or right.operator == "@" or (isinstance(node, tree.Call) and node.word.stem in TRANSPOSES):
            return True
        return right.operator == "·" and not self.has(tree.Sign, tree.Call) and self.choose("dot-product")

    def is_whole_column(self, node: Node, value: Expr) -> bool:
        words = (part for part in node.walk() if isinstance(part, Word) and part.stem != "θ")
        return self.index in free(value) and not any(word.above or word.flat[-1] == "i" for word in words)

    def dot(self, left: Expr, right: Expr) -> Expr:
        return multiplied([self.transposed(left), right]) if is_matrix(left) else self.glossary.total(left, right)

    def transposed(self, value: Expr) -> Expr:
        if value == 1 and self.model.is_matrix:
            return Transposed(Ones(self.count))
        if getattr(value, "is_Matrix", False):
            return value.T if isinstance(value, ImmutableMatrix) else Transpose(value)
        return Transposed(value) if is_matrix(value) else value

    def size_of(self, node: Node, bracket: str) -> Expr:
        """A length, a determinant or an absolute value."""
        value = self.lower(node)
        if isinstance(value, ImmutableMatrix):
            return power(plus(*(power(x, 2) for x in value)), S.Half) if 1 in value.shape else Determinant(value)
        if is_matrix(value):
            return Norm(value)
        if bracket == "‖" and not self.signs and self.is_whole_column(node, value):
            return self.lexicon.statistics(0).length(value)
        return ELEMENTARY["abs"](value)

    def grid(self, node: tree.Grid) -> Expr:
        rows = [[self.lower(cell) for cell in row] for row in node.rows]
        if len({len(row) for row in rows}) != 1:
            raise self.error("The rows of this matrix differ in length.", node)
        if any(is_matrix(cell) for row in rows for cell in row):
            raise self.error("The entries of a matrix must be numbers.", node)
        if all(cell.is_Rational for row in rows for cell in row):  # sympy would forget how these were typed
            rows = [[Scalar(cell) if isinstance(cell, Numeral) else cell for cell in row] for row in rows]
        return ImmutableMatrix(rows)
