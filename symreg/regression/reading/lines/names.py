"""Reads a name, and an accent over more than a name."""

from dataclasses import replace

from sympy import Expr, Integer

from symreg.algebra.nodes import Array
from symreg.algebra.trees import at_index
from symreg.algebra.written import power
from symreg.notation.names import BAR, HAT
from symreg.notation.reading import tree
from symreg.notation.reading.tree import Node, Word, base_of, factors_of
from symreg.notation.reading.words import name_for
from symreg.regression.reading.choices import Choice
from symreg.regression.reading.lines.line import Line

_OTHER_LOSS_NAMES = ("R", "Rsq", "R2", "E", "S", "e", "ε", "s", "f", "h", "H", "χ", "D", "F", "M")
_OFTEN_OTHERS = tuple("uMFtdδkμπηgDWV")
"""Letters whose usual meaning is only a guess."""


def word(line: Line, word: Word) -> Expr:
    if line.bare_is_estimate and line.scope.is_unknown(word):
        word = replace(word, accent=HAT)
    if word.flat in line.bound and not word.accent and not line.scope.is_letter(word):
        return line.point(word.flat)
    if word.below.isdigit() and line.has(tree.Dots) and f"{word.stem}n" in line.words:  # d₁ + ⋯ + dₙ
        return at_index(line.word(replace(word, below="i")), line.index, Integer(word.below))
    meaning = line.scope.meaning(word)
    if meaning is None and any(word == sign.last for sign in line.all(tree.Sign)):
        return line.count
    if meaning is None or ((value := meaning(line)).has(Array) and not line.model.is_matrix):
        raise line.unknown(word)
    if word.stem in _OFTEN_OTHERS and not word.accent and line.scope.is_usual(word):
        line.guesses.append(name_for(word))
    is_numbered = value.is_Indexed and value.indices[0].is_Integer and not (word.below or word.above)
    if is_numbered and f"{word.stem[:-1]}1" not in line.words and (line.has(tree.Sign) or "sum" in line.words):
        return power(value.base[line.index], value.indices[0])  # Σx² pasted as Σx2
    return value


def accented(line: Line, node: Node) -> Expr | None:
    """The mean of an expression, and the hat on ln y."""
    if isinstance(node, tree.Marked) and node.mark == BAR and not line.model.is_matrix:
        return line.lexicon.mean(line.lower(node.operand), line)
    if isinstance(node, tree.Marked) and node.mark == HAT and line.lower(node.operand) == line.model.response:
        return line.glossary.fitted
    return None


def loss_at_head(line: Line, node: Node) -> Expr | None:
    return line.glossary.loss if line.is_head(node) and names_loss(line, node) else None


def names_loss(line: Line, node: Node) -> bool:
    """Any letter may name the loss, even one that has another use: R², R(a, b), e, f."""
    head, *groups = (factor for _, factor in factors_of(node))
    is_squared = isinstance(head, tree.Power) and head.exponent == tree.Number(0, "2")
    head = base_of(head) if is_squared else head
    word, groups = (head.word, [head.group, *groups]) if isinstance(head, tree.Call) else (head, groups)
    if not isinstance(word, Word) or word.flat not in _OTHER_LOSS_NAMES or word.accent or word.above or word.primes:
        return False
    if line.scope.is_letter(word) or (word.flat, "") in line.scope.own or (word.flat in "ES" and not is_squared):
        return False
    if groups:
        items = [item for group in groups for item in (group.items if isinstance(group, tree.Group) else [group])]
        is_function = isinstance(groups[0], tree.Group) and (len(items) > 1 or word.flat in "fRF")
        return is_function and all(map(line.scope.is_unknown, items))
    if word.flat in ("χ", "D"):
        return is_squared
    if line.differentiating and word.stem in "RFM":
        return True
    return not (is_squared and word.flat == "s") and line.choose(Choice.ANY_LETTER)
