"""What the checker makes of one answer, as finished text: expressions would be tidied in passing between processes."""

from dataclasses import dataclass
from fractions import Fraction

from symreg.checking.verdict import Verdict
from symreg.documents.model import Equations, Paragraph, Verbatim
from symreg.messages import Math, Text, listed, say
from symreg.notation.printing import math
from symreg.pages.checking import headline, verdict_blocks

Note = Paragraph | Verbatim


@dataclass(frozen=True)
class Mark:
    """`share` is the part of the points earned, or `None` if only the teacher can say; `why` then tells them why."""

    share: Fraction | None
    status: str
    notes: tuple[Note, ...] = ()
    mistakes: tuple[str, ...] = ()
    why: str = ""
    expected: str = ""


def sentence(key: str, lang: str, **arguments: Text | Math | str | int) -> Paragraph:
    return Paragraph(say(f"classroom.{key}", lang, **arguments))


def for_review(status: str, lang: str, **arguments: Text | str) -> Mark:
    return Mark(None, status, why=str(say(f"classroom.why.{status}", lang, **arguments)))


def doubt(verdict: Verdict) -> str:
    return verdict.hint or verdict.status


def notes_on(verdict: Verdict, lang: str) -> tuple[Note, ...]:
    """A headline, and for an answer that is not right, how it was read and what to look at."""
    notes: list[Note] = [Paragraph(Text.of(headline(verdict, lang), "."))]
    for block in verdict_blocks(verdict, lang) if verdict.status != "correct" else ():
        if isinstance(block, Equations):
            notes.append(sentence("feedback.read_as", lang, lines=listed(map(math, block.lines), lang)))
        elif isinstance(block, Note):
            notes.append(block)
    return tuple(notes)
