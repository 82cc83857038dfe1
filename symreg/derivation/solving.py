"""Solves the normal equations: by elimination for two unknowns, Cramer's rule for three, a matrix for more."""

from sympy import Determinant, Expr, ImmutableMatrix

from symreg.algebra.layout import arranged, product_of, sum_of
from symreg.algebra.nodes import Inverted
from symreg.algebra.written import Chain, chain, over, tidy, times
from symreg.derivation.board import Board
from symreg.derivation.system import MOST_SOLVED, NormalSystem, determinant


class Solver:
    """Works in the system's symbols, and shows each sum only when a line is written."""

    def __init__(self, board: Board, system: NormalSystem) -> None:
        self.board, self.system, self.params = board, system, board.model.params
        self.lines: list[Chain] = []
        self.matrix = ImmutableMatrix([[system.show(entry) for entry in row] for row in system.matrix])
        self.right = ImmutableMatrix([system.show(entry) for entry in system.right])
        self.is_diagonal = all(entry == 0 for j, row in enumerate(system.matrix) for entry in row[:j])

    def product(self, *factors: Expr | int) -> Expr:
        """In the order of the board: n, unknowns, sums."""
        order = self.system.order(self.board.problem, self.params)
        whole = [factor for factor in factors if isinstance(factor, Expr) and factor.is_Add]
        rest = tidy(times(*(factor for factor in factors if factor not in whole)))
        return product_of(arranged(rest, order), *whole)

    def equation(self, j: int, factor: Expr | int = 1) -> Expr:
        """The left side of normal equation j, times `factor`."""
        terms = (self.product(factor, p, entry) for p, entry in zip(self.params, self.system.matrix[j], strict=True))
        return sum_of([*terms, self.product(-1, factor, self.system.right[j])])

    def vanishing(self, j: int) -> list[Expr]:
        """The sums that drop out of equation j for the first time."""
        problem, columns = self.board.problem, self.board.problem.fitted_columns
        zeros = [k for k, entry in enumerate(self.system.matrix[j]) if entry == 0 and k > j]
        return [self.board.names.total(product_of(problem.weight, columns[j], columns[k])) for k in zeros]

    def solve(self, derivatives: list[Chain]) -> None:
        board, size = self.board, len(self.params)
        system = times(self.matrix, ImmutableMatrix(self.params))
        if size > MOST_SOLVED or (size == MOST_SOLVED and not self.is_diagonal):
            sources = self.lines or derivatives
            rule = "system.collect" if self.lines else "system.split"
            line = board.numbered(system, self.right)
            board.write(rule, line, facts=board.at_optimum, first=sources[0], last=sources[-1])
        board.section = "solution"
        if size > MOST_SOLVED:
            self._by_inverse()
        elif self.is_diagonal:
            for param, source in zip(self.params, self.lines, strict=True):
                board.write("solve.alone", self._closed(param), facts=board.at_optimum, param=param, source=source)
        elif size == 2:
            self._by_elimination()
        else:
            self._by_cramer()

    def formula(self, param: Expr) -> Expr:
        """An unknown's closed form in lowest terms, as shown."""
        assert self.system.closed is not None
        return self.system.show(self.system.closed[param])

    def determinant(self, param: Expr | None = None) -> Expr:
        """The denominator of Cramer's rule, or the numerator for `param`, as shown."""
        column = None if param is None else self.params.index(param)
        return self.system.show(determinant(self.system, self.board.problem, column))

    def _closed(self, param: Expr) -> Chain:
        return self.board.numbered(param, self.formula(param))

    def _by_elimination(self) -> None:
        board, matrix = self.board, self.system.matrix
        first, second = (1, 0) if self.params[0] == board.problem.intercept else (0, 1)
        for kept, removed in ((first, second), (second, first)):
            own, other = matrix[removed][removed], matrix[kept][removed]
            top, bottom = self.determinant(self.params[kept]), self.determinant()
            names = {"own": self.lines[kept], "other": self.lines[removed], "removed": self.params[removed]}
            factors = {"own_factor": self.system.show(own), "other_factor": self.system.show(other)}
            pair = (
                chain(self.system.show(self.equation(j, factor)), 0) for j, factor in ((kept, own), (removed, other))
            )
            board.write("eliminate.scale", *board.detailed(*pair), facts=board.at_optimum, **names, **factors)
            difference = board.detailed(chain(times(self.params[kept], bottom), top))
            line = self._closed(self.params[kept])
            board.write(
                "eliminate.subtract", *difference, line, facts=board.at_optimum, kept=self.params[kept], **names
            )
        top = sum_of([self.system.right[second], self.product(-1, self.params[first], matrix[second][first])])
        line = board.numbered(self.params[second], self.system.show(over(top, matrix[second][second])))
        known, source = self.params[first], self.lines[second]
        board.write(
            "solve.substitute", line, facts=board.at_optimum, known=known, source=source, param=self.params[second]
        )

    def _by_cramer(self) -> None:
        board = self.board
        whole = board.names.define(Determinant(self.matrix), "D", "Delta")
        expanded = board.detailed(chain(whole, self.determinant()))
        board.write("cramer.determinant", board.numbered(whole, Determinant(self.matrix)), *expanded, name=whole)
        lines = []
        for j, param in enumerate(self.params):
            lines.append(
                board.numbered(param, times(over(1, whole), Determinant(replaced_column(self.matrix, j, self.right))))
            )
            lines += board.detailed(chain(param, self.formula(param)), detail="full")
        board.write("cramer.replace", *lines, facts=board.at_optimum, name=whole)

    def _by_inverse(self) -> None:
        board, size = self.board, len(self.params)
        matrix = board.names.define_array(self.matrix, (size, size), "M", "G")
        right = board.names.define_array(self.right, (size, 1), "v", "u")
        line = board.numbered(ImmutableMatrix(self.params), times(Inverted(matrix), right))
        board.write("solve.inverse", line, facts=board.at_optimum, matrix=matrix, right=right)


def replaced_column(matrix: ImmutableMatrix, j: int, column: ImmutableMatrix) -> ImmutableMatrix:
    return ImmutableMatrix(
        [[*row[:j], entry, *row[j + 1 :]] for row, entry in zip(matrix.tolist(), column, strict=True)]
    )
