"""Names that are used before they are defined: after a "where", further down, or under a brace."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from symreg.checking.context import Context
from symreg.checking.extents import Weight
from symreg.checking.marking import mark
from symreg.checking.naming import name_before
from symreg.checking.truth import Demands
from symreg.checking.verdict import Status
from symreg.errors import NotationError
from symreg.reading.documents.statements import Statement
from symreg.reading.syntax.parser import parse
from symreg.reading.syntax.tree import Word

_DEEPEST = 3


class Definitions:
    """The formulas of a document that start with a name which is not the model's."""

    def __init__(self, context: Context, statements: list[Statement], end: int) -> None:
        self.context, self.statements, self.end = context, statements, end

    @cached_property
    def _named(self) -> list[tuple[tuple[str, str], Statement]]:
        source, scope = self.context.source, self.context.scope
        claims = (each for each in self.statements[1:] if not (each.is_bare or each.continues))
        words = ((name_before(source, scope, each.start, each.end), each) for each in claims)
        return [(_key(word), each) for word, each in words if word and not scope.is_letter(word)]

    def explained(self, context: Context) -> Context:
        """With the names that a "where" right after the formula gives. Those hold, whatever else they may mean."""
        here = context.formula
        near = [each for each in self.statements if here.start < each.start and each.passage <= here.passage + 2]
        if not near or not near[0].sentence.explains_name:
            return context
        return self._with(context, [each for each in self._for(context, here) if each in near[:4]])

    def informed(self, context: Context, status: Status) -> Iterator[tuple[Context, Weight]]:
        """With the names that are defined further on.

        That is only another way to be right for a name with a usual meaning, and for one that may be a result below.
        """
        definitions = self._for(context, context.formula)
        informed = self._with(context, definitions)
        if informed.scope.own != context.scope.own:
            are_given = all(self._is_given(each, context.formula) for each in definitions)
            yield informed, "sure" if status == Status.UNREADABLE and are_given else "likely"

    def _is_given(self, definition: Statement, here: Statement) -> bool:
        """It is announced, or follows at once, or stands under a brace, which is listed after all other formulas."""
        is_near = definition.passage <= here.passage + 2
        return definition.sentence.is_defining or is_near or definition.start >= self.end

    def _for(self, context: Context, statement: Statement) -> list[Statement]:
        """The first definition below of each name in the statement, but for the one that it gives a value itself."""
        if not self._named:
            return []
        try:
            scopes = context.scope, replace(context.scope, is_generic=True)  # in which Ab is two letters
            words = [x for scope in scopes for x in parse(context.source, scope, statement.start, statement.end).walk()]
        except NotationError:
            return []
        wanted = {_key(word) for word in words if isinstance(word, Word) and not context.scope.is_own(word)}
        wanted |= {(name[:-1], accent) for name, accent in wanted if name[1:] in ("1", "n")}  # w₁ + ⋯ + wₙ
        wanted -= {key for key, each in self._named if each.start == statement.start}
        later = [(key, each) for key, each in self._named if key in wanted and each.start > statement.start]
        return list(dict(reversed(later)).values())

    def _with(self, context: Context, definitions: list[Statement], depth: int = 0) -> Context:
        for statement in definitions:
            there = replace(context, statement=statement, is_work=True, question=None, thread=None)
            marked = mark(there, Demands())
            if marked.status == Status.UNREADABLE and depth < _DEEPEST:
                marked = mark(self._with(there, self._for(there, statement), depth + 1), Demands())
            if marked.status != Status.UNREADABLE:
                context = replace(context, scope=marked.after.scope, has_open_divisor=marked.after.has_open_divisor)
        return context


def _key(word: Word) -> tuple[str, str]:
    """The same for wᵢ, wⱼ and w."""
    return word.stem if word.below in ("i", "j", "k", "l") else word.flat, word.accent
