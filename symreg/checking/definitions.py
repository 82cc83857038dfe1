"""Lines that make a name: `kᵢ = (xᵢ − x̄)/S_xx`, `let D = nΣx² − (Σx)²`, `z = wx + b`."""

import re
from dataclasses import dataclass, replace

from sympy import Abs, Expr, Pow, Sum, log

from symreg.algebra.grids import Grid
from symreg.algebra.nodes import Array, Norm, Transposed
from symreg.algebra.trees import free
from symreg.checking.terms import places, resolved, unknowns_in, value_of
from symreg.errors import NotationError
from symreg.notation.reading import tree
from symreg.notation.reading.spellings import Spelled
from symreg.notation.reading.tree import Node, Relation, Word, factors_of, unwrapped
from symreg.regression.reading.claims import Claim, lowered
from symreg.regression.reading.products import is_matrix, open_indexes
from symreg.regression.reading.scope import Scope

_LIKE_A_COEFFICIENT = re.compile(r"[abcmαβθw]\d*")
_FREE_LETTERS = "SQJELlℓuhfpPNMmzaRHIWDVsμπηrk"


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
        """A new name for a sum that depends on the unknowns is a claim about the loss."""
        value = resolved(self.meaning, self.value)
        if open_indexes(value) or not unknowns_in(self.meaning, self.value) or self.meaning.is_random:
            return False
        if self.meaning.problem.model.is_matrix:
            return not _is_array(self.meaning, value)
        return not is_matrix(value) and any(unknowns_in(self.meaning, part) for part in value.atoms(Sum))

    @property
    def is_like_loss(self) -> bool:
        """Whether it has squares or logarithms of the unknowns, as a loss does and a gradient does not."""
        parts = resolved(self.meaning, self.value).atoms(Pow, log, Abs, Norm, Transposed)
        is_gradient = self.word.stem[0] in "gGdD∇δΔ"
        return not is_gradient and any(unknowns_in(self.meaning, part) for part in parts)

    @property
    def is_like_estimate(self) -> bool:
        """Whether it looks like a coefficient in another book's letters, which must not pass as a definition."""
        model, names = self.meaning.problem.model, free(resolved(self.meaning, self.value))
        is_single = not open_indexes(self.value) and not isinstance(self.value, Sum)
        is_named_so = self.word.accent or _LIKE_A_COEFFICIENT.fullmatch(self.word.flat) or self.word.stem in "βθ"
        return bool(is_named_so and is_single and (model.target in names or names & set(model.params) or not names))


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
        return Naming(*named, lowered(source, scope, Relation(line.at, line.members[1:2], ())))
    except NotationError:
        if scope.meaning(named[0]) is None and named[1] is None:
            raise
        return None


def is_another_thing(naming: Naming, usual: Claim) -> bool:
    """Whether a letter with a usual meaning is plainly being used for something else, as in `S = Σx`."""
    if naming.word.accent or naming.word.flat.removesuffix("i") not in tuple(_FREE_LETTERS):
        return False
    old, new, model = usual.chains[0].members[0], naming.value, usual.problem.model
    if old == model.n:
        return bool(free(new) - {model.n})
    if bool(unknowns_in(usual, old)) and not unknowns_in(naming.meaning, new):
        return model.target not in free(resolved(naming.meaning, new)) or isinstance(new, Sum | Array)
    return bool(open_indexes(new)) and not open_indexes(old) and naming.word.stem not in "SQJELlℓ"
