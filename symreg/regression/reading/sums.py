"""Reads sums and products over the points: Σ with any limits, and terms with dots between them."""

from dataclasses import replace

from sympy import Expr, ImmutableMatrix, Indexed, Integer, Product, S, Sum, Symbol, Tuple

from symreg.algebra.nodes import Dots
from symreg.algebra.trees import at_index, free, over_limits, replaced
from symreg.algebra.written import minus, plus, power, times, total
from symreg.notation.names import BAR
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Factor, Node, Word
from symreg.regression.reading.lines import Line
from symreg.regression.reading.products import Item, Prefix, is_matrix


class Sums(Line):
    def terms(self, node: tree.Terms) -> Expr:
        k = next((k for k, (_, factors) in enumerate(node.terms) if isinstance(factors[0][1], tree.Dots)), None)
        if k is None:
            return super().terms(node)
        dots = node.terms[k][1][0][1]
        if not 0 < k < len(node.terms) - 1 or len(node.terms[k][1]) > 1:
            raise self.error("Dots need a term before them and a term after them.", dots)
        before, last = (self.terms(replace(node, terms=(node.terms[j],))) for j in (k - 1, k + 1))
        head, tail = (self.terms(replace(node, terms=part)) for part in (node.terms[:k], node.terms[k + 1 :]))
        parts = (*(head.args if k > 1 else [head]), self.left_out(before, last, dots))
        return plus(*parts, *(tail.args if len(node.terms) > k + 2 else [tail]))

    def left_out(self, before: Expr, last: Expr, dots: Node) -> Expr:
        """The terms between the one at a numbered point and the one at point n."""
        entries = [entry for entry in last.atoms(Indexed) if entry.indices == (self.count,)]
        pattern = replaced(last, {entry: entry.base[self.index] for entry in entries})
        for place in range(1, 6) if entries else ():
            if at_index(pattern, self.index, Integer(place)) == before:
                return Dots(total(pattern, self.index, minus(self.count, 1), place + 1))
        raise self.error("It is not clear which terms these dots stand for. Write a sum with Σ.", dots)

    def lower(self, node: Node) -> Expr:
        if isinstance(node, tree.Group) and node.bracket == "[" and not self.signs and self.is_gauss_bracket(node):
            return self.glossary.total(super().lower(node))
        return super().lower(node)

    def is_gauss_bracket(self, group: tree.Group) -> bool:
        """[xy] is Σxy."""
        factors = [factor for item in group.items for _, factor in tree.factors_of(item)]
        are_columns = all(getattr(factor, "flat", "") in self.lexicon.labels for factor in factors)
        return len(group.items) == 1 and are_columns and not self.choose("plain-brackets")

    def items(self, factors: tuple[Factor, ...]) -> list[Item | Prefix]:
        opened = [part for k, factor in enumerate(factors) for part in self.opened(*factor, k + 1 < len(factors))]
        return super().items(tuple(opened))

    def opened(self, operator: str, node: Node, is_followed: bool) -> list[Factor]:
        """`sum(x - xbar)(y - ybar)` is a product with a stray index, unless its writer meant `sum` as a sign."""
        call = node.base if isinstance(node, tree.Power) else node
        if isinstance(call, tree.Call) and call.word.flat.lower() == "sum" and len(call.group.items) == 1:
            is_centred = "mean" in self.words or any(getattr(part, "accent", "") == BAR for part in call.walk())
            is_open = is_followed or (call is not node and is_centred)
            if is_open and len(getattr(call.group.items[0], "terms", ())) > 1 and self.choose("call-as-sign"):
                operand = replace(node, base=call.group) if isinstance(node, tree.Power) else call.group
                return [(operator, tree.Sign(node.at, "Σ")), ("", operand)]
        return [(operator, node)]

    def item(self, operator: str, node: Node) -> Item | Prefix:
        if isinstance(node, tree.Sign):
            return self.over_pairs(operator, node) if len(node.index) > 1 else self.sign(operator, node)
        item = super().item(operator, node)
        return replace(item, look="sum") if isinstance(item, Item) and isinstance(item.value, Sum) else item

    def over_pairs(self, operator: str, sign: tree.Sign) -> Prefix:
        """Σ over i, j; over i < j; or over i ≠ j."""
        outer, relation, inner = self.point(sign.index[0]), sign.index[1], self.point(sign.index[2])

        def applied(term: Expr, _: Symbol) -> Expr:
            row = total(term, inner, self.count, outer + 1 if relation == "<" else 1)
            return total(minus(row, at_index(term, inner, outer)) if relation == "≠" else row, outer, self.count)

        return Prefix(operator, "sum", applied, outer)

    def sign(self, operator: str, sign: tree.Sign) -> Prefix:
        first = self.lower(sign.first) if sign.first else S.One
        is_count = sign.last is None or (isinstance(sign.last, Word) and self.scope.is_unknown(sign.last))
        last = self.count if is_count or sign.last is None else self.lower(sign.last)
        if not (first.is_integer and last.is_integer) or (sign.label and not self.problem.loss.logistic):
            raise self.error("The limits of a sum must be whole numbers, such as 1 and n.", sign)
        if first == 0 and (sign.last is None or (last + 1).doit() == self.count):
            first, last = S.One, self.count
        elif first == 0 and last == self.count and self.choose("from-zero"):
            first = S.One

        def applied(term: Expr, index: Symbol) -> Expr:
            if index not in free(term) and self.index.name not in self.bound:
                term = at_index(term, self.index, index)
            if sign.label:
                y = self.model.target[index]
                term = (power if sign.symbol == "∏" else times)(term, y if sign.label == "1" else minus(1, y))
            return self.summed(term, Tuple(index, first, last), Product if sign.symbol == "∏" else Sum)

        return Prefix(operator, "sum", applied, self.point(sign.index) if sign.index else None, sign.symbol == "Σ")

    def summed(self, term: Expr, limits: Tuple, kind: type) -> Expr:
        if isinstance(term, ImmutableMatrix):
            return term.applyfunc(lambda entry: over_limits(kind, entry, [limits]))
        if is_matrix(term):
            raise self.error("A sum over the points needs their index, as in y_i.", self.line)
        return over_limits(kind, term, [limits])
