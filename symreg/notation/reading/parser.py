"""The grammar, by recursive descent.

It is not context-free: whether `mx_i` is one name or two, and whether `f(x)` is a product, depends on the vocabulary.

    relation = [sign] terms {sign terms}
    terms    = [+|-] product {(+|-) product}
    product  = factor {[operator] factor}
    factor   = primary {subscript | power | accent | prime | arguments | .method}
    primary  = number | word | Σ | ∂ | ∇ | brackets | fraction | root | accent primary | matrix | …
"""

import re
from collections.abc import Callable
from dataclasses import replace

from symreg.notation.names import BAR, HAT, TILDE
from symreg.notation.reading import tree
from symreg.notation.reading.derivatives import as_derivative, with_derivatives
from symreg.notation.reading.scanner import CLOSERS, RUN, Scanner
from symreg.notation.reading.spellings import ACCENTS, BEGIN, BEGIN_BARS, END, FRACTION, PARTIAL_OF, ROW, Spelled
from symreg.notation.reading.tree import Factor, Group, Node, Number, Word, product_of, unwrapped
from symreg.notation.reading.words import SIGN_WORDS, Vocabulary, subscripted

MOST_FACTORS = 100
RELATIONS = "=≈≠<≤>≥←≔"
_STARTERS = f"([{{⟨Σ∏∂∇√…{FRACTION}{PARTIAL_OF}{BEGIN}{BEGIN_BARS}{''.join(ACCENTS)}"
_TRANSPOSE = re.compile(r"[Tt⊺](?![a-z]{4})|\{[ {]*[Tt⊺'][ }]*?\}")
_STAR = re.compile(r"\*|\{ *\* *\}")
_DAGGER = re.compile(r"[†+](?!\d)|\{ *[†+] *\}")
_OBSERVATION = re.compile(
    r"\{ *[(\[] *(\w(?: *[-+] *1)?) *[)\]] *\}|(\( *[ijk] *\)|i(?![a-z])|\{i\})|\{ *\(?(new|old) *\)?\}"
)
_LABEL = re.compile(r"\{[ (]*(\{)? *(?P<label>(?i:ols|ls|mle|ml|wls|ridge)) *(?(1)\})[ )]*\}")
_METHOD = re.compile(r"\.(?:(T\b|size\b|values\b|shape\[0\])|(sum|mean|var|std|dot|cov|corr|transpose)(?=\())")
_SLOT = re.compile(r"\[ *(\w(?: *[-+] *1)?|-1|\w *, *\w) *\]")
_PAIRS = re.compile(r"\{ *([a-z]) *(,|<|≠)? *([a-z]) *(?:= *1 *)?\}")
_BARE_LIMITS = re.compile(r"([ijk]) *= *([01]) *(?:…|to|→|:|,) *(\w(?: *- *1)?)(?!\w)")
_BRACKETED_LIMITS = re.compile(rf"[(\[{{] *(?:from )?{_BARE_LIMITS.pattern} *[)\]}}]|(?:from )?{_BARE_LIMITS.pattern}")
_PASTED_LIMITS = re.compile(r"(?:([ijk]) ?= ?1 ?\^?[nN]|[nN] ?([ijk]) ?= ?1)|([ijk])(?= ?[( ])")
_OPTION = re.compile(r"(ddof|bias|weights|axis|rcond) *=")
_FLATTENED = re.compile(r"\d+(?![.\d])|[ijk](?![a-z])|[θβ]")
_PROPER_FRACTION = re.compile(
    rf"(?:(\d{{1,9}})/(\d{{1,9}})|{FRACTION}\{{(\d{{1,9}})\}}\{{(\d{{1,9}})\}})(?= *(?:$|[=≈)+-]|x *(?:$|[+-])))"
)
_LOOP = re.compile(r"for +([a-z]) +in +range(?=\()")


def parse(spelled: Spelled, vocabulary: Vocabulary, start: int = 0, end: int | None = None) -> tree.Relation:
    """One chain of relations, or a bare expression."""
    parser = _Parser(spelled, vocabulary, start, len(spelled.text) if end is None else end)
    relation = parser.relation()
    if parser.peek() != "\0" or parser.at < len(parser.text):
        raise parser.unexpected()
    return relation


