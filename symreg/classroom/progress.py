"""The progress bar of both commands."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    """Passes items on, and shows how many have gone by."""
    return track(items, label, total, console=Console(stderr=True))
