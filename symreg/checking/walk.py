"""Goes through a text, and gives each formula its verdict and its place.

Where a formula starts and ends in running text is a guess. Before one is called wrong, the other guesses are tried.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from symreg.checking.definitions import is_free_letter, name_before
from symreg.checking.judging import Thread
from symreg.checking.marking import Marker
from symreg.checking.truth import Demands
from symreg.checking.verdict import Status, Verdict
from symreg.errors import NotationError
from symreg.messages import Text
from symreg.notation.reading.parser import parse
from symreg.notation.reading.passages import passages
from symreg.notation.reading.prose import CAPTION
from symreg.notation.reading.spellings import EDGE, ROW, WIDE
from symreg.notation.reading.statements import Statement, statements
from symreg.notation.reading.tree import Word

MOST_FORMULAS, MOST_IN_ONE_ANSWER = 400, 30
_DERIVATIVE = re.compile(r"[∂∇ð]|\b[dD] ?[\w(){}]{1,20} ?/ ?\(?[dD]|⅟ ?\{{1,3}d|diff\(|\b[SQJLE]'")
_CONTINUATION = re.compile(f"[ &{WIDE}{EDGE}]*[=≈]")
_ZERO = re.compile(rf"= *\{{?0\}}? *(?:[={ROW}{EDGE}.,\n{WIDE}]|$)")
_CAPTION = re.compile(rf"(?<=[^ =+*/·-])(?= |\{{ ) *{CAPTION}$| (?:- ?\(\d\)|\([iI]\))$")
_BULLET = re.compile("- ")
_LAST_WORD = re.compile(r"[^\W\d][\w{}]* +(?=[^ =≈+*/·])|- |\(\d\d?\) +")
"""The m of "with respect to m dS/dm = ...", which belongs to the sentence."""

_UNIT = re.compile(r"(?<=\d) ?(?:[^\W\d_]+|[°$€₩])(?:\^\{?\d\}?)?(?: ?/ ?[^\W\d_]+(?:\^\{?\d\}?)?)?$")
_NUMBER_WITH_UNIT = re.compile(r"(?:^|[=≈]) ?-?[\d.]+ ([A-Za-z]+)(?:/[A-Za-z]+)?$")


class Walk:
    def __init__(self, marker: Marker) -> None:
        self.marker, self.source, self.text = marker, marker.source, marker.source.text
        marker.scope = marker.scope.counting(self.text)
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", self.source.source))]
        self.passages = list(passages(self.source))
        first = _DERIVATIVE.search(self.text)
        self.first_derivative = first.start() if first else 0
        self.main_thread: Thread | None = None
        """The last chain that began a line."""

    def verdicts(self) -> Iterator[Verdict]:
        count, most = 0, MOST_FORMULAS if self.marker.is_work else MOST_IN_ONE_ANSWER
        for place in range(len(self.passages)):
            found = self._statements(place)
            for statement in found:
                if (count := count + 1) > most:
                    advice = self.marker.say("notes.too-many", limit=most)
                    yield self._placed(Verdict(Status.UNREADABLE, advice), statement)
                    return
                below = self._continuation(place) if statement in (found[0], found[-1]) else ""
                verdict = self._placed(self._marked(statement, place, below), statement)
                is_reason = "&&" in self.text[found[0].end : statement.start]  # beside a line of a proof
                if is_reason:
                    self.marker.thread = self.main_thread
                elif statement is found[0] and not statement.loose:
                    self.main_thread = self.marker.thread
                if not (below and [len(chain.members) for chain in verdict.chains] == [1]):
                    yield verdict

    def _statements(self, place: int) -> list[Statement]:
        marker = self.marker
        is_one_answer = not marker.is_work and marker.question is not None and len(self.passages) == 1
        found = statements(self.source, marker.scope, *self.passages[place], bare=is_one_answer)
        if marker.data and len(found) > 1 and self._sets_point(found[-1]):
            found.insert(0, found.pop())  # "ŷ = 21 when x = 5"
        return found

    def _sets_point(self, statement: Statement) -> bool:
        try:
            line = parse(self.source, self.marker.scope, statement.start, statement.end)
        except NotationError:
            return False
        return self.marker.predictor_set_in(line) is not None

    def _continuation(self, place: int) -> str:
        """The lines below that begin with an equals sign."""
        lines = []
        for start, end in self.passages[place + 1 : place + 30]:
            if not _CONTINUATION.match(self.text, start, end):
                break
            lines.append(self.text[start:end])
        return "\n".join(lines)

    def _marked(self, statement: Statement, place: int, below: str) -> Verdict:
        question = self.marker.question
        whole_loss = statement.end <= self.first_derivative or bool(question and question.is_for_loss)
        demands = Demands(whole_loss, reaches_zero=bool(_ZERO.search(below)))
        unit = _NUMBER_WITH_UNIT.search(self.text[statement.start : statement.end]) if self.marker.data else None
        if unit and self.marker.scope.is_usual(Word(0, unit[1])) and not unit[1].endswith(("bar", "hat")):
            statement = replace(statement, end=statement.start + unit.start(1))
        before = replace(self.marker)
        verdict = self._attempt(self.marker, statement, demands)
        if verdict.earns:
            return verdict
        for marker, other, is_better in self._other_guesses(before, statement, verdict, place):
            again = self._attempt(marker, other, demands)
            if again.earns or (is_better and again.status != Status.UNREADABLE):
                self.marker = marker
                return again
        if statement.hedged and verdict.status == Status.INCORRECT:
            self.marker = before
            return before.undecided("hedged", verdict.claim)
        return verdict

    def _other_guesses(
        self, before: Marker, statement: Statement, verdict: Verdict, place: int
    ) -> Iterator[tuple[Marker, Statement, bool]]:
        """Each with whether it holds even if the formula is then wrong."""
        start, end = statement.start, statement.end
        stray = (_LAST_WORD if statement.loose else _BULLET).match(self.text, start, end)
        if stray and (statement.loose or before.is_work):
            yield replace(before), replace(statement, start=stray.end()), False
        if before.data and (unit := _UNIT.search(self.text[:end], max(start, end - 40))):
            yield replace(before), replace(statement, end=unit.start()), verdict.status == Status.UNREADABLE
        if caption := _CAPTION.search(self.text[:end], max(start, end - 40)):
            yield replace(before), replace(statement, end=caption.start()), False
        if self.text[start] == "=" and self.main_thread is not before.thread:
            yield replace(before, thread=self.main_thread), statement, False
        if verdict.status == Status.UNREADABLE and (defined := self._with_later_names(before, statement, place)):
            yield defined, statement, True

    def _with_later_names(self, before: Marker, statement: Statement, place: int) -> Marker | None:
        """A marker that knows the names which follow a "where"."""
        marker = replace(before, is_work=True)
        for later in (s for k in range(place, min(place + 3, len(self.passages))) for s in self._statements(k)[:6]):
            word = (
                name_before(self.source, marker.scope, later.start, later.end)
                if later.start > statement.start
                else None
            )
            if word and marker.scope.meaning(word) is None:
                self._attempt(marker, later, Demands())
        return replace(before, scope=marker.scope) if marker.scope.own != before.scope.own else None

    def _attempt(self, marker: Marker, statement: Statement, demands: Demands) -> Verdict:
        try:
            return marker.mark(statement, demands)
        except NotationError as error:
            marker.thread = None
            word = name_before(self.source, marker.scope, statement.start, statement.end)
            if word and is_free_letter(word) and not marker.scope.is_letter(word):
                marker.scope = marker.scope.without(word)
            column = None if error.position is None else max(0, error.position - self.source.places[statement.start])
            return Verdict(Status.UNREADABLE, Text.of(error.reason), column=column)

    def _placed(self, verdict: Verdict, statement: Statement) -> Verdict:
        wrong_at = self.marker.wrong_at if verdict.status == Status.INCORRECT else 0
        at = self.source.places[min(max(statement.start, wrong_at), statement.end)]
        start, end = self.source.places[statement.start], self.source.places[statement.end - 1]
        source = self.source.excerpt(statement.start, statement.end)
        first, line, last = (bisect_right(self.line_starts, place) for place in (start, at, end))
        return replace(verdict, line=line, lines=range(first, last + 1), source=source)
