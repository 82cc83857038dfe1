"""LaTeX that sets one thing above or below another, rewritten in the usual way. Each character keeps its place."""

import re

_NOTHING = "\N{ZERO WIDTH SPACE}"
_GROUP = r"\{[^{}]*\}"
for _ in range(5):
    _GROUP = rf"\{{(?:[^{{}}]|{_GROUP})*+\}}"
_SIGN = r"\{*\s*(?:\\mathop\s*)?\{*\s*\\(?:sum|Sigma)(?:\s|\\,)*\}*"
_REWRITES = {
    rf"(\\(?:under|over)brace\s*{_GROUP})\s*[_^]\s*(?:{_GROUP}|\\text\s*{_GROUP}|\w)": r"\1",
    rf"\\underset\s*({_GROUP})\s*\{{\s*\\overset\s*({_GROUP})\s*{_SIGN}": r"\\sum_\1^\2",
    rf"\\overset\s*({_GROUP})\s*\{{\s*\\underset\s*({_GROUP})\s*{_SIGN}": r"\\sum_\2^\1",
    rf"\\underset\s*({_GROUP})\s*{_SIGN}": r"\\sum_\1",
    rf"\\underset\s*{_GROUP}\s*\{{\s*=\s*\}}": "=",
    rf"\\underset\s*({_GROUP})\s*(\{{[^{{}}]*(?:\{{[^{{}}]*\}}[^{{}}]*)*\}})": r"\2",
    r"\\(?:overset|stackrel)\s*\{\s*(?:\\wedge|\\land|\^)\s*\}": r"\\hat",
    r"\\(?:overset|stackrel)\s*\{\s*(?:-|_|\\_)\s*\}": r"\\bar",
    r"\{\s*(\\[bB]igg?[lr]?\s*(?:\\[|{}]|[()\[\]|]))\s*\}": r"\1",
}
_DOUBLED = re.compile(r"\\\\(?=frac|sum|hat|bar|beta|partial)")
_SINGLE = re.compile(r"(?<!\\)\\[a-z]{2}")


def restacked(source: str) -> str:
    if "\\" not in source:
        return source
    if _DOUBLED.search(source) and not _SINGLE.search(source):  # Markdown's doubled backslashes
        source = re.sub(r"\\\\(?=[A-Za-z])", _NOTHING + r"\\", source)
    for pattern, rewrite in _REWRITES.items() if re.search("under|over[sb]|stack|\\{\\s*\\\\[bB]ig", source) else ():
        source = re.sub(pattern, lambda found: found.expand(rewrite).ljust(len(found[0]), _NOTHING), source)  # noqa: B023
    return source
