from typer.testing import CliRunner

from symreg.cli import app


def run(*arguments):
    return CliRunner().invoke(app, ["prove", *arguments])


def test_a_proof_is_printed_or_saved(tmp_path):
    assert "add and subtract" in run("SST = SSR + SSE").output
    assert run("SST = SSR + SSE", "-o", str(tmp_path / "proof.md")).exit_code == 0
    assert "add and subtract" in (tmp_path / "proof.md").read_text(encoding="utf-8")


def test_find_works_the_answer_out():
    assert "σ²/(Σxᵢ²)" in run("--find", "Var(b)", "--model", "y = b*x").output


def test_a_false_claim_ends_with_status_1_and_no_file(tmp_path):
    done = run("sum(e) = 0", "--model", "y = b*x", "-o", str(tmp_path / "proof.md"))
    assert done.exit_code == 1 and "needs an intercept" in done.output
    assert not list(tmp_path.iterdir())
