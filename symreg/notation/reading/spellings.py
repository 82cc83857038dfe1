"""Many spellings to one. The parser sees one character for each sign, however it was typed.

To add a spelling, add it to a table here.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from symreg.errors import NotationError
from symreg.notation.names import BAR, HAT, LETTERS, TILDE
from symreg.notation.reading.stacks import restacked

# Characters that stand for LaTeX's constructions.
FRACTION, BEGIN, BEGIN_BARS, END, ROW, WIDE, PARTIAL_OF = "⅟", "⟦", "⟪", "⟧", "⏎", "\N{EM SPACE}", "ð"
ONES = "ɩ"
"""The bold 1 that is a column of ones."""
CELLS = "ƈ"
"""With the letter of a spreadsheet's column after it, a range of cells in that column."""
EDGE = "⦙"
"""Where mathematics begins or ends in a document: a dollar sign, `\\[`, or an environment."""
ACCENTS = {"⏞": HAT, "⎴": BAR, "⏜": TILDE}

_COMMANDS_BY_MEANING = {
    "Σ": "sum Sigma varSigma",
    "∏": "prod",
    "∂": "partial",
    "∇": "nabla grad triangledown bigtriangledown",
    FRACTION: "frac dfrac tfrac cfrac nicefrac sfrac",
    PARTIAL_OF: "pdv dv",
    "⫽": "over",
    "√": "sqrt",
    "⏞": "hat widehat",
    "⎴": "bar overline widebar overbar",
    "⏜": "tilde widetilde",
    "·": "cdot bullet centerdot cdotp",
    "*": "times ast star",
    "/": "div",
    "⊙": "odot circ",
    "T": "top intercal",
    "'": "prime",
    "…": "dots ldots cdots dotsb dotsc vdots ddots",
    "=": "equiv doteq eqqcolon",
    "≔": "triangleq coloneqq",
    "≈": "approx simeq cong fallingdotseq",
    "∼": "sim",
    "∝": "propto",
    "≠": "ne neq",
    "≤": "le leq leqslant",
    "≥": "ge geq geqslant",
    "<": "lt",
    ">": "gt",
    "←": "leftarrow gets",
    "→": "to rightarrow longrightarrow",
    "⇒": "implies Rightarrow Longrightarrow iff Leftrightarrow Longleftrightarrow leftrightarrow therefore because",
    ";": "land wedge",
    "∀": "forall",
    "∈": "in",
    "∞": "infty",
    "±": "pm",
    "†": "dagger",
    "|": "vert lvert rvert mid",
    "‖": "Vert lVert rVert parallel |",
    "⟨": "langle",
    "⟩": "rangle",
    "(": "{ lbrace lparen",
    ")": "} rbrace rparen",
    "[": "lbrack",
    "]": "rbrack",
    "ε": "varepsilon",
    "θ": "vartheta",
    "φ": "varphi",
    "_": "_",
    "%": "%",
    ROW: "\\ newline cr",
    EDGE: "( ) [ ]",
    WIDE: "quad qquad hfill",
    " ": ", ; : > space enspace thinspace displaystyle textstyle scriptstyle nonumber notag checkmark square "
    "blacksquare qed tiny small normalsize large Large LARGE huge Huge allowbreak item noindent hline",
    "": "! left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr bigm limits nolimits "
    "mathrm mathbf mathit mathsf mathtt mathcal mathbb mathscr mathnormal boldsymbol bm pmb bf rm it cal vec mathop "
    "text textrm textbf textit textsf texttt textnormal mbox operatorname boxed fbox underline underbrace overbrace "
    "ensuremath bold smash cancel bcancel xcancel",
}
COMMANDS = {name: meaning for meaning, names in _COMMANDS_BY_MEANING.items() for name in names.split()}
COMMANDS |= LETTERS | {" ": " ", "\n": " "}
_NAMED = "log ln exp sin cos tan sinh cosh tanh arctan det tr Tr trace diag Var var Cov cov Corr E Pr min max arg"
COMMANDS |= {name: f" {name} " for name in (*_NAMED.split(), "argmin", "argmax")}

_CHARACTERS_BY_MEANING = {
    "-": "−–—‐‑‒﹣ㅡ",
    "*": "×✕✖∗⨯★⋆",
    "·": "⋅∙•・ㆍ",
    "/": "÷∕⁄",
    "Σ": "∑⅀Ʃ",
    "∏": "Π",
    "∇": "▽",
    ";": "∧",
    "'": "′’‘´",
    "''": "″",
    "…": "⋯⋮⋱",
    "=": "≡",
    "≔": "≔≜≝",
    "≈": "≃≅≒",
    "≤": "≦⩽",
    "≥": "≧⩾",
    "⇒": "⟹⇔⟺∴∵↔⇨➔",
    "→": "⟶",
    "‖": "∥",
    "(": "〖",
    ")": "〗",
    "|": "∣│",
    "⊙": "∘",
    "T": "⊤",
    "ε": "ϵɛ",
    "β": "ßꞵ",
    "ℓ": "ℓ",
    HAT: "ˆ",
    BAR: "\N{COMBINING OVERLINE}¯‾",
    " ": "\r✓✔∎□■",
    EDGE: "$`",
    WIDE: "\t" + WIDE,
    "": "\u200b\u200c\u200d\u2060\u2061\u2062\u2063\ufeff\N{COMBINING RIGHT ARROW ABOVE}",
}
_CHARACTERS = {character: meaning for meaning, characters in _CHARACTERS_BY_MEANING.items() for character in characters}

