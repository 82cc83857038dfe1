"""When the solution exists, and why it is the minimum."""

from sympy import Expr, ImmutableMatrix, S, Symbol

from symreg.algebra.layout import product_of
from symreg.algebra.trees import at_index, replaced
from symreg.algebra.written import chain, minus, over, partial, plus, power, times, total
from symreg.derivation.board import Board
from symreg.derivation.centred import Centring
from symreg.derivation.opening import SquaredError, scaled, with_penalty
from symreg.derivation.solving import Solver


def prove_minimum(board: Board, solver: Solver, centring: Centring, error: SquaredError) -> None:
    board.section = "minimum"
    if len(board.model.params) > 2:
        _any_move_costs(board, error)
        return
    _denominator(board, solver, centring)
    loss, params = board.names.loss, board.model.params
    if len(params) == 1:
        second = chain(partial(loss, *params, *params), scaled(board, 2, solver.matrix[0, 0]), 0, relations="=>")
        board.write("minimum.second-derivative", second, loss=loss)
        return
    hessian = second_derivatives(board)
    (first, mixed), (_, last) = hessian.tolist()
    value = scaled(board, 4 * board.problem.scale, solver.determinant())
    positive = chain(minus(times(first, last), power(mixed, 2)), value, 0, relations="=>")
    board.write("minimum.hessian", chain(hessian, scaled(board, 2, solver.matrix)), positive, loss=loss)


def second_derivatives(board: Board) -> ImmutableMatrix:
    params = board.model.params
    return ImmutableMatrix([[partial(board.names.loss, p, q) for q in params] for p in params])


def _denominator(board: Board, solver: Solver, centring: Centring) -> None:
    problem = board.problem
    *basis, _ = problem.fitted_columns
    bottom = solver.determinant()
    varying = [term for term in basis if board.varies(term)]
    if centring.applies and len(basis) == 2 and not solver.is_diagonal:
        count = solver.matrix[(place := basis.index(1)), place]
        line = chain(bottom, times(count, centring.pivot(*varying)))
        rule = "condition.spread" if problem.ridge is None else "condition.ridge-spread"
        board.write(rule, *centring.introductions(), line, values=varying[0], factor=problem.ridge)
    elif problem.ridge is not None:
        board.write("condition.ridge", factor=problem.ridge)
    elif len(basis) == 2 and not solver.is_diagonal:
        board.write("condition.proportional", chain(bottom, _lagrange(board, *basis)), values=basis)
    elif varying:
        board.write(
            "condition.squares", denominator=solver.matrix[(k := basis.index(varying[-1])), k], values=varying[-1]
        )


def _lagrange(board: Board, first: Expr, second: Expr) -> Expr:
    """The determinant of two columns' sums, as a sum of squares over all pairs of points."""
    i, n, weight = board.model.i, board.model.n, board.problem.weight
    j = Symbol(board.problem.free_name("j", "k", "l"), integer=True)
    cross = minus(product_of(first, at_index(second, i, j)), product_of(at_index(first, i, j), second))
    return times(over(1, 2), total(total(product_of(weight, at_index(weight, i, j), power(cross, 2)), j, n), i, n))


def _any_move_costs(board: Board, error: SquaredError) -> None:
    """Moving the unknowns away from the solution adds a sum of squares to the loss."""
    problem, names, params = board.problem, board.names, board.model.params
    *basis, _ = problem.fitted_columns
    moves = dict(zip(params, board.moves(), strict=True))
    change = plus(*(product_of(move, term) for move, term in zip(moves.values(), basis, strict=True)))
    delta = names.define(change, "delta", "Delta")
    moved_error = plus(error.name, delta) if error.sign > 0 else minus(error.name, delta)

    def loss_of(values: Expr, unknowns: dict[Expr, Expr]) -> Expr:
        squares = scaled(board, 1, names.weighted_total(power(values, 2)))
        return replaced(with_penalty(board, squares), unknowns)

    moved = loss_of(moved_error, {param: plus(param, move) for param, move in moves.items()})
    added = loss_of(delta, moves)
    board.write("minimum.move", chain(delta, change), moves=list(moves.values()), change=delta)
    line = chain(moved, plus(names.loss, *(added.args if added.is_Add else [added])), names.loss, relations="=≥")
    cross = names.weighted_total(error.name, delta)
    board.write("minimum.squares", line, facts=board.at_optimum, cross=cross, loss=names.loss)
    if problem.ridge is not None:
        board.write("condition.ridge", factor=problem.ridge)
    else:
        board.write("condition.independent", change=delta, count=S(len(params)))
