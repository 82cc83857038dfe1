"""What the checker knows when it comes to a line, and what it knows after it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr

from symreg.checking.datasets import DataSet
from symreg.checking.questions import Question
from symreg.checking.slips import Slips
from symreg.checking.truth import Demands, Pair, pairs_of
from symreg.checking.typed_numbers import Precision
from symreg.checking.verdict import Status, Verdict
from symreg.errors import NotationError
from symreg.messages import Math, Text, say
from symreg.model.assumptions import Assumption
from symreg.model.model import Model
from symreg.reading.choices import Choice
from symreg.reading.documents.sentences import Sentence
from symreg.reading.documents.statements import Statement
from symreg.reading.names.lexicon import lexicon_of
from symreg.reading.names.scope import Scope
from symreg.reading.readings import Claim, readings
from symreg.reading.syntax.spelled import Spelled
from symreg.reading.syntax.tree import Node, Relation


@dataclass(frozen=True)
class Thread:
    """The chain that a line beginning with `=` continues.

    `line` holds the members that are known to equal its head. The `detour` holds those since one that is not, and it
    `is_astray` if that one was false.
    """

    line: Relation
    detour: Relation | None = None
    is_astray: bool = False


@dataclass(frozen=True)
class Supposition:
    """A condition on one form of the model. It surely holds `until` that place in the text, and perhaps beyond."""

    model: Model
    assumptions: tuple[Assumption, ...]
    until: int


@dataclass(frozen=True)
class Context:
    # The task
    source: Spelled
    is_work: bool
    question: Question | None
    data: DataSet | None
    precision: Precision

    # What the lines above have left
    scope: Scope
    slips: Slips
    is_trial: bool = False
    """Whether it is only asked if the line is true, so that a false one needs no diagnosis."""
    doubted: Slips | None = None
    """The slips together with the lines that are false as they were read, and undecided."""
    has_prose: bool = False
    statement: Statement | None = None
    thread: Thread | None = None
    habits: frozenset[Choice] = frozenset()
    established: Mapping[str, tuple[tuple[Claim, Pair], ...]] = field(default_factory=dict)
    """The true links that each name has stood in, which show that it means to the writer what it does to the reader."""
    unsettled: frozenset[str] = frozenset()
    """The names that were defined by lines which may as well have been results."""
    may_have_condition: bool = False
    """Whether a formula above, which does not hold in general, may have been meant to hold from there on."""
    last_loss: Mapping[Expr, Expr] = field(default_factory=dict)
    """The loss as it was last written, perhaps with an estimate put in. It is that form which is differentiated."""
    solved: Mapping[Expr, Expr] = field(default_factory=dict)
    """The first unknown that the work has solved for in terms of the others."""
    has_open_divisor: bool = False
    """Whether a name was defined by a `var` or an `sd` that may divide by n or by n − 1."""
    supposed: tuple[Supposition, ...] = ()
    free_letters: frozenset[Expr] = frozenset()
    """Those that a definition or a condition has brought in without a meaning."""
    special_data: str = ""
    """Words above, such as "centred", that are a condition on the data."""
    other_model: tuple[int, str] = (-1, "")
    """Where the work last stated another model than the problem's, and that formula, unless it is back since."""
    point: Mapping[str, Node] = field(default_factory=dict)
    """The values of the predictors at which the work has said that it predicts."""

    @property
    def formula(self) -> Statement:
        """The one that is being marked."""
        assert self.statement is not None
        return self.statement

    @property
    def sentence(self) -> Sentence:
        return self.formula.sentence

    def say(self, key: str, **arguments: Text | Math | str | int) -> Text:
        return say(f"checking.{key}", self.scope.problem.style.lang, **arguments)

    def readings(self, line: Relation) -> Iterator[Claim]:
        return readings(self.source, self.scope, line, self.habits)

    def reading(self, line: Relation) -> Claim:
        return next(self.readings(line))

    def with_habits(self, *habits: Choice) -> "Context":
        return replace(self, habits=self.habits.union(habits))

    def establishing(self, claim: Claim, demands: Demands) -> "Context":
        """After the new links of a line have been found true."""
        if not self.is_work:
            return self
        known = dict(self.established)
        equations = (pair for pair in pairs_of(claim, demands) if pair.sign == "=")  # much else is > 0 too
        for pair in equations:
            for spelling in {name.spelling for name in claim.names if name.member in (pair.left, pair.right)}:
                known[spelling] = (*known.get(spelling, ()), (claim, pair))
        glossary = lexicon_of(claim.problem).glossary
        is_back = claim.head in (glossary.fitted, glossary.loss, claim.problem.model.response)
        return replace(self, established=known, other_model=(-1, "") if is_back else self.other_model)

    def mark(self, status: Status, note: str, claim: Claim | None, **arguments: Text | Math | str | int) -> "Mark":
        return Mark(Verdict(status, self.say(f"notes.{note}", **arguments) if note else Text(()), claim), self)

    def undecided(self, note: str, claim: Claim | None, **arguments: Text | Math | str | int) -> "Mark":
        return self.mark(Status.UNDECIDED, note, claim, **arguments)

    def unreadable(self, error: NotationError) -> "Mark":
        column = None if error.position is None else max(0, error.position - self.source.places[self.formula.start])
        return Mark(Verdict(Status.UNREADABLE, Text.of(error.reason), column=column), self)


@dataclass(frozen=True)
class Mark:
    """`wrong_at` is the place in the text of the member at which a wrong line goes wrong."""

    verdict: Verdict
    after: Context
    wrong_at: int = 0

    @property
    def status(self) -> Status:
        return self.verdict.status

    def leaving(self, thread: Thread | None) -> "Mark":
        return replace(self, after=replace(self.after, thread=thread))
