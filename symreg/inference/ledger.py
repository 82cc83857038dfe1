"""Follows the rules of a formulary from what is known: to a number, to its working, or to what is missing."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

from sympy import Expr, Symbol

from symreg.algebra.failures import OutOfReach, Undefined
from symreg.errors import DataError
from symreg.inference.formulary import Formulary
from symreg.inference.measurements import Evidence
from symreg.inference.rules import Rule, at
from symreg.messages import joined, worded
from symreg.printing import plain

_MOST_NAMED = 6


class Missing(DataError):
    """A quantity that does not follow from what is known."""


class Ledger:
    """`stated` values hold as they are, the `evidence` measures others, and the rest are worked out from those.

    The kinds of quantity in `reworked` are not measured, so that a changed value can reach them.
    """

    def __init__(
        self,
        book: Formulary,
        evidence: Evidence,
        stated: Mapping[Symbol, Fraction] | None = None,
        reworked: Collection[str] = (),
    ) -> None:
        self.book, self.evidence, self.stated, self.reworked = book, evidence, dict(stated or {}), reworked
        self._values = dict(self.stated)
        self._routes: dict[Symbol, Rule] = {}

    def changed(self, values: Mapping[Symbol, Fraction], thoroughly: bool = False) -> "Ledger":
        """With these values in place of the true ones. `thoroughly`, the estimates and SSE follow from them too."""
        reworked = ("estimate", "SSE") if thoroughly and self.book.sums else self.reworked
        return Ledger(self.book, self.evidence, {**self.stated, **values}, reworked)

    def is_known(self, name: Symbol) -> bool:
        """Whether it needs no working."""
        quantity = self.book.quantities.get(name)
        is_measured = quantity is not None and quantity.key[0] not in self.reworked and self.evidence.has(quantity)
        return name in self.stated or is_measured

    def follows(self, name: Symbol) -> bool:
        if not (self.is_known(name) or name in self._routes):
            self._find_routes()
        return self.is_known(name) or name in self._routes

    def _find_routes(self) -> None:
        """Each rule is used as it is written wherever it can be, and only then is one solved for another name."""
        book = self.book
        reached = {name for name in book.quantities if self.is_known(name)} | self._routes.keys()
        while True:
            count = len(reached)
            for rule in book.rules:
                if rule.target not in reached and reached.issuperset(rule.needs):
                    self._routes[rule.target] = rule
                    reached.add(rule.target)
                    break  # an earlier rule, which is preferred, may apply now
            if len(reached) == count:
                if (turned := min(self._turned(reached), key=self._preference, default=None)) is None:
                    return
                self._routes[turned.target] = turned
                reached.add(turned.target)

    def _turned(self, reached: set[Symbol]) -> Iterator[Rule]:
        for rule in self.book.rules:
            unknown = [name for name in rule.needs if name not in reached]
            if rule.target in reached and len(unknown) == 1 and unknown[0] in self.book.quantities:
                is_positive = self.book.quantities[unknown[0]].is_positive
                if turned := rule.solved_for(unknown[0], is_positive):
                    yield turned

    def _preference(self, rule: Rule) -> tuple[bool, int]:
        """A stated standard error may be a robust one, which fits no rule, and so is turned round last.

        Otherwise the rule whose needs are worked out earliest is preferred, so that the working takes no detour.
        """
        kinds = {self.book.quantities[name].key[0] for name in rule.needs if name in self.book.quantities}
        latest = max((place for place, name in enumerate(self._routes) if name in rule.needs), default=-1)
        return not kinds.isdisjoint(("se", "covariance", "inverse")), latest

    def value(self, name: Symbol) -> Fraction:
        if name not in self._values:
            if not self.follows(name):
                raise self._missing(name)
            if self.is_known(name):
                self._values[name] = self.evidence.measure(self.book.quantities[name])
            else:
                self._values[name] = self._checked(name, self._by(self._routes[name]))
        return self._values[name]

    def _by(self, rule: Rule) -> Fraction:
        try:
            return rule.value({name: self.value(name) for name in rule.needs})
        except (Undefined, OutOfReach, ZeroDivisionError):
            values = joined(f"{self.name(each)} = {float(self.value(each)):.6g}" for each in rule.needs)
            raise DataError(worded("bad_question.undefined", target=self.name(rule.target), values=values)) from None

    def _checked(self, name: Symbol, value: Fraction) -> Fraction:
        if name in (self.book.n, self.book.df):  # which rounded sums of squares give only nearly
            value = Fraction(round(value))
            if value < 1:
                raise DataError(worded("bad_question.no-freedom"))
        if value < 0 and self.book.quantities[name].is_positive:
            raise DataError(worded("bad_question.given.negative", name=self.name(name), value=f"{float(value):.6g}"))
        return value

    def evaluate(self, expr: Expr) -> Fraction:
        """An expression of quantities."""
        try:
            return at(expr, {name: self.value(name) for name in sorted(expr.atoms(Symbol), key=str)})
        except (Undefined, OutOfReach):
            raise DataError(worded("bad_question.no-value", expr=plain(self.book.shown(expr)))) from None

    def working(self, *targets: Symbol) -> tuple[list[Symbol], list[Rule]]:
        """The known quantities that the targets rest on, and the rules that lead from those, each after its needs."""
        known: dict[Symbol, None] = {}
        rules: dict[Symbol, Rule] = {}

        def visit(name: Symbol) -> None:
            if name not in known and name not in rules:
                self.value(name)
                if self.is_known(name):
                    known[name] = None
                else:
                    for need in self._routes[name].needs:
                        visit(need)
                    rules[name] = self._routes[name]

        for target in targets:
            visit(target)
        return sorted(known, key=list(self.book.quantities).index), list(rules.values())

    def name(self, quantity: Symbol) -> str:
        return plain(self.book.shown(quantity))

    def _missing(self, name: Symbol) -> DataError:
        if reason := self.evidence.lack():
            return Missing(worded("bad_question.lack.undefined", name=self.name(name), reason=reason))
        lacking = self._lacking(name)
        ways = [
            [need for need in rule.needs if not self.follows(need)]
            for rule in self.book.rules
            if rule.target == lacking[0]
        ]
        ways = [way for way in ways if way and not {name, *lacking} & set(way)]
        advice = worded("bad_question.lack.give", names=self._listed(lacking))
        if ways and len(lacking) == 1:
            others = self._listed(self._without_df(ways[0]))
            advice = worded("bad_question.lack.give-either", names=self._listed(lacking), others=others)
        advice += worded("bad_question.lack.large") * (lacking == [self.book.n] and name not in self.book.usual)
        given = self._listed(list(self.stated)) if self.stated else worded("bad_question.lack.nothing")
        return Missing(worded("bad_question.lack.does-not-follow", name=self.name(name), given=given, advice=advice))

    def _lacking(self, name: Symbol) -> list[Symbol]:
        """The quantities that a problem could state, and without which the usual rule for this one fails."""
        kind = self.book.quantities[name].key[0]
        rules = [rule for rule in self.book.rules if rule.target == name]
        if name in self.book.usual or kind in ("se", "covariance", "inverse", "without", "restricted") or not rules:
            return self._without_df([name])
        ways = (
            [each for need in rule.needs if not self.follows(need) for each in self._lacking(need)] for rule in rules
        )
        return list(dict.fromkeys(min(ways, key=lambda way: len(set(way)))))

    def _without_df(self, names: list[Symbol]) -> list[Symbol]:
        return list(dict.fromkeys(self.book.n if name == self.book.df else name for name in names))

    def _listed(self, names: list[Symbol]) -> str:
        return joined([*map(self.name, names[:_MOST_NAMED]), *[worded("common.more")] * (len(names) > _MOST_NAMED)])
