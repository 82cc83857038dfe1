"""The sampling theory of a model that is written out: estimates as sums of the observations, and their moments."""

from functools import cached_property
from itertools import combinations_with_replacement

from sympy import Expr, S

from symreg.algebra.layout import sum_of, terms_of
from symreg.algebra.nodes import Covariance, Expectation, Variance
from symreg.algebra.trees import at_index, replaced
from symreg.algebra.written import chain, minus, over, plus, power
from symreg.proving.chance import covariance
from symreg.proving.laws import Reason
from symreg.proving.library import Library
from symreg.proving.optimum import MOST_PAIRED, squares_of_slopes
from symreg.proving.shapes import product
from symreg.regression.sampling import MOST_SLOPES, InverseEntry


def enter_assumptions(library: Library) -> None:
    sampling, y = library.sampling, library.model.response
    mean, variance = sampling.with_means(sampling.mean_response), sampling.error_variance
    moments = {Expectation(y): mean, Variance(y): variance}
    if not library.problem.loss.logistic:
        moments |= {Expectation(sampling.noise): S.Zero, Variance(sampling.noise): variance}
    for moment, value in moments.items():
        library.given(moment, value, Reason("assumption", {"equation": chain(moment, value)}))
    if sampling.noise in library.mentioned:
        library.given(y, plus(mean, sampling.noise), Reason("model"), None)


