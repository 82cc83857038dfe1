"""The matrix form, for any number of points and predictors, and the bridge from it back to sums."""

from sympy import Expr, ImmutableMatrix, exp, log

from symreg.algebra.layout import product_of
from symreg.algebra.nodes import Diagonal, Entrywise, Identity, Inverted, Ones, Transposed
from symreg.algebra.written import chain, minus, negative, over, partial, plus, times
from symreg.derivation.board import Board
from symreg.derivation.logistic import descent, newton
from symreg.derivation.opening import as_typed, describe_loss, introduce, scaled
from symreg.derivation.solving import Solver
from symreg.derivation.system import MOST_SOLVED, normal_system
from symreg.regression.model import PARAMETER_COUNT
from symreg.regression.problem import Problem


def derive_matrix(board: Board) -> None:
    """An ordinary model is first stacked into `y = Xβ`."""
    ordinary = None if board.model.is_matrix else board.problem
    if ordinary:
        introduce(board)
        *row, target = ordinary.fitted_columns
        board = board.turn_to(ordinary.as_matrix)
        (design,), (beta,) = board.model.predictors, board.model.params
        parts = {"row": ImmutableMatrix([row]), "target": target, "unknowns": ordinary.model.params}
        board.write("matrix.stack", y=board.model.target, design=design, beta=beta, i=board.model.i, **parts)
    board.section = "model"
    form = _MatrixForm(board)
    form.introduce()
    if board.problem.loss.logistic:
        form.logistic()
        return
    form.least_squares()
    if ordinary is None or len(ordinary.model.params) <= MOST_SOLVED:
        form.bridge(ordinary or board.problem.written_out(["x"], intercept=True))


