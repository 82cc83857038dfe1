"""The sums of a very long scatter of points about a line, in plain floats.

Floats lose digits where large sums cancel. Taking a rough line out of the points first leaves nothing to cancel, and
costs half as much as splitting each value. The rough line is then put back in exact arithmetic.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symreg.fitting.blocks import BLOCK, DOT, Products, lowest_terms, workspace
from symreg.fitting.rationals import Floats

_ROUNDING = 2.0**-53
_SAMPLE = 256
_UNIT = 300  # all is counted in units of 2**-_UNIT
_MODERATE = 2.0**60


@dataclass(frozen=True)
class Levelled:
    """The products of `[1, x, y]`, found from u = x − x0 and v = y − y0 − slope·u. `lengths` are those of 1, u, v."""

    products: Products
    x0: float
    y0: float
    slope: float
    lengths: tuple[float, ...]

    def doubt(self, places: Sequence[int], left: Sequence[float], right: Sequence[float]) -> float:
        """Bounds the error in the sum of products of two combinations of the columns at `places`."""
        (a, a_error), (b, b_error) = self._size(left, places), self._size(right, places)
        return _ROUNDING * ((math.sqrt(DOT) + 1) * a * b + a_error * b + b_error * a)

    def _size(self, factors: Sequence[float], places: Sequence[int]) -> tuple[float, float]:
        """The length of a combination, and that of the roundings which went into its entries."""
        one, x, y = (sum(f for f, place in zip(factors, places, strict=False) if place == k) for k in range(3))
        parts = (one + x * self.x0 + y * self.y0, x + y * self.slope, y)
        constant, u, v = (abs(part) * length for part, length in zip(parts, self.lengths, strict=True))
        return constant + u + v, u + 2 * v + 3 * abs(y * self.slope) * self.lengths[1]


def levelled_products(x: Floats, y: Floats) -> Levelled | None:
    """`None` where a sample shows that this would not be accurate enough, or a value is not finite."""
    if (line := _rough_line(x[:: len(x) // _SAMPLE | 1], y[:: len(y) // _SAMPLE | 1])) is None:
        return None
    x0, y0, slope = line
    dots = _dot_products(x, y, x0, y0, slope).tolist()
    if not all(abs(sum(dot)) < _MODERATE**3 for dot in dots):
        return None
    su, uu, sv, uv, vv = map(math.fsum, dots)
    gram: list[list[float]] = [[len(x), su, sv], [su, uu, uv], [sv, uv, vv]]
    back: list[list[float]] = [[1, 0, 0], [x0, 1, 0], [y0, slope, 1]]
    exact, turn = (np.array([[int(math.ldexp(v, _UNIT)) for v in row] for row in m], np.object_) for m in (gram, back))
    lengths = tuple(map(math.sqrt, (len(x), uu, vv)))
    return Levelled(lowest_terms(turn @ exact @ turn.T, 3 * _UNIT), x0, y0, slope, lengths)


def _rough_line(x: Floats, y: Floats) -> tuple[float, float, float] | None:
    """A centre and a slope, if the points scatter about the line, and neither coefficient is lost in the scatter."""
    x0, y0 = float(x.sum()) / len(x), float(y.sum()) / len(y)
    u, v = x - x0, y - y0
    uu, uv, vv = float(u @ u), float(u @ v), float(v @ v)
    if not all(1 / _MODERATE**2 < size < _MODERATE**2 for size in (uu, vv)):
        return None
    slope = uv / uu
    scatter = math.sqrt(max(vv - slope * uv, 0))
    reach = scatter * (len(x) ** -0.5 + abs(x0) / math.sqrt(uu))
    is_clear = min(abs(slope) * math.sqrt(uu) / (scatter or 1), abs(y0 - slope * x0) / (reach or 1)) > 0.25
    is_held = all(value == 0 or abs(value) > 2.0 ** (53 - _UNIT) for value in (x0, y0))
    return (x0, y0, slope) if is_clear and is_held and math.sqrt(vv) < 50 * scatter else None


def _dot_products(x: Floats, y: Floats, x0: float, y0: float, slope: float) -> Floats:
    """Σu, Σu², Σv, Σuv and Σv² over each stretch of `DOT` rows."""
    dots = np.empty((5, -(-len(x) // BLOCK), BLOCK // DOT))
    flat = workspace(4)
    parts = flat.reshape(4, -1, DOT)
    for block, start in enumerate(range(0, len(x), BLOCK)):
        if (rows := min(BLOCK, len(x) - start)) < BLOCK:
            flat[:, rows:] = 0
        _, u, v, rise = flat[:, :rows]
        np.multiply(np.subtract(x[start : start + BLOCK], x0, u), slope, rise)
        np.subtract(np.subtract(y[start : start + BLOCK], y0, v), rise, v)
        np.vecdot(parts[:2], parts[1], dots[:2, block])
        np.vecdot(parts[:3], parts[2], dots[2:, block])
    return dots.reshape(5, -1)
