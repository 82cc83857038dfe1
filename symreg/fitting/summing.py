"""The sums that a linear fit rests on: Σ w·u·v for each pair of the columns `[*terms, response, 1]`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import add, mul

from sympy import Expr, Indexed, S

from symreg.fitting.blocks import BLOCK, cut_sums
from symreg.fitting.columns import FEW, SHORT, Column
from symreg.fitting.data import Gathered, scan
from symreg.fitting.decimals import digits_matter
from symreg.fitting.pairs import PAIR_ERROR, Pair
from symreg.fitting.plain import plain_sums
from symreg.fitting.rationals import BITS, Rationals
from symreg.fitting.sums import Sums
from symreg.fitting.terms import Evaluator, finite, summed_columns
from symreg.regression.problem import Problem

ROUNDED = 2.0 ** (20 - BITS)

_PIECES = (1, 4, 8)
_FEW_FOR_POWERS = 400


@dataclass(frozen=True)
class Layout:
    """`places` are those of the summed columns in `[1, *terms]`. Terms that are all just columns have `names`.

    Up to `few` rows, other terms are no quicker in floats than exactly.
    """

    terms: list[Expr]
    places: list[int]
    names: list[str] | None
    is_line: bool
    few: int


@lru_cache(maxsize=256)
def layout_of(problem: Problem) -> Layout:
    terms = [*dict.fromkeys([S.One, *summed_columns(problem)])]
    places = [terms.index(expr) for expr in summed_columns(problem)]
    is_plain = problem.weights is None and all(term.is_Indexed for term in terms[1:])
    is_line = places in ([0, 1, 2, 0], [1, 0, 2, 0]) and problem.ridge is None
    is_polynomial = all(term.is_polynomial(*term.atoms(Indexed)) for term in terms)
    names = [term.base.name for term in terms[1:]] if is_plain else None
    return Layout(terms[1:], places, names, is_line, _FEW_FOR_POWERS if is_polynomial else FEW)


def exact_sums(data: Gathered) -> Sums:
    evaluate = Evaluator(Rationals, data)
    columns = [evaluate(expr) for expr in summed_columns(data.problem)]
    common = math.lcm(*[column.denominator for column in columns])
    lists = [column.numerators.tolist() for column in columns]
    factors = [common // column.denominator for column in columns]
    weights = None if data.problem.weights is None else evaluate(data.problem.weight)
    entries = [[0] * len(columns) for _ in columns]
    for j, values in enumerate(lists):
        left = values if weights is None else (weights.numerators * columns[j].numerators).tolist()
        for k in range(j + 1):
            entries[j][k] = entries[k][j] = _dot(left, lists[k], data.n) * factors[j] * factors[k]
    errors = [ROUNDED * column.rounded for column in columns]
    return Sums(
        entries, common * common * (1 if weights is None else weights.denominator), errors if any(errors) else ()
    )


def _dot(left: list[int], right: list[int], rows: int) -> int:
    """A list of one entry stands for that number at every point."""
    if len(left) == 1:
        return left[0] * (sum(right) if len(right) > 1 else right[0] * rows)
    return right[0] * sum(left) if len(right) == 1 else sum(map(mul, left, right))


def quick_sums(data: Gathered) -> Iterator[Sums]:
    """The sums by floats, in ever slower and closer ways."""
    layout = layout_of(data.problem)
    ways: Iterator[Sums | None] = iter(())
    if layout.names:
        ways = _sums_of_columns([data.columns[name] for name in layout.names], layout.is_line)
    elif data.n > layout.few:
        ways = _sums_of_terms(data, layout.terms)
    return (sums.of_columns(layout.places) for sums in ways if sums)


def _sums_of_columns(columns: list[Column], is_line: bool) -> Iterator[Sums | None]:
    """In a long column, a float at first counts as its binary value. Later, decimals are summed as whole numbers."""
    rows, ladder = len(columns[0].values), iter(_PIECES)
    if all(column.given is None for column in columns):
        yield plain_sums([column.values for column in columns], is_line)
    if rows <= SHORT:
        return
    if all(map(_may_be_binary, columns)):
        yield cut_sums(rows, partial(_rows_of, [Pair(column.values) for column in columns]), next(ladder))
    pairs, scales = zip(*[column.decimals() or (column.pair(), 1) for column in columns], strict=True)
    errors = [0.0, *[pair.error for pair in pairs]]
    for pieces in ladder:
        if not (sums := cut_sums(rows, partial(_rows_of, pairs), pieces)):
            return
        sums.errors = errors if any(errors) else ()
        yield sums.divided([1, *scales])


def _sums_of_terms(data: Gathered, exprs: list[Expr]) -> Iterator[Sums]:
    if data.borrowed:
        scan(data)  # a term such as 1/x would hide an infinite x
    for pieces in _PIECES:
        terms = _Terms(data, exprs, is_rough=pieces == 1 and data.n > SHORT)
        block_at = terms.at if data.n > BLOCK else partial(_rows_of, terms.at(slice(0, data.n)))
        if not (sums := cut_sums(data.n, block_at, pieces)):
            return
        sums = sums if data.problem.weights is None else _weighted(sums)
        sums.errors = terms.errors if any(terms.errors) else ()
        yield sums


class _Terms:
    """Evaluates terms, and notes the `errors` of `[1, *terms]`. Rough ones take floats and functions as they come."""

    def __init__(self, data: Gathered, terms: list[Expr], is_rough: bool) -> None:
        self.data, self.terms, self.is_rough = data, terms, is_rough
        self.errors = [0.0 if data.problem.weights is None else PAIR_ERROR] * (1 + len(terms))
        columns = {base[data.problem.model.i]: data.columns[base.name] for base in data.problem.columns if is_rough}
        self.binary = {expr: Pair(column.values) for expr, column in columns.items() if _may_be_binary(column)}

    def at(self, rows: slice) -> list[Pair]:
        """With weights, the terms are followed by `[1, *terms]` times the weight."""
        evaluator, problem = Evaluator(Pair, self.data, rows=rows), self.data.problem
        if self.is_rough:
            evaluator.known, evaluator.precise = {expr: pair[rows] for expr, pair in self.binary.items()}, {}
        pairs = [finite(evaluator, term) for term in self.terms]
        self.errors[1:] = map(max, self.errors[1:], [pair.error for pair in pairs])
        if problem.weights is not None:
            pairs += [finite(evaluator, problem.weight * term) for term in (S.One, *self.terms)]
        return pairs


def _weighted(both: Sums) -> Sums:
    """From the sums of columns u and then w·u. Σ(wu)v and Σ(wv)u are rounded differently, so this is their mean."""
    size, reach = len(both.entries) // 2, both.reach
    corner = [row[:size] for row in both.entries[size:]]
    entries = [list(map(add, row, column)) for row, column in zip(corner, zip(*corner, strict=True), strict=True)]
    either = reach and (lambda factors: reach(factors) + reach([0] * size + [*factors]))
    return Sums(entries, 2 * both.denominator, (), both.rounded, either)


def _rows_of(pairs: Sequence[Pair], rows: slice) -> list[Pair]:
    return [pair[rows] for pair in pairs]


def _may_be_binary(column: Column) -> bool:
    return column.given is None and not digits_matter(column.values)
