"""What stands where, and in which brackets. The order of terms and factors is always the expression's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from sympy import Add, Derivative, Expr, IndexedBase, Mul, Rel, S, Sum, Symbol, sympify

from symreg.algebra.nodes import Array, Dots
from symreg.algebra.written import Chain, is_fraction, power, times
from symreg.notation.names import Name, is_letter
from symreg.notation.printing.boxes import AT_FACTOR, AT_TERM, Box, Edge, Face, Rank, breakable, row
from symreg.notation.printing.numerals import decimal_digits, reads_better_as_decimal

_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_CALLS = {
    "log": "ln",
    "Logistic": "σ",
    "Variance": "Var",
    "Covariance": "Cov",
    "Diagonal": "diag",
    "Traced": "tr",
    "Trace": "tr",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "Max": "max",
    "Min": "min",
}
_MARKS = {"Dots": "⋯", "Infinity": "∞", "Pi": "π", "ComplexInfinity": "∞", "NaN": "?"}
_COUNTS = {"n", "N", "M", "nu"}
# Before a bracket these letters would read as functions.
_CALLABLE = {"sigma", "E", "P"}


@dataclass(frozen=True)
class Layout:
    """Has a method `_<Class>` for each kind of node, found along the node's class hierarchy."""

    face: Face

    @cached_property
    def small(self) -> "Layout":
        return self if self.face.small else Layout(replace(self.face, small=True))

    def line(self, formula: Expr | Rel | Chain | int) -> Box:
        if not isinstance(formula, Chain):
            return self.box(sympify(formula, strict=True))
        return self.side_by_side([row(*self.members(each), rank=Rank.TERMS) for each in statements(formula)])

    def side_by_side(self, boxes: Sequence[Box]) -> Box:
        return self.face.joined(",  ", boxes, Rank.TERMS)

    def members(self, chain: Chain) -> list[Box]:
        """Each member after the first comes with the relation before it."""
        first, *others = map(self.box, chain.members)
        return [first, *(row(self.face.sign(f" {sign} "), box) for sign, box in zip(chain.signs, others, strict=True))]

    def box(self, expr: Expr) -> Box:
        for kind in type(expr).__mro__:
            if kind.__name__ in _MARKS:
                return self.face.sign(_MARKS[kind.__name__])
            if method := getattr(self, f"_{kind.__name__}", None):
                box: Box = method(expr)
                return box
        name = type(expr).__name__
        return self.call(_CALLS.get(name, name), expr.args)

    def call(self, name: str, arguments: Sequence[Expr], fences: str = "()") -> Box:
        inner = self.face.joined(", ", [self.box(argument) for argument in arguments] or [self.face.sign("")])
        return row(self.face.function(name), self.face.fenced(inner, fences), rank=Rank.POWER)

    # Names and numbers

    def _Symbol(self, symbol: Symbol) -> Box:
        stem, _, below = symbol.name.partition("_")
        return self.face.name(Name(stem, below=below) if stem == "SE" else Name.of(symbol.name))

    _IndexedBase = _Idx = _Symbol

    def _Indexed(self, expr: Expr) -> Box:
        return self.face.name(Name.of(expr.base.name), [self.small.box(index) for index in expr.indices])

    def _Array(self, array: Array) -> Box:
        return self.face.name(Name.of(array.name), bold=True)

    _MatrixSymbol = _Array

    def _Identity(self, expr: Expr) -> Box:
        return self.face.name(Name("I"), [self.small.box(size) for size in expr.args], bold=True)

    def _Ones(self, _: Expr) -> Box:
        return self.face.name(Name("1"), bold=True)

    def _Scalar(self, expr: Expr) -> Box:
        return self.box(expr.args[0])

    def _Exp1(self, _: Expr) -> Box:
        return self.face.exponential(self.box(S.One))

    def _Number(self, number: Expr) -> Box:
        minus, size = _sign_and_size(number)
        if minus:
            return self.negated(self.box(size))
        if number.is_Integer:
            return self.face.digits(str(number))
        if number.is_Rational and not reads_better_as_decimal(number):
            return self.face.fraction(self.face.digits(str(number.p)), self.face.digits(str(number.q)))
        digits, exponent = decimal_digits(number)
        if not exponent:
            return self.face.digits(digits)
        scale = self.face.raised(self.face.digits("10"), self.box(S(exponent)))
        return row(self.face.digits(digits), self.face.sign("×"), scale, rank=Rank.PRODUCT)

    # Sums of terms

    def negated(self, box: Box) -> Box:
        return row(self.face.sign("−"), box, rank=Rank.SIGNED)

    def _Add(self, expr: Add) -> Box:
        parts: list[Box] = []
        for place, term in enumerate(expr.args):
            minus, size = _sign_and_size(term)
            box = self.box(size)
            if box.rank <= (Rank.SIGNED if place or minus else Rank.TERMS) or _runs_on(
                box, size, expr.args[place + 1 :]
            ):
                box = self.face.fenced(box)
            if place:
                parts += [breakable(self.face.sign(" − " if minus else " + "), AT_TERM), box]
            else:
                parts.append(self.negated(box) if minus else box)
        return row(*parts, rank=Rank.TERMS)

    # Products, fractions and powers

    def _Mul(self, expr: Mul) -> Box:
        minus, size = _sign_and_size(expr)
        if minus:
            box = self.box(size)
            return self.negated(self.face.fenced(box) if box.rank <= Rank.SIGNED else box)
        if is_fraction(expr) and _divides(expr.args[1]):
            return self.quotient(expr.args[0], expr.args[1].base)
        if not any(map(_divides, expr.args)):
            return self.product(expr.args)
        above = [factor for factor in expr.args if not _divides(factor)]
        below = [_reciprocal(factor) for factor in expr.args if _divides(factor)]
        if above and above[0].is_Rational:
            coefficient = above.pop(0)
            above, below = (
                [S(coefficient.p)] * (coefficient.p != 1) + above,
                [S(coefficient.q)] * (coefficient.q != 1) + below,
            )
        return self.quotient(times(*above), times(*below))

    def quotient(self, numerator: Expr, denominator: Expr) -> Box:
        return self.face.fraction(self.small.box(numerator), self.small.box(denominator))

    def product(self, factors: Sequence[Expr]) -> Box:
        boxes = [self.box(factor) for factor in factors]
        # (Σx)(Σy): where one sum needs brackets, the last one gets them too.
        closed = any(box.reaching for box in boxes[:-1])
        boxes = [
            self.face.fenced(box) if box.rank < Rank.PRODUCT or (closed and box.reaching) else box for box in boxes
        ]
        parts = [boxes[0]]
        for before, factor, left, right in zip(factors, factors[1:], boxes, boxes[1:], strict=False):
            between = self.face.sign("·") if _needs_dot(before, factor, left, right) else self.face.gap(left, right)
            if isinstance(before, Dots) or isinstance(factor, Dots):
                between = self.face.sign(" ")
            parts += [breakable(between, AT_FACTOR) if max(left.width, right.width) > 6 else between, right]
        return row(*parts, rank=Rank.PRODUCT)

    def _Pow(self, expr: Expr) -> Box:
        base, exponent = expr.args
        if exponent is S.Half:
            return self.face.root(self.box(base))
        if exponent in (S.NegativeOne, -S.Half) and _divides(expr):
            return self.quotient(S.One, _reciprocal(expr))
        return self.raised(base, self.small.box(exponent))

    _MatPow = _Pow

    def raised(self, base: Expr, exponent: Box) -> Box:
        return self.face.raised(self.face.at_least(Rank.ATOM, self.box(base)), exponent)

    def _exp(self, expr: Expr) -> Box:
        return self.face.exponential(self.small.box(expr.args[0]))

    def _log10(self, expr: Expr) -> Box:
        name = self.face.name(Name("log"), [self.face.digits("10")])
        return row(name, self.face.fenced(self.box(expr.args[0])), rank=Rank.POWER)

    def _Abs(self, expr: Expr) -> Box:
        return self.face.fenced(self.box(expr.args[0]), "||")

    def _Expectation(self, expr: Expr) -> Box:
        return self.call("E", expr.args, "[]")

    # Operators that reach to the right

    def reaching(self, operator: Box, operand: Box, fences: str = "()", nested: bool = False) -> Box:
        if operand.rank < Rank.PRODUCT or (operand.reaching and not nested):
            operand = self.face.fenced(operand, fences)
        return row(operator, self.face.gap(operator, operand), operand, rank=Rank.PRODUCT)._replace(reaching=True)

    def _Sum(self, expr: Expr, sign: str = "Σ") -> Box:
        box, nested = self.box(expr.function), isinstance(expr.function, type(expr) | Derivative)
        indices = {limit[0] for inner in expr.atoms(Sum) | {expr} for limit in inner.limits}
        for index, first, last in expr.limits:
            below: Box | None = self.small.box(index)
            above: Box | None = None
            if not ((self.face.small or self.face.terse) and first == 1 and last.is_Symbol and last.name in _COUNTS):
                below, above = self.small.binding(index, "=", first), self.small.box(last)
            elif len(indices) == 1 and index.name == "i":
                below = None
            box, nested = self.reaching(self.face.operator(sign, below, above), box, nested=nested), True
        return box

    def _Product(self, expr: Expr) -> Box:
        return self._Sum(expr, "Π")

    def binding(self, variable: Expr, sign: str, value: Expr) -> Box:
        return row(self.box(variable), self.face.sign(sign), self.box(value))

    def _Limit(self, expr: Expr) -> Box:
        function, variable, target = expr.args[:3]
        operator = self.face.operator("lim", self.small.binding(variable, "→", target), None)
        return self.reaching(operator, self.box(function))

    def _Derivative(self, expr: Expr) -> Box:
        face, mark = self.face, self.face.sign("∂")
        order = sum(count for _, count in expr.variable_count)
        above = mark if order == 1 else face.raised(mark, self.box(order))
        variables = (variable if count == 1 else power(variable, count) for variable, count in expr.variable_count)
        below = face.joined(" ", [row(mark, face.at_least(Rank.POWER, self.box(variable))) for variable in variables])
        if isinstance(expr.expr, Symbol | Array) or expr.expr.is_Indexed:
            return face.differential(row(above, self.box(expr.expr)), below)
        operand, is_sum = self.box(expr.expr), isinstance(expr.expr, Sum)
        operator = face.differential(above, below)._replace(last=Edge.WORD)
        box = self.reaching(operator, operand if is_sum else face.fenced(operand, "[]"), nested=True)
        return box._replace(first=Edge.FRACTION)

    def _Subs(self, expr: Expr) -> Box:
        at = [self.small.binding(variable, "=", value) for variable, value in zip(*expr.args[1:], strict=True)]
        inner = self.box(expr.args[0])
        return self.face.evaluated(self.face.at_least(Rank.SLASHED, inner), self.face.joined(", ", at))

    # Matrices

    def _Transposed(self, expr: Expr) -> Box:
        return self.raised(expr.args[0], self.face.sign("ᵀ"))

    def _Inverted(self, expr: Expr) -> Box:
        return self.raised(expr.args[0], self.box(S.NegativeOne))

    _Transpose, _Inverse = _Transposed, _Inverted

    def _Entrywise(self, expr: Expr) -> Box:
        factors = [self.face.at_least(Rank.POWER, self.box(factor)) for factor in expr.args]
        return self.face.joined(" ⊙ ", factors, Rank.SLASHED)

    def _Norm(self, expr: Expr) -> Box:
        return self.face.fenced(self.box(expr.args[0]), "‖‖")

    def _MatrixBase(self, matrix: Any, fences: str = "[]") -> Box:
        return self.face.grid([[self.small.box(entry) for entry in entries] for entries in matrix.tolist()], fences)

    def _Determinant(self, expr: Expr) -> Box:
        matrix = expr.args[0]
        return self._MatrixBase(matrix, "||") if hasattr(matrix, "tolist") else self.call("det", expr.args)

    _MatAdd, _MatMul = _Add, _Mul

    # Whole statements

    def _Relational(self, expr: Rel) -> Box:
        return self.line(Chain(expr.args, relations=(_RELATIONS.get(expr.rel_op, expr.rel_op),)))

    def _Tuple(self, expr: Expr) -> Box:
        return self.call("", expr.args)


