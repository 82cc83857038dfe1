"""Logistic regression: from the Bernoulli likelihood to the gradient, the Hessian and the updates."""

from sympy import Dummy, Expr, ImmutableMatrix, Product, S, Symbol, Tuple, cancel, exp, log

from symreg.algebra.layout import arranged, product_of, terms_of
from symreg.algebra.nodes import Inverted, Logistic, Transposed
from symreg.algebra.trees import over_limits, replaced
from symreg.algebra.written import Chain, chain, minus, negative, over, partial, plus, power, tidy, times
from symreg.derivation.board import Board
from symreg.derivation.minimum import second_derivatives
from symreg.derivation.opening import describe_loss, introduce, scaled, with_penalty
from symreg.notation.names import Name

_MOST_SPELLED_OUT = 3


def derive_logistic(board: Board) -> None:
    introduce(board)
    steps = _Logistic(board)
    steps.loss()
    gradient = steps.gradient(steps.chain_rule())
    steps.no_closed_form()
    steps.hessian()
    board.section = "updates"
    params = board.model.params
    descent(board, dict(zip(params, gradient, strict=True)))
    slopes = ImmutableMatrix([partial(board.names.loss, param) for param in params])
    newton(board, ImmutableMatrix(params), steps.curvature, slopes)


def written_logistic(z: Expr) -> Expr:
    return over(1, plus(1, exp(negative(z), evaluate=False)))


def logistic_slope(z: Expr) -> Expr:
    """σ(z)(1 − σ(z)), with the bracket last."""
    return times(*sorted(Logistic(z).fdiff().args, key=lambda factor: factor.is_Add))


def descent(board: Board, gradient: dict[Expr, Expr]) -> None:
    rate = Symbol(board.problem.free_name("eta", "alpha", "gamma"), positive=True)
    step = minus if board.problem.loss.sign > 0 else plus
    lines = (board.numbered(param, step(param, times(rate, slope)), relations="←") for param, slope in gradient.items())
    board.write("update.descent" if step is minus else "update.ascent", *lines, rate=rate, loss=board.names.loss)


def newton(board: Board, unknowns: Expr, hessian: Expr, gradient: Expr) -> None:
    line = board.numbered(unknowns, minus(unknowns, times(Inverted(hessian), gradient)), relations="←")
    board.write("update.newton", line, loss=board.names.loss)
    board.write("logistic.separation" if board.problem.ridge is None else "logistic.ridge", factor=board.problem.ridge)


