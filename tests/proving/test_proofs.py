import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from unicodedata import normalize

import pytest
from sympy import Symbol

import symreg
from symreg.algebra.written import plus, times
from symreg.notation.printing import plain
from symreg.proving import workshop as workshop_module
from symreg.proving.laws import Line, Reason
from symreg.proving.passages import Passage
from symreg.proving.shapes import size
from symreg.proving.workshop import Workshop
from symreg.regression.decide import counterexample
from symreg.regression.moments import worked_out
from symreg.regression.reading.claims import read_claim
from symreg.regression.samples import samples

MODELS = {
    "line": {"model": "y = a + b*x"},
    "letters": {"model": "V = k*T + h", "params": "k h"},
    "falling": {"model": "y = a - b*x"},
    "reciprocal": {"model": "1/y = a + b/x"},
    "origin": {"model": "y = b*x"},
    "offset": {"model": "y = c + b*x", "constants": "c"},
    "centred": {"model": "y = a + b*(x - xbar)"},
    "weighted": {"model": "y = a + b*x", "weights": "w"},
    "ridge": {"model": "y = a + b*x", "ridge": "lambda", "loss": "mse"},
    "two": {"model": "y = b0 + b1*x1 + b2*x2"},
    "two-ridge": {"model": "y = b0 + b1*x1 + b2*x2", "ridge": "lambda"},
    "three-ridge": {"model": "y = b0 + b1*x1 + b2*x2 + b3*x3", "ridge": "lambda"},
    "cubic": {"model": "y = a + b*x + c*x^2 + d*x^3"},
    "straightened": {"model": "y = a*exp(b*x)", "straighten": True},
    "curve": {"model": "y = a*exp(b*x)"},
    "logistic": {"model": "y = logistic(a + b*x)"},
    "matrix": {"model": "y = X*beta", "matrix": True},
    "matrix-weighted": {"model": "y = X*beta", "matrix": True, "weights": "w"},
    "matrix-ridge": {"model": "y = X*beta", "matrix": True, "ridge": "lambda"},
}


@cache
def model(name, lang="en"):
    return symreg.derive(**MODELS[name], lang=lang)


def lines_of(proof, section="proof"):
    return [normalize("NFC", plain(step.lines[0].members[1])) for step in proof.steps if step.section == section]


TRUE = {
    "line": [
        "Sxy = sum(x*y) - n*xbar*ybar",
        "b = r*s_y/s_x",
        "b = Sxy/Sxx",
        "sum(e) = 0",
        "sum(yhat*e) = 0",
        "ybar = a + b*xbar",
        "SSE = Syy - Sxy^2/Sxx",
        "R^2 = r^2",
        "b = sum(k_i*y_i)",
        "sum(k_i) = 0",
        "sum(k_i*x_i) = 1",
        "sum(k_i^2) = 1/Sxx",
        "E[a] = a",
        "Var(a) = sigma^2*(1/n + xbar^2/Sxx)",
        "Cov(a, b) = -xbar*sigma^2/Sxx",
        "Cov(ybar, b) = 0",
        "E[SSR] = sigma^2 + b^2*Sxx",
        r"Var(\hat y_0) = \sigma^2 (1/n + (x_0 - \bar x)^2/S_{xx})",
        r"Var(y_0 - \hat y_0) = \sigma^2 (1 + 1/n + (x_0 - \bar x)^2/S_{xx})",
        r"Cov(e_i, e_j) = -\sigma^2 h_{ij}",
        r"\hat b = b + \sum k_i \epsilon_i",
        r"\sum_i \sum_j (x_i - x_j)^2 = 2 n S_{xx}",
        r"Var((y_n - y_1)/(x_n - x_1)) = 2 \sigma^2/(x_n - x_1)^2",
        "SE(b) = s/sqrt(Sxx)",
        "SSR = b^2*Sxx = b*Sxy",
        "0 <= R^2 <= 1",
        "tr(H) = 2",
    ],
    "letters": [r"Var(\hat k) = \sigma^2/S_{TT}"],
    "origin": ["E[SSE] = (n - 1)*sigma^2", "Var(ybar/xbar) = sigma^2/(n*xbar^2)"],
    "falling": ["E[b] = b", "b = -Sxy/Sxx"],
    "reciprocal": ["E[b] = b"],
    "offset": ["E[b] = b"],
    "centred": ["Cov(a, b) = 0"],
    "weighted": ["SST = SSR + SSE", "E[SSE] = (n - 2)*sigma^2"],
    "ridge": ["sum(x*e) = n*lambda*b", "Var(b) <= sigma^2/Sxx"],
    "two": ["Var(b1) = sigma^2/(S_{11}*(1 - r_{12}^2))", r"\sum h_{ii} = 3"],
    "cubic": ["E[SSE] = (n - 4)*sigma^2"],
    "straightened": ["Var(b) = sigma^2/Sxx"],
    "curve": ["sum(e*yhat) = 0"],
    "logistic": ["sum(yhat) = sum(y)", r"\sigma'(z) = \sigma(z)(1 - \sigma(z))"],
    "matrix": [
        "H^T = H",
        r"(y - X\beta)^T (y - X\beta) >= 0",
        "H H = H",
        "H X = X",
        "tr(H) = p",
        r"Var(\hat\beta) = \sigma^2 (X^T X)^{-1}",
        r"Var(e) = \sigma^2 (I - H)",
        r"E[SSE] = (n - p) \sigma^2",
    ],
    "matrix-weighted": [r"Var(\hat\beta) = \sigma^2 (X^T W X)^{-1}"],
    "matrix-ridge": [r"E[\hat\beta] - \beta = -\lambda (X^T X + \lambda I)^{-1} \beta"],
}


