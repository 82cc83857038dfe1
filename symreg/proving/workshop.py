"""Finds the lines of a proof and of its lemmas, and has the algebra check every one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from sympy import Expr

from symreg.algebra.calculus import Definitions
from symreg.algebra.expectation import OPERATORS
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.trees import replaced
from symreg.proving import estimators, hat, optimum
from symreg.proving.laws import Lemma, Line, lemmas_in
from symreg.proving.library import Library
from symreg.proving.moves import Moves
from symreg.proving.search import connect
from symreg.proving.shapes import nodes_of
from symreg.regression.decide import Prover
from symreg.regression.glossary import Glossary
from symreg.regression.moments import worked_out
from symreg.regression.problem import Problem
from symreg.regression.sampling import Sampling, TrueValue, TrueVector

_LINES_ON_A_PAGE = 24


@dataclass(frozen=True)
class Passage:
    """A chain of lines that starts at `first`. With `last_sign`, its last line is an inequality."""

    first: Expr
    lines: Sequence[Line]
    last_sign: str = "="


@dataclass(frozen=True)
class Outline:
    """The passages that prove a claim, and the lemmas that they rest on. A lemma without a passage is quoted."""

    passages: Sequence[Passage]
    lemmas: Mapping[Lemma, Passage | None] = field(default_factory=dict)


class Workshop:
    """All that one claim's proof is made from. Within it, an unknown without a hat is the estimate."""

    def __init__(self, problem: Problem, sides: Iterable[Expr], definitions: Definitions, at_optimum: bool) -> None:
        self.problem, self.at_optimum = problem, at_optimum
        nodes = [node for side in sides for node in nodes_of(side)]
        self.aliases = {node: definitions[node] for node in nodes if definitions.get(node) in problem.model.params}
        self.glossary = Glossary(problem, _needed(nodes, definitions))
        self.sampling = Sampling(self.glossary)
        self.mentioned = frozenset(_general(node, definitions) for node in nodes)
        everything = [*nodes, *(node for meaning in self.glossary.definitions.values() for node in nodes_of(meaning))]
        self.is_random = any(isinstance(node, (*OPERATORS, TrueValue, TrueVector)) for node in everything)

    def unhatted(self, expr: Expr) -> Expr:
        return replaced(expr, self.aliases)

    @cached_property
    def library(self) -> Library:
        library, problem = Library(self.sampling, self.mentioned), self.problem
        is_least_squares = problem.kind == "linear" and self.at_optimum
        if problem.model.is_matrix:
            hat.enter_residuals(library)
            if problem.kind == "linear":
                hat.enter_hat_matrix(library)
            if self.at_optimum:
                hat.enter_solution(library)
            if is_least_squares and self.is_random:
                hat.enter_moments(library)
        else:
            self._enter_sums(library, is_least_squares)
        library.enter_names()
        return library

    def _enter_sums(self, library: Library, is_least_squares: bool) -> None:
        columns = [*self.sampling.slopes.values(), self.sampling.target] if self.problem.terms else []
        library.enter_means()
        optimum.enter_centred_sums(library, columns)
        optimum.enter_residuals(library)
        if self.at_optimum:
            optimum.enter_normal_equations(library)
        if self.is_random:
            estimators.enter_assumptions(library)
        if is_least_squares:
            optimum.enter_least_squares(library)
            theory = estimators.Estimators(library)
            if self.is_random or theory.is_mentioned:
                theory.enter_weights()
            if self.is_random:
                theory.enter_moments()

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.library)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(self.problem, self.library.glossary.facts(self.at_optimum))

    def holds(self, left: Expr, right: Expr) -> bool:
        try:
            claim = worked_out(self.problem, (left, right), self.glossary.definitions)
            return not claim.needs_normal and self._prover.proves(claim)
        except (OutOfReach, Undefined):
            return False

    def is_sound(self, passage: Passage) -> bool:
        """Each line equals the one before, and each lemma that it cites holds."""
        lines = passage.lines if passage.last_sign == "=" else passage.lines[:-1]
        members = [passage.first, *(line.expr for line in lines)]
        links = [*pairwise(members), *((lemma.left, lemma.right) for lemma in lemmas_in(lines))]
        return all(self.holds(*link) for link in links)

    def passage(self, left: Expr, right: Expr, rank: int | None = None) -> Passage | None:
        left, right = self.unhatted(left), self.unhatted(right)
        lines = connect(self.moves, left, right, self.library.rank_of(left, right) if rank is None else rank)
        return passage if lines and self.is_sound(passage := Passage(left, lines)) else None

    def outline(self, passages: Sequence[Passage]) -> Outline:
        """Lemmas are proved, the nearest first, while there is room on the page. The others are quoted."""
        lines = [line for passage in passages for line in passage.lines]
        room, waiting = _LINES_ON_A_PAGE - len(lines), lemmas_in(lines)
        lemmas: dict[Lemma, Passage | None] = {}
        for lemma in waiting:
            passage = self.passage(lemma.left, lemma.right, lemma.rank) if room > 1 and not lemma.source else None
            further = [other for other in lemmas_in(passage.lines) if other not in waiting] if passage else []
            if passage and len(passage.lines) + len(further) <= room:
                room -= len(passage.lines) + len(further)
                waiting += further
            else:
                passage = None
            lemmas[lemma] = passage
        return Outline(passages, lemmas)


def _general(node: Expr, definitions: Definitions) -> Expr:
    """A name at any index, as it stands in the definitions."""
    same = (name for name in definitions if node.is_Indexed and name.is_Indexed and name.base == node.base)
    return next(same, node)


def _needed(nodes: Iterable[Expr], definitions: Definitions) -> dict[Expr, Expr]:
    needed: dict[Expr, Expr] = {}
    waiting = list(nodes)
    for node in waiting:
        if (name := _general(node, definitions)) in definitions and name not in needed:
            needed[name] = definitions[name]
            waiting += nodes_of(definitions[name])
    return needed
