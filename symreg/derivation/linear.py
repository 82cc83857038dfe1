"""Least squares for a model that is linear in its unknowns, from the error to the normal equations."""

from sympy import Expr, S

from symreg.algebra.layout import arranged, product_of, pulled_out, sum_of
from symreg.algebra.written import Chain, chain
from symreg.derivation.board import Board
from symreg.derivation.centred import Centring
from symreg.derivation.minimum import prove_minimum
from symreg.derivation.opening import SquaredError, introduce, unbending
from symreg.derivation.solving import Solver
from symreg.derivation.system import MOST_SOLVED, normal_system, shrinkage

_MOST_LISTED = 4
"""With more unknowns, the normal equations appear in the matrix alone."""


def derive_linear(board: Board) -> None:
    params, (*basis, _) = board.model.params, board.problem.fitted_columns
    is_small = len(params) <= MOST_SOLVED
    introduce(board)
    error = SquaredError(board, spelled_out=is_small)
    error.set_up()
    pairs = enumerate(zip(params, basis, strict=True))
    derivatives = [error.derivative(param, slope, explain=is_small or k == 0) for k, (param, slope) in pairs]
    if not is_small:
        board.write("derivative.rest", *derivatives[1:], facts=board.at_optimum)

    board.section = "normal-equations"
    solver = Solver(board, normal_system(board.problem, bare=True))
    if len(params) <= _MOST_LISTED:
        _normal_equations(board, solver, derivatives, 2 * error.sign * board.problem.scale)
    solver.solve(derivatives)
    centring = Centring(board, solver)
    prove_minimum(board, solver, centring, error)
    centring.write()
    if origin := board.problem.straightened:
        board.section = "curve"
        lines = [board.numbered(old, meaning) for old, meaning in origin.back.items() if old != meaning]
        board.write(
            "back", *lines, facts=unbending(board), fitted=board.model.response, y=board.model.target[board.model.i]
        )


def _normal_equations(board: Board, solver: Solver, derivatives: list[Chain], factor: Expr) -> None:
    system, names = solver.system, board.names
    divisor = arranged(factor, ())
    for j, derivative in enumerate(derivatives):
        working = board.detailed(*_working(board, j)) if len(derivatives) <= 2 or j == 0 or board.shows("full") else ()
        is_constant = not board.varies(product_of(board.problem.weight, board.problem.fitted_columns[j]))
        notes = [chain(names.total(S.One), board.model.n)] if is_constant and working else []
        notes += [chain(zero, 0) for zero in solver.vanishing(j)]
        line = board.numbered(system.show(solver.equation(j)), 0)
        solver.lines.append(line)
        rule = "normal.likewise" if j else "normal.first" if factor != 1 else "normal.split"
        remark = board.words("normal.count", n=board.model.n) if is_constant else ""
        arguments = {"source": derivative, "divisor": divisor, "remark": remark, "i": board.model.i}
        board.write(rule, *working, *notes, line, facts=board.at_optimum, **arguments)


def _working(board: Board, j: int) -> list[Chain]:
    """Equation j multiplied out under one Σ, and then split into one sum for each term."""
    problem, names, params = board.problem, board.names, board.model.params
    *basis, target = problem.fitted_columns
    products = [product_of(problem.weight, basis[min(j, k)], basis[max(j, k)]) for k in range(len(basis))]
    right = product_of(problem.weight, basis[j], target)
    penalty = product_of(shrinkage(problem), params[j]) if params[j] in problem.penalised else S.Zero
    pairs = [*zip(params, products, strict=True), (S.NegativeOne, right)]
    inside = sum_of(product_of(factor, product) for factor, product in pairs)
    parts = [(factor, *pulled_out(product, board.model.i)) for factor, product in pairs]
    split = [product_of(fixed, factor, names.total(varying)) for factor, fixed, varying in parts]
    lines = [chain(sum_of([names.total(inside), penalty]), 0)]
    is_new = penalty != 0 or any(varying == 1 for _, _, varying in parts)
    return [*lines, chain(sum_of([*split, penalty]), 0)] if is_new else lines
