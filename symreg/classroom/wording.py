"""How a question is put on the sheet."""

from collections.abc import Mapping
from fractions import Fraction

from sympy import Symbol

from symreg.algebra.written import chain
from symreg.classroom.tasks import Task, number
from symreg.derivation.opening import as_typed
from symreg.messages import Text, listed, say
from symreg.notation.printing import math
from symreg.regression.glossary import Glossary
from symreg.regression.problem import Problem


def values(named: Mapping[str, Fraction], lang: str) -> Text:
    return listed([math(chain(Symbol(name), number(value))) for name, value in named.items()], lang)


def setting(problem: Problem) -> Text:
    """The loss is named and not written out, since a question may ask for it."""
    lang, model = problem.style.lang, problem.model
    unknowns = listed([math(param) for param in model.params], lang)
    parts = [
        say("classroom.setting.model", lang, model=math(as_typed(model, model.noise)), unknowns=unknowns),
        say(f"classroom.setting.{problem.loss.id}", lang, loss=math(Glossary(problem).loss)),
    ]
    if problem.weights is not None:
        parts.append(say("classroom.setting.weights", lang, weights=math(problem.weights)))
    if problem.ridge is not None:
        penalised = listed([math(param) for param in problem.penalised], lang)
        parts.append(say("classroom.setting.ridge", lang, ridge=math(problem.ridge), unknowns=penalised))
    return Text.of(*[part for sentence in parts for part in (" ", sentence)][1:])


def prompt(task: Task) -> Text:
    question, lang, model = task.question, task.lang, task.problem.model
    if question.prompt:
        return Text.of(question.prompt)
    if question.predict:
        return say(
            "classroom.ask.predict", lang, asked=math(Symbol(model.target.name)), at=values(question.predict, lang)
        )
    if task.is_for_equations:
        return say(f"classroom.ask.{question.kind}_equations", lang)
    if task.goal is None or task.goal.claim is None:
        return say("classroom.ask.work", lang, asked=listed([math(param) for param in model.params], lang))
    kind = "prove" if task.is_proof else question.kind
    return say(f"classroom.ask.{kind}", lang, asked=math(task.goal.claim.chains[0]))


def demand(task: Task) -> Text:
    """The form that the answer must have."""
    question, tolerance = task.question, task.question.tolerance
    if tolerance:
        size = f"{float(tolerance.size * 100):g}%" if tolerance.relative else math(number(tolerance.size))
        return say("classroom.ask.tolerance", task.lang, size=size)
    if question.kind == "number":
        return say("classroom.ask.digits", task.lang, digits=question.digits or 2)
    return say("classroom.ask.lines", task.lang) if question.kind == "work" else Text.of()
