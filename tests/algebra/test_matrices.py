from fractions import Fraction

import pytest
from sympy import Matrix, Rational, S, Symbol, exp, log, symbols

from symreg.algebra.equality import Facts, proves
from symreg.algebra.evaluation import evaluate, same
from symreg.algebra.failures import ShapeMismatch
from symreg.algebra.grids import Grid
from symreg.algebra.nodes import Array, Diagonal, Entrywise, Identity, Inverted, Logistic, Norm, Traced
from symreg.algebra.nodes import Transposed as T
from symreg.algebra.written import minus, partial, plus, power, times

n, p = symbols("n p", integer=True, positive=True)
shrink = Symbol("lambda")
X, y, w, beta = Array("X", (n, p)), Array("y", (n, 1)), Array("w", (n, 1)), Array("beta", (p, 1))
e, W = minus(y, times(X, beta)), Diagonal(w)
sse, gram = times(T(e), e), times(T(X), X)
H = times(X, Inverted(gram), T(X))
ridged = plus(sse, times(shrink, power(Norm(beta), 2)))
fitted = Logistic(times(X, beta))
entropy = times(-1, plus(times(T(y), W, log(fitted)), times(T(minus(1, y)), W, log(minus(1, fitted)))))
EXPLICIT = {X: Matrix([[1, 2], [1, -1], [3, 5]]), y: Matrix([1, 0, 4]), w: Matrix([2, 1, 3]), beta: Matrix([2, -1])}
VALUES = {name: Grid.of(m.tolist()).each(int) for name, m in EXPLICIT.items()} | {n: 3, p: 2, shrink: 5}


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sse, plus(times(T(y), y), times(-2, T(beta), T(X), y), times(T(beta), gram, beta))),
        (times(H, H), H),
        (T(H), H),
        (times(H, X), X),
        (Traced(minus(Identity(), H)), n - p),
        (Traced(times(3, Inverted(gram), T(X), X)), 3 * p),
        (Traced(Identity(n)), n),
        (Traced(sse), sse),
        (power(minus(Identity(), H), 2), minus(Identity(), H)),
        (partial(sse, beta), times(-2, T(X), e)),
        (partial(ridged, beta, beta), times(2, plus(gram, times(shrink, Identity())))),
        (partial(entropy, beta), times(T(X), W, minus(fitted, y))),
        (partial(entropy, beta, beta), times(T(X), Diagonal(Entrywise(fitted, minus(1, fitted))), W, X)),
    ],
)
def test_an_identity_is_proved_and_holds_on_explicit_matrices(left, right):
    assert proves(left, right)
    assert same(evaluate(left, VALUES), evaluate(right, VALUES))


@pytest.mark.parametrize(
    ("left", "right"), [(H, Identity()), (times(T(X), e), S.Zero), (gram, times(X, T(X))), (Traced(H), n)]
)
def test_a_false_equation_is_not_proved(left, right):
    assert not proves(left, right)
    assert not same(evaluate(left, VALUES), evaluate(right, VALUES))


def test_the_gradient_equation_gives_the_solution():
    solution = times(Inverted(plus(gram, times(shrink, Identity()))), T(X), y)
    assert proves(beta, solution, Facts(zeros=(partial(ridged, beta),)))
    assert not proves(beta, solution, Facts(zeros=(partial(sse, beta),)))


def test_gradients_agree_with_sympy_on_explicit_entries():
    b = Matrix(symbols("b:2"))
    rows = zip(EXPLICIT[X] * b, EXPLICIT[y], EXPLICIT[w], strict=True)
    scalar = sum(weight * (log(1 + exp(z)) - label * z) for z, label, weight in rows)
    expected = [scalar.diff(entry).subs(dict(zip(b, EXPLICIT[beta], strict=True))).evalf(40) for entry in b]
    found = evaluate(partial(entropy, beta), VALUES).entries
    assert all(abs(Rational(Fraction(u)) - v) < 1e-35 for u, v in zip(found, expected, strict=True))


def test_an_ill_shaped_product_has_no_value():
    with pytest.raises(ShapeMismatch):
        evaluate(times(X, y), VALUES)
