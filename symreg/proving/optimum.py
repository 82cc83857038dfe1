"""What holds at the optimum of a model that is written out: the normal equations, and what follows from them."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

from sympy import Expr

from symreg.algebra.layout import sum_of
from symreg.algebra.written import minus, over, plus, power, tidy
from symreg.proving.laws import Reason
from symreg.proving.library import Library
from symreg.proving.shapes import product
from symreg.regression.sampling import MOST_SLOPES, Column, Sampling

MOST_PAIRED = 6
"""With more slopes than this, lemmas about each pair of them would only give lines too long to show."""


def enter_residuals(library: Library) -> None:
    """Rearrangements of e = y − ŷ, and the derivatives of the loss in terms of e."""
    glossary, problem, y = library.glossary, library.problem, library.model.response
    e, fitted = glossary.residual, glossary.fitted
    reason = Reason("definition", {"name": e})
    prediction = library.sampling.with_means(library.model.prediction)
    library.outside_brackets |= {"observed", "observed in full"}
    library.given(y, plus(fitted, e), reason, "observed")
    library.given(y, plus(*(prediction.args if prediction.is_Add else [prediction]), e), reason, "observed in full")
    library.given(fitted, minus(y, e), reason, "fitted")
    library.given(e, minus(y, prediction), reason, None)
    library.given(minus(y, prediction), e, reason, ("name", e))
    library.given(minus(prediction, y), product(-1, e), reason, ("name", e))
    library.given(library.total(e, e), library.total(e, minus(y, fitted)), reason, None)
    for param, term in _gradient_terms(library).items():
        library.enter_derivative(param, library.total(term, e), problem.penalty.diff(param))


def _gradient_terms(library: Library) -> dict[Expr, Expr]:
    if library.problem.terms is not None and library.problem.kind != "nonlinear":
        return library.sampling.basis
    return {param: tidy(library.model.prediction).diff(param) for param in library.model.params}


def _pull(library: Library, param: Expr) -> Expr:
    """What ridge puts in place of the 0 of a normal equation."""
    return product(2 if library.problem.loss.logistic else 1, library.sampling.penalty_on(param), param)


def enter_normal_equations(library: Library) -> None:
    e = library.glossary.residual
    for param, term in _gradient_terms(library).items():
        library.enter_normal_equation(param, library.total(term, e), _pull(library, param))


def enter_centred_sums(library: Library, columns: Sequence[Column]) -> None:
    """Identities of the data alone: Σ(x − x̄)y = S_xy, and Σxy = S_xy + n x̄ȳ."""
    sampling = library.sampling
    if sampling.intercept is None or len(columns) > MOST_PAIRED + 1:
        return
    for first, second in combinations_with_replacement(columns, 2):
        cross = product(1 / (first.factor * second.factor), sampling.cross(first, second))
        first, second = first.bare, second.bare
        for centred, raw in dict.fromkeys([(first, second), (second, first)]):
            if raw.mean != 0:
                library.lemma(library.total(centred.deviation, raw.values), cross)
        if first.mean != 0 and second.mean != 0:
            shift, raw_sum = (
                product(sampling.total_weight, first.mean, second.mean),
                library.total(first.values, second.values),
            )
            lemma = library.lemma(cross, minus(raw_sum, shift), "raw sums")
            library.given(raw_sum, plus(cross, shift), lemma, "centred sums")


def enter_least_squares(library: Library) -> None:
    glossary, sampling, problem = library.glossary, library.sampling, library.problem
    assert problem.terms is not None
    e, fitted, target, slopes = glossary.residual, glossary.fitted, sampling.target, sampling.slopes
    is_plain = problem.terms.offset == 0
    pulls = sum_of(product(_pull(library, param), param) for param in slopes)
    explained = sum_of(product(param, column.deviation) for param, column in slopes.items())
    if is_plain:
        library.lemma(library.total(fitted, e), pulls)
    if sampling.intercept is not None:
        shifts = [product(param, column.mean) for param, column in slopes.items()]
        through = library.lemma(target.mean, plus(sampling.intercept, *shifts), None, source=Reason("through_means"))
        library.given(sampling.intercept, plus(target.mean, *(product(-1, s) for s in shifts)), through, None)
        for param, column in slopes.items():
            if column.mean != 0:
                library.lemma(library.total(column.deviation, e), _pull(library, param))
        centred = library.lemma(
            fitted, plus(problem.terms.offset, target.mean, *explained.args if explained.is_Add else [explained]), None
        )
        residual = library.lemma(e, minus(target.deviation, explained), None)
        library.given(target.deviation, plus(explained, e), residual, None)
        if is_plain:
            library.brackets.append(rise := minus(fitted, target.mean))
            library.given(rise, explained, centred, None)
            library.given(target.deviation, plus(rise, e), Reason("add_and_subtract_fit", {"name": fitted}), None)
            library.lemma(library.total(rise, e), pulls)
            library.lemma(over(library.total(fitted), sampling.total_weight), target.mean)
    if len(slopes) <= MOST_PAIRED:
        _enter_solution(library)
        if problem.ridge is None:
            _enter_variation(library, is_plain)


def _enter_solution(library: Library) -> None:
    sampling = library.sampling
    slopes, right = sampling.slopes, [sampling.cross(column, sampling.target) for column in sampling.slopes.values()]
    for (param, column), cross in zip(slopes.items(), right, strict=True):
        terms = [product(p, sampling.cross(column, other)) for p, other in slopes.items()]
        library.lemma(
            cross, plus(*terms, _pull(library, param)), "normal equations", source=Reason("centred_equations")
        )
    for param in slopes if len(slopes) <= MOST_SLOPES else ():
        library.lemma(param, sampling.solved(param, right), "solution", source=Reason("solution"))


def _enter_variation(library: Library, is_plain: bool) -> None:
    glossary, sampling = library.glossary, library.sampling
    sse, target, slopes = glossary.sse, sampling.target, sampling.slopes
    explained = sum_of(product(param, sampling.cross(column, target)) for param, column in slopes.items())
    as_product = library.lemma(sse, library.total(target.values, glossary.residual), None)
    library.given(as_product.right, sse, as_product, None)
    if sampling.intercept is not None and is_plain and slopes:
        sst, ssr = glossary.sst, glossary.ssr
        library.given(sst, sampling.cross(target, target), Reason("definition", {"name": sst}), None)
        library.given(sampling.cross(target, target), sst, Reason("definition", {"name": sst}), None)
        parts = library.lemma(sst, plus(ssr, sse), None)
        library.given(sse, minus(sst, ssr), parts, None)
        library.given(ssr, minus(sst, sse), parts, None)
        if len(slopes) <= MOST_SLOPES:
            library.lemma(ssr, squares_of_slopes(sampling, {param: param for param in slopes}), None)
        library.lemma(ssr, explained, None, effort=0.3)
    whole = sampling.cross(target, target)
    library.lemma(sse, minus(whole, explained), None, effort=1)
    for column in slopes.values() if len(slopes) == 1 else ():
        share = over(power(sampling.cross(column, target), 2), sampling.cross(column, column))
        library.lemma(sse, minus(whole, share), None, effort=1.6)
        is_usual = column.mean != 0 and column.values.is_Indexed and target.values.is_Indexed
        r = glossary.correlation(column.values, target.values) if is_usual else None
        if r in library.mentioned and library.problem.weights is None:
            library.lemma(power(r, 2), minus(1, over(sse, whole)), None, effort=3)


def squares_of_slopes(sampling: Sampling, values: Mapping[Expr, Expr]) -> Expr:
    """b²S_xx, or with two slopes b₁²S₁₁ + 2b₁b₂S₁₂ + b₂²S₂₂."""
    pairs = combinations_with_replacement(sampling.slopes.items(), 2)
    return plus(*(product(1 + (p != q), values[p], values[q], sampling.cross(c, d)) for (p, c), (q, d) in pairs))