_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_MATRICES = r"(?:[bpB]|small)?matrix\*?|array"
_PHRASES = {
    rf"\\(?:tag\*?|label|hspace\*?|vspace\*?|[hv]?phantom|color|textcolor|cancelto|eqref|ref)\s*{_BRACED}": " ",
    rf"\\(?:overset|stackrel)\s*{_BRACED}\s*(?:\{{\s*=\s*\}}|=)": "=",
    rf"\\x(?:[rR]ight|[lL]eftright)arrow\s*{_BRACED}": "⇒",
    rf"\\begin\s*\{{array\}}\s*{_BRACED}|\\begin\s*\{{(?:{_MATRICES})\}}": BEGIN,
    r"\\begin\s*\{vmatrix\}": BEGIN_BARS,
    r"\\left\s*\\\{(?=\s*\\begin)": "",
    r"(?<=[)\w'])\\(?=\((?![^\n]*\\\))|[A-Za-z](?![A-Za-z]))(?!E)": "⧵",
    rf"\\end\s*\{{(?:{_MATRICES}|vmatrix)\}}": END,
    r"\\begin\s*\{alignat\*?\}\s*\{\d+\}|\\(?:begin|end)\s*\{[a-zA-Z]+\*?\}": EDGE,
    r"\\\\\*?\[-?[\d.]+ ?[a-z]{2}\]": ROW,
    r"\\(?:left|right|[bB]igg?[lr]?)\s*\.|\\operatorname\*|[_^]?\{\}(?![_^])|[_^]\{\}|▒|</?math[^<>]*>": "",
    r"<sub>": "_{",
    r"<sup>": "^{",
    r"</su[bp]>": "}",
    r"(?<=[xyXY])[-. ]bar\b": BAR,
    r"(?<=[\w])[-. ]hat\b": HAT,
    r"\b[yY][- ](?=intercept|절편)": "",
    r"(?<=\d) [xX] (?=\d)": "*",
    r"(?:(?<=[sS]lope)|(?<=[iI]ntercept)|(?<=기울기)|(?<=절편))"
    r"(?: is|:|는|은)? (?=[-−]?\d[\d.]*(?![\w*/^(·]))": "=",
    r" for [xyXY]_?i(?:, ?[xyXY]_?i)? in (?:zip\(\w+, ?\w+\)|\w)(?=[)\]])": "",
    r"(?<=[xyXY])(?:의 ?)?평균": BAR,
    r"(?<=[\w}]) ?\((?i:slope|intercept|기울기|절편)\)(?= ?=)|(?i:slope|intercept)(?= ?\(\w{1,6}\) ?=)": "",
    r"(?<=\b[SRTM]) (?=S [ERTS]\b)|(?<=\b[SRTM] S) (?=[ERTS]\b)": "",
    r"(?:(?<=\bd[A-Za-z])|(?<=\bd[A-Za-z]{3})|(?<=\bd[a-z]{4}))_(?=d\w)": "/",
    r"\\mid\s*\\mid|\|\|": "‖",
    r"\\(?:mathbf|boldsymbol|bm|mathbb|vec) ?(?:\{1\}|1)|[𝟏𝟙]": f" {ONES} ",
    r"(?:\\[ ;] ?){3,}": WIDE,
    r"\{,\}": ",",
    r"\\(?:text|mbox|mathrm) ?\{ ?[.,;] ?\}": ";",
    r"~(?= ?(?:\\mathcal ?\{?)?N\}? ?\()": "∼",
    r"<(?=[xyXY][\w^²]{0,4}>)": "⟨",
    r"(?:(?<=<[xyXY])|(?<=<[xyXY][\w²])|(?<=<[xyXY]\^2))>": "⟩",
    r"<?={1,4}>|<-+>": "⇒",
    r"-{1,20}>": "→",
    r"<-{2,20}": "←",
    r"<-(?= )|:=": "≔",
    r"==|=:|=!": "=",
    r"~=|=~": "≈",
    r"!=|=/=|\\not\s*=": "≠",
    r"<=": "≤",
    r">=": "≥",
    r"\+/-": "±",
    r"\.{2,}|·{3,}": "…",
    r"\*\*|\.\^": "^",
    r"%\*%": "@",
    r"(?<=[)A-Za-z]) \\ (?=[(A-Za-z])(?![^\n]*\\[A-Za-z]{2})": "⧵",
    r"\.\*": "⊙",
    r"\./": "/",
    r"\b(?:numpy|np)\.(?:linalg\.)?": "np.",
    r"\b(?:sympy|sp|sym|[mM]ath|self|torch|tf(?:\.math)?|(?:scipy\.)?(?:special|linalg))\.(?:reduce_)?(?=[A-Za-z])": "",
    r"\b(?:df|data|dat)[.$](?=\w)": "",
}
_RANGE = r"(?<![\w.])\$?(?P<range>[A-Z])\$?\d{1,7}:\$?(?P=range)\$?\d{1,7}"
_MEANINGS = list(_PHRASES.values())
_PIECE = re.compile(
    "|".join(f"({phrase})" for phrase in _PHRASES)
    + f"|{_RANGE}"
    + r"""|\b(?:df|data)\[["'](?P<column>\w+)["']\]|\\(?P<command>[A-Za-z]+|[\s\S])|[A-Za-z0-9]|[\s\S]"""
)

