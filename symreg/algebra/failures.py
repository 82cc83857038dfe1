"""The ways in which a calculation can stop short of a value."""


class Undefined(ArithmeticError):
    """The expression has no value here: the log of a negative number, say."""


class DividesByZero(Undefined):
    """A denominator is zero, or a matrix has no inverse."""


class ShapeMismatch(Undefined):
    """Matrices whose sizes do not fit together."""


class OutOfReach(ArithmeticError):
    """The expression is too large, or of a kind that the algebra does not cover."""
