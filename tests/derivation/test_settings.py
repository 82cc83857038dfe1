"""Settings that cannot be met."""

import pytest

import symreg


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "y = a + b + c*x"}, "a and b"),
        ({"loss": "msee"}, "Did you mean 'mse'"),
        ({"loss": "cross-entropy"}, "for probabilities"),
        ({"ridge": 0.5}, "takes a name"),
        ({"weights": [1, 2]}, "takes a name"),
        ({"weights": "w", "ridge": "w"}, "already has a meaning"),
        ({"constants": {"B": 1}}, "takes names"),
        ({"lang": "fr"}, "one of en, ko"),
        ({"model": "y = c", "ridge": "lambda"}, "no other unknown"),
        ({"model": "y = a*exp(b*x)", "matrix": True}, "linear in its unknowns"),
        ({"model": "y = a + exp(b*x)", "straighten": True}, "Neither logarithms nor reciprocals"),
        ({"model": 3}, "is text"),
    ],
)
def test_a_bad_setting_says_what_to_try(options, words):
    with pytest.raises(symreg.ModelError, match=words):
        symreg.derive(**options)
