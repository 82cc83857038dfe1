"""Linear fits with standard errors: short and long, one and many, from arrays and from files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression

import symreg
from benchmarks.harness import Case, Job, command, python

SCRIPT = """
import sys, pandas, statsmodels.api as sm
table = pandas.read_csv(sys.argv[1])
print(sm.OLS(table["y"], sm.add_constant(table[["x"]])).fit().summary())
"""


def peers(terms: np.ndarray, y: np.ndarray) -> dict[str, Job]:
    """Each gets its matrix ready-made, and keeps fewer digits: none of the standard errors of a nearly perfect fit."""
    design = sm.add_constant(terms)
    jobs: dict[str, Job] = {
        "statsmodels": lambda: sm.OLS(y, design).fit().bse,
        "scikit-learn (no standard errors)": lambda: LinearRegression().fit(terms, y),
    }
    if terms.shape[1] == 1:
        x = np.ascontiguousarray(terms[:, 0])
        jobs["linregress"] = lambda: linregress(x, y)
    return jobs


def fit_case(name: str, model: str, columns: dict, terms: list) -> Case:
    derivation, is_short = symreg.derive(model), len(columns["y"]) <= 10**5
    others = peers(np.column_stack(terms), columns["y"])
    return Case(name, lambda: derivation.fit(**columns).stderr, others, 2, 200 if is_short else 9)


def cases() -> Iterator[Case]:
    random = np.random.default_rng(1)
    for n in (20, 100, 1000, 10**4, 10**5, 10**6, 10**7):
        x = random.uniform(0, 10, n)
        y = 3 + 2 * x + random.normal(size=n)
        yield fit_case(f"A line on {n:,} points", "y = a + b*x", {"x": x, "y": y}, [x])
        if n in (1000, 10**6):
            for kind, other in (("through the origin", y - 3), ("nearly perfect", 3 + 2 * x + 1e-9 * np.sin(y))):
                yield fit_case(f"A line on {n:,} points, {kind}", "y = a + b*x", {"x": x, "y": other}, [x])
            yield fit_case(f"A logarithm on {n:,} points", "y = a + b*ln(x)", {"x": x, "y": y}, [np.log(x)])
        if n in (20, 1000):
            typed = {"x": x.round(1), "y": y.round(2)}
            yield fit_case(f"A line on {n:,} points of short decimals", "y = a + b*x", typed, [typed["x"]])

    n = 10**6
    noise, x = random.normal(size=n), random.uniform(1, 10, n)
    stamps = 1.7e9 + np.arange(n)
    yield fit_case("A line on 1,000,000 time stamps", "y = a + b*x", {"x": stamps, "y": stamps / 1e5 + noise}, [stamps])
    yield fit_case(
        "A parabola on 1,000,000 points", "y = a + b*x + c*x^2", {"x": x, "y": 1 - x + x**2 + noise}, [x, x**2]
    )
    five = {f"x{k}": random.normal(k, 2, n) for k in range(1, 6)}
    model = "y = b0 + " + " + ".join(f"b{k}*x{k}" for k in range(1, 6))
    columns = five | {"y": 1 + sum(five.values()) + noise}
    yield fit_case("Five predictors on 1,000,000 points", model, columns, list(five.values()))

    line = symreg.derive("y = a + b*x")
    for points in (20, 200):
        xs = random.uniform(0, 10, (10_000, points))
        ys = 3 + 2 * xs + random.normal(size=xs.shape)
        loop = {"a loop over linregress": lambda xs=xs, ys=ys: list(map(linregress, xs, ys))}
        yield Case(f"10,000 lines of {points} points", lambda xs=xs, ys=ys: line.fit_many(x=xs, y=ys), loop, 20, 3)

    with tempfile.TemporaryDirectory() as folder:
        for rows in (20, n):
            path = Path(folder, f"{rows}.csv")
            np.savetxt(path, np.c_[x, 3 + 2 * x + noise][:rows], "%.17g", ",", header="x,y", comments="")
            script = {"pandas and statsmodels": python("-c", SCRIPT, path)}
            yield Case(f"`symreg fit` on {rows:,} rows", command("fit", path), script, 1, 3)
