"""The names in force at one place in a piece of work: the writer's own, the model's, the textbook's, the usual."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Self

from sympy import Expr, IndexedBase, S, Symbol

from symreg.algebra.nodes import Array
from symreg.algebra.trees import at_index
from symreg.algebra.written import negative
from symreg.algebra.written import partial as derivative
from symreg.notation.names import BAR, HAT
from symreg.notation.reading.tree import Node, Word
from symreg.notation.reading.words import flat_name, name_for
from symreg.regression.model import PARAMETER_COUNT
from symreg.regression.problem import Problem
from symreg.regression.reading.choices import Choice
from symreg.regression.reading.names.lexicon import Key, Lexicon, lexicon_of
from symreg.regression.reading.names.setting import Meaning, Setting
from symreg.regression.reading.names.subscripts import Subscripts
from symreg.regression.reading.products import is_matrix, open_indexes

_SLOPE_NAME = re.compile(r"(?:d[JLS]d|grad(?:ient)?|deriv)(.+)|(.+?)(?:grad(?:ient)?|deriv)")
ITERATION = re.compile(r"(.+?)(?:[tk](?:[-+]1)?|old|new)")
ASKED = Word(0, "?")
"""Stands for the thing that was asked for."""

_AT_A_POINT = "i"
_SLOPES = ("D", "S", "Q", "J", "E", "F", "f", "g", "SSE", "RSS")
"""With an unknown below it, each of these is a partial derivative of the loss."""
_POINT = re.compile(r"[ijklnNmthp]|[ijknNm][-+][0-9]|[0-9]+|new")
_UPPER_LIMIT = re.compile(r"Σ ?_\{[it] ?= ?1\} ?\^\{?([A-Za-z])")
_ARGUMENT = re.compile(r"\b[σsg]\(([tvq])\)")
_PER_POINT_ERRORS = ("E", "error", "Error", "err")


class FreeLetter(Symbol):  # type: ignore[misc]
    """d₁, d₂, …: any step away from the unknowns' values."""


class OwnName(Symbol):  # type: ignore[misc]
    """It looks like the usual name of the same spelling, and is another."""


@dataclass(frozen=True)
class Own:
    """A name that the writer has made. `arguments` are those it was defined with, as in L(ŷ, y)."""

    name: Expr
    arguments: tuple[Expr, ...] | None = None


