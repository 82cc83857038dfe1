from pathlib import Path
from string import Formatter

import pytest

import symreg.messages
from symreg.messages import Math, catalogue, languages, listed, say
from symreg.messages.particles import particle_after

AREAS = sorted({path.stem for path in Path(symreg.messages.__file__).parent.glob("*/*.toml")})


def arguments(sentence):
    return {field for _, field, _, _ in Formatter().parse(sentence) if field}


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize("lang", [lang for lang in languages() if lang != "en"])
def test_each_language_has_the_same_sentences_with_the_same_arguments(lang, area):
    english, other = catalogue("en", area), catalogue(lang, area)
    assert {key: arguments(text) for key, text in other.items()} == {
        key: arguments(text) for key, text in english.items()
    }
    for key, text in other.items():
        assert str(say(f"{area}.{key}", lang, **dict.fromkeys(arguments(text), "x")))


@pytest.mark.parametrize("area", AREAS)
def test_no_korean_particle_is_fixed_after_an_argument(area):
    endings = ("은 ", "는 ", "이 ", "가 ", "을 ", "를 ", "과 ", "와 ", "로 ", "으로 ")
    assert [key for key, text in catalogue("ko", area).items() if any("}" + end in text for end in endings)] == []


@pytest.mark.parametrize(
    ("word", "particle", "fitting"),
    [
        ("x", "을", "를"),
        ("n", "를", "을"),
        ("β₀", "는", "은"),
        ("β₂", "은", "는"),
        ("(7)", "으로", "로"),
        ("(6)", "로", "으로"),
        ("Σxᵢ²", "가", "이"),
        ("y\u0302", "와", "과"),
        ("x\u0304", "과", "와"),
        ("면적", "가", "이"),
        ("키", "이", "가"),
        ("SSE", "이", "가"),
    ],
)
def test_a_particle_fits_the_sound_before_it(word, particle, fitting):
    assert particle_after(word, particle) == fitting


def test_a_list_keeps_formulas_apart_from_text():
    a = Math(r"\alpha", "α")
    assert listed([a, "{b}", "c"], "en").spans == (a, ", ", "{b}", " and ", "c")
    assert str(listed(["m", "c"], "ko")) == "m과 c"
