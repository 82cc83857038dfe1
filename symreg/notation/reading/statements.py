"""Finds the formulas in a piece of writing, among its prose, equation numbers and line breaks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symreg.notation.reading.parser import RELATIONS
from symreg.notation.reading.prose import DEFINING, HEDGES, OPERATOR_WORDS, prose_in
from symreg.notation.reading.spellings import BEGIN, BEGIN_BARS, EDGE, END, ROW, WIDE, Spelled
from symreg.notation.reading.words import Vocabulary

_PROSE = "¦"
_BLANK = f" &~\n{WIDE}{ROW}"
_OPENERS, _CLOSERS = f"([{{{BEGIN}{BEGIN_BARS}", f")]}}{END}"
_RELATION = re.compile(f"[{RELATIONS}]")
_LABEL = r"\d{1,3}(?:[.-]\d{1,2})? ?[a-z']?(?:, ?[a-z])*|[ivx]{2,4}|\*+|[a-c]\d"
_ASIDES = re.compile(
    "|".join(
        (
            rf"(?<![_^{{(\w])(?<![Σm] )(?<!from )\(?(?:∀ *)?\b[ijk] *(?:=|∈ *[({{]) *[01] *,[ ,\d…]*(?:\w(?: *- *1)?)?(?: *[)}}])*(?= *(?:$|[^\w( ]))",
            r"∀ *[a-z]\b",
            rf"(?:…|-{{3,}}|─+|{WIDE}|  |&)[ &{WIDE}]*\{{?[(\[](?:{_LABEL}|[a-z])[)\]]\}}?(?=[ .,&{WIDE}]*(?:$|[{ROW}{EDGE}⇒]))",
            rf"(?<=[\w)\]}}.,{EDGE}\u0302\u0304])(?<!\(\d\))(?<!\d\d\)) \((?:{_LABEL})\)(?=[ .,]*(?:$|[{ROW}{EDGE}⇒]))",
            rf"^[ {WIDE}]*(?:[(\[](?:{_LABEL}|[a-z])[)\]]|\d{{1,2}}[.)]|[a-z]\))[ {WIDE}:]+(?![ =+*/·^])(?!- )",
            rf"^ *(?:#+|>+|[*•·]|-(?= +(?:{EDGE}|[A-Za-z]{{4}}|[가-힣]))) ",
            rf"…(?=[ .]*(?:$|[{ROW}{EDGE}]))(?<![+-] …)(?<![+-]…)|(?<![\w)}}\]]) #.*|  #.*",
            r"^ *[-=_*─]{3,} *$",
        )
    ),
    re.MULTILINE,
)
_SEPARATOR = re.compile(
    rf"[{_PROSE}{EDGE};:⇒→?!\"“”。]|,(?!\d)|(?<!\d),|\.(?= |$|[{ROW}{EDGE}{WIDE}{_PROSE}])", re.MULTILINE
)
_SIDE_BY_SIDE = re.compile(rf"[ &]*{WIDE}[ &{WIDE}]*| {{2,}}|(?<=\d) (?=[^\W\d][^ =]* ?[=≈] ?-?[\d.]+ *$)|(?<!^)&&")


@dataclass(frozen=True)
class Statement:
    """Where a formula stands in the spelled text, and what the prose around it says of it.

    It is `hedged` if it may be a condition or a fragment, `loose` if prose runs straight into it, and `alone` if it
    has a line to itself.
    """

    start: int
    end: int
    hedged: bool = False
    defining: bool = False
    loose: bool = False
    alone: bool = True


def statements(spelled: Spelled, vocabulary: Vocabulary, start: int, end: int) -> list[Statement]:
    """The formulas of one passage. Those without a relation are kept only if they stand alone."""
    text = spelled.text
    masked = list(_ASIDES.sub(lambda aside: ";" * len(aside[0]), text[start:end]))
    for first, last in prose_in("".join(masked), vocabulary):
        if "range(" not in text[start + first : start + last + 16] and not _in_limits(masked, first):
            masked[first:last] = _PROSE * (last - first)
    plain = "".join(masked)
    found = []
    for first, last in _pieces(plain):
        words = "".join(c if m == _PROSE else " " for c, m in zip(text[start:end], plain, strict=True))
        statement = _described(plain, words, first, last)
        if statement.alone or has_relation(plain[first:last]):
            found.append(replace(statement, start=start + first, end=start + last))
    return found


def _in_limits(masked: list[str], at: int) -> bool:
    """The `from` and `to` of `sum from i=1 to n`."""
    return bool(
        re.search(r"(?:Σ|[sS]um|SUM)[ _({]*(?:(?:from )?[ijk] *= *\d +)?$", "".join(masked[max(0, at - 20) : at]))
    ) and "".join(masked[at : at + 3]) in ("fro", "to ")


def passages(spelled: Spelled) -> Iterator[tuple[int, int]]:
    """Physical lines and rows, joined where a formula runs on from one to the next."""
    text, start, depth = spelled.text, 0, 0
    breaks = [found.start() for found in re.finditer(f"[\n{ROW}]", text)]
    last = 0
    for at in (*breaks, len(text)):
        depth += sum(map(text.count, (BEGIN, BEGIN_BARS), (last, last), (at, at))) - text.count(END, last, at)
        last = at
        in_matrix = depth > 0 and END in text[at : at + 4000]
        if at == len(text) or not (in_matrix or _runs_on(text[start:at], text[at + 1 : at + 2000])):
            if text[start:at].strip(_BLANK):
                yield start, at
            start, depth = at + 1, 0


def _runs_on(above: str, rest: str) -> bool:
    above = above[-2000:].rstrip(_BLANK)
    below = re.match(f"[{_BLANK}]*([^\n{ROW}]*)", rest)[1]  # type: ignore[index]
    if not above or not below or rest.lstrip(" ").startswith("\n") and above[-1] != ROW and "\n\n" in "\n" + rest[:2]:
        return False
    is_formula = not re.search(r"[A-Za-z]{2,} +[A-Za-z]{2,} +[A-Za-z]{2,}|[가-힣]{2} ", below) and below[0] != EDGE
    if sum(map(above.count, _OPENERS)) > sum(map(above.count, _CLOSERS)):
        return sum(map(rest.partition(EDGE)[0].count, _CLOSERS)) > sum(map(rest.partition(EDGE)[0].count, _OPENERS))
    if above[-1] in "+-*/·" and above[-3:] != "---":
        return is_formula and above[-2:-1] != above[-1]
    if above[-1] in RELATIONS:
        return is_formula and not has_relation(below)
    if (
        below[0] in "+-*·/"
        and is_formula
        and not re.match(r"[*·-] +\w+ *=|-{3}", below)
        and above[-1] not in f"{EDGE}.:,"
    ):
        is_aligned = bool(re.match(f"[ \n]*(?:&|{WIDE}|  )", rest))
        return below[0] in "+/" or not has_relation(below) or (is_aligned and not has_relation(above))
    return False


def has_relation(text: str) -> bool:
    """Whether a relation stands outside all brackets."""
    return any(text[at] in RELATIONS for at in _outside_brackets(text)) or (
        bool(_RELATION.search(text)) and sum(map(text.count, _OPENERS)) != sum(map(text.count, _CLOSERS))
    )


def _outside_brackets(text: str) -> Iterator[int]:
    depth = 0
    for at, character in enumerate(text):
        depth = 0 if character in _PROSE + EDGE else max(0, depth + (character in _OPENERS) - (character in _CLOSERS))
        if depth == 0:
            yield at


def _pieces(plain: str, offset: int = 0) -> Iterator[tuple[int, int]]:
    outside = set(_outside_brackets(plain))
    cuts = [found.start() for found in _SEPARATOR.finditer(plain) if found.start() in outside]
    for start, end in zip((-1, *cuts), (*cuts, len(plain)), strict=True):
        start, end = _trimmed(plain, start + 1, end)
        piece = plain[start:end]
        if not piece:
            continue
        if (
            piece[0] in "{("
            and len(piece) > 2
            and list(_outside_brackets(piece))[:1] == [len(piece) - 1]
            and has_relation(piece[1:-1])
        ):
            yield from _pieces(piece[1:-1], offset + start + 1)
            continue
        for gap in _SIDE_BY_SIDE.finditer(plain, start, end):
            left, right = plain[start : gap.start()], plain[gap.end() : end]
            is_between = (
                left.strip(_BLANK)
                and right
                and left.rstrip(_BLANK)[-1] not in f"{RELATIONS}+-*/·"
                and right[0] not in f"{RELATIONS}+*/·"
                and right[:2] != "- "
            )
            if is_between and gap.start() in outside and has_relation(left) and has_relation(right):
                yield offset + start, offset + gap.start()
                start = gap.end()
        yield offset + start, offset + end


def _trimmed(plain: str, start: int, end: int) -> tuple[int, int]:
    """Without blanks, and without the brackets of the prose around it."""
    while start < end:
        piece = plain[start:end]
        excess = sum(map(piece.count, _OPENERS)) - sum(map(piece.count, _CLOSERS))
        prose_before, prose_after = _PROSE in plain[:start], _PROSE in plain[end:]
        if (
            piece[0] in _BLANK
            or (piece[0] in _CLOSERS and prose_before)
            or (excess > 0 and piece[0] in "({" and prose_after)
        ):
            start += 1
        elif (
            piece[-1] in _BLANK
            or (piece[-1] in "([{" and prose_after)
            or (excess < 0 and piece[-1] in ")}" and prose_before)
        ):
            end -= 1
        else:
            break
    return start, end


def _described(plain: str, words: str, first: int, last: int) -> Statement:
    before, after = plain[:first].rstrip(" "), plain[last:].lstrip(" ")
    sentence_start = max(plain.rfind(". ", 0, first), 0)
    sentence = words[sentence_start:].partition(". ")[0][: (plain.find(". ", last) + 1 or len(plain)) - sentence_start]
    touching = [words[:first].split()[-4:]] * before.endswith(_PROSE) + [words[last:].split()[:2]] * after.startswith(
        _PROSE
    )
    is_cut = any(OPERATOR_WORDS.search(" ".join(near)) for near in touching)
    is_cut |= bool(re.match(rf"[{EDGE}:,;!] *[^{_PROSE}{EDGE}=;.][^{_PROSE}=]*$", after.rstrip(f"{_BLANK}{EDGE}.;")))
    is_alone = _PROSE not in plain and not has_relation(before + " ; " + after) and not after.startswith(":")
    hedged, defining = bool(HEDGES.search(sentence)) or is_cut, bool(DEFINING.search(sentence))
    return Statement(first, last, hedged, defining, before.endswith(_PROSE), is_alone)
