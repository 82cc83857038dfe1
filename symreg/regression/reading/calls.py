"""Reads names with arguments: statistics, E[…] and Var(…), S(a, b), f(xᵢ), and the functions of programs."""

from dataclasses import replace

from sympy import Determinant, Expr, ImmutableMatrix, Subs, Sum

from symreg.algebra.calculus import resolve
from symreg.algebra.nodes import Covariance, Diagonal, Expectation, Identity, Traced, Variance
from symreg.algebra.trees import at_index, free, replaced
from symreg.algebra.written import minus, over, power, times
from symreg.notation.names import HAT
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Call, Node, Word, unwrapped
from symreg.regression.reading.elementary import function_name
from symreg.regression.reading.formulas import Formulas
from symreg.regression.reading.products import inverted, is_matrix, multiplied, open_indexes
from symreg.regression.reading.scope import OPERATORS, SIGMOIDS
from symreg.regression.reading.statistics import Statistic, statistic_named

_RANDOM = {"E": Expectation, "Var": Variance, "Cov": Covariance}


class Calls(Formulas):
    """`met_randomness` is set by an E, Var or Cov over the model's errors: the line must then be read again."""

    met_randomness = False

    def special(self, node: Node) -> Expr:
        if isinstance(node, Call):
            return self.call(node)
        return super().special(node)

    def entry(self, node: tree.Entry) -> Expr:
        """`np.cov(x, y)[0, 1]`."""
        call, places = node.operand, [digit for digit in node.below if digit.isdigit()]
        if isinstance(call, tree.Entry):
            return self.entry(replace(call, below=call.below + node.below))
        if isinstance(call, Call) and _is_table(call) and len(places) == 2 and set(places) <= {"0", "1"}:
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
        if name in OPERATORS and word.flat not in ("e", "v") and not self.is_loss_call(node) and "." not in word.stem:
            return self.operator(node, OPERATORS[name])
        if _is_table(node):
            raise self.error(f"{word.stem} gives a table. Pick its entry, as in {word.stem}(x, y)[0, 1].", node)
        if (value := self.program_call(node, name)) is not None:
            return value
        if statistic_named(word.flat):
            return self.statistic(node)
        if word.flat in ("P", "Pr", "p") and (node.group.given or isinstance(items[0], tree.Relation)):
            return self.probability(node)
        meaning = self.scope.meaning(word)
        if meaning and meaning(self) == self.glossary.fitted and not self.scope.is_unknown(items[0]):
            return self.prediction_at(node)
        return self.loss_call(node)

    def own_call(self, node: Call, name: Expr, formal: tuple[Expr, ...] | None) -> Expr:
        if all(map(self.scope.is_unknown, node.group.items)):
            return name
        actual = tuple(map(self.lower, node.group.items))
        if formal is None or len(formal) != len(actual):
            raise self.error("This name was defined with other arguments.", node)
        return (
            name if actual == formal else replaced(self.scope.definitions[name], dict(zip(formal, actual, strict=True)))
        )

    def is_sigmoid(self, node: Call) -> bool:
        if node.word.flat == "σ" or (node.word.primes and function_name(node.word.flat) in ("sigmoid", "logistic")):
            return len(node.group.items) == 1
        if not (self.problem.loss.logistic and node.word.flat in SIGMOIDS and len(node.group.items) == 1):
            return False
        if self.scope.is_unknown(node.group.items[0]):
            return False
        return node.word.flat not in "fh" or bool(self.unknowns_in(self.lower(node.group.items[0])))

    def unknowns_in(self, expr: Expr) -> frozenset[Expr]:
        return free(resolve(expr, {**self.glossary.definitions, **self.scope.definitions})) & {*self.model.params}

    def letter_call(self, node: Call) -> Expr:
        """`x(i)` as MATLAB writes it, `y(5)` for a prediction, and `β̂(λ)`."""
        first = node.group.items[0]
        if self.scope.is_unknown(node.word):
            return self.word(node.word)
        if isinstance(first, Word):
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

    def is_loss_call(self, node: Call) -> bool:
        """E(m, c) is the loss, and E(β̂₁) an expectation."""
        items = node.group.items
        if node.word.flat != "E" or node.group.bracket != "(" or not all(map(self.scope.is_unknown, items)):
            return False
        if len(items) > 1 or self.differentiating:
            return True
        is_whole = len(self.model.params) == 1 or self.scope.meaning(unwrapped(items[0])) is None  # type: ignore[arg-type]
        has_hat = getattr(unwrapped(items[0]), "accent", "") == HAT
        return is_whole and not has_hat and bool(self.words.keys() & {"y", "Y", "yi", "Yi", "yn", "e", "ei", "tn"})

    def loss_call(self, node: Call) -> Expr:
        """S(a, b), RSS(β̂₀, β̂₁; X), the loss of one point L(ŷ, y), and the loss somewhere else: S(0, 0)."""
        word, items = node.word, node.group.items
        meaning = self.scope.meaning(word)
        if meaning is None and (len(word.stem) > 1 or not any(map(self.scope.is_unknown, items))):
            raise self.unknown(word)
        is_loss = meaning is None or word.flat in ("f", "h", "R", "e", "ε", "p", "P")
        loss = self.lexicon.loss(self) if is_loss else self.word(word)
        places = [self.lower(item) for item in items if not self.scope.is_unknown(item)]
        if any(place.is_Indexed and self.unknowns_in(place) for place in places):
            return self.lexicon.point_loss
        if all(p.is_Indexed or is_matrix(p) or free(p) == {self.lexicon.sampling.sigma} for p in places):
            return loss
        if len(items) != len(self.model.params) or self.model.is_matrix:
            raise self.error(f"The loss takes {len(self.model.params)} argument(s), one for each unknown.", node)
        return Subs(loss, self.model.params, tuple(map(self.lower, items)))

    def operator(self, node: Call, name: str) -> Expr:
        """Of columns of data, a sample statistic; of anything else, a moment over the model's errors."""
        if node.group.given or not self.is_sample_statistic:
            self.met_randomness = True
            arguments = self.inside_operator(node.group.items)
            if len(arguments) == 1 and name == "Cov":
                name = "Var"
            if len(arguments) != 1 + (name == "Cov"):
                raise self.error(f"{name} takes {1 + (name == 'Cov')} argument(s).", node)
            if node.word.accent == HAT:
                return self.estimated_variance(node, arguments)
            return _RANDOM[name](*arguments)
        if name == "E":
            return self.lexicon.statistics(0).mean(*map(self.lower, node.group.items[:1]))
        return self.statistic(replace(node, word=Word(node.at, name)))

    def estimated_variance(self, node: Call, arguments: list[Expr]) -> Expr:
        param = self.glossary.definitions.get(arguments[0], arguments[0])
        if param not in self.model.params or self.problem.kind != "linear" or self.model.is_matrix or arguments[1:]:
            raise self.error("Only the variance of one coefficient can be estimated here.", node)
        return power(self.lexicon.standard_error(param), 2)

    def inside_operator(self, items: tuple[Node, ...]) -> list[Expr]:
        """With no hat anywhere, an unknown inside the operator is the estimate."""
        estimates = (node for node in self.nodes if isinstance(node, Word) and self.scope.is_unknown(node))
        self.bare_is_estimate = not any(word.accent or not self.scope.is_letter(word) for word in estimates)
        values = [self.lower(item) for item in items]
        self.bare_is_estimate = False
        return values

    bare_is_estimate = False

    def word(self, word: Word) -> Expr:
        if self.bare_is_estimate and not word.primes and self.scope.is_unknown(word):
            word = replace(word, accent=HAT)
        return super().word(word)

    @property
    def is_sample_statistic(self) -> bool:
        """Whether every E, Var and Cov in the line is of whole columns, with no σ or true error in sight."""
        calls = [n for n in self.nodes if isinstance(n, Call) and function_name(n.word.flat) in OPERATORS]
        arguments = [item for call in calls for item in call.group.items if not isinstance(item, tree.Relation)]
        if self.model.is_matrix or any(word[0] in "σεu" and word[1:] in ("", "i", "j") for word in self.words):
            return False
        columns = [
            [(node, value) for node in item.walk() if (value := self.column(node)) is not None] for item in arguments
        ]
        is_summed = any(
            getattr(n, "flat", "") == "sum" or isinstance(n, tree.Sign) for a in arguments for n in a.walk()
        )
        if not all(columns) or is_summed:
            return False
        typed, values = zip(*(pair for found in columns for pair in found), strict=True)
        has_predictor = any(value.base in self.model.predictors for value in values)
        is_whole = all(self.is_whole_column(node, value) for node, value in zip(typed, values, strict=True))
        if is_whole and any(call.word.flat != "E" for call in calls):
            return True
        are_data = all(value.base in self.problem.columns and value.indices == (self.index,) for value in values)
        has_unknown = any(self.scope.is_unknown(node) for item in arguments for node in item.walk())
        return has_predictor and are_data and not has_unknown

    def column(self, node: Node) -> Expr | None:
        meaning = self.scope.meaning(node) if isinstance(node, Word) else None
        return value if meaning and (value := meaning(self)).is_Indexed else None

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
            columns = [at_index(column, *indexes, self.index) for column in columns]
        return found.method(self.lexicon.statistics(self if lost is None else lost), *columns)

    def sympy_sum(self, node: Call, term: Node, limits: tree.Group) -> Expr:
        if len(limits.items) != 3 or not isinstance(limits.items[0], Word):
            raise self.error("The limits of Sum are written (i, 1, n).", limits)
        sign = tree.Sign(node.at, "for", limits.items[0].flat, *limits.items[1:])
        return self.lower(tree.product_of((("", sign), ("", tree.Group(term.at, "(", (term,))))))

    def matrix_statistic(self, node: Call, values: list[Expr]) -> Expr:
        name = function_name(node.word.flat)
        if name == "norm":
            return self.size_of(values[0], "‖")
        if name in ("dot", "crossprod"):
            is_vector = name == "crossprod" or getattr(values[0], "shape", (0, 0))[1] == 1
            return times(self.transposed(values[0]) if is_vector else values[0], values[1])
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
        if (name in ("se", "sd") or node.word.flat == "s") and len(items) == 1 and self.scope.is_unknown(items[0]):
            return self.estimated_variance(node, [self.lower(replace(items[0], accent=HAT))]).base  # type: ignore[call-arg]
        if name == "bias" and len(items) == 1 and isinstance(items[0], Word) and self.scope.is_unknown(items[0]):
            self.met_randomness, estimate = True, self.lower(replace(items[0], accent=HAT))
            return minus(Expectation(estimate), self.lexicon.sampling.true_value(self.glossary.definitions[estimate]))
        function = _OF_MATRICES.get((name, len(items)))
        if name in ("t", "transpose") and len(items) == 1:
            return self.transposed(self.lower(items[0]))
        return function(*map(self.lower, items)) if function else None


_OF_MATRICES = {
    ("inv", 1): inverted,
    ("minverse", 1): inverted,
    ("mmult", 2): lambda left, right: multiplied([left, right]),
    ("pinv", 1): inverted,
    ("solve", 1): inverted,
    ("solve", 2): lambda matrix, right: multiplied([inverted(matrix), right]),
    ("matmul", 2): lambda left, right: multiplied([left, right]),
    ("tr", 1): Traced,
    ("trace", 1): Traced,
    ("diag", 1): Diagonal,
    ("det", 1): Determinant,
    ("rational", 2): over,
}


def _is_table(node: Call) -> bool:
    return node.word.stem in ("np.cov", "np.corrcoef") and len(node.group.items) >= 2


def _outside_sums(expr: Expr, places: dict[Expr, Expr]) -> Expr:
    """The x inside a mean x̄ is not the x at which we predict."""
    return replaced(expr, {inner: inner for inner in expr.atoms(Sum)} | places)