@dataclass(frozen=True, eq=False)
class Meanings:
    """`definitions` holds the meanings of the names in `own` and `textbook`.

    Where it `is_generic`, a letter that means nothing else stands for any number, column or matrix.
    """

    problem: Problem
    own: Mapping[Key, Own] = field(default_factory=dict)
    textbook: Mapping[Key, Own] = field(default_factory=dict)
    definitions: Mapping[Expr, Expr] = field(default_factory=dict)
    unread: frozenset[Key] = frozenset()
    is_generic: bool = False

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_of(self.problem)

    @cached_property
    def subscripts(self) -> Subscripts:
        own = {name: own.name for (name, accent), own in self.own.items() if not accent and own.name.is_Indexed}
        return Subscripts(self.lexicon, self.lexicon.labels | own)

    def in_form(self, problem: Problem) -> Self:
        """For the same problem in matrices, or written out. Of the writer's names only those of the loss carry over."""
        loss = self.lexicon.glossary.loss
        own = {key: Own(lexicon_of(problem).glossary.loss) for key, own in self.own.items() if own.name == loss}
        asked = {key: own for key, own in self.own.items() if key[0] == ASKED.flat}
        return replace(
            self,
            problem=problem,
            own=asked | own,
            unread=self.unread.union(self.own.keys() - own.keys() - asked.keys()),
        )

    def without(self, word: Word) -> Self:
        """A scope in which a name has a meaning that could not be read."""
        keys = {(flat, word.accent) for flat in (word.flat, _without_index(word, "i").flat)}
        return replace(self, unread=self.unread | keys)

    def for_text(self, text: str) -> Self:
        """With the letters that a text explains by their use: the T of Σₜ₌₁ᵀ is n, and the t of σ(t) is z."""
        if self.problem.model.is_matrix:
            return self
        uses = {_UPPER_LIMIT: self.problem.model.n}
        uses |= {_ARGUMENT: self.lexicon.glossary.score} if self.problem.loss.logistic else {}
        found = ((set(use.findall(text)), meaning) for use, meaning in uses.items())
        own = {(letters.pop(), ""): Own(meaning) for letters, meaning in found if len(letters) == 1}
        return replace(self, own={key: name for key, name in own.items() if not self.whole(key)} | dict(self.own))

    def defining(self, word: Word, meaning: Expr, arguments: tuple[Expr, ...] | None = None) -> Self:
        """A scope in which `word` stands for `meaning`."""
        indexes, i = open_indexes(meaning), self.problem.model.i
        accent = word.accent
        if indexes:
            typed, word, meaning = word, _without_index(word, indexes[0].name), at_index(meaning, indexes[0], i)
            if typed != word and self.whole((word.flat, accent)) and not self._varies((word.flat, accent)):
                accent = _AT_A_POINT  # Eᵢ leaves E as it was
        name: Expr = OwnName(name_for(word))
        name = IndexedBase(name)[i] if indexes else name
        if is_matrix(meaning) or (meaning in self.lexicon.glossary.definitions and not arguments):
            name = meaning
        own = {**self.own, (word.flat, accent): Own(name, arguments)}
        return replace(self, own=own, definitions={**self.definitions, **({} if name is meaning else {name: meaning})})

    def is_letter(self, word: Word) -> bool:
        """Whether the word is one of the model's own, at any point."""
        return any(key in self.lexicon.letters for key in _keys(word))

    def is_own(self, word: Word) -> bool:
        return any(key in self.own or (key[0], _AT_A_POINT) in self.own for key in _keys(word))

    def is_usual(self, word: Node) -> bool:
        return isinstance(word, Word) and not (self.is_letter(word) or self.is_own(word))

    def whole(self, key: Key) -> Meaning | None:
        lexicon = self.lexicon
        if key in self.own or (key in self.textbook and key not in lexicon.letters):
            name = (self.own.get(key) or self.textbook[key]).name
            return lambda _: name
        found = (
            lexicon.letters.get(key)
            or lexicon.usual.get(key)
            or (self.subscripts.statistic(key[0]) if key[1] in HAT else None)
        )
        return found or (self._mean(key[0]) if key[1] == BAR else None)

    def _mean(self, flat: str) -> Meaning | None:
        """x̄, ē, x̄_w, and `xybar`."""
        lexicon, weights = self.lexicon, self.problem.weights
        is_weighted = weights is not None and len(flat) > 1 and flat[-1] in ("w", "W", weights.name)
        name = flat[:-1] if is_weighted else flat
        if self.problem.model.is_matrix:
            return None
        if name.endswith("2") and name not in lexicon.labels and name[:-1] in lexicon.labels:
            name = name[:-1] * 2
        if not name[0].isdigit() and (name, "") not in self.own and (columns := self.subscripts.columns_in(name)):
            values = columns[0] if len(columns) == 1 else columns[0] * columns[1]
            return lambda setting: lexicon.mean(values, setting, is_weighted)
        if self._varies((name, "")) and (meaning := self.whole((name, ""))):
            return lambda setting: lexicon.mean(meaning(setting), setting, is_weighted)
        return None

    def _varies(self, key: Key) -> bool:
        """Whether the name has a value at each point."""
        meaning = self.whole(key)
        return meaning is not None and key[1] != BAR and bool(meaning(Setting()).is_Indexed)

    @cached_property
    def meaning(self) -> Callable[[Word], Meaning | None]:
        """What a word means. A line asks about the same few words many times."""
        return lru_cache(maxsize=2048)(self._meaning)

    def _meaning(self, word: Word) -> Meaning | None:
        if word.primes or (word.flat, word.accent) in self.unread:
            return None
        found = None if word.above or self._is_product(word) else self.whole((word.flat, word.accent))
        if found := found or self._patterned(word):
            return found
        for key, point in _splits(word):
            if (word.below or word.above or key[0] not in "dδtlJL") and (found := self._at_point(key, point)):
                return found
        step = ITERATION.fullmatch(word.flat + word.above) if word.below or word.above else None
        if step and self._unknowns_named(step[1]):
            return self.whole((step[1], word.accent))
        return self._generic(word) if self.is_generic else None

    def _is_product(self, word: Word) -> bool:
        """cx is no covariance, and with a W of the writer's own, aW is no weighted estimate."""
        first, rest = word.stem[0], word.stem[1:]
        if word.below or (word.flat, word.accent) in self.own:
            return False
        has_columns = first in "cCMlL" and bool(self.subscripts.columns_in(rest))
        return has_columns or (bool(self._unknowns_named(first)) and (rest, "") in self.own)

    def _generic(self, word: Word) -> Meaning | None:
        if len(word.stem) > 1 or word.stem in "ijd∂" or word.above or word.below not in ("", "i", "j", "k"):
            return None
        name = name_for(Word(0, word.stem))
        if word.accent:
            mean = partial(self.lexicon.mean, IndexedBase(name)[self.problem.model.i])
            return mean if word.accent == BAR and not self.problem.model.is_matrix else None
        if self.problem.model.is_matrix:
            shape = PARAMETER_COUNT, PARAMETER_COUNT if word.stem.isupper() else 1
            return None if word.below else lambda _: Array(name, shape)
        return lambda setting: IndexedBase(name)[setting.point(word.below)] if word.below else Symbol(name)

    def _patterned(self, word: Word) -> Meaning | None:
        """Names that hold other names or indexes: S_m, grad_w, d₁, hᵢⱼ."""
        lexicon, named = self.lexicon, _SLOPE_NAME.fullmatch(word.flat)
        is_of_loss = word.stem in _SLOPES or self.own.get((word.stem, ""), Own(S.Zero)).name == lexicon.glossary.loss
        by = re.sub("[,⏞]", "", word.below) if is_of_loss else named[1] or named[2] if named else ""
        if params := self._unknowns_named(by):
            is_loss = by != word.below and is_of_loss  # E_(w,b) and E_ŵ only list their arguments
            return lambda _: lexicon.glossary.loss if is_loss else derivative(lexicon.glossary.loss, *params)
        if word.stem == "I" and re.fullmatch(r"[pkdD](?:[*x]?[pkdD]|\+1)|\d", word.below):
            return self.whole(("I", ""))
        if word.stem == "d" and word.below.isdigit() and not word.accent:
            return lambda _: FreeLetter(name_for(word))
        if (pair := re.fullmatch(r"[hH]([ijk])([ijk]?)", word.flat)) and word.below and self._has_leverage(word):
            return lambda s: lexicon.sampling.leverage(s.point(pair[1]), s.point(pair[2] or pair[1]))
        return None

    def _unknowns_named(self, below: str) -> list[Expr]:
        params = {flat_name(param.name): param for param in self.problem.model.params}
        halves = ([below], *([below[:k], below[k:]] for k in range(1, min(len(below), 8))))
        return next(([params[name] for name in names] for names in halves if set(names) <= params.keys()), [])

    def _has_leverage(self, word: Word) -> bool:
        is_own = (word.stem, "") in self.own or (word.stem, "") in self.lexicon.letters
        return self.problem.kind == "linear" and not (self.problem.model.is_matrix or is_own or word.accent)

    def _at_point(self, key: Key, point: str) -> Meaning | None:
        lexicon, model = self.lexicon, self.problem.model
        if key[1] == BAR:
            return self.whole(key) if point in ("i", "n") else None
        meaning = self.whole(key) if self._varies(key) else self._only_at_points(key) if point[0] in "ijkn" else None
        if meaning is None or (not point.isdigit() and model.is_matrix):
            return None
        if point in ("0", "new", "h", "p"):
            return lambda setting: lexicon.sampling.at_new_point(meaning(setting))
        if not _POINT.fullmatch(point):
            return None
        letter, shift = ("", point) if point.isdigit() else (point[0], point[1:])
        return lambda setting: at_index(meaning(setting), model.i, setting.point(letter) + int(shift or 0))

    def _only_at_points(self, key: Key) -> Meaning | None:
        """Names such as Eᵢ and rᵢ, which mean something else without their index."""
        lexicon, (name, accent) = self.lexicon, key
        if own := self.own.get((name, _AT_A_POINT)):
            return lambda _: own.name
        is_taken = key in lexicon.letters or (
            key in self.own and self.own[key].name not in lexicon.glossary.definitions
        )
        if accent or is_taken or self.problem.model.is_matrix:
            return None
        if name in _PER_POINT_ERRORS:
            return lexicon.point_error
        if name == "t":
            return self.whole(("y", ""))
        if name in ("r", "d", "δ"):
            return lexicon.usual["e", ""]
        if name == "loss":
            return lambda _: lexicon.losses.point_loss
        if name in ("L", "l", "ℓ", "J"):
            return lambda s: (
                negative(lexicon.losses.point_loss) if s.choose(Choice.POINT_SIGN) else lexicon.losses.point_loss
            )
        if name[0] in "xX" and name[1:] in ("0", "1") and len(self.problem.model.predictors) == 1:
            return self.whole(("x", "")) if name[1] == "1" else lambda _: S.One
        if name[0] in "xX" and name[1:] == "0":
            return lambda _: S.One
        if name == "k" and self.problem.kind == "linear" and len(lexicon.sampling.slopes) == 1:
            return partial(_weights_of_slope, lexicon)
        return None


