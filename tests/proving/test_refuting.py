"""Claims that are false, or that cannot be settled."""

import re

import pytest

import symreg
from symreg.notation.names import HAT
from tests.proving.models import model


@pytest.mark.parametrize(
    ("name", "claim", "condition"),
    [
        ("origin", "sum(e) = 0", "needs an intercept"),
        ("matrix", "SST = SSR + SSE", "column of ones"),
        ("weighted", "sum(e) = 0", "Σwᵢeᵢ = 0"),
        ("weighted", "Var(ybar) = sigma^2/n", "without weights"),
        ("ridge", "E[b] = b", "without the ridge penalty"),
        ("line", "b = sum(x*y)/sum(x^2)", "without an intercept"),
        ("line", "Cov(a, b) = 0", "centred"),
        ("line", "E[SSR] = sigma^2", "b = 0"),
        ("two", "Var(b1) = sigma^2/S_{11}", "S₁₂ = 0"),
        ("line", "sum(y*e) = 0", None),
        ("line", "SSR <= SSE", None),
        ("line", "E[s] = sigma", None),
        ("logistic", "sum(yhat*e) = 0", None),
        ("matrix", "H X = I", None),
    ],
)
def test_a_false_claim_is_refuted_with_what_it_lacks(name, claim, condition):
    with pytest.raises(symreg.Refuted) as refuted:
        model(name).prove(claim)
    found = refuted.value.counterexample
    assert found.left != found.right and all(len(column) <= 6 for column in found.data.values())
    assert refuted.value.condition is None if condition is None else condition in refuted.value.condition


def test_a_counterexample_can_be_checked_by_hand():
    with pytest.raises(symreg.Refuted, match=r"In fact, Var\(.*\) = σ²/S_xx") as refuted:
        model("line").prove("Var(b) = sigma^2/sum(x^2)")
    found = refuted.value.counterexample
    x, variance = found.data["x"], found.at["sigma"] ** 2
    assert float(found.left) == pytest.approx(variance / sum((each - sum(x) / len(x)) ** 2 for each in x))
    assert float(found.right) == pytest.approx(variance / sum(each**2 for each in x))


def test_an_example_proves_a_bias():
    assert "example" in [step.rule for step in model("ridge").prove("E[b] != b").steps]


@pytest.mark.parametrize(
    ("name", "claim", "why"), [("logistic", "E[b] = b", "not linear"), ("line", "E[R^2] = 1/(n - 1)", "more than")]
)
def test_what_cannot_be_settled_is_said_to_be_so(name, claim, why):
    with pytest.raises(symreg.Undecided, match=why):
        model(name).prove(claim)


@pytest.mark.parametrize(("method", "text"), [("prove", "Var(b)"), ("prove", 3), ("prove", "b ≈ 2"), ("find", "b = 2")])
def test_the_wrong_kind_of_text_is_refused(method, text):
    with pytest.raises(symreg.NotationError):
        getattr(model("line"), method)(text)


def test_a_counterexample_names_the_estimates_as_the_claim_does():
    with pytest.raises(symreg.Refuted) as refuted:
        model("line").prove(r"y_i = \hat a + \hat b x_i")
    assert re.search(f"b{HAT} = ", str(refuted.value))
