"""R's formulas. The names are those that R 4.2 gives, and the numbers are held against explicit design matrices."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import symreg
from symreg import DataError, ModelError, NotationError, SymregError

ONE = "(Intercept)"


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("x + g", [ONE, "x", "glow", "gmid"]),
        ("factor(k)", [ONE, "factor(k)8", "factor(k)12"]),
        ("x*h + z", [ONE, "x", "hYes", "z", "x:hYes"]),
        ("g*h", [ONE, "glow", "gmid", "hYes", "glow:hYes", "gmid:hYes"]),
        ("x:h", [ONE, "x:hNo", "x:hYes"]),
        ("x + x:h", [ONE, "x", "x:hYes"]),
        ("h/x", [ONE, "hYes", "hNo:x", "hYes:x"]),
        ("z:x + x + z", [ONE, "x", "z", "z:x"]),
        ("0 + g + h", ["gHigh", "glow", "gmid", "hYes"]),
        ("x*h - 1", ["x", "hNo", "hYes", "x:hYes"]),
        ("(x + z + h)^2 - x:z", [ONE, "x", "z", "hYes", "x:hYes", "z:hYes"]),
        ("g:h", [ONE, "gHigh:hNo", "glow:hNo", "gmid:hNo", "gHigh:hYes", "glow:hYes"]),
        ("ok", [ONE, "okTRUE"]),
        ("ordered(k)", [ONE, "ordered(k).L", "ordered(k).Q"]),
        ("relevel(factor(g),ref='mid')", [ONE, *(f'relevel(factor(g), ref = "mid"){s}' for s in ("High", "low"))]),
        ("poly(x,2,raw=T)", [ONE, "poly(x, 2, raw = T)1", "poly(x, 2, raw = T)2"]),
        ("poly(x, 1)", [ONE, "poly(x, 1)"]),
        ("I(x*z)+I(x/100000)+I(z**2)", [ONE, "I(x * z)", "I(x/1e+05)", "I(z^2)"]),
        ("I(x>10)", [ONE, "I(x > 10)TRUE"]),
        ("cut(x, c(0, 8, 20))", [ONE, "cut(x, c(0, 8, 20))(8,20]"]),
        (". - k - ok - n - b - s - c", [ONE, "x", "z", "glow", "gmid", "hYes"]),
    ],
)
def test_coefficients_have_the_names_and_the_order_of_r(frame, right, names):
    assert list(symreg.derive(f"y ~ {right}").fit(frame).params) == names


def orthogonal(x, degree):
    basis, triangle = np.linalg.qr(np.vander(x - x.mean(), degree + 1, increasing=True))
    return list((basis * np.sign(triangle.diagonal())).T[1:])


@pytest.mark.parametrize(
    ("right", "columns"),
    [
        ("x*g", lambda d: [d.x, d.g == "low", d.g == "mid", d.x * (d.g == "low"), d.x * (d.g == "mid")]),
        ("log(x, 2) + I(1/z) + I(x - (z - k))", lambda d: [np.log2(d.x), 1 / d.z, d.x - d.z + d.k]),
        ("I(x/(z*k)) + I(-z^2)", lambda d: [d.x / d.z / d.k, -(d.z**2)]),
        ("poly(x, 4)", lambda d: orthogonal(d.x.to_numpy(), 4)),
        ("scale(x) + scale(z, scale = FALSE)", lambda d: [(d.x - d.x.mean()) / d.x.std(), d.z - d.z.mean()]),
        ("ordered(k)", lambda d: [(d.k - 8) / 4 / 2**0.5, np.where(d.k == 8, -2, 1) / 6**0.5]),
        ("x + pmax(x - 10, 0)", lambda d: [d.x, np.maximum(d.x - 10, 0)]),
        ("ifelse(g == 'mid' | z > 7, x, 1)", lambda d: [np.where((d.g == "mid") | (d.z > 7), d.x, 1)]),
        ("factor(g, levels = c('mid', 'low', 'High'))", lambda d: [d.g == "low", d.g == "High"]),
    ],
)
def test_estimates_and_predictions_are_those_of_the_design_matrix(frame, right, columns):
    fit = symreg.derive(f"y ~ {right}").fit(frame)
    other = sm.OLS(frame.y, sm.add_constant(np.array(columns(frame), float).T)).fit()
    assert list(fit.params.values()) == pytest.approx(list(other.params), rel=1e-9)
    assert list(fit.stderr.values()) == pytest.approx(list(other.bse), rel=1e-9)
    assert fit.predict(frame[:3]) == pytest.approx(other.fittedvalues[:3].to_numpy(), rel=1e-9)


@pytest.mark.parametrize(
    ("model", "options", "response", "family"),
    [
        ("h ~ x", {"family": "binomial"}, lambda d: d.h == "Yes", sm.families.Binomial()),
        (
            "b ~ x",
            {"family": "binomial(link='probit')"},
            lambda d: d.b,
            sm.families.Binomial(sm.families.links.Probit()),
        ),
        ("cbind(s, n - s) ~ x", {"family": "binomial"}, lambda d: np.c_[d.s, d.n - d.s], sm.families.Binomial()),
        ("s/n ~ x", {"family": "binomial", "weights": "n"}, lambda d: np.c_[d.s, d.n - d.s], sm.families.Binomial()),
        ("c ~ x", {"family": "poisson"}, lambda d: d.c, sm.families.Poisson()),
        ("logit(b) = a0 + a1*x", {}, lambda d: d.b, sm.families.Binomial()),
        (r"\ln\frac{P(h=1|x)}{1 - P(h=1|x)} = a0 + a1*x", {}, lambda d: d.h == "Yes", sm.families.Binomial()),
    ],
)
def test_families(frame, model, options, response, family):
    fit = symreg.derive(model, **options).fit(frame)
    other = sm.GLM(np.asarray(response(frame), float), sm.add_constant(frame.x), family).fit(tol=1e-13)
    assert list(fit.params.values()) == pytest.approx(list(other.params), rel=1e-7)
    assert list(fit.stderr.values()) == pytest.approx(list(other.bse), rel=1e-6)
    assert fit.predict(x=5) == pytest.approx(other.predict([1, 5])[0], rel=1e-7)


def test_counts_out_of_n_in_an_equation(frame):
    expected = symreg.derive("cbind(s, n - s) ~ x", family="binomial").fit(frame).params.values()
    for model in ("s/n = logistic(a + b*x)", "logit(s/n) = a + b*x"):
        assert list(symreg.derive(model).fit(frame).params.values()) == pytest.approx(list(expected))


def test_log_odds_of_proportions_are_fitted_with_a_line():
    fit = symreg.derive("logit(p) = a + b*x").fit(x=[1, 2, 3], p=[0.2, 0.5, 0.8])
    assert fit.params == pytest.approx({"a": -2 * np.log(4), "b": np.log(4)})


@pytest.mark.parametrize("model", ["y ~ x", "y = a + b*x"])
def test_weights_as_an_expression(frame, model):
    fit = symreg.derive(model, weights="1/x^2").fit(frame)
    other = sm.WLS(frame.y, sm.add_constant(frame.x), 1 / frame.x**2).fit()
    assert list(fit.stderr.values()) == pytest.approx(list(other.bse), rel=1e-10)
    assert "w is 1/x² at each point" in " ".join(str(fit).split())


def test_a_formula_is_an_ordinary_model_with_its_indicators_shown(frame):
    model = symreg.derive("y ~ x + g").on(frame)
    assert "glow and gmid are 1 where g is “low” and “mid”" in model.steps[0].text
    assert "The base level is “High”" in model.steps[0].text
    assert model.prove("sum(e*gmid) = 0").steps
    assert model.check("sum(e*glow) = 0") and not model.check("sum(y*glow) = 0")
    assert pickle.loads(pickle.dumps(model.problem)).model == model.problem.model


def test_a_formula_of_numbers_needs_no_data_for_its_steps():
    assert symreg.derive("y ~ x").check("b1 = Sxy/Sxx")
    with pytest.raises(ModelError, match=r"factor\(k\).*depends on the data"):
        print(symreg.derive("y ~ factor(k)"))


def test_levels_are_those_of_the_rows_that_are_fitted():
    data = {"y": [1, 2, 4, 3, 7, None], "g": ["b", "b", "None", "None", "c", "a"]}
    assert list(symreg.derive("y ~ g").fit(data, drop_missing=True).params) == [ONE, "gc", "gNone"]


def test_a_categorical_of_pandas_keeps_its_order(frame):
    data = frame.assign(g=pd.Categorical(frame.g, ["mid", "low", "High"]), k=pd.Categorical(frame.k, ordered=True))
    assert list(symreg.derive("y ~ g + k").fit(data).params) == [ONE, "glow", "gHigh", "k.L", "k.Q"]


def test_a_new_point_names_its_level(frame):
    fit = symreg.derive("y ~ x + g").fit(frame)
    assert fit.predict(x=2, g="mid") == pytest.approx(fit.params[ONE] + 2 * fit.params["x"] + fit.params["gmid"])
    with pytest.raises(DataError, match='the level "top" is not in the model'):
        fit.predict(x=2, g="top")


def test_two_levels_are_0_and_1_in_an_equation_and_more_are_refused(frame):
    fit = symreg.derive("y = a + b*h", params="a b").fit(frame)
    assert fit.predict(h="Yes") == fit.predict(h=1) == pytest.approx(frame.y[frame.h == "Yes"].mean())
    assert "h is 1 for “Yes” and 0 for “No”" in str(fit)
    with pytest.raises(DataError, match=r"3 levels.*formula"):
        symreg.derive("y = a + b*g", params="a b").fit(frame)


@pytest.mark.parametrize("cells", [["1.5", "6o.5", "2", "3"], ["1 kg", "2 kg", "3 kg", "5 kg"], ["1", "2", "2", "two"]])
def test_a_column_of_spoilt_numbers_is_never_taken_for_a_category(cells):
    with pytest.raises(DataError, match="is not a number"):
        symreg.derive("y ~ x").fit(x=cells, y=[1, 2, 4, 3])


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        ("y ~ x + x^2", NotationError, r"Write I\(x\^2\)"),
        ("y ~ 2*x", NotationError, r"inside I\(\)"),
        ("y ~ x + (1|g)", NotationError, "Random effects"),
        ("y ~ system('ls')", NotationError, "not known here"),
        ("y ~ floor area", NotationError, "backticks"),
        ("y ~ x +", NotationError, "missing here"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, NotationError, "nested at most"),
        ("y ~ " + "*".join("abcdefghijklmnop"), ModelError, "at most 200"),
        ("cbind(s, n) ~ x", NotationError, "binomial"),
    ],
)
def test_a_bad_formula_is_refused_with_the_cause(model, error, message):
    with pytest.raises(error, match=message):
        symreg.derive(model)


PIECES = ["x", "g", "k", "1", "0", "2", ".", "'a'", *"+-*:/^(),", "I(", "log(", "poly(", "factor(", "scale(", "==", ">"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7))
def test_any_text_is_a_model_or_a_clear_error(frame, pieces):
    try:
        model = symreg.derive("y ~ " + " ".join(pieces)).on(frame).problem.model
    except SymregError:
        return
    assert len(model.formula.coefficients) == len(model.params)


@pytest.mark.parametrize("typed", ["b\x00", "\x1b[31mb\x1b[0m", "\u200bb", "b\N{NO-BREAK SPACE}"])
def test_what_cannot_be_seen_makes_no_level(typed):
    fit = symreg.derive("y ~ g").fit(g=["a", "a", "b", typed], y=[1, 2, 4, 5])
    assert fit.params == {"(Intercept)": 1.5, "gb": 3}


def test_a_columns_moments_are_not_taken_for_its_coefficients():
    data = {"y": [1, 3, 2, 5, 4], "age": [1, 2, 3, 4, 6], "size": [2, 1, 4, 3, 9]}
    fit = symreg.derive("y ~ age + size").fit(data)
    assert fit.value("cov(age, size)") == pytest.approx(np.cov(data["age"], data["size"])[0, 1])
    with pytest.raises(symreg.DataError, match="one name"):
        fit.value("Corr(age, size)")
