"""Reads the vectors of machine-learning notes, θᵀx⁽ⁱ⁾ and ∂J/∂θⱼ, in a model whose terms are written out."""

import re
import string
from dataclasses import replace
from functools import cached_property
from itertools import product

from sympy import Expr, ImmutableMatrix, Indexed, IndexedBase, Integer, Sum, Symbol, Tuple

from symreg.algebra.nodes import Array
from symreg.algebra.trees import at_index, replaced
from symreg.algebra.written import plus
from symreg.notation.names import HAT
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Word
from symreg.notation.reading.words import GREEK, word_for
from symreg.regression.reading.meanings import FreeLetter
from symreg.regression.reading.operators import Operators
from symreg.regression.reading.products import Prefix

_UNKNOWN, _TERM = IndexedBase("_unknown"), IndexedBase("_term")
"""θⱼ and xᵢⱼ, until j is given its values."""


class Vectors(Operators):
    """θ is the column of the unknowns, xᵢ that of their terms at point i, and X the row of them."""

    def word(self, word: Word) -> Expr:
        if word == Word(0, "d") and self.scope.meaning(word) is None and self.has_step:
            start = int(any(word_for(param.name).below == "0" for param in self.model.params))
            letters = [FreeLetter(f"d_{k + 1 - start}") for k in range(len(self.model.params))]
            return Array("d", self.model.params[0].shape) if self.model.is_matrix else ImmutableMatrix(letters)
        is_turned = word.primes == 1 and self.problem.terms is not None and (self.is_vector(word) or word.stem in "xX")
        if is_turned and isinstance(value := self.word(replace(word, primes=0)), ImmutableMatrix):
            return value.T
        if self.problem.terms is None or word.primes or (word.flat, word.accent) in self.scope.own:
            return super().word(word)
        if word.flat in ("M", "v") and self.is_system:
            rows = self.lexicon.sampling.gram if word.flat == "M" else map(self.right_side, self.problem.terms.basis)
            return ImmutableMatrix(list(rows))
        if word.flat in self.members:
            return Symbol(word.flat, integer=True)
        if self.is_member(word):
            return _UNKNOWN[Symbol(word.below, integer=True)]
        if self.is_vector(word):
            return ImmutableMatrix([self.glossary.estimate(p) if word.accent else p for p in self.unknowns])
        if word.stem[0] in "xXφ" and not word.accent and (value := self.terms_at(word)) is not None:
            return value
        return super().word(word)

    @property
    def is_system(self) -> bool:
        """Whether the line has the M and v of the normal equations Mβ = v."""
        return self.problem.kind == "linear" and all(self.words[x] and self.scope.is_usual(Word(0, x)) for x in "Mv")

    def right_side(self, term: Expr) -> Expr:
        return self.glossary.weighted_total(term, self.problem.fitted_columns[-1])

    @property
    def has_step(self) -> bool:
        """Whether the line speaks of a step d away from the unknowns' values, as in dᵀHd."""
        return self.model.is_matrix or tree.Marked(0, "ᵀ", Word(0, "d")) in self.nodes

    def is_vector(self, word: Word) -> bool:
        """A letter that no unknown has, such as w, is their vector only in a line that plainly has vectors."""
        if (
            word.accent not in ("", HAT)
            or self.scope.meaning(replace(word, primes=0))
            or not self.scope.is_unknown(word)
        ):
            return False
        is_turned = any(getattr(node, "mark", "") in ("ᵀ", "'") or getattr(node, "primes", 0) for node in self.nodes)
        is_stem = any(word_for(param.name).stem == word.stem for param in self.model.params)
        return is_stem or is_turned or self.has(tree.Grid, tree.Derivative)

    def is_member(self, word: Word) -> bool:
        return (
            word.stem in (*self.lexicon.stems, "β", "θ")
            and word.below in ("i", "j", "k", "l")
            and self.is_vector(replace(word, below="", above=""))
        )

    @cached_property
    def line_words(self) -> list[Word]:
        arguments = {
            id(item)
            for node in self.nodes
            if isinstance(node, tree.Call) and node.word.stem in "JLSQEℓlh"
            for item in node.group.items
        }
        return [node for node in self.nodes if isinstance(node, Word) and id(node) not in arguments]

    @cached_property
    def members(self) -> set[str]:
        """The letters that count the unknowns."""
        return {word.below for word in self.line_words if self.is_member(word)}

    @cached_property
    def unknowns(self) -> list[Expr]:
        """All of them, but for an intercept that the line keeps apart, as in wᵀx + b."""
        params, intercept = list(self.model.params), self.problem.intercept
        is_apart = intercept is not None and word_for(intercept.name).flat in self.words and not self.has(tree.Grid)
        return [param for param in params if param != intercept] if is_apart and params[1:] else params

    def terms_at(self, word: Word) -> Expr | None:
        marks = re.sub(",", "", word.flat[1:] + word.above)
        member = next((letter for letter in marks if letter in self.members), None)
        point = marks.replace(member, "", 1) if member else marks
        if point not in ("", "i", "j", "k", "n"):
            return None
        at = self.point(point) if point else self.index
        if member:
            return _TERM[at, Symbol(member, integer=True)]
        column = ImmutableMatrix([self.term_of(param, at) for param in self.unknowns])
        if word.flat == "X" and not word.above and self.has_design:
            return column.T
        is_vector = self.has_vectors and not self.has(tree.Grid) and not self.has_tuple
        return column if is_vector and (id(word) in self.beside_vectors or not self.choose("scalar-x")) else None

    @cached_property
    def beside_vectors(self) -> set[int]:
        """The words that stand in one product with the vector of unknowns."""
        products = (factors for node in self.nodes if isinstance(node, tree.Terms) for _, factors in node.terms)
        words = ([getattr(factor, "operand", factor) for _, factor in factors] for factors in products)
        return {
            id(word) for each in words for word in each if any(isinstance(w, Word) and self.is_vector(w) for w in each)
        }

    @cached_property
    def has_tuple(self) -> bool:
        return any(isinstance(member, tree.Group) and len(member.items) > 1 for member in self.line.members)

    def term_of(self, param: Expr, point: Expr) -> Expr:
        assert self.problem.terms is not None
        return at_index(self.problem.terms.basis[self.model.params.index(param)], self.index, point)

    @cached_property
    def has_vectors(self) -> bool:
        is_gradient = any(isinstance(node, tree.Derivative) and not node.variables for node in self.nodes)
        is_unnamed = self.scope.meaning(Word(0, "x")) is None
        return len(self.model.params) > 1 and (is_gradient or is_unnamed or any(map(self.is_vector, self.line_words)))

    @cached_property
    def has_design(self) -> bool:
        turned = [node.operand for node in self.nodes if isinstance(node, tree.Marked) and node.mark == "ᵀ"]
        is_turned = Word(0, "X") in turned or Word(0, "X", primes=1) in self.nodes
        return len(self.model.params) > 1 and (is_turned or self.has_vectors)

    def variable(self, node: tree.Node) -> Expr:
        inner = tree.unwrapped(node)
        return self.word(inner) if isinstance(inner, Word) and self.is_member(inner) else super().variable(node)

    def summed(self, term: Expr, limits: Tuple, kind: type) -> Expr:
        index, first, _ = limits
        if index.name not in self.members or kind is not Sum:
            return super().summed(term, limits, kind)
        counted = [p for p in self.model.params if first == 0 or p != self.problem.intercept or self.starts_at_zero]
        return plus(*(self.for_unknowns(term, {index: param}) for param in counted))

    @property
    def starts_at_zero(self) -> bool:
        return any(
            isinstance(n, tree.Sign) and n.index in self.members and n.first != tree.Number(0, "1") for n in self.nodes
        )

    def sign(self, operator: str, sign: tree.Sign) -> Prefix:
        return super().sign(operator, replace(sign, last=None) if sign.index in self.members else sign)

    def for_unknowns(self, expr: Expr, chosen: dict[Expr, Expr]) -> Expr:
        entries = (e for e in expr.atoms(Indexed) if e.base in (_UNKNOWN, _TERM) and e.indices[-1] in chosen)
        values = {
            entry: chosen[entry.indices[0]]
            if entry.base == _UNKNOWN
            else self.term_of(chosen[entry.indices[1]], entry.indices[0])
            for entry in entries
        }
        numbers = {
            letter: word_for(param.name).flat.lstrip(string.ascii_letters + GREEK) for letter, param in chosen.items()
        }
        values |= {letter: Integer(number) for letter, number in numbers.items() if number.isdigit()}
        return replaced(expr, values)

    def instances(self, sides: list[Expr]) -> list[list[Expr]]:
        """A line about θⱼ is one line for each j."""
        entries = (entry for side in sides for entry in side.atoms(Indexed) if entry.base in (_UNKNOWN, _TERM))
        letters = sorted({entry.indices[-1] for entry in entries}, key=str)
        choices = (
            dict(zip(letters, params, strict=True)) for params in product(self.model.params[:4], repeat=len(letters))
        )
        return [[self.for_unknowns(side, chosen) for side in sides] for chosen in choices] if letters else [sides]
