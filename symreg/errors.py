"""Every error that bad input can cause. A message says where, why and what to try."""

from typing import Any


class SymregError(Exception):
    """The root of all errors caused by input."""


class NotationError(SymregError):
    """Text that cannot be read as mathematics. Shows the spot with a caret."""

    def __init__(self, reason: str, source: str = "", position: int | None = None) -> None:
        super().__init__(reason, source, position)
        self.reason, self.source, self.position = reason, source, position

    def __str__(self) -> str:
        if self.position is None:
            return self.reason
        start = max(0, self.position - 60)
        excerpt = self.source[start : self.position + 40].replace("\n", " ")
        return f"{self.reason}\n    {excerpt}\n    {' ' * (self.position - start)}^"


class ModelError(SymregError):
    """A model, or a setting of `derive`, that makes no regression problem."""


class DataError(SymregError):
    """Data that cannot be read, or that do not determine the model."""


class FitError(SymregError):
    """An iteration that found no optimum."""


class ExportError(SymregError):
    """A document that cannot be written."""


class AssignmentError(SymregError):
    """An assignment, roster, key or set of responses that cannot be used."""


class Refuted(SymregError):
    """A false claim, with data on which its sides differ, and the condition that would make it true if one is known."""

    def __init__(self, message: str, counterexample: Any = None, condition: str | None = None) -> None:
        super().__init__(message)
        self.counterexample, self.condition = counterexample, condition


class Undecided(SymregError):
    """A claim with neither a proof nor a counterexample."""
