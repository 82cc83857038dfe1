import re

import numpy as np
import pytest

import symreg
from symreg import GradientDescent, Newton

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LINE = symreg.derive("y = a + b*x", loss="half-sse")
POINTS = {"x": [1, 2, 3, 4], "y": [2, 3, 5, 4]}
LABELS = {"x": [1, 2, 3, 4, 5], "y": [0, 1, 0, 1, 1]}
CASES = [
    (LINE, POINTS, None),
    (symreg.derive("y = logistic(a + b*x)", loss="log-likelihood"), LABELS, None),
    (symreg.derive("y = a*exp(b*x)"), POINTS, {"a": 2, "b": 0.1}),
]


def test_one_step_by_hand():
    run = LINE.iterate(POINTS, method=GradientDescent(rate=0.01, steps=1))
    assert run.params == pytest.approx({"a": 0.14, "b": 0.39})
    assert [visit.loss for visit in run.history] == pytest.approx([27, 12.6967])
    assert not run.converged
    assert "b ← 0 − 0.01·(−39) = 0.39" in str(run.worked())


@pytest.mark.parametrize(("loss", "scale"), [("cross-entropy", 1), ("mean-cross-entropy", 0.2), ("log-likelihood", 1)])
def test_logistic_descent_takes_the_textbook_steps(loss, scale):
    derivation = symreg.derive("y = logistic(a + b*x)", loss=loss, ridge="lambda")
    run = derivation.iterate(LABELS, method=GradientDescent(0.1, 5), start={"a": 1}, constants={"lambda": 0.5})
    design, point = np.array([[1] * 5, LABELS["x"]]), np.array([1.0, 0])
    for visit in run.history:
        assert list(visit.params.values()) == pytest.approx(point)
        point = point - 0.1 * (scale * design @ (1 / (1 + np.exp(-point @ design)) - LABELS["y"]) + [0, point[1]])
    assert len(run.history) == 6


@pytest.mark.parametrize(("derivation", "data", "start"), CASES)
@pytest.mark.parametrize(
    ("method", "word"), [(GradientDescent(1e-3, 5), "not converge"), (GradientDescent(2), "diverge")]
)
def test_a_descent_that_fails_is_an_error_whose_advice_works(derivation, data, start, method, word):
    with pytest.raises(symreg.FitError, match=word) as error:
        derivation.fit(data, start=start, method=method)
    rate, steps = re.search(r"rate=(\S+), steps=(\d+)", str(error.value)).groups()
    fit = derivation.fit(data, start=start, method=GradientDescent(float(rate), int(steps)))
    assert fit.params == pytest.approx(derivation.fit(data, start=start).params, rel=1e-12)
    assert fit.history[-1].params == pytest.approx(fit.params, rel=1e-5)


@pytest.mark.parametrize(("rate", "outcome"), [(0.059, "converged"), (0.0599, "diverged"), (1e-6, "stopped")])
def test_the_rate_must_be_below_two_over_the_greatest_curvature(rate, outcome):
    assert 0.059 < 2 / np.linalg.eigvalsh([[4, 10], [10, 30]])[-1] < 0.0599
    assert LINE.iterate(POINTS, method=GradientDescent(rate, 2000)).outcome == outcome


def test_a_descent_that_stalls_on_time_stamps_has_not_converged():
    with pytest.raises(symreg.FitError, match="narrow valley"):
        LINE.fit(x=[1.7e9 + x for x in POINTS["x"]], y=POINTS["y"], method=GradientDescent(1e-19))


@pytest.mark.parametrize(("derivation", "data", "start"), CASES)
def test_newton_reaches_the_optimum_and_its_first_step_is_worked(derivation, data, start):
    fit = derivation.fit(data, start=start, method=Newton())
    assert fit.history[-1].params == pytest.approx(fit.params, rel=1e-6)
    assert f"{fit.history[1].params['b']:.5g}" in str(fit.run.worked(1))


def test_the_hessian_is_worked_from_a_table():
    page = str(CASES[1][0].fit(LABELS).run.worked(1))
    assert re.search(r"Total +1.25 +3.75 +13.75", page)  # a quarter of n, Σx and Σx²


def test_too_few_newton_steps_are_an_error():
    with pytest.raises(symreg.FitError, match="did not converge"):
        CASES[1][0].fit(LABELS, method=Newton(steps=1))


def test_steps_can_be_taken_on_separated_classes():
    run = CASES[1][0].iterate(x=[1, 2], y=[0, 1], method=GradientDescent(1, 1))
    assert run.params == {"a": 0, "b": 0.5}
    assert not run.converged


@pytest.mark.parametrize("settings", [{"rate": 0}, {"rate": float("nan")}, {"rate": "1"}, {"steps": 0}, {"steps": 1.5}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(symreg.FitError, match="must be"):
        GradientDescent(**settings)


@pytest.mark.parametrize(("start", "cause"), [({"c": 1}, "no unknown"), ([1], "each of a, b"), ({"a": "x"}, "number")])
def test_a_bad_start_is_refused(start, cause):
    with pytest.raises(symreg.DataError, match=cause):
        LINE.iterate(POINTS, method="newton", start=start)
