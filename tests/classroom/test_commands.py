import csv
import subprocess
import sys
from functools import partial
from pathlib import Path

from symreg.classroom.workers import results

EXAMPLE = Path(__file__).parents[2] / "examples" / "homework"


def symreg(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "symreg", *arguments], cwd=EXAMPLE, capture_output=True, encoding="utf-8"
    )


def test_the_example_from_sheets_to_grades(tmp_path):
    assert symreg("worksheet", "assignment.toml", "--roster", "roster.csv", "-o", tmp_path).returncode == 0
    assert len(list((tmp_path / "students").glob("*.md"))) == 5
    done = symreg("grade", "assignment.toml", "responses.csv", "--key", "key.json", "-o", tmp_path)
    assert done.returncode == 0 and "Marking" in done.stderr and "00127" in done.stdout
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as file:
        totals = {row["student"]: row["total"] for row in csv.DictReader(file)}
    assert totals == {"00123": "16", "00124": "", "00125": "8", "00126": ""}
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "image/png;base64,iVBOR" in report and "| sign-flipped | 3 |" in report


def test_numbers_without_a_key_are_bad_input(tmp_path):
    done = symreg("grade", "assignment.toml", "responses.csv", "-o", tmp_path)
    assert done.returncode == 2 and "--key" in done.stderr and "Traceback" not in done.stderr


def test_a_job_that_hangs_costs_only_itself():
    sleeper = partial(partial, subprocess.call)
    quick, endless = [sys.executable, "-c", "pass"], [sys.executable, "-c", "import time; time.sleep(4)"]
    assert list(results(sleeper, [quick, endless, quick], seconds=2)) == [0, None, 0]
