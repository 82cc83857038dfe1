"""A straightened curve's own unknowns, from the estimates of the straight model."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from sympy import Expr, Symbol

from symreg.errors import DataError
from symreg.fitting.linear import Solution
from symreg.fitting.rationals import Rationals, square_root
from symreg.fitting.terms import Evaluator, tidied_once
from symreg.notation.printing import plain


@dataclass(frozen=True)
class Unknown:
    value: Fraction
    is_exact: bool
    stderr: float | None


def curve_unknowns(solution: Solution, back: Mapping[Symbol, Expr]) -> dict[Symbol, Unknown]:
    """Standard errors are carried over to first order (the delta method)."""
    params, places = solution.data.problem.model.params, range(solution.count)
    evaluate = Evaluator(Rationals, solution.data).given(solution.values)
    unknowns = {}
    for unknown, written in back.items():
        expr = tidied_once(written)
        try:
            value, slopes = evaluate(expr), [evaluate(expr.diff(param)).fractions()[0] for param in params]
        except DataError:
            raise DataError(
                f"The straight fit gives no value of {unknown.name} = {plain(written)}, so no curve of this form fits "
                "these data. Fit the straight model itself, or choose another curve."
            ) from None
        spread = sum(slopes[j] * solution.inverse[j][k] * slopes[k] for j in places for k in places)
        stderr = None if solution.variance is None else square_root(solution.variance * spread)
        unknowns[unknown] = Unknown(value.fractions()[0], solution.is_exact and not value.rounded, stderr)
    return unknowns
