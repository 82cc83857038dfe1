"""The laws that a proof may use in one problem: the meanings of the names, and the lemmas of a first course.

The lemmas are stated here from the model's own terms and weights. Their proofs are found like any other.
"""

from collections.abc import Iterable
from typing import Any

from sympy import Derivative, Expr, Sum

from symreg.algebra.equality import Facts, proves
from symreg.algebra.layout import factors_of, sum_of
from symreg.algebra.trees import at_indexes, free, replaced
from symreg.algebra.written import chain, is_fraction, minus, negative, partial, plus
from symreg.proving.fingerprints import fingerprint
from symreg.proving.laws import CENTRING, FAR_FETCHED, NAMING, ROUTINE, Ground, Law, Lemma, Line, Reason
from symreg.proving.passages import Passage
from symreg.proving.shapes import product, swept_throughout
from symreg.proving.sums import split
from symreg.regression.objective import objective
from symreg.regression.sampling import InverseEntry, Sampling

CHAIN_RULE = Reason("chain_rule")


class Library:
    """Lemmas are entered in the order in which they build on one another."""

    def __init__(self, sampling: Sampling, mentioned: frozenset[Expr]) -> None:
        self.sampling, self.glossary, self.mentioned = sampling, sampling.glossary, mentioned
        self.problem, self.model = sampling.problem, sampling.model
        self.laws: list[Law] = []
        self.lemmas: list[Lemma] = []
        self.brackets: list[Expr] = []
        self.outside_brackets: set[object] = set()
        self.outside_moments: set[object] = {"observed", "observed in full", CENTRING, "fitted"}
        self.outside_sums: set[object] = set()
        self.normal_equations: dict[Ground, tuple[Expr, Expr, Expr]] = {}
        self.means: dict[Expr, Expr] = {}

    @property
    def mentioned_points(self) -> set[Expr]:
        return {name for part in self.mentioned for name in free(part) if name.is_integer and not name.is_positive}

    def given(self, left: Expr, right: Expr | int, reason: Ground, move: object = ROUTINE) -> None:
        """A law that needs no proof of its own. With `move=None` it is a move by itself.

        The value of Σc·u is also entered as that of Σu, which is what a split sum leaves.
        """
        left, right = swept_throughout(left), swept_throughout(plus(right))
        if fingerprint(left) != fingerprint(right) or move in self.outside_brackets:
            self.laws.append(Law(left, right, reason, len(self.laws) if move is None else move))
        if isinstance(left, Sum) and move == ROUTINE and (apart := split(left, _always)) is not None and apart != left:
            *constants, last = sorted(factors_of(apart), key=lambda factor: isinstance(factor, Sum))
            if isinstance(last, Sum):
                self.laws.append(Law(last, product(right, *(1 / c for c in constants)), reason, move))

    def lemma(self, left: Expr, right: Expr | int, move: object = ROUTINE, **details: Any) -> Lemma:
        lemma = Lemma(swept_throughout(left), swept_throughout(plus(right)), len(self.lemmas), **details)
        self.lemmas.append(lemma)
        self.given(left, right, lemma, move)
        return lemma

    def enter_derivative(self, param: Expr, with_residuals: Expr, penalty: Expr) -> None:
        """Each derivative of the loss is a multiple of a sum of residuals, such as Σxᵢeᵢ."""
        slope = product(*self._chain_factor.as_ordered_factors(), with_residuals)
        definitions, loss = self.glossary.definitions, objective(self.problem)
        for name in self.mentioned:
            if (
                isinstance(name, Derivative)
                and name.variables == (param,)
                and proves(name.expr, loss, Facts(definitions))
            ):
                self.given(name, plus(slope, penalty), CHAIN_RULE)

    def enter_normal_equation(self, param: Expr, left: Expr, right: Expr) -> Reason:
        kind = "normal_equation" if self.problem.kind == "linear" else "stationary"
        reason = Reason(kind, {"param": param, "equation": chain(left, right)}, at_optimum=True)
        self.given(left, right, reason)
        self.normal_equations[reason] = param, left, right
        return reason

    def why(self, normal_equation: Ground) -> Passage:
        """Where a normal equation comes from."""
        (param, left, right), problem = self.normal_equations[normal_equation], self.problem
        loss = self.glossary.sse if problem.loss.id == "sse" and problem.ridge is None else self.glossary.loss
        slope = product(*(1 / self._chain_factor).as_ordered_factors(), partial(loss, param))
        e = self.glossary.residual
        written_out = replaced(left, {e: minus(self.model.response, self.sampling.with_means(self.model.prediction))})
        lines = [
            Line(written_out, (Reason("definition", {"name": e}),)),
            Line(sum_of([right, slope]), (CHAIN_RULE,)),
            Line(right, (Reason("optimum", at_optimum=True),)),
        ]
        return Passage(left, lines)

    @property
    def _chain_factor(self) -> Expr:
        return -self.problem.scale * (1 if self.problem.loss.logistic else 2)

    def total(self, *factors: Expr | int) -> Expr:
        """Σ of the product, with the weights."""
        return self.glossary.total(product(self.problem.weight, *factors))

    def lemma_for(self, left: Expr, right: Expr) -> tuple[Lemma | None, bool]:
        """The lemma that says the same as a claim, if there is one, and whether it has the same sides."""
        sides = {fingerprint(left), fingerprint(right)}
        gaps = {fingerprint(minus(left, right)), fingerprint(minus(right, left))}
        alike = [lemma for lemma in self.lemmas if fingerprint(minus(lemma.left, lemma.right)) in gaps]
        same = [lemma for lemma in alike if fingerprint(lemma.left) in sides]
        return next(iter(same or alike), None), bool(same)

    def meaning(self, name: Expr) -> Expr:
        """The definition, with means by their names."""
        definitions = self.glossary.definitions
        if name.is_Indexed and len(name.indices) > 1:
            general = next(key for key in definitions if key.is_Indexed and key.base == name.base)
            return swept_throughout(at_indexes(definitions[general], general.indices, name.indices))
        return replaced(definitions[name], {meaning: mean for meaning, mean in self.means.items() if mean != name})

    def laws_of_entry(self, entry: Expr) -> list[Law]:
        """For a name with two indexes, such as hᵢⱼ."""
        if not any(name.is_Indexed and name.base == entry.base for name in self.glossary.definitions):
            return []
        return [Law(entry, self.meaning(entry), Reason("definition", {"name": entry}), entry.base)]

    def enter_means(self) -> None:
        """Σx = n x̄, and so the deviations add up to 0."""
        for name, meaning in self.glossary.definitions.items():
            if self.model.is_matrix or not (is_fraction(meaning) and isinstance(whole := meaning.args[0], Sum)):
                continue
            count = meaning.args[1].base
            if count not in (self.model.n, self.sampling.total_weight) or whole.limits[0][0] != self.model.i:
                continue
            self.means[meaning] = name
            weights = () if count == self.model.n else (self.problem.weight,)
            values = product(*whole.function.args[1:]) if weights and whole.function.is_Mul else whole.function
            self.outside_sums.add(name)
            reason = Reason("mean", {"equation": chain(whole, product(count, name))})
            self.given(whole, product(count, name), reason, NAMING)
            self.brackets.append(deviation := minus(values, name))
            self.lemma(self.glossary.total(*weights, deviation), 0)
            self.outside_brackets.add(CENTRING)
            self.given(values, plus(deviation, name), Reason("add_and_subtract"), CENTRING)

    def enter_names(self) -> None:
        """Each name may be written out, and what it stands for may be called by it. The claim's own names go first."""
        names: Iterable[Expr] = sorted(self.glossary.definitions, key=lambda name: name not in self.mentioned)
        for name in names:
            if isinstance(name, InverseEntry) or name == self.problem.weights or len(getattr(name, "indices", ())) > 1:
                continue
            meaning, reason = self.meaning(name), Reason("definition", {"name": name})
            if meaning in self.model.params:
                continue
            if meaning == minus(self.model.response, self.sampling.mean_response):
                self.given(name, meaning, Reason("model"), FAR_FETCHED)
                continue
            self.given(name, meaning, reason, name)
            if name in self.mentioned and name not in self.outside_sums:
                self.given(name, meaning, reason, "names")
            if isinstance(meaning, Sum) or self.model.is_matrix:
                self.given(meaning, name, reason, NAMING)
            elif meaning.is_Add or name == self.glossary.fitted:
                self.given(meaning, name, reason, ("name", name))
                self.given(negative(meaning), negative(name), reason, ("name", name))


def _always(_: Expr) -> bool:
    return True
