"""Breaks displayed formulas into rows that fit: at relations, then at terms, then inside brackets and fractions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symreg.algebra.written import Chain
from symreg.notation.printing.boxes import Box, Face, row
from symreg.notation.printing.layout import Layout, statements

ROW_GAP = 0.3
# As shares of the room.
INDENT = 0.05
_WIDEST_LEFT_SIDE, _WIDEST_UNBROKEN, _SHORT_MEMBER = 0.3, 0.93, 0.08
_COST_OF_A_ROW, _COST_OF_A_BRACKET = 10, 6


@dataclass(frozen=True)
class Row:
    """The rows of one display are aligned between `left` and `right`. `indent` counts steps of `INDENT`."""

    left: Box | None
    right: Box | None
    indent: int = 0
    number: str | None = None

    @property
    def height(self) -> float:
        return max(box.height for box in (self.left, self.right) if box)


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
        whole = layout.line(chain)
        if whole.width <= room:
            return (Row(None, whole, number=chain.number),)
        parts = displays(statements(chain), face)
        if len(parts) == 1:
            return parts[0]
        return tuple(_flush_left(each) for part in parts for each in part)
    first, *others = layout.members(chain)
    if first.width + sum(box.width for box in others) <= room:
        rows = [Row(first, row(*others) if others else None)]
    elif others and first.width <= _WIDEST_LEFT_SIDE * room and (rows := _rows(others, room - first.width, 0, room)):
        rows[0] = replace(rows[0], left=first)
    else:
        rows = _rows([first, *others], room, 1, room, strict=False)
    return (*rows[:-1], replace(rows[-1], number=chain.number))


def _flush_left(each: Row) -> Row:
    return replace(each, left=None, right=row(*filter(None, (each.left, each.right))))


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
    return [replace(row(*run), cost=run[0].cost) for run in runs]


def _pieces(box: Box, widest: float, depth: int) -> Iterator[Box]:
    if box.width <= widest or not box.parts:
        yield box if box.cost is None else replace(box, cost=box.cost + _COST_OF_A_BRACKET * depth)
        return
    is_bracket = box.depth > max(part.depth for part in box.parts)
    # What clings to a part, such as a sign or a bracket, must fit on its row too.
    for part in box.parts:
        yield from _pieces(part, 0.9 * widest if is_bracket else widest, depth + is_bracket)