class _Parser(Scanner):
    pending: Node | None = None
    """Brackets that were read after a name, and proved not to be its arguments."""

    def unexpected(self) -> Exception:
        character = self.peek()
        if self.at >= len(self.text):
            return self.error("The formula ends too soon: something is missing here.")
        if command := re.match(r"\\[A-Za-z]+", self.text[self.at :]):
            return self.error(f"The command {command[0]} is not known.")
        if character in ")]}⟩" and not any(CLOSERS.get(bracket) == character for bracket in self.open):
            return self.error("This bracket was never opened.")
        if character in f")]}}*/^·+-,{RELATIONS}":
            return self.error("Something is missing before this.")
        return self.error("This sign cannot be read here.")

    def relation(self) -> tree.Relation:
        self.peek()
        at, signs = self.at, list(self.take(RELATIONS))
        members = [self.terms()]
        while sign := self.take(RELATIONS):
            signs.append(sign)
            members.append(self.terms())
        return tree.Relation(at, tuple(members), tuple(signs))

    def item(self) -> Node:
        if option := self.match(_OPTION):
            value = self.match(RUN) if option[1] in ("bias", "rcond") else None
            members = Word(option.start(), option[1]), Word(self.at, value[0]) if value else self.terms()
            return tree.Relation(option.start(), members, ("=",))
        relation = self.relation()
        if relation.continues:
            raise self.error("Something is missing before this.", relation.at)
        if self.take("⫽"):
            return self.fraction(relation.members[0], self.terms())
        if loop := self.match(_LOOP):
            *first, stop = self.group().items
            last = tree.Terms(stop.at, (("+", (("", stop),)), ("-", (("", Number(stop.at, "1")),))))
            sign = tree.Sign(loop.start(), "for", loop[1], first[0] if first else Number(stop.at, "0"), last)
            return product_of((("", sign), ("", Group(relation.at, "(", relation.members))))
        return relation if relation.signs else relation.members[0]

    def terms(self) -> Node:
        self.peek()
        at, terms = self.at, [(self.signs() or "+", self.product())]
        while sign := self.signs():
            terms.append((sign, self.product()))
        return product_of(terms[0][1]) if len(terms) == 1 and terms[0][0] == "+" else tree.Terms(at, tuple(terms))

    def signs(self) -> str:
        first = self.take("+-")
        second = first and self.take("+-")
        return first if not second else "+" if first == second else "-"

    def product(self) -> tuple[Factor, ...]:
        factors: list[Factor] = [("", self.factor())]
        while True:
            if len(factors) > MOST_FACTORS:
                raise self.error(f"This product has more than {MOST_FACTORS} factors.")
            if self.pending:
                factors.append((" " if self.text[self.pending.at - 1] == " " else "", self.factor()))
            elif self.peek() == "|" and self.text[self.at + 1 :].lstrip().startswith("_"):
                if self.open[-1:] == ["|"]:
                    break
                factors.append(("", self.bar()))
            elif isinstance(factors[-1][1], Number) and (part := self.match(_PROPER_FRACTION)):
                factors[-1] = (factors[-1][0], self.mixed_number(factors[-1][1], part))
            elif self.starts_factor():
                factors.append((" " if self.spaced else "", self.factor()))
            elif operator := self.take("*·/@⊙.⧵"):
                factors.append((operator.replace(".", "·"), self.signed(self.factor)))
            elif self.peek() == "-" and isinstance(factors[-1][1], tree.Sign):
                factors.append((" ", self.signed(self.factor)))
            else:
                break
        return with_derivatives(factors)

    def mixed_number(self, whole: Node, part: re.Match[str]) -> Node:
        """1½, and 1 1/2."""
        top, bottom = (Number(part.start(), digits) for digits in part.groups() if digits)
        if not getattr(whole, "text", "").isdigit() or int(top.text) >= int(bottom.text):
            raise self.error("An operator is missing between these numbers.", part.start())
        fraction = tree.Fraction(top.at, top, bottom)
        return Group(whole.at, "(", (tree.Terms(whole.at, (("+", (("", whole),)), ("+", (("", fraction),)))),))

    def starts_factor(self) -> bool:
        character = self.peek()
        if character in "|‖":
            return self.open[-1:] != [character] and self.has_partner(character)
        if character == ".":
            return self.spaced and self.text[self.at + 1 : self.at + 2].isdigit()
        return (character in _STARTERS or character.isalnum()) and not _LOOP.match(self.text, self.at)

    def has_partner(self, bar: str) -> bool:
        depth = 0
        for character in self.text[self.at + 1 :]:
            depth += (character in "([{") - (character in ")]}")
            if depth < 0 or (depth == 0 and character == bar):
                return depth == 0
        return False

    def signed(self, read: Callable[[], Node]) -> Node:
        at, sign = self.at, self.take("+-")
        return tree.Terms(at, (("-", (("", read()),)),)) if sign == "-" else read()

    def factor(self) -> Node:
        node, self.pending = self.pending or self.primary(), None
        for _ in range(12):
            if self.pending or (longer := self.suffixed(node)) is None:
                return node
            node = longer
        raise self.error("There are too many marks on one symbol.")

    def suffixed(self, node: Node) -> Node | None:
        """The node with the one mark that follows it, if any does."""
        word = node if isinstance(node, Word) else None
        if isinstance(node, tree.Sign):
            return self.limits(node)
        if self.take("_"):
            if isinstance(node, tree.Power) and isinstance(node.base, Word):
                return replace(node, base=self.subscripted(node.base))
            if isinstance(node, tree.Marked) and isinstance(node.operand, Word):
                return replace(node, operand=self.subscripted(node.operand))
            return self.subscripted(word) if word else tree.Entry(node.at, node, self.subscript(None))
        if self.take("^"):
            return self.raised(node)
        if accent := self.take(HAT + BAR + TILDE):
            return _accented(node, accent)
        if self.take("'"):
            return replace(word, primes=word.primes + 1) if word else tree.Marked(node.at, "'", node)
        if word and (lowered := self.flattened_subscript(word)):
            return lowered
        if self.take("%"):
            return tree.Marked(node.at, "%", node)
        if word and not self.spaced and self.match(re.compile(r"\*(?= *[=≈),])")):
            return replace(word, accent=HAT)
        if method := self.match(_METHOD):
            name = method[2] or method[1].partition("[")[0]
            arguments = self.group().items if method[2] else ()
            return tree.Call(node.at, Word(method.start(), f".{name}"), Group(node.at, "(", (node, *arguments)))
        if isinstance(node, tree.Call | tree.Entry) and not self.spaced and (slot := self.match(_SLOT)):
            return tree.Entry(node.at, node, slot[1].replace(" ", ""))
        return self.applied(word) if word else None

    def flattened_subscript(self, word: Word) -> Word | None:
        """The 0 of β̂0, the i of ŷi and the θ of hθ(x), as they come out of pasted text."""
        found = None if self.spaced else _FLATTENED.match(self.text, self.at)
        if found and (word.accent or (word.stem in "hf" and found[0] in "θβ")):
            longer = subscripted(word, found[0], self.vocabulary)
            if self.vocabulary.knows(longer):
                self.at = found.end()
                return longer
        return None

    def applied(self, word: Word) -> Node | None:
        start, braced = self.at, self.peek() == "{"
        if self.peek() not in "([{":
            return None
        if slot := self.match(_SLOT):
            point = {"0": "1", "-1": "n"}.get(slot[1], slot[1].replace(" ", ""))
            indexed = subscripted(word, point, self.vocabulary)
            if self.vocabulary.knows(indexed) and point[0] in "ijkn0123456789":
                return indexed
            self.at = start
        group = self.group()
        if braced and len(group.items) == 1 and isinstance(group.items[0], Group):
            group = group.items[0]
        if self.vocabulary.applies(word, group):
            return tree.Call(word.at, word, group)
        self.pending = _bare(group)
        return None

    def raised(self, base: Node) -> Node:
        if self.match(_DAGGER):
            return tree.Marked(base.at, "†", base)
        if isinstance(base, Word):
            if self.match(_STAR):
                return replace(base, accent=base.accent or HAT)
            if label := self.match(_LABEL):
                return subscripted(base, label["label"], self.vocabulary)
            start = self.at
            if above := self.match(_OBSERVATION):
                marked = replace(base, above=re.sub("[ (){}]", "", above[1] or above[2] or above[3]))
                if self.vocabulary.knows(marked) or (marked.above in "ijk" and base.flat != "e"):
                    return marked
                self.at = start
        if not (isinstance(base, Word) and base.flat == "e" and self.peek() == "t") and self.transposed(base):
            primed = isinstance(base, Word) and "'" in self.text[self.at - 3 : self.at]
            return replace(base, primes=1) if primed and isinstance(base, Word) else tree.Marked(base.at, "ᵀ", base)
        with self.inside("^"):
            exponent = self.signed(self.argument)
            while self.peek() == "_" and isinstance(exponent, Word) and isinstance(base, Word | Group):
                if self.text[self.at - 1] == "}":
                    break
                self.at += 1
                exponent = self.subscripted(exponent)
            if self.take("^"):
                exponent = self.raised(exponent)
        return tree.Power(base.at, base, exponent)

    def transposed(self, base: Node) -> bool:
        """Whether the exponent is a T that is no name."""
        start = self.at
        if self.take("'"):
            return True
        found = self.match(_TRANSPOSE)
        if found and found[0].count("{") > found[0].count("}"):
            self.take("}")
        if found and self.vocabulary.knows(Word(0, found[0].strip("{ }"), BAR)):
            self.at = start
            return False
        return found is not None

    def argument(self, digit: bool = False) -> Node:
        """What one of LaTeX's commands applies to: a group, or else one symbol."""
        if digit and (found := self.match(re.compile("[0-9]"))):
            return Number(found.start(), found[0])
        self.peek()
        return self.word(alone=True) or self.primary()

    def primary(self) -> Node:
        character, at = self.peek(), self.at
        if character in CLOSERS:
            return _bare(self.group())
        if number := self.number():
            return number
        if word := self.word():
            is_call = self.text[self.at : self.at + 1] == "(" and word.stem.lower() != "sigma"
            is_sign = word.stem in SIGN_WORDS and not (is_call and not _BRACKETED_LIMITS.match(self.text, self.at))
            return tree.Sign(at, SIGN_WORDS[word.stem]) if is_sign else word
        if not self.take(_STARTERS):
            raise self.unexpected()
        with self.inside("{" if character == FRACTION else character):
            return self.construction(character, at)

    def construction(self, character: str, at: int) -> Node:
        if character in "Σ∏":
            return tree.Sign(at, character)
        if character in "∂∇":
            return self.operator(character, at)
        if character == "…":
            return tree.Dots(at)
        if character in ACCENTS:
            return _accented(self.argument(), ACCENTS[character])
        if character == FRACTION:
            return self.fraction(self.argument(digit=True), self.argument(digit=True))
        if character == PARTIAL_OF:
            first = self.argument()
            return tree.Derivative(at, *((first, (self.argument(),)) if self.peek() == "{" else (None, (first,))))
        if character == "√":
            operand = _bare(self.group()) if self.peek() in "({" else self.factor()
            if isinstance(operand, tree.Sign):
                return product_of((("", Word(at, "sqrt")), ("", operand)))
            return tree.Call(at, Word(at, "sqrt"), Group(at, "(", (operand,)))
        grid = self.grid(at)
        return grid if character == BEGIN else Group(at, "|", (grid,))

    def fraction(self, numerator: Node, denominator: Node) -> Node:
        return as_derivative(numerator, denominator) or tree.Fraction(numerator.at, numerator, denominator)

    def operator(self, symbol: str, at: int) -> Node:
        """∇, ∇², ∇_β and ∂_m. A ∂ by itself is left for its fraction."""
        order, variables = 1, ()
        for _ in range(2):
            if symbol == "∇" and self.match(re.compile(r"\^(?:2|\{2\})")):
                order = 2
            elif self.take("_"):
                variable = self.argument()
                if isinstance(variable, Word) and self.text[self.at - 1] != "}" and self.take("_"):
                    variable = self.subscripted(variable)
                variables = variable.items if isinstance(variable, Group) else (variable,)
        return tree.Derivative(at, None, variables, order) if variables or symbol == "∇" else Word(at, "∂")

    def bar(self) -> tree.Bar:
        at = self.at
        self.take("|")
        self.take("_")
        places = self.group().items if self.peek() in "{(" else (self.factor(),)
        return tree.Bar(at, places)

    def limits(self, sign: tree.Sign) -> Node | None:
        if not sign.index and (found := self.match(_BRACKETED_LIMITS)):
            index, first, last = filter(None, found.groups())
            start = found.start(3) if found[3] else found.start(6)
            end = _Parser(self.spelled, self.vocabulary, start, start + len(last)).terms()
            return replace(sign, index=index, first=Number(start, first), last=end)
        if sign == tree.Sign(0, sign.symbol) and (found := self.match(_PASTED_LIMITS)):
            return replace(sign, index=next(filter(None, found.groups())))
        if self.take("^"):
            self.peek()
            letter = None if self.peek() in "{(" else self.match(re.compile("[A-Za-z]"))
            return replace(sign, last=Word(letter.start(), letter[0]) if letter else self.argument(digit=True))
        if not self.take("_"):
            return None
        if self.peek() not in "{(":
            run = RUN.match(self.text, self.at)
            if run and not re.match("[ijkln]|t(?!.)", run[0]):  # sum_xy, as a program names it
                self.at = run.end()
                term = _Parser(self.spelled, self.vocabulary, *run.span()).terms()
                return tree.Call(sign.at, Word(sign.at, "sum"), Group(sign.at, "(", (term,)))
            if found := self.match(re.compile(r"([a-z])(?:=([01]))?|([01])")):
                first = found[2] or found[3]
                return replace(sign, index=found[1] or "", first=Number(found.start(), first) if first else None)
            raise self.unexpected()
        if found := self.match(_BRACKETED_LIMITS):
            self.at = found.start()
            return sign
        if pair := self.match(_PAIRS):
            return replace(sign, index=pair[1] + (pair[2] or ",") + pair[3])
        return self.lower_limit(sign)

    def lower_limit(self, sign: tree.Sign) -> tree.Sign:
        """`{i=1}`, `{i}`, `{1}`, or `{1 ≤ i ≤ n}`."""
        start = self.at
        text = self.braced()
        if found := re.fullmatch(r"([A-Za-z])(?:=(\d{1,3}))?|(\d)", text):
            first = found[2] or found[3]
            return replace(sign, index=found[1] or "", first=Number(start, first) if first else None)
        if found := re.fullmatch(r"1≤([a-z])(?:([<,≠])([a-z]))?≤([A-Za-z])", text):
            index = found[1] + (found[2] or "") + (found[3] or "")
            return replace(sign, index=index, first=Number(start, "1"), last=Word(start, found[4]))
        if found := re.fullmatch(r"(?:([a-z])[:|,])?[yY]([a-z])=([01])", text):
            return replace(sign, index=found[2], label=found[3])
        if found := re.fullmatch(r"(?:all|∀)?([a-z])(?:∈\[[nNm]\])?", text):
            return replace(sign, index=found[1])
        raise self.error("These limits cannot be read. Write them as in \\sum_{i=1}^{n}.", start)

    def group(self) -> Group:
        bracket, at = self.peek(), self.at
        self.at += 1
        rows: list[list[Node]] = [[]]
        given: list[Node] = []
        with self.inside(bracket):
            while self.peek() != CLOSERS[bracket] or (bracket in "|‖" and not rows[0]):
                (given or rows[-1]).append(self.item())
                if bracket != "|" and self.take("|"):
                    given.append(self.item())
                if not (separator := self.take(",;")):
                    break
                rows += [[]] * (separator == ";" and bracket == "[")
        if not self.take(CLOSERS[bracket]):
            if self.at >= len(self.text) or self.peek() in ")]}":
                raise self.error("This bracket is never closed.", at)
            raise self.unexpected()
        if len(rows) > 1:
            return Group(at, "{", (tree.Grid(at, tuple(map(tuple, rows))),))
        return Group(at, bracket, tuple(rows[0]), tuple(given))

    def grid(self, at: int) -> tree.Grid:
        """Each cell is read by itself, since `&` is a blank everywhere else."""
        rows: list[list[Node]] = [[]]
        start, depth = self.at, 0
        for place in range(start, len(self.text)):
            character = self.text[place]
            if depth == 0 and character in f"&{ROW}{END}":
                if self.text[start:place].strip():
                    cell = _Parser(self.spelled, self.vocabulary, start, place)
                    cell.open = [*self.open]
                    rows[-1].append(cell.terms())
                    if cell.peek() != "\0":
                        raise cell.unexpected()
                start = place + 1
                rows += [[]] * (character == ROW)
                if character == END:
                    self.at = start
                    return tree.Grid(at, tuple(tuple(row) for row in rows if row))
            depth += (character in BEGIN + BEGIN_BARS) - (character == END)
        raise self.error("This matrix is never closed.", at)


def _bare(group: Group) -> Node:
    """Braces round one thing are invisible."""
    is_invisible = group.bracket == "{" and len(group.items) == 1 and not isinstance(group.items[0], tree.Terms)
    return group.items[0] if is_invisible else group


def _accented(node: Node, accent: str) -> Node:
    inner = unwrapped(node)
    if isinstance(inner, Word) and not inner.accent:
        return replace(inner, accent=accent)
    return tree.Marked(node.at, accent, inner)
