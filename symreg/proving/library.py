"""The laws that a proof may use in one problem: the meanings of the names, and the lemmas of a first course.

The lemmas are stated here from the model's own terms and weights. Their proofs are found like any other.
"""

from collections.abc import Iterable

from sympy import Expr, Sum

from symreg.algebra.trees import at_indexes, replaced
from symreg.algebra.written import is_fraction, minus, negative, plus
from symreg.proving.fingerprints import fingerprint
from symreg.proving.laws import NAMING, ROUTINE, Ground, Law, Lemma, Reason
from symreg.proving.shapes import product, swept_throughout
from symreg.regression.sampling import InverseEntry, Sampling


class Library:
    """Lemmas are entered in the order in which they build on one another."""

    def __init__(self, sampling: Sampling, mentioned: frozenset[Expr]) -> None:
        self.sampling, self.glossary, self.mentioned = sampling, sampling.glossary, mentioned
        self.problem, self.model = sampling.problem, sampling.model
        self.laws: list[Law] = []
        self.lemmas: list[Lemma] = []
        self.brackets: list[Expr] = []
        self.outside_brackets: set[object] = set()
        self.means: dict[Expr, Expr] = {}

    def given(self, left: Expr, right: Expr | int, reason: Ground, move: object = ROUTINE) -> None:
        """A law that needs no proof of its own. With `move=None` it is a move by itself."""
        left, right = swept_throughout(left), swept_throughout(plus(right))
        if fingerprint(left) != fingerprint(right) or move in self.outside_brackets:
            self.laws.append(Law(left, right, reason, len(self.laws) if move is None else move))

    def lemma(self, left: Expr, right: Expr | int, move: object = ROUTINE, source: Reason | None = None) -> Lemma:
        lemma = Lemma(swept_throughout(left), swept_throughout(plus(right)), len(self.lemmas), source)
        self.lemmas.append(lemma)
        self.given(left, right, lemma, move)
        return lemma

    def total(self, *factors: Expr | int) -> Expr:
        """Σ of the product, with the weights."""
        return self.glossary.total(product(self.problem.weight, *factors))

    def rank_of(self, left: Expr, right: Expr) -> int:
        """A claim that is one of the lemmas, however it is arranged, is proved from those before it."""
        marks = {fingerprint(minus(left, right)), fingerprint(minus(right, left))}
        same = (lemma.rank for lemma in self.lemmas if fingerprint(minus(lemma.left, lemma.right)) in marks)
        return next(same, len(self.lemmas))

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
            reason = Reason("definition", {"name": name})
            self.given(whole, product(count, name), reason, NAMING)
            self.brackets.append(deviation := minus(values, name))
            self.lemma(self.glossary.total(*weights, deviation), 0)
            self.outside_brackets.add("centre")
            self.given(values, plus(deviation, name), Reason("add_and_subtract"), "centre")

    def enter_names(self) -> None:
        """Each name may be written out, and what it stands for may be called by it. The claim's own names go first."""
        names: Iterable[Expr] = sorted(self.glossary.definitions, key=lambda name: name not in self.mentioned)
        for name in names:
            if isinstance(name, InverseEntry) or name == self.problem.weights or len(getattr(name, "indices", ())) > 1:
                continue
            meaning, reason = self.meaning(name), Reason("definition", {"name": name})
            if meaning in self.model.params:
                continue
            self.given(name, meaning, reason, name)
            self.given(name, meaning, reason, "names" if name in self.mentioned else name)
            if isinstance(meaning, Sum) or self.model.is_matrix:
                self.given(meaning, name, reason, NAMING)
            elif meaning.is_Add or name == self.glossary.fitted:
                self.given(meaning, name, reason, ("name", name))
                self.given(negative(meaning), negative(name), reason, ("name", name))
