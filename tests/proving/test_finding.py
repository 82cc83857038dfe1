"""Working an expression out without knowing the answer."""

import pytest

import symreg
from tests.proving.models import lines_of, model


@pytest.mark.parametrize(
    ("name", "expression", "result"),
    [
        ("line", "Var(b)", "σ²/S_xx"),
        ("line", "Var(a + 3*b)", "σ² (1/n + (3 − x̄)²/S_xx)"),
        ("line", "E[SSE/n]", "(n − 2)σ²/n"),
        ("ridge", "Bias(b)", "−n λ b/(S_xx + n λ)"),
        ("two", "Cov(b1, b2)", "−σ²S₁₂/D"),
        ("matrix", r"Var(\hat y)", "σ²H"),
    ],
)
def test_find_gives_a_tidy_form(name, expression, result):
    proof = model(name).find(expression)
    assert proof.explained
    assert lines_of(proof)[-1] == result


def test_what_find_cannot_explain_it_still_finds():
    proof = symreg.derive("y = a + b*x", ridge="lambda").find("E[SSE]")
    values = {"n": 5, "S_xx": 2, "lambda": 2, "sigma": 2, "b": 3}
    shrunk = 2 / (2 + 2)
    expected = 2**2 * (5 - 2 + shrunk**2) + shrunk**2 * 3**2 * 2
    assert float(proof.result.subs({s: values[s.name] for s in proof.result.free_symbols})) == expected
