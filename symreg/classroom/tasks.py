"""A question together with its mathematics: how it is put, what is right, and which data suit it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from sympy import Dummy, Expr, Rational, Sum, solve

from symreg.algebra.evaluation import Approximate
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.trees import rebuilt, replaced
from symreg.algebra.written import Chain, chain, tidy
from symreg.api.checking import dataset
from symreg.api.derivation import Derivation
from symreg.api.proof import Proof, find, prove
from symreg.checking import questions
from symreg.checking.checker import Checker, checker_of
from symreg.checking.datasets import DataSet
from symreg.checking.terms import resolved
from symreg.checking.verdict import MILESTONES, Milestone
from symreg.classroom.assignment import Assignment, Question
from symreg.classroom.key import Data
from symreg.classroom.model_lines import milestone_lines
from symreg.classroom.pitfalls import harmless_mistakes, shows_mistakes
from symreg.documents.model import Document
from symreg.errors import AssignmentError, SymregError
from symreg.notation.numerals import Numeral
from symreg.notation.printing import plain
from symreg.pages.numbers import fraction, is_decimal, unindexed
from symreg.regression.glossary import Glossary
from symreg.regression.problem import Problem
from symreg.regression.settings import pose

_SHOWN_DIGITS, _SMALL_FRACTION = 6, 10_000


def number(value: Fraction) -> Expr:
    """A number that was typed, as a decimal."""
    return Rational(value) if value.denominator == 1 else Numeral(repr(float(value)))


@lru_cache(maxsize=256)
def _dataset(problem: Problem, data: Data) -> DataSet:
    columns = {column.name: data.columns[column.name] for column in problem.columns}
    found = dataset(problem, columns, {each.name: data.given[each.name] for each in problem.constants} or None)
    assert found is not None
    return found


@dataclass(frozen=True, eq=False)
class Task:
    source: str
    question: Question
    problem: Problem

    @property
    def checker(self) -> Checker:
        return checker_of(self.problem)

    @property
    def lang(self) -> str:
        return self.problem.style.lang

    @cached_property
    def asks(self) -> str | None:
        """In the checker's terms. Work that asks for nothing in particular is for all the estimates."""
        return plain(self.prediction) if self.question.predict else self.question.asks or self.question.prove or None

    @cached_property
    def goal(self) -> questions.Question | None:
        return None if self.asks is None else self.checker.question(self.asks)

    @property
    def target(self) -> Expr | None:
        return self.goal.target if self.goal else None

    @property
    def is_proof(self) -> bool:
        return bool(self.goal and self.goal.claim and self.target is None)

    @cached_property
    def is_for_the_fit(self) -> bool:
        """Whether it asks for the fitted equation."""
        return bool(self.target == Glossary(self.problem).fitted)

    @property
    def needs_proof(self) -> bool:
        """Whether its solution is a proof: of a claim, or of what an expectation or a variance comes to."""
        return self.is_proof or bool(self.goal and self.goal.claim and self.goal.claim.is_random)

    @property
    def is_for_equations(self) -> bool:
        return bool(self.goal and self.goal.claim is None)

    @cached_property
    def prediction(self) -> Expr:
        model, at = self.problem.model, self.question.predict
        if set(at) != (names := {column.name for column in model.predictors}):
            raise AssignmentError(f"`predict` needs a value for each of {', '.join(sorted(names))}, and no others.")
        value = _at_point(model.prediction, at)
        if model.response.is_Indexed:
            return value
        y, fitted = Dummy(positive=True), Dummy(positive=True)
        inverse = solve(tidy(model.response).xreplace({model.target[model.i]: y}) - fitted, y)
        if len(inverse) != 1 or inverse[0].free_symbols != {fitted}:
            raise AssignmentError(f"{model.target} cannot be found from this model's left side. Use `asks`.")
        return replaced(inverse[0], {fitted: value})

    # Numbers

    def require(self, data: Data, student: str) -> None:
        names = {*data.columns, *data.given}
        needed = (*self.problem.columns, *self.problem.constants) if self.question.kind == "number" else ()
        if lacking := [each.name for each in needed if each.name not in names]:
            raise AssignmentError(
                f"The key has no {lacking[0]} for {student}, which question {self.question.id} needs. "
                f"Use the key that was made with {self.source}."
            )

    def dataset(self, data: Data) -> DataSet:
        return _dataset(self.problem, data)

    def expected(self, data: Data) -> Fraction:
        assert self.asks is not None
        return self.checker.expected(self.asks, self.dataset(data))

    def numbers(self, data: Data) -> list[Fraction]:
        """Those in the right answer."""
        values = self.dataset(data).values
        return [values[param] for param in self.problem.model.params] if self.is_for_the_fit else [self.expected(data)]

    def right_value(self, data: Data) -> Chain:
        """`0.8`, `2/3 ≈ 0.666667`, or the fitted equation."""
        if self.is_for_the_fit:
            model = self.problem.model
            return chain(unindexed(self.target), unindexed(self.with_estimates(model.prediction, data)))
        value = self.expected(data)
        shown = self._decimal(value)
        is_small = value.denominator < _SMALL_FRACTION and not isinstance(value, Approximate)
        return (
            chain(fraction(value), shown, relations="≈")
            if is_small and Fraction(shown.p, shown.q) != value
            else chain(shown)
        )

    def worked_prediction(self, data: Data) -> Chain:
        values = [*self.numbers(data), *(self.dataset(data).values[param] for param in self.problem.model.params)]
        sign = "=" if all(is_decimal(value, _SHOWN_DIGITS) for value in values) else "≈"
        members = self.prediction, self.with_estimates(self.prediction, data), self._decimal(values[0])
        return chain(*members, relations=sign * 2)

    def with_estimates(self, expr: Expr, data: Data) -> Expr:
        values = self.dataset(data).values
        names = (*self.problem.model.params, *self.problem.constants)
        return replaced(expr, {name: self._decimal(Fraction(values[name])) for name in names})

    def _decimal(self, value: Fraction) -> Expr:
        digits = max(_SHOWN_DIGITS, self.question.digits or 0)
        return number(value) if is_decimal(value, digits) else Numeral(f"{float(value):#.{digits}g}".rstrip("."))

    def worked(self, data: Data) -> Document:
        given = {each.name: data.given[each.name] for each in self.problem.constants}
        fit = Derivation(self.problem).fit(self.dataset(data).sample.data, constants=given or None)
        return fit.worked().document()

    def tells_mistakes_apart(self, data: Data) -> bool:
        """Whether no catalogued mistake would pass, in this answer or in the estimates that it is built on."""
        numbers, question = self.dataset(data), self.question
        is_one_number = question.kind == "number" and not self.is_for_the_fit
        if is_one_number and not shows_mistakes(numbers, str(self.asks), question.digits, question.tolerance):
            return False
        return all(shows_mistakes(numbers, param.name, None, None) for param in self.problem.model.params)

    # Formulas

    @cached_property
    def proof(self) -> Proof:
        assert self.asks is not None
        return (prove if self.is_proof else find)(self.problem, self.asks)

    @cached_property
    def milestones(self) -> tuple[Milestone, ...]:
        """Those on the way to what is asked for; none if it is not a part of the derivation."""
        on_the_way = [milestone for milestone in milestone_lines(self.problem) if self._needs(milestone)]
        return tuple(sorted(on_the_way, key=lambda milestone: MILESTONES.index(milestone.kind)))

    def _needs(self, milestone: Milestone) -> bool:
        if self.goal is None or self.is_for_equations:
            return self.goal is None or milestone.kind != "solution"
        model, target = self.problem.model, self.target
        if target in model.params:
            return milestone.kind != "solution" or milestone.param in ("", target.name)
        if target is not None and target.is_Derivative and len(target.variables) == 1:
            own = milestone.kind == "derivative" and milestone.param in ("", target.variables[0].name)
            return own or milestone.kind == "loss"
        return False

    @cached_property
    def right_lines(self) -> tuple[Chain, ...]:
        """A model answer, taken from the derivation where that has one."""
        derived = milestone_lines(self.problem)
        if self.is_for_equations and self.question.kind == "formula":
            return tuple(dict.fromkeys(derived[each] for each in self.milestones if each.kind == "normal-equation"))
        if self.question.kind == "work" and self.milestones:
            return tuple(dict.fromkeys(derived[each] for each in self.milestones))
        assert self.goal is not None and self.goal.claim is not None
        if self.target is None:
            return self.goal.claim.chains
        return next(((line,) for line in self._formulas() if self._is_right(line)), ())

    def _formulas(self) -> Iterator[Chain]:
        assert self.goal is not None and self.goal.claim is not None and self.target is not None
        claim, target = self.goal.claim, self.target
        if claim.is_random:
            yield chain(target, self.proof.claim[-1].rhs)
        yield from (chain(*line.members[:2]) for line in milestone_lines(self.problem).values())
        if target in claim.definitions:
            yield chain(target, claim.definitions[target])
        yield chain(target, tidy(replaced(target, claim.definitions)))
        yield chain(target, resolved(claim, target))
        yield from (
            chain(target, value) for name, value in Derivation(self.problem).solution.items() if name == str(target)
        )

    def _is_right(self, line: Chain) -> bool:
        return self.checker.check(plain(line), asks=self.asks).status == "correct"


