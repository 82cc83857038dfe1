"""Tells the words of a sentence from the names in a formula, in English and Korean."""

import re
from collections.abc import Iterator

from symreg.notation.reading.scanner import LETTER
from symreg.notation.reading.spellings import EDGE, FRACTION
from symreg.notation.reading.tree import Word
from symreg.notation.reading.words import DIFFERENTIALS, SIGN_WORDS, Vocabulary, cut, known

# Words that could be taken apart into a model's letters, or that would otherwise pass for a factor.
_COMMON = frozenset(
    "am an and any are as at be but by can do eq eqn etc for hence i.e ie if in is it let may me my next no now of on or "
    "say see set so that the then thus to up us use we when where with yes".split()
)
# Names that are prose when a formula follows them: "the slope m = ...".
_NOUNS = frozenset(
    "slope intercept loss cost error residual residuals prediction predictions fitted variance covariance "
    "correlation derivative count length average mean trace transpose inverse identity solve odds 기울기 절편".split()
)
_ARTICLES = re.compile(r"(?i)\b(?:the|its|this|each|sample|partial|logistic)\s+$")
_WORD = re.compile(rf"(?<![\w\\.^])(?:{LETTER}|\d)*{LETTER}(?:{LETTER}|\d|'(?:s|t|ll|re|ve)\b)*")
_IN_LIMITS = re.compile(r"(?:Σ|[sS]um|SUM)[ _({]*(?:(?:from )?[ijk] *= *\d +)?$")
_HANGUL = re.compile("[가-힣]+")
_BRACED_SENTENCE = re.compile(r"(?<![_^])(?<![_^]\{)\{[^{}=_^]*\}")

HEDGES = re.compile(
    r"(?i)\b(?:if|when|whenever|suppose|supposing|assum\w+|unless|not|wrong|incorrect|false|case|would|instead|try|"
    r"initial\w*|start\w*|otherwise)\b|만약|만일|[이라다]면|일 ?때|가정|경우|아니|않|틀[린렸]|초기"
)
"""A formula near one of these may be a condition or an example, and not a claim."""

OPERATOR_WORDS = re.compile(
    r"(?i)(?:times|over|divided|plus|minus|squared|respect|wrt|sum of|mean of|average of|곱하|나누)"
)
"""A formula that touches one of these may be only part of what was said."""

DEFINING = re.compile(r"(?i)\b(?:let|defin\w+|denot\w+|writ\w+|put|call|where)\b|정의|라 ?하|[로라] ?[두놓]|여기서")


def prose_in(text: str, vocabulary: Vocabulary) -> Iterator[tuple[int, int]]:
    """The start and end of each word of prose."""
    for found in _HANGUL.finditer(text):
        is_noun = found[0] in _NOUNS and re.match(" +[^ =≈*/+-]", text[found.end() : found.end() + 9])
        if is_noun or not vocabulary.knows(Word(0, found[0])):
            yield found.span()
    words = [found for found in _WORD.finditer(_HANGUL.sub(lambda m: " " * len(m[0]), text))]
    spans = [found.span() for found in words if _is_prose(found, text, vocabulary)]
    yield from spans
    starts = {start for start, _ in spans}
    for found in _BRACED_SENTENCE.finditer(text):
        if _HANGUL.search(found[0]) and not vocabulary.knows(Word(0, found[0].strip("{ }"))):
            yield found.span()
        elif not starts.isdisjoint(range(*found.span())):
            yield found.span()


def _is_prose(found: re.Match[str], text: str, vocabulary: Vocabulary) -> bool:
    word = found[0]
    before, after = text[max(0, found.start() - 30) : found.start()], text[found.end() : found.end() + 30]
    if (
        _IN_LIMITS.search(before)
        and word in ("from", "to")
        or re.search(r"for \w in range\(", before[-8:] + word + after[:12])
    ):
        return False
    if word == "I" and re.match(" [a-z]{2}", after):
        return True
    if (
        len(word) == 1
        or word[0].isdigit()
        or before.rstrip()[-1:] == FRACTION
        or re.search(r"[_^]\{+[\w,]*$", before)
        or after[:1] in ("_", "^")
    ):
        return False
    touches = re.search(r"[=+*/·^-] *\{?$", before) or re.match(r"\}? *[=*/·^]|\} ?\{|\}?[(\[+-]|\}? *[+-] ", after)
    if word.lower() in _COMMON and not vocabulary.knows(Word(0, word)):
        is_product = cut(word, 0, vocabulary) is not None and len(word) == 2
        return not (is_product and (touches or re.search(r"[\d)(Σ{] ?$", before) or re.match(r" ?[Σ)}]", after)))
    if word.lower() in _NOUNS | {"sum", "logistic", "sigmoid", "log"} and not touches:
        is_noun = word.lower() in _NOUNS - {"mean", "average"} or _ARTICLES.search(before)
        if (is_noun and not re.search(r"[\d)] ?$", before) and re.match(rf" +[^ =≈({EDGE}]", after)) or after[
            :4
        ] == " of ":
            return True
    if known(word, 0, vocabulary) or word in SIGN_WORDS or word in DIFFERENTIALS:
        return False
    pieces = cut(word, 0, vocabulary)
    is_english = (
        len(word) > 3 and word[1:].isalpha() and word[1:].islower() and not re.search("x(?![tpa])|^sum|^d.$", word)
    )
    if pieces is not None and not (is_english and len(pieces) > 2):
        return False
    return not touches or bool(re.search(r"[a-z]{2}-$", before) or re.match(r"-[a-z]{3}", after))
