"""Reads a claim about a problem, in each of the ways that its notation allows."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

from sympy import Derivative, Expr, IndexedBase, ShapeError, Sum, Symbol, exp, log

from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.nodes import Logistic
from symreg.algebra.trees import replaced
from symreg.algebra.written import Chain, over, plus, times
from symreg.errors import ModelError, NotationError
from symreg.notation.reading import tree
from symreg.notation.reading.parser import parse
from symreg.notation.reading.passages import passages
from symreg.notation.reading.spellings import Spelled, spelled
from symreg.notation.reading.statements import statements
from symreg.notation.reading.tree import Relation, Word
from symreg.notation.reading.words import name_for
from symreg.regression.decide import decide
from symreg.regression.problem import Problem
from symreg.regression.reading.choices import DOUBTFUL
from symreg.regression.reading.conventions import ModelVocabulary
from symreg.regression.reading.limits import TooLarge, require_small
from symreg.regression.reading.lines import UnknownName
from symreg.regression.reading.products import open_indexes
from symreg.regression.reading.scope import SIGMOIDS, Scope
from symreg.regression.reading.vectors import Vectors

_MOST_READINGS = 24


@dataclass(frozen=True, eq=False)
class Claim:
    """`problem` is the problem in the form that the claim speaks of: a line about XᵀX is about its matrix form.

    `asked` holds the choices of reading that came up, and `flipped` those on which the second reading was taken.
    """

    problem: Problem
    chains: tuple[Chain, ...]
    definitions: Mapping[Expr, Expr]
    is_random: bool = False
    asked: tuple[str, ...] = ()
    flipped: frozenset[str] = frozenset()
    is_shaky: bool = False

    @property
    def doubts(self) -> list[str]:
        return [choice for choice in DOUBTFUL if choice in self.flipped]


def read_claim(problem: Problem, text: str) -> Claim:
    """Where the notation is open, as it is about the divisor of `var`, a reading that is not false is preferred."""
    if not isinstance(text, str):
        raise NotationError(f"A claim is text, such as 'SST = SSR + SSE', not {type(text).__name__}.")
    source, scope = spelled(text), scope_of(problem)
    found = [statement for passage in passages(source) for statement in statements(source, scope, *passage)]
    spans = [(statement.start, statement.end) for statement in found] or [(0, len(source.text))]
    claims = [_likeliest(readings(source, scope, parse(source, scope, *span))) for span in spans]
    if len({claim.problem for claim in claims}) > 1:
        raise NotationError("Give the claims about matrices and those about sums one at a time.")
    return replace(claims[0], chains=tuple(chain for claim in claims for chain in claim.chains))


def _likeliest(claims: Iterator[Claim]) -> Claim:
    def is_refuted(claim: Claim) -> bool:
        sides = (equation.args for chain in claim.chains for equation in chain.equations)
        return any(
            decide(claim.problem, *s, at_optimum=True, definitions=claim.definitions).counterexample for s in sides
        )

    usual = next(claims)
    if set(usual.asked) <= set(DOUBTFUL) or not is_refuted(usual):
        return usual
    return next((claim for claim in claims if not claim.doubts and not is_refuted(claim)), usual)


def readings(source: Spelled, scope: Scope, line: Relation, always: Collection[str] = ()) -> Iterator[Claim]:
    """The usual reading, and then those that differ from it in one choice or two: the doubtful ones last."""
    try:
        usual = lowered(source, scope, line, frozenset(always))
    except NotationError as failure:
        if not scope.problem.model.is_matrix:
            raise
        try:
            usual = lowered(source, scope, line, frozenset(always) | {"as-line"})
        except NotationError:
            raise failure from None
    yield usual
    always = usual.flipped
    asked, seen, later = list(usual.asked), {usual.chains}, []
    for size in (1, 2):
        for flips in list(combinations(asked, size))[:_MOST_READINGS]:
            try:
                claim = lowered(source, scope, line, frozenset(always) | frozenset(flips))
            except NotationError:
                continue
            asked += [choice for choice in claim.asked if choice not in asked]
            if claim.chains not in seen or claim.problem is not usual.problem:
                seen.add(claim.chains)
                if claim.doubts:
                    later.append(claim)
                else:
                    yield claim
    yield from later


def lowered(source: Spelled, scope: Scope, line: Relation, flipped: frozenset[str] = frozenset()) -> Claim:
    """One reading, in the first form of the problem whose names the line uses."""
    failures: list[NotationError] = []
    for view in list(_views(scope, line, flipped)) or [scope]:
        try:
            claim = _read(source, view, line, flipped)
        except NotationError as failure:
            failures.append(failure)
        else:
            is_row = any(node in (Word(0, "x"), Word(0, "z")) for node in line.walk())
            forms = ("intercept", *["one-row"] * is_row) if scope.problem.model.is_matrix else ()
            return replace(claim, asked=(*claim.asked, *forms))
    raise max(failures, key=lambda failure: (not isinstance(failure, UnknownName), failure.position or 0))


def _views(scope: Scope, line: Relation, flipped: frozenset[str]) -> Iterator[Scope]:
    problem = scope.problem
    if problem.model.is_matrix:
        if flipped & {"intercept", "as-line"}:
            yield scope.in_form(_written_out(problem, as_line=True))
            return
        if "one-row" not in flipped:
            yield scope
        is_numbered = any(isinstance(node, Word) and re.search(r"\d", node.flat) for node in line.walk())
        if not is_numbered and not any(isinstance(node, tree.Grid) for node in line.walk()):
            yield scope.in_form(_written_out(problem, as_line=False))
        return
    nodes = list(line.walk())
    is_explicit = any(isinstance(node, tree.Grid | tree.Sign) for node in nodes)
    can_stack = problem.terms is not None and problem.terms.offset == 0 and (problem.matrix or not problem.ridge)
    is_stacked = can_stack and not is_explicit and problem.model.response.is_Indexed
    names = {node.flat for node in nodes if isinstance(node, Word)}
    is_matrix_talk = bool(names & {"H", "I", "P", "Var", "Cov", "E", "tr"} and names & {"X", "H", "I"})
    is_matrix_talk &= "H" in names or any(
        getattr(node, "mark", "") == "ᵀ" or getattr(node, "primes", 0) for node in nodes
    )
    stacked = [scope.in_form(problem.as_matrix)] if is_stacked else []
    yield from [*stacked, scope] if is_matrix_talk and not problem.loss.logistic else [scope, *stacked * problem.matrix]


@lru_cache(maxsize=64)
def _written_out(problem: Problem, as_line: bool) -> Problem:
    """A matrix model with three columns, or else as a straight line."""
    if not as_line:
        return problem.written_out(["x_0", "x_1", "x_2"])
    ordinary = problem.written_out(["x_0", "x"])
    model = ordinary.model
    (intercept, slope), x = model.params, model.predictors[1]
    line = plus(intercept, times(slope, x[model.i]))
    return replace(
        ordinary, model=replace(model, prediction=Logistic(line) if problem.loss.logistic else line, predictors=(x,))
    )


def _read(source: Spelled, scope: Scope, line: Relation, flipped: frozenset[str]) -> Claim:
    reader = Vectors(source, _with_argument(scope, line), line, flipped)
    words = [
        node for node in reader.nodes if isinstance(node, Word) and scope.is_unknown(node) and scope.is_letter(node)
    ]
    is_mixed = len({(word.flat, word.accent) for word in words}) > len({word.flat for word in words})
    has_error, has_residual = (any(re.fullmatch(f"{letter}[ijk]?", word) for word in reader.words) for letter in "εe")
    if has_error and (is_mixed or has_residual or "random" in flipped):
        reader.is_random = True
    elif is_mixed or "random" in flipped:
        reader.is_random = ("random" in flipped) != reader.choose("true-values")
    try:
        members = [reader.lower(member) for member in line.members]
        if reader.met_randomness and not reader.is_random:
            reader.is_random = True
            members = [reader.lower(member) for member in line.members]
        if not reader.is_random and (on_line := _on_fitted_line(members, reader)) and reader.choose("fitted-line"):
            members = on_line
        for member in members:
            require_small(member, scope.definitions)
    except (TooLarge, ShapeError) as failure:
        reason = str(failure) if isinstance(failure, TooLarge) else "The sizes of these matrices do not fit together."
        raise source.error(reason, line.at) from None
    except (OutOfReach, Undefined, TypeError, ValueError, ArithmeticError):
        raise source.error("This has no meaning in this model.", line.at) from None
    signs = tuple("=" if sign == "≔" else sign for sign in line.signs[line.continues :])
    chains = tuple(
        Chain(tuple(sides), None, signs if set(signs) - {"="} else ()) for sides in reader.instances(members)
    )
    definitions = {**scope.definitions, **reader.glossary.definitions}
    definitions |= {} if reader.stages is None else scope.lexicon.losses.stages(reader.stages)
    return Claim(scope.problem, chains, definitions, reader.is_random, tuple(reader.asked), flipped, reader.is_shaky)


def _with_argument(scope: Scope, line: Relation) -> Scope:
    """In σ(t) = 1/(1 + e⁻ᵗ), the letter t is any value, as z is."""
    calls = (node for node in line.walk() if isinstance(node, tree.Call) and scope.problem.loss.logistic)
    arguments = (call.group.items[0] for call in calls if call.word.flat in (*SIGMOIDS, "sigmoid") and call.group.items)
    for word in arguments:
        if isinstance(word, Word) and word.flat in tuple("tsvqua") and scope.is_usual(word):
            return scope if scope.problem.model.is_matrix else scope.defining(word, scope.lexicon.glossary.score)
    return scope


def _on_fitted_line(members: list[Expr], reader: Vectors) -> list[Expr] | None:
    """`y = mx + c` is the equation of the line, so its y is ŷ."""
    model, glossary, first = reader.model, reader.glossary, members[0]
    target = model.target if model.is_matrix else model.target[model.i]
    if len(members) < 2 or any(m == 0 or m.has(Derivative, glossary.fitted, glossary.residual) for m in members):
        return None
    if first != model.response and model.response != target:
        inverse = exp(glossary.fitted) if isinstance(model.response, log) else over(1, glossary.fitted)
        return [inverse, *members[1:]] if first == target else None
    if first.has(Sum) or not first.has(model.response) or (model.is_matrix and first != target):
        return None
    return [replaced(first, {model.response: glossary.fitted}), *members[1:]]


@lru_cache(maxsize=128)
def scope_of(problem: Problem) -> Scope:
    """The names in force before a writer has made any: with the `notation` setting, the textbook's."""
    usual = textbook = Scope(problem)
    for name, text in problem.style.notation.items():
        textbook = textbook.defining(*_notation_entry(usual, name, text))
    return Scope(problem, textbook=textbook.own, definitions=textbook.definitions)