@pytest.mark.parametrize(("name", "claim"), [(name, claim) for name, claims in TRUE.items() for claim in claims])
def test_a_true_claim_gets_a_short_proof(name, claim):
    proof = model(name).prove(claim)
    assert proof.explained
    assert 0 < len(lines_of(proof)) <= 10
    assert all(step.text for step in proof.steps)
    assert all(size(member) <= 48 for step in proof.steps for line in step.lines for member in line.members)
    numbers = {line.number for step in proof.steps for line in step.lines}
    cited = (number for step in proof.steps if step.lines for number in re.findall(r"(?<!\w)\((\d+)\)", step.text))
    assert set(cited) <= numbers


def test_the_sums_of_squares_add_up_by_the_normal_equations():
    proof = model("line").prove("SST = SSR + SSE")
    assert lines_of(proof)[1:] == [
        "Σ((ŷᵢ − ȳ) + eᵢ)²",
        "Σ(ŷᵢ − ȳ)² + 2 Σ(ŷᵢ − ȳ)eᵢ + Σeᵢ²",
        "Σ(ŷᵢ − ȳ)² + Σeᵢ²",
        "SSR + SSE",
    ]
    assert "normal_equation" in [step.rule for step in proof.steps]


def test_the_variance_of_the_slope_goes_through_the_weights():
    proof = model("line").prove("Var(b) = sigma^2/Sxx")
    assert lines_of(proof) == ["Var(Σkᵢyᵢ)", "Σkᵢ² Var(yᵢ)", "Σkᵢ²σ²", "σ² Σkᵢ²", "σ²/S_xx"]
    assert [step.rule for step in proof.steps if step.section == "proof"][1] == "uncorrelated"
    assert "uncorrelated" in proof.steps[0].text and "Var(εᵢ) = σ²" in proof.steps[0].text


def test_a_centred_sum_is_multiplied_out_as_in_the_books():
    proof = model("line").prove("Sxy = sum(x*y) - n*xbar*ybar")
    assert [step.rule for step in proof.steps if step.lines] == ["definition", "split", "mean", "algebra"]


def test_a_normal_equation_is_not_its_own_reason():
    rules = [step.rule for step in model("line").prove("sum(x*e) = 0").steps if step.lines]
    assert rules == ["definition", "chain_rule", "optimum"]


