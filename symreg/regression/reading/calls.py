"""Reads names with arguments: statistics, S(a, b), f(xᵢ), and the functions of programs."""

from collections.abc import Callable
from dataclasses import replace

from sympy import Derivative, Determinant, Expr, ImmutableMatrix, Subs, Sum

from symreg.algebra.calculus import resolve
from symreg.algebra.nodes import Array, Diagonal, Entrywise, Identity, Scalar, Traced
from symreg.algebra.trees import at_index, free, replaced
from symreg.algebra.words import Words
from symreg.algebra.written import minus, over, plus, power, times
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Call, Node, Word
from symreg.regression.reading.elementary import function_name
from symreg.regression.reading.products import (
    Item,
    Prefix,
    inverted,
    is_matrix,
    multiplied,
    open_indexes,
    pseudo_inverse,
)
from symreg.regression.reading.scope import SIGMOIDS
from symreg.regression.reading.slopes import Slopes
from symreg.regression.reading.statistics import Statistic, statistic_named


class Calls(Slopes):
    def special(self, node: Node) -> Expr:
        if isinstance(node, Call):
            return self.call(node)
        return super().special(node)

    def item(self, operator: str, node: Node) -> Item | Prefix:
        """`det H` and `mean x`, without brackets."""
        if isinstance(node, Word) and node.flat in ("det", "tr", "mean") and self.scope.meaning(node) is None:
            function = self.lexicon.statistics(0).mean if node.flat == "mean" else _OF_MATRICES[node.flat, 1]
            return Prefix(
                operator, "derivative" if node.flat == "tr" else "function", lambda operand, _: function(operand)
            )
        return super().item(operator, node)

    def entry(self, node: tree.Entry) -> Expr:
        """`np.cov(x, y)[0, 1]`."""
        call, places = node.operand, [digit for digit in node.below if digit.isdigit()]
        if isinstance(call, tree.Entry):
            return self.entry(replace(call, below=call.below + node.below))
        if (
            isinstance(call, Call)
            and function_name(call.word.flat) == "lstsq"
            and places == ["0"]
            and call.group.items[1:]
        ):
            return times(pseudo_inverse(self.lower(call.group.items[0])), self.lower(call.group.items[1]))
        is_table = (
            isinstance(call, Call) and function_name(call.word.flat) in ("cov", "corrcoef") and call.group.items[1:]
        )
        if isinstance(call, Call) and is_table and len(places) == 2 and set(places) <= {"0", "1"}:
            call = replace(call, word=Word(call.at, f"np.{function_name(call.word.flat)}"))
            items = [*(call.group.items[int(place)] for place in places), *call.group.items[2:]]
            return self.statistic(replace(call, group=replace(call.group, items=tuple(items))))
        return super().entry(node)

    def call(self, node: Call) -> Expr:
        word, items = node.word, node.group.items
        name, own = function_name(word.flat), self.scope.own.get((word.flat, word.accent))
        if not items:
            raise self.error("These brackets are empty.", node.group)
        if own is not None and not word.primes:
            return self.own_call(node, own.name, own.arguments)
        if self.is_sigmoid(node):
            return self.sigmoid(self.lower(items[0]), word.primes)
        if word.primes:
            return self.primed(word, items)
        if self.scope.is_letter(word):
            return self.letter_call(node)
        if _is_table(node):
            raise self.error(f"{word.stem} gives a table. Pick its entry, as in {word.stem}(x, y)[0, 1].", node)
        if (value := self.program_call(node, name)) is not None:
            return value
        if statistic_named(word.flat) and not word.below:
            return self.statistic(node)
        if word.flat in ("P", "Pr", "p") and (node.group.given or isinstance(items[0], tree.Relation)):
            return self.probability(node)
        meaning = self.scope.meaning(word)
        is_fitted = word.stem == "H" or (meaning and meaning(self) == self.glossary.fitted)
        if is_fitted and not self.scope.is_unknown(items[0]):
            return self.prediction_at(node)
        return self.loss_call(node)

    def own_call(self, node: Call, name: Expr, formal: tuple[Expr, ...] | None) -> Expr:
        if all(map(self.scope.is_unknown, node.group.items)):
            return name
        actual = tuple(map(self.lower, node.group.items))
        if formal is None or len(formal) != len(actual):
            raise self.error("This name was defined with other arguments.", node)
        return (
            name
            if actual == formal
            else replaced(self.scope.definitions.get(name, name), dict(zip(formal, actual, strict=True)))
        )

    def is_sigmoid(self, node: Call) -> bool:
        if node.word.flat == "σ" or (node.word.primes and function_name(node.word.flat) in ("sigmoid", "logistic")):
            return len(node.group.items) == 1
        if not (self.problem.loss.logistic and node.word.flat in SIGMOIDS and len(node.group.items) == 1):
            return False
        if self.scope.is_unknown(node.group.items[0]):
            return False
        is_hypothesis = node.word.flat in "fh" and not node.word.primes
        return not is_hypothesis or bool(self.unknowns_in(self.lower(node.group.items[0]))) or self.is_about_sigmoid()

    def is_about_sigmoid(self) -> bool:
        """Whether f(x) is the logistic function itself, and not the prediction at x."""
        return any(getattr(node, "primes", 0) for node in self.nodes) != self.choose("f-for-sigmoid")

    def unknowns_in(self, expr: Expr) -> frozenset[Expr]:
        return free(resolve(expr, {**self.glossary.definitions, **self.scope.definitions})) & {*self.model.params}

    def letter_call(self, node: Call) -> Expr:
        """`x(i)` as MATLAB writes it, `y(5)` for a prediction, and `β̂(λ)`."""
        first = node.group.items[0]
        if self.scope.is_unknown(node.word):
            return self.word(node.word)
        if isinstance(first, Word) and not self.scope.is_letter(first):
            return self.word(replace(node.word, above=first.flat))
        if self.word(node.word) == self.model.response:
            return self.prediction_at(node)
        return self.word(replace(node.word, below=getattr(first, "text", "?")))

    def prediction_at(self, node: Call) -> Expr:
        """f(xᵢ), h_θ(x), ŷ(5). Unknowns among the arguments change nothing."""
        items = [item.members[-1] if isinstance(item, tree.Relation) else item for item in node.group.items]
        places = [self.lower(item) for item in items if not self.scope.is_unknown(item)]
        return self.prediction_for(places, node)

    def prediction_for(self, places: list[Expr], node: Node) -> Expr:
        fitted, columns = self.glossary.fitted, self.model.predictors
        if self.model.is_matrix:
            if places != list(columns):
                raise self.error("A prediction at one point needs the model written out.", node)
            return fitted
        indexes = {index for place in places for index in place.atoms(type(self.index)) if index.is_integer}
        is_data = all(isinstance(p, ImmutableMatrix) or (p.is_Indexed and p.base in columns) for p in places)
        if is_data:
            points = {p.indices[0] for p in places if p.is_Indexed} or indexes or {self.index}
            return fitted.base[points.pop()]
        if len(places) != len(columns):
            raise self.error(f"A prediction needs {len(columns)} value(s), one for each predictor.", node)
        return _outside_sums(self.model.prediction, {c[self.index]: p for c, p in zip(columns, places, strict=True)})

    def probability(self, node: Call) -> Expr:
        """P(y = 1 | x), P(y = 0 | x) and P(y | x)."""
        if not self.problem.loss.logistic:
            raise self.error("A probability belongs to a logistic model.", node)
        event = node.group.items[0]
        label = self.lower(event.members[0] if isinstance(event, tree.Relation) else event)
        value = self.lower(event.members[-1]) if isinstance(event, tree.Relation) else label
        given = [item for item in node.group.given if isinstance(item, tree.Relation)]
        places = [self.lower(item.members[-1]) for item in given]
        p = self.prediction_for(
            places or [c[label.indices[0]] for c in self.model.predictors if label.is_Indexed], node
        )
        return (
            p
            if value == 1
            else minus(1, p)
            if value == 0
            else times(power(p, value), power(minus(1, p), minus(1, value)))
        )

    def loss_call(self, node: Call) -> Expr:
        """S(a, b), RSS(β̂₀, β̂₁; X), the loss of one point L(ŷ, y), and the loss somewhere else: S(0, 0)."""
        word, items = node.word, node.group.items
        meaning = self.scope.meaning(word)
        if meaning is None and (not any(map(self.scope.is_unknown, items)) or (len(word.stem) > 1 and len(items) < 2)):
            raise self.unknown(word)
        is_loss = meaning is None or (word.stem in tuple("fhRFeεpP") and not isinstance(meaning(self), Derivative))
        loss = self.lexicon.losses.loss(self) if is_loss else self.word(word)
        places = [self.lower(item) for item in items if not self.scope.is_unknown(item)]
        if any(place.is_Indexed and self.unknowns_in(place) for place in places):
            return self.lexicon.losses.point_loss
        if all(p.is_Indexed or is_matrix(p) or free(p) == {self.lexicon.sampling.sigma} for p in places):
            return loss
        if len(items) != len(self.model.params) or self.model.is_matrix:
            raise self.error(f"The loss takes {len(self.model.params)} argument(s), one for each unknown.", node)
        return Subs(loss, self.model.params, tuple(map(self.lower, items)))

    def statistic(self, node: Call) -> Expr:
        found = statistic_named(node.word.flat)
        assert found is not None
        items = [item for item in node.group.items if not isinstance(item, tree.Relation)]
        options = {
            getattr(i.members[0], "flat", ""): i.members[-1] for i in node.group.items if isinstance(i, tree.Relation)
        }
        if node.word.flat.lower() == "sum" and len(items) == 2 and isinstance(items[1], tree.Group):
            return self.sympy_sum(node, items[0], items[1])
        if len(items) not in found.arities:
            raise self.error(f"{node.word.stem} takes {found.arities[0]} argument(s).", node)
        columns = [self.lower(item) for item in items]
        if self.model.is_matrix:
            return self.matrix_statistic(node, columns)
        if any(map(is_matrix, columns)):
            raise self.error(f"{node.word.stem} takes columns of data here, and not matrices.", node)
        return self.of_columns(found, columns, options, node)

    def of_columns(self, found: Statistic, columns: list[Expr], options: dict[str, Node], node: Call) -> Expr:
        lost, indexes = found.lost, {index for column in columns for index in open_indexes(column)}
        if "ddof" in options:
            lost = int(self.lower(options.pop("ddof")) != 0)
        if "bias" in options:
            lost = int(getattr(options.pop("bias"), "flat", "") == "False")
        if "weights" in options and found.method.__name__ == "mean":
            weights = self.lower(options.pop("weights"))
            return over(self.glossary.total(weights, *columns), self.glossary.total(weights))
        if options:
            raise self.error(f"The option {next(iter(options))} is not known here.", node)
        if len(indexes) == 1 and self.index not in indexes:
            columns = [at_index(column, next(iter(indexes)), self.index) for column in columns]
        return found.method(self.lexicon.statistics(self if lost is None else lost), *columns)

    def sympy_sum(self, node: Call, term: Node, limits: tree.Group) -> Expr:
        if len(limits.items) != 3 or not isinstance(limits.items[0], Word):
            raise self.error("The limits of Sum are written (i, 1, n).", limits)
        sign = tree.Sign(node.at, "for", limits.items[0].flat, *limits.items[1:])
        return self.lower(tree.product_of((("", sign), ("", tree.Group(term.at, "(", (term,))))))

    def matrix_statistic(self, node: Call, values: list[Expr]) -> Expr:
        name = function_name(node.word.flat)
        if name == "norm":
            return self.size_of(node.group.items[0], "‖")
        if name in ("dot", "crossprod"):
            is_vector = name == "crossprod" or getattr(values[0], "shape", (0, 0))[1] == 1
            return times(self.transposed(values[0]) if is_vector else values[0], values[-1])
        if name in ("len", "length", "nrow", "shape"):
            return self.count
        raise self.error(f"In a matrix model, write {node.word.stem} with indexes, as in Σ y_i.", node)

    def program_call(self, node: Call, name: str) -> Expr | None:
        items = node.group.items
        if name in ("diff", "derivative") and len(items) > 1:
            orders = [int(item.text) if isinstance(item, tree.Number) and item.text == "2" else 0 for item in items]
            variables = tuple(items[k - 1] if orders[k] else items[k] for k in range(1, len(items)))
            return self.lower(tree.Derivative(node.at, items[0], variables, len(variables)))
        if name == "sum" and len(items) == 1 and getattr(tree.factors_of(items[0])[0][1], "symbol", "") == "for":
            return self.lower(items[0])
        if name == "prod" and len(items) == 1:
            return self.lower(tree.product_of((("", tree.Sign(node.at, "∏")), ("", node.group))))
        if name in ("eye", "identity"):
            return Identity()
        function = _OF_MATRICES.get((name, len(items)))
        if name in ("t", "transpose") and len(items) == 1:
            return self.transposed(self.lower(items[0]))
        return function(*map(self.lower, items)) if function else None


