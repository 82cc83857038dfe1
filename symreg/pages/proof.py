"""A proof on a page: the claim, its setting, the results that it uses, and the argument."""

from symreg.algebra.written import Chain
from symreg.documents.model import Argument, Block, Document, Equations, Paragraph
from symreg.messages import Math, say
from symreg.notation.printing import math
from symreg.proving.wording import Written, joined


def document(proof: Written) -> Document:
    lang = proof.lang
    page: list[Block] = [Equations(proof.claim), Paragraph(joined(" ", (step.reason for step in proof.preface)))]
    known = [reasoned.chain for reasoned in proof.chains if reasoned.section == "known"]
    if known:
        page.append(Paragraph(say("proving.section.known", lang, results=joined("; ", map(_quoted, known)))))
    has_lemmas = any(reasoned.section == "lemmas" for reasoned in proof.chains)
    for section in ("lemmas", "proof"):
        page += [Paragraph(say(f"proving.section.{section}", lang))] if has_lemmas else []
        page += [Argument(reasoned.chain, reasoned.reasons) for reasoned in proof.chains if reasoned.section == section]
    return Document(say("proving.title", lang), tuple(page), lang)


def _quoted(line: Chain) -> Math:
    formula = math(Chain(line.members))
    return Math(rf"\text{{({line.number})}}\ {formula.latex}", f"({line.number}) {formula}")