_SYSTEM = re.compile(f"{BEGIN}[^{BEGIN}{END}]*{END}")

# Python turns the `\b` of "\beta" into a control character. A real tab or line end is told by the letters after it.
_ESCAPED = re.compile(
    r"[\a\b\f\v](?=[a-z])|\t(?=heta|imes|ext|op\b|ilde|frac|herefore|ag\{|au\b)"
    r"|\n(?=abla|onumber|olimits|otag)|\r(?=ight|ho\b|m\b|angle|[vV]ert)"
)


def unescaped(text: str) -> str:
    """Restores the backslashes of LaTeX that was typed in Python without `r` before the quotes."""
    return _ESCAPED.sub(lambda found: "\\" + "abtnvfr"[ord(found[0]) - 7], text)


@dataclass(frozen=True)
class Spelled:
    """`text` in the one spelling, and for each of its characters the place in `source` that it came from."""

    source: str
    text: str
    places: tuple[int, ...]

    def error(self, reason: str, at: int) -> NotationError:
        return NotationError(reason, self.source, self.places[min(at, len(self.text))])

    def excerpt(self, start: int, end: int) -> str:
        return self.source[self.places[start] : self.places[end]].strip()


def spelled(source: str) -> Spelled:
    """An unknown command keeps its backslash, for the parser to point at."""
    source = unicodedata.normalize("NFC", unescaped(source))
    pieces: list[str] = []
    places: list[int] = []
    script, was_typed, emitted = "", False, 0
    for found in _PIECE.finditer(restacked(source)):
        level = ""
        if found["command"]:
            meaning = COMMANDS.get(found["command"], found[0])
        elif found["range"]:
            meaning = CELLS + found["range"]
        elif found.lastindex:
            meaning = found["column"] or _MEANINGS[found.lastindex - 1]
        else:
            level, meaning = _character(found[0])
        is_typed = found[0] == meaning
        if meaning[:1] == " " and pieces and pieces[-1][-1:] == " " and not (is_typed and was_typed):
            meaning = meaning[1:]  # only typed blanks add up to a gap
        if not meaning:
            continue
        was_typed = is_typed
        if script and found[0] == "," and _character(source[found.end() :][:1] or " ")[0] == script:
            level = script
        if level != script:
            meaning, script = ("}" if script else "") + (level and level + "{") + meaning, level
        pieces.append(meaning)
        places += [found.start() if meaning != "{" else emitted] * len(meaning)
        emitted = found.end()
    closing = "}" if script else ""
    text = _SYSTEM.sub(lambda found: _unboxed(found[0]), "".join(pieces))
    return Spelled(source, text + closing, (*places, *[len(source)] * (len(closing) + 1)))


def _unboxed(matrix: str) -> str:
    """An array of equations is no matrix."""
    return f"{EDGE}{matrix[1:-1]}{EDGE}" if "=" in re.sub(r"\{[^{}]*\}", "", matrix) else matrix


@cache
def _character(character: str) -> tuple[str, str]:
    """`_`, `^` or nothing for the level at which it is written, and what it is."""
    if character in _CHARACTERS:
        return "", _CHARACTERS[character]
    if character.isascii() or character == "…" or "가" <= character <= "힣":
        return "", character
    tag = unicodedata.decomposition(character).partition(" ")[0]
    if tag == "<circle>":
        return "", f"{WIDE}(1){WIDE}"
    parts = unicodedata.normalize("NFKD", character)
    if not tag.startswith("<") and parts[-1] not in (HAT, BAR, TILDE):
        return "", character
    plain = "".join(_CHARACTERS.get(part, part) for part in parts)
    return {"<sub>": "_", "<super>": "^"}.get(
        tag, ""
    ), f"{FRACTION}{{{plain.replace('/', '}{')}}}" if tag == "<fraction>" else plain
