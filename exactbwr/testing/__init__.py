"""Testing other people's solvers: Hypothesis strategies, assertions for pytest, and campaigns."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactbwr.testing.assertions import assert_correct, check_solver
from exactbwr.testing.corpus import corpus_games

if TYPE_CHECKING:
    from exactbwr.testing.strategies import games, markov_chains, mdps, mean_payoff_games, simple_stochastic_games

__all__ = [
    "assert_correct",
    "check_solver",
    "corpus_games",
    "games",
    "markov_chains",
    "mdps",
    "mean_payoff_games",
    "simple_stochastic_games",
]


def __getattr__(name: str) -> Any:
    """The strategies come on demand, since campaigns do not need Hypothesis loaded."""
    if name not in __all__:
        raise AttributeError(f"module 'exactbwr.testing' has no attribute {name!r}")
    return getattr(import_module("exactbwr.testing.strategies"), name)
