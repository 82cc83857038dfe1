"""Sheets and grades for whole classes, as whole processes. No other tool does this job."""

import csv
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.harness import Case, command

_QUESTIONS = [
    ("dSSE/db1", "formula"),
    ("b1", "formula"),
    ("b1", "number"),
    ("b0", "number"),
    ("SSE", "number"),
    ("b1", "work"),
]
_RESIDUALS = [
    "y - b0 - b1*x",
    "y_i - (b_0 + b_1 x_i)",
    "y - yhat",
    "e",
    "y - b1*x - b0",
    "y - b0 + b1*x",
    "b0 + b1*x - y",
]
_SLOPES = [
    "Sxy/Sxx",
    "r*s_y/s_x",
    "sum(x*y)/sum(x^2)",
    "(n*sum(x*y) - sum(x)*sum(y))/(n*sum(x^2) - sum(x)^2)",
    "Sxx/Sxy",
]


def _responses(numbers: list[str], random: Random) -> list[str]:
    """About a third are wrong, and nearly every derivation differs from all the others."""

    def derivative(factor: str) -> str:
        return f"{random.choice(['-2*', '-2 ', '(-2)*', '2*'])}sum({factor}({random.choice(_RESIDUALS)}))"

    work = [
        f"SSE = sum(({random.choice(_RESIDUALS)})^2)",
        f"dSSE/db0 = {derivative('')} = 0",
        f"dSSE/db1 = {derivative('x*')} = 0",
        f"sum(y) = {random.choice(['n*', 'n ', ''])}b0 + b1*sum(x)",
        "sum(x*y) = b0*sum(x) + b1*sum(x^2)",
        f"b1 = {random.choice(_SLOPES)}",
    ]
    typed = [random.choice([value, value, f"{float(value) * random.uniform(0.5, 2):.2f}"]) for value in numbers]
    return [derivative("x*"), random.choice(_SLOPES), *typed, "\n".join(work)]


def cases() -> Iterator[Case]:
    for size in (5, 500, 5000):
        with TemporaryDirectory() as name:
            folder, random = Path(name), Random(0)
            source, roster, responses = folder / "homework.toml", folder / "roster.csv", folder / "responses.csv"
            questions = (
                f'[[question]]\nid = "q{k}"\nasks = "{a}"\nkind = "{b}"\n' for k, (a, b) in enumerate(_QUESTIONS)
            )
            source.write_text('model = "y = b0 + b1*x"\n' + "".join(questions))
            roster.write_text("student\n" + "\n".join(f"{k:05}" for k in range(size)))
            sheets = command("worksheet", source, "--roster", roster, "-o", folder, "--force")
            yield Case(f"worksheet, {size} students", sheets, rounds=1)
            if not (folder / "teacher").exists():
                sheets()
            _, *right = csv.reader((folder / "teacher" / "answers.csv").read_text(encoding="utf-8-sig").splitlines())
            with responses.open("w", newline="") as file:
                rows = ([student, *_responses(numbers, random)] for student, *numbers in right)
                csv.writer(file).writerows([["student", *(f"q{k}" for k in range(len(_QUESTIONS)))], *rows])
            yield Case(
                f"grade, {size} students × 6 answers", command("grade", source, responses, "-o", folder), rounds=1
            )
