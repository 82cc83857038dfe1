"""How a question is put on the sheet."""

from collections.abc import Mapping
from fractions import Fraction

from sympy import Symbol

from symreg.algebra.nodes import Norm
from symreg.algebra.trees import free
from symreg.algebra.written import chain, plus, power, times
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
    loss = say(f"classroom.setting.{problem.loss.id}", lang)
    if problem.ridge is not None:
        squares = [power(Norm(param) if model.is_matrix else param, 2) for param in problem.penalised]
        key = "classroom.setting." + ("plus" if problem.loss.factor > 0 else "minus")
        loss = say(key, lang, loss=loss, penalty=math(times(problem.ridge, plus(*squares))))
    return sentences(
        say("classroom.setting.model", lang, model=math(as_typed(model, model.noise)), unknowns=unknowns),
        say("classroom.setting.loss", lang, name=math(Glossary(problem).loss), loss=loss),
        Text.of() if problem.weights is None else say("classroom.setting.weights", lang, weights=math(problem.weights)),
    )


def sentences(*texts: Text) -> Text:
    return Text.of(*[part for text in texts if text.spans for part in (" ", text)][1:])


def meanings(task: Task) -> Text:
    """What the names in a claim stand for, since books differ on them."""
    if not (task.is_proof and task.goal and task.goal.claim):
        return Text.of()
    claim, problem = task.goal.claim, task.problem
    used = {name for line in claim.chains for member in line.members for name in free(member)} | {problem.model.i}
    explained = {Glossary(problem).loss, *problem.columns}
    lines = [
        math(chain(name, meaning))
        for name, meaning in claim.definitions.items()
        if free(name) <= used and name not in explained and meaning not in problem.model.params
    ]
    return say("classroom.ask.where", task.lang, names=listed(lines, task.lang)) if lines else Text.of()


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
    if task.is_for_the_fit and question.kind == "number":
        return say("classroom.ask.fit", lang)
    # A name such as MSE may have been read as its formula, which the sheet must not give away.
    is_unfolded = question.asks.isalpha() and task.target is not None and task.target.is_Mul
    asked = Symbol(question.asks) if is_unfolded else task.goal.claim.chains[0]
    kind = "prove" if task.is_proof else "steps" if question.kind == "work" and not task.milestones else question.kind
    return say(f"classroom.ask.{kind}", lang, asked=math(asked))


def demand(task: Task) -> Text:
    """The form that the answer must have."""
    question, tolerance = task.question, task.question.tolerance
    if tolerance:
        size = f"{float(tolerance.size * 100):g}%" if tolerance.relative else math(number(tolerance.size))
        return say("classroom.ask.tolerance", task.lang, size=size)
    if question.kind == "number":
        return say("classroom.ask.digits", task.lang, digits=question.digits or 2)
    return say("classroom.ask.lines", task.lang) if question.kind == "work" else Text.of()
