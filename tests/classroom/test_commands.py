import csv
import subprocess
import sys
import time
from pathlib import Path

from symreg.classroom.inputs.assignment import read_assignment
from symreg.classroom.tasks.homework import Homework
from symreg.classroom.workers import timed_results

EXAMPLE = Path(__file__).parents[2] / "examples" / "homework"


def symreg(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "symreg", *arguments], cwd=EXAMPLE, capture_output=True, encoding="utf-8"
    )


def wait(homework, seconds):
    time.sleep(seconds)
    return seconds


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


def test_a_class_that_takes_several_processes_gets_the_same_sheets(course):
    course.set('asks = "b1"\nkind = "number"')
    few = course.issue(["7", "42"])
    sheet = course.read("students/42.md")
    assert course.issue(map(str, range(100)), force=True).items() >= few.items()
    assert course.read("students/42.md") == sheet


def test_a_job_that_hangs_costs_only_itself(course):
    course.set('asks = "b1"')
    homework = Homework(read_assignment(course.source))
    assert list(timed_results(wait, homework, [0, 60, 0], seconds=1)) == [0, None, 0]
