"""Roots, logarithms, exponentials and the like as generators, tied together by their laws.

Each law is used only where it holds wherever both sides are defined: √(x²) is |x|, not x, unless x is known to be
positive.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import prod

from sympy import Abs, Expr, Integer, Mul, Pow, Rational, S, cos, exp, factorint, gamma, log, polygamma, sin

from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.ratios import Generators, Polynomial, Ratio
from symreg.algebra.special import NormalCdf, applied

_MOST_SHIFTED = 30


class Functions:
    """`normal` gives the normal form of an expression, and `positive` lists expressions known to be above zero."""

    def __init__(self, generators: Generators, normal: Callable[[Expr], Ratio], positive: Iterable[Expr]) -> None:
        self.generators, self.normal = generators, normal
        self.unread = list(positive)
        self.signs: dict[Polynomial, int] = {}

    def exp(self, argument: Ratio) -> Ratio:
        """exp(a + 2b) = exp(a)·exp(b)², and exp(ln a) = a."""
        result, argument = self.generators.number(1), argument.cancelled()
        bottom = Ratio(self.generators, self.generators.ring.one, argument.bottom).expression()
        for exponents, c in argument.top.items():
            term = self.generators.monomial(exponents) * bottom
            if isinstance(term, log) and c.denominator <= 2:
                base = self.normal(term.args[0])
                base = base if c.denominator == 1 else self.sqrt(base)
            else:
                square = self._opaque(exp, term) if c.denominator == 2 else None
                base = self._opaque(exp, term / c.denominator, square)
            result *= base ** int(c.numerator)
        return result

    def log(self, argument: Ratio) -> Ratio:
        if not argument:
            raise Undefined("the logarithm of zero")
        parts = self._positive_factors(argument)
        return sum((self._log_of_factor(part) * count for part, count in parts), self.generators.number(0))

    def sqrt(self, argument: Ratio) -> Ratio:
        if not argument:
            return argument
        result = self.generators.number(1)
        for part, count in self._positive_factors(argument):
            result *= part ** (count // 2)
            if count % 2 and isinstance(power := part.expression(), exp):
                result *= self.exp(self.normal(power.args[0]) / self.generators.number(2))
            elif count % 2:
                result *= self._opaque(lambda base, **_: Pow(base, S.Half, evaluate=False), part.expression(), part)
        return result

    def abs(self, argument: Ratio) -> Ratio:
        if not argument:
            return argument
        content, factors = self._factors(argument)
        return prod(
            (self._size(f) ** count for f, count in factors.items()), start=self.generators.number(abs(content))
        )

    def gamma(self, argument: Ratio) -> Ratio:
        """Γ(a + 2) = (a + 1)·a·Γ(a)."""
        number, rest = argument.expression().expand().as_coeff_Add()
        if rest == 0 and isinstance(number, Rational) and 0 < number < _MOST_SHIFTED and number.q <= 2:
            return self.normal(gamma(number))
        shift = int(number // 1) if rest != 0 and abs(number) < _MOST_SHIFTED else 0
        base = argument + -shift
        result = self._opaque(gamma, base.expression())
        for k in range(min(shift, 0), max(shift, 0)):
            result *= (base + k) ** (1 if shift > 0 else -1)
        return result

    def polygamma(self, order: Expr, argument: Ratio) -> Ratio:
        return self._opaque(lambda inside, **_: polygamma(order, inside, evaluate=False), argument.expression())

    def normal_cdf(self, argument: Ratio) -> Ratio:
        """Φ(−z) = 1 − Φ(z)."""
        is_turned = argument.expression().could_extract_minus_sign()
        inside = (argument * -1 if is_turned else argument).expression()
        share = self._opaque(lambda z, **_: applied(NormalCdf, z), inside)
        return self.generators.number(S.One) + share * -1 if is_turned else share

    def other(self, function: type, argument: Ratio) -> Ratio:
        inside = argument.expression()
        if (known := function(inside)).is_Rational:
            return self.generators.number(known)
        square = 1 + self.other(sin, argument) ** 2 * -1 if function is cos else None
        return self._opaque(function, inside, square)

    def _opaque(self, function: Callable[..., Expr], inside: Expr, square: Ratio | None = None) -> Ratio:
        meaning = function(inside, evaluate=False)
        generator = self.generators.generator(meaning)
        if square is not None and not square.bottom:
            self.generators.squares[self.generators.places[meaning]] = square.top
        return self.generators.whole(generator)

    def _log_of_factor(self, part: Ratio) -> Ratio:
        inside = part.expression()
        if inside is S.Exp1:
            return self.generators.number(1)
        if isinstance(inside, exp):
            return self.normal(inside.args[0])
        if isinstance(inside, Pow) and inside.exp is S.Half:
            return self.log(self.normal(inside.base)) / self.generators.number(2)
        return self._opaque(log, inside)

    def _factors(self, ratio: Ratio) -> tuple[Rational, Counter[Polynomial]]:
        content, factors = self.generators.factorised(ratio.top)
        for divisor in ratio.bottom.elements():
            factors.subtract(self.generators.factorised(divisor)[1])
        return Rational(content.numerator, content.denominator), Counter({f: k for f, k in factors.items() if k})

    def _positive_factors(self, ratio: Ratio) -> list[tuple[Ratio, int]]:
        """The factors of a positive quantity, each made positive, with their powers."""
        content, factors = self._factors(ratio)
        unknown, sign = self._open_signs(content, factors)
        together = self.generators.whole(prod(unknown, start=self.generators.ring.one) * sign)
        if len(unknown) == 1:
            parts = [(together, factors.pop(unknown[0]))]
        else:
            parts = [(together, 1)] if unknown else []
            factors.subtract(unknown)
        parts += [(self._size(factor), count) for factor, count in factors.items() if count]
        primes = Counter(factorint(abs(content.p), limit=1000))
        primes.subtract(factorint(content.q, limit=1000))
        return parts + [(self.generators.number(Integer(prime)), count) for prime, count in primes.items()]

    def _open_signs(self, content: Rational, factors: Counter[Polynomial]) -> tuple[list[Polynomial], int]:
        """The factors of a positive product whose own signs are not known, and the sign that they have together."""
        signs = {factor: self._sign(factor) for factor, count in factors.items() if count % 2}
        unknown = [factor for factor, sign in signs.items() if sign is None]
        known = prod(sign or 1 for sign in signs.values()) * (1 if content > 0 else -1)
        if not unknown and known < 0:
            raise Undefined("a root or a logarithm of a negative quantity")
        return unknown, known

    def _size(self, factor: Polynomial) -> Ratio:
        whole = self.generators.whole(factor)
        if sign := self._sign(factor):
            return self.generators.whole(factor * sign)
        inside = whole.expression()
        return self._opaque(Abs, -inside if inside.could_extract_minus_sign() else inside, whole * whole)

    def _sign(self, factor: Polynomial) -> int | None:
        if all(c > 0 and _is_positive(self.generators.monomial(exponents)) for exponents, c in factor.items()):
            return 1
        while self.unread and factor not in self.signs:
            with suppress(OutOfReach):
                if value := self.normal(self.unread.pop(0)):
                    unknown, sign = self._open_signs(*self._factors(value))
                    self.signs |= dict.fromkeys(unknown if len(unknown) == 1 else (), sign)
        return self.signs.get(factor)


def _is_positive(monomial: Expr) -> bool:
    parts = (factor.as_base_exp() for factor in Mul.make_args(monomial))
    return all(
        base is S.Exp1
        or isinstance(base, Abs | gamma | NormalCdf)
        or (base.is_Atom and base.is_positive)
        or not exponent.is_odd
        for base, exponent in parts
    )
