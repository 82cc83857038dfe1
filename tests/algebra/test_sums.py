from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Determinant, ImmutableMatrix, IndexedBase, Product, Rational, Sum, Symbol, symbols
from sympy.functions import cos, exp, log, sin, sqrt

from symreg.algebra.equality import Algebra, Facts, proves
from symreg.algebra.evaluation import Approximate, evaluate, same
from symreg.algebra.failures import DividesByZero, OutOfReach, Undefined
from symreg.algebra.nodes import Dots, Logistic
from symreg.algebra.written import minus, over, partial, plus, power, tidy, times, total

i, j = symbols("i j", integer=True)
n = Symbol("n", integer=True, positive=True)
a, b, z, xbar, ybar, loss = symbols("a b z xbar ybar loss")
x, y, e, p = map(IndexedBase, "xyep")


def S(term, index=i):
    return total(term, index, n)


NAMES = {
    xbar: S(x[i]) / n,
    ybar: S(y[i]) / n,
    e[i]: y[i] - a - b * x[i],
    p[i]: Logistic(a + b * x[i]),
    loss: S(e[i] ** 2),
}
Sxx, Sxy, Syy = S((x[i] - xbar) ** 2), S((x[i] - xbar) * (y[i] - ybar)), S((y[i] - ybar) ** 2)
ALWAYS = Facts(NAMES, positive=(Sxx, Syy, n - 1))
AT_OPTIMUM = Facts(NAMES, (partial(loss, a), partial(loss, b)), ALWAYS.positive)
DATA = {n: 4, x: [-2, 1, 3, 7], y: [5, -1, 2, 4], a: Fraction(1, 3), b: Fraction(-1, 2), z: Fraction(2, 3)}
score = a + b * x[i]

TRUE = [
    (S(1), n),
    (Sxy, S(x[i] * y[i]) - n * xbar * ybar),
    (S(S((x[i] - x[j]) ** 2, j)), 2 * n * Sxx),
    (total(total((x[i] - x[j]) ** 2, j, n, i + 1), i, n - 1), n * Sxx),
    (S(x[i]), x[1] + Dots(total(x[i], i, n - 1, 2)) + x[n]),
    (partial(loss, b), -2 * S(x[i] * e[i])),
    (partial(loss, b, b), 2 * S(x[i] ** 2)),
    (Sxy / sqrt(Sxx * Syy) * sqrt(Syy / (n - 1)) / sqrt(Sxx / (n - 1)), Sxy / Sxx),
    (S(Abs(x[i]) ** 2), S(x[i] ** 2)),
    (S(sin(x[i]) ** 2) + S(cos(x[i]) ** 2), n),
    (S(y[i] / x[i] * x[i] ** 2), S(x[i] * y[i])),
    (partial(Logistic(z), z), exp(-z) / (1 + exp(-z)) ** 2),
    (S(x[i] * (p[i] - y[i])), S(x[i]) - S(x[i] / (1 + exp(score))) - S(x[i] * y[i])),
    (-S(y[i] * log(p[i]) + (1 - y[i]) * log(1 - p[i])), S(log(1 + exp(score))) - S(y[i] * score)),
    (log(Product(p[i] ** y[i], (i, 1, n))), S(y[i] * log(p[i]))),
    (Determinant(ImmutableMatrix([[n, S(x[i])], [S(x[i]), S(x[i] ** 2)]])), n * Sxx),
]
FALSE = [
    (S(x[i] ** 2), S(x[i]) ** 2),
    (S(x[i] * y[i]), S(x[i]) * S(y[i])),
    (total(x[i], i, n - 1), S(x[i])),
    (S(sqrt(x[i] ** 2)), S(x[i])),
    (sqrt(Sxy**2), -Sxy),
    (S(e[i]), 0 * n),
    (Sxy * Rational(1000000001, 1000000000), Sxy),
    (S(p[i]), S(1 - p[i])),
]


