"""Lines in many spellings, each with the verdict that a teacher would give."""

import re
from functools import cache
from pathlib import Path

import pytest

import symreg

STATUSES = {"+": "correct", "-": "incorrect", "?": "undecided", "!": "unreadable", "~": "incomplete"}


def cases():
    for line in Path(__file__).with_name("lines.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("="):
            heading = line[2:]
        elif found := re.fullmatch(r"([-+?!~]) (?:\[([a-z1-]+)\] )?(.*)", line):
            yield heading, found[3], STATUSES[found[1]], found[2]


@cache
def checker(heading):
    model, _, rest = heading.partition(" | ")
    settings = dict(entry.split("=") for entry in rest.split())
    data = {name: list(map(float, settings.pop(name).split(","))) for name in "xy" if name in settings}
    asks = settings.pop("asks", "").replace("_", " ")
    derivation = symreg.derive(model, **settings)
    return lambda answer: derivation.check(answer, asks=asks or None, data=data or None)


@pytest.mark.parametrize(("heading", "answer", "status", "mistake"), list(cases()))
def test_a_line_gets_its_verdict(heading, answer, status, mistake):
    verdict = checker(heading)(answer)
    assert verdict.status == status, verdict.hint
    assert verdict.mistake == (mistake or verdict.mistake)