def read_notation(problem: Problem) -> tuple[dict[Expr, Expr], dict[Expr, Expr]]:
    """Each of the textbook's names with its meaning as written, and the definitions of the usual names in those."""
    usual, names = Scope(problem), {}
    for name, text in problem.style.notation.items():
        word, meaning = _notation_entry(usual, name, text)
        symbol = IndexedBase(name_for(word))[problem.model.i] if open_indexes(meaning) else Symbol(name_for(word))
        names[symbol] = meaning
    return names, dict(usual.lexicon.glossary.definitions)


def _notation_entry(usual: Scope, name: str, text: str) -> tuple[Word, Expr]:
    try:
        typed, source = spelled(name), spelled(text)
        word = tree.unwrapped(parse(typed, ModelVocabulary(typed.text + "=", ())).members[0])
        line = parse(source, usual)
        if not isinstance(word, Word) or line.signs:
            raise NotationError("Give a name and its meaning, as in {'SSR': 'SSE'}.")
        if (word.flat, word.accent) in usual.lexicon.letters:
            raise NotationError(f"The model itself uses {name}.")
        return word, _read(source, usual, line, frozenset()).chains[0].members[0]
    except NotationError as error:
        raise ModelError(f"`notation` cannot give {name!r} the meaning {text!r}. {error}") from None
