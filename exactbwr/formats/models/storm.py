"""The PRISM language and JANI, through stormpy's exact builder. stormpy only builds: no value comes from it."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from exactbwr.formats import files
from exactbwr.formats.labelled import LabelledModel, choice_labels, model_kind, unsupported
from exactbwr.formats.question import parse_question, satisfying, uses_only_labels
from exactbwr.model import integers as ints
from exactbwr.model.errors import InputError, InternalError
from exactbwr.model.game import Game
from exactbwr.model.names import Columns
from exactbwr.model.rationals import Rationals, read_column
from exactbwr.runtime.progress import report

_KEYWORDS = {"stochastic": "CTMC", "probabilistic": "DTMC", "nondeterministic": "MDP"}
_UNPAID = "states without a move earn nothing, as in Storm"
_PAID_BY_PRISM = "; PRISM pays them their state rewards, so to compare with PRISM add --deadlock-rewards"
_MODEL_TYPE = re.compile(
    r"(?m)^\s*(i?dtmc|i?mdp|smg|ctmc|ctmdp|ma|i?pomdp|pta|csg|stochastic|probabilistic|nondeterministic)\b(?!\s*:)"
)


def read(
    path: Path, format: str, prop: str | None, constants: str | Mapping[str, Any] | None, deadlock_rewards: bool
) -> Game:
    text = files.read_text(path).decode()
    question = None if prop is None else parse_question(prop)
    if format == "prism" and (declared := _MODEL_TYPE.search(text)):
        model_kind(_KEYWORDS.get(declared[1], declared[1]))
    try:
        import stormpy
    except ImportError:
        raise InputError('the PRISM language and JANI need the extra "storm": pip install "stormpy>=2,<3"') from None
    report("building the model with Storm")
    with _storm_speaking():
        program = _program(stormpy, text, format, constants)
        expression = question is not None and question.kind != "reward" and not uses_only_labels(question.target)
        formulas = (
            stormpy.parse_properties(_formulas(program, question.target), program) if expression and question else None
        )
        built = _built(stormpy, program, formulas)
    model = labelled_model(built, program if format == "prism" else None)
    if len(model.labels.pop("out_of_bounds", ())):
        raise InputError("an update takes a variable out of its range")
    model.details["names"] = model.details.get("valuations")
    if len(model.labels.get("deadlock", ())) and (question is None or question.kind == "reward"):
        for name, structure in built.reward_models.items():
            if structure.has_state_rewards and deadlock_rewards:
                model.rewards[name] = partial(_rewards_with_deadlocks, stormpy, text, constants, model, name, structure)
            elif structure.has_state_rewards:
                model.notes = (_UNPAID + _PAID_BY_PRISM * (format == "prism"),)
    if not formulas:
        return model.pose(question)
    # Storm labels each atomic expression, and leaves their Boolean combination to us.
    atoms = "|".join(map(re.escape, sorted(model.labels, key=len, reverse=True)))
    target = re.sub(rf"(?<!\w)(?:{atoms})(?!\w)", r'"\g<0>"', str(formulas[0].get_raw_formula()))
    if not uses_only_labels(target):
        raise InputError("the target must be an expression over the model's variables, with no nested property")
    return model.pose(question, satisfying(target, model.labels, model.size))


def _program(stormpy: Any, text: str, format: str, constants: str | Mapping[str, Any] | None) -> Any:
    if format == "jani":
        program, _ = stormpy.parse_jani_model_from_string(text)
        model_kind(program.model_type.name)
    else:
        with tempfile.TemporaryDirectory() as folder:  # Storm reads only plain files with plain line ends
            (copy := Path(folder, "model.prism")).write_text(text, encoding="utf-8")
            program = stormpy.parse_prism_program(str(copy), prism_compatibility=True, simplify=False)
    if isinstance(constants, Mapping):
        constants = ",".join(f"{key}={str(value).lower()}" for key, value in constants.items())
    if constants:
        program, _ = stormpy.instantiate_constants(program, constants, [])
    if missing := [constant.name for constant in program.constants if not constant.defined]:
        wanted = ",".join(f"{name}=..." for name in missing)
        raise InputError(f"constants are open, and exactbwr does not model parameters; give them with --const {wanted}")
    return program


def _built(stormpy: Any, program: Any, formulas: Any = None) -> Any:
    options = stormpy.BuilderOptions(
        formulas, formulas and stormpy.io.SymbolicModelDescription(program), build_full=True
    )
    options.set_build_choice_origins(False)
    options.set_add_out_of_bounds_state()  # otherwise a variable that leaves its range wraps silently
    return stormpy.build_model[stormpy.Rational](program, options=options)


def _rewards_with_deadlocks(
    stormpy: Any, text: str, constants: Any, model: LabelledModel, name: str, structure: Any
) -> Rationals:
    """A deadlock earns its state reward in PRISM, but Storm drops it. So build again, with a loop at every state."""
    plain = re.sub(r"(?s)\bplayer\b.*?\bendplayer\b", "", re.sub("//.*", "", text))
    looping = re.sub(r"\bsmg\b", "mdp", plain) + "\nmodule exactbwr_loops [exactbwr_loop] true -> true; endmodule\n"
    with _storm_speaking():
        program = _program(stormpy, looping, "prism", constants)
        again = _built(stormpy, program)
    ours, theirs = model.details["valuations"].columns, _columns(again.state_valuations, program)
    if not all(np.array_equal(ours[variable], theirs[variable]) for variable in ours):
        raise InternalError("two builds of the model number its states differently")
    model.notes += ("states without a move earn their state rewards, as in PRISM",)
    return _rewards(model, structure, _numbers(again.reward_models[name].state_rewards))


def _formulas(program: Any, target: str) -> str:
    """The target as one expression. With a single formula Storm would stop exploring at the target, so add one."""

    def spelt_out(label: re.Match[str]) -> str:
        if not hasattr(program, "get_label_expression"):
            return label[1]  # JANI's labels are variables
        if not program.has_label(label[1]):
            raise InputError(f"an expression can use only the labels that the model declares, and not {label[0]}")
        return f"({program.get_label_expression(label[1])})"

    return re.sub(r'"([^"]*)"', spelt_out, target).replace(";", "") + "; true"


@contextmanager
def _storm_speaking() -> Iterator[None]:
    """Keep Storm's log off standard output, and turn its exceptions into ours."""
    sys.stdout.flush()
    kept = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    except Exception as error:
        if not isinstance(error, RuntimeError) and not type(error).__module__.startswith("stormpy"):
            raise
        if "nterval" in str(error):
            raise unsupported("a model with intervals") from None
        raise InputError(f"Storm cannot build it exactly: {' '.join(str(error).split())[:400]}") from None
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def from_stormpy(model: Any, *, prop: str | None = None) -> Game:
    """A game from a sparse model that stormpy built. Positions are named by that model's state indices."""
    return labelled_model(model).pose(prop)


