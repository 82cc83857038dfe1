"""Problems that state output in place of data. What is stated, and what is expected, come from statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

import symreg

RANDOM = np.random.default_rng(8)
X1, D = RANDOM.uniform(1, 9, 30).round(1), np.arange(30) % 2
X2 = (X1 / 2 + RANDOM.normal(size=30)).round(1)
Y = (20 - 2 * X1 + X2 + D + RANDOM.normal(size=30)).round(1)
COUNTS, DESIGN = RANDOM.poisson(X1), sm.add_constant(np.c_[X1, X2])
SHORT, LONG, DRIFT = sm.OLS(Y, DESIGN[:, :2]).fit(), sm.OLS(Y, DESIGN).fit(), sm.OLS(X2, DESIGN[:, :2]).fit()
LOGIT, NULL = sm.Logit(D, DESIGN[:, :2]).fit(disp=0), sm.Logit(D, DESIGN[:, :1]).fit(disp=0)
GROUPS = [sm.OLS(Y[k == D], DESIGN[k == D, :2]).fit() for k in (0, 1)]
CHOW = sm.OLS(Y, np.c_[DESIGN[:, :2], D, D * X1]).fit().compare_f_test(SHORT)
R, (A, B), AT_4 = stats.pearsonr(X1, Y).statistic, SHORT.params, SHORT.get_prediction([1, 4])
LINE, PLANE = symreg.derive("y = a + b*x"), symreg.derive("y = b0 + b1*x1 + b2*x2", estimators="y = g0 + g1*x1")
ODDS, POISSON = symreg.derive("y = logistic(a + b*x)"), symreg.derive("y ~ Poisson(exp(a + b*x))")


@pytest.mark.parametrize(
    ("model", "stated", "asks", "expected"),
    [
        (LINE, {"R^2": SHORT.rsquared, "b": B}, "r", R),
        (LINE, {"t(b)": SHORT.tvalues[1], "n": 30}, "r", R),
        (LINE, {"F": SHORT.fvalue, "b": B, "n": 30}, "t(b)", SHORT.tvalues[1]),
        (LINE, {"var(x)": X1.var(ddof=1), "var(y)": Y.var(ddof=1), "cov(x, y)": np.cov(X1, Y)[0, 1]}, "r", R),
        (LINE, {"b": B, "s_x": X1.std(ddof=1), "s_y": Y.std(ddof=1)}, "standardised(x)", R),
        (LINE, {"a": A, "b": B}, f"residual(x = {X1[0]}, y = {Y[0]})", SHORT.resid[0]),
        (LINE, {"a": A, "b": B}, f"x(y = {AT_4.predicted_mean[0]})", 4),
        (LINE, {"n": 30, "xbar": X1.mean(), "Sxx": 30 * X1.var()}, "leverage(x = 4)", AT_4.var_pred[0] / SHORT.scale),
        (
            LINE,
            {"yhat(x = 4)": AT_4.predicted_mean[0], "SE(y | x = 4)": AT_4.se_mean[0], "MSE": SHORT.scale, "n": 30},
            "PI(y | x = 4)",
            AT_4.conf_int(obs=True)[0],
        ),
        (LINE, {"SSE": SHORT.ssr, "RSS_1": GROUPS[0].ssr, "RSS_2": GROUPS[1].ssr, "n": 30}, "p(Chow)", CHOW[1]),
        (PLANE, {"corr(x1, x2)": DRIFT.rsquared**0.5}, "VIF(x1)", variance_inflation_factor(DESIGN, 1)),
        (PLANE, {"t(b2)": LONG.tvalues[2], "n": 30}, "R^2(x2|x1)", 1 - LONG.ssr / SHORT.ssr),
        (PLANE, {"SSR_ur": LONG.ssr, "SSR_r": SHORT.ssr, "n": 30}, "F(b2 = 0)", LONG.tvalues[2] ** 2),
        (PLANE, {"R^2_ur": LONG.rsquared, "R^2_r": SHORT.rsquared, "n": 30}, "F(b2 = 0)", LONG.tvalues[2] ** 2),
        (PLANE, {"g1": B, "S_12/S_11": DRIFT.params[1], "b2": LONG.params[2]}, "b1", LONG.params[1]),
        (ODDS, {"OR(x)": 3}, "b", np.log(3)),
        (ODDS, {"a": -2, "b": 0.5}, "odds(x = 6)", np.e),
        (ODDS, {"a": -2, "b": 0.5}, f"x(y = {stats.logistic.cdf(1)})", 6),
        (ODDS, {"deviance": -2 * LOGIT.llf}, "AIC", LOGIT.aic),
        (ODDS, {"deviance": -2 * LOGIT.llf, "null deviance": -2 * NULL.llf}, "p(LR(overall))", LOGIT.llr_pvalue),
        (POISSON, {"a": 0, "b": 0.5}, "P(y = 2 | x = 3)", stats.poisson.pmf(2, np.exp(1.5))),
        (POISSON, {"a": 0, "b": 0.5}, "x(y = 2)", 2 * np.log(2)),
        (symreg.derive("y ~ Bernoulli(Phi(a + b*x))"), {"a": -1, "b": 2}, "x(y = 0.9)", (stats.norm.ppf(0.9) + 1) / 2),
        (symreg.derive("y = a + b*ln(x)"), {"a": 1, "b": 2}, "x(y = 5)", np.exp(2)),
        (symreg.derive("y = b*x", ridge="k"), {"sum(y*x)": 10, "sum(x^2)": 4, "k": 1}, "b", 2),
        (
            symreg.derive("x ~ Poisson(mu)"),
            {"n": 30, "xbar": COUNTS.mean()},
            "SE(mu)",
            sm.GLM(COUNTS, np.ones(30), sm.families.Poisson()).fit().bse[0] * COUNTS.mean(),
        ),
    ],
)
def test_what_follows(model, stated, asks, expected):
    given = model.given(stated)
    assert given.value(asks) == pytest.approx(expected, rel=1e-4 if asks == "SE(mu)" else 1e-6)
    assert "#" not in str(given.worked(asks))


def test_a_fit_has_the_same_quantities():
    fit = symreg.derive("y = a + b*x + c*d").fit(x=X1, y=Y, d=D)
    assert fit.value("F(Chow(d))") == pytest.approx(sm.OLS(Y, np.c_[DESIGN[:, :2], D, D * X1]).fit().tvalues[3] ** 2)
    fit, covariance = PLANE.fit(x1=X1, x2=X2, y=Y), LONG.cov_params()
    assert fit.value("Corr(b1, b2)") == pytest.approx(covariance[1, 2] / LONG.bse[1] / LONG.bse[2])
    assert fit.value(f"leverage(x1 = {X1[4]}, x2 = {X2[4]})") == pytest.approx(LONG.get_influence().hat_matrix_diag[4])
    assert fit.value("standardised(x2)") == pytest.approx(
        sm.OLS(stats.zscore(Y), stats.zscore(DESIGN[:, 1:])).fit().params[1]
    )


def test_an_unknown_abbreviation_is_no_product():
    with pytest.raises(symreg.NotationError, match="MST"):
        LINE.given({"SSE": 4, "SST": 10, "n": 5}).value("MST")


def test_the_usual_variance_is_refused_under_other_assumptions():
    fit = symreg.derive("y = a + b*x + u", assume="Var(u_i) = sigma^2*x_i").fit(x=X1, y=Y)
    with pytest.raises(symreg.DataError, match="unequal variances"):
        fit.value("Var(b)")
    assert fit.robust("HC0").value("Var(b)") == pytest.approx(SHORT.HC0_se[1] ** 2)


@pytest.mark.parametrize(
    ("answer", "asks", "status"),
    [
        ("ŷ = 12.4 - 0.35*age", None, "correct"),
        (r"\widehat{price} = -0.35 \times age + 12.4", "price", "correct"),
        ("predicted price = 12.4 - 0.35 age", "yhat", "correct"),
        ("price = 12.4 + 0.35*age", None, "incorrect"),
        ("price = -0.35*age", None, "incorrect"),
        ("price = b0 + b1*age", "price", "undecided"),
        ("price = 12.4 - 0.35*age^2", "price", "undecided"),
        ("price = 0.35*(35.43 - age)", "price", "undecided"),
        ("b1 = -0.35", "yhat", "incomplete"),
        ("Each year makes a car 0.35 thousand cheaper", "age", "unreadable"),
        ("A year older sells for 0.35 units less than a newer car.", "age", "correct"),
        ("A year older sells for 0.35 units more.", "age", "incorrect"),
        ("The price decreases by 12.4", "b0", "incorrect"),
    ],
)
def test_an_equation_or_a_direction_is_an_answer(answer, asks, status):
    given = symreg.derive("price ~ age").given({"(Intercept)": 12.4, "age": -0.35})
    assert given.check(answer, asks=asks).status == status


def test_a_variance_on_the_way_may_divide_by_n():
    fit = LINE.fit(x=[1, 2, 3, 6], y=[2, 2, 5, 7])
    assert fit.check_work("s_x^2 = 3.5, s_xy = 3.75\nb = 3.75/3.5 = 1.07")
    assert fit.check("3.5", asks="s_x^2").status == "incorrect"


def test_a_robust_standard_error_does_not_change_what_follows_without_it():
    output = {"a": 3, "b": -2, "R^2": 0.2, "s": 4, "n": 52, "mean(x)": 7}
    expected = (4**2 * 50 / 0.8 / 51) ** 0.5
    for errors in ({}, {"SE(a)": 9, "SE(b)": 1.2}):
        assert LINE.given(output | errors).value("sd(y)") == pytest.approx(expected)
