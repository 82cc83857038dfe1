"""The rows of a displayed formula as LaTeX, which every typeset format starts from."""

from symreg.notation.printing.lines import Display, Row


def cells(row: Row) -> str:
    """`left & right`. The empty group makes a sign that starts a row a binary one."""
    left, right = (box.text.strip() if box else "" for box in (row.left, row.right))
    indent = r"\qquad " * row.indent + "{}" * (row.indent > 0 and right[0] in "+-")
    return f"{left} &{indent}{right}".strip()


def alone(row: Row) -> str:
    return "".join(box.text for box in (row.left, row.right) if box).strip()


def aligned(rows: Display, numbered: bool = False) -> str:
    """Without `\\tag`, which `aligned` does not allow."""
    numbers = [rf"\qquad\text{{({row.number})}}" if numbered and row.number else "" for row in rows]
    if len(rows) == 1:
        return f"{alone(rows[0])} {numbers[0]}".strip()
    lines = (cells(row) + (number and f" && {number}") for row, number in zip(rows, numbers, strict=True))
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"
