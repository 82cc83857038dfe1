"""Many data sets at once give what each gives alone."""

import numpy as np
import pytest

from symreg import DataError, derive

RANDOM = np.random.default_rng(3)
X, NOISE, W = RANDOM.uniform(1, 9, (30, 8)), RANDOM.normal(size=(30, 8)), RANDOM.uniform(1, 2, (30, 8))
LINE = derive("y = a + b*x")


@pytest.mark.parametrize(
    ("derivation", "columns"),
    [
        (LINE, {"x": X, "y": X + NOISE}),
        (LINE, {"x": np.arange(8), "y": NOISE}),
        (LINE, {"x": X, "y": NOISE[0]}),
        (LINE, {"x": X + 1.7e9, "y": NOISE}),
        (LINE, {"x": X * 1e-170, "y": NOISE * 1e-100}),
        (LINE, {"x": X.round(1), "y": (3 * X.round(1)).round(1)}),
        (LINE, {"x": X[:, :2], "y": NOISE[:, :2]}),
        (derive("y = b*x"), {"x": X, "y": X + NOISE}),
        (derive("y = a"), {"y": X}),
        (derive("y = a + b*(x - xbar)"), {"x": X, "y": X + NOISE}),
        (derive("y = a + b*x + c*x^2 + d*x^3"), {"x": X, "y": NOISE}),
        (derive("y = a + b*ln(x)", weights="w"), {"x": X, "y": X + NOISE, "w": W}),
        (derive("y = a + b*x", ridge="k", loss="half-mse"), {"x": X, "y": NOISE, "k": 0.3}),
        (derive("y = a*x^b", straighten=True), {"x": X, "y": W}),
        (derive("y = X*beta", matrix=True), {"X": X[:3].T, "y": NOISE}),
    ],
)
def test_each_result_is_that_of_a_single_fit(derivation, columns):
    fits = derivation.fit_many(**columns)
    assert len(fits) == 30
    for k in (0, 17, 29):
        alone = derivation.fit(**{n: v[k] if np.shape(v)[:1] == (30,) else v for n, v in columns.items()})
        ours = [*(fits.params[n][k] for n in alone.params), *(fits.stderr[n][k] for n in alone.params)]
        theirs = [*alone.params.values(), *alone.stderr.values(), alone.sse, alone.residual_sd]
        np.testing.assert_allclose([*ours, fits.sse[k], fits.residual_sd[k]], np.array(theirs, float), rtol=1e-11)
        assert fits.r_squared[k] == pytest.approx(alone.r_squared, abs=1e-13)
        assert fits[k].params == alone.params


def test_intervals_and_the_summary():
    fits = LINE.fit_many(x=X, y=NOISE)
    assert [end[4] for end in fits.conf_int(0.9)["b"]] == pytest.approx(fits[4].conf_int(0.9)["b"])
    assert f"{fits.params['b'].std(ddof=1):.6g}" in str(fits)


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (np.where(np.arange(30)[:, None] == 6, 2.0, X), "Data set 7: Every value of x is 2"),
        (np.where(X[9, 2] == X, np.nan, X), 'Data set 10: Column "x", row 3'),
        (X.T, r"x has the shape \(8, 30\)"),
        ([[1, 2], [3]], "differ in length"),
    ],
)
def test_a_bad_data_set_is_named(x, words):
    with pytest.raises(DataError, match=words):
        LINE.fit_many(x=x, y=NOISE)


def test_short_decimals_count_as_typed():
    x, y = (2000 + X).round(1), NOISE.round(2)
    alone = [LINE.fit(x=xs, y=ys).params["b"] for xs, ys in zip(x, y, strict=True)]
    np.testing.assert_allclose(LINE.fit_many(x=x, y=y).params["b"], alone, rtol=1e-15)
