"""The lines of our own derivation that a student's work is measured against."""

from functools import lru_cache

from symreg.algebra.trees import replaced
from symreg.algebra.written import Chain
from symreg.checking.checker import checker_of
from symreg.checking.verdict import Milestone
from symreg.derivation.results import steps_of
from symreg.derivation.system import normal_system
from symreg.notation.printing import plain
from symreg.notation.printing.layout import statements
from symreg.regression.problem import Problem


@lru_cache(maxsize=64)
def milestone_lines(problem: Problem) -> dict[Milestone, Chain]:
    """The numbered line of the derivation that reaches each milestone; for a normal equation, the most worked out."""
    found: dict[Milestone, Chain] = {}
    lines = (line for step in steps_of(problem) for line in step.lines if line.number)
    for line in (Chain(each.members, None, each.relations) for shown in lines for each in statements(shown)):
        for milestone in sorted(checker_of(problem).check_work(plain(line)).reached, key=str):
            if milestone not in found or (milestone.kind == "normal-equation" and not _is_solution(line, problem)):
                found[milestone] = line
    if problem.kind == "linear" and not problem.matrix:  # Cramer's rule leans on a name from an earlier line
        system = normal_system(problem)
        for param, formula in (system.closed or {}).items():
            found.setdefault(Milestone("solution", param.name), Chain((param, replaced(formula, system.shown))))
    in_matrices = any(each.kind != "loss" and not each.param for each in found)
    return {each: line for each, line in found.items() if not (in_matrices and each.param)}


def _is_solution(line: Chain, problem: Problem) -> bool:
    return bool(line.members[0].is_Symbol) and line.members[0] not in problem.columns