def statements(chain: Chain) -> list[Chain]:
    """The equations that commas set side by side. The last has the number."""
    starts = [0, *(place + 1 for place, sign in enumerate(chain.signs) if sign == ","), len(chain.members)]
    return [
        Chain(chain.members[start:end], chain.number if end == starts[-1] else None, chain.signs[start : end - 1])
        for start, end in pairwise(starts)
    ]


def _sign_and_size(term: Expr) -> tuple[bool, Expr]:
    """Whether a term starts with a minus sign, and what stands after that."""
    if term.is_Number:
        return (True, -term) if term.is_extended_negative else (False, term)
    if not (isinstance(term, Mul) and term.args[0].is_Number and term.args[0].is_extended_negative):
        return False, term
    first, *others = term.args
    return True, times(*others) if first is S.NegativeOne else times(-first, *others)


def _divides(factor: Expr) -> bool:
    """Whether a factor belongs under a fraction bar."""
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0 and _is_scalar(factor.base))


def _is_scalar(expr: Expr) -> bool:
    return not isinstance(expr, Array) and not getattr(expr, "is_Matrix", False)


def _reciprocal(factor: Expr) -> Expr:
    return factor.base if factor.exp is S.NegativeOne else power(factor.base, -factor.exp)


def _runs_on(box: Box, term: Expr, later: Sequence[Expr]) -> bool:
    """Whether a sum at the end of `term` would be read as taking in a later term, where its index is free."""
    if not box.reaching or not later:
        return False
    indices = {limit[0] for inner in term.atoms(Sum) for limit in inner.limits}
    return any(_is_free(index, other) for index in indices for other in later)


def _is_free(index: Symbol, expr: Expr) -> bool:
    if isinstance(expr, Sum) and index in expr.variables:
        return False
    return bool(expr == index) or any(_is_free(index, part) for part in expr.args)


def _is_word(factor: Expr) -> bool:
    named = factor.base if factor.is_Pow else factor
    named = named.base if named.is_Indexed else named
    return isinstance(named, Symbol | IndexedBase) and not is_letter(Name.of(named.name).stem)


def _needs_dot(before: Expr, factor: Expr, left: Box, right: Box) -> bool:
    if right.first is Edge.DIGIT or factor.is_Number or before in (S.Zero, S.One):
        return True
    if (_is_word(before) and right.first is not Edge.OPERATOR) or (_is_word(factor) and left.last is not Edge.DIGIT):
        return Edge.FRACTION not in (left.last, right.first)
    if right.first is Edge.FRACTION:
        return left.last in (Edge.DIGIT, Edge.FRACTION)
    return right.first is Edge.FENCE and before.is_Symbol and before.name in _CALLABLE
