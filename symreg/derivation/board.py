"""Where a derivation is written down: numbers the equations, words the reasons, and applies the user's style."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from sympy import Basic, Expr, IndexedBase, MatrixBase, Symbol

from symreg.algebra.normal import Facts
from symreg.algebra.trees import free, replaced
from symreg.algebra.written import Chain, chain, over
from symreg.derivation.steps import Step
from symreg.derivation.verify import verify
from symreg.messages import Text, listed, say
from symreg.notation.names import Name
from symreg.notation.printing import math
from symreg.regression.glossary import Glossary
from symreg.regression.problem import Problem

_DETAILS = ("brief", "normal", "full")


class Board:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.model, self.lang = problem, problem.model, problem.style.lang
        self.names = Glossary(problem)
        self.always, self.at_optimum = self.names.facts(False), self.names.facts(True)
        self.section = ""
        self._steps: list[Step] = []
        self._numbers = count(1)
        self._means: dict[Expr, Expr] = {}
        self._style: dict[Expr, Expr] = {}
        if not self.model.is_matrix:
            for column in (column[self.model.i] for column in self.model.predictors):
                if self.model.prediction.has(spelled_out := over(self.names.total(column), self.model.n)):
                    self._means[spelled_out] = self.names.mean(column)

    def turn_to(self, problem: Problem) -> "Board":
        """A board for another problem, whose steps and numbers continue this one's."""
        other = Board(problem)
        other._steps, other._numbers, other.section = self._steps, self._numbers, self.section
        return other

    def put_on_style(self) -> list[Chain]:
        """From here on, estimates wear hats and the textbook's names are used. Gives the lines that define those."""
        if self.problem.style.hats:
            self._style |= {param: self.names.estimate(param) for param in self.model.params}
        if not self.problem.style.notation:
            return []
        from symreg.regression.reading.claims import read_notation

        introduced = []
        own_names, definitions = read_notation(self.problem)
        for name, meaning in own_names.items():
            self.names.definitions.update({**definitions, **self.names.definitions, name: meaning})
            self._style[meaning] = name
            introduced += [] if meaning.is_Symbol or meaning.is_Indexed else [chain(name, meaning)]
        return introduced

    def shows(self, detail: str) -> bool:
        return _DETAILS.index(self.problem.style.detail) >= _DETAILS.index(detail)

    def detailed(self, *lines: Chain, detail: str = "normal") -> Sequence[Chain]:
        return lines if self.shows(detail) else ()

    def numbered(self, *members: Expr | int, relations: str = "") -> Chain:
        return chain(*_without_repeats(members, relations), number=str(next(self._numbers)), relations=relations)

    def line(self, *members: Expr | int) -> Chain:
        """An unnumbered chain, less any member that only repeats the one before."""
        return chain(*_without_repeats(members, ""))

    def moves(self) -> list[Symbol]:
        """A free letter for each unknown, d₁, d₂, ..., that no name of the model resembles."""
        stem = next(wish for wish in "dhuqgjlo" if all(Name.of(name).stem != wish for name in self.problem.taken))
        first = 0 if Name.of(self.model.params[0].name).below == "0" else 1
        return [Symbol(f"{stem}_{first + k}") for k in range(len(self.model.params))]

    def write(self, rule: str, /, *lines: Chain, facts: Facts | None = None, **arguments: Any) -> None:
        """One step. Its reason is the sentence `derivation.<rule>`, and `facts` what it may assume."""
        shown = tuple(self._styled_line(line) for line in lines)
        self._steps.append(Step(rule, self.words(rule, **arguments), shown, self.section, facts or self.always))

    def finished(self) -> tuple[Step, ...]:
        verify(self._steps)
        return tuple(self._steps)

    def _styled(self, expr: Expr) -> Expr:
        for replacements in filter(None, (self._means, self._style)):
            expr = replaced(expr, replacements)
        return expr

    def _styled_line(self, line: Chain) -> Chain:
        """The line that defines a name is not rewritten into `name = name`."""
        members = tuple(map(self._styled, line.members))
        if line.relations or (len(kept := _without_repeats(members, "")) == len(members)):
            return replace(line, members=members)
        return replace(line, members=kept) if len(kept) > 1 else line

    def _worded(self, argument: Any) -> Any:
        if isinstance(argument, Chain):
            return f"({argument.number})" if argument.number else math(self._styled_line(argument))
        if isinstance(argument, IndexedBase):
            return math(Symbol(argument.name))
        if isinstance(argument, Basic | MatrixBase):
            return math(self._styled(argument))
        if isinstance(argument, list | tuple):
            return listed(map(self._worded, argument), self.lang)
        return argument

    def words(self, key: str, **arguments: Any) -> Text:
        return say(f"derivation.{key}", self.lang, **{name: self._worded(x) for name, x in arguments.items()})

    def varies(self, expr: Expr) -> bool:
        return self.model.i in free(expr)


def side_by_side(equations: Iterable[tuple[Expr, Expr | int]]) -> tuple[list[Expr | int], str]:
    """The members and relations of a chain `a = b, c = d`."""
    members = [side for equation in equations for side in equation]
    return members, ",".join("=" * (len(members) // 2))


def _without_repeats(members: Sequence[Any], relations: str) -> tuple[Any, ...]:
    return tuple(member for k, member in enumerate(members) if relations or k == 0 or member != members[k - 1])
