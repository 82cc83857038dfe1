"""Finds the lines of a proof and of its lemmas, and has the algebra check every one."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from sympy import Expr

from symreg.algebra.calculus import Definitions
from symreg.algebra.expectation import OPERATORS
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.layout import sum_of
from symreg.algebra.nodes import Transposed
from symreg.algebra.trees import replaced, stem
from symreg.proving import estimators, hat, optimum
from symreg.proving.fingerprints import fingerprint
from symreg.proving.laws import Ground, Lemma, lemmas_in
from symreg.proving.library import Library
from symreg.proving.moves import Moves
from symreg.proving.passages import Outline, Passage
from symreg.proving.search import MOST_LINES, connect
from symreg.proving.shapes import nodes_of, product
from symreg.regression.decide import Prover
from symreg.regression.glossary import Glossary
from symreg.regression.moments import worked_out
from symreg.regression.objective import objective
from symreg.regression.problem import Problem
from symreg.regression.reading.claims import read_notation
from symreg.regression.sampling import Sampling, TrueValue, TrueVector

_LINES_ON_A_PAGE = 26
_MOST_TRIED = 400
_MOST_LEMMAS = 3
_QUOTED = 0.3  # lines that a quoted result takes


class Workshop:
    """All that one claim's proof is made from. Within it, an unknown without a hat is the estimate."""

    def __init__(self, problem: Problem, sides: Iterable[Expr], definitions: Definitions, at_optimum: bool) -> None:
        self.problem, self.at_optimum = problem, at_optimum
        nodes = [node for side in sides for node in nodes_of(side)]
        self.aliases = {node: definitions[node] for node in nodes if definitions.get(node) in problem.model.params}
        self.glossary = Glossary(problem, _needed(nodes, _with_residuals(problem, definitions)))
        self.proofs: dict[Ground, Passage | None] = {}
        self.is_basic = False  # the claim is a result of the derivation, so no such result may just be quoted
        self.proved: dict[tuple[Expr, Expr, bool], bool] = {}
        self.textbook = read_notation(problem)[0] if problem.style.notation else {}
        self.glossary.given |= {stem(name).name: name for name in self.textbook if name not in self.textbook.values()}
        self.sampling = Sampling(self.glossary)
        self.mentioned = frozenset(_general(self.unhatted(node), definitions) for node in nodes)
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
            theory.enter_inverse()
            if self.is_random or theory.is_mentioned:
                theory.enter_weights()
            if self.is_random:
                theory.enter_moments()

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.library)

    @cached_property
    def _provers(self) -> dict[bool, Prover]:
        return {
            flag: Prover(self.problem, self.library.glossary.facts(flag and self.at_optimum)) for flag in (False, True)
        }

    def holds(self, left: Expr, right: Expr, at_optimum: bool = True) -> bool:
        if (key := (left, right, at_optimum)) not in self.proved:
            try:
                claim = worked_out(self.problem, (left, right), self.glossary.definitions)
                self.proved[key] = not claim.needs_normal and self._provers[at_optimum].proves(claim)
            except (OutOfReach, Undefined):
                return False
        return self.proved[key]

    def is_sound(self, passage: Passage) -> bool:
        """Each line equals the one before, and each lemma that it cites holds.

        A line whose reason does not speak of the optimum must hold for all values of the unknowns.
        """
        lines = passage.lines if passage.last_sign == "=" else passage.lines[:-1]
        links = [
            (before, line.expr, any(g.at_optimum for g in line.grounds))
            for before, line in zip(passage.members, lines, strict=False)
        ]
        links += [(lemma.left, lemma.right, True) for lemma in lemmas_in(lines)]
        return all(self.holds(*link) for link in links)

    def passage(self, left: Expr, right: Expr) -> Passage | None:
        """A claim that is one of the lemmas is proved from those before it."""
        left, right = self.unhatted(left), self.unhatted(right)
        lemma, is_same = self.library.lemma_for(left, right)
        self.is_basic |= lemma is not None and lemma.source is not None
        found = self._passage(left, right, len(self.library.lemmas) if lemma is None else lemma.rank + (not is_same))
        return found if found and self.is_sound(found) else None

    def _passage(self, left: Expr, right: Expr, rank: int, most: int = _MOST_TRIED) -> Passage | None:
        lines = connect(self.moves, left, right, rank, 3 * most // max(3, len(self.problem.model.params)))
        return Passage(left, lines).without_loops().easiest_way() if lines else None

    def _proof_of(self, ground: Ground) -> Passage | None:
        """Not yet checked."""
        if not isinstance(ground, Lemma):
            return self.library.why(ground)
        if ground not in self.proofs:
            is_quoted = ground.source is not None and not self.is_basic
            self.proofs[ground] = (
                None if is_quoted else self._passage(ground.left, ground.right, ground.rank, _MOST_TRIED // 4)
            )
        return self.proofs[ground]

    def outline(self, passages: Sequence[Passage]) -> Outline:
        """Lemmas are proved, the most advanced first, while there is room on the page. The others are quoted."""
        passages = [self._with_ground_inside(passage) for passage in passages]
        waiting = lemmas_in(line for passage in passages for line in passage.lines)
        room = _LINES_ON_A_PAGE - sum(passage.height for passage in passages) - _QUOTED * len(waiting)
        lemmas: dict[Lemma, Passage | None] = {}
        while waiting:
            waiting.remove(lemma := max(waiting, key=lambda lemma: lemma.rank))
            lemmas[lemma] = None
            proved = sum(passage is not None for passage in lemmas.values())
            if room > 3 and (proved < _MOST_LEMMAS or self.is_basic) and (passage := self._proof_of(lemma)):
                further = [other for other in lemmas_in(passage.lines) if other not in waiting]
                if (needed := passage.height + _QUOTED * (len(further) - 1)) <= room and self.is_sound(passage):
                    lemmas[lemma], room, waiting = passage, room - needed, waiting + further
        return Outline(passages, lemmas)

    def _with_ground_inside(self, passage: Passage) -> Passage:
        """A proof that only rewrites one lemma or one normal equation shows, in its place, why that holds."""
        grounds = {ground for line in passage.lines for ground in line.grounds if ground.at_optimum}
        if len(grounds) != 1 or (inner := self._proof_of(ground := grounds.pop())) is None:
            return passage
        for place, (before, after) in enumerate(pairwise(passage.members)):
            for way in (inner, inner.reversed()) if ground in passage.lines[place].grounds else ():
                if fingerprint(way.first) == fingerprint(before) and fingerprint(way.members[-1]) == fingerprint(after):
                    whole = passage.with_line_as(place, way)
                    return whole if len(whole.lines) <= MOST_LINES and self.is_sound(whole) else passage
        return passage


def _with_residuals(problem: Problem, definitions: Definitions) -> Definitions:
    """With a loss of squares put in terms of e, as the lemmas have it."""
    usual = Glossary(problem)
    squares = usual.definitions.pop(usual.sse)
    if problem.loss.logistic or any(definitions.get(name, own) != own for name, own in usual.definitions.items()):
        return definitions
    (param, *_), loss = problem.model.params, objective(problem)
    shrunk = problem.ridge is not None and problem.model.is_matrix
    penalty = product(problem.ridge, Transposed(param), param) if shrunk else problem.penalty
    restated = sum_of([product(*problem.scale.as_ordered_factors(), squares), penalty])
    return {**usual.definitions, **{name: restated if own == loss else own for name, own in definitions.items()}}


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
