"""Reads one line about a problem, in each of the ways that its notation allows."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from sympy import Derivative, Expr, ShapeError, Sum, exp, log

from symreg.algebra.calculus import resolve
from symreg.algebra.nodes import Array, PositiveDefinite
from symreg.algebra.trees import at_index, replaced
from symreg.algebra.written import Chain, minus, over
from symreg.errors import NotationError
from symreg.model.model import PARAMETER_COUNT
from symreg.model.problem import Problem
from symreg.notation.names import HAT
from symreg.reading.assumed_names import Name, names_of
from symreg.reading.choices import Choice, Kind
from symreg.reading.form_of_line import forms, other_forms
from symreg.reading.lines.line import Line, UnknownName
from symreg.reading.lines.moment_operators import other_estimate
from symreg.reading.lines.random_columns import problem_of, with_implied_condition
from symreg.reading.lines.rulebook import Reader
from symreg.reading.names.functions import SIGMOIDS
from symreg.reading.names.scope import Scope
from symreg.reading.products import open_indexes
from symreg.reading.size_limits import TooLarge, require_small
from symreg.reading.sizes import sized, with_sizes
from symreg.reading.syntax import tree
from symreg.reading.syntax.spelled import Spelled
from symreg.reading.syntax.tree import Relation, Word

_MOST_READINGS = 24
_SYMMETRIC = re.compile(r"(?i)(?<!not )(?<!non-)\bsymmetric|(?<!비)대칭")


@dataclass(frozen=True, eq=False)
class Claim:
    """`problem` is the problem in the form that the claim speaks of: a line about XᵀX is about its matrix form.

    `asked` holds the choices of reading that came up, and `flipped` those on which the second reading was taken.
    `guesses` holds the letters that were given a usual meaning, although writers often mean others by them, each
    with the member that it stands in.
    The writer's `habits` are second readings that the rest of the work has settled.
    """

    problem: Problem
    chains: tuple[Chain, ...]
    definitions: Mapping[Expr, Expr]
    is_random: bool = False
    asked: tuple[Choice, ...] = ()
    flipped: frozenset[Choice] = frozenset()
    may_be_garbled: bool = False
    guesses: tuple[tuple[str, Expr], ...] = ()
    names: tuple[Name, ...] = ()
    habits: frozenset[Choice] = frozenset()

    @property
    def doubts(self) -> list[Choice]:
        doubtful = (choice for choice in self.flipped - self.habits if choice.is_doubtful)
        return sorted(doubtful, key=lambda choice: choice.place)

    @property
    def head(self) -> Expr:
        return self.chains[0].members[0]


def readings(source: Spelled, scope: Scope, line: Relation, habits: frozenset[Choice] = frozenset()) -> Iterator[Claim]:
    """The usual reading, and then those that differ from it in one choice or two: the doubtful ones last."""
    usual = replace(_usual(source, scope, line, habits), habits=habits)
    yield usual
    asked, seen, doubtful = dict.fromkeys(usual.asked), {usual.chains}, []
    for size in (1, 2):
        for flips in list(combinations(asked, size))[:_MOST_READINGS]:
            try:
                claim = replace(lowered(source, scope, line, usual.flipped.union(flips)), habits=habits)
            except NotationError:
                continue
            asked |= dict.fromkeys(claim.asked)
            if claim.chains in seen and claim.problem == usual.problem:
                continue
            seen.add(claim.chains)
            if claim.doubts:
                doubtful.append(claim)
            else:
                yield claim
    yield from doubtful


def _usual(source: Spelled, scope: Scope, line: Relation, habits: frozenset[Choice]) -> Claim:
    """Where the first reading makes no sense, it is the first that does, of those that the notation leaves open."""
    asked: dict[Choice, None] = {}
    try:
        return lowered(source, scope, line, habits, asked)
    except NotationError as failure:
        others = [choice for choice in asked if choice.kind is Kind.OPEN and not isinstance(failure, UnknownName)]
        for choice in [Choice.AS_LINE] * scope.problem.model.is_matrix + others:
            with suppress(NotationError):
                return lowered(source, scope, line, habits | {choice})
        raise


def lowered(
    source: Spelled,
    scope: Scope,
    line: Relation,
    flipped: frozenset[Choice] = frozenset(),
    asked: dict[Choice, None] | None = None,
) -> Claim:
    """One reading, in the first form of the problem whose names the line uses. `asked` gathers the choices met."""
    failures: list[NotationError] = []
    for form in forms(scope, line, flipped):
        reader = _Recorder(source, _with_argument(form, line), line, flipped)
        try:
            claim = _read(reader)
        except NotationError as failure:
            failures.append(failure)
            if asked is not None:
                asked |= reader.asked
        except TooLarge as failure:
            failures.append(source.error(failure.key, line.at, limit=failure.limit))
        except ShapeError:
            failures.append(source.error("matrix.sizes", line.at))
        except (TypeError, ValueError, ArithmeticError):
            failures.append(source.error("no-meaning", line.at))
        else:
            needs_no_intercept = Choice.INTERCEPT in flipped and not (
                scope.is_generic or _has_unknowns(claim) or _depends_on_width(line)
            )
            flipped -= {Choice.INTERCEPT} if needs_no_intercept else set()
            return replace(claim, asked=(*claim.asked, *other_forms(scope, line, flipped)), flipped=flipped)
    raise max(failures, key=lambda failure: (not isinstance(failure, UnknownName), failure.position or 0))


def _depends_on_width(line: Relation) -> bool:
    """The number of columns and the leverages of a straight line are not those of any X."""
    return any(isinstance(node, Word) and node.stem in ("p", "k", "h", "H") for node in line.walk())


def _has_unknowns(claim: Claim) -> bool:
    members = (resolve(member, claim.definitions) for chain in claim.chains for member in chain.members)
    return any(member.has(*claim.problem.model.params) for member in members)


class _Recorder(Reader):
    @cached_property
    def meanings(self) -> dict[Word, Expr]:
        return {}

    def word(self, word: Word) -> Expr:
        self.meanings[word] = super().word(word)
        return self.meanings[word]


def _read(reader: _Recorder) -> Claim:
    line = reader.relation
    reader.is_random = _has_true_values(reader)
    members = [reader.lower(member) for member in line.members]
    if reader.has_moments and not reader.is_random:
        reader.is_random = True
        members = [reader.lower(member) for member in line.members]
    members = with_implied_condition(reader, _sized(reader, members))
    fitted = None if reader.is_random else _on_fitted_line(reader, members)
    if fitted is not None and reader.choose(Choice.FITTED_LINE):
        members[0] = fitted
    if reader.stage is not None and any(map(open_indexes, members)) and reader.choose(Choice.ONE_POINT):
        members = [reader.glossary.total(member) if open_indexes(member) else member for member in members]
    if Choice.CENTRED in reader.flipped and _sums_deviations(reader, members):
        raise reader.error("sum.deviations", line)
    for member in members:
        require_small(member, reader.scope.definitions)
    signs = tuple("=" if sign == "≔" else sign for sign in line.signs[line.continues :])
    relations = signs if set(signs) - {"="} else ()
    chains = tuple(Chain(tuple(sides), None, relations) for sides in reader.vectors.instances(members))
    definitions = {**reader.scope.definitions, **reader.glossary.definitions}
    definitions |= {} if reader.stage is None else reader.lexicon.family.stages(reader.stage)
    starts = [member.at for member in line.members]
    places = ((name, max(bisect_right(starts, at) - 1, 0)) for name, at in reader.guesses)
    guesses = [(name, chain.members[place]) for name, place in places for chain in chains]
    claim = Claim(problem_of(reader), chains, definitions, reader.is_random, tuple(reader.asked), reader.flipped)
    typed = (pair for chain in chains for pair in zip(line.members, chain.members, strict=False))
    names = tuple(name for node, member in typed for name in names_of(reader, node, member, reader.meanings))
    return replace(claim, may_be_garbled=reader.may_be_garbled, guesses=tuple(guesses), names=names)


def _sized(line: Line, members: list[Expr]) -> list[Expr]:
    """A free matrix keeps the size that it has in the writer's names and conditions."""
    if not (line.scope.is_generic and line.model.is_matrix):
        return members
    earlier = (
        *(own.name for own in line.scope.own.values()),
        *(side for each in line.scope.conditions for side in each.sides),
    )
    found = sized([members], (array for expr in earlier for array in expr.atoms(Array)), PARAMETER_COUNT)
    if line.has(tree.Derivative) and _SYMMETRIC.search(line.spelled.text):  # the A of ∂(βᵀAβ)/∂β = 2Aβ
        squares = {name: a for name, a in found.items() if isinstance(a, Array) and a.shape[0] == a.shape[1]}
        found |= {name: PositiveDefinite(a.name, a.shape) for name, a in squares.items()}
    return [with_sizes(member, found) for member in members]


