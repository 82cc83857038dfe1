"""Sums of products of long columns, by cutting floats into pieces so short that BLAS adds their products exactly.

The idea is Ozaki, Ogita, Oishi and Rump's error-free matrix product. `split_products` cuts each value in two, and is
right to about 70 bits; `exact_products` goes on cutting until nothing is left.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symreg.fitting.pairs import Pair
from symreg.fitting.rationals import Floats

DOT = 4096
"""The length of one dot product: short enough to stay in the cache and on one thread."""

BLOCK = 4 * DOT

Products = tuple[list[list[int]], int]
"""A symmetric matrix of whole numbers, and their common denominator."""

_PIECE_BITS = 20  # two pieces and the 13 bits of a stretch's length fill the 53 bits of a float
_FINEST = 1100  # every float is a whole multiple of 2**-_FINEST
_MODERATE = 2.0**150
_WIDE = 32
_SAMPLE = 64


def exact_products(blocks: Iterable[Sequence[Pair]]) -> Products:
    """Σ of each column times each. A block holds the same rows of all columns, whose values are finite."""
    sums: Any = 0
    for block in blocks:
        for start in range(0, len(block[0].high), 2 * DOT):
            columns = [column[start : start + 2 * DOT] for column in block]
            cut = [[*_pieces(column.high), *(() if column.low is None else _pieces(column.low))] for column in columns]
            sums = sums + piece_products([[(piece, e + _FINEST) for piece, e in column] for column in cut])
    return lowest_terms(sums, 2 * _FINEST)


def piece_products(columns: Sequence[Sequence[tuple[Floats, int]]]) -> NDArray[np.object_]:
    """Σ of each column times each, where a column is the sum of its `piece << shift`, and no piece is long."""
    pieces = np.array([piece for column in columns for piece, _ in column])
    shifts = np.array([shift for column in columns for _, shift in column], object)
    firsts = [0, *accumulate(map(len, columns[:-1]))]
    products = (pieces @ pieces.T).astype(np.int64).astype(object) << np.add.outer(shifts, shifts)
    return np.add.reduceat(np.add.reduceat(products, firsts, axis=0), firsts, axis=1)


def _pieces(values: Floats) -> Iterator[tuple[Floats, int]]:
    """Whole numbers and exponents, whose `piece * 2**exponent` add up to the values. There is at least one."""
    largest = max(values.max(), -values.min())
    while True:
        exponent = math.frexp(largest)[1] - _PIECE_BITS
        piece = np.trunc(_scaled(values, -exponent))
        yield piece, exponent
        values = values - _scaled(piece, exponent)
        if not (largest := max(values.max(), -values.min())):
            return


def _scaled(values: Floats, exponent: int) -> Floats:
    with np.errstate(under="ignore"):
        scaled: Floats = values * 2.0**exponent if abs(exponent) < 1000 else np.ldexp(values, exponent)
    return scaled


def lowest_terms(sums: NDArray[np.object_], exponent: int) -> Products:
    """`sums / 2**exponent`."""
    bits = np.bitwise_or.reduce(sums, axis=None, initial=1 << exponent)
    zeros = (bits & -bits).bit_length() - 1
    return (sums >> zeros).tolist(), 1 << (exponent - zeros)


@dataclass(slots=True)
class Split:
    """The products of the columns `[1, *columns]`, and the lengths from which their error follows.

    Each column is `shift + high + low`, and only the products with a low part are rounded.
    """

    products: Products
    shifts: list[float]
    highs: list[float]
    lows: list[float]

    def sizes(self, factors: Sequence[float], places: Sequence[int]) -> tuple[float, float]:
        """Bounds on the lengths of the high and the low part of a combination of the columns at `places`."""
        shift = high = low = 0.0
        for factor, place in zip(factors, places, strict=False):
            shift += factor * self.shifts[place]
            high += abs(factor) * self.highs[place] if place else 0
            low += abs(factor) * self.lows[place]
        return abs(shift) * self.highs[0] + high, low


def doubt(left: tuple[float, float], right: tuple[float, float]) -> float:
    """Bounds the error in the sum of products of two combinations of these `sizes`.

    A dot product of m terms is taken to err by at most √m roundings (Higham and Mary, 2019).
    """
    return math.sqrt(DOT) * 2.0**-53 * (left[0] * right[1] + left[1] * right[0] + left[1] * right[1])


def split_products(rows: int, block_at: Callable[[slice], Sequence[Pair]]) -> Split | None:
    """`None` if a value is not finite, or of so extreme a size that products of pieces would leave floats' range."""
    samples = [column.high.tolist() for column in block_at(slice(0, rows, rows // _SAMPLE | 1))]
    centres, lengths = zip(*map(_centre_and_length, samples), strict=True)
    for _ in range(2):  # the sample may have missed the largest values
        if not all(1 / _MODERATE < length < _MODERATE for length in lengths):
            return None
        exponents = [math.frexp(1.2 * length)[1] - 26 for length in lengths]
        cuts = [_cut(centre, 2.0**exponent) for centre, exponent in zip(centres, exponents, strict=True)]
        dots = _dot_products(rows, block_at, cuts)
        lengths = np.sqrt(dots.diagonal(0, 1, 2)[:, 1 : len(cuts) + 1].max(axis=0)).tolist()
        # If these lengths are small, no partial sum of high parts can have been rounded (Cauchy and Schwarz).
        if all(length < 1.4 * 2.0 ** (26 + e) for length, e in zip(lengths, exponents, strict=True)):
            return _assembled(dots, [0, *exponents], [(0.0, 0.0), *cuts])
    return None


def _centre_and_length(sample: list[float]) -> tuple[float, float]:
    """What to shift a column by, and how long a stretch of it will then be."""
    mean = sum(sample) / len(sample)
    spread, size = math.dist(sample, [mean] * len(sample)), math.hypot(*sample)
    centre, length = (mean, spread) if 4 * spread < size else (0.0, size)
    return centre, length * math.sqrt(DOT / len(sample)) or abs(centre) or 1.0


def _cut(centre: float, grid: float) -> tuple[float, float]:
    """Adding the first number and taking away the second shifts a value by about `centre`, and rounds it to `grid`."""
    rounder = 1.5 * 2.0**52 * grid
    return rounder - round(centre / grid) * grid, rounder


def workspace(columns: int) -> Floats:
    """Room for a block of each column, aligned to a cache line. The first is the column of ones."""
    memory = np.empty(columns * BLOCK + 8)
    flat = memory[-memory.ctypes.data % 64 // 8 :][: columns * BLOCK].reshape(columns, BLOCK)
    flat[0] = 1
    return flat


def _dot_products(rows: int, block_at: Callable[[slice], Sequence[Pair]], cuts: list[tuple[float, float]]) -> Floats:
    """For each stretch of `DOT` rows, the lower triangle of the products of `[1, *high parts, *low parts]`."""
    count, per_block = len(cuts), BLOCK // DOT
    size = 2 * count + 1
    dots = np.zeros((-(-rows // BLOCK), per_block, size, size))
    flat = workspace(size)
    parts = flat.reshape(size, per_block, DOT)
    outs = dots.transpose(2, 0, 3, 1)
    products = [(parts[: j + 1], parts[j], outs[j, :, : j + 1]) for j in range(1, size)]
    work = [
        (flat[1 + k], flat[1 + count + k], np.array(adder), np.array(rounder), adder != rounder)
        for k, (adder, rounder) in enumerate(cuts)
    ]
    for block, start in enumerate(range(0, rows, BLOCK)):
        if rows - start < BLOCK:
            flat[:, rows - start :] = 0
            work = [(high[: rows - start], low[: rows - start], *cut) for high, low, *cut in work]  # type: ignore[misc]
        for column, (high, low, adder, rounder, shifted) in zip(block_at(slice(start, start + BLOCK)), work):  # noqa: B905
            np.add(column.high, adder, high)
            if shifted:
                np.subtract(column.high, np.subtract(high, adder, low), low)
                np.subtract(high, rounder, high)
            else:
                np.subtract(column.high, np.subtract(high, rounder, high), low)
            if column.low is not None:
                low += column.low
        if size > _WIDE:
            dots[block] = [parts[:, k] @ parts[:, k].T for k in range(per_block)]
        else:
            for others, factor, out in products:
                np.vecdot(others, factor, out[block])
    dots[:, :, 0, 0] = 0
    dots[0, 0, 0, 0] = rows
    return dots.reshape(-1, size, size)


def _assembled(dots: Floats, exponents: list[int], cuts: list[tuple[float, float]]) -> Split | None:
    """Adds up the stretches, the exact products as whole numbers, and undoes the shifts."""
    size, totals = len(exponents), dots.sum(axis=0).tolist()
    if not math.isfinite(sum(map(sum, totals))):
        return None
    units = (dots[:, :size, :size] * [[2.0 ** -(j + k) for k in exponents] for j in exponents]).astype(np.int64)
    uppers, lowers = (units >> 26).sum(axis=0).tolist(), (units & (2**26 - 1)).sum(axis=0).tolist()
    fine = 64 - min(exponents)  # the columns count in units of 2**-fine
    lows = [[0.0] * len(totals), *totals[size:]]
    sums = [[0] * size for _ in exponents]
    for j, k in _triangle(size):
        exact = (uppers[j][k] << 26) + lowers[j][k] << exponents[j] + exponents[k] + 2 * fine
        rounded = lows[j][k] + lows[k][j] + (lows[j][size + k - 1] if k else 0)
        sums[j][k] = sums[k][j] = exact + int(math.ldexp(rounded, 2 * fine))
    shifts = [int(math.ldexp(rounder, fine)) - int(math.ldexp(adder, fine)) for adder, rounder in cuts]
    if any(shifts):
        firsts = [total >> fine for total in sums[0]]
        sums[0] = [total << fine for total in firsts]
        for j, k in _triangle(size):
            moved = shifts[j] * firsts[k] + shifts[k] * firsts[j]
            sums[j][k] = sums[k][j] = sums[k][j] + moved + shifts[j] * shifts[k] * (firsts[0] >> fine)
    lengths = [math.sqrt(row[j]) for j, row in enumerate(totals)]
    centres = [1.0, *(rounder - adder for adder, rounder in cuts[1:])]
    return Split((sums, 1 << 2 * fine), centres, lengths[:size], [0.0, *lengths[size:]])


def _triangle(size: int) -> Iterator[tuple[int, int]]:
    return ((j, k) for j in range(size) for k in range(j + 1))
