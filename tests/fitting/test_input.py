"""Columns from lists, arrays and frames, and the messages for those that cannot be fitted."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from symreg import DataError, derive

LINE = derive("y = a + b*x")
TENTHS, Y = [0.1, 0.2, 0.3, 0.4], [2, 3, 5, 4]
CENTIMETRES = np.array([150.0, 162, 171, 180, 193, 158])


@pytest.mark.parametrize(
    "x",
    [
        TENTHS,
        tuple(TENTHS),
        iter(TENTHS),
        [Fraction(k, 10) for k in range(1, 5)],
        [Decimal("0.1"), Fraction(1, 5), 0.3, "0.4"],
        np.array(TENTHS, np.float16),
        np.array(TENTHS, np.float32),
        np.array(TENTHS, np.longdouble),
        np.array(TENTHS, ">f8"),
        np.array(TENTHS)[:, None],
        np.ma.array(TENTHS),
        pd.Series(TENTHS, dtype="Float64"),
        pl.Series(TENTHS),
        pl.Series([Decimal(str(x)) for x in TENTHS]),
    ],
)
def test_a_number_counts_as_typed(x):
    assert LINE.fit(x=x, y=Y).exact == {"a": Fraction(3, 2), "b": 8}


@pytest.mark.parametrize(
    "x",
    [
        np.arange(124, 128, dtype=np.int8),
        np.array([2**64 - k for k in (4, 3, 2, 1)], np.uint64),
        [10**30 + k for k in range(4)],
        [2.0**53, 2**53 + 1, 2**53 + 2, 2**53 + 3],
        np.array([2**23 + k for k in range(4)], np.float32),
        np.array([2**20 + 0.125 + k for k in range(4)], np.float32),
    ],
)
def test_no_digit_of_the_input_is_lost(x):
    assert LINE.fit(x=x, y=Y).exact["b"] == Fraction(4, 5)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_frames_with_other_labels(frame):
    data = frame({"name": list("abcd"), "Study hours": [1, 2, 3, 4], " Y ": Y})
    fit = LINE.fit(data, x="study hours")
    assert (fit.params["b"], fit.columns) == (0.8, {"x": "Study hours", "y": " Y "})
    assert fit.predict(data).tolist() == [2.3, 3.1, 3.9, 4.7]


def test_a_number_stands_for_a_whole_column_in_a_prediction():
    fit = derive("y = a*x1 + b*x2").fit(x1=[1, 0], x2=[0, 1], y=[2, 3])
    assert fit.predict(x1=[1, 2], x2=1).tolist() == [5, 7]
    assert fit.predict({"x1": np.float64(1), "x2": np.array(2)}) == 8


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_missing_values_are_dropped_on_request(gap):
    x = pd.Series([2**60 + 1, 2**60 + 2, gap, 2**60 + 3, 2**60 + 4], dtype=object).astype("Int64")
    fit = LINE.fit(x=x, y=[2, 3, 0, 5, 4], drop_missing=True)
    assert (fit.n, fit.dropped, fit.params["b"]) == (4, 1, 0.8)
    assert "One row with a missing value was dropped" in str(fit)


def test_a_row_keeps_its_number_after_others_are_dropped():
    with pytest.raises(DataError, match="row 4: at x = 0"):
        derive("y = a + b*ln(x)").fit(x=[1, None, 2, 0], y=Y, drop_missing=True)


@pytest.mark.parametrize(
    ("x", "words"),
    [
        ([1, 2, None, 4], '"x", row 3: the value is missing'),
        (np.ma.array([1, 2, 3, 4], mask=[0, 1, 0, 0]), "row 2: the value is missing"),
        ([1, 2, np.inf, 4], "row 3: the value is infinite"),
        ([1, "6o.5", 3, 4], "row 2: .* letter o"),
        ([1, "1,234", 3, 4], "row 2: .* not a number"),
        ([1, 2j, 3, 4], "not a number"),
        ([date(2024, 1, k) for k in range(1, 5)], "row 1: .* days since the start"),
        (pd.Series(pd.date_range("2024-01-01", periods=4)), "is a date"),
        (np.arange(4).astype("m8[ns]"), "is a date or a time"),
        ([1, 2, 3], '"x" has 3, "y" has 4'),
        ({1, 2, 3, 4}, "no column"),
        (5, "no column"),
        ([[1, 2], [3]], "not a number"),
        (np.ones((4, 2)), "shape"),
        ([Decimal("1e-999999"), 2, 3, 4], "row 1"),
        ([3, 3, 3, 3], "Every value of x is 3"),
        ([0.3, 0.1 + 0.2, 0.3, 0.3], "Every value of x is 0.3 to within rounding"),
    ],
)
def test_a_bad_column_is_named_with_its_cause(x, words):
    with pytest.raises(DataError, match=words):
        LINE.fit(x=x, y=Y)


@pytest.mark.parametrize(
    ("settings", "columns", "words"),
    [
        ({"weights": "w"}, {"x": TENTHS, "w": [1, -2, 1, 1]}, "row 2: the weight -2 is negative"),
        ({"weights": "w"}, {"x": TENTHS, "w": [1, 0, 0, 0]}, "1 point of positive weight"),
        ({"weights": "w"}, {"x": [1, 1, 2, 3], "w": [1, 1, 0, 0]}, "where the weight is positive"),
        ({"ridge": "lambda"}, {"x": TENTHS}, "lambda has no value"),
        ({"ridge": "lambda"}, {"x": TENTHS, "constants": {"lambda": -1}}, "negative"),
        ({}, {"x": TENTHS, "constants": {"c": 1}}, 'no constant "c"'),
        ({}, {"x": TENTHS, "w": TENTHS}, 'no use for a column "w"'),
        ({}, {}, "No values were given for x"),
        ({"model": "y = a + b/x"}, {"x": [1, 0, 2, 3]}, "row 2: at x = 0 the model divides by zero"),
        ({"model": "y = a + b*sqrt(x)"}, {"x": [1, -1, 2, 3]}, "row 2: at x = -1"),
        ({"model": "y = a + b*exp(x)"}, {"x": [1, 1e9, 2, 3]}, "too large"),
        ({"model": "y = a + b*sin(pi*x)"}, {"x": [1, 2, 3, 4]}, "term of b is 0"),
        ({"model": "y = a + b*x + c*x^2"}, {"x": [1, 2, 1, 2]}, "only 2 distinct values"),
        (
            {"model": "y = a + b*ln(x1) + c*ln(x2)"},
            {"x1": [2, 3, 5, 7], "x2": [4, 9, 25, 49]},
            "x1 and x2 are collinear",
        ),
    ],
)
def test_data_that_do_not_suit_the_model(settings, columns, words):
    with pytest.raises(DataError, match=words):
        derive(**{"model": "y = a + b*x"} | settings).fit(y=Y, **columns)


def test_series_must_share_their_index():
    with pytest.raises(DataError, match="different indexes"):
        LINE.fit(x=pd.Series(TENTHS), y=pd.Series(Y).sort_values())


THREE = derive("y = a + b*x1 + c*x2 + d*x3")
OTHERS = {"x2": [3, 1, 4, 1, 5, 9], "y": [50, 61, 66, 80, 85, 52]}


@pytest.mark.parametrize(
    "converted",
    [
        CENTIMETRES * 10,
        CENTIMETRES / 2.54,
        (CENTIMETRES / 2.54).round(6),
        (CENTIMETRES / 2.54).astype(np.float32),
        CENTIMETRES / 1.8 + 273.15,
    ],
)
def test_a_column_in_other_units_is_collinear(converted):
    with pytest.raises(DataError, match="columns x1 and x3 are collinear"):
        THREE.fit(x1=CENTIMETRES, x3=converted, **OTHERS)


@pytest.mark.parametrize("step", [1, 1e-3, 1e-6, 1e-10])
def test_a_small_true_difference_is_not(step):
    nudges = np.array([0, 1, 0, 0, -1, 0])
    fit = THREE.fit(x1=CENTIMETRES, x3=(CENTIMETRES + step * nudges).round(10), **OTHERS)
    assert fit.params["d"] * step == pytest.approx(THREE.fit(x1=CENTIMETRES, x3=nudges, **OTHERS).params["d"])


def test_a_sparse_matrix_and_a_view_of_a_dict_are_data():
    design, y = [[1, 0], [1, 1], [1, 0], [1, 2]], {"a": 2, "b": 3, "c": 5, "d": 4}
    model = derive("y = X*beta", matrix=True)
    assert model.fit(X=sparse.csr_matrix(design), y=y.values()).exact == model.fit(X=design, y=[2, 3, 5, 4]).exact
