"""Reads one side of a claim: sums, derivatives, statistics, expectations and matrices, in a scope of names."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from sympy import (
    Derivative,
    Determinant,
    Expr,
    ImmutableMatrix,
    Indexed,
    Integer,
    MatrixExpr,
    Product,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
)

from symreg.algebra.nodes import Array, Dots, Logistic, Norm, Ones, Transposed
from symreg.algebra.trees import at_index, free, over_limits, replaced
from symreg.algebra.written import minus, partial, plus, power, times, total
from symreg.errors import NotationError
from symreg.notation.names import BAR, HAT
from symreg.notation.reading import tree
from symreg.notation.reading.spellings import Spelled
from symreg.notation.reading.tree import Factor, Node, Word, unwrapped
from symreg.notation.reading.words import name_for
from symreg.regression.reading.elementary import ELEMENTARY
from symreg.regression.reading.lowering import Lowering
from symreg.regression.reading.products import Item, Prefix, is_matrix, open_indexes
from symreg.regression.reading.scope import Scope


class UnknownName(NotationError):
    """A name that means nothing here. `word` is that name."""

    word: Word


class Formulas(Lowering):
    """`flipped` holds the choices on which to take the second reading, and `asked` collects all that come up."""

    def __init__(self, spelled: Spelled, scope: Scope, line: Node, flipped: Collection[str]) -> None:
        self.scope, self.lexicon, self.problem, self.model = scope, scope.lexicon, scope.problem, scope.problem.model
        self.glossary, self.flipped = self.lexicon.glossary, flipped
        self.nodes = list(line.walk())
        self.words = Counter(node.flat for node in self.nodes if isinstance(node, Word))
        self.asked: dict[str, None] = {}
        self.is_random = self.differentiating = False
        self.by_stages: dict[Expr, Expr] = {}
        super().__init__(spelled, self.model.i, self.model.n)

    def choose(self, question: str) -> bool:
        self.asked[question] = None
        return question in self.flipped

    @cached_property
    def _bound(self) -> set[str]:
        """The letters that the line's sums run over."""
        return {
            letter for node in self.nodes if isinstance(node, tree.Sign) for letter in node.index if letter.isalpha()
        }

    def point(self, letter: str) -> Expr:
        if not letter:
            return S.Zero
        return self.count if letter in "nNm" and letter not in self._bound else Symbol(letter, integer=True)

    def word(self, word: Word) -> Expr:
        if word.primes:
            return self.primed(word, ())
        if word.flat in self._bound and not word.accent and not self.scope.is_letter(word):
            return self.point(word.flat)
        meaning = self.scope.meaning(word)
        if meaning is None:
            raise self.unknown(word)
        value = meaning(self)
        if not self.model.is_matrix and value.has(Array):
            raise self.unknown(word)
        lost_square = value.is_Indexed and value.indices == (2,) and not word.below
        if lost_square and f"{word.stem[:-1]}1" not in self.words:  # x² pasted as x2
            return power(value.base[self.index], 2)
        return value

    def unknown(self, word: Word) -> UnknownName:
        names = ", ".join(thing.name for thing in (*self.model.params, *self.problem.columns))
        known = self.error(f"{name_for(word)} is not a name of this model, which has {names}, nor a usual one.", word)
        error = UnknownName(*known.args)
        error.word = word
        return error

    def is_euler(self, base: Node, exponent: Expr) -> bool:
        """e² is a squared residual, and any other power of e is the exponential function."""
        return (
            base == Word(0, "e")
            and not self.scope.is_letter(Word(0, "e"))
            and not (exponent.is_Integer and exponent > 1)
        )

    def function_of(self, word: Word) -> str:
        return "" if self.scope.is_letter(word) else super().function_of(word)

    def special(self, node: Node) -> Expr:
        match node:
            case tree.Derivative(operand=operand) if operand is not None:
                return self.derivative(node, self.differentiated(operand))
            case tree.Marked(mark="ᵀ"):
                return self.transposed(self.lower(node.operand))
            case tree.Marked(mark=mark) if mark == BAR and not self.model.is_matrix:
                return self.lexicon.mean(self.lower(node.operand), self)
            case tree.Marked(mark=mark) if mark == HAT and self.lower(node.operand) == self.model.response:
                return self.glossary.fitted
            case tree.Group(bracket="|" | "‖", items=(item,)):
                return self.size_of(self.lower(item), node.bracket)
            case tree.Group(bracket="⟨", items=items) if len(items) in (1, 2):
                values = [self.lower(item) for item in items]
                return self.dot(*values) if values[1:] else self.lexicon.mean(values[0], self)
            case tree.Group(bracket="(" | "[", items=items) if len(items) > 1:
                rows = [
                    item.items if isinstance(item, tree.Group) and item.bracket == "[" else (item,) for item in items
                ]
                return self.grid(tree.Grid(node.at, tuple(rows)))
            case tree.Grid():
                return self.grid(node)
            case tree.Entry():
                return self.entry(node)
            case tree.Sign() | tree.Derivative():
                raise self.error("This sign has nothing to apply to.", node)
            case tree.Group(items=()):
                raise self.error("These brackets are empty.", node)
        raise self.error("This cannot be read as part of a formula.", node)

    def power(self, node: tree.Power) -> Expr:
        if node == tree.Power(0, Word(0, "χ"), tree.Number(0, "2")):
            return self.glossary.loss
        return super().power(node)

    def entry(self, node: tree.Entry) -> Expr:
        if getattr(getattr(node.operand, "base", node.operand), "bracket", "") == "‖" and node.below == "2":
            return self.lower(node.operand)
        value = self.lower(node.operand)
        if node.below in ("i", "j", "k") and self.index in free(value):
            return at_index(value, self.index, self.point(node.below))
        raise self.error("A subscript cannot stand on this.", node)

    # Sums

    def terms(self, node: tree.Terms) -> Expr:
        dots = [k for k, (_, factors) in enumerate(node.terms) if isinstance(factors[0][1], tree.Dots)]
        if not dots:
            return super().terms(node)
        k = dots[0]
        if not 0 < k < len(node.terms) - 1 or len(node.terms[k][1]) > 1:
            raise self.error("Dots need a term before them and a term after them.", node.terms[k][1][0][1])
        before, last = (super(Formulas, self).terms(replace(node, terms=node.terms[j : j + 1])) for j in (k - 1, k + 1))
        left_out = self.left_out(before, last, node.terms[k][1][0][1])
        head, tail = (self.terms(replace(node, terms=part)) for part in (node.terms[:k], node.terms[k + 1 :]))
        return plus(*(head.args if k > 1 else [head]), left_out, *(tail.args if len(node.terms) > k + 2 else [tail]))

    def left_out(self, before: Expr, last: Expr, dots: Node) -> Expr:
        """The terms between the one at a numbered point and the one at point n."""
        entries = [entry for entry in last.atoms(Indexed) if entry.indices == (self.count,)]
        pattern = replaced(last, {entry: entry.base[self.index] for entry in entries})
        for place in range(1, 6) if entries else ():
            if at_index(pattern, self.index, Integer(place)) == before:
                return Dots(total(pattern, self.index, minus(self.count, 1), place + 1))
        raise self.error("It is not clear which terms these dots stand for. Write a sum with Σ.", dots)

    def items(self, factors: tuple[Factor, ...]) -> list[Item | Prefix]:
        parts: list[Item | Prefix] = []
        for place, (operator, node) in enumerate(factors):
            following = factors[place + 1 :]
            if isinstance(node, tree.Sign):
                parts += self.signs(operator, node)
            elif isinstance(node, tree.Bar):
                start = max((k for k, part in enumerate(parts) if part.look == "derivative"), default=0)
                value = self.evaluated(self.arranged([("+", parts[start:])], node), node)
                parts[start:] = [Item(parts[start].operator, value, "bracket")]
            elif (
                place
                and not following
                and node == tree.Number(0, "2")
                and operator == ""
                and parts[-1].look == "bracket"
            ):
                raise self.error("Is this 2 a power? Write ^2, or put the factor in front.", node)
            elif operator == "⧵" and not self.model.is_matrix and not self.has(tree.Grid):
                raise self.error("A backslash divides by a matrix, and this is none.", node)
            elif self.model.is_matrix and operator in ("", " ") and place and node == tree.Number(0, "1"):
                raise self.error("Is this 1 a column of ones? Write \\mathbf{1}.", node)
            elif (
                node == Word(0, "d")
                and not self.scope.knows(node)
                and following
                and following[0][0] == ""
                and self.scope.is_unknown(following[0][1])
            ):
                parts.append(Prefix(operator, "function", lambda param, _: partial(self.glossary.loss, param)))
            elif (opened := self.opened_call(node, following)) is not None:
                parts += self.items(((operator, tree.Sign(node.at, "Σ")), ("", opened)))
            else:
                parts.append(self.factor(operator, node, place > 0 and _is_operator(factors[place - 1][1])))
        return self.with_dot_products(parts, factors)

    def factor(self, operator: str, node: Node, is_differentiated: bool) -> Item | Prefix:
        if _is_operator(node):
            return Prefix(operator, "derivative", lambda operand, _: self.derivative(node, operand))
        if is_differentiated and isinstance(node, Word | tree.Call):
            return Item(operator, self.differentiated(node), "bracket")
        item = self.item(operator, node)
        return replace(item, look="sum") if isinstance(item, Item) and isinstance(item.value, Sum) else item

    def opened_call(self, node: Node, following: tuple[Factor, ...]) -> Node | None:
        """`sum(x - xbar)(y - ybar)` is a product with a stray index, unless its writer meant `sum` as a sign."""
        call = node.base if isinstance(node, tree.Power) else node
        if not (isinstance(call, tree.Call) and call.word.flat.lower() == "sum" and len(call.group.items) == 1):
            return None
        if not (isinstance(call.group.items[0], tree.Terms) and len(call.group.items[0].terms) > 1):
            return None
        is_open = isinstance(node, tree.Power) and self._is_centred(call.group) or bool(following)
        if not (is_open and self.choose("call-as-sign")):
            return None
        return replace(node, base=call.group) if isinstance(node, tree.Power) else call.group

    def _is_centred(self, group: Node) -> bool:
        return any(isinstance(node, Word) and node.accent == BAR for node in group.walk()) or "mean" in self.words

    def signs(self, operator: str, sign: tree.Sign) -> list[Item | Prefix]:
        if len(sign.index) > 1:
            outer, relation, inner = sign.index
            first, second = (self.point(letter) for letter in (outer, inner))
            start = first + 1 if relation == "<" else S.One

            def over_pairs(term: Expr, _: Symbol) -> Expr:
                row = total(term, second, self.count, start)
                return total(minus(row, at_index(term, second, first)) if relation == "≠" else row, first, self.count)

            return [Prefix(operator, "sum", over_pairs, first)]
        first, last = (
            self.lower(limit) if limit else usual for limit, usual in ((sign.first, S.One), (sign.last, self.count))
        )
        if first == 0 and (sign.last is None or (last + 1).doit() == self.count):
            first, last = S.One, self.count
        elif first == 0 and last == self.count and self.choose("from-zero"):
            first = S.One
        if not all(limit.is_integer for limit in (first, last)):
            raise self.error("The limits of a sum must be whole numbers, such as 1 and n.", sign)

        def applied(term: Expr, index: Symbol) -> Expr:
            if index not in free(term) and self.index.name not in self._bound:
                term = at_index(term, self.index, index)
            return self.summed(term, Tuple(index, first, last), Product if sign.symbol == "∏" else Sum)

        index = self.point(sign.index) if sign.index else None
        return [Prefix(operator, "sum", applied, index, extends=sign.symbol == "Σ")]

    def summed(self, term: Expr, limits: Tuple, kind: type) -> Expr:
        if isinstance(term, ImmutableMatrix) and not any(entry.has(MatrixExpr) for entry in term):
            return term.applyfunc(lambda entry: over_limits(kind, entry, [limits]))
        if is_matrix(term):
            raise self.spelled.error("A sum over the points needs their index, as in y_i.", self.nodes[0].at)
        return over_limits(kind, term, [limits])

    # Columns as vectors, and matrices

    def with_dot_products(self, parts: list[Item | Prefix], factors: tuple[Factor, ...]) -> list[Item | Prefix]:
        """For whole columns, `x^T y` and `x @ y` are sums."""
        if self.model.is_matrix or len(parts) != len(factors):
            return parts
        for k in reversed(range(len(parts) - 1)):
            left, right, node = parts[k], parts[k + 1], factors[k][1]
            if isinstance(left, Item) and isinstance(right, Item) and right.operator != "/":
                is_row = right.operator == "@" or _is_transposed(node)
                is_row = is_row or (
                    right.operator == "·" and not self.has(tree.Sign, tree.Call) and self.choose("dot-product")
                )
                if is_row and self.is_whole_column(node, left.value) and self.index in free(right.value):
                    sign = self.signs(left.operator, tree.Sign(node.at, "for"))
                    parts[k : k + 1] = [*sign, replace(left, operator="")]
        return parts

    def has(self, *kinds: type) -> bool:
        return any(isinstance(node, kinds) for node in self.nodes)

    def is_whole_column(self, node: Node, value: Expr) -> bool:
        is_indexed = any(isinstance(part, Word) and (part.above or part.flat[-1] == "i") for part in node.walk())
        return self.index in free(value) and not is_indexed

    def dot(self, left: Expr, right: Expr) -> Expr:
        return times(Transposed(left), right) if is_matrix(left) else self.glossary.total(left, right)

    def transposed(self, value: Expr) -> Expr:
        if value == 1 and self.model.is_matrix:
            return Transposed(Ones(self.count))
        return value.T if getattr(value, "is_Matrix", False) else Transposed(value) if is_matrix(value) else value

    def size_of(self, value: Expr, bracket: str) -> Expr:
        if isinstance(value, ImmutableMatrix) and 1 in value.shape:
            return power(plus(*(power(entry, 2) for entry in value)), S.Half)
        if isinstance(value, ImmutableMatrix):
            return Determinant(value)
        if is_matrix(value):
            return Norm(value)
        if (
            bracket == "‖"
            and self.index in free(value)
            and not self._bound
            and self.is_whole_column(self.nodes[0], value)
        ):
            return self.lexicon.statistics(0).length(value)
        return ELEMENTARY["abs"](value)

    def grid(self, node: tree.Grid) -> Expr:
        rows = [[self.lower(cell) for cell in row] for row in node.rows]
        if len({len(row) for row in rows}) != 1:
            raise self.error("The rows of this matrix differ in length.", node)
        if any(is_matrix(cell) for row in rows for cell in row):
            raise self.error("The entries of a matrix must be numbers.", node)
        return ImmutableMatrix(rows)

    # Derivatives

    @contextmanager
    def under_derivative(self) -> Iterator[None]:
        outer, self.differentiating = self.differentiating, self.is_by_unknowns
        yield
        self.differentiating = outer

    def differentiated(self, node: Node) -> Expr:
        """What is differentiated. Any letter may name the loss there."""
        inner = unwrapped(node)
        word = inner.word if isinstance(inner, tree.Call) else inner
        with self.under_derivative():
            if isinstance(word, Word) and self.names_loss(word, inner is not word):
                return self.lexicon.loss(self)
            return self.lower(node)

    def names_loss(self, word: Word, is_called: bool) -> bool:
        if (word.flat, word.accent) in self.scope.own or self.scope.is_letter(word):
            return False
        if self.scope.meaning(word) is None:
            return not self.scope.knows(word) and not (is_called and self.problem.loss.logistic and word.flat.islower())
        return word.flat in ("R", "e", "ε", "s", "H") and self.is_by_unknowns and self.choose("any-letter")

    @cached_property
    def is_by_unknowns(self) -> bool:
        variables = (v for node in self.nodes if isinstance(node, tree.Derivative) for v in node.variables)
        return all(
            self.scope.is_unknown(replace(v, below="") if getattr(v, "below", "") in ("j", "k") else v)
            for v in variables
        )

    def derivative(self, node: Node, operand: Expr) -> Expr:
        assert isinstance(node, tree.Derivative)
        variables = [self.variable(variable) for variable in node.variables]
        if not variables or (len(variables) > node.order):
            whole = variables or list(self.model.params)
            variables = [whole[0] if len(whole) == 1 else ImmutableMatrix(whole)]
        return self.slope(operand, variables * (node.order // len(variables)))

    def variable(self, node: Node) -> Expr:
        node = unwrapped(node.operand if isinstance(node, tree.Marked) and node.mark == "ᵀ" else node)
        if isinstance(node, Word) and node.primes:
            node = replace(node, primes=0)
        if isinstance(node, Word) and self.scope.meaning(node) is None and self.scope.is_unknown(node):
            return ImmutableMatrix(self.model.params)
        value = self.lower(node)
        if not (value.is_Symbol or value.is_Indexed or isinstance(value, Array | ImmutableMatrix)):
            raise self.error("A derivative is taken with respect to a name.", node)
        return value

    def slope(self, operand: Expr, variables: list[Expr]) -> Expr:
        """By a vector of unknowns, the gradient; by two of them, the Hessian."""
        if not any(isinstance(variable, ImmutableMatrix) for variable in (operand, *variables)):
            for variable in variables:
                self.require_route(operand, variable)
            slope = partial(operand, *variables)
            is_row = len(variables) == 1 and isinstance(variables[0], Array) and self.choose("row-gradient")
            return Transposed(slope) if is_row else slope
        if isinstance(operand, ImmutableMatrix) or len(variables) > 2:
            raise self.spelled.error("This derivative of a vector cannot be read.", self.nodes[0].at)
        first, *second = (list(v) if isinstance(v, ImmutableMatrix) else [v] for v in variables)
        columns = [[q] for q in second[0]] if second else [[]]
        return ImmutableMatrix([[partial(operand, p, *q) for q in columns] for p in first])

    def require_route(self, operand: Expr, variable: Expr) -> None:
        """A derivative by a name such as ŷ or z means something only if the operand is built from that name."""
        definitions = {**self.glossary.definitions, **self.scope.definitions}
        if definitions.get(variable, variable) in self.model.params or _stem(variable) not in map(_stem, definitions):
            return
        self.by_stages = self.lexicon.stages(variable)
        meanings = {_stem(name): meaning for name, meaning in (definitions | self.by_stages).items()}
        reached = set(free(operand))
        for _ in range(8):
            reached |= {inner for name in reached for inner in free(meanings.get(name, name))}
        if _stem(variable) not in reached:
            raise self.spelled.error("It is not clear how this depends on the variable.", self.nodes[0].at)

    def primed(self, word: Word, arguments: tuple[Node, ...]) -> Expr:
        """X′ is a transpose, S′(m) and S′ₘ are derivatives, and so is σ′."""
        bare = replace(word, primes=0)
        if word.below and isinstance(slope := self.word(bare), Derivative):
            return slope if len(slope.variables) == word.primes else partial(slope.expr, *slope.variables * word.primes)
        if word.flat == "σ":
            return self.sigmoid(self.glossary.score, word.primes)
        value = self.differentiated(bare)
        if is_matrix(value) or value.is_Indexed or value in self.model.params:
            if word.primes > 1 or not (is_matrix(value) or value.is_Indexed):
                raise self.unknown(word)
            return self.transposed(value)
        return self.derivative(tree.Derivative(word.at, None, arguments, word.primes), value)

    def sigmoid(self, score: Expr, primes: int) -> Expr:
        if not primes:
            return Logistic(score, evaluate=False)
        if self.model.is_matrix:
            raise self.spelled.error("σ′ applies to one number.", self.nodes[0].at)
        if score.is_Indexed or score.is_Symbol:
            return partial(Logistic(score), *[score] * primes)
        t = Symbol("_t")
        return replaced(Logistic(t).diff(t, primes), {t: score})

    def evaluated(self, value: Expr, bar: tree.Bar) -> Expr:
        """A bar at the estimates changes nothing, since hats are optional."""
        places = {}
        for place in bar.places:
            if isinstance(place, tree.Relation) and not all(map(self.scope.is_unknown, place.members)):
                places[self.variable(place.members[0])] = self.lower(place.members[-1])
        return Subs(value, tuple(places), tuple(places.values())) if places else value


def _stem(name: Expr) -> Expr:
    return name.base if name.is_Indexed else name


def _is_operator(node: Node) -> bool:
    return isinstance(node, tree.Derivative) and node.operand is None


def _is_transposed(node: Node) -> bool:
    if isinstance(node, tree.Call):
        return node.word.stem in ("t", ".T", ".transpose", "transpose", "np.transpose")
    return (isinstance(node, tree.Marked) and node.mark == "ᵀ") or (isinstance(node, Word) and node.primes > 0)
