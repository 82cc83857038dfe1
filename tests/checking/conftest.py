from functools import cache

import pytest

import symreg


@cache
def _posed(heading):
    model, _, rest = heading.partition(" | ")
    settings = dict(entry.split("=", 1) for entry in rest.split())
    data = {name: list(map(float, settings.pop(name).split(","))) for name in "xy" if name in settings}
    asks = settings.pop("asks", "").replace("_", " ")
    return symreg.derive(model, **settings), {"asks": asks or None, "data": data or None}


@pytest.fixture
def posed():
    """The derivation and the options that a heading such as `y = b*x | loss=mse asks=b` stands for."""
    return _posed
