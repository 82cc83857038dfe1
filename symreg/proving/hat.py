"""The laws of a matrix model: the inverse, the normal equations, the hat matrix, and the moments of the estimate."""

from sympy import Expr, S

from symreg.algebra.nodes import Covariance, Expectation, Identity, Inverted, Ones, Traced, Transposed, Variance
from symreg.algebra.written import chain, minus, plus, power, times
from symreg.proving.laws import Reason
from symreg.proving.library import Library
from symreg.proving.shapes import product


def enter_hat_matrix(library: Library) -> None:
    """What holds of X alone."""
    glossary, problem = library.glossary, library.problem
    (x,), hat, gram = library.model.predictors, glossary.hat_matrix, glossary.gram
    (n, p), weights, rest = x.shape, _weights(library), minus(Identity(), hat)
    for matrix, side in [(gram, p), *((w, n) for w in weights)]:
        for pair in ((Inverted(matrix), matrix), (matrix, Inverted(matrix))):
            library.given(product(*pair), Identity(side), Reason("cancel"))
    if not weights:
        library.lemma(Transposed(hat), hat)
    else:
        library.lemma(times(Transposed(hat), *weights), times(*weights, hat), None)
    if problem.ridge is not None:
        shrunk = minus(Identity(), product(library.sampling.shrinkage, Inverted(gram)))
        library.given(product(glossary.solver, x), shrunk, Reason("ridge_inverse", {"gram": gram}), None)
        return
    library.lemma(times(hat, x), x)
    library.lemma(times(Transposed(x), *weights, hat), times(Transposed(x), *weights))
    library.lemma(times(hat, hat), hat)
    library.lemma(times(rest, x), 0)
    library.lemma(times(Transposed(x), *weights, rest), 0)
    library.lemma(times(rest, rest), rest)
    library.lemma(Traced(hat), p)
    if (origin := problem.origin) is not None:
        library.given(p, len(origin.model.params), Reason("columns", {"design": x}), None)
        if origin.intercept is not None:
            library.given(times(hat, Ones(n)), Ones(n), Reason("ones", {"equation": chain(times(hat, x), x)}))


def enter_solution(library: Library) -> None:
    glossary, model, sampling = library.glossary, library.model, library.sampling
    (x,), (beta,), y, e, weights = model.predictors, model.params, model.response, glossary.residual, _weights(library)
    is_linear = library.problem.kind == "linear"
    left, right = times(Transposed(x), *weights, e), product(1 if is_linear else 2, sampling.shrinkage, beta)
    reason = library.enter_normal_equation(beta, left, right)
    library.given(
        times(Transposed(e), *weights, x), product(2 - is_linear, sampling.shrinkage, Transposed(beta)), reason
    )
    if is_linear:
        library.lemma(times(Transposed(x), *weights, y), product(glossary.gram, beta), None, effort=0.5)
        library.lemma(beta, times(glossary.solver, y), None, source=Reason("solution"))
        library.lemma(glossary.fitted, times(glossary.hat_matrix, y), None)
        library.lemma(e, times(minus(Identity(), glossary.hat_matrix), y), None)
    if is_linear and library.problem.ridge is None:
        library.lemma(times(Transposed(glossary.fitted), *weights, e), 0)
        library.lemma(times(Transposed(e), *weights, glossary.fitted), 0)
        library.lemma(glossary.sse, times(Transposed(y), *weights, e), None)


def enter_residuals(library: Library) -> None:
    glossary, problem, model = library.glossary, library.problem, library.model
    (x,), (beta,), y, e = model.predictors, model.params, model.response, glossary.residual
    reason = Reason("definition", {"name": e})
    library.given(y, plus(glossary.fitted, e), reason, "observed")
    library.given(y, plus(model.prediction, e), reason, "observed in full")
    library.given(e, minus(y, model.prediction), reason, None)
    library.given(minus(y, model.prediction), e, reason, None)
    penalty = S.Zero if problem.ridge is None else product(2 * problem.loss.sign, problem.ridge, beta)
    library.enter_derivative(beta, times(Transposed(x), *_weights(library), e), penalty)


def enter_moments(library: Library) -> None:
    glossary, model, sampling = library.glossary, library.model, library.sampling
    (x,), (beta,), y, e, hat = model.predictors, model.params, model.response, glossary.residual, glossary.hat_matrix
    variance, spread = power(sampling.sigma, 2), [*map(Inverted, _weights(library))]
    own, mean = sampling.error_variance, sampling.mean_response
    assumed = {
        Expectation(y): mean,
        Variance(y): own,
        Expectation(sampling.noise): S.Zero,
        Variance(sampling.noise): own,
    }
    for moment, value in assumed.items():
        library.given(moment, value, Reason("assumption", {"equation": chain(moment, value)}))
    if sampling.noise in library.mentioned:
        library.given(y, plus(mean, sampling.noise), Reason("model"), None)
    if library.problem.ridge is None:
        library.lemma(Expectation(beta), sampling.true_value(beta))
        library.lemma(Variance(beta), product(variance, Inverted(glossary.gram)))
        library.lemma(Expectation(e), 0)
        library.lemma(Variance(glossary.fitted), product(variance, hat, *spread))
        library.lemma(Variance(e), product(variance, minus(Identity(), hat), *spread))
        library.lemma(Covariance(beta, e), 0)
        library.lemma(Expectation(glossary.sse), product(minus(*x.shape), variance))


def _weights(library: Library) -> tuple[Expr, ...]:
    return () if library.problem.weights is None else (library.problem.weights,)
