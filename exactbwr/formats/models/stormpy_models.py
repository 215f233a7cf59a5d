"""Sparse models that stormpy built."""

from functools import partial
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.formats.models.draft import Draft, certain_rewards
from exactbwr.model.labelled import Kind, LabelledModel, Players, Rewards, RewardStructure, unsupported
from exactbwr.model.names import Columns
from exactbwr.model.numbers import read_column
from exactbwr.model.origin import Origin
from exactbwr.runtime.progress import report


def labelled_model(built: Any) -> LabelledModel:
    kind, matrix = Kind.named(built.model_type.name), built.transition_matrix
    if built.supports_parameters:
        raise unsupported("a model with parameters")
    report("copying the model from Storm")
    choice_starts = ints.integers([*map(matrix.get_row_group_start, range(built.nr_states)), matrix.nr_rows])
    move_starts, targets, lower, upper = _entries(matrix, built.supports_uncertainty)
    origin = Origin(numbered_by="storm")
    draft = Draft(kind, choice_starts, move_starts, targets, lower, rounded=True, upper=upper, origin=origin)
    labeling = built.labeling
    draft.labels = {name: ints.integers(list(labeling.get_states(name))) for name in sorted(labeling.get_labels())}
    structures = built.reward_models
    draft.rewards = [RewardStructure(name, partial(_rewards, structures[name])) for name in sorted(structures)]
    if kind is Kind.CTMC:
        draft.take_as_rates(np.ones(matrix.nr_rows, dtype=bool))
    elif kind is Kind.MA:
        draft.exit_rates = _numbers(built.exit_rates).scattered(choice_starts[:-1], matrix.nr_rows)
    elif kind is Kind.SMG:
        owners = ints.integers([owner if owner < 2**31 else -1 for owner in built.get_state_player_indications()])
        draft.players = Players(tuple(map(str, range(1, owners.max() + 2))), owners)
    if built.has_choice_labeling():
        texts, chosen = tuple(sorted(built.choice_labeling.get_labels())), np.full(matrix.nr_rows, -1)
        for slot, text in enumerate(texts):
            chosen[list(built.choice_labeling.get_choices(text))] = slot
        draft.choice_names = texts, chosen
    if built.has_state_valuations() and (columns := _columns(built.state_valuations)):
        draft.valuations = Columns(draft.size, columns, is_in_declared_order=False)
    return draft.finished()


def _entries(matrix: Any, has_intervals: bool) -> tuple[Array, Array, Rationals, Rationals | None]:
    targets, texts, upper_texts = [], [], []
    for entry in matrix:
        targets.append(entry.column)
        if has_intervals:
            texts.append(str(entry.value.lower()))
            upper_texts.append(str(entry.value.upper()))
        else:
            texts.append(str(entry.value))
    starts = ints.offsets([len(matrix.get_row(row)) for row in range(matrix.nr_rows)])
    return starts, ints.integers(targets), _numbers(texts), _numbers(upper_texts) if has_intervals else None


def _numbers(values: Any) -> Rationals:
    return read_column(list(map(str, values)), lambda index: f"entry {index}")[0]


def _rewards(structure: Any) -> Rewards:
    if structure.has_transition_rewards:
        raise InputError("call reduce_to_state_based_rewards() on a model with transition rewards first")
    return Rewards(
        states=_earned(structure.state_rewards) if structure.has_state_rewards else None,
        choices=_earned(structure.state_action_rewards) if structure.has_state_action_rewards else None,
    )


def _earned(values: Any) -> Rationals:
    if not hasattr(values[0], "isPointInterval"):
        return _numbers(values)
    return certain_rewards(_numbers(value.lower() for value in values), _numbers(value.upper() for value in values))


def _columns(valuations: Any) -> dict[str, Array]:
    discrete = [v for v in valuations.get_all_variables() if v.has_boolean_type() or v.has_integer_type()]
    return {variable.name: np.array(valuations.get_values_states(variable)) for variable in discrete}
