"""Hypervectors: the MCR algebra, clean-up, and a memory of facts that answers compositional questions."""

from indicant.hdc.items import ItemMemory, Match
from indicant.hdc.memory import FactMemory
from indicant.hdc.questions.english import NotUnderstood
from indicant.hdc.questions.replies import Answer, Reply
from indicant.hdc.resonator import factor
from indicant.hdc.space import Hypervector, Space
from indicant.hdc.structures import FormCodec, Scale

__all__ = [
    "Answer",
    "FactMemory",
    "FormCodec",
    "Hypervector",
    "ItemMemory",
    "Match",
    "NotUnderstood",
    "Reply",
    "Scale",
    "Space",
    "factor",
]
