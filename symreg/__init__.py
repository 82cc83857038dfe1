"""Teach regression by derivation. Start with `symreg.derive("Y = A*X + B")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symreg.errors import (
    AssignmentError,
    DataError,
    ExportError,
    FitError,
    ModelError,
    NotationError,
    Refuted,
    SymregError,
    Undecided,
)

if TYPE_CHECKING:
    from symreg.api.derivation import Derivation, derive

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "Derivation": "api.derivation",
    "derive": "api.derivation",
}

__all__ = [
    "AssignmentError",
    "DataError",
    "Derivation",
    "ExportError",
    "FitError",
    "ModelError",
    "NotationError",
    "Refuted",
    "SymregError",
    "Undecided",
    "derive",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symreg' has no attribute {name!r}")
    return getattr(import_module(f"symreg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
