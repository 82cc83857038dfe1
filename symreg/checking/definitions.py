"""Lines that make a name: `kᵢ = (xᵢ − x̄)/S_xx`, `let D = nΣx² − (Σx)²`, `z = wx + b`."""

import re
from dataclasses import dataclass, replace

from sympy import Abs, Add, Derivative, Expr, Pow, S, Sum, exp, log

from symreg.algebra.grids import Grid
from symreg.algebra.nodes import Norm, Transposed
from symreg.algebra.trees import free
from symreg.algebra.written import over, power
from symreg.checking.terms import is_loss, places, resolved, unknowns_in, value_of
from symreg.errors import NotationError
from symreg.notation.reading import tree
from symreg.notation.reading.parser import parse
from symreg.notation.reading.spellings import Spelled
from symreg.notation.reading.tree import Node, Relation, Word, factors_of, unwrapped
from symreg.regression.decide import decide
from symreg.regression.reading.claims import Claim, lowered
from symreg.regression.reading.lexicon import lexicon_of
from symreg.regression.reading.products import is_matrix, open_indexes
from symreg.regression.reading.scope import SIGMOIDS, Scope

_LIKE_A_COEFFICIENT = re.compile(r"[abcmαβθw]\d*")
_LOSS_LETTERS, _FREE_LETTERS = "SQJELlℓ", "uhfpPNMmzaRHIWDVsμπηrkδdFt"


@dataclass(frozen=True)
class Naming:
    """A line's first member as a name, with its arguments, and the second member's meaning as a claim."""

    word: Word
    arguments: tuple[Node, ...] | None
    meaning: Claim

    @property
    def value(self) -> Expr:
        return self.meaning.chains[0].members[0]

    def entered(self, source: Spelled, scope: Scope, value: Expr | None = None) -> Scope:
        formal = None
        if self.arguments is not None:
            names = tuple(node for node in self.arguments if not scope.is_unknown(node))
            formal = (
                lowered(source, scope, Relation(self.word.at, names, ("=",) * (len(names) - 1))).chains[0].members
                if names
                else ()
            )
        scope = replace(scope, definitions={**self.meaning.definitions, **scope.definitions})
        return scope.defining(self.word, self.value if value is None else value, formal)

    @property
    def is_about_loss(self) -> bool:
        """Whoever names a total that changes with the unknowns is stating the loss, and may be wrong about it."""
        value = resolved(self.meaning, self.value)
        if open_indexes(value) or not unknowns_in(self.meaning, self.value) or self.meaning.is_random:
            return False
        if self.meaning.problem.model.is_matrix:
            return not _is_array(self.meaning, value)
        return not is_matrix(value) and any(unknowns_in(self.meaning, part) for part in value.atoms(Sum))

    @property
    def is_about_sigmoid(self) -> bool:
        """Whoever writes `g(z) = …/(… eᶻ …)` is stating the logistic function, and may be wrong about it."""
        is_function = self.word.flat in SIGMOIDS and len(self.arguments or ()) == 1
        divides = any(part.exp.is_negative and part.base.has(exp) for part in self.value.atoms(Pow))
        is_bare = not self.value.has(log, *self.meaning.problem.model.params)
        return self.meaning.problem.loss.logistic and is_function and divides and is_bare

    @property
    def is_like_loss(self) -> bool:
        """Whether it has squares or logarithms of the unknowns, as a loss does and a gradient does not."""
        parts = resolved(self.meaning, self.value).atoms(Pow, log, Abs, Norm, Transposed)
        is_gradient = self.word.stem[0] in "gGdD∇δΔ"
        return not is_gradient and any(unknowns_in(self.meaning, part) for part in parts)

    @property
    def is_result_like(self) -> bool:
        """Whether it is one number, or depends on the unknowns. A column such as y − ȳ is neither."""
        names, model = free(resolved(self.meaning, self.value)), self.meaning.problem.model
        return bool(names & set(model.params) or not open_indexes(self.value))

    @property
    def is_other_statistic(self) -> bool:
        """Whether it is made from the loss by name, or is one of the other usual totals, such as SSR or s."""
        problem = self.meaning.problem
        glossary, sampling = lexicon_of(problem).glossary, lexicon_of(problem).sampling
        if self.value != glossary.loss and self.value.has(glossary.loss):
            return True
        if problem.loss.logistic:
            return False
        variance, mean_square = sampling.residual_variance, over(glossary.sse, problem.model.n)
        others = glossary.ssr, glossary.sst, variance, power(variance, S.Half), power(mean_square, S.Half)
        known = {**glossary.definitions, **self.meaning.definitions}
        return any(decide(problem, self.value, other, at_optimum=True, definitions=known).proved for other in others)

    @property
    def may_be_result(self) -> bool:
        """Whether it could be a result under a name that is not known, which must not pass as a mere definition."""
        problem, names = self.meaning.problem, free(resolved(self.meaning, self.value))
        if open_indexes(self.value):
            return problem.loss.logistic and self.word.stem in "LlℓJ" and not self._is_point_loss
        return bool(
            problem.model.target in names or names & set(problem.model.params) or not names or self.meaning.is_random
        )

    @property
    def _is_point_loss(self) -> bool:
        problem = self.meaning.problem
        sides = ((self.value, sign * problem.point_loss) for sign in (1, -1))
        return any(decide(problem, *s, at_optimum=False, definitions=self.meaning.definitions).proved for s in sides)

    @property
    def is_like_estimate(self) -> bool:
        """Whether it looks like a coefficient in another book's letters."""
        letter = self.word.stem if len(self.word.below) > 2 else self.word.flat  # without a label, as in b_final
        is_named_so = self.word.accent or _LIKE_A_COEFFICIENT.fullmatch(letter) or self.word.stem in "βθLlℓJ"
        return bool(is_named_so and not isinstance(self.value, Sum) and self.may_be_result)


