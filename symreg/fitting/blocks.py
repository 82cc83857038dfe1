"""Sums of products of long columns, by cutting floats into pieces so short that BLAS adds their products exactly.

The idea is Ozaki, Ogita, Oishi and Rump's error-free matrix product. `split_products` cuts each value in two, and is
right to about 67 bits; `exact_products` goes on cutting until nothing is left.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symreg.fitting.pairs import Pair
from symreg.fitting.rationals import Floats

DOT = 8192
"""The length of one dot product: short enough to stay in the cache and on one thread."""

BLOCK = 3 * DOT

Products = tuple[list[list[int]], int]
"""A symmetric matrix of whole numbers, and their common denominator."""

_PIECE_BITS = 20  # two pieces and the length of a dot product fill the 53 bits of a float
_FINEST = 1100  # every float is a whole multiple of 2**-_FINEST
_MODERATE = 2.0**200
_WIDE = 32


def exact_products(blocks: Iterable[Sequence[Pair]]) -> Products:
    """Σ of each column times each. A block holds the same rows of all columns, whose values are finite."""
    sums: Any = 0
    for block in blocks:
        for start in range(0, len(block[0].high), DOT):
            columns = [column[start : start + DOT] for column in block]
            cut = [[*_pieces(column.high), *(() if column.low is None else _pieces(column.low))] for column in columns]
            pieces = np.array([piece for column in cut for piece, _ in column])
            exponents = np.array([exponent + _FINEST for column in cut for _, exponent in column], object)
            firsts = np.cumsum([0, *map(len, cut[:-1])])
            products = (pieces @ pieces.T).astype(np.int64).astype(object) << np.add.outer(exponents, exponents)
            sums = sums + np.add.reduceat(np.add.reduceat(products, firsts, axis=0), firsts, axis=1)
    return _lowest_terms(sums, 2 * _FINEST)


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


def _lowest_terms(sums: NDArray[np.object_], exponent: int) -> Products:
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
    shifts: Floats
    highs: Floats
    lows: Floats

    def doubt(self, left: Floats, right: Floats) -> Floats:
        """Bounds the error of `Σ (left·columns)(right·columns)`, for each pair of rows of coefficients.

        A dot product of m terms is taken to err by at most √m roundings (Higham and Mary, 2019).
        """
        high = [
            np.abs(side @ self.shifts) * self.highs[0] + np.abs(side[:, 1:]) @ self.highs[1:] for side in (left, right)
        ]
        low = [np.abs(side) @ self.lows for side in (left, right)]
        bound: Floats = math.sqrt(DOT) * 2.0**-53 * (high[0] * low[1] + low[0] * high[1] + low[0] * low[1])
        return bound


def split_products(rows: int, block_at: Callable[[slice], Sequence[Pair]]) -> Split | None:
    """`None` if a value is not finite, or of so extreme a size that products of pieces would leave floats' range."""
    sample = np.array([column.high for column in block_at(slice(0, rows, rows // 256 + 1))])
    centres = sample.mean(axis=1)
    spreads = sample.std(axis=1)
    centres[np.abs(centres) < 4 * spreads] = 0
    lengths = np.sqrt(DOT * np.square(sample - centres[:, None]).mean(axis=1))
    lengths = np.where(lengths > 0, lengths, np.maximum(np.abs(centres), 1))
    count = len(centres)
    for _ in range(2):  # the sample may have missed the largest values
        if not all(1 / _MODERATE < length < _MODERATE for length in lengths.tolist()):
            return None
        exponents = np.frexp(1.2 * lengths)[1] - 26
        grids = np.ldexp(1.0, exponents)
        rounders = 1.5 * 2.0**52 * grids
        adders = rounders - np.rint(centres / grids) * grids
        dots = _dot_products(rows, block_at, list(zip(adders.tolist(), rounders.tolist(), strict=True)))
        squares = np.einsum("kjj->jk", dots)
        lengths = np.sqrt(squares[1 : count + 1].max(axis=1))
        if (lengths < 1.4 * 2.0**26 * grids).all():  # then no partial sum of high parts can have been rounded
            return _assembled(dots, [0, *exponents.tolist()], adders, rounders) if np.isfinite(dots).all() else None
    return None


def _dot_products(rows: int, block_at: Callable[[slice], Sequence[Pair]], cuts: list[tuple[float, float]]) -> Floats:
    """For each stretch of `DOT` rows, the lower triangle of the products of `[1, *high parts, *low parts]`."""
    count, per_block = len(cuts), BLOCK // DOT
    size = 2 * count + 1
    dots = np.zeros((-(-rows // BLOCK), size, size, per_block))
    memory = np.empty(size * BLOCK + 8)
    flat = memory[-memory.ctypes.data % 64 // 8 :][: size * BLOCK].reshape(size, BLOCK)  # aligned to a cache line
    flat[0] = 1
    parts = flat.reshape(size, per_block, DOT)
    factors = [(j, parts[j], parts[: j + 1]) for j in range(1, size)]
    work = list(zip(flat[1 : count + 1], flat[count + 1 :], cuts, strict=True))
    for start, out in zip(range(0, rows, BLOCK), dots, strict=True):
        if rows - start < BLOCK:
            flat[:, rows - start :] = 0
            work = [(high[: rows - start], low[: rows - start], cut) for high, low, cut in work]
        for column, (high, low, (adder, rounder)) in zip(block_at(slice(start, start + BLOCK)), work, strict=True):
            np.add(column.high, adder, high)  # rounds to the grid
            if adder == rounder:
                np.subtract(column.high, np.subtract(high, rounder, high), low)
            else:
                np.subtract(column.high, np.subtract(high, adder, low), low)
                np.subtract(high, rounder, high)
            if column.low is not None:
                low += column.low
        if size > _WIDE:
            out[...] = np.stack([np.tril(parts[:, k] @ parts[:, k].T) for k in range(per_block)], axis=2)
        else:
            for j, factor, others in factors:
                np.vecdot(others, factor, out[j, : j + 1])
    dots[:, 0, 0] = 0
    dots[0, 0, 0, 0] = rows
    return dots.transpose(0, 3, 1, 2).reshape(-1, size, size)


def _assembled(dots: Floats, exponents: list[int], adders: Floats, rounders: Floats) -> Split:
    """Adds up the stretches, the exact products as whole numbers, and undoes the shifts."""
    size, scale = len(exponents), np.add.outer(exponents, exponents)
    units = np.ldexp(dots[:, :size, :size], -scale).astype(np.int64)
    exact = ((units >> 26).sum(axis=0).astype(object) << 26) + (units & (2**26 - 1)).sum(axis=0).astype(object)
    totals = dots.sum(axis=0)
    totals = totals + np.tril(totals, -1).T
    rounded = np.zeros((size, size))
    rounded[1:] = totals[size:, :size]
    rounded += rounded.T
    rounded[1:, 1:] += totals[size:, size:]
    finest = 64 - min(exponents)

    def whole(values: Floats, exponent: int) -> NDArray[np.object_]:
        return np.frompyfunc(int, 1, 1)(np.ldexp(values, exponent))  # type: ignore[no-any-return]

    sums = (exact + np.tril(exact, -1).T << (scale + 2 * finest).astype(object)) + whole(rounded, 2 * finest)
    shifts = np.array([0, *(whole(rounders, finest) - whole(adders, finest))], object)
    if shifts.any():
        sums = (sums << finest) + np.outer(shifts, sums[0])
        sums = (sums << finest) + np.outer(sums[:, 0], shifts)
        finest *= 2
    lengths = np.sqrt(totals.diagonal())
    lows = np.concatenate([[0], lengths[size:]])
    return Split(_lowest_terms(sums, 2 * finest), np.concatenate([[1], rounders - adders]), lengths[:size], lows)
