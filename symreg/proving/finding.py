"""Works an expression out when the answer is not known, and shows that a difference is never negative."""

from dataclasses import replace

from sympy import Add, Dummy, Expr, Mul, S, Sum, cancel, collect, expand, factor_terms, fraction, sqf

from symreg.algebra.equality import Algebra, Facts
from symreg.algebra.expectation import OPERATORS
from symreg.algebra.failures import OutOfReach, Undefined
from symreg.algebra.layout import factors_of, is_negative, terms_of
from symreg.algebra.nodes import Array, Norm, Transposed, Variance
from symreg.algebra.trees import free, rebuilt, replaced
from symreg.algebra.written import minus, plus, tidy, times
from symreg.proving.laws import ALGEBRA, Line, Reason
from symreg.proving.passages import Passage
from symreg.proving.search import LONGEST_LINE, Path, alike, explore
from symreg.proving.shapes import everywhere, is_matrix, nodes_of, product, size
from symreg.proving.workshop import Workshop
from symreg.regression.moments import worked_out
from symreg.regression.sampling import TrueValue

_MOST_TRIED = 120
_SECOND_THOUGHTS = 20
_MOST_TIDIED = 4


def worked(workshop: Workshop, expr: Expr) -> Passage | None:
    """The lines to the simplest form in the data, the true values and σ."""
    start, rank = workshop.unhatted(expr), len(workshop.library.lemmas)
    paths, patience = list[Path](), _SECOND_THOUGHTS
    for batch in explore(workshop.moves, (start,), rank, _MOST_TRIED):
        paths += [path for path in batch if not path.end.has(*OPERATORS)]
        if paths and not (patience := patience - 1):
            break
    paths.sort(key=lambda path: _clutter(workshop, path.end) + path.effort)
    ends = [(path, tidied(workshop, path.end)) for path in paths[:_MOST_TIDIED]]
    ends.sort(key=lambda pair: _clutter(workshop, pair[1]) + pair[0].effort)
    found = next(filter(workshop.is_sound, (_ending_in(path, end) for path, end in ends)), None)
    return Passage(start, [Line(start, (Reason("same"),))]) if found and not found.lines else found


def by_algebra(workshop: Workshop, expr: Expr) -> Expr | None:
    """The normal form in means and centred sums, if it is short."""
    problem, sampling, definitions = workshop.problem, workshop.sampling, workshop.glossary.definitions
    try:
        claim = worked_out(problem, [expr], definitions)
        if problem.model.is_matrix:
            return None
        columns = [*sampling.slopes.values()] if problem.terms and sampling.intercept else []
        names = [*(c.mean for c in columns if c.mean != 0), *(sampling.cross(c, d) for c in columns for d in columns)]
        letters = {name: Dummy() for name in names}
        zeros = tuple(minus(letter, name) for name, letter in letters.items())
        form = Algebra(Facts(definitions, zeros)).normal(claim.explicit[0], problem.model.i)
    except (OutOfReach, Undefined):
        return None
    if form.count_ops() > 12 * LONGEST_LINE:
        return None
    result = tidied(workshop, form.xreplace({letter: name for name, letter in letters.items()}))
    return result if size(result) <= LONGEST_LINE else None


