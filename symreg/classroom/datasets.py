"""A data set for each student: their own, tidy, and such that every catalogued mistake shows."""

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from hashlib import sha256

import numpy as np

from symreg.algebra.failures import OutOfReach, Undefined
from symreg.classroom.assignment import Assignment
from symreg.classroom.drawing import Columns, Given, drawn
from symreg.classroom.key import Data
from symreg.classroom.tasks import Task
from symreg.errors import AssignmentError, SymregError
from symreg.regression.problem import Problem

# Tries at estimates of one decimal, of two, and of any number.
_TRIES = ((1, 40), (2, 40), (None, 300))
_LOOKS_FOR_TIDY_ANSWERS, _TIDY_DECIMALS = 12, 4
# Means of so many values have a short decimal form.
_ROWS = (5, 8, 10, 16, 20, 25, 40, 50)


class Dealer:
    """A student's data depend on the seed, the ID and the questions, and on nobody else unless two would be equal."""

    def __init__(self, assignment: Assignment, tasks: Sequence[Task]) -> None:
        self.assignment = assignment
        self.tasks = [task for task in tasks if task.question.kind == "number"]
        # With no question on numbers, the key still gets data, on which such a question may be added later.
        spare = [task for task in tasks if task.problem.kind == "linear" and not task.problem.model.is_matrix][:1]
        by_problem = {task.problem: task for task in self.tasks or spare}
        self.models = sorted(by_problem.values(), key=lambda task: task.problem.kind == "linear")
        self.problems = [task.problem for task in self.models]
        least = max((len(each.model.params) + (2 if each.kind == "linear" else 5) for each in self.problems), default=0)
        self.rows = assignment.rows or next(rows for rows in _ROWS if rows >= least)

    def deal(self, student: str, taken: Container[Data]) -> Data:
        if not self.problems:
            return Data()
        seed = sha256(f"{self.assignment.seed}\n{student}".encode()).digest()
        suitable = (data for data in self._candidates(np.random.default_rng(list(seed))) if self.suits(data))
        first = None
        for _, data in zip(
            range(_LOOKS_FOR_TIDY_ANSWERS), (data for data in suitable if data not in taken), strict=False
        ):
            first = first or data
            sizes = [value.denominator for task in self.tasks for value in task.numbers(data)]
            if all(10**_TIDY_DECIMALS % size == 0 or size > 10**20 for size in sizes):  # tidy, or never rational
                return data
        if first is None:
            raise AssignmentError(
                f"{self.assignment.source}: no {self.rows} rows of small whole numbers suit all the questions "
                "on numbers. Set more `rows`, or give different models different letters for their data."
            )
        return first

    def suits(self, data: Data) -> bool:
        try:
            return self._has_the_signs(data) and all(
                task.tells_mistakes_apart(data) for task in self.tasks or self.models
            )
        except (KeyError, SymregError, Undefined, OutOfReach):
            return False

    def _has_the_signs(self, data: Data) -> bool:
        values = (task.dataset(data).values for task in self.models)
        estimates = [(name.name, value) for each in values for name, value in each.items() if name.is_Symbol]
        return all(
            value * self.assignment.signs[name] > 0 for name, value in estimates if name in self.assignment.signs
        )

    def _candidates(self, random: np.random.Generator) -> Iterator[Data]:
        names = sorted({constant.name for problem in self.problems for constant in problem.constants})
        for decimals, tries in _TRIES:
            for _ in range(tries):
                given = {name: self.assignment.given.get(name, Fraction(int(random.integers(2, 6)))) for name in names}
                try:
                    for columns in self._filled(self.problems, {}, given, decimals, random):
                        yield Data({name: tuple(map(Fraction, values)) for name, values in columns.items()}, given)
                except (Undefined, OutOfReach, np.linalg.LinAlgError):
                    continue

    def _filled(
        self,
        problems: Sequence[Problem],
        have: Columns,
        given: Given,
        decimals: int | None,
        random: np.random.Generator,
    ) -> Iterator[Columns]:
        if not problems:
            yield have
            return
        for columns in drawn(problems[0], have, given, self.rows, decimals, random):
            yield from self._filled(problems[1:], columns, given, decimals, random)
