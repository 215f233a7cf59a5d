"""The exact referee for stochastic mean-payoff games, MDPs and Markov chains.

Each public name is imported when it is first used, so that a small job starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactbwr.certificates.certificate import Certificate, Check
    from exactbwr.chains.analysis import Analysis
    from exactbwr.formats.answers.reading import load_answer
    from exactbwr.formats.certificate_file import check, save_certificate
    from exactbwr.formats.drawing import draw
    from exactbwr.formats.loading import save
    from exactbwr.formats.models.arrays import from_arrays, to_arrays
    from exactbwr.formats.models.bwr_json import from_json
    from exactbwr.formats.models.environments import from_gymnasium, from_pandas, from_quantecon
    from exactbwr.formats.models.graphs import from_networkx, to_networkx
    from exactbwr.formats.writing import to_json
    from exactbwr.generators import generate
    from exactbwr.model.errors import ExactBWRError, InputError, InternalError, LimitError, UnsupportedError
    from exactbwr.model.game import Game
    from exactbwr.paper.perturbation import delta, perturb
    from exactbwr.paper.schemes import approximate
    from exactbwr.questions.loading import from_stormpy, load, load_model
    from exactbwr.questions.model import Model
    from exactbwr.questions.results import Result
    from exactbwr.runtime.progress import on_progress
    from exactbwr.solver.solution import Solution
    from exactbwr.solver.solving import solve
    from exactbwr.verification.audit.auditing import audit
    from exactbwr.verification.verdict import Verdict
    from exactbwr.verification.verifying import analyze, verify

_HOMES = {
    "certificates.certificate": ["Certificate", "Check"],
    "chains.analysis": ["Analysis"],
    "formats.answers.reading": ["load_answer"],
    "formats.certificate_file": ["check", "save_certificate"],
    "formats.drawing": ["draw"],
    "formats.loading": ["save"],
    "formats.models.arrays": ["from_arrays", "to_arrays"],
    "formats.models.bwr_json": ["from_json"],
    "formats.models.environments": ["from_gymnasium", "from_pandas", "from_quantecon"],
    "formats.models.graphs": ["from_networkx", "to_networkx"],
    "formats.writing": ["to_json"],
    "generators": ["generate"],
    "model.errors": ["ExactBWRError", "InputError", "InternalError", "LimitError", "UnsupportedError"],
    "model.game": ["Game"],
    "paper.perturbation": ["delta", "perturb"],
    "paper.schemes": ["approximate"],
    "questions.loading": ["from_stormpy", "load", "load_model"],
    "questions.model": ["Model"],
    "questions.results": ["Result"],
    "runtime.progress": ["on_progress"],
    "solver.solution": ["Solution"],
    "solver.solving": ["solve"],
    "verification.audit.auditing": ["audit"],
    "verification.verdict": ["Verdict"],
    "verification.verifying": ["analyze", "verify"],
}
__all__ = [
    "Analysis",
    "Certificate",
    "Check",
    "ExactBWRError",
    "Game",
    "InputError",
    "InternalError",
    "LimitError",
    "Model",
    "Result",
    "Solution",
    "UnsupportedError",
    "Verdict",
    "analyze",
    "approximate",
    "audit",
    "check",
    "delta",
    "draw",
    "from_arrays",
    "from_gymnasium",
    "from_json",
    "from_networkx",
    "from_pandas",
    "from_quantecon",
    "from_stormpy",
    "generate",
    "load",
    "load_answer",
    "load_model",
    "on_progress",
    "perturb",
    "save",
    "save_certificate",
    "solve",
    "to_arrays",
    "to_json",
    "to_networkx",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name == "testing":
        return import_module("exactbwr.testing")
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"exactbwr.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'exactbwr' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
