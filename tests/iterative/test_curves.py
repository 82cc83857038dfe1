import numpy as np
import pytest
from scipy import optimize, stats

import symreg

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

GROWTH = symreg.derive("y = a*exp(b*x)")
SIGMOID = symreg.derive("y = L/(1 + exp(-k*(x - c)))", params="L k c")
X = np.arange(30.0)
Y = 10 / (1 + np.exp(-0.4 * (X - 14))) + np.random.default_rng(0).normal(0, 0.2, 30)


@pytest.mark.parametrize("rows", [12, 60_000])
def test_a_weighted_curve_agrees_with_scipy(rows):
    x, random = np.linspace(0, 3, rows), np.random.default_rng(1)
    w = random.integers(1, 4, rows)
    y = 2 * np.exp(0.7 * x) + random.normal(size=rows) / np.sqrt(w)
    fit = symreg.derive("y = a*exp(b*x)", weights="w").fit(x=x, y=y, w=w, start={"a": 1, "b": 1})
    (a, b), covariance = optimize.curve_fit(lambda x, a, b: a * np.exp(b * x), x, y, sigma=w**-0.5, ftol=1e-14)
    assert fit.params == pytest.approx({"a": a, "b": b})
    assert fit.covariance == pytest.approx(covariance, rel=1e-5)
    assert fit.sse == pytest.approx(w @ (y - a * np.exp(b * x)) ** 2)
    margin = stats.t.ppf(0.975, rows - 2) * np.sqrt(covariance[0, 0])
    assert fit.confidence_interval(x=0) == pytest.approx((a - margin, a + margin))


def test_a_curve_that_is_a_line_in_disguise_has_the_lines_digits():
    line = symreg.derive("y = a + b*x").fit(x=X, y=Y)
    curve = symreg.derive("y = b*(x - c)").fit(x=X, y=Y, start={"b": -5, "c": 100})
    assert curve.params["b"] == pytest.approx(line.params["b"], rel=1e-13)
    assert curve.stderr["b"] == pytest.approx(line.stderr["b"], rel=1e-12)
    assert curve.r_squared == pytest.approx(line.r_squared, rel=1e-13)
    assert curve.prediction_interval(x=40) == pytest.approx(line.prediction_interval(x=40), rel=1e-12)


@pytest.mark.parametrize("x", [X, np.arange(20_000) % 30])
def test_a_nearly_perfect_fit_has_its_true_residuals(x):
    y = np.round(3 * x + 1 + 1e-12 * np.sin(x), 13)
    line, curve = symreg.derive("y = a + b*x").fit(x=x, y=y), symreg.derive("y = b*(x - c)").fit(x=x, y=y, start=[1, 1])
    assert curve.stderr["b"] == pytest.approx(line.stderr["b"], rel=1e-9, abs=0)


@pytest.mark.parametrize("times", [1, 3000])
def test_a_perfect_fit_is_perfect(times):
    fit = symreg.derive("y = a*b^x").fit(x=[0, 1, 2, 3] * times, y=[3, 6, 12, 24] * times, start=[1, 1])
    assert (fit.params, fit.sse) == ({"a": 3, "b": 2}, 0)


@pytest.mark.parametrize(("shift", "unit"), [(1.7e9, 1), (0, 1e-20), (-1e6, 1e9)])
def test_the_origin_of_x_and_the_unit_of_y_do_not_matter(shift, unit):
    plain, moved = (
        SIGMOID.fit(x=X, y=Y, start=[8, 1, 10]),
        SIGMOID.fit(x=X + shift, y=Y * unit, start=[8 * unit, 1, 10 + shift]),
    )
    assert moved.params["k"] == pytest.approx(plain.params["k"], rel=1e-6)
    assert moved.predict(x=shift + 12) == pytest.approx(plain.predict(x=12) * unit, rel=1e-6, abs=0)


def test_a_power_law_may_have_a_point_at_zero():
    fit = symreg.derive("y = a*x^b").fit(x=[0, 1, 4, 9], y=[0, 2, 16, 54], start=[1, 1])
    assert fit.params == pytest.approx({"a": 2, "b": 1.5})


@pytest.mark.parametrize(
    ("model", "x", "y", "start"),
    [
        ("y = a*(1 - exp(-b*x))", X + 1, 0 * X + 5, [5, 50]),
        ("y = a*exp(b*x) + c", X, X, [1, 0.2, 1]),
        ("y = a/(1 + exp(-b*(x - c)))", X, 1.0 * (X > 10), [1, 1, 10]),
        ("y = a*exp(b*x)", X + 1.7e9, Y, [1, 1e-9]),
        ("y = a*exp(b*x)", X + 1.7e9, Y, [1, 1]),
        ("y = a*exp(b*x)", 0 * X + 1, Y, [1, 1]),
        ("y = cos(a)*x", X, -Y / 10, [0]),
    ],
    ids=["plateau", "runaway", "step", "time stamps", "overflow", "one x", "maximum"],
)
def test_what_is_no_minimum_is_an_error(model, x, y, start, monkeypatch):
    monkeypatch.setattr("symreg.fitting.iterative.curves._EVALUATIONS", 300)
    with pytest.raises(symreg.FitError, match="converge"):
        symreg.derive(model).fit(x=x, y=y, start=start)


def test_a_curve_needs_a_start():
    with pytest.raises(symreg.DataError, match="`start` must give a value for a, b"):
        GROWTH.fit(x=X, y=Y)


def test_a_users_names_never_become_code():
    fit = symreg.derive("y = lambda*exp(b*numpy)", params="lambda b").fit({"numpy": X, "y": Y}, start=[1, 0])
    assert list(fit.params.values()) == pytest.approx(list(GROWTH.fit(x=X, y=Y, start=[1, 0]).params.values()))
    assert f"{fit.sse:.6g}" in str(fit)


def test_a_constant_grows_at_the_rate_zero():
    assert GROWTH.fit(x=X[:5], y=[3] * 5, start=[1, 1]).params == {"a": 3, "b": 0}


def test_a_point_of_no_weight_does_not_touch_r_squared():
    weighted = symreg.derive("y = a*exp(b*x)", weights="w")
    fit = weighted.fit(x=X, y=np.r_[1e30, Y[1:]], w=X > 0, start=[1, 0])
    assert fit.r_squared == pytest.approx(GROWTH.fit(x=X[1:], y=Y[1:], start=[1, 0]).r_squared, rel=1e-12)


def test_a_curve_is_solved_for_x_as_a_line_is():
    fit = GROWTH.fit(x=X, y=Y, start=[1, 0])
    expected = np.log(5 / fit.params["a"]) / fit.params["b"]
    assert [fit.solve_for(y=5), float(fit.solve_for("x").rhs.subs("y", 5))] == pytest.approx([expected] * 2)
    with pytest.raises(symreg.DataError, match="not a predictor"):
        fit.solve_for("z", y=5)
