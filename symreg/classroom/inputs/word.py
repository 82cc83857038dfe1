"""The text of a student's Word file, with its equations as LaTeX."""

import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from symreg.documents.pandoc import extra

PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"
"""What stands in the text for a picture."""

_MOST_UNPACKED = 2**26


def word_text(path: Path) -> str | None:
    """`None` for a file that is damaged, or too large."""
    pypandoc = extra("pypandoc")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED:
                return None
        tree = pypandoc.convert_text(path.read_bytes(), "json", "docx", verify_format=False)
    except (OSError, RuntimeError, zipfile.BadZipFile):
        return None
    return re.sub(r"\n\s*\n", "\n", "".join(_spelled(json.loads(tree)["blocks"])))


def _spelled(node: Any) -> Iterator[str]:
    match node:
        case {"t": "Str", "c": text} | {"t": "Code" | "CodeBlock", "c": [_, text]}:
            yield text
        case {"t": "Math", "c": [{"t": kind}, formula]}:
            yield formula.replace("\n", " ") + "\n" * (kind == "DisplayMath")
        case {"t": "Space" | "SoftBreak" | "LineBreak" | "Image" as kind}:
            yield {"LineBreak": "\n", "Image": PICTURE}.get(kind, " ")
        case {"t": "Superscript" | "Subscript" as kind, "c": inner}:
            yield ("^{" if kind == "Superscript" else "_{") + "".join(_spelled(inner)) + "}"
        case {"t": kind, "c": inner} if kind not in ("Strikeout", "Note"):
            yield from _spelled(inner)
            yield "\n" * (kind in ("Para", "Plain", "Header"))
        case list():
            for part in node:
                yield from _spelled(part)