def test_a_textbooks_names_are_kept():
    proof = symreg.derive("y = a + b*x", notation={"SSR": "SSE"}).prove("SSR = Syy - b*Sxy")
    assert "SSR = Σeᵢ²" in proof.steps[1].text and "SSE" not in str(proof)


def workshop_for(name, text):
    claim = read_claim(model(name).problem, text)
    sides = claim.chains[0].members
    return Workshop(claim.problem, sides, claim.definitions, at_optimum=True), sides


@pytest.mark.parametrize("name", [name for name in MODELS if name != "curve"])
def test_every_law_holds_on_explicit_data(name):
    workshop, _ = workshop_for(name, "Var(y)" if name.startswith("matrix") else "Cov(e_i, e_j)")
    problem, laws = workshop.problem, workshop.library.laws
    assert len(laws) > 10
    for law in laws:
        claim = worked_out(problem, (law.left, law.right), workshop.glossary.definitions)
        found = counterexample(problem, *claim.explicit, [next(samples(problem))], True, claim.apart)
        assert found is None, f"{plain(law.left)} = {plain(law.right)}"


@pytest.mark.parametrize("claim", ["SST = SSR + SSE", "Var(b) = sigma^2/Sxx"])
def test_each_corrupted_line_is_caught(claim):
    workshop, sides = workshop_for("line", claim)
    passage = workshop.passage(*sides)
    assert workshop.is_sound(passage)
    for place, line in enumerate(passage.lines):
        for wrong in (times(2, line.expr), plus(line.expr, Symbol("t"))):
            lines = [*passage.lines[:place], replace(line, expr=wrong), *passage.lines[place + 1 :]]
            assert not workshop.is_sound(replace(passage, lines=lines))


def test_a_line_that_needs_the_optimum_must_say_so():
    workshop, (left, right) = workshop_for("line", "sum(e) = 0")
    assert not workshop.is_sound(Passage(left, [Line(right, (Reason("algebra"),))]))


def test_a_corrupted_proof_is_never_shown(monkeypatch):
    search = workshop_module.connect

    def careless(*arguments):
        first, *others = search(*arguments)
        return [replace(first, expr=times(2, first.expr)), *others]

    monkeypatch.setattr(workshop_module, "connect", careless)
    proof = model("line").prove("SST = SSR + SSE")
    assert not proof.explained
    assert lines_of(proof) == ["SSR + SSE"]


def test_a_claim_without_a_short_proof_is_said_to_be_verified():
    proof = model("line").prove(r"Var(SSE) = 2 (n - 2) \sigma^4")
    assert not proof.explained
    assert [step.rule for step in proof.steps][-3:] == ["normal", "verified", "verified"]


@pytest.mark.parametrize(
    ("name", "expression", "result"),
    [
        ("line", "Var(b)", "σ²/S_xx"),
        ("line", "Var(a + 3*b)", "σ² (1/n + (3 − x̄)²/S_xx)"),
        ("line", "E[SSE/n]", "(n − 2)σ²/n"),
        ("ridge", "Bias(b)", "−n λ b/(S_xx + n λ)"),
        ("two", "Cov(b1, b2)", "−σ²S₁₂/D"),
        ("matrix", r"Var(\hat y)", "σ²H"),
    ],
)
def test_find_gives_a_tidy_form(name, expression, result):
    proof = model(name).find(expression)
    assert proof.explained
    assert lines_of(proof)[-1] == result


def test_what_find_cannot_explain_it_still_finds():
    proof = symreg.derive("y = a + b*x", ridge="lambda").find("E[SSE]")
    values = {"n": 5, "S_xx": 2, "lambda": 2, "sigma": 2, "b": 3}
    shrunk = 2 / (2 + 2)
    expected = 2**2 * (5 - 2 + shrunk**2) + shrunk**2 * 3**2 * 2
    assert float(proof.result.subs({s: values[s.name] for s in proof.result.free_symbols})) == expected


