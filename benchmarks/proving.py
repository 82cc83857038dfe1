"""Proofs, refutations and `find`. No peer settles these for all n, so only times are given."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import symreg
from benchmarks.harness import Case, command

LINE = {"model": "y = b0 + b1*x"}
FIVE = {"model": "y = b0 + b1*x1 + b2*x2 + b3*x3 + b4*x4"}
CLAIMS = [
    (LINE, "SST = SSR + SSE"),
    (LINE, "Var(b1) = sigma^2/Sxx"),
    (LINE, "E[SSE] = (n - 2)*sigma^2"),
    (LINE, "Var(b1) = sigma^2/sum(x^2)"),
    (LINE | {"weights": "w"}, "E[SSE] = (n - 2)*sigma^2"),
    ({"model": "y = b0 + b1*x1 + b2*x2"}, "E[SSE] = (n - 3)*sigma^2"),
    (FIVE, "E[SSE] = (n - 5)*sigma^2"),
    ({"model": "y = X*beta", "matrix": True}, "E[SSE] = (n - p)*sigma^2"),
]


def _settle(settings: dict[str, object], claim: str) -> None:
    with suppress(symreg.Refuted):
        symreg.derive(**settings).prove(claim)


def cases() -> Iterator[Case]:
    for settings, claim in CLAIMS:
        name = f"Prove `{claim}` for `{settings['model']}`" + ", weighted" * ("weights" in settings)
        yield Case(name, partial(_settle, settings, claim), rounds=3)
    yield Case("find ridge's bias", lambda: symreg.derive(**LINE, ridge="lambda").find("Bias(b1)"), rounds=3)
    yield Case("symreg prove", command("prove", "Var(A) = sigma^2/Sxx"), rounds=3)