def _sums_deviations(line: Line, members: list[Expr]) -> bool:
    """Whether a line all in the other case has a term Σx, which would be 0 if x were a deviation."""
    columns = line.lexicon.columns.values()
    deviations = [minus(column, line.glossary.mean(column)) for column in columns if column.is_Indexed]
    has_own_case = any(word.stem in line.lexicon.columns for word in line.all(Word))
    sums = (each for member in members for each in member.atoms(Sum) if each is not member)
    return not has_own_case and any(each.function in deviations for each in sums)


def _has_true_values(line: Line) -> bool:
    """Whether β stands for the true value and ε for the true error, as they do beside β̂ and e."""
    unknowns = [word for word in line.all(Word) if line.scope.is_unknown(word) and line.scope.is_letter(word)]
    is_mixed = len({(word.flat, word.accent) for word in unknowns}) > len({word.flat for word in unknowns})
    bare = " ".join(word.flat for word in line.all(Word) if word.accent != HAT and line.scope.is_usual(word))
    has_error, has_residual = (re.search(rf"\b{letter}[ijk]?\b", bare) for letter in ("[εu]", "e"))
    if line.has_both_errors:
        return True
    is_habit, is_literal = Choice.RANDOM in line.flipped, Choice.LITERAL in line.flipped
    has_rival = bool(unknowns) and any(other_estimate(line, word) for word in line.all(Word))
    if "⇝" in line.relation.signs or (has_rival and is_literal and len({word.accent for word in unknowns}) > 1):
        return True
    if has_error and (is_mixed or has_rival or has_residual or is_habit or (is_literal and line.model.noise)):
        return True
    if is_mixed and is_literal:
        return True
    may_be_true = is_habit or ((is_mixed or has_rival) and not line.has(tree.Derivative))
    return may_be_true and is_habit != line.choose(Choice.TRUE_VALUES)


