"""Reads E, Var and Cov: of columns of data they are sample statistics, and else moments over the model's errors."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from sympy import Expr, S

from symreg.algebra.nodes import Covariance, Expectation, Variance
from symreg.algebra.written import minus, over, power, times
from symreg.notation.names import HAT
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Call, Factor, Node, Word, unwrapped
from symreg.regression.reading.calls import Calls
from symreg.regression.reading.elementary import function_name
from symreg.regression.reading.products import Item, Prefix
from symreg.regression.reading.scope import OPERATORS

_SPREADS = ("se", "sd", "std", "s", "σ")


class Operators(Calls):
    """`met_randomness` is set by a moment over the model's errors: the line must then be read again."""

    met_randomness = bare_is_estimate = False

    def word(self, word: Word) -> Expr:
        if self.bare_is_estimate and not word.primes and self.scope.is_unknown(word):
            word = replace(word, accent=HAT)
        return super().word(word)

    def items(self, factors: tuple[Factor, ...]) -> list[Item | Prefix]:
        """σ²{b₁} is the variance of b₁, and s²{b₁} its estimate."""
        for k, ((operator, node), (_, group)) in enumerate(pairwise(factors)):
            is_spread = isinstance(node, tree.Power) and node.base in (Word(0, "σ"), Word(0, "s"))
            if is_spread and isinstance(node, tree.Power) and isinstance(group, tree.Group) and self.is_estimate(group):
                call = Call(node.at, Word(node.at, getattr(node.base, "stem", "")), group)
                return self.items((*factors[:k], (operator, replace(node, base=call)), *factors[k + 2 :]))
        return super().items(factors)

    def is_estimate(self, group: tree.Group) -> bool:
        return len(group.items) == 1 and self.scope.is_unknown(group.items[0]) and not self.problem.loss.logistic

    def call(self, node: Call) -> Expr:
        word, name = node.word, function_name(node.word.flat)
        if (
            (word.flat, word.accent) in self.scope.own
            or self.scope.is_letter(word)
            or word.primes
            or not node.group.items
        ):
            return super().call(node)
        if name in (*_SPREADS, "bias") and word.flat != "S" and self.is_estimate(node.group):
            return self.of_estimate(node, name)
        if name not in OPERATORS or word.flat in ("e", "v") or "." in word.stem or self.is_loss_call(node):
            return super().call(node)
        if not node.group.given and self.is_sample_statistic:
            if name == "e":
                return self.lexicon.statistics(0).mean(self.lower(node.group.items[0]))
            return self.statistic(replace(node, word=Word(node.at, OPERATORS[name])))
        return self.moment(node, OPERATORS[name])

    def is_loss_call(self, node: Call) -> bool:
        """E(m, c) is the loss, and E(β̂₁) an expectation."""
        first, *others = items = node.group.items
        if node.word.flat != "E" or node.group.bracket != "(" or not all(map(self.scope.is_unknown, items)):
            return False
        word = unwrapped(first)
        is_whole = isinstance(word, Word) and (len(self.model.params) == 1 or self.scope.meaning(word) is None)
        has_response = bool(self.words.keys() & {"y", "Y", "yi", "Yi", "yn", "e", "ei", "tn"})
        return bool(others or self.differentiating or (is_whole and not getattr(word, "accent", "") and has_response))

    def moment(self, node: Call, name: str) -> Expr:
        """With no hat anywhere, an unknown inside the operator is the estimate."""
        unknowns = (word for word in self.nodes if isinstance(word, Word) and self.scope.is_unknown(word))
        outer, self.met_randomness = self.bare_is_estimate, True
        self.bare_is_estimate = not any(word.accent or not self.scope.is_letter(word) for word in unknowns)
        values = [self.lower(item) for item in node.group.items]
        self.bare_is_estimate = outer
        if node.word.accent == HAT and name == "Var" and self.is_estimate(node.group):
            return power(self.of_estimate(node, "s"), 2)
        match name, *values:
            case "E", value:
                return Expectation(value)
            case "Var" | "Cov", value:
                return Variance(value)
            case "Cov", left, right:
                return Covariance(left, right)
            case "Corr", left, right:
                return over(Covariance(left, right), power(times(Variance(left), Variance(right)), S.Half))
        raise self.error(f"{name} cannot take {len(values)} argument(s).", node)

    def of_estimate(self, node: Call, name: str) -> Expr:
        """The bias or the standard error. Beside σ, that is the true one and not its estimate."""
        estimate = self.lower(replace(unwrapped(node.group.items[0]), accent=HAT))  # type: ignore[call-arg]
        param = self.glossary.definitions.get(estimate)
        if param not in self.model.params or (
            name != "bias" and (self.problem.kind != "linear" or self.model.is_matrix)
        ):
            raise self.error("This is known only for one coefficient of a linear model.", node)
        if name != "bias" and (name == "s" or "σ" not in self.words):
            return self.lexicon.standard_error(param)
        self.met_randomness = True
        true = self.lexicon.sampling.true_value(param)
        return minus(Expectation(estimate), true) if name == "bias" else power(Variance(estimate), S.Half)

    @cached_property
    def is_sample_statistic(self) -> bool:
        """Whether every E, Var and Cov in the line is of whole columns, with no σ or true error in sight."""
        calls = [n for n in self.nodes if isinstance(n, Call) and function_name(n.word.flat) in OPERATORS]
        arguments = [item for call in calls for item in call.group.items if not isinstance(item, tree.Relation)]
        parts = [node for item in arguments for node in item.walk()]
        if self.model.is_matrix or any(word[0] in "σεu" and word[1:] in ("", "i", "j") for word in self.words):
            return False
        columns = [(node, value) for node in parts if (value := self.column(node)) is not None]
        are_varying = all(any(self.column(node) is not None for node in item.walk()) for item in arguments)
        if not are_varying or any(getattr(node, "flat", "") == "sum" or isinstance(node, tree.Sign) for node in parts):
            return False
        if all(self.is_whole_column(*column) for column in columns) and any(call.word.flat != "E" for call in calls):
            return True
        are_data = all(value.base in self.problem.columns and value.indices == (self.index,) for _, value in columns)
        has_predictor = any(value.base in self.model.predictors for _, value in columns)
        return has_predictor and are_data and not any(map(self.scope.is_unknown, parts))

    def column(self, node: Node) -> Expr | None:
        meaning = self.scope.meaning(node) if isinstance(node, Word) else None
        return value if meaning and (value := meaning(self)).is_Indexed else None