def _splits(word: Word) -> Iterator[tuple[Key, str]]:
    """The ways to take a word apart into a name and a data point."""
    if word.above:
        yield (word.flat, word.accent), word.above
        return
    for length in range(1, min(5, len(word.flat))):
        name, point = word.flat[:-length], word.flat[-length:]
        is_plain = point in ("i", "j", "k") or point.isdigit() or (point == "n" and name in "xXyY")
        if _POINT.fullmatch(point) and (length <= len(word.below) or is_plain):
            yield (name, word.accent), point
    if found := re.fullmatch(r"([ijk]),?(\d+|(?<=,)[a-z]{3,})", word.below):
        yield (word.stem + found[2], word.accent), found[1]


@lru_cache(maxsize=2048)
def _keys(word: Word) -> tuple[Key, ...]:
    return (word.flat, word.accent), *(key for key, _ in _splits(word))


def _without_index(word: Word, index: str) -> Word:
    if word.above or word.below.endswith(index):
        return replace(word, below=word.below if word.above else word.below[:-1].rstrip(","), above="")
    return replace(word, stem=word.stem[:-1]) if len(word.stem) == 2 and word.stem.endswith(index) else word


def _weights_of_slope(lexicon: Lexicon, _: Setting) -> Expr:
    return lexicon.sampling.weights_of(*lexicon.sampling.slopes)