def labelled_model(built: Any, program: Any = None) -> LabelledModel:
    kind, matrix = model_kind(built.model_type.name), built.transition_matrix
    if built.supports_parameters or built.supports_uncertainty:
        raise unsupported("a model with parameters" if built.supports_parameters else "a model with intervals")
    report("copying the model from Storm")
    choice_starts = ints.integers([*map(matrix.get_row_group_start, range(built.nr_states)), matrix.nr_rows])
    model = LabelledModel(kind, choice_starts, *_entries(matrix), rounded=True, details={"numbered_by": "storm"})
    labeling = built.labeling
    model.labels = {name: ints.integers(list(labeling.get_states(name))) for name in sorted(labeling.get_labels())}
    order = [reward.name for reward in program.reward_models] if program else sorted(built.reward_models)
    model.rewards = {
        name: partial(_rewards, model, built.reward_models[name]) for name in order if name in built.reward_models
    }
    model.rewards_are_numbered = program is not None
    if kind == "SMG":
        model.players = ints.integers(
            [owner if owner < 2**31 else -1 for owner in built.get_state_player_indications()]
        )
        declared = re.findall(r"(?m)^player\s+(\w+)", str(program or ""))
        model.player_names = tuple(declared or map(str, range(1, model.players.max() + 2)))
    if built.has_choice_labeling():
        texts, chosen = tuple(sorted(built.choice_labeling.get_labels())), np.full(matrix.nr_rows, -1)
        for slot, text in enumerate(texts):
            chosen[list(built.choice_labeling.get_choices(text))] = slot
        model.details |= choice_labels(texts, chosen)
    if built.has_state_valuations() and (columns := _columns(built.state_valuations, program)):
        model.details["valuations"] = Columns(model.size, columns, program is not None)
    return model


def _entries(matrix: Any) -> tuple[ints.Array, ints.Array, Rationals]:
    targets, texts = [], []
    for entry in matrix:
        targets.append(entry.column)
        texts.append(str(entry.value))
    starts = ints.offsets([len(matrix.get_row(row)) for row in range(matrix.nr_rows)])
    return starts, ints.integers(targets), _numbers(texts)


def _numbers(values: Any) -> Rationals:
    return read_column(list(map(str, values)), lambda index: f"entry {index}")[0]


def _rewards(model: LabelledModel, structure: Any, states: Rationals | None = None) -> Rationals:
    if structure.has_transition_rewards:
        raise InputError("call reduce_to_state_based_rewards() on a model with transition rewards first")
    return model.per_move(
        states=_numbers(structure.state_rewards) if states is None and structure.has_state_rewards else states,
        choices=_numbers(structure.state_action_rewards) if structure.has_state_action_rewards else None,
    )


def _columns(valuations: Any, program: Any) -> dict[str, ints.Array]:
    variables = {variable.name: variable for variable in valuations.get_all_variables()}
    names = list(variables)
    if program is not None:
        groups = [program.global_integer_variables, program.global_boolean_variables]
        groups += [
            group for module in program.modules for group in (module.integer_variables, module.boolean_variables)
        ]
        names = [variable.name for group in groups for variable in group if variable.name in variables]
    discrete = [name for name in names if variables[name].has_boolean_type() or variables[name].has_integer_type()]
    return {name: np.array(valuations.get_values_states(variables[name])) for name in discrete}