class Estimators:
    """With up to two slopes everything is in centred sums; with more, in the entries of (XᵀX)⁻¹."""

    def __init__(self, library: Library) -> None:
        self.library, self.sampling, self.problem = library, library.sampling, library.problem
        self.slopes, self.target = self.sampling.slopes, self.sampling.target
        self.is_small = len(self.slopes) <= MOST_SLOPES
        self.direct = list(self.slopes if self.is_small else self.problem.model.params)
        self.intercept = self.sampling.intercept if self.is_small else None
        self.is_ridge = self.problem.ridge is not None
        self.variance = power(self.sampling.sigma, 2)

    @cached_property
    def leverage(self) -> Expr:
        return self.sampling.leverage(self.problem.model.i, self.problem.model.i)

    @property
    def is_mentioned(self) -> bool:
        """Whether the claim has a name for points, such as kᵢ or hᵢᵢ, other than those of the fit."""
        glossary = self.library.glossary
        names = self.library.mentioned.intersection(glossary.definitions) - {glossary.fitted, glossary.residual}
        return any(name.is_Indexed for name in names)

    def enter_inverse(self) -> None:
        """The entries of (XᵀX)⁻¹ in centred sums, if the claim has them, as a standard error does."""
        if (
            self.is_small
            and not self.is_ridge
            and any(isinstance(n, InverseEntry) for n in self.library.glossary.definitions)
        ):
            for first, second in combinations_with_replacement([*filter(None, [self.intercept]), *self.slopes], 2):
                entry = self.sampling.inverse_entries[first, second]
                self.library.lemma(entry, self._spread(first, second), source=Reason("known"))

    def enter_weights(self) -> None:
        """b = Σkᵢyᵢ, and the sums of kᵢ."""
        library, sampling, total = self.library, self.sampling, self.library.glossary.total
        source = None if self.is_small else Reason("known" if self.is_ridge else "inverse")
        for param in self.direct:
            k = sampling.weights_of(param)
            for other, term in sampling.basis.items():
                library.lemma(total(product(k, term)), self._response(param, other), source=source)
            for other, column in self.slopes.items() if self.intercept is not None else ():
                if column.mean != 0:
                    library.lemma(total(k, column.deviation), self._response(param, other))
            library.lemma(param, total(k, self.target.values), "weights", source=source and Reason("matrix_solution"))
        for first, second in self._pairs():
            weights = product(sampling.weights_of(first), sampling.weights_of(second), power(self.problem.weight, -1))
            library.lemma(total(weights), self._spread(first, second), source=source)
        if not self.is_ridge:
            library.lemma(total(self.leverage), len(self.problem.model.params))

    def _pairs(self) -> list[tuple[Expr, Expr]]:
        """Of many unknowns, only those that the claim mentions."""
        params = [param for param in self.direct if len(self.slopes) <= MOST_PAIRED or param in self.library.mentioned]
        return list(combinations_with_replacement(params, 2))

    def _response(self, param: Expr, other: Expr) -> Expr:
        """How much of the true value of `other` there is in the mean of the estimate of `param`."""
        if not self.is_ridge or other not in self.slopes:
            return S(int(param == other))
        if not self.is_small:
            shrunk = product(-1, self.sampling.shrinkage, self.sampling.inverse_entries[param, other])
            return sum_of([S(int(param == other)), shrunk])
        return self.sampling.solved(param, [self.sampling.cross(c, self.slopes[other]) for c in self.slopes.values()])

    def _spread(self, first: Expr, second: Expr) -> Expr:
        """The covariance of two estimates, over σ²."""
        if not self.is_small:
            entries = self.sampling.inverse_entries
            return sum_of(product(self._response(first, p), entries[p, second]) for p in self.direct)
        if first == self.intercept:
            pairs = combinations_with_replacement(self.slopes.items(), 2)
            if second != first:
                return sum_of(product(-1, c.mean, self._spread(p, second)) for p, c in self.slopes.items())
            terms = (product(1 + (p != q), c.mean, d.mean, self._spread(p, q)) for (p, c), (q, d) in pairs)
            return sum_of([over(1, self.sampling.total_weight), *terms])
        inverse = {p: self.sampling.solved(second, [S(int(q == p)) for q in self.slopes]) for p in self.slopes}
        return sum_of(product(self._response(first, p), entry) for p, entry in inverse.items())

    def enter_moments(self) -> None:
        library, sampling, y = self.library, self.sampling, self.problem.model.response
        true = {param: sampling.true_value(param) for param in self.problem.model.params}
        means = {}
        for param in self.direct:
            means[param] = sum_of(product(self._response(param, other), true[other]) for other in true)
            library.lemma(Expectation(param), means[param])
        for first, second in self._pairs():
            library.lemma(covariance(first, second), product(self.variance, self._spread(first, second)))
        for param in self.direct:
            library.lemma(Covariance(y, param), product(sampling.weights_of(param), sampling.error_variance))
        if sampling.intercept is not None:
            self._enter_mean(true)
        if not self.is_ridge:
            self._enter_fit(true)

    def _enter_mean(self, true: dict[Expr, Expr]) -> None:
        library, sampling, mean = self.library, self.sampling, self.target.mean
        line = plus(sampling.intercept, *(product(param, column.mean) for param, column in self.slopes.items()))
        own = over(self.variance, sampling.total_weight)
        library.lemma(Expectation(mean), replaced(line, true))
        library.lemma(Variance(mean), own)
        library.lemma(Covariance(self.problem.model.response, mean), own)
        for param in [param for param in self.direct if param in self.slopes]:
            library.lemma(Covariance(mean, param), 0)
        if self.intercept is not None and not self.is_ridge:
            library.lemma(Expectation(self.intercept), true[self.intercept])
            for param in (self.intercept, *self.slopes):
                spread = self._spread(self.intercept, param)
                library.lemma(covariance(self.intercept, param), product(self.variance, spread))

    def _enter_fit(self, true: dict[Expr, Expr]) -> None:
        library, sampling, glossary, model = self.library, self.sampling, self.library.glossary, self.problem.model
        y, fitted, e, own = model.response, glossary.fitted, glossary.residual, sampling.error_variance
        library.lemma(Expectation(fitted), sampling.with_means(sampling.mean_response))
        library.lemma(Expectation(e), 0)
        library.lemma(Covariance(y, fitted), product(own, self.leverage))
        library.lemma(Variance(fitted), product(own, self.leverage))
        library.lemma(Variance(e), product(own, minus(1, self.leverage)), effort=0.4)
        for j in library.mentioned_points - {model.i}:
            shared = product(at_index(own, model.i, j), sampling.leverage(model.i, j))
            for first, second in ((y, fitted), (fitted, y), (fitted, fitted)):
                library.lemma(Covariance(first, at_index(second, model.i, j)), shared)
        for other in (*model.params, fitted):
            library.lemma(Covariance(e, other), 0)
        if sampling.intercept is not None and self.is_small and self.slopes and self.target.values == y:
            self._enter_squares(true)
        library.lemma(Expectation(glossary.sse), product(minus(model.n, len(model.params)), self.variance))

    def _enter_squares(self, true: dict[Expr, Expr]) -> None:
        library, sampling, deviation = self.library, self.sampling, self.target.deviation
        signal = terms_of(squares_of_slopes(sampling, true))
        library.lemma(Expectation(deviation), plus(*(product(true[p], c.deviation) for p, c in self.slopes.items())))
        library.lemma(Variance(deviation), minus(sampling.error_variance, over(self.variance, sampling.total_weight)))
        for squares, count in (
            (library.glossary.sst, minus(library.model.n, 1)),
            (library.glossary.ssr, len(self.slopes)),
        ):
            library.lemma(Expectation(squares), plus(product(count, self.variance), *signal))
