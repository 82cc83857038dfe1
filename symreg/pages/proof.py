"""A proof on a page: the claim, its setting, the results that it uses, and the argument."""

from symreg.documents.model import Argument, Block, Document, Equations, Paragraph
from symreg.messages import Text, say
from symreg.proving.wording import Written


def document(proof: Written) -> Document:
    lang = proof.lang
    setting = Text.of(*[piece for step in proof.preface for piece in (" ", step.reason)][1:])
    page: list[Block] = [Equations(proof.claim), Paragraph(setting)]
    sections = list(dict.fromkeys(reasoned.section for reasoned in proof.chains))
    for section in sections:
        if len(sections) > 1:
            page.append(Paragraph(say(f"proving.section.{section}", lang)))
        page += [Argument(reasoned.chain, reasoned.reasons) for reasoned in proof.chains if reasoned.section == section]
    return Document(say("proving.title", lang), tuple(page), lang)
