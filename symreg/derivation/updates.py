"""The updates of gradient descent and of Newton's method, for logistic regression in sums or in matrices."""

from collections.abc import Mapping

from sympy import Expr, ImmutableMatrix, Symbol

from symreg.algebra.nodes import Inverted
from symreg.algebra.written import Chain, chain, minus, partial, plus, times
from symreg.derivation.board import Board


def write_updates(board: Board, gradient: Mapping[Expr, Expr], hessian: Expr) -> None:
    problem, loss = board.problem, board.names.loss
    board.section = "updates"

    def update(unknowns: Expr, value: Expr) -> Chain:
        return board.with_number(chain(unknowns, value, relations="←"))

    rate = Symbol(problem.free_name("eta", "alpha", "gamma"), positive=True)
    rule, step = ("update.descent", minus) if problem.loss.sign > 0 else ("update.ascent", plus)
    lines = (update(param, step(param, times(rate, slope))) for param, slope in gradient.items())
    board.write(rule, *lines, rate=rate, loss=loss)

    columns = [*gradient], [partial(loss, param) for param in gradient]
    unknowns, slopes = (column[0] if board.model.is_matrix else ImmutableMatrix(column) for column in columns)
    board.write("update.newton", update(unknowns, minus(unknowns, times(Inverted(hessian), slopes))), loss=loss)
    board.write("logistic.separation" if problem.ridge is None else "logistic.ridge", factor=problem.ridge)