@pytest.mark.parametrize(("left", "right"), TRUE)
def test_an_identity_is_proved_and_holds_on_data(left, right):
    assert proves(left, right, ALWAYS)
    assert same(evaluate(left, DATA, NAMES), evaluate(right, DATA, NAMES))


@pytest.mark.parametrize(("left", "right"), FALSE)
def test_a_false_equation_is_not_proved_and_fails_on_data(left, right):
    assert not proves(left, right, ALWAYS)
    assert not same(evaluate(left, DATA, NAMES), evaluate(right, DATA, NAMES))


def test_the_log_of_a_square_needs_a_positive_base():
    assert not proves(log(x[i] ** 2), 2 * log(x[i]))
    assert proves(log(x[i] ** 2), 2 * log(x[i]), Facts(positive=(x[i],)))


@pytest.mark.parametrize(
    ("left", "right"),
    [(b, Sxy / Sxx), (a, ybar - b * xbar), (S(e[i]), 0 * n), (Syy, b**2 * Sxx + loss), (loss, Syy - Sxy**2 / Sxx)],
)
def test_what_holds_only_at_the_optimum(left, right):
    assert proves(left, right, AT_OPTIMUM)
    assert not proves(left, right, ALWAYS)


def test_dividing_by_a_sum_that_is_always_zero_proves_nothing():
    zero = S(x[i] - xbar)
    assert not proves(over(zero, zero), n / n, ALWAYS)
    with pytest.raises(DividesByZero):
        evaluate(over(zero, zero), DATA, NAMES)


def test_labels_are_their_own_squares():
    assert proves(S(y[i] ** 2), S(y[i]), Facts(binary=(y,)))
    margin = S(log(1 + exp(-(2 * y[i] - 1) * score)))
    assert proves(margin, S(log(1 + exp(score)) - y[i] * score), Facts(binary=(y,)))
    assert not proves(margin, S(log(1 + exp(score)) - y[i] * score))


def test_the_normal_form_is_one_fraction_of_plain_sums():
    assert Algebra(ALWAYS).normal(Sxx, i) == (n * S(x[i] ** 2) - S(x[i]) ** 2) / n


def test_many_different_sums_outgrow_the_first_ring():
    assert proves(S(sum(x[i] ** k for k in range(1, 80))), sum(S(x[i] ** k) for k in range(1, 80)))


def test_huge_expressions_are_given_up():
    huge = power(x[i] + y[i] + a + b, 500)
    assert not proves(huge, huge + 0)
    with pytest.raises(OutOfReach):
        evaluate(power(9, power(9, 9)), {})


def test_values_are_exact_unless_a_function_intervenes():
    assert type(evaluate(sqrt(Sxx**2), DATA, NAMES)) is Fraction
    assert isinstance(evaluate(S(exp(x[i])), DATA), Approximate)
    with pytest.raises(Undefined):
        evaluate(S(log(x[i])), DATA)


def grown(parts):
    return st.one_of(
        st.builds(plus, parts, parts), st.builds(minus, parts, parts), st.builds(times, parts, parts), parts.map(S)
    )


expressions = st.recursive(st.sampled_from([x[i], y[i], a, n, Rational(2), x[1]]), grown, max_leaves=8).map(S)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(expressions)
def test_the_normal_form_has_the_value_of_the_terms_written_out(expr):
    def written_out(part):
        if isinstance(part, Sum):
            return sum(written_out(part.function).xreplace({i: k}) for k in range(1, 5))
        return part.func(*map(written_out, part.args)) if part.is_Add or part.is_Mul else part

    points = {column[k + 1]: DATA[column][k] for column in (x, y) for k in range(4)}
    expected = tidy(written_out(expr)).subs(points | {n: 4, a: Rational(1, 3)})
    assert evaluate(expr, DATA) == evaluate(Algebra(Facts()).normal(expr, i), DATA) == Fraction(str(expected))
