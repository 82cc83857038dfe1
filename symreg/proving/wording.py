"""Puts an outline into words: the setting, the notation, the quoted results, and a reason for each line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sympy import Expr, S, Symbol

from symreg.algebra.failures import OutOfReach
from symreg.algebra.nodes import Expectation, Variance
from symreg.algebra.trees import free, replaced, stem
from symreg.algebra.written import Chain, chain, plus, power
from symreg.derivation.steps import Step
from symreg.messages import Math, Text, listed, say
from symreg.notation.printing import math
from symreg.proving.laws import Lemma, Line, Reason
from symreg.proving.passages import Outline, Passage
from symreg.proving.shapes import nodes_of, parts_of
from symreg.proving.statements import statement
from symreg.proving.workshop import Workshop
from symreg.regression.moments import worked_out
from symreg.regression.sampling import InverseEntry, NewError

_BACKWARDS = {"split", "constant", "multiply_out"}


@dataclass(frozen=True)
class Reasoned:
    """A chain with a rule and a reason for each of its signs."""

    chain: Chain
    rules: tuple[str, ...]
    reasons: tuple[Text, ...]
    section: str

    @property
    def steps(self) -> tuple[Step, ...]:
        members, signs = self.chain.members, self.chain.signs
        numbers = [*[None] * (len(signs) - 1), self.chain.number]
        return tuple(
            Step(self.rules[k], self.reasons[k], (Chain(members[k : k + 2], numbers[k], (sign,)),), self.section)
            for k, sign in enumerate(signs)
        )


@dataclass(frozen=True)
class Written:
    """A proof as it is shown: the claim, the steps that set the scene, and the chains of the three sections."""

    claim: tuple[Chain, ...]
    preface: tuple[Step, ...]
    chains: tuple[Reasoned, ...]
    lang: str


class Writer:
    def __init__(self, workshop: Workshop) -> None:
        self.workshop, self.problem, self.lang = workshop, workshop.problem, workshop.problem.style.lang
        params = self.problem.model.params
        has_hats = workshop.is_random or workshop.aliases or self.problem.style.hats
        self.hats = {param: workshop.glossary.estimate(param) for param in params if has_hats and workshop.at_optimum}
        self.hats |= {param: alias for alias, param in workshop.aliases.items()}
        meanings = {meaning: name for name, meaning in workshop.glossary.definitions.items()}
        own = {meanings.get(meaning, meaning): name for name, meaning in workshop.textbook.items()}
        self.look = self.hats | {stem(usual): stem(name) for usual, name in own.items() if not parts_of(usual)}
        self.numbers: dict[Lemma, str] = {}

    def say(self, key: str, **arguments: object) -> Text:
        return say(f"proving.{key}", self.lang, **{name: self._inline(value) for name, value in arguments.items()})

    def _inline(self, value: object) -> Text | Math | str:
        return value if isinstance(value, Text | Math | str) else math(self.shown(value))

    def shown(self, formula: Expr | Chain) -> Expr | Chain:
        if isinstance(formula, Chain):
            return replace(formula, members=tuple(replaced(member, self.look) for member in formula.members))
        return replaced(formula, self.look)

    def written(self, claim: Sequence[Chain], outline: Outline, notes: Iterable[Step] = ()) -> Written:
        lemmas = sorted(outline.lemmas, key=lambda lemma: (outline.lemmas[lemma] is not None, lemma.rank))
        self.numbers = {lemma: str(number) for number, lemma in enumerate(lemmas, start=1)}
        chains = [self._lemma(lemma, outline.lemmas[lemma]) for lemma in lemmas]
        chains += [self._reasoned(passage, "proof") for passage in outline.passages]
        passages = (*outline.passages, *filter(None, outline.lemmas.values()))
        members = [member for line in claim for member in line.members]
        apart = self._apart(members)
        members += [member for passage in passages for member in passage.members]
        members += [side for lemma in lemmas for side in (lemma.left, lemma.right)]
        preface = (Step("setting", joined(" ", [*self._setting(members), *apart])), *self.notation(members), *notes)
        return Written(
            tuple(map(self.shown, claim)),
            tuple(replace(step, section="setting") for step in preface),
            tuple(chains),
            self.lang,
        )

    def _lemma(self, lemma: Lemma, passage: Passage | None) -> Reasoned:
        quoted = Passage(lemma.left, [Line(lemma.right, (lemma.source or Reason("known"),))])
        return self._reasoned(passage or quoted, "lemmas" if passage else "known", self.numbers[lemma])

    def _reasoned(self, passage: Passage, section: str, number: str | None = None) -> Reasoned:
        members = tuple(passage.members)
        signs = (*"=" * (len(members) - 2), passage.last_sign)
        rules = tuple(line.grounds[0].id if isinstance(line.grounds[0], Reason) else "lemma" for line in passage.lines)
        return Reasoned(
            self.shown(Chain(members, number, signs)), rules, tuple(map(self._reason, passage.lines)), section
        )

    def _reason(self, line: Line) -> Text:
        reasons = [ground for ground in line.grounds if isinstance(ground, Reason)]
        cited = sorted((self.numbers[ground] for ground in line.grounds if isinstance(ground, Lemma)), key=int)
        parts = [self.say("reason.lemma", numbers=", ".join(f"({number})" for number in cited))] if cited else []
        for name in dict.fromkeys(reason.id for reason in reasons):
            alike = [reason.about for reason in reasons if reason.id == name]
            about = {key: joined(", ", dict.fromkeys(self._inline(each[key]) for each in alike)) for key in alike[0]}
            if (rule := statement(name, self.problem)) is not None:
                about["rule"] = Text.of(math(rule))
            key = f"{name}_backwards" if line.backwards and name in _BACKWARDS else name
            parts.append(
                self.say(f"reason.{key}{'s' if name == 'normal_equation' and len(alike) > 1 else ''}", **about)
            )
        return joined("; ", parts)

    def _setting(self, members: Sequence[Expr]) -> list[Text]:
        workshop, problem, model, sampling = self.workshop, self.problem, self.problem.model, self.workshop.sampling
        has_noise = workshop.is_random and not problem.loss.logistic
        right = sampling.mean_response if workshop.is_random else model.prediction
        right = plus(*(right.args if right.is_Add else [right]), sampling.noise) if has_noise else right
        left = Expectation(model.response) if workshop.is_random and not has_noise else model.response
        equation = math(chain(left, right if model.is_matrix else sampling.with_means(right)))
        parts = [self.say("setting.model", model=equation)]
        if workshop.at_optimum:
            method = "logistic" if problem.loss.logistic else "squares"
            extras = [self.say(f"setting.{name}", name=value) for name, value in self._settings() if value is not None]
            estimates = listed([self._inline(param) for param in model.params], self.lang)
            parts.append(self.say(f"setting.{method}", estimates=estimates, extras=Text.of(*extras)))
        if workshop.is_random:
            parts += self._assumptions(members)
        return parts

    def _settings(self) -> list[tuple[str, Expr | None]]:
        problem = self.problem
        return [
            ("weights", problem.weights and (problem.weights if problem.model.is_matrix else problem.weight)),
            ("ridge", problem.ridge),
        ]

    def _assumptions(self, members: Sequence[Expr]) -> Iterator[Text]:
        sampling = self.workshop.sampling
        if self.problem.loss.logistic:
            yield self.say("setting.labels")
            return
        moments = {
            "mean": chain(Expectation(sampling.noise), 0),
            "variance": chain(Variance(sampling.noise), sampling.error_variance),
        }
        yield self.say("setting.errors", **moments)
        names = self._names(members)
        meanings = [self.workshop.glossary.definitions[name] for name in names]
        if any(isinstance(name, NewError) for expr in (*members, *meanings) for name in free(expr)):
            yield self.say("setting.new_point")

    def _apart(self, claimed: Sequence[Expr]) -> list[Text]:
        """Which points the claim takes to differ."""
        if not self.workshop.is_random or sum(node.is_Indexed for side in claimed for node in set(nodes_of(side))) < 2:
            return []
        try:
            pairs = worked_out(self.problem, claimed, self.workshop.glossary.definitions).apart
        except OutOfReach:
            return []
        ordered = sorted(
            {tuple(sorted(pair, key=str)) for pair in pairs if any(free(index) for index in pair)}, key=str
        )
        return [self.say("setting.apart", indexes=chain(*pair, relations="≠")) for pair in ordered]

    def _names(self, members: Iterable[Expr]) -> list[Expr]:
        """The names in use, each after those that it is defined by."""
        definitions, found = self.workshop.glossary.definitions, dict[Expr, None]()
        general = {name.base: name for name in definitions if name.is_Indexed}

        def visit(expr: Expr) -> None:
            for node in nodes_of(expr):
                name = general.get(node.base, node) if node.is_Indexed else node
                if name in definitions and name not in found:
                    if not isinstance(name, InverseEntry):
                        visit(definitions[name])
                    found[name] = None

        for member in members:
            visit(member)
        return list(found)

    def notation(self, members: Sequence[Expr], known: Iterable[Expr] = ()) -> Iterator[Step]:
        workshop, library, names = self.workshop, self.workshop.library, self._names(members)
        plain_means = [name for mean, name in library.means.items() if mean.args[0].function.is_Indexed]
        obvious = {
            *known,
            *self.hats.values(),
            *plain_means,
            self.problem.weights,
            workshop.is_random and workshop.sampling.noise,
        }
        listed_names = [name for name in names if name not in obvious and not isinstance(name, InverseEntry)]
        parts = [self._inline(_definition(name, library.meaning(name))) for name in listed_names]
        if any(isinstance(name, InverseEntry) for name in names):
            parts.append(self.say("setting.entries", entry=Symbol("C_jk"), rule=statement("entries", self.problem)))
        if parts:
            yield Step("notation", self.say("setting.notation", names=joined(", ", parts)))


def _definition(name: Expr, meaning: Expr) -> Chain:
    """R and s are known by their squares."""
    return chain(power(name, 2), meaning.base) if meaning.is_Pow and meaning.exp is S.Half else chain(name, meaning)


def joined(separator: str, items: Iterable[Text | Math | str]) -> Text:
    return Text.of(*[piece for item in items for piece in (separator, item)][1:])
