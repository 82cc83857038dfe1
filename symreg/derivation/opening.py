"""How every derivation begins: the model, its names, and the loss."""

from collections import ChainMap
from dataclasses import replace

from sympy import Expr, S, Symbol

from symreg.algebra.layout import arranged, is_negative, product_of
from symreg.algebra.nodes import Dots
from symreg.algebra.normal import Facts
from symreg.algebra.trees import at_index, replaced
from symreg.algebra.written import Chain, chain, is_fraction, minus, negative, over, partial, plus, power, times, total
from symreg.derivation.board import Board, side_by_side
from symreg.messages import Text
from symreg.notation.names import BAR, accented
from symreg.regression.model import Model


def as_typed(model: Model, noise: bool = False) -> Chain:
    """The model's equation without the index i."""
    columns = () if model.is_matrix else (model.target, *model.predictors)
    bare = {column[model.i]: Symbol(column.name) for column in columns}
    means = {over(total(column[model.i], model.i, model.n), model.n): _bar(column.name) for column in columns}
    prediction = replaced(model.prediction, means | bare)
    terms = prediction.args if prediction.is_Add else (prediction,)
    return chain(replaced(model.response, bare), plus(*terms, Symbol("epsilon")) if noise else prediction)


def _bar(name: str) -> Symbol:
    return Symbol(accented(name, BAR))


def introduce(board: Board) -> None:
    """Says which names are unknowns and which are data."""
    problem, model = board.problem, board.model
    board.section = "model"
    if origin := problem.straightened:
        board.write(
            "model.straighten",
            *(chain(new, meaning) for new, meaning in origin.forward.items()),
            facts=unbending(board),
            curve=as_typed(origin.curve),
            straight=as_typed(model),
        )
    extras = [board.words("model.constants", names=model.constants)] if model.constants else []
    extras += [board.words("model.noise", noise=Symbol("epsilon"))] if model.noise else []
    extras += [board.words("model.hats")] if problem.style.hats else []
    board.write(
        "model.names",
        model=as_typed(model, model.noise),
        n=model.n,
        unknowns=board.words("model.unknown" if len(model.params) == 1 else "model.unknowns", names=model.params),
        data=(*model.predictors, model.target),
        extras=Text.of(*(part for extra in extras for part in (" ", extra))),
    )
    if lines := board.put_on_style():
        board.write("model.notation", *lines)


def unbending(board: Board) -> Facts:
    """The facts at the optimum, with a straightened curve's own unknowns defined by the new ones."""
    origin = board.problem.straightened
    assert origin is not None
    back = {old: meaning for old, meaning in origin.back.items() if old != meaning}
    return replace(board.at_optimum, definitions=ChainMap(back, board.names.definitions))


def scaled(board: Board, factor: Expr | int, *parts: Expr) -> Expr:
    """`factor` times the loss's scale, as one fraction in front of the parts: Σ, −2Σ, (1/2n)Σ."""
    top, bottom = (factor * board.problem.scale).as_numer_denom()
    front = abs(top) if bottom == 1 else over(abs(top), arranged(bottom, ()))
    whole = times(*(() if front == 1 else (front,)), *parts)
    return negative(whole) if top < 0 else whole


def with_penalty(board: Board, expr: Expr, *variables: Symbol) -> Expr:
    """`expr` and then the ridge penalty, or its derivative by `variables`."""
    problem = board.problem
    if variables or not problem.penalised:
        part = problem.penalty.diff(*variables) if variables else S.Zero
        return expr if part == 0 else plus(expr, arranged(part, [problem.ridge]))
    penalty = times(problem.ridge, plus(*(power(param, 2) for param in problem.penalised)))
    return plus(expr, penalty if problem.loss.sign > 0 else negative(penalty))


