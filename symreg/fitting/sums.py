"""The sums that a linear fit rests on: Σ w·u·v for each pair of the columns `[*terms, response, 1]`."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from operator import mul

import numpy as np
from sympy import Expr, S

from symreg.fitting.blocks import Split, doubt, exact_products, split_products
from symreg.fitting.columns import SHORT, Column
from symreg.fitting.data import BORROWED_FROM, Gathered, scan
from symreg.fitting.decimals import FEW
from symreg.fitting.levelled import levelled_products
from symreg.fitting.limbs import Limbs, limb_products
from symreg.fitting.pairs import PAIR_ERROR, Pair
from symreg.fitting.rationals import BITS, Rationals
from symreg.fitting.terms import Evaluator, blockwise, finite, summed_columns
from symreg.regression.problem import Problem

ROUNDED = 2.0 ** (20 - BITS)

_SAFE_RANGE = 1e250
_ONE = Rationals.constant(Fraction(1))


@dataclass(slots=True)
class Sums:
    """`entries / denominator`. `errors` holds each column's relative rounding error, if any column has one.

    Where the sums themselves are rounded, `doubt` bounds the error of `left · sums · right`.
    """

    entries: list[list[int]]
    denominator: int
    errors: Sequence[float] = ()
    doubt: Callable[[Sequence[float], Sequence[float]], float] | None = None

    def __getitem__(self, place: tuple[int, int]) -> Fraction:
        return Fraction(self.entries[place[0]][place[1]], self.denominator)


def ever_closer_sums(data: Gathered) -> Iterator[tuple[Gathered, Sums, bool]]:
    """The sums by ever slower and surer methods, with their data and whether they are the last, exact ones."""
    if data.n > SHORT:
        yield from ((data, sums, False) for sums in rounded_sums(data))
        if data.borrowed:
            data = data.copy()
            scan(data)
        if sliced := sliced_sums(data):
            yield data, sliced, False
    yield data, exact_sums(data), True


def exact_sums(data: Gathered) -> Sums:
    return _sums_of_limbs(data) or _sums_of_rationals(data)


def _sums_of_limbs(data: Gathered) -> Sums | None:
    """The quicker way, for some hundreds or thousands of rows whose terms are just columns of floats."""
    names = [name for _, name in _plain_names(data.problem)]
    if not FEW < data.n <= SHORT or data.weights is not None or None in names:
        return None
    columns = {"": Limbs(np.ones((1, data.n)))}
    for name, column in data.columns.items():
        if column.given is not None or (limbs := Limbs.as_printed(column.values)) is None:
            return None
        columns[name] = limbs
    products, common = limb_products(list(columns.values())), max(each.denominator for each in columns.values())
    places = {name: (k, common // each.denominator) for k, (name, each) in enumerate(columns.items())}
    chosen = [places[name or ""] for name in names]
    return Sums([[products[j][k] * u * v for k, v in chosen] for j, u in chosen], common * common)


def _sums_of_rationals(data: Gathered) -> Sums:
    evaluate = Evaluator(Rationals, data)
    columns = [
        evaluate(expr) if name is None else data.columns[name].exact() if name else _ONE
        for expr, name in _plain_names(data.problem)
    ]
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


@lru_cache(maxsize=256)
def _plain_names(problem: Problem) -> list[tuple[Expr, str | None]]:
    """The summed columns, with the name of those that are just a column of the data, and "" for the ones."""
    return [(e, e.base.name if e.is_Indexed else "" if e is S.One else None) for e in summed_columns(problem)]


def _dot(left: list[int], right: list[int], rows: int) -> int:
    """A list of one entry stands for that number at every point."""
    if len(left) == 1:
        return left[0] * (sum(right) if len(right) > 1 else right[0] * rows)
    return right[0] * sum(left) if len(right) == 1 else sum(map(mul, left, right))


@lru_cache(maxsize=256)
def _distinct_terms(problem: Problem) -> tuple[dict[Expr, str | None], list[int]]:
    """Those that are not 1, with their plain names, and the place of each summed column in `[1, *terms]`."""
    terms = {expr: name for expr, name in _plain_names(problem) if expr is not S.One}
    return terms, [[S.One, *terms].index(expr) for expr in summed_columns(problem)]


@lru_cache(maxsize=256)
def _indexed(problem: Problem) -> dict[Expr, str]:
    return {base[problem.model.i]: base.name for base in problem.columns}


class _Layout:
    """What is multiplied out for a long fit: `[1, *terms]`, and each of these times the weight if there is one."""

    def __init__(self, data: Gathered) -> None:
        self.terms, self.rights = _distinct_terms(data.problem)
        self.weight = None if data.problem.weights is None else data.problem.weight
        self.lefts = self.rights if self.weight is None else [1 + len(self.terms) + k for k in self.rights]
        self.errors = [0.0] * (1 + len(self.terms))

    def block(self, evaluate: Callable[[Expr], Pair]) -> list[Pair]:
        pairs = [evaluate(expr) for expr in self.terms]
        self.errors[1:] = [max(error, pair.error) for error, pair in zip(self.errors[1:], pairs, strict=True)]
        if self.weight is None:
            return pairs
        weights = evaluate(self.weight)
        self.errors = [max(error, PAIR_ERROR) for error in self.errors]
        return [*pairs, weights, *(weights * pair for pair in pairs)]

    def sums(self, products: list[list[int]], denominator: int) -> Sums:
        """Σ(wu)v and Σ(wv)u are rounded differently, so each entry is their mean."""
        places = list(zip(self.lefts, self.rights, strict=True))
        entries = [[products[wu][v] + products[wv][u] for wv, v in places] for wu, u in places]
        return Sums(entries, 2 * denominator, [self.errors[k] for k in self.rights] if any(self.errors) else ())

    def doubt(self, split: Split, left: Sequence[float], right: Sequence[float]) -> float:
        sides = ((left, right), (right, left))[: 1 if self.weight is None else 2]
        return max(doubt(split.sizes(u, self.lefts), split.sizes(v, self.rights)) for u, v in sides)


def rounded_sums(data: Gathered) -> Iterator[Sums]:
    """The sums that can be formed in one pass over long columns, the quickest first."""
    layout = _Layout(data)
    pairs = {name: each.pair() if _digits_matter(each) else Pair(each.values) for name, each in data.columns.items()}
    plain = [pairs[name].high for name in layout.terms.values() if name and pairs[name].low is None]

    def block_at(rows: slice) -> list[Pair]:
        if len(plain) == len(layout.terms) and layout.weight is None:
            return [Pair(values[rows]) for values in plain]
        evaluator, length = Evaluator(Pair, data, rows=rows), len(range(*rows.indices(data.n)))
        evaluator.known = {expr: pairs[name][rows] for expr, name in _indexed(data.problem).items()}
        evaluator.precise = {}
        return layout.block(lambda expr: evaluator(expr).stretched(length))

    if data.n >= BORROWED_FROM and len(plain) == len(layout.terms) == 2 and layout.weight is None:
        with np.errstate(all="ignore"):
            levelled = levelled_products(*plain)
        if levelled:
            yield replace(layout.sums(*levelled.products), doubt=partial(levelled.doubt, layout.rights))
    if data.borrowed and len(plain) < len(layout.terms):
        scan(data)  # a term such as 1/x would hide an infinite x
    with np.errstate(all="ignore"):
        split = split_products(data.n, block_at)
    if split:
        yield replace(layout.sums(*split.products), doubt=partial(layout.doubt, split))


def _digits_matter(column: Column) -> bool:
    """Whether a float's distance from the number typed would show, as it does in time stamps with milliseconds."""
    sample = column.values[:: len(column.values) // 32].tolist()
    narrow = max(sample) - min(sample) < abs(sample[0]) / 64
    return column.given is not None or (narrow and not all(map(float.is_integer, sample)))


def sliced_sums(data: Gathered) -> Sums | None:
    layout = _Layout(data)

    def blocks() -> Iterator[list[Pair]]:
        for evaluator in blockwise(data):
            with np.errstate(all="ignore"):
                pairs = layout.block(lambda expr: finite(evaluator, expr))  # noqa: B023
                sizes = [float(np.abs(pair.floats()).max()) for pair in pairs if pair.error or pair.low is not None]
            if not all(size == 0 or 1 / _SAFE_RANGE < size < _SAFE_RANGE for size in sizes):
                raise OverflowError
            yield [Pair(np.ones(len(pairs[0].high))), *pairs]

    try:
        return layout.sums(*exact_products(blocks()))
    except OverflowError:
        return None
