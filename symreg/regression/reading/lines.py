"""Reads the names in one line of a claim. Sums, matrices, derivatives and calls are added by subclasses, in turn."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

from sympy import Expr, S, Symbol

from symreg.algebra.nodes import Array
from symreg.algebra.written import power
from symreg.errors import NotationError
from symreg.notation.names import BAR, HAT
from symreg.notation.numerals import numeral
from symreg.notation.reading import tree
from symreg.notation.reading.spellings import Spelled
from symreg.notation.reading.tree import Factor, Node, Relation, Word, factors_of
from symreg.notation.reading.words import name_for
from symreg.regression.reading.lowering import Lowering
from symreg.regression.reading.products import Item, Prefix
from symreg.regression.reading.scope import Scope

_OTHER_LOSS_NAMES = ("R", "Rsq", "R2", "E", "S", "e", "ε", "s", "f", "h", "H", "χ", "D", "F", "M")


class UnknownName(NotationError):
    """A name that means nothing here."""


class Line(Lowering):
    """`flipped` holds the choices on which to take the second reading, and `asked` collects all that come up.

    A line `is_shaky` if it looks like text whose raised and lowered parts were flattened when it was pasted.
    """

    def __init__(self, spelled: Spelled, scope: Scope, line: Relation, flipped: Collection[str]) -> None:
        self.scope, self.lexicon, self.problem, self.model = scope, scope.lexicon, scope.problem, scope.problem.model
        self.glossary, self.flipped, self.line = self.lexicon.glossary, flipped, line
        self.nodes = list(line.walk())
        self.words = Counter(node.flat for node in self.nodes if isinstance(node, Word))
        flats = (node.flat for node in self.nodes if isinstance(node, Word))
        self.words.update("LL" for pair in pairwise(flats) if pair in (("ln", "L"), ("log", "L")))
        head = line.members[0].base if isinstance(line.members[0], tree.Power) else line.members[0]
        self.subject = head.flat if isinstance(head, Word) and line.signs else ""
        self.asked: dict[str, None] = {}
        self.is_random = self.differentiating = self.is_shaky = False
        super().__init__(spelled, self.model.i, self.model.n)

    def choose(self, question: str) -> bool:
        self.asked[question] = None
        return question in self.flipped

    def has(self, *kinds: type) -> bool:
        return any(isinstance(node, kinds) for node in self.nodes)

    @cached_property
    def signs(self) -> list[tree.Sign]:
        return [node for node in self.nodes if isinstance(node, tree.Sign)]

    @cached_property
    def bound(self) -> set[str]:
        """The letters that the line's sums run over. Some books let n run from 1 to N."""
        letters = {letter for sign in self.signs for letter in sign.index if letter.isalpha()}
        points = {node.below[-1:] for node in self.nodes if isinstance(node, Word) and not self.scope.is_unknown(node)}
        is_n = any(not sign.index for sign in self.signs) and points - {""} == {"n"} and not self.has(tree.Dots)
        return letters | {"n"} if is_n else letters

    def point(self, letter: str) -> Expr:
        if not letter:
            return S.Zero
        return self.count if letter in "nNm" and letter not in self.bound else Symbol(letter, integer=True)

    def lower(self, node: Node) -> Expr:
        if node is self.line.members[0] and len(self.line.members) > 1 and self.names_loss(node):
            return self.glossary.loss
        if isinstance(node, tree.Number) and "," in node.text:  # 11,500
            return numeral(node.text.replace(",", "." if self.choose("decimal-comma") else ""))
        return super().lower(node)

    def names_loss(self, node: Node) -> bool:
        """Any letter may name the loss, even one that has another use: R², R(a, b), e, f."""
        head, *rest = (factor for _, factor in factors_of(node))
        is_squared = isinstance(head, tree.Power) and head.exponent == tree.Number(0, "2")
        head = head.base if isinstance(head, tree.Power) and is_squared else head
        word, groups = (head.word, [head.group, *rest]) if isinstance(head, tree.Call) else (head, rest)
        if (
            not isinstance(word, Word)
            or word.flat not in _OTHER_LOSS_NAMES
            or word != Word(0, word.stem, "", word.below)
        ):
            return False
        if self.scope.is_letter(word) or (word.flat, "") in self.scope.own or (word.flat in "ES" and not is_squared):
            return False
        if groups:
            items = [item for group in groups for item in getattr(group, "items", (group,))]
            return (
                isinstance(groups[0], tree.Group)
                and (len(items) > 1 or word.flat in "fRF")
                and all(map(self.scope.is_unknown, items))
            )
        if word.flat in ("χ", "D"):
            return is_squared
        return (self.differentiating and word.stem in "RFM") or (
            not (is_squared and word.flat == "s") and self.choose("any-letter")
        )

    def word(self, word: Word) -> Expr:
        if word.flat in self.bound and not word.accent and not self.scope.is_letter(word):
            return self.point(word.flat)
        meaning = self.scope.meaning(word)
        if meaning is None and any(word == sign.last for sign in self.signs):
            return self.count
        if meaning is None or ((value := meaning(self)).has(Array) and not self.model.is_matrix):
            raise self.unknown(word)
        is_numbered = value.is_Indexed and value.indices[0].is_Integer and not (word.below or word.above)
        if is_numbered and f"{word.stem[:-1]}1" not in self.words and (self.signs or "sum" in self.words):
            return power(value.base[self.index], value.indices[0])  # Σx² pasted as Σx2
        return value

    def power(self, node: tree.Power) -> Expr:
        """A name that stands for a root, squared, has a value even where the root has none."""
        value = super().power(node)
        is_root_squared = isinstance(node.base, Word) and value.is_Pow and value.exp == 2 and value.base.is_Pow
        return value.base.base if is_root_squared and value.base.exp == S.Half else value

    def unknown(self, word: Word) -> UnknownName:
        names = ", ".join(thing.name for thing in (*self.model.params, *self.problem.columns))
        reason = f"{name_for(word)} is not a name of this model, which has {names}, nor a usual one."
        return UnknownName(*self.error(reason, word).args)

    def is_euler(self, base: Node, exponent: Expr) -> bool:
        """e² is a squared residual, and any other power of e is the exponential function."""
        is_square = exponent.is_Integer and exponent > 1
        return base == Word(0, "e") and not self.scope.is_letter(Word(0, "e")) and not is_square

    def function_of(self, word: Word) -> str:
        return "" if self.scope.is_letter(word) else super().function_of(word)

    def special(self, node: Node) -> Expr:
        match node:
            case tree.Marked(mark=mark) if mark == BAR and not self.model.is_matrix:
                return self.lexicon.mean(self.lower(node.operand), self)
            case tree.Marked(mark=mark) if mark == HAT and self.lower(node.operand) == self.model.response:
                return self.glossary.fitted
            case tree.Sign() | tree.Derivative():
                raise self.error("This sign has nothing to apply to.", node)
            case tree.Group(items=()):
                raise self.error("These brackets are empty.", node)
        raise self.error("This cannot be read as part of a formula.", node)

    def items(self, factors: tuple[Factor, ...]) -> list[Item | Prefix]:
        mended = list(factors)
        for k in reversed(range(1, len(factors))):
            (before_operator, before), (operator, node) = factors[k - 1 : k + 1]
            after = mended[k + 1][0] if k + 1 < len(mended) else None
            if isinstance(node, tree.Number) and operator == "" and not isinstance(before, tree.Sign):
                if node.text == "2" and isinstance(before, tree.Group) and (after != "" or self.choose("lost-square")):
                    mended[k - 1 : k + 1] = [(before_operator, tree.Power(before.at, before, node))]
                self.is_shaky |= not isinstance(before, tree.Fraction | tree.Derivative)
            elif before == Word(0, "σ") and isinstance(node, tree.Group) and self.choose("sigma-for-sum"):
                mended[k - 1 : k + 1] = [(before_operator, tree.Call(before.at, Word(before.at, "sum"), node))]
            elif operator == "" and (call := _response_at(before, node)) and self.choose("y-of-x"):
                mended[k - 1 : k + 1] = [(before_operator, call)]
            elif node == Word(0, "x") and operator == after == " " and not self.signs and self.choose("x-for-times"):
                mended[k : k + 2] = [("*", mended[k + 1][1])]
        for (_, before), (operator, node) in pairwise(mended):
            is_tuple = isinstance(node, tree.Group) and len(node.items) > 1 and node.bracket == "("
            is_loss = any(
                getattr(each, "flat", "") in tuple("SQJEL") and self.scope.is_usual(each) for each in (before, node)
            )
            self.is_shaky |= operator in ("", " ") and (
                is_tuple or (is_loss and isinstance(before, Word) and not self.function_of(before))
            )
        return super().items(tuple(mended))


def _response_at(word: Node, group: Node) -> tree.Call | None:
    """y(xᵢ) as the value of the fitted curve, where it could also be a product."""
    if not (isinstance(word, Word) and word in (Word(0, "y"), Word(0, "Y")) and isinstance(group, tree.Group)):
        return None
    is_place = [(getattr(item, "stem", "")[:1].lower(), getattr(item, "accent", "")) for item in group.items]
    return tree.Call(word.at, word, group) if is_place == [("x", "")] else None
