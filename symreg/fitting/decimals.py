"""Recovers the decimals that floats were typed as: 0.1 is one tenth, not 0.1000000000000000055…"""

import math
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from operator import add
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from symreg.fitting.pairs import Pair
from symreg.fitting.rationals import Floats, Rationals

FEW = 160
"""Up to so many values, reading their printed digits is quicker than arithmetic on arrays."""

_SAMPLE = 32
_MOST_PLACES = 22  # 10²² is the last power of ten that is a float
_WIDEST = 13  # powers of ten between the values of a column whose numerators fit a pair
_TENS = [10**places for places in range(24)]
_FLOAT_TENS = np.array(_TENS, float)
_STEPS = _FLOAT_TENS[:3, None]


@np.errstate(over="ignore")
def as_decimals(values: NDArray[np.floating[Any]]) -> tuple[Floats, int] | None:
    """Whole numbers and a count of decimal places, if these give the values in no more digits than their type keeps."""
    limit, places = 10.0 ** np.finfo(values.dtype).precision, 0
    scales = _FLOAT_TENS[: _MOST_PLACES + 1]

    def is_held(some: NDArray[np.floating[Any]], scale: Any) -> Any:
        return (np.rint(some.astype(np.float64, copy=False) * scale) / scale).astype(values.dtype, copy=False) == some

    doubtful = values[:: len(values) // _SAMPLE + 1]
    while len(doubtful):
        largest = float(np.abs(doubtful).max())
        allowed = scales[scales < limit / largest if largest else slice(None), None]
        enough = np.flatnonzero(is_held(doubtful, allowed[places:]).all(axis=1))
        if not len(enough):
            return None
        places += int(enough[0])
        doubtful = values[~is_held(values, scales[places])][:_SAMPLE]
    whole = np.rint(values.astype(np.float64, copy=False) * scales[places])
    return (whole, places) if np.abs(whole).max(initial=0) < limit else None


def as_numerators(values: Floats) -> tuple[Pair, int] | None:
    """The decimals that Python prints, as whole numbers and a count of places, if pairs of floats can hold them."""
    if scaled := as_decimals(values):
        return Pair(scaled[0]), scaled[1]
    digits, places, is_found = _shortest(values)
    if np.count_nonzero(is_found) < len(values) - FEW:
        return None
    for position in np.flatnonzero(~is_found).tolist():
        number = Decimal(repr(float(values[position])))
        places[position] = place = 16 - number.adjusted()
        digits[position] = int(Fraction(number) * Fraction(10) ** place)
    most = int(places.max())
    if most < 0 or most - places.min() > _WIDEST:
        return None
    factors = _FLOAT_TENS[most - places]
    product = Pair((digits & -32).astype(float)) * Pair(factors)
    return Pair(product.high, product.rest + (digits & 31) * factors), most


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
    scales = _FLOAT_TENS[places]
    scaled, reach = Pair(sizes) * Pair(scales), np.spacing(sizes) * scales / 2
    whole = scaled.high.astype(np.int64)
    hundreds = whole // 100 * 100
    rest = (whole - hundreds) + scaled.rest
    is_found &= (scaled.high > 1e16) & (scaled.high < 1e17) & (np.frexp(sizes)[0] != 0.5)
    candidates = np.rint(rest / _STEPS) * _STEPS
    distances = np.abs(candidates - rest)
    is_found &= np.minimum(np.abs(distances - reach), _STEPS / 2 - distances).min(axis=0) > 1e-9  # no tie of any kind
    is_near = distances < reach
    nearest = np.where(is_near[2], candidates[2], np.where(is_near[1], candidates[1], candidates[0]))
    return (hundreds + nearest.astype(np.int64)) * np.sign(values).astype(np.int64), places, is_found
