"""Reads derivatives: as fractions, as operators, with ∇, with primes, and with evaluation bars."""

from dataclasses import replace
from functools import cached_property

from sympy import Derivative, Expr, ImmutableMatrix, Subs, Symbol

from symreg.algebra.nodes import Array, Logistic, Transposed
from symreg.algebra.trees import free, replaced, stem
from symreg.algebra.written import partial, power
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Factor, Node, Word, unwrapped
from symreg.regression.reading.matrices import Matrices
from symreg.regression.reading.products import Item, Prefix, is_matrix


class Slopes(Matrices):
    stages: Expr | None = None
    """A name such as ŷ or z, if the line differentiates by one."""

    def special(self, node: Node) -> Expr:
        if isinstance(node, tree.Derivative) and node.operand is not None:
            return self.derivative(node, self.differentiated(node.operand))
        if isinstance(node, tree.Derivative) and node is self.line.members[0] and self.line.signs:  # ∂/∂m = …
            return self.derivative(node, self.differentiated(Word(node.at, "loss")))
        if (
            isinstance(node, tree.Marked)
            and node.mark == "'"
            and self.problem.loss.logistic
            and not self.model.is_matrix
        ):
            operand, score = self.lower(node.operand), self.glossary.score
            return partial(operand, score if operand.has(score) else self.model.predictors[0][self.index])
        return super().special(node)

    def word(self, word: Word) -> Expr:
        return self.primed(word, ()) if word.primes else super().word(word)

    def items(self, factors: tuple[Factor, ...]) -> list[Item | Prefix]:
        bars = [k for k, (_, node) in enumerate(factors) if isinstance(node, tree.Bar)]
        if bars:
            parts, bar = self.items(factors[: bars[-1]]), factors[bars[-1]][1]
            start = max((k for k, part in enumerate(parts) if part.look == "derivative"), default=0)
            value = self.evaluated(self.arranged([("+", parts[start:])], bar), bar)
            return [*parts[:start], Item(parts[start].operator, value, "bracket"), *self.items(factors[bars[-1] + 1 :])]
        joined = list(factors)
        for k in reversed(range(len(factors) - 1)):
            if (whole := self.joined(factors[k][1], *joined[k + 1])) is not None:
                joined[k : k + 2] = [(factors[k][0], whole)]
        return super().items(tuple(joined))

    def joined(self, node: Node, operator: str, after: Node) -> Node | None:
        """∂/∂a with the name of the loss after it, and the `dw` and `dz` of programs."""
        if node == Word(0, "d") and operator == "" and self.scope.meaning(node) is None:
            if self.scope.is_unknown(after):
                return tree.Derivative(node.at, Word(node.at, "loss"), (after,))
            if self.problem.loss.logistic and isinstance(after, Word) and after.stem in ("z", "a"):
                self.is_shaky |= self.words["d"] > 1 and node.at == self.line.at  # the differential dz = x dw + db
                return tree.Derivative(node.at, replace(after, stem="loss", above=after.above or "i"), (after,))
        arguments = after.items if isinstance(after, tree.Group) and operator in ("", " ") else ()
        if (
            isinstance(node, tree.Derivative)
            and node.operand
            and arguments
            and all(map(self.scope.is_unknown, arguments))
        ):
            return node  # ∂S/∂a (a, b)
        word = after.word if isinstance(after, tree.Call) else after
        if not isinstance(node, tree.Derivative) or node.operand is not None or not isinstance(word, Word):
            return None
        is_named = self.is_loss_letter(word) or word.flat in ("R", "F", "f", "SSE", "RSS", "MSE", "SSR", "E")
        return replace(node, operand=after) if is_named and operator != "/" else None

    def item(self, operator: str, node: Node) -> Item | Prefix:
        if isinstance(node, tree.Derivative) and node.operand is None:
            return Prefix(operator, "derivative", lambda operand, _: self.derivative(node, operand))
        if isinstance(node, tree.Power) and node.base == Word(0, "σ") and self.problem.loss.logistic:
            exponent = self.lower(node.exponent)
            if any(isinstance(part, tree.Group) and 0 < part.at - node.exponent.at < 4 for part in self.nodes):
                return Prefix(operator, "function", lambda z, _: power(Logistic(z), exponent))  # σ²(z)
        return super().item(operator, node)

    def differentiated(self, node: Node) -> Expr:
        """What is differentiated. Any letter may name the loss there."""
        inner = unwrapped(node)
        word = inner.word if isinstance(inner, tree.Call) else inner
        outer, self.differentiating = self.differentiating, self.is_by_unknowns
        if isinstance(word, Word) and self.is_loss_letter(word) and not (word is not inner and self.is_of_number(word)):
            self.differentiating &= not (self.problem.loss.logistic and bool(word.below))  # L_CE is one point's loss
            value = self.lexicon.losses.loss(self)
        else:
            value = self.glossary.loss if self.differentiating and self.names_loss(inner) else self.lower(node)
        self.differentiating = outer
        return value

    def is_loss_letter(self, word: Word) -> bool:
        """Whether a name means nothing else."""
        return self.scope.meaning(word) is None and not (self.scope.is_function(word) or self.scope.is_unknown(word))

    def is_of_number(self, word: Word) -> bool:
        """g(z) and s(z) are the logistic function."""
        return self.problem.loss.logistic and word.flat.islower()

    @cached_property
    def is_by_unknowns(self) -> bool:
        variables = (v for node in self.nodes if isinstance(node, tree.Derivative) for v in node.variables)
        stems = (replace(v, below="") if isinstance(v, Word) and v.below in ("j", "k") else v for v in variables)
        return all(map(self.scope.is_unknown, stems))

    def derivative(self, node: tree.Derivative, operand: Expr) -> Expr:
        variables = [self.variable(variable) for variable in node.variables]
        if not variables or len(variables) > node.order:
            whole = variables or list(self.model.params)
            variables = [whole[0] if len(whole) == 1 else ImmutableMatrix(whole)]
        return self.slope(operand, variables * (node.order // len(variables)))

    def variable(self, node: Node) -> Expr:
        node = unwrapped(node.operand if isinstance(node, tree.Marked) and node.mark == "ᵀ" else node)
        node = replace(node, primes=0) if isinstance(node, Word) else node
        if isinstance(node, Word) and self.scope.meaning(node) is None and self.scope.is_unknown(node):
            return ImmutableMatrix(self.model.params)
        value = self.lower(node)
        if not (value.is_Symbol or value.is_Indexed or isinstance(value, Array | ImmutableMatrix)):
            raise self.error("A derivative is taken with respect to a name.", node)
        return value

    def slope(self, operand: Expr, variables: list[Expr]) -> Expr:
        """By a vector of unknowns, the gradient; by two of them, the Hessian. In dy/dx, y is the fitted curve."""
        if operand == self.model.response and all(stem(variable) in self.model.predictors for variable in variables):
            operand = self.glossary.fitted
        if not any(isinstance(part, ImmutableMatrix) for part in (operand, *variables)):
            for variable in variables:
                self.require_route(operand, variable)
            is_row = len(variables) == 1 and isinstance(variables[0], Array) and self.choose("row-gradient")
            return Transposed(partial(operand, *variables)) if is_row else partial(operand, *variables)
        if isinstance(operand, ImmutableMatrix) or len(variables) > 2:
            raise self.error("This derivative of a vector cannot be read.", self.line)
        first, *second = (list(v) if isinstance(v, ImmutableMatrix) else [v] for v in variables)
        columns = [[q] for q in second[0]] if second else [[]]
        return ImmutableMatrix([[partial(operand, p, *q) for q in columns] for p in first])

    def require_route(self, operand: Expr, variable: Expr) -> None:
        """A derivative by a name such as ŷ or z means something only if the operand is built from that name."""
        definitions = {**self.glossary.definitions, **self.scope.definitions}
        if definitions.get(variable, variable) in self.model.params or stem(variable) not in map(stem, definitions):
            return
        self.stages = variable
        meanings = {
            stem(name): meaning for name, meaning in (definitions | self.lexicon.losses.stages(variable)).items()
        }
        reached = set(free(operand))
        for _ in range(8):
            reached |= {inner for name in reached for inner in free(meanings.get(name, name))}
        if stem(variable) not in reached:
            raise self.error("It is not clear how this depends on the variable.", self.line)

    def primed(self, word: Word, arguments: tuple[Node, ...]) -> Expr:
        """X′ is a transpose, S′(m) and S′ₘ are derivatives, and so is σ′."""
        bare = replace(word, primes=0)
        if word.below and isinstance(slope := self.word(bare), Derivative):
            return slope if len(slope.variables) == word.primes else partial(slope.expr, *slope.variables * word.primes)
        if word.flat == "σ":
            return self.sigmoid(self.glossary.score, word.primes)
        is_of_unknowns = bare.flat == "f" and arguments and all(map(self.scope.is_unknown, arguments))
        value = self.glossary.loss if is_of_unknowns else self.differentiated(bare)
        if is_matrix(value) or value.is_Indexed or value in self.model.params:
            if word.primes > 1 or arguments or value in self.model.params[: 0 if self.model.is_matrix else None]:
                raise self.unknown(word)
            self.is_shaky |= not is_matrix(value)
            return self.transposed(value)
        return self.derivative(tree.Derivative(word.at, None, arguments, word.primes), value)

    def sigmoid(self, score: Expr, primes: int) -> Expr:
        if not primes:
            return Logistic(score, evaluate=False)
        if self.model.is_matrix:
            raise self.error("σ′ applies to one number.", self.line)
        if score.is_Indexed or score.is_Symbol:
            return partial(Logistic(score), *[score] * primes)
        t = Symbol("_t")
        return replaced(Logistic(t).diff(t, primes), {t: score})

    def evaluated(self, value: Expr, bar: Node) -> Expr:
        """A bar at the estimates changes nothing, since hats are optional."""
        settings = (place.members for place in getattr(bar, "places", ()) if isinstance(place, tree.Relation))
        places = {self.variable(s[0]): self.lower(s[-1]) for s in settings if not all(map(self.scope.is_unknown, s))}
        return Subs(value, tuple(places), tuple(places.values())) if places else value
