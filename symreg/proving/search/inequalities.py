"""Proves an inequality by bringing the difference of its sides to a form whose sign is plain."""

from collections.abc import Hashable
from dataclasses import replace

from sympy import Abs, Expr, S, Sum

from symreg.algebra.layout import factors_of
from symreg.algebra.nodes import Array, Norm, Transposed, Variance
from symreg.algebra.written import minus, power, times
from symreg.proving.fingerprints import can_be_negative, fingerprint
from symreg.proving.laws import Reason
from symreg.proving.passages import Line, Passage
from symreg.proving.search.author import Author
from symreg.proving.search.tidying import arrangements
from symreg.proving.setting import Setting
from symreg.proving.shapes import is_matrix, size, swept

_MOST_TRIED = 24
_MOST_ARRANGED = 32  # factorising is slow
_LONGEST_ARRANGED = 16


def exceeds(author: Author, large: Expr, small: Expr, strictly: bool) -> Passage | None:
    """The lines from `large − small` to a sum or a ratio of squares."""
    setting, gap = author.setting, large if small == 0 else minus(large, small)
    is_plain, reason, sign = (_is_positive, "positive", ">") if strictly else (_is_never_negative, "squares", "≥")
    arranged: set[Hashable] = set()
    for batch in author.explore(gap, _MOST_TRIED):
        for path in sorted(batch, key=lambda path: path.effort):
            forms, mark = [path.last], fingerprint(path.last)
            is_promising = size(path.last) <= _LONGEST_ARRANGED and not can_be_negative(path.last)
            if is_promising and mark not in arranged and len(arranged) < _MOST_ARRANGED:
                forms = arrangements(author.library, path.last)
                arranged.add(mark)
            for form in (form for form in forms if is_plain(setting, form)):
                passage = replace(path.ending_in(form).then(Line(S.Zero, (Reason(reason),))), last_sign=sign)
                return passage if setting.is_sound(passage) else None
    return None


def exceeds_by_squares(author: Author, large: Expr, small: Expr, strictly: bool) -> Passage | None:
    """a ≤ b follows from a² ≤ b² if b is not negative, and from b² ≤ a² if a is not positive."""
    high, low = (swept(power(side.args[0] if isinstance(side, Abs) else side, 2)) for side in (large, small))
    if _is_never_negative(author.setting, large):
        return exceeds(author, high, low, strictly)
    return exceeds(author, low, high, strictly) if small.is_Number and small < 0 else None


def _is_never_negative(setting: Setting, expr: Expr) -> bool:
    """Whether its shape shows that. The square of a root, such as R², shows nothing."""
    definitions = setting.glossary.definitions
    if expr.is_Number:
        return bool(expr >= 0)
    if isinstance(expr, Norm | Abs) or _is_given_positive(setting, expr):
        return True
    if is_matrix(expr):
        last = factors_of(expr)[-1]
        return isinstance(last, Array) and last.shape[1] == 1 and expr == times(Transposed(last), last)
    if expr.is_Pow:
        is_root = definitions.get(expr.base, S.Zero).is_Pow
        return _is_never_negative(setting, expr.base) or bool(expr.exp.is_even and not is_root)
    if expr.is_Add or expr.is_Mul:
        return all(_is_never_negative(setting, part) for part in expr.args)
    if isinstance(expr, Sum):
        return _is_never_negative(setting, expr.function)
    return isinstance(expr, Variance) or (expr in definitions and _is_never_negative(setting, definitions[expr]))


def _is_positive(setting: Setting, expr: Expr) -> bool:
    """What divides is not 0, or else the claim would have no meaning."""
    if not _is_never_negative(setting, expr):
        return False
    if expr.is_Pow:
        return bool(expr.exp.is_negative) or _is_positive(setting, expr.base)
    if expr.is_Add or expr.is_Mul:
        return (any if expr.is_Add else all)(_is_positive(setting, part) for part in expr.args)
    return _is_given_positive(setting, expr)


def _is_given_positive(setting: Setting, expr: Expr) -> bool:
    problem = setting.problem
    return (
        bool(expr.is_Atom and expr.is_positive) or expr == problem.ridge or (expr.is_Indexed and expr == problem.weight)
    )