@pytest.mark.parametrize(
    ("name", "claim", "condition"),
    [
        ("origin", "sum(e) = 0", "needs an intercept"),
        ("matrix", "SST = SSR + SSE", "column of ones"),
        ("weighted", "sum(e) = 0", "Σwᵢeᵢ = 0"),
        ("weighted", "Var(ybar) = sigma^2/n", "without weights"),
        ("ridge", "E[b] = b", "without the ridge penalty"),
        ("line", "b = sum(x*y)/sum(x^2)", "without an intercept"),
        ("line", "Cov(a, b) = 0", "centred"),
        ("line", "E[SSR] = sigma^2", "b = 0"),
        ("two", "Var(b1) = sigma^2/S_{11}", "S₁₂ = 0"),
        ("line", "sum(y*e) = 0", None),
        ("line", "SSR <= SSE", None),
        ("line", "E[s] = sigma", None),
        ("logistic", "sum(yhat*e) = 0", None),
        ("matrix", "H X = I", None),
    ],
)
def test_a_false_claim_is_refuted_with_what_it_lacks(name, claim, condition):
    with pytest.raises(symreg.Refuted) as refuted:
        model(name).prove(claim)
    found = refuted.value.counterexample
    assert found.left != found.right and all(len(column) <= 6 for column in found.data.values())
    assert refuted.value.condition is None if condition is None else condition in refuted.value.condition


def test_a_counterexample_can_be_checked_by_hand():
    with pytest.raises(symreg.Refuted, match=r"In fact, Var\(.*\) = σ²/S_xx") as refuted:
        model("line").prove("Var(b) = sigma^2/sum(x^2)")
    found = refuted.value.counterexample
    x, variance = found.data["x"], found.at["sigma"] ** 2
    assert float(found.left) == pytest.approx(variance / sum((each - sum(x) / len(x)) ** 2 for each in x))
    assert float(found.right) == pytest.approx(variance / sum(each**2 for each in x))


def test_an_example_proves_a_bias():
    assert "example" in [step.rule for step in model("ridge").prove("E[b] != b").steps]


@pytest.mark.parametrize(
    ("name", "claim", "why"), [("logistic", "E[b] = b", "not linear"), ("line", "E[R^2] = 1/(n - 1)", "more than")]
)
def test_what_cannot_be_settled_is_said_to_be_so(name, claim, why):
    with pytest.raises(symreg.Undecided, match=why):
        model(name).prove(claim)


@pytest.mark.parametrize(("method", "text"), [("prove", "Var(b)"), ("prove", 3), ("prove", "b ≈ 2"), ("find", "b = 2")])
def test_the_wrong_kind_of_text_is_refused(method, text):
    with pytest.raises(symreg.NotationError):
        getattr(model("line"), method)(text)


def test_a_students_proof_is_checked_line_by_line():
    work = [
        r"\hat b = \sum k_i y_i",
        r"Var(\hat b) = \sum k_i^2 Var(y_i)",
        r"= \sigma^2 \sum k_i^2",
        r"= \sigma^2 / S_{xx}",
    ]
    assert model("line").check_work("\n".join(work)).first_wrong is None
    work[1] = r"Var(\hat b) = \sum k_i Var(y_i)"
    assert model("line").check_work("\n".join(work)).first_wrong == 2


def test_korean_has_the_same_lines_and_no_english():
    english, korean = (model("weighted", lang).prove("E[SSE] = (n - 2)*sigma^2") for lang in ("en", "ko"))
    assert [step.lines for step in korean.steps] == [step.lines for step in english.steps]
    assert "기댓값의 선형성" in str(korean) and not re.search("[a-z]{4}", str(korean))


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdfinfo")), reason="needs TeX and poppler")
@pytest.mark.parametrize("claim", ["SST = SSR + SSE", "Var(b) = sigma^2/Sxx", "E[SSE] = (n - 2)*sigma^2"])
def test_the_classic_proofs_fit_on_a_page(claim, tmp_path):
    model("line").prove(claim).save(tmp_path / "proof.tex")
    subprocess.run(["pdflatex", "-interaction=batchmode", "proof.tex"], cwd=tmp_path, check=True, capture_output=True)
    facts = subprocess.run(["pdfinfo", "proof.pdf"], cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert re.search(r"Pages:\s+1\n", facts)
