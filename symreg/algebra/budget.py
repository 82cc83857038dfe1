"""A budget of work. It counts steps and not seconds, so a verdict never depends on the machine or its load.

A unit is about a microsecond of a slow machine's time.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, wraps
from math import inf
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

ONE_CALL = 7_000_000
"""What a call of `check` or `prove` may spend."""


class Exhausted(Exception):
    """The budget is spent. Unlike `OutOfReach` it is no fact about the question, so nothing may cache it as one."""


@dataclass
class Account:
    allowed: float
    spent: int = 0


_ACCOUNT: ContextVar[Account | None] = ContextVar("account", default=None)


def spend(units: int) -> None:
    if (account := _ACCOUNT.get()) is not None:
        account.spent += units
        if account.spent > account.allowed:
            raise Exhausted


@contextmanager
def budget(units: float = ONE_CALL, apart: bool = False) -> Iterator[Account]:
    """Inside another budget, it allows no more than that has left, and is charged to it.

    Work that is done once for a problem and then kept is set `apart`, so that the first call pays no more than others.
    """
    outer = None if apart else _ACCOUNT.get()
    account = Account(units if outer is None else min(units, outer.allowed - outer.spent))
    token = _ACCOUNT.set(account)
    try:
        yield account
    finally:
        _ACCOUNT.reset(token)
        if outer is not None:
            outer.spent += account.spent


def charged_cache(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, but a result costs as much each time as it did at first: what was asked before is no help."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(maxsize=size)
        def slot(*_: Hashable) -> list[tuple[T, int]]:
            return []

        @wraps(function)
        def cached(*arguments: P.args, **named: P.kwargs) -> T:
            if found := slot(arguments, tuple(named.items())):
                spend(found[0][1])
                return found[0][0]
            with budget(inf) as account:
                result = function(*arguments, **named)
                spend(0)  # a search that gave up for want of the caller's budget has no result to keep
            found.append((result, account.spent))
            return result

        vars(cached)["cache_clear"] = slot.cache_clear
        return cached

    return decorate