class _Logistic:
    def __init__(self, board: Board) -> None:
        self.board, self.names, self.problem = board, board.names, board.problem
        self.y, self.z, self.p = board.model.response, self.names.score, self.names.fitted
        self.names.definitions[self.p] = Logistic(self.z)
        *self.basis, _ = self.problem.fitted_columns
        self.logs = plus(times(self.y, log(self.p)), times(minus(1, self.y), log(minus(1, self.p), evaluate=False)))
        self.point = self.names.define(negative(self.logs), "L", "C")
        self.variance = replaced(logistic_slope(self.z), {Logistic(self.z): self.p})
        size = len(self.basis)
        self.curvature = self.names.define_array(second_derivatives(board), (size, size), "H", "G")

    def loss(self) -> None:
        board, y, p = self.board, self.y, self.p
        lines = (
            board.numbered(self.z, self.problem.predictor),
            board.numbered(p, Logistic(self.z), written_logistic(self.z)),
        )
        board.write("logistic.probability", *lines, fitted=p, event=chain(y, 1))
        board.section = "loss"
        bernoulli = times(power(p, y), power(minus(1, p), minus(1, y)))
        counted = bernoulli if self.problem.weights is None else power(bernoulli, self.problem.weight)
        product = over_limits(Product, counted, [Tuple(board.model.i, 1, board.model.n)])
        likelihood = self.names.define(product, "P", "Lambda")
        arguments = {"one": chain(y, 1), "zero": chain(y, 0), "fitted": p, "rest": minus(1, p)}
        board.write("logistic.likelihood", board.numbered(likelihood, product), **arguments)
        logs = self.names.weighted_total(self.logs)
        board.write("logistic.log", chain(log(likelihood), logs))
        line = board.numbered(self.names.loss, with_penalty(board, scaled(board, -1, logs)))
        rule = "logistic.cross-entropy" if self.problem.loss.sign > 0 else "logistic.log-likelihood"
        board.write(rule, line, fitted=p, observed=y, notes=describe_loss(board))

    def chain_rule(self) -> Expr:
        """Writes the three factors, and gives the product of the first two."""
        board, z, p, param = self.board, self.z, self.p, self.board.model.params[0]
        board.section = "derivatives"
        factors = partial(self.point, p), partial(p, z), partial(z, param)
        lines = chain(self.point, negative(self.logs)), board.numbered(partial(self.point, param), times(*factors))
        board.write("chain.factors", *lines, param=param, score=z, fitted=p)

        t = Dummy()
        by_terms = [tidy(negative(term)).xreplace({p: t}).diff(t).xreplace({t: p}) for term in self.logs.args]
        outer = arranged(cancel(sum(by_terms) * tidy(self.variance)), [p])
        pieces = plus(*(_as_fraction(term) for term in by_terms))
        board.write("chain.loss", board.numbered(factors[0], pieces, over(outer, self.variance)), fitted=p)
        slope = tidy(written_logistic(t)).diff(t).xreplace({t: z})
        board.write("chain.logistic", board.numbered(factors[1], _as_fraction(slope), self.variance))
        linear = (chain(partial(z, each), term) for each, term in zip(board.model.params, self.basis, strict=True))
        board.write("chain.score", *linear, score=z)
        product = times(over(outer, self.variance), self.variance, self.basis[0])
        line = board.numbered(partial(self.point, param), product, product_of(outer, self.basis[0]))
        board.write("chain.cancel", line, common=self.variance)
        return outer

    def gradient(self, outer: Expr) -> list[Expr]:
        board, params = self.board, self.board.model.params
        sign, error = (1, outer) if self.problem.loss.sign > 0 else (-1, arranged(-tidy(outer), [self.y]))
        sums = (self.names.total(product_of(self.problem.weight, error, term)) for term in self.basis)
        slopes = [
            with_penalty(board, scaled(board, sign, whole), param) for whole, param in zip(sums, params, strict=True)
        ]
        lines = (board.numbered(partial(self.names.loss, p), slope) for p, slope in zip(params, slopes, strict=True))
        board.write("logistic.gradient", *lines, loss=self.names.loss)
        return slopes

    def no_closed_form(self) -> None:
        board, weight = self.board, self.problem.weight
        board.section = "stationary"
        fitted = board.model.prediction if len(self.basis) <= _MOST_SPELLED_OUT else Logistic(self.z)
        lines: list[Chain] = []
        for param, term in zip(board.model.params, self.basis, strict=True):
            left, right = (self.names.total(product_of(weight, term, values)) for values in (fitted, self.y))
            penalty = self.problem.penalty.diff(param) / self.problem.scale
            lines.append(
                chain(
                    left if penalty == 0 else plus(left, arranged(penalty, [board.model.n, self.problem.ridge])), right
                )
            )
        board.write("logistic.no-closed-form", *lines, facts=board.at_optimum)

    def hessian(self) -> None:
        board, params, weight = self.board, self.board.model.params, self.problem.weight
        board.section = "minimum"

        def entry(j: int, k: int) -> Expr:
            whole = self.names.total(product_of(weight, self.variance, self.basis[j], self.basis[k]))
            return with_penalty(board, scaled(board, 1, whole), params[j], params[k])

        size = len(params)
        if size <= _MOST_SPELLED_OUT:
            entries = ImmutableMatrix([[entry(min(j, k), max(j, k)) for k in range(size)] for j in range(size)])
            board.write("logistic.hessian", board.numbered(self.curvature, entries), hessian=self.curvature)
        else:
            pairs = ((size - 2, size - 1), (size - 1, size - 1))
            lines = (chain(partial(self.names.loss, params[j], params[k]), entry(j, k)) for j, k in pairs)
            board.write("logistic.hessian-entries", *lines, hessian=self.curvature)
        letters = board.moves()
        direction = self.names.define_array(ImmutableMatrix(letters), (size, 1), Name.of(letters[0].name).stem)
        along = plus(*(product_of(letter, term) for letter, term in zip(letters, self.basis, strict=True)))
        squares = scaled(board, 1, self.names.total(product_of(weight, self.variance, power(along, 2))))
        bend = self.problem.penalty.xreplace(dict(zip(params, letters, strict=True))) * 2
        form = squares if bend == 0 else plus(squares, *terms_of(arranged(bend, [self.problem.ridge, *letters])))
        is_loss = self.problem.loss.sign > 0
        line = chain(
            times(Transposed(direction), self.curvature, direction), form, S.Zero, relations="=≥" if is_loss else "=≤"
        )
        rule = "logistic.convex" if is_loss else "logistic.concave"
        board.write(rule, line, direction=direction, entries=letters, variance=self.variance, loss=self.names.loss)


def _as_fraction(term: Expr) -> Expr:
    """A computed quotient, with 1 − y and 1 + eᶻ in that order and one sign in front."""
    sign, parts = 1, []
    for factor in term.as_ordered_factors():
        base, exponent = factor.args if factor.is_Pow else (factor, 1)
        if base.is_Add:
            constant, rest = base.as_coeff_Add()
            flip = -1 if constant < 0 else 1
            sign, base = sign * flip ** abs(exponent), plus(flip * constant, flip * rest)
        parts.append(power(base, exponent))
    return product_of(sign, *parts)
