"""Breaks displayed formulas into rows that fit: at relations, then at terms, then inside brackets and fractions."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symreg.algebra.written import Chain
from symreg.messages import Text
from symreg.notation.printing.boxes import AT_TERM, Box, Face, breakable, column_blocks, row
from symreg.notation.printing.layout import Layout, statements

ROW_GAP = 0.3
# As shares of the room.
INDENT = 0.05
_WIDEST_LEFT_SIDE, _WIDEST_UNBROKEN, _SHORT_MEMBER, _NARROWEST_NOTE = 0.3, 0.93, 0.08, 0.3
_COST_OF_A_ROW, _COST_OF_A_BRACKET = 10, 6


@dataclass(frozen=True)
class Row:
    """The rows of one display are aligned before `right` and before `note`. `indent` counts steps of `INDENT`."""

    left: Box | None
    right: Box | None
    indent: int = 0
    number: str | None = None
    note: Box | None = None

    @property
    def height(self) -> float:
        return max(box.height for box in (self.left, self.right, self.note) if box)


Display = tuple[Row, ...]


def displays(chains: Sequence[Chain], face: Face) -> list[Display]:
    """Neighbouring chains share one alignment for as long as they fit and look alike."""
    found: list[Display] = []
    for chain in chains:
        rows = broken(chain, face)
        if found and _go_together(found[-1], rows, face.room):
            found[-1] += rows
        else:
            found.append(rows)
    return found


def in_parts(display: Display, tallest: float) -> list[Display]:
    """Cut between rows, for formats that cannot turn the page within a display."""
    parts: list[Display] = []
    for each in display:
        if parts and sum(other.height + ROW_GAP for other in parts[-1]) + each.height <= tallest:
            parts[-1] += (each,)
        else:
            parts.append((each,))
    return parts


def _go_together(above: Display, below: Display, room: float) -> bool:
    rows = (*above, *below)
    if not all(part[0].left and part[0].right for part in (above, below)):
        return False
    left = max(each.left.width for each in rows if each.left)
    right = max(each.right.width + each.indent * INDENT * room for each in rows if each.right)
    return left + right <= room


def broken(chain: Chain, face: Face) -> Display:
    """One chain. Its number goes on the last row."""
    layout, room = Layout(face), face.room
    if "," in chain.signs:
        return _side_by_side(statements(chain), layout)
    first, *others = layout.members(chain)
    if first.width + sum(box.width for box in others) <= room:
        rows = [Row(first, row(*others) if others else None)]
    elif others and first.width <= _WIDEST_LEFT_SIDE * room and (rows := _rows(others, room - first.width, 0, room)):
        rows[0] = replace(rows[0], left=first)
    else:
        rows = _rows([first, *others], room, 1, room, strict=False)
    return (*rows[:-1], replace(rows[-1], number=chain.number))


def argued(chain: Chain, reasons: Sequence[Text], face: Face) -> Display:
    """A member to a row, each with its reason: in a column of their own if there is room, and otherwise below."""
    face = replace(face, terse=True)
    first, *others = Layout(face).members(chain)
    room, step = face.room, INDENT * face.room
    beside = first.width <= _WIDEST_LEFT_SIDE * room and bool(others)
    width, indent = (room - first.width, 0) if beside else (room - step, 1)
    parts = [
        [replace(each, indent=each.indent + indent) for each in _rows([member], width, 0, room, strict=False)]
        for member in others
    ]
    rows = [] if beside else _rows([first], room, 0, room, strict=False)
    used = max(
        (each.right.width + each.indent * step for each in itertools.chain(rows, *parts) if each.right), default=0
    )
    spare = width - used - 2 * step
    sentences = [_sentence(reason, face) for reason in reasons]
    in_a_column = spare >= min(_NARROWEST_NOTE * room, max((box.width for box in sentences), default=0))
    for part, sentence in zip(parts, sentences, strict=True):
        if in_a_column:
            pairs = itertools.zip_longest(part, _wrapped(sentence, spare, spare))
            rows += [replace(each or Row(None, None), note=note) for each, note in pairs]
        else:
            rows += [
                *part,
                *(Row(None, box, indent + 2) for box in _wrapped(sentence, width - 2 * step, width - 2 * step)),
            ]
    if beside:
        rows[0] = replace(rows[0], left=first)
    return (*rows[:-1], replace(rows[-1], number=chain.number))


def _sentence(text: Text, face: Face) -> Box:
    spans = (word for span in text.spans for word in (re.split("(?<= )", span) if isinstance(span, str) else [span]))
    boxes = [face.sign("")]
    for before, span in itertools.pairwise(("", *filter(None, spans))):
        boxes.append(breakable(face.prose(span), AT_TERM) if str(before).endswith(" ") else face.prose(span))
    return row(*boxes)


def _side_by_side(chains: Sequence[Chain], layout: Layout) -> Display:
    boxes, room = [layout.line(chain) for chain in chains], layout.face.room
    if max(box.width for box in boxes) > room:
        rows = (each for chain in chains for each in broken(chain, layout.face))
        return tuple(replace(each, left=None, right=row(*filter(None, (each.left, each.right)))) for each in rows)
    comma = layout.face.sign(",  ").width
    runs = column_blocks([box.width + comma for box in boxes], room + comma)
    return tuple(Row(None, layout.side_by_side([boxes[k] for k in run]), 0, chains[run[-1]].number) for run in runs)


def _rows(members: Sequence[Box], width: float, indent: int, room: float, strict: bool = True) -> list[Row]:
    """Each member starts a row, but for a short one such as `= 0`. If `strict`, there are none unless all fit."""
    step = INDENT * room
    rows: list[Row] = []
    for member in members:
        last = rows[-1] if rows else None
        is_short = member.width <= _SHORT_MEMBER * room or (last is not None and last.indent > indent)
        if last and last.right and is_short and last.indent * step + last.right.width + member.width <= width:
            rows[-1] = replace(last, right=row(last.right, member))
            continue
        start = indent if rows else 0
        head, *tail = _wrapped(member, width - start * step, width - (indent + 1) * step)
        rows += [Row(None, head, start), *(Row(None, box, indent + 1) for box in tail)]
    overflows = any(each.right and each.right.width + each.indent * step > width for each in rows)
    return [] if strict and overflows else rows


def _wrapped(box: Box, first_width: float, width: float) -> list[Box]:
    """The cheapest way to break a box: few rows, of even length, at the outermost terms."""
    if box.width <= first_width:
        return [box]
    words = _words(box, _WIDEST_UNBROKEN * width)
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(words) + 1):
        used = 0.0
        choices: list[tuple[float, int]] = []
        for start in range(end - 1, -1, -1):
            used += words[start].width
            spare = 1 - used / (width if start else first_width)
            if spare < 0 and choices:
                break
            choices.append((best[start][0] + _COST_OF_A_ROW + (words[start].cost or 0) + 2 * spare**2, start))
        best.append(min(choices))
    rows, end = [], len(words)
    while end:
        start = best[end][1]
        rows.append(row(*words[start:end]))
        end = start
    return rows[::-1]


def _words(box: Box, widest: float) -> list[Box]:
    """The runs between the places where a line may break, each with the cost of breaking before it."""
    runs: list[list[Box]] = []
    for piece in _pieces(box, widest, 0):
        if piece.cost is None and runs:
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return [row(*run)._replace(cost=run[0].cost) for run in runs]


def _pieces(box: Box, widest: float, depth: int) -> Iterator[Box]:
    if box.width <= widest or not box.parts:
        yield box if box.cost is None else box._replace(cost=box.cost + _COST_OF_A_BRACKET * depth)
        return
    is_bracket = box.depth > max(part.depth for part in box.parts)
    # What clings to a part, such as a sign or a bracket, must fit on its row too.
    for part in box.parts:
        yield from _pieces(part, 0.9 * widest if is_bracket else widest, depth + is_bracket)
