"""Deriving, with every step proved, beside sympy's `solve` on the same normal equations."""

from collections.abc import Iterator

import sympy
from sympy.core.cache import clear_cache

import symreg
from benchmarks.harness import Case, command, python


def polynomial(degree: int) -> str:
    return "y = b0 + " + " + ".join(f"b{k}*x^{k}" for k in range(1, degree + 1))


def predictors(count: int) -> str:
    return "y = b0 + " + " + ".join(f"b{k}*x{k}" for k in range(1, count + 1))


def derive(model: str, **options: object) -> None:
    clear_cache()
    derivation = symreg.derive(model, **options)
    derivation.to_latex()
    dict(derivation.solution)


def solve(model: str) -> None:
    """sympy finds nothing from the derivatives as they stand, so its sums are split and their constants pulled out."""
    clear_cache()
    derivation = symreg.derive(model)

    def split(summand: sympy.Expr, limits: sympy.Tuple) -> sympy.Expr:
        terms = (term.as_independent(limits[0], as_Add=False) for term in sympy.Add.make_args(summand.expand()))
        return sum(factor * sympy.Sum(rest, limits) for factor, rest in terms)

    equations = [slope.replace(sympy.Sum, split) for slope in derivation.gradient.values()]
    assert sympy.solve(equations, derivation.problem.model.params)


def cases() -> Iterator[Case]:
    for name, model in (("a cubic", polynomial(3)), ("three predictors", predictors(3))):
        yield Case(f"Derive {name}", lambda m=model: derive(m), {"sympy solve": lambda m=model: solve(m)}, 20, rounds=1)
    for name, model, options in (
        ("a line", polynomial(1), {}),
        ("degree 10", polynomial(10), {}),
        ("ten predictors", predictors(10), {}),
        ("twenty predictors", predictors(20), {}),
        ("a logistic model", "y = logistic(b0 + b1*x1 + b2*x2)", {}),
        ("weighted ridge in matrix form", "y = X*beta", {"matrix": True, "weights": "w", "ridge": "lambda"}),
    ):
        yield Case(f"Derive {name}", lambda m=model, o=options: derive(m, **o), rounds=2)
    start = {"import sympy": python("-c", "import sympy")}
    yield Case("`symreg derive`", command("derive"), start, goal=0.4)
    yield Case("`symreg derive`, a cubic", command("derive", polynomial(3)), start, goal=0.4)
    yield Case("`symreg --help`", command("--help"), start)