class _MatrixForm:
    def __init__(self, board: Board) -> None:
        self.board, self.names, self.problem = board, board.names, board.problem
        self.y, (self.X,), (self.beta,) = board.model.target, board.model.predictors, board.model.params
        self.W = () if self.problem.weights is None else (self.problem.weights,)
        self.Xt = Transposed(self.X)

    def introduce(self) -> None:
        board = self.board
        model = as_typed(board.model, board.model.noise)
        board.write(
            "matrix.names", model=model, y=self.y, design=self.X, beta=self.beta, n=board.model.n, p=PARAMETER_COUNT
        )
        if self.W:
            board.write("matrix.weights", weights=self.W[0])
        if lines := board.put_on_style():
            board.write("model.notation", *lines)

    def penalised(self, expr: Expr, factor: int, *parts: Expr) -> Expr:
        """`expr` plus factor·λ·parts, with ridge."""
        if self.problem.ridge is None:
            return expr
        term = times(*(() if factor == 1 else (factor,)), self.problem.ridge, *parts)
        return plus(*(expr.args if expr.is_Add else [expr]), term if self.problem.loss.sign > 0 else negative(term))

    def least_squares(self) -> None:
        board, y, X, Xt, W, beta, loss = self.board, self.y, self.X, self.Xt, self.W, self.beta, self.names.loss
        yt, betat, residual = Transposed(y), Transposed(beta), minus(y, times(X, beta))

        def whole(*parts: Expr) -> Expr:
            return self.penalised(scaled(board, 1, *parts), 1, betat, beta)

        board.section = "loss"
        board.write("matrix.residual", board.numbered(self.names.residual, residual))
        line = board.numbered(loss, whole(Transposed(residual), *W, residual))
        board.write("matrix.loss", line, notes=describe_loss(board))
        squares, cross, mirrored, quadratic = (
            times(yt, *W, y),
            times(betat, Xt, *W, y),
            times(yt, *W, X, beta),
            times(betat, Xt, *W, X, beta),
        )
        four = whole(plus(squares, negative(mirrored), negative(cross), quadratic))
        board.write("matrix.expand", chain(loss, four), rule_used=chain(Transposed(times(X, beta)), times(betat, Xt)))
        three = board.numbered(loss, whole(plus(squares, product_of(-2, cross), quadratic)))
        board.write("matrix.number", *board.detailed(chain(mirrored, cross)), three)

        board.section = "derivatives"
        moments, spread = times(Xt, *W, y), times(Xt, *W, X)
        terms = chain(partial(cross, beta), moments), chain(partial(quadratic, beta), times(2, *spread.args, beta))
        board.write("matrix.terms", *terms, beta=beta, symmetric=spread)
        by_terms = scaled(board, 1, plus(times(-2, *moments.args), times(2, *spread.args, beta)))
        forms = (self.penalised(form, 2, beta) for form in (by_terms, scaled(board, -2, Xt, *W, residual)))
        board.write("matrix.gradient", board.numbered(partial(loss, beta), *forms))

        board.section = "normal-equations"
        gram = self.names.gram
        left = times(*(gram.args if gram.is_Mul else [gram]), beta)
        board.write("matrix.normal", board.numbered(left, moments), facts=board.at_optimum)
        board.section = "solution"
        line = board.numbered(self.names.estimate(beta), times(*self.names.solver.args, y))
        rule = "matrix.solve" if self.problem.ridge is None else "matrix.solve-ridge"
        arguments = {"gram": gram, "design": X, "p": PARAMETER_COUNT, "factor": self.problem.ridge}
        board.write(rule, line, facts=board.at_optimum, **arguments)
        board.section = "minimum"
        hessian = chain(partial(loss, beta, beta), scaled(board, 2, *(gram.args if gram.is_Mul else [gram])))
        board.write("matrix.minimum", hessian, design=X, loss=loss)

    def logistic(self) -> None:
        board, y, Xt, W, beta, loss = self.board, self.y, self.Xt, self.W, self.beta, self.names.loss
        p, score, sign = self.names.fitted, times(self.X, beta), self.problem.loss.sign
        board.write("matrix.probability", board.numbered(p, board.model.prediction))
        board.section = "loss"
        ones, zeros = (
            times(Transposed(y), *W, log(p)),
            times(Transposed(minus(1, y)), *W, log(minus(1, p), evaluate=False)),
        )
        line = board.numbered(loss, self.penalised(scaled(board, -1, plus(ones, zeros)), 1, Transposed(beta), beta))
        board.write("matrix.cross-entropy", line, notes=describe_loss(board))
        softplus = times(Transposed(Ones(board.model.n)), *W, log(plus(1, exp(score, evaluate=False)), evaluate=False))
        short = scaled(board, 1, minus(softplus, times(Transposed(y), *W, *score.args)))
        board.write(
            "matrix.softplus", chain(loss, self.penalised(short, 1, Transposed(beta), beta)), ones=Ones(board.model.n)
        )

        board.section = "derivatives"
        error = minus(p, y) if sign > 0 else minus(y, p)
        gradient = self.penalised(scaled(board, sign, Xt, *W, error), 2, beta)
        board.write("matrix.logistic-gradient", board.numbered(partial(loss, beta), gradient), beta=beta, fitted=p)
        board.section = "minimum"
        variance = Diagonal(Entrywise(p, minus(1, p)))
        spread = self.names.define_array(variance, (board.model.n,) * 2, "S", "V")
        curvature = self.penalised(scaled(board, 1, Xt, *W, spread, self.X), 2, Identity())
        hessian = self.names.define_array(partial(loss, beta, beta), (PARAMETER_COUNT,) * 2, "H", "G")
        lines = chain(spread, variance), board.numbered(hessian, partial(loss, beta, beta), curvature)
        board.write("matrix.convex" if sign > 0 else "matrix.concave", *lines, spread=spread, loss=loss)
        board.section = "updates"
        descent(board, {beta: gradient})
        newton(board, beta, hessian, partial(loss, beta))

    def bridge(self, ordinary: Problem) -> None:
        """XᵀX and Xᵀy written out, row by column, and the solution that they give."""
        gram, moments = self.names.gram, times(self.Xt, *self.W, self.y)
        self.board.section = "bridge"
        board = self.board.turn_to(ordinary)
        board.put_on_style()
        solver = Solver(board, normal_system(ordinary, bare=True))
        board.names.definitions.update({gram: solver.matrix, moments: solver.right})
        *row, _ = ordinary.fitted_columns
        lines = chain(gram, solver.matrix), chain(moments, solver.right)
        board.write(
            "bridge.sums",
            *lines,
            model=as_typed(ordinary.model),
            row=ImmutableMatrix([row]),
            design=self.X,
            i=board.model.i,
        )
        params = ordinary.model.params
        if len(params) == 2 and not solver.is_diagonal:
            (a, b), (_, d) = solver.matrix.tolist()
            adjugate = ImmutableMatrix([[d, negative(b)], [negative(b), a]])
            board.write("bridge.inverse", chain(Inverted(gram), times(over(1, solver.determinant()), adjugate)))
        formulas = tuple(board.numbered(param, solver.formula(param)) for param in params)
        board.write("bridge.formulas", *formulas, facts=board.at_optimum, moments=moments)
