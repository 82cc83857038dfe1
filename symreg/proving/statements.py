"""The general rules that a reason quotes, in letters of their own."""

from sympy import Expr, Symbol

from symreg.algebra.nodes import Array, Covariance, Expectation, Identity, Inverted, Traced, Transposed
from symreg.algebra.written import Chain, chain, plus, times
from symreg.regression.glossary import Glossary
from symreg.regression.problem import Problem


def statement(reason: str, problem: Problem) -> Chain | Expr | None:
    a, b, u, v = (Array(name, (2, 2)) for name in "ABuv")
    first, second = Symbol("U"), Symbol("V")
    stacked = problem.as_matrix
    glossary, (design,) = Glossary(stacked), stacked.model.predictors
    means = times(Expectation(first), Expectation(second))
    return {
        "transpose": chain(Transposed(times(a, b)), times(Transposed(b), Transposed(a))),
        "trace_cyclic": chain(Traced(times(a, b)), Traced(times(b, a))),
        "mean_of_product": chain(Expectation(times(first, second)), plus(Covariance(first, second), means)),
        "bilinearity_matrix": chain(Covariance(times(a, u), times(b, v)), times(a, Covariance(u, v), Transposed(b))),
        "entries": Inverted(glossary.gram),
        "matrix_solution": times(*glossary.solver.args, stacked.model.target),
        "inverse": chain(times(*glossary.solver.args, design), Identity()),
    }.get(reason)