def _is_array(claim: Claim, value: Expr) -> bool:
    return any(isinstance(value_of(value, at), Grid) for at in places(claim.problem, [value], False, count=1))


def name_in(member: Node, scope: Scope) -> tuple[Word, tuple[Node, ...] | None] | None:
    """The name that a member consists of, as in `k_i` or `L(ŷ, y)`, and its arguments."""
    member = unwrapped(member)
    if isinstance(member, Word):
        return (member, None) if not member.primes else None
    if isinstance(member, tree.Call):
        return (member.word, member.group.items) if not (member.word.primes or scope.is_function(member.word)) else None
    factors = [factor for _, factor in factors_of(member)]
    if len(factors) == 2 and isinstance(factors[0], Word) and isinstance(factors[1], tree.Group):
        is_arguments = all(isinstance(item, Word) for item in factors[1].items)
        return (factors[0], factors[1].items) if is_arguments else None
    return None


def naming_in(source: Spelled, scope: Scope, line: Relation) -> Naming | None:
    """The line as a definition, if it has that form and its name is none of the model's own."""
    named = name_in(line.members[0], scope) if len(line.members) > 1 and line.signs[0] in "=≔" else None
    if named is None or scope.is_letter(named[0]):
        return None
    try:
        naming = Naming(*named, lowered(source, scope, Relation(line.at, line.members[1:2], ())))
    except NotationError:
        if scope.meaning(named[0]) is None and named[1] is None:
            raise
        return None
    is_vector = is_matrix(naming.value) or naming.word.flat in scope.lexicon.stems or naming.word.accent
    return None if scope.is_unknown(naming.word) and is_vector else naming


def is_another_thing(naming: Naming, usual: Claim) -> bool:
    """Whether a letter with a usual meaning is plainly being used for something else, as in `S = Σx`."""
    letter, old, new = naming.word.flat.removesuffix("i"), usual.chains[0].members[0], naming.value
    is_other_case = letter.swapcase() in {column.name for column in usual.problem.columns}
    if is_other_case and not naming.word.accent:
        return bool(free(new)) and not unknowns_in(naming.meaning, new)
    if naming.word.flat.lower() in ("error", "err"):
        return bool(open_indexes(new))
    is_plain_total = isinstance(new, Sum) and not new.function.has(Add) and not unknowns_in(naming.meaning, new)
    if is_plain_total and not naming.word.accent and naming.word.stem[0] in "fhprstu" and not letter[1:].isalpha():
        return True
    if naming.word.stem == "D" and isinstance(old, Derivative):  # a determinant of Cramer's rule
        return bool(free(new)) and not unknowns_in(naming.meaning, new)
    if old == usual.problem.model.n and letter in "mM":
        return not new.is_Integer and new != old
    if letter in tuple(_LOSS_LETTERS) and is_loss(usual, old) and naming.is_other_statistic:
        return True
    if naming.word.accent or letter not in tuple(_FREE_LETTERS + _LOSS_LETTERS) or not free(new):
        return False
    if old == usual.problem.model.n or letter in "uδd":
        return bool(free(new) - {old})
    before, after = _nature(usual, old), _nature(naming.meaning, new)
    if letter in _LOSS_LETTERS and not before[0]:
        return (not after[1] and (not after[2] or isinstance(new, Sum))) or (
            is_matrix(new) and not naming.is_about_loss
        )
    return before != after and (before[0] or after[0] or not after[2] or letter not in "rRs")


def _nature(claim: Claim, value: Expr) -> tuple[bool, bool, bool]:
    """Whether it changes from point to point, with the unknowns, and with the response."""
    names, model = free(resolved(claim, value)), claim.problem.model
    return bool(open_indexes(value)), bool(names & set(model.params)), model.target in names


def name_before(source: Spelled, scope: Scope, start: int, end: int) -> Word | None:
    """The name that stands before the first equals sign, whether or not the rest can be read."""
    try:
        named = name_in(parse(source, scope, start, source.text.index("=", start, end)).members[0], scope)
    except (NotationError, ValueError):
        return None
    return named and named[0]


def is_free_letter(word: Word) -> bool:
    """Whether writers often give this letter a meaning of their own."""
    return not word.accent and word.flat.removesuffix("i") in tuple(_FREE_LETTERS)