def _trace(matrix: Expr) -> Expr:
    """The trace of a 1×1 product is that product."""
    form = Words().of(matrix) if matrix.has(Array) else {}
    return matrix if list(form) == [()] and form[()].has(Scalar) and not matrix.has(Identity) else Traced(matrix)


_OF_MATRICES: dict[tuple[str, int], Callable[..., Expr]] = {
    ("inv", 1): inverted,
    ("minverse", 1): inverted,
    ("mmult", 2): lambda left, right: multiplied([left, right]),
    ("pinv", 1): lambda matrix: pseudo_inverse(matrix) if isinstance(matrix, Array) else inverted(matrix),
    ("multiply", 2): lambda left, right: (
        Entrywise(left, right) if is_matrix(left) and is_matrix(right) else times(left, right)
    ),
    ("subtract", 2): minus,
    ("add", 2): plus,
    ("divide", 2): over,
    ("solve", 1): inverted,
    ("solve", 2): lambda matrix, right: multiplied([inverted(matrix), right]),
    ("matmul", 2): lambda left, right: multiplied([left, right]),
    ("tr", 1): _trace,
    ("trace", 1): _trace,
    ("diag", 1): Diagonal,
    ("det", 1): Determinant,
    ("rational", 2): over,
}


def _is_table(node: Call) -> bool:
    return node.word.stem in ("np.cov", "np.corrcoef") and len(node.group.items) >= 2


def _outside_sums(expr: Expr, places: dict[Expr, Expr]) -> Expr:
    """The x inside a mean x̄ is not the x at which we predict."""
    return replaced(expr, {inner: inner for inner in expr.atoms(Sum)} | places)
