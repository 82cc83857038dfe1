"""The rule for sums: multiply out, split the sum, and take constant factors in front."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce

from sympy import Expr, S, Sum

from symreg.algebra.layout import factors_of, product_of, sum_of
from symreg.algebra.trees import free, outermost
from symreg.algebra.written import power, total
from symreg.proving.shapes import everywhere, is_matrix, product

_MOST_TERMS = 24
Opens = Callable[[Expr], bool]


def multiplied_out(expr: Expr, opens: Opens) -> list[Expr]:
    """The terms of `expr`, like ones collected, with those brackets removed that `opens` allows."""
    if not opens(expr):
        return [expr]
    if expr.is_Add:
        return collected(term for part in expr.args for term in multiplied_out(part, opens))
    if expr.is_Pow and expr.exp.is_Integer and expr.exp < 0 and expr.base.is_Mul and not is_matrix(expr):
        return [product_of(*(_raised(factor, expr.exp) for factor in factors_of(expr.base)))]
    is_power = expr.is_Pow and expr.exp in (2, 3, 4)
    if not (expr.is_Mul or is_power):
        return [expr]
    factors = [multiplied_out(factor, opens) for factor in ([expr.base] * int(expr.exp) if is_power else expr.args)]

    def distributed(left: list[Expr], right: list[Expr]) -> list[Expr]:
        if len(left) * len(right) > _MOST_TERMS:
            return [product(sum_of(left), sum_of(right))]
        return collected(product(a, b) for a in left for b in right)

    return reduce(distributed, factors)


def _raised(factor: Expr, exponent: Expr) -> Expr:
    return power(factor.base, factor.exp * exponent) if factor.is_Pow else power(factor, exponent)


def collected(terms: Iterable[Expr]) -> list[Expr]:
    """Terms that differ by a number only are added up, in the place of the first."""
    alike: dict[object, tuple[Expr, list[Expr]]] = {}
    for term in terms:
        factors = factors_of(product(term))
        number = reduce(lambda a, b: a * b, (factor for factor in factors if factor.is_Number), S.One)
        rest = [factor for factor in factors if not factor.is_Number]
        key = frozenset(Counter(rest).items()), tuple(filter(is_matrix, rest))
        so_far, first = alike.get(key, (S.Zero, rest))
        alike[key] = so_far + number, first
    return [product(number, *rest) for number, rest in alike.values() if number != 0]


def split(expr: Expr, keeps: Callable[[Expr], bool]) -> Expr | None:
    """A sum over all points as a sum of sums. Brackets that it `keeps`, such as (x − x̄), stay closed."""
    if not isinstance(expr, Sum):
        return None
    summand, index, first, last = outermost(expr)
    if first != 1 or not last.is_Symbol or not last.is_positive:
        return None
    summand = everywhere(lambda inner: split(inner, keeps), summand)
    terms = []
    for term in multiplied_out(summand, lambda part: index in free(part) and not (part.is_Add and keeps(part))):
        factors = [f for factor in factors_of(term) for f in _opened_divisor(factor, index)]
        moving = [factor for factor in factors if index in free(factor)]
        fixed = [factor for factor in factors if index not in free(factor)]
        terms.append(product_of(*fixed, total(product_of(*moving), index, last)) if moving else product_of(last, term))
    return sum_of(collected(terms))


def _opened_divisor(factor: Expr, index: Expr) -> list[Expr]:
    """1/(wᵢS) as 1/wᵢ and 1/S."""
    if factor.is_Pow and factor.exp == -1 and factor.base.is_Mul and index in free(factor):
        return [_raised(part, factor.exp) for part in factors_of(factor.base)]
    return [factor]
