"""Exact sums of products of short columns, cut into limbs so short that BLAS multiplies them without rounding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symreg.fitting.blocks import piece_products
from symreg.fitting.decimals import as_numerators
from symreg.fitting.rationals import Floats

_BITS = 18  # two limbs, a carry in each and the 14 bits of a short column's length fit the 53 bits of a float
_UNITS = 2.0 ** (-_BITS * np.arange(8.0))[:, None]


@dataclass(slots=True)
class Limbs:
    """A column of numerators over one denominator. Each row counts in units 2¹⁸ times those of the row before."""

    rows: Floats
    denominator: int = 1

    @classmethod
    def as_printed(cls, values: Floats) -> "Limbs | None":
        """Each value as the decimal that Python prints for it, unless their sizes differ too widely."""
        if (found := as_numerators(values)) is None:
            return None
        numerators, places = found
        rows = _cut(numerators.high)
        if numerators.low is not None:
            lows = _cut(numerators.low)
            rows[: len(lows)] += lows
        return cls(rows, 10**places)


def _cut(whole: Floats) -> Floats:
    rows = np.floor(whole * _UNITS[: int(np.abs(whole).max()).bit_length() // _BITS + 1])
    rows[:-1] -= rows[1:] * 2.0**_BITS
    return rows


def limb_products(columns: Sequence[Limbs]) -> list[list[int]]:
    """Σ of each column's numerators times each other's."""
    pieces = [[(row, _BITS * k) for k, row in enumerate(column.rows)] for column in columns]
    products: list[list[int]] = piece_products(pieces).tolist()
    return products
