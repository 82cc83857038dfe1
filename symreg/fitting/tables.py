"""A file as a table: where its header is, which rows are data, and what numbers its cells hold."""

import io
import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from symreg.errors import DataError
from symreg.fitting import numerals
from symreg.fitting.columns import SHORT, WHOLE, Column, column_of_cells, number_in, number_of, place
from symreg.fitting.files import HEAD_ROWS, Cell, Delimited, Row, is_workbook, read_delimited, read_sheets
from symreg.fitting.matching import matches

_SUMMARY = re.compile(
    r"((grand|sub) ?)?totals?|sums?|means?|averages?|avg\.?|[Σ∑]|summe|gesamt|합계?|총 ?합계?|[총소]?계|평균",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DataFile:
    """A file with what it leaves open: its decimal mark, "." or ",", and the sheet to read."""

    path: str | PathLike[str]
    decimal: str | None = None
    sheet: str | None = None


class FileTable:
    """`wanted` are the labels that will be asked for, by which the header is told from a title above it."""

    def __init__(self, file: DataFile, wanted: Sequence[str]) -> None:
        if file.decimal not in (None, ".", ","):
            raise DataError(f'The decimal mark is "." or ",", not "{file.decimal}".')
        path = Path(file.path)
        self.name, self.decimal = path.name, file.decimal
        self.left_out: list[int] = []
        self._text: Delimited | None = None
        if is_workbook(path):
            self._sheet = _choose_sheet(path, file.sheet, wanted)
        else:
            self._text = read_delimited(path)
        self._head = self._text.rows(HEAD_ROWS) if self._text else self._sheet[:HEAD_ROWS]
        self._start, self.labels = _find_header(self._head, wanted)
        if not self.labels:
            raise DataError(
                f"{self.name} holds no table of numbers in its first {HEAD_ROWS} rows. It needs a row of names, and "
                "under it a row for each point."
            )

    def numeric(self) -> list[int]:
        """The positions of the columns that mostly hold numbers, but for the unnamed index that pandas writes."""
        rows = [row for row in self._head[self._start :] if any(map(_is_number, row))]
        named = [k for k, label in enumerate(self.labels) if label or not any(self.labels)]
        filled = {k: [row[k] for row in rows if k < len(row) and not _is_missing(row[k])] for k in named}
        return [k for k, cells in filled.items() if 2 * sum(map(_is_number, cells)) > len(cells)]

    def columns(self, positions: Sequence[int]) -> list[Column]:
        return self._loaded(positions) or [self._column(position) for position in positions]

    def _label(self, position: int) -> str:
        return self.labels[position] or str(position + 1)

    def _loaded(self, positions: Sequence[int]) -> list[Column] | None:
        """A long text file of plain numbers is read by numpy. At any doubt, it is read cell by cell instead."""
        if self._text is None or self._text.text.count("\n") <= SHORT + HEAD_ROWS:
            return None
        shown = [self._marks_shown(self._head[self._start :], position) for position in positions]
        marks = {self.decimal} if self.decimal else set().union(*shown)
        separator, body = self._text.separator, self._text.text.split("\n", self._start)[-1].rstrip()
        if not marks and ("." not in body or separator != ";"):
            marks = {"."}
        if marks == {","} and separator != ",":
            body = body.replace(".", "_").replace(",", ".")
        elif marks != {"."}:
            return None
        fields = [(f"f{k}", "f8" if k in positions else "U12") for k in range(len(self.labels))]
        try:
            with warnings.catch_warnings(action="ignore"):
                table = np.loadtxt(io.StringIO(body), fields, None, separator.strip(" ") or None, quotechar='"')
        except ValueError:
            return None
        loaded = [np.ascontiguousarray(table[f"f{position}"]) for position in positions]
        plain = table.size == body.count("\n") + 1 and all((np.abs(values) < WHOLE).all() for values in loaded)
        texts = (text for name, kind in fields if kind != "f8" for text in set(table[name].tolist()))
        if not plain or any(map(_is_remark, texts)):
            return None
        rows = np.arange(self._start + 1, self._start + 1 + table.size)
        return [Column(self._label(k), v, None, self.name, rows) for k, v in zip(positions, loaded, strict=True)]

    @cached_property
    def _body(self) -> dict[int, Row]:
        """The rows of data, by their numbers in the file."""
        rows = self._text.rows() if self._text else self._sheet
        header = rows[self._start - 1] if any(self.labels) else None
        body = {k: row for k, row in enumerate(rows[self._start :], self._start + 1) if row != header and _filled(row)}
        width = len(self.labels)
        for number in list(reversed(body)):  # notes under the table
            if width == 1 or _filled(body[number]) > 1 or not _is_note(body[number]):
                break
            del body[number]
            self.left_out.append(number)
        for number, row in list(body.items()):
            if _is_comment(row) or any(map(_is_summary, row)):
                del body[number]
                self.left_out.append(number)
            elif len(row) != width:
                self._check_width(number, row)
        self._keep_categories(rows, body)
        self.left_out.sort()
        return body

    def _keep_categories(self, rows: list[Row], body: dict[int, Row]) -> None:
        """A word like "average" above further data may as well be a category or a name, so nothing is assumed."""
        last = max(body, default=0)
        for number in self.left_out:
            word = next(filter(_is_summary, rows[number - 1]), None)
            if word is not None and number < last:
                self._check_width(number, rows[number - 1])
                if re.search("total|합계|소계", str(word), re.IGNORECASE):
                    raise DataError(
                        f'{self.name}, row {number}: "{word}" looks like a total among the data. Delete the row, or '
                        "rename the cell if the row is a point."
                    )
                body[number] = rows[number - 1]
        self.left_out = [number for number in self.left_out if number not in body]

    def _check_width(self, number: int, row: Row) -> None:
        width = len(self.labels)
        if self._text and (_filled(row[width:]) or (len(row) < width and self._text.separator == " ")):
            raise DataError(
                f"{self.name}, row {number} has {len(row)} cells, but the table has {width} "
                f"{'column' if width == 1 else 'columns'}, so it is unclear which is which. If a number or a text "
                "holds the separator, as in 1,5 or 1,234, put it in quotation marks or save the file as .xlsx."
            )

    def _column(self, position: int) -> Column:
        label, numbers = self._label(position), sorted(self._body)
        rows = [self._body[number] for number in numbers]
        cells = [row[position] if position < len(row) else "" for row in rows]

        def where(k: int) -> str:
            return place(label, numbers[k], self.name)

        mark = self.decimal or self._decimal_mark(rows, position, numbers)
        long = len(cells) > SHORT

        def value(k: int, cell: Cell) -> object:
            if not isinstance(cell, str):
                return cell
            text = cell if mark == "." and numerals.PLAIN.fullmatch(cell) else numerals.numeral(cell, mark)
            if text is not None:
                return rough if long and abs(rough := float(text)) < WHOLE else number_in(text, where, k)
            if numerals.is_numeral(cell):
                raise DataError(
                    f'{where(k)}: "{cell}" is not a number when the decimal mark is "{mark}". Write all numbers of '
                    "the column in one way."
                )
            return math.nan if numerals.is_missing(cell) else number_of(cell, where, k)

        column = column_of_cells(label, [value(k, cell) for k, cell in enumerate(cells)], where)
        return Column(label, column.values, column.given, self.name, np.array(numbers, np.intp))

    def _decimal_mark(self, rows: list[Row], position: int, numbers: list[int]) -> str:
        """The mark that the column shows, or else the one that the other columns agree on."""
        if own := self._marks_shown(rows, position):
            return next(iter(own))
        others = {mark for k in range(len(self.labels)) for mark in self._marks_shown(rows[:SHORT], k)}
        separator = self._text.separator if self._text else ""
        if len(others) == 1 and not (separator == "," and others == {","}):
            return others.pop()
        for number, row in zip(numbers, rows, strict=True):
            cell = row[position] if position < len(row) else ""
            doubtful = isinstance(cell, str) and ("," in cell or ("." in cell and (separator == ";" or "," in others)))
            if doubtful and numerals.is_ambiguous(str(cell)):
                raise DataError(
                    f'{place(self._label(position), number, self.name)}: "{cell}" is ambiguous: it may be '
                    f"{numerals.numeral(str(cell), '.')} or {numerals.numeral(str(cell), ',')}. Say which is the "
                    'decimal mark: --decimal "," or --decimal "." in a command, symreg.DataFile(path, decimal=",") in '
                    "Python."
                )
        return "."

    @staticmethod
    def _marks_shown(rows: list[Row], position: int) -> dict[str, str]:
        cells = (row[position] for row in rows if position < len(row))
        return numerals.marks_shown(cell for cell in cells if isinstance(cell, str))


def _choose_sheet(path: Path, name: str | None, wanted: Sequence[str]) -> list[Row]:
    sheets = read_sheets(path, name)
    headers = {title: _find_header(rows[:HEAD_ROWS], wanted)[1] for title, rows in sheets.items()}
    tables = [title for title, labels in headers.items() if len(labels) >= min(len(wanted), 2)]
    fitting = [title for title in tables if len(matches(wanted, headers[title])) == len(set(wanted))] or tables
    if len(fitting) > 1:
        raise DataError(
            f'{path.name} has data on several sheets: {", ".join(fitting)}. Choose one: --sheet "{fitting[0]}" in a '
            f'command, symreg.DataFile(path, sheet="{fitting[0]}") in Python.'
        )
    return sheets[fitting[0]] if fitting else next(iter(sheets.values()), [])


def _find_header(head: list[Row], wanted: Sequence[str]) -> tuple[int, list[str]]:
    """The number of rows above the data, and the columns' labels, which are empty in a file with no header."""
    for index, row in enumerate(head):
        labels = _labels(row)
        if wanted and not all(map(_is_number, wanted)) and len(matches(wanted, labels)) == len(set(wanted)):
            return index + 1, labels
    counts = [0 if _is_comment(row) else sum(map(_is_number, row)) for row in head]
    usual = max(filter(None, counts), key=lambda count: (counts.count(count), count), default=0)
    if not usual:
        index = max(range(len(head)), key=lambda k: _filled(head[k]), default=0)
        return index + 1, _labels(head[index]) if head and _filled(head[index]) > 1 else []
    first = next(index for index, count in enumerate(counts) if count >= min(usual, 2))
    while first and counts[first - 1] and any(map(_is_missing, head[first - 1])):
        first -= 1  # a point with a missing value
    for index in reversed(range(first)):
        names = [cell for cell in head[index] if not _is_missing(cell) and not _is_number(cell)]
        if len(names) >= min(usual, 2):
            return index + 1, _labels(head[index])
    stray = any(counts[index] and _filled(head[index]) >= usual for index in range(first))
    return 0 if stray else first, [""] * len(head[first])


def _labels(row: Row) -> list[str]:
    labels = [" ".join((f"{cell:g}" if isinstance(cell, float) else str(cell)).split()) for cell in row]
    if labels and labels[0].startswith("# "):
        labels[0] = labels[0][2:]  # as numpy.savetxt writes it
    return labels


def _filled(row: Row) -> int:
    return sum(1 for cell in row if not isinstance(cell, str) or cell.strip(" \t\u00a0\x1a"))


def _is_number(cell: Cell) -> bool:
    return numerals.is_numeral(cell) if isinstance(cell, str) else isinstance(cell, int | float)


def _is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and numerals.is_missing(cell)


def _is_summary(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell[-1:].isdigit() and bool(_SUMMARY.fullmatch(cell.strip(" :")))


def _is_comment(row: Row) -> bool:
    return bool(row) and str(row[0]).startswith("#") and (len(row) == 1 or str(row[0]).startswith("# "))


def _is_remark(text: str) -> bool:
    return _is_summary(text) or _is_comment([text, ""])


def _is_note(row: Row) -> bool:
    return not any(_is_number(cell) or not isinstance(cell, str) for cell in row)
