"""The lemma harness: statements declared in a few lines each, and one engine that tries to refute them."""

from exactbwr.paper.lemmas.engine import run_statements
from exactbwr.paper.lemmas.outcome import Outcome
from exactbwr.paper.lemmas.statement import Draw, Statement, at_most, below, equal, statement
from exactbwr.paper.lemmas.tools import Pair, pairs, values
from exactbwr.testing.shapes import Shape

__all__ = [
    "Draw",
    "Outcome",
    "Pair",
    "Shape",
    "Statement",
    "at_most",
    "below",
    "equal",
    "pairs",
    "run_statements",
    "statement",
    "values",
]
