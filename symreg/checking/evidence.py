"""What speaks for a false link being its writer's slip, and not the reader's."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sympy import Derivative, Expr, Indexed, Pow, Product, S, Sum, Symbol, exp, log, sqrt

from symreg.algebra.layout import factors_of
from symreg.algebra.nodes import Array, Identity, Moment, Transposed
from symreg.algebra.special import Named
from symreg.algebra.trees import free, name_of, stem
from symreg.algebra.written import over, partial, plus, times
from symreg.checking.claim_values import is_zero, without_hats
from symreg.checking.context import Context
from symreg.checking.mistakes.edits import parts_of
from symreg.checking.mistakes.near_misses import FalseLink, is_name
from symreg.checking.mistakes.tags import OTHER, STRAY_INDEX
from symreg.checking.mistakes.variants import usual_name
from symreg.checking.omissions import omissions
from symreg.checking.verdict import Verdict
from symreg.model.losses import SQUARED_ERROR
from symreg.reading.assumed_names import Name
from symreg.reading.documents.segments import Mode
from symreg.reading.names.lexicon import lexicon_of
from symreg.reading.products import is_matrix, open_indexes

Sense = dict[Expr, Expr]
"""Another meaning for a name, under the one that it was given."""

_FEWEST_NAMES = 4
"""An equation with fewer, such as β = 0 or AᵀX = I, is more often a setting than a step."""
_MOST_WITNESSES = 6
_SPELLED_OUT = re.compile(r"(?:S_?|r_)[A-Za-z]{2,}|[A-Z]{3}|.+_(?i:O?LS|MLE?)")
"""Sxy, r_xy, RSS and β̂_OLS say what they are, as a single letter does not."""
_LOOSE = re.compile(r"∼|(?<!arg)(?<!arg )m(?:in|ax)")
"""A law is mostly an assumption, and many write min for argmin."""


@dataclass(frozen=True)
class Evidence:
    context: Context
    false: Verdict

    @cached_property
    def link(self) -> FalseLink:
        return FalseLink.of(self.false)

    @property
    def _sides(self) -> tuple[Expr, Expr]:
        return self.link.left, self.link.right

    # The names

    @cached_property
    def _names(self) -> list[Name]:
        return [name for name in self.link.claim.names if name.member in self._sides and name.source != "writer"]

    @cached_property
    def assumed(self) -> list[Name]:
        """Those whose meaning is only the usual one, and that have stood in no true line of this writer."""
        untried = (name for name in self._names if name.spelling not in self.context.established)
        return [name for name in untried if name.source == "custom" and not self._is_plain(name)]

    def _is_plain(self, name: Name) -> bool:
        """The count, a column in the other case, and an x₁ that was typed for xᵢ. Any other may be a predictor."""
        meaning, model = name.meaning, self.link.problem.model
        if meaning is None or meaning == model.n:
            return meaning is not None and name.spelling in "Nm"
        letter, _, place = name.spelling.partition("_")
        is_column = stem(meaning) in self.link.problem.columns and name_of(meaning).lower() == letter.lower()
        is_entry = place in ("1", "n") and isinstance(meaning, Indexed)
        return is_column and (not place or (is_entry and self.link.holds_with({meaning: stem(meaning)[model.i]})))

    @property
    def doubled_name(self) -> Name | None:
        """One of two letters that were both taken for the same column, as the x and y of two samples are, or for n."""
        letters: dict[Expr, str] = {}
        for name in self.link.claim.names:
            if name.meaning is None or self.link.has(name.meaning, *self.link.problem.model.params):
                continue
            is_count = name.meaning == self.link.problem.model.n
            things = {name.meaning} if is_count else self.link.columns_in(name.meaning)
            letter = unicodedata.normalize("NFD", name.spelling)[0].lower()
            if len(things) == 1 and letter in "xyzmn" and letters.setdefault(things.pop(), letter) != letter:
                return name
        return None

    @property
    def states_model(self) -> bool:
        """Whether it says what one response, or its mean, is made of."""
        left, right, model = self.link.left, self.link.right, self.link.problem.model
        is_response = self.link.columns_in(left) == {model.target} and not self.link.has(left, *model.params)
        is_one_point = not (self.context.formula.continues or left.has(Sum) or right.has(Sum))
        is_at_point = bool(open_indexes(left.args[0] if isinstance(left, Moment) else left)) or is_matrix(left)
        return self.context.has_prose and is_response and is_one_point and is_at_point

    @property
    def states_other_model(self) -> bool:
        """One with fewer unknowns than the problem's, with other functions, or with another kind of loss."""
        model, left = self.link.problem.model, self.link.left
        if self.context.has_prose and left == lexicon_of(self.link.problem).glossary.fitted:
            return self.false.mistake == "sigmoid-dropped"  # notes on logistic regression start from the line
        if self.context.has_prose and left in self._objectives and self.link.problem.has_link:
            return not (self.link.has(self.link.right, log, Product) or self.is_slip)
        unknowns = free(without_hats(self.link.claim, self.link.right)).intersection(model.params)
        own = model.prediction.atoms(log, exp, Pow)
        has_other_function = any(side.atoms(log, exp, Pow) - own - {model.response} for side in self._sides)
        return self.states_model and bool(unknowns) and (unknowns != set(model.params) or has_other_function)

    @property
    def _are_names_sure(self) -> bool:
        return all(_SPELLED_OUT.fullmatch(name.spelling) for name in self.assumed)

    @property
    def _has_only_tried_names(self) -> bool:
        return all(name.spelling in self.context.established for name in self._names)

    @property
    def holds_without_identity(self) -> bool:
        """Writers put an I beside every λ, whatever its size would have to be."""
        return self.link.holds_with({each: S.One for side in self._sides for each in side.atoms(Identity)})

    @property
    def holds_for_one_point(self) -> bool:
        """Whether it does with I(θ) as the information of one observation, as many books have it."""
        names = (name for side in self._sides for name in side.atoms(Named) if name.args[0] == Symbol("I"))
        return self.link.holds_with({name: over(name, self.link.problem.model.n) for name in names})

    @property
    def leaves_out_logarithm(self) -> bool:
        """Whether it gives the score as the derivative of the likelihood, as many do who have just taken logarithms."""
        left, problem = self.link.left, self.link.problem
        if not (isinstance(left, Derivative) and problem.model.distribution) or is_zero(self.link.right):
            return False
        return self.link.holds_with({left: partial(lexicon_of(problem).glossary.log_likelihood, *left.variables)})

    @property
    def open_name(self) -> Name | None:
        """One that would make the link true in another sense, and leave the writer's true lines true."""
        for name in self._names:
            if any(self.link.holds_with(sense) and self._suits(name, sense) for sense in self._senses(name)):
                return name
        return None

    def _suits(self, name: Name, sense: Sense) -> bool:
        witnesses = self.context.established.get(name.spelling, ())[:_MOST_WITNESSES]
        links = (FalseLink(claim, pair.left, pair.right, pair.problem) for claim, pair in witnesses)
        return all(link.holds_with(sense) for link in links)

    def _senses(self, name: Name) -> Iterator[Sense]:
        """Transposed; or, where books differ, with another factor, or as another quantity of the model."""
        meaning, n = name.meaning, self.link.problem.model.n
        if isinstance(meaning, Array) and name.spelling not in self.context.established:
            yield {meaning: Transposed(meaning)}
        if name.source == "custom" and meaning in (None, *self._objectives):
            yield from (
                {old: new} for old in self._objectives if name.member.has(old) for new in self._other_objectives
            )
        elif meaning is not None and name in self.assumed:
            divisors = [each**sign for each in (n, n - 1, n / (n - 1)) for sign in (1, -1)]
            yield from ({meaning: times(scale, meaning)} for each in divisors for scale in (each, sqrt(each)))
            yield from ({meaning: other} for other in self.link.names if self.context.has_prose and is_name(meaning))

    @cached_property
    def _objectives(self) -> tuple[Expr, ...]:
        """The loss; and where the model states a distribution, the likelihood and its logarithm."""
        glossary, has_law = lexicon_of(self.link.problem).glossary, self.link.problem.model.distribution is not None
        return tuple(
            dict.fromkeys((glossary.loss, *((glossary.likelihood, glossary.log_likelihood) if has_law else ())))
        )

    @property
    def _other_objectives(self) -> Iterator[Expr]:
        """No one maximises a negative sum of squares. Without words, nothing says that the scale is another."""
        signs = (1,) if self.link.problem.loss.point == SQUARED_ERROR else (1, -1)
        scales = self._scales if self.context.has_prose else [S.One]
        return (times(sign, scale, each) for each in self._objectives for sign in signs for scale in scales)

    @property
    def _scales(self) -> list[Expr]:
        n = self.link.problem.model.n
        return [2**a * n**b for a in (S.Zero, S.NegativeOne, S.One) for b in (0, -1, 1)]

    @property
    def restates_loss(self) -> bool:
        """Whether it gives the loss another ½ or 1/n, as words may well have announced."""
        loss = self._objectives[0]
        senses = ({loss: times(scale, loss)} for scale in self._scales)
        return self.context.has_prose and self.link.left == loss and any(map(self.link.holds_with, senses))

    # The link

    @cached_property
    def is_slip(self) -> bool:
        """Whether a sign, a number, a power or a Σ mends it, which no misreading of a name would bring about."""
        if self._is_setting or self._is_remark or len(self._ill_sized) > 1:
            return False
        is_known = self.false.mistake not in (OTHER, STRAY_INDEX)
        return is_known or self._has_lost_sum or any(link.is_slip for link in self._as_meant)

    @property
    def is_enough(self) -> bool:
        """A slip; or an oversight; or, if the reading is sure, any false step or result."""
        if self.is_slip:
            return True
        if (
            self._is_remark
            or self.states_model
            or (self.context.has_prose and _LOOSE.search(self.context.sentence.formula))
        ):
            return False
        if self._ill_sized and self.context.has_prose:  # which is what most misreadings of matrices look like
            is_understood = len(self._ill_sized) == 1 and not self.assumed
            return is_understood and self._is_step and (self.link.is_oversight or self._has_only_tried_names)
        if not self.context.has_prose and self._are_names_sure:  # no words can have set a condition
            return True
        if self.context.may_have_condition:
            return False
        if self._is_setting or not self._are_names_sure:  # a misread word is a factor too many, as an oversight is
            return False
        is_far_off = bool(self.context.established) and self._is_whole and (self._is_step or self._is_result)
        return is_far_off or self.link.is_oversight

    @property
    def _as_meant(self) -> Iterator[FalseLink]:
        """The link; and for a statement of the loss, the same with the factor or the terms that are the writer's."""
        link, problem = self.link, self.link.problem
        yield link.false_entry
        if link.left not in self._objectives:
            return
        rest = [factor for factor in factors_of(link.right) if not free(factor) <= {problem.model.n}]
        if rest and (unscaled := times(problem.scale, *rest)) != link.right:
            yield link.with_right(unscaled)
        if problem.model.distribution is not None:
            yield from (link.with_right(plus(link.right, each)) for each in [*omissions(problem.anywhere)][:2])

    @cached_property
    def _ill_sized(self) -> list[Expr]:
        return [side for side in self._sides if side.has(Array) and not self.link.has_values(side)]

    @property
    def _has_lost_sum(self) -> bool:
        """Only where the line is otherwise about all the points, and the index was typed or a gradient has its 1/n."""
        link, n = self.link, self.link.problem.model.n
        strays = [side for side in self._sides if open_indexes(side)]
        if len(strays) != 1 or not (strays[0].has(Sum, n) or link.left in self._objectives or self._is_for_unknown):
            return False
        is_meant = self._has_typed_index(strays[0]) or (self._is_slope and strays[0].has(n))
        return is_meant and link.mended(link.with_sum) is not None

    def _has_typed_index(self, side: Expr) -> bool:
        names = (name for name in self.link.claim.names if name.member == side and name.meaning is not None)
        return all(name.has_index for name in names if open_indexes(name.meaning or S.One))

    @property
    def _is_setting(self) -> bool:
        """b = 0 and a = ȳ."""
        return all(is_name(side) or side in self.link.names or not free(side) for side in self._sides)

    @property
    def _is_remark(self) -> bool:
        """R² = 1 and AᵀA = A, in running text, say what can happen more often than what must."""
        is_in_text = self.context.has_prose and self.context.formula.mode == Mode.INLINE
        is_about_result = any(side.has(Derivative, Moment, *self.link.problem.model.params) for side in self._sides)
        is_brief = not free(self.link.right) or (self._name_count < _FEWEST_NAMES and not self.link.right.has(Sum))
        return is_in_text and is_brief and not is_about_result and not self.context.formula.continues

    @property
    def _name_count(self) -> int:
        return sum(is_name(part) for side in self._sides for part in parts_of(side))

    @property
    def _is_whole(self) -> bool:
        """A formula that was cut short lacks the data, and one with a misread sign is of another kind."""
        left, right = self._sides
        if is_zero(left) or is_zero(right):
            return True
        has_data = self.link.has_data(right) or not self.link.has_data(left)
        is_before_sum = self._is_slope and right.has(Sum) and self._has_typed_index(right)
        is_of_one_kind = bool(open_indexes(left)) == bool(open_indexes(right)) or is_before_sum
        return has_data and is_of_one_kind and not right.has(*self._objectives)

    @property
    def _is_slope(self) -> bool:
        return isinstance(usual_name(self.link.claim, self.link.left), Derivative)

    @property
    def _is_for_unknown(self) -> bool:
        return usual_name(self.link.claim, self.link.left) in self.link.problem.model.params

    @property
    def _is_result(self) -> bool:
        """Whether it gives a formula for an unknown, a derivative of the loss or a moment."""
        is_named = self._is_for_unknown or self._is_slope or isinstance(self.link.left, Moment)
        return is_named and bool(free(self.link.right))

    @property
    def _is_step(self) -> bool:
        is_long = self._name_count >= _FEWEST_NAMES
        return is_long and not any(not free(side) and not is_zero(side) for side in self._sides)