def _at_point(expr: Expr, at: Mapping[str, Fraction]) -> Expr:
    """A sum, as in x̄, stays one over the data."""
    if expr.is_Indexed:
        return number(at[expr.base.name])
    return expr if isinstance(expr, Sum) else rebuilt(expr, lambda part: _at_point(part, at))


def tasks_of(assignment: Assignment) -> list[Task]:
    """Questions with the same settings share one problem, and so all that has been worked out about it."""
    problems: dict[str, Problem] = {}
    tasks = []
    for question in assignment.questions:
        try:
            key = repr(sorted(question.settings.items()))
            problems[key] = problems.get(key) or pose(**question.settings)
            tasks.append(Task(assignment.source, question, problems[key]))
            _require_sense(tasks[-1])
        except (SymregError, OutOfReach, Undefined) as error:
            raise AssignmentError(f"{assignment.source}, question {question.id}: {error}") from None
    constants = {constant.name for problem in problems.values() for constant in problem.constants}
    if strays := sorted(set(assignment.given) - constants):
        raise AssignmentError(
            f"{assignment.source}: `given` has {strays[0]}, which `constants` and `ridge` do not name."
        )
    unknowns = {param.name for problem in problems.values() for param in problem.model.params}
    if strays := sorted(set(assignment.signs) - unknowns):
        raise AssignmentError(f"{assignment.source}: `signs` has {strays[0]}, which is not an unknown of the model.")
    return tasks


def _require_sense(task: Task) -> None:
    kind = task.question.kind
    if kind == "number" and task.problem.model.is_matrix:
        raise AssignmentError("a question on numbers needs a model with named columns, such as y = b0 + b1*x.")
    if kind == "number" and task.problem.kind == "nonlinear":
        raise AssignmentError("this curve cannot be fitted by hand. Ask for formulas, or set straighten = true.")
    if task.is_proof != bool(task.question.prove) and (kind != "work" or task.question.prove):
        raise AssignmentError('`asks` names one quantity, as in "b1"; `prove` takes an equation, as in "sum(e) = 0".')
    if kind == "number" and task.target is None:
        raise AssignmentError(f'"{task.asks}" is not one number. Ask for each in a question of its own.')
    if kind == "number" and task.asks and not task.is_for_the_fit:
        harmless_mistakes(task.problem, task.asks)  # raises unless what is asked for comes to one number
