"""Many documents at once, with a progress bar."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Protocol, TypeVar

from symreg.classroom.entries import suggestion
from symreg.documents.model import Document
from symreg.documents.saving import FORMATS, files
from symreg.errors import ExportError

Item = TypeVar("Item")


class Track(Protocol):
    """Passes items on, and shows how many have gone by."""

    def __call__(self, items: Iterable[Item], total: int, label: str, /) -> Iterable[Item]: ...


def suffix_of(format: str) -> str:
    known = [suffix[1:] for suffix in FORMATS]
    if (name := format.lower().lstrip(".")) not in known:
        raise ExportError(f'There is no format "{format}". {suggestion(name, known)}')
    return f".{name}"


def rendered(documents: Mapping[Path, Callable[[], Document]], track: Track) -> dict[Path, bytes]:
    """Nothing is written yet, so a failure or an interruption here costs no earlier output."""
    contents: dict[Path, bytes] = {}
    for path, document in track(documents.items(), len(documents), "Writing"):
        contents |= files(document(), path)
    return contents