def describe_loss(board: Board) -> Text:
    """The sentences on scale, weights and penalty that apply."""
    problem = board.problem
    notes = [board.words("loss.weights", weight=problem.weights)] if problem.weights is not None else []
    notes += [board.words("loss.mean", n=board.model.n)] if problem.loss.mean else []
    notes += [board.words("loss.half")] if abs(problem.loss.factor) != 1 else []
    notes += [board.words("loss.ridge", factor=problem.ridge, names=problem.penalised)] if problem.penalised else []
    return Text.of(*(part for note in notes for part in (" ", note)))


class SquaredError:
    """Equations (1) to (3) of any least-squares problem, and each derivative by the chain rule."""

    def __init__(self, board: Board, spelled_out: bool) -> None:
        self.board, self.model = board, board.model
        self.sign = 1 if board.problem.style.residual == "fitted-observed" else -1
        self.name = board.names.error if self.sign > 0 else board.names.residual
        sides = (self.model.prediction, self.model.response)[:: self.sign]
        self.in_full = minus(*sides)
        self.bracket = self.in_full if spelled_out else self.name

    def set_up(self) -> None:
        board, loss = self.board, self.board.names.loss
        board.section = "loss"
        board.write(f"error.{board.problem.style.residual}", board.numbered(self.name, self.in_full), i=self.model.i)
        square = product_of(board.problem.weight, power(self.bracket, 2))
        whole = with_penalty(board, scaled(board, 1, board.names.total(square)))
        board.write("loss.squares", board.numbered(loss, whole), notes=describe_loss(board))
        if board.shows("full"):
            written = with_penalty(board, scaled(board, 1, self._term_by_term(square)))
            board.write("loss.written-out", chain(loss, written))
        board.section = "derivatives"
        members, relations = side_by_side((partial(loss, param), 0) for param in self.model.params)
        line = board.numbered(*members, relations=relations)
        rule = "stationary.one" if len(self.model.params) == 1 else "stationary.several"
        board.write(rule, line, facts=board.at_optimum, loss=loss, unknowns=self.model.params)

    def derivative(self, param: Symbol, slope: Expr, explain: bool) -> Chain:
        """The numbered line ∂SSE/∂param = … = 0, where `slope` is the prediction's derivative."""
        board, names, weight = self.board, self.board.names, self.board.problem.weight
        inner = slope if self.sign > 0 else product_of(-1, slope)
        summand = times(*(f for f in (S(2), weight, self.bracket, *_opened(inner)) if f != 1))
        by_rule = with_penalty(board, scaled(board, 1, names.total(summand)), param)
        plain = times(*(f for f in (weight, self.bracket, *_opened(slope)) if f != 1))
        tidied = with_penalty(board, scaled(board, 2 * self.sign, names.total(plain)), param)
        derivative = partial(names.loss, param)
        if explain:
            lines = [*board.detailed(chain(partial(self.name, param), inner))]
            if board.shows("full"):
                lines.append(
                    chain(derivative, with_penalty(board, scaled(board, 1, self._term_by_term(summand)), param))
                )
            if self.sign > 0 and board.problem.scale == 1:
                line = board.numbered(derivative, by_rule, 0)
            else:
                lines += board.detailed(chain(derivative, by_rule))
                line = board.numbered(derivative, tidied, 0)
            rule = "derivative.first" if param == self.model.params[0] else "derivative.next"
            board.write(rule, *lines, line, facts=board.at_optimum, param=param, error=self.name)
            return line
        return board.numbered(derivative, tidied, 0)

    def _term_by_term(self, term: Expr) -> Expr:
        i, n = self.model.i, self.model.n
        first, second, last = (at_index(term, i, place) for place in (S(1), S(2), n))
        return plus(first, second, Dots(total(term, i, n - 1, 3)), last)


def _opened(factor: Expr) -> tuple[Expr, ...]:
    is_plain_product = factor.is_Mul and not is_fraction(factor) and not is_negative(factor)
    return tuple(factor.args) if is_plain_product else (factor,)