def _with_argument(scope: Scope, line: Relation) -> Scope:
    """In σ(t) = 1/(1 + e⁻ᵗ), the letter t is any value, as z is."""
    for node in line.walk() if scope.problem.loss.logistic and not scope.problem.model.is_matrix else ():
        match node:
            case tree.Call(word=function, group=tree.Group(items=(Word() as word, *_))):
                if function.flat in (*SIGMOIDS, "sigmoid") and word.stem in tuple("tsvqua") and scope.is_usual(word):
                    return scope.defining(Word(0, word.stem), scope.lexicon.glossary.score)
    return scope


def _on_fitted_line(line: Line, members: list[Expr]) -> Expr | None:
    """`y = mx + c` is the equation of the line, so its y is ŷ. This gives the left side as it would then be."""
    model, glossary, first = line.model, line.glossary, members[0]
    point = next(iter(open_indexes(first)), model.i)
    target = line.column_at(model.target, point)
    response, fitted, residual = (
        at_index(each, model.i, point) for each in (model.response, glossary.fitted, glossary.residual)
    )
    if len(members) < 2 or any(m == 0 or m.has(Derivative, fitted, residual) for m in members):
        return None
    has_index = any(word.below == str(point) for word in line.all(Word))
    if Choice.LITERAL in line.flipped and (model.is_matrix or has_index):
        return None
    if first != response and response != target:
        inverse = exp(fitted) if isinstance(response, log) else over(1, fitted)
        return inverse if first == target else None
    if first.has(Sum) or not first.has(response) or (model.is_matrix and first != target):
        return None
    return replaced(first, {response: fitted})
