"""Whether an equation or an inequality about a model holds: a counterexample, a proof, or neither."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from sympy import Expr

from symreg.algebra.calculus import Definitions
from symreg.algebra.evaluation import same
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.grids import Grid, Scaling
from symreg.algebra.nodes import Moment, ProbabilityLimit
from symreg.algebra.written import tidy
from symreg.claims.counterexamples import Counterexample, counterexample
from symreg.claims.expectations.under_distribution import is_worked_in_totals
from symreg.claims.identities import Prover
from symreg.claims.moments import WorkedOut, theory_of
from symreg.claims.ordering.factored_gap import visible_gap
from symreg.claims.ordering.witnesses import Inequalities, Witness
from symreg.claims.samples import Sample, extremes, samples
from symreg.claims.true_model import Sampling
from symreg.errors import ModelError
from symreg.messages import joined, worded
from symreg.model.glossary import Glossary
from symreg.model.problem import Problem
from symreg.printing import plain

SIGNS = ("=", "≠", "<", "≤", ">", "≥")


@dataclass(frozen=True)
class Decision:
    """Neither proved nor refuted means undecided. `if_normal`: it is proved, but for normal errors only.

    Where a strict inequality `may_be_equal`, only the weak one is proved, and `example` may show equal sides.
    For ≠, which claims that the sides can differ, `example` shows that they do.
    """

    proved: bool = False
    counterexample: Counterexample | None = None
    if_normal: bool = False
    witness: Witness | None = None
    may_be_equal: bool = False
    example: Counterexample | None = None


def decide(
    problem: Problem,
    left: Expr,
    right: Expr,
    sign: str = "=",
    *,
    definitions: Definitions | None = None,
) -> Decision:
    """Does `left sign right` hold on all data that meet the problem's assumptions?

    Between symmetric matrices, the order is the positive semidefinite one.
    """
    return Judge(Sampling(Glossary(problem, definitions))).decide(left, right, sign)


class Judge:
    """Decides claims in the names of one glossary, to which it adds those that a witness needs."""

    def __init__(self, sampling: Sampling) -> None:
        self.sampling, self.problem = sampling, sampling.problem
        self.prover = Prover(self.problem, sampling.glossary.definitions)

    def decide(self, left: Expr, right: Expr, sign: str = "=") -> Decision:
        if sign == "⇝":
            limit = right if right.has(Moment) else ProbabilityLimit(right)  # a moment is of the population already
            return self.decide(ProbabilityLimit(left), limit)
        try:
            claim = self.prover.worked_out(left, right)
            _ = claim.explicit
        except (OutOfReach, Undefined):
            return Decision()
        if sign == "=":
            return self._equation(claim)
        if sign == "∝":
            return Decision(proved=multiple(self.problem.anywhere, *claim.explicit) != 0)
        if sign not in SIGNS:
            return Decision()
        if sign == "≠":
            return self._difference(claim)
        return self._inequality(claim, *((left, right) if sign in "≥>" else (right, left)), sign)

    def _refuted(self, claim: WorkedOut, tried: Iterable[Sample], holds: Any = same) -> Counterexample | None:
        left, right = claim.explicit
        return counterexample(self.problem, left, right, tried, claim.apart, holds)

    def _equation(self, claim: WorkedOut) -> Decision:
        if found := self._refuted(claim, samples(self.problem)):
            return Decision(counterexample=found)
        if self.prover.proves(claim):
            return Decision(proved=not claim.needs_normal, if_normal=claim.needs_normal)
        return Decision(counterexample=self._refuted(claim, samples(self.problem, large=True)))

    def _difference(self, claim: WorkedOut) -> Decision:
        equation = self._equation(claim)
        if equation.proved:
            return Decision(counterexample=self._refuted(claim, samples(self.problem), lambda a, b: not same(a, b)))
        return Decision(proved=equation.counterexample is not None, example=equation.counterexample)

    def _inequality(self, claim: WorkedOut, large: Expr, small: Expr, sign: str) -> Decision:
        problem, is_strict = self.problem, sign in "<>"
        weak, strict = (partial(_in_order, sign in "≥>", strictly) for strictly in (False, True))
        usual = list(samples(problem))
        special = [] if problem.assumptions.stated or not usual else extremes(problem, usual[-1])
        if found := self._refuted(claim, [*usual, *special], weak):
            return Decision(counterexample=found)
        ties = [self._refuted(claim, [sample], strict) for sample in usual] if is_strict else []
        if ties and all(ties):
            return Decision(counterexample=ties[0])
        if is_worked_in_totals(problem):
            gap = visible_gap(problem, *claim.explicit[:: 1 if sign in "≥>" else -1])
            if gap is not None and (gap != 0 or not is_strict):
                return Decision(proved=True)
        if (witness := Inequalities(self.sampling, self.prover).witness(large, small, is_strict)) is None:
            return Decision(counterexample=self._refuted(claim, samples(problem, large=True), weak))
        if witness.is_strict or not is_strict:
            return Decision(proved=True, witness=witness)
        ties += [self._refuted(claim, [sample], strict) for sample in special]
        example = next((tie for tie in ties if tie and tie.left is not None and tie.right is not None), None)
        return Decision(proved=True, witness=witness, may_be_equal=True, example=example)


def _in_order(is_descending: bool, strictly: bool, left: Any, right: Any) -> bool:
    """Raises `OutOfReach` for matrices that have no order."""
    if same(left, right):
        return not strictly
    gap = (left + right * -1) * (1 if is_descending else -1)
    if isinstance(gap, Grid):
        if not same(gap, gap.transposed()):
            raise OutOfReach("only symmetric matrices are ordered")
        gap = gap.least_pivot()
    least = gap.factor if isinstance(gap, Scaling) else gap
    is_tie = same(least, Fraction(0)) or (isinstance(left, Grid) and abs(least) < Fraction(1, 10**25))
    return not strictly if is_tie else bool(least > 0)


def multiple(problem: Problem, expr: Expr, unit: Expr) -> Fraction:
    """The number c if `expr` is proved to be c times `unit`, but for n, σ² or the total weight; or else 0."""
    judge = Judge(Sampling(Glossary(problem)))
    factor = Inequalities(judge.sampling, judge.prover).multiple(expr, unit)
    return Fraction(0 if factor is None else str(tidy(factor).as_coeff_Mul()[0]))


def require_consistent(problem: Problem) -> None:
    """Assumptions that no data meet would prove anything. Raises `ModelError`."""
    stated = problem.assumptions.stated
    try:
        is_met = not stated or (theory_of(problem) and next(samples(problem, most=3), None)) is not None
    except (OutOfReach, Undefined) as failure:
        raise ModelError(worded("bad_model.assume.unusable", names=_listed(problem), failure=failure)) from None
    if not is_met:
        raise ModelError(worded("bad_model.assume.no-data", names=_listed(problem)))


def _listed(problem: Problem) -> str:
    return joined(plain(each.line) for each in problem.assumptions.stated)