def never_negative(workshop: Workshop, gap: Expr) -> Passage | None:
    """The lines to a form that is plainly a sum or a ratio of squares."""
    batches = explore(workshop.moves, (workshop.unhatted(gap),), len(workshop.library.lemmas), _MOST_TRIED // 5)
    for path in (path for batch in batches for path in sorted(batch, key=lambda path: path.effort)):
        forms = _arrangements(workshop, path.end) if size(path.end) <= 16 else [path.end]
        for end in (form for form in forms if _is_square(workshop, form)):
            passage = _ending_in(path, end)
            passage = replace(passage, lines=[*passage.lines, Line(S.Zero, (Reason("squares"),))], last_sign="≥")
            return passage if workshop.is_sound(passage) else None
    return None


def _ending_in(path: Path, end: Expr) -> Passage:
    return Passage(path.start, path.lines if alike(path.end, end) else [*path.lines, Line(end, (ALGEBRA,))])


def _clutter(workshop: Workshop, expr: Expr) -> float:
    """Sums, names for points, and whatever depends on the fit make an answer less of an answer."""
    definitions, params = workshop.glossary.definitions, workshop.problem.model.params

    def is_fitted(node: Expr) -> bool:
        return node in params or any(is_fitted(part) for part in nodes_of(definitions.get(node, S.Zero)) if part != 0)

    nodes = list(nodes_of(expr))
    stems = {name.base for name in definitions if name.is_Indexed}
    names = sum(node.is_Indexed and node.base in stems for node in nodes)
    sums = sum(size(node) ** 2 / 2 for node in nodes if isinstance(node, Sum))
    return size(expr) + sums + 12 * (names + sum(map(is_fitted, nodes)))


def tidied(workshop: Workshop, expr: Expr) -> Expr:
    return min(
        _arrangements(workshop, expr), key=lambda form: (size(form) + _is_negated_bracket(form), len(terms_of(form)))
    )


def _arrangements(workshop: Workshop, expr: Expr) -> list[Expr]:
    """As it stands, and factorised in a few ways. Sums, and deviations from a mean, are kept whole."""
    if is_matrix(expr) or any(is_matrix(node) for node in nodes_of(expr)) or size(expr) > 12 * LONGEST_LINE:
        return [expr]
    means, letters = set(workshop.library.means.values()), dict[Expr, Expr]()

    def masked(part: Expr) -> Expr | None:
        is_deviation = part.is_Add and size(part) == 2 and free(part.args[1]) & means
        is_whole = is_deviation or (part.args and not (part.is_Add or part.is_Mul or part.is_Pow))
        return letters.setdefault(part, Dummy(str(len(letters)))) if is_whole else None

    plain = tidy(everywhere(masked)(expr))
    terms = Add(*map(_factored, Add.make_args(plain)))
    forms = [_factored(plain), factor_terms(terms), factor_terms(expand(plain))]
    sigma, unknown = workshop.sampling.sigma, plain.atoms(TrueValue)
    by_unknowns = collect(expand(plain), [sigma, *sorted(unknown, key=str)], evaluate=False)
    forms.append(Add(*(monomial * _factored(c) for monomial, c in by_unknowns.items())))
    back = {letter: part for part, letter in letters.items()}
    return [expr, *(replaced(_arranged(form, sigma), back) for form in forms)]


def _factored(expr: Expr) -> Expr:
    """Common and repeated factors only: sympy's full factorisation draws lots, and now and then takes minutes."""
    top, bottom = (factor_terms(sqf(factor_terms(part))) for part in fraction(cancel(expr)))
    return top / bottom


def _arranged(expr: Expr, first: Expr) -> Expr:
    """Positive terms first, numbers last in a sum, and brackets last in a product."""
    if expr.is_Add:
        terms = [_arranged(term, first) for term in expr.as_ordered_terms()]
        return plus(*sorted(terms, key=lambda term: (is_negative(term), first not in free(term), size(term))))
    if expr.is_Mul:
        factors = sorted(
            Mul.make_args(expr),
            key=lambda part: (first not in free(part), part.as_base_exp()[0].is_Add, _is_capital(part)),
        )
        return product(*(_arranged(part, first) for part in factors))
    return rebuilt(expr, lambda part: _arranged(part, first))


def _is_negated_bracket(expr: Expr) -> bool:
    return bool(expr.is_Mul and expr.args[0] == -1 and expr.args[-1].is_Add)


def _is_capital(factor: Expr) -> bool:
    return str(factor)[0].isupper()


def _is_square(workshop: Workshop, expr: Expr) -> bool:
    """Whether its shape shows that it is never negative. The square of a root, such as R², shows nothing."""
    problem, definitions = workshop.problem, workshop.glossary.definitions
    if expr.is_Number or (expr.is_Symbol and expr.is_positive):
        return bool(expr.is_nonnegative)
    if isinstance(expr, Norm) or expr in (problem.weight, problem.ridge):
        return True
    if is_matrix(expr):
        last = factors_of(expr)[-1]
        is_column = isinstance(last, Array) and last.shape[1] == 1
        return is_column and expr == times(Transposed(last), last)
    if expr.is_Pow:
        is_root = definitions.get(expr.base, S.Zero).is_Pow
        return _is_square(workshop, expr.base) or bool(expr.exp.is_even and not is_root)
    if expr.is_Add or expr.is_Mul:
        return all(_is_square(workshop, part) for part in expr.args)
    if isinstance(expr, Sum):
        return _is_square(workshop, expr.function)
    return isinstance(expr, Variance) or (expr in definitions and _is_square(workshop, definitions[expr]))
