"""The solution in terms of means and centred sums, for a model with an intercept."""

from itertools import combinations_with_replacement

from sympy import Expr, S

from symreg.algebra.equality import proves
from symreg.algebra.layout import product_of, sum_of, terms_of
from symreg.algebra.written import Chain, chain, minus, over, power, times
from symreg.derivation.board import Board
from symreg.derivation.solving import Solver
from symreg.derivation.system import MOST_SOLVED, shrinkage


class Centring:
    """A term that is not a plain column, such as ln x, gets a letter of its own so that it can wear a bar."""

    def __init__(self, board: Board, solver: Solver) -> None:
        self.board, self.solver, self.names = board, solver, board.names
        problem, (*basis, self.target) = board.problem, board.problem.fitted_columns
        terms = dict(zip(board.model.params, basis, strict=True))
        self.applies = terms.pop(problem.intercept, None) == 1 and len(basis) <= MOST_SOLVED
        self.terms = terms
        self.letters = iter("uvtzpqgh")
        self.columns: dict[Expr, Expr] = {}
        self.defined: set[Expr] = set()
        self.pending: list[Chain] = []

    def column(self, values: Expr) -> Expr:
        """The column behind `values`. A shift, as in x − x̄, changes no centred sum."""
        if values not in self.columns:
            varying = [term for term in terms_of(values) if self.board.varies(term)]
            if len(varying) == 1 and varying[0].is_Indexed:
                self.columns[values] = varying[0]
            else:
                letter = next(letter for letter in self.letters if letter not in self.board.problem.taken)
                self.columns[values] = self._introduced(self.names.define(values, letter))
        return self.columns[values]

    def mean(self, values: Expr) -> Expr:
        column = self.column(values)
        mean = self._introduced(self.names.weighted_mean(column))
        is_shift = column in terms_of(values)
        shifted = sum_of(mean if term == column else term for term in terms_of(values)) if is_shift else mean
        return S.Zero if shifted != mean and proves(shifted, S.Zero, self.board.always) else shifted

    def spread(self, first: Expr, second: Expr) -> Expr:
        """S_xy; with weights, the sum in full."""
        for values in (first, second):
            self.mean(values)
        columns = self.column(first), self.column(second)
        if self.board.problem.weights is not None:
            return self.names.centred_total(*columns)
        return self._introduced(self.names.centred_sum(*columns))

    def pivot(self, term: Expr) -> Expr:
        """S_xx, with the ridge penalty."""
        return sum_of([self.spread(term, term), shrinkage(self.board.problem)])

    def introductions(self) -> list[Chain]:
        """The definitions of the names that have been used since the last call."""
        lines, self.pending = self.pending, []
        return lines

    def _introduced(self, name: Expr) -> Expr:
        if name not in self.defined:
            self.defined.add(name)
            self.pending.append(chain(name, self.names.definitions[name]))
        return name

    def write(self) -> None:
        if not self.applies:
            return
        board, terms = self.board, list(self.terms.values())
        board.section = "centred"
        shifts = (product_of(-1, param, self.mean(term)) for param, term in self.terms.items())
        intercept = chain(board.problem.intercept, sum_of([self.mean(self.target), *shifts]))
        slopes = self._slopes(terms) if len(terms) == 1 or (terms and board.problem.weights is None) else []
        if lines := self.introductions():
            board.write("centred.names", *lines)
        if len(terms) == 1 and not self.solver.is_diagonal:
            top = self.solver.determinant(*self.terms)
            count = self.solver.system.show(self.solver.system.matrix[self._place][self._place])
            numerator = board.detailed(chain(top, times(count, self.spread(terms[0], self.target))))
            board.write("centred.slope", *numerator, *slopes, facts=board.at_optimum, count=count)
        elif slopes:
            board.write("centred.slopes" if len(terms) > 1 else "centred.direct", *slopes, facts=board.at_optimum)
        board.write("centred.intercept", intercept, facts=board.at_optimum, source=self.solver.lines[self._place])

    @property
    def _place(self) -> int:
        return self.board.model.params.index(self.board.problem.intercept)

    def _slopes(self, terms: list[Expr]) -> list[Chain]:
        for pair in combinations_with_replacement(terms, 2):
            self.spread(*pair)
        pivots, rights = [self.pivot(term) for term in terms], [self.spread(term, self.target) for term in terms]
        if len(terms) == 1:
            return [chain(*self.terms, over(rights[0], pivots[0]))]
        cross = self.spread(*terms)
        bottom = minus(times(*pivots), power(cross, 2))
        tops = (minus(times(pivots[1 - k], rights[k]), times(cross, rights[1 - k])) for k in range(2))
        return [chain(param, over(top, bottom)) for param, top in zip(self.terms, tops, strict=True)]
