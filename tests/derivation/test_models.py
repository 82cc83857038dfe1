"""Each kind of model: its results on explicit data, against a route that shares no code with the derivation."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import symreg

X, X2, Y, W = [1, 2, 4, 5, 7, 8, 11], [3, 1, 4, 1, 5, 9, 2], [2, 3, 7, 5, 11, 10, 19], [1, 3, 2, 1, 4, 2, 1]
DATA = {"x": X, "x1": X, "x2": X2, "t": X, "y": Y, "w": W}
GIVEN = {"n": len(X), "lambda": 3, "g": 2}
x, x2, y = (sp.Matrix(column) for column in (X, X2, Y))
one = sp.ones(len(X), 1)


def on_data(formula, data=DATA, **values):
    """By sympy alone: writes each sum out, and puts the numbers in."""

    def written_out(summand, limits):
        return sum(summand.xreplace({limits[0]: k + 1}) for k in range(len(X)))

    formula = formula.replace(sp.Sum, written_out)
    formula = formula.xreplace(
        {entry: data[entry.base.name][entry.indices[0] - 1] for entry in formula.atoms(sp.Indexed)}
    )
    return formula.subs({symbol: (GIVEN | values)[symbol.name] for symbol in formula.free_symbols}).doit()


def least_squares(columns, target, weights=one, penalties=None):
    design, diagonal = sp.Matrix.hstack(*columns), sp.diag(*weights)
    gram = design.T * diagonal * design + sp.diag(*(penalties or [0] * len(columns)))
    exact = all(entry.is_Rational for entry in (*gram, *target))
    return list((gram if exact else gram.evalf(40)).LUsolve(design.T * diagonal * target))


def each(function, column=x):
    return column.applyfunc(function)


@pytest.mark.parametrize(
    ("model", "options", "expected"),
    [
        ("y = b*x", {}, lambda: least_squares([x], y)),
        ("y = c", {}, lambda: least_squares([one], y)),
        ("y = g + b*x", {"constants": "g"}, lambda: least_squares([x], y - 2 * one)),
        ("y = a + b*(x - xbar)", {}, lambda: least_squares([one, x - one * sum(x) / 7], y)),
        ("y = a - b*x/2", {}, lambda: least_squares([one, -x / 2], y)),
        ("y = a*(x - 1) + b*(x + 1) + x^2", {}, lambda: least_squares([x - one, x + one], y - each(lambda v: v**2))),
        ("y = a*x^2 + b*x + c", {}, lambda: least_squares([each(lambda v: v**2), x, one], y)),
        ("y = b0 + b1*x1 + b2*x2", {}, lambda: least_squares([one, x, x2], y)),
        ("y = a + b*x1 + c*x2 + d*x1*x2", {}, lambda: least_squares([one, x, x2, x.multiply_elementwise(x2)], y)),
        (
            "y = a/(1 + x) - b/(g + x)",
            {"constants": "g"},
            lambda: least_squares([each(lambda v: 1 / (1 + v)), each(lambda v: -1 / (2 + v))], y),
        ),
        (
            "y = a/(1 + x) + b*x/(2 + x)",
            {},
            lambda: least_squares([each(lambda v: 1 / (1 + v)), each(lambda v: v / (2 + v))], y),
        ),
        ("y = a + b*ln(x)", {}, lambda: least_squares([one, each(sp.log)], y)),
        ("y = a + b/x + c*sqrt(x)", {}, lambda: least_squares([one, each(lambda v: 1 / v), each(sp.sqrt)], y)),
        ("y = a*sin(t) + b*cos(t)", {}, lambda: least_squares([each(sp.sin), each(sp.cos)], y)),
        ("ln(y) = a + b*x", {}, lambda: least_squares([one, x], each(sp.log, y))),
        ("y = m*x + c", {"weights": "w"}, lambda: least_squares([x, one], y, W)),
        ("y = m*x + c", {"ridge": "lambda"}, lambda: least_squares([x, one], y, penalties=[3, 0])),
        ("y = m*x + c", {"ridge": "λ", "loss": "half-mse"}, lambda: least_squares([x, one], y, penalties=[42, 0])),
        ("y = m*x + c", {"ridge": "lambda", "matrix": True}, lambda: least_squares([x, one], y, penalties=[3, 3])),
        (
            "y = a + b*x1 + c*x2",
            {"ridge": "lambda", "weights": "w"},
            lambda: least_squares([one, x, x2], y, W, [0, 3, 3]),
        ),
    ],
)
def test_the_solution_is_least_squares(model, options, expected):
    derivation = symreg.derive(model, **options)
    assert derivation.steps
    for formula, value in zip(derivation.solution.values(), expected(), strict=True):
        difference = on_data(formula) - value
        assert difference == 0 if difference.is_Rational else abs(difference.evalf(40)) < 1e-25


TERMS = {"1": one, "x1": x, "x2": x2, "x1^2": each(lambda v: v**2), "x1*x2": x.multiply_elementwise(x2)}
TERMS |= {"(x2 - 2)^3": each(lambda v: (v - 2) ** 3, x2), "(1/x1)": each(lambda v: 1 / v)}


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    terms=st.lists(st.sampled_from(sorted(TERMS)), min_size=1, max_size=5, unique=True),
    weighted=st.booleans(),
    style=st.fixed_dictionaries(
        {
            "loss": st.sampled_from(["sse", "half-sse", "mse", "half-mse"]),
            "residual": st.sampled_from(["fitted-observed", "observed-fitted"]),
            "detail": st.sampled_from(["brief", "normal", "full"]),
            "hats": st.booleans(),
            "matrix": st.booleans(),
            "lang": st.sampled_from(["en", "ko"]),
        }
    ),
)
def test_any_linear_model_in_any_style_is_proved_and_solved(terms, weighted, style):
    model = "y = " + " + ".join(f"c{k}*{term}".removesuffix("*1") for k, term in enumerate(terms))
    style["matrix"] &= len(terms) > 1  # one product with matrix=True is y = X*beta
    derivation = symreg.derive(model, weights="w" if weighted else None, **style)
    assert all(step.text for step in derivation.steps)
    expected = least_squares([TERMS[term] for term in terms], y, W if weighted else one)
    assert [on_data(formula) for formula in derivation.solution.values()] == expected


@pytest.mark.parametrize(
    ("curve", "straight", "back"),
    [
        ("y = a*exp(b*x)", (x, each(sp.log, y)), lambda c, m: (sp.exp(c), m)),
        ("y = a*x^b", (each(sp.log), each(sp.log, y)), lambda c, m: (sp.exp(c), m)),
        ("y = a*b^x", (x, each(sp.log, y)), lambda c, m: (sp.exp(c), sp.exp(m))),
        ("y = a*exp(-b*x)", (x, each(sp.log, y)), lambda c, m: (sp.exp(c), -m)),
        ("y = a*x/(b + x)", (each(lambda v: 1 / v), each(lambda v: 1 / v, y)), lambda c, m: (1 / c, m / c)),
    ],
)
def test_a_straightened_curve_is_mapped_back(curve, straight, back):
    derivation = symreg.derive(curve, straighten=True)
    assert derivation.steps[-1].rule == "back"
    for name, value in zip("ab", back(*least_squares([one, straight[0]], straight[1])), strict=True):
        assert abs((on_data(derivation.solution[name]) - value).evalf(40)) < 1e-25


@pytest.mark.parametrize(
    ("model", "options", "loss"),
    [
        ("y = a + b*x", {"loss": "half-mse"}, lambda a, b, x, y: np.mean((a + b * x - y) ** 2) / 2),
        ("y = a*exp(b*x)", {"weights": "w"}, lambda a, b, x, y: np.sum(W * (a * np.exp(b * x) - y) ** 2)),
        ("y = logistic(a + b*x)", {}, lambda a, b, x, y: np.sum(np.logaddexp(0, a + b * x) - y * (a + b * x))),
        (
            "y = logistic(a + b*x)",
            {"loss": "log-likelihood", "ridge": "lambda"},
            lambda a, b, x, y: np.sum(y * (a + b * x) - np.logaddexp(0, a + b * x)) - 3 * b**2,
        ),
    ],
)
def test_the_objective_and_gradient_are_plain_sympy(model, options, loss):
    derivation, labels = symreg.derive(model, **options), [0, 0, 1, 0, 1, 1, 1]
    data, columns, h = DATA | {"y": labels}, (np.array(X), np.array(labels)), 1e-6
    assert derivation.steps
    assert float(on_data(derivation.objective, data, a=0.5, b=0.25)) == pytest.approx(loss(0.5, 0.25, *columns))
    slope = (loss(0.5, 0.25 + h, *columns) - loss(0.5, 0.25 - h, *columns)) / (2 * h)
    assert float(on_data(derivation.gradient["b"], data, a=0.5, b=0.25)) == pytest.approx(slope)


def test_the_gradient_of_an_absolute_value_is_real():
    slope = symreg.derive("y = b*abs(x - a)").gradient["a"]
    assert on_data(slope, a=3, b=2) == sum(
        2 * (2 * abs(u - 3) - v) * 2 * np.sign(3 - u) for u, v in zip(X, Y, strict=True)
    )
