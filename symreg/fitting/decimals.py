"""Recovers the decimals that floats were typed as: 0.1 is one tenth, not 0.1000000000000000055…"""

import math
from decimal import Decimal
from itertools import repeat
from operator import add
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from symreg.fitting.pairs import Pair
from symreg.fitting.rationals import Floats, Rationals

FEW = 64
_TENS = [10**places for places in range(24)]


def as_decimals(values: NDArray[np.floating[Any]]) -> tuple[Floats, int] | None:
    """Whole numbers and a count of decimal places, if these give the values in no more digits than their type keeps."""
    limit, places, doubtful = 10.0 ** np.finfo(values.dtype).precision, 0, values[:: len(values) // FEW + 1]
    for sample in (doubtful, values):
        wide = doubtful = sample.astype(np.float64, copy=False)
        largest = float(np.abs(wide).max(initial=0))
        while places <= 22 and largest * 10.0**places < limit:
            doubtful = doubtful[(np.rint(doubtful * 10.0**places) / 10.0**places).astype(values.dtype) != doubtful]
            if not len(doubtful):
                break
            places += 1
        else:
            return None
    return np.rint(wide * 10.0**places), places


def as_printed(values: Floats) -> Rationals:
    """Each value as the shortest decimal that gives it, which is the one that Python prints."""
    if len(values) <= FEW:
        return _from_text(values.tolist())
    if scaled := as_decimals(values):
        return Rationals(scaled[0].astype(np.int64).astype(object), _TENS[scaled[1]])
    digits, places, is_found = _shortest(values)
    most = int(places.max())
    found = Rationals(digits.astype(object) * np.array(_TENS, object)[most - places], _TENS[most])
    if is_found.all():
        return found
    others = _from_text(values[~is_found].tolist())
    common = math.lcm(found.denominator, others.denominator)
    numerators = found.over(common)
    numerators[~is_found] = others.over(common)
    return Rationals(numerators, common)


def _from_text(values: list[float]) -> Rationals:
    if printed := printed_digits(values):
        return Rationals(np.array(printed[0], object), printed[1])
    return Rationals.of([Decimal(repr(value)).as_integer_ratio() for value in values])


def printed_digits(values: list[float]) -> tuple[list[int], int] | None:
    """Numerators and a power of ten, if all values print as plain decimals, with no exponent."""
    text = orjson.dumps(values).decode()[1:-1]  # the digits that `repr` gives, ten times as fast
    if not values or "e" in text or "n" in text:
        return None
    parts = text.replace(".", ",").split(",")
    places = max(map(len, parts[1::2]))
    return list(map(int, map(add, parts[::2], map(str.ljust, parts[1::2], repeat(places), repeat("0"))))), _TENS[places]


def _shortest(values: Floats) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
    """For a whole array at once: 17 digits, their decimal places, and where these are sure to be what Python prints.

    Each value is scaled exactly to 17 digits. The nearest multiple of 100, of 10 or of 1 is then taken, whichever is
    the first to lie within half the distance to the next float.
    """
    sizes = np.abs(values)
    is_found = (sizes > 1e-5) & (sizes < 1e15)
    sizes = np.where(is_found, sizes, 1.5)
    places = 16 - np.floor(np.log10(sizes)).astype(np.int64)
    scales = np.array(_TENS, float)[places]
    scaled, reach = Pair(sizes) * Pair(scales), np.spacing(sizes) * scales / 2
    whole = scaled.high.astype(np.int64)
    hundreds = whole // 100 * 100
    rest = (whole - hundreds) + scaled.rest
    is_found &= (scaled.high > 1e16) & (scaled.high < 1e17) & (np.frexp(sizes)[0] != 0.5)
    nearest = rest
    for step in (1, 10, 100):
        candidate = np.rint(rest / step) * step
        distance = np.abs(candidate - rest)
        is_found &= (np.abs(distance - reach) > 1e-9) & (np.abs(distance - step / 2) > 1e-9)  # no tie of either kind
        nearest = np.where(distance < reach, candidate, nearest)
    return (hundreds + nearest.astype(np.int64)) * np.sign(values).astype(np.int64), places, is_found
