"""The entries of a TOML table, each taken by name and checked as it is taken."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from math import isfinite
from typing import Any, NoReturn

from symreg.classroom.spreadsheets import text_of
from symreg.errors import AssignmentError


def suggestion(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, 1)
    return f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(known)}."


@dataclass(frozen=True)
class Entries:
    """`where` names the table in messages."""

    where: str
    found: Mapping[str, Any]

    def refuse(self, reason: str) -> NoReturn:
        raise AssignmentError(f"{self.where}: {reason}")

    def allow(self, known: Collection[str]) -> None:
        for key in self.found:
            if key not in known:
                self.refuse(f'there is no key "{key}". {suggestion(key, known)}')

    def wrong(self, key: str, wanted: str) -> NoReturn:
        self.refuse(f"`{key}` must be {wanted}, not {str(self.found[key])[:60]!r}.")

    def text(self, key: str, default: str = "") -> str:
        value = self.found.get(key, default)
        if isinstance(value, bool) or not isinstance(value, str | int):
            self.wrong(key, "text in quotation marks")
        return text_of(value)

    def choice(self, key: str, known: Collection[str], default: str) -> str:
        value = self.text(key, default).lower()
        if value not in known:
            self.refuse(f'`{key}` cannot be "{value}". {suggestion(value, known)}')
        return value

    def number(self, key: str, default: float = 0, least: float = -1e12, most: float = 1e12) -> Fraction:
        value = self.found.get(key, default)
        if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value.strip()):
            value = float(value)
        if isinstance(value, bool) or not isinstance(value, int | float) or not isfinite(value):
            self.wrong(key, "a number")
        if not least <= value <= most:
            self.wrong(key, f"from {least:g} to {most:g}")
        return Fraction(str(value))

    def whole(self, key: str, least: int, most: int) -> int | None:
        if key not in self.found:
            return None
        value = self.number(key, least=least, most=most)
        if value.denominator != 1:
            self.wrong(key, "a whole number")
        return int(value)

    def table(self, key: str) -> "Entries":
        value = self.found.get(key, {})
        if not isinstance(value, dict):
            self.wrong(key, f"a table, as in {key} = {{ name = ... }}")
        return Entries(f"{self.where}, {key}", value)

    def numbers(self, key: str) -> dict[str, Fraction]:
        table = self.table(key)
        return {name: table.number(name) for name in table.found}

    def texts(self, key: str) -> dict[str, str]:
        table = self.table(key)
        return {name: table.text(name) for name in table.found}
