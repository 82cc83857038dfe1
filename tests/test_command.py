import os
import subprocess
import sys

import pytest


def run(*arguments, python=(), **environment):
    command = [sys.executable, *python, "-m", "symreg", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment, check=False)


@pytest.mark.parametrize("code_page", ["cp949", "cp1252"])
def test_redirected_output_is_utf8_whatever_the_code_page(code_page):
    done = run("derive", "--lang", "ko", PYTHONIOENCODING=code_page)
    assert done.returncode == 0
    assert "정규방정식" in done.stdout
    assert "Σ" in done.stdout


def test_help_loads_no_mathematics():
    done = run("--help", python=["-X", "importtime"])
    assert "derive" in done.stdout
    assert not any(name in done.stderr for name in ("sympy", "matplotlib", "numpy"))


def test_bad_input_is_a_message_and_status_2():
    done = run("derive", "y = a + b*(x")
    assert done.returncode == 2
    assert "^" in done.stderr
    assert "Traceback" not in done.stderr


def test_options_reach_derive(tmp_path):
    run("derive", "V = R*I", "--params", "R", "--weights", "w", "--notation", "Q=SSE", "-o", tmp_path / "ohm.md")
    assert r"\frac{\partial Q}{\partial R}" in (tmp_path / "ohm.md").read_text("utf-8")
