"""The names in force, as the parser needs to know them: what is a name, and what takes arguments."""

from dataclasses import replace
from functools import cached_property

from sympy import Expr, IndexedBase

from symreg.algebra.nodes import Array
from symreg.notation.names import HAT
from symreg.notation.reading.spellings import CELLS
from symreg.notation.reading.tree import Call, Group, Node, Number, Relation, Word, unwrapped
from symreg.notation.reading.words import DIFFERENTIALS
from symreg.regression.reading.elementary import ELEMENTARY, function_name
from symreg.regression.reading.lowering import POWERS
from symreg.regression.reading.names.meanings import ITERATION, Meanings
from symreg.regression.reading.names.setting import Setting
from symreg.regression.reading.names.statistics import statistic_named

OPERATORS = {"e": "E", "expectation": "E", "corr": "Corr", "cor": "Corr", "cov": "Cov", "covariance": "Cov"}
OPERATORS |= dict.fromkeys(("v", "var", "variance"), "Var")
SIGMOIDS = ("σ", "g", "φ", "s", "S", "f", "h", "Λ", "sig")
_VECTORS = ("β", "θ", "w", "Θ", "W")
_OTHER_FUNCTIONS = (
    "t transpose inv pinv solve matmul tr trace det diag lstsq multiply subtract divide add eye identity mmult "
    "minverse arg min max argmin argmax bias diff derivative rational prod se"
)
_FUNCTIONS = frozenset({*ELEMENTARY, *POWERS, *OPERATORS, *_OTHER_FUNCTIONS.split()})


class Scope(Meanings):
    def knows(self, word: Word) -> bool:
        if self.meaning(word) is not None:
            return True
        if word.above and ITERATION.fullmatch(word.stem + word.above):
            return self.is_unknown(Word(0, word.stem))
        if word != Word(0, word.stem):
            return False
        is_stem = word.stem in self.lexicon.stems or word.stem in self._own_stems
        return is_stem or _is_function(word.stem) or word.stem[:-1] == CELLS

    def joins(self, word: Word) -> bool:
        """Only short, everyday names are written together with others: no name of the loss, and nothing rare."""
        if self.is_letter(word) or self.is_own(word) or word.accent or word.flat in self.lexicon.stems:
            return True
        if self.is_generic and len(word.flat) == 1:
            return True
        if len(word.flat) > 1:
            return (word.flat, "") not in self.lexicon.usual or word.flat[0] in "bB" or word.flat.isupper()
        return word.flat in "nNmxXyYerpzσHIWPMtb"

    @cached_property
    def _own_stems(self) -> set[str]:
        names = (
            own.name.base if own.name.is_Indexed else own.name for own in (*self.own.values(), *self.textbook.values())
        )
        return {
            name.name.partition("_")[0] for name in names if name.is_Symbol or isinstance(name, IndexedBase | Array)
        }

    def is_function(self, word: Word) -> bool:
        return (_is_function(word.stem) and not word.below) or word.stem in ("σ", "E", "V", "P")

    def applies(self, word: Word, group: Group) -> bool:
        key, items = (word.flat, word.accent), group.items
        if word.flat in DIFFERENTIALS and key not in self.own:
            return False
        if key in self.own:
            return self.own[key].arguments is not None or len(items) > 1 or self._are_unknowns(items)
        if len(items) != 1 or group.given or isinstance(items[0], Relation):
            return True
        if key in self.lexicon.letters:
            is_point = isinstance(items[0], Number) or items[0] == Word(0, "i")
            is_ridge = self.problem.ridge is not None and self._lowered(items[0]) == self.problem.ridge
            return (is_point and self._varies(key) and group.bracket == "(") or (is_ridge and word.accent == HAT)
        if word.flat == "σ" and Word(0, "σ") in (
            factor for _, term in getattr(items[0], "terms", ()) for _, factor in term
        ):
            return False  # σ(1 − σ)
        if word.flat == "σ" or (word.flat in SIGMOIDS and self.problem.loss.logistic):
            return self.problem.kind != "linear" or bool(word.primes) or self._are_unknowns(items)
        if word.stem == "H" and not self.problem.model.is_matrix and isinstance(items[0], Word):
            return True
        if word.flat in ("E", "V") or (_is_function(word.stem) and not word.below):
            return True
        if self._are_unknowns(items):
            meaning = self._lowered(replace(word, primes=0))
            return (
                meaning is None
                or word.flat == "f"
                or not (meaning.is_Indexed or meaning == self.problem.model.n or word.accent)
            )
        is_fitted = self._lowered(word) == self.lexicon.glossary.fitted
        is_place = isinstance(items[0], Number | Word | Call) or word.stem in "fh"
        return (is_fitted and is_place and group.bracket == "(") or (word.primes > 0 and word.flat not in "XxyYe")

    def _lowered(self, node: Node) -> Expr | None:
        meaning = self.meaning(node) if isinstance(node, Word) else None
        return None if meaning is None else meaning(Setting())

    def _are_unknowns(self, items: tuple[Node, ...]) -> bool:
        return all(self.is_unknown(item) for item in items)

    def is_unknown(self, node: Node) -> bool:
        """Whether a node is an unknown, or the vector of all of them."""
        node = unwrapped(node)
        if not isinstance(node, Word):
            return False
        value, params = self._lowered(node), self.problem.model.params
        if value is None:
            return node.flat in _VECTORS or node.flat in self.lexicon.stems & {param.name[0] for param in params}
        return bool(self.lexicon.glossary.definitions.get(value, value) in params)


def _is_function(spelling: str) -> bool:
    is_named = function_name(spelling) in _FUNCTIONS or statistic_named(spelling) is not None
    return spelling in ("Pr", "t") or (is_named and len(spelling) > 1)
