"""The objects of Gymnasium, QuantEcon and pandas. None of these libraries is imported."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.core.arena import RANDOM, WHITE
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Discounted, Objective, RewardUntil, Total
from exactbwr.core.rationals import Rationals
from exactbwr.formats.models import table
from exactbwr.formats.models.arrays import from_arrays
from exactbwr.formats.objective_json import with_discount
from exactbwr.model.game import Game
from exactbwr.model.listing import Listing
from exactbwr.model.number_options import NumberOptions
from exactbwr.model.numbers import Number, fraction
from exactbwr.model.snapping import FLOAT64_DIGITS


def from_gymnasium(env: Any, discount: Number | None = None, *, snap: bool = True, normalize: bool = False) -> Game:
    """The MDP of a toy-text environment. Its value is an episode's total reward; a time limit plays no part.

    States and actions keep their numbers. Where they are needed, the positions "start" and "end" come after them.

    Args:
        env: An environment whose unwrapped form has the table `P`, such as FrozenLake, CliffWalking or Taxi.
        discount: Discount the total by this factor. 1 means none.
        snap: Read each float as the simplest fraction within its rounding.
        normalize: Divide any row by its sum.

    Raises:
        InputError: The environment has no table, or its moves depend on more than the state.

    >>> import gymnasium
    >>> exactbwr.solve(from_gymnasium(gymnasium.make("CliffWalking-v1"))).result
    Fraction(-13, 1)
    """
    core = getattr(env, "unwrapped", env)
    if not hasattr(core, "P"):
        raise InputError(f"{type(core).__name__} has no table of transitions `P`, as the toy-text environments do")
    if getattr(core, "fickle_passenger", False):
        raise InputError("a fickle passenger's moves are not in the environment's table `P`")
    states = range(len(core.P))
    outcomes = [
        (state, action, *outcome)
        for state in states
        for action in range(len(core.P[state]))
        for outcome in core.P[state][action]
        if outcome[0]
    ]
    restless = {state for state, _, _, target, reward, _ in outcomes if target != state or reward}
    needs_end = any(is_over and target in restless for *_, target, _, is_over in outcomes)
    chances = getattr(core, "initial_state_distrib", ())
    starts = {str(state): chance for state, chance in enumerate(chances) if chance}

    owners = dict.fromkeys(map(str, states), WHITE)
    owners |= {name: RANDOM for name, is_needed in (("end", needs_end), ("start", len(starts) > 1)) if is_needed}
    listing = Listing(owners)
    for state, action, chance, target, reward, is_over in outcomes:
        listing.add(str(state), "end" if is_over and needs_end else str(target), reward, chance, action)
    if needs_end:
        listing.add("end", "end")
    for state, chance in starts.items() if len(starts) > 1 else ():
        listing.add("start", state, 0, chance)
    options = NumberOptions(snap=snap, normalize=normalize, digits=FLOAT64_DIGITS)
    game = Game.listed(listing, "start" if len(starts) > 1 else next(iter(starts), None), options=options)

    is_over = np.array([name == "end" for name in owners])
    if not needs_end:
        is_over[[target for *_, target, _, ends in outcomes if ends]] = True
    objective = _episode(game, is_over)
    if discount is not None and fraction(discount) != 1:
        factors = with_discount(game, discount).objective.factors  # type: ignore[union-attr]
        is_step = np.array([name != "start" for name in owners])[game.choice_sources]
        objective = Discounted(factors.where(is_step, Rationals.full(game.choice_count, 1)))
    return replace(game, naming=replace(game.naming, state_count=len(states)), objective=objective)


def _episode(game: Game, is_over: Array) -> Objective:
    """If every step costs but the last, an episode that never ends has the total -inf, whatever the last one pays."""
    goes_on = ~is_over[game.targets] & (game.owners == WHITE)[game.move_sources]
    if (game.rewards.num > 0).any() and (game.rewards.num[goes_on] < 0).all() and goes_on.any():
        return RewardUntil(is_over, missed=-1)
    return Total(is_over)


def from_quantecon(model: Any, *, snap: bool = False, normalize: bool = False) -> Game:
    """A `DiscreteDP` with its discount, or a `MarkovChain`. States are named by their indices.

    Args:
        model: Dense or sparse, in either formulation.
        snap: Read each float as the simplest fraction within its rounding.
        normalize: Divide any row by its sum.

    Raises:
        InputError: It is neither, or a row does not sum to 1.

    >>> import quantecon
    >>> exactbwr.analyze(from_quantecon(quantecon.MarkovChain([[0.9, 0.1], [0.5, 0.5]]))).stationary
    {'0': 5/6, '1': 1/6}
    """
    how: dict[str, Any] = {"snap": snap, "normalize": normalize}
    if hasattr(model, "beta"):
        pairs = {"s_indices": model.s_indices, "a_indices": model.a_indices} if np.ndim(model.R) == 1 else {}
        game = from_arrays(model.Q, model.R, layout="quantecon", **pairs, **how)
        if fraction(model.beta) == Fraction(1):
            return replace(game, objective=Total(np.zeros(game.size, dtype=bool)))
        return with_discount(game, model.beta)
    if hasattr(model, "P"):
        return from_arrays(model.P, layout="chain", **how)
    raise InputError(f"expected QuantEcon's DiscreteDP or MarkovChain, not {type(model).__name__}")


def from_pandas(frame: Any, *, discount: Number | None = None, snap: bool = False, normalize: bool = False) -> Game:
    """A game from a table of transitions, or a chain from a square matrix whose rows and columns name the states.

    Args:
        frame: With the columns state, next_state and probability, and perhaps action, reward and owner.
        discount: Ask for the discounted total, and not for the long-run average.
        snap: Read each float as the simplest fraction within its rounding.
        normalize: Divide any row by its sum.

    Raises:
        InputError: A column or a cell is missing, or a row does not sum to 1.

    >>> import pandas
    >>> exactbwr.solve(from_pandas(pandas.read_csv("examples/machine.csv"), discount=0.9)).result
    Fraction(430, 7)
    """
    if set(frame.index) == set(frame.columns):
        headings, columns = ["", *frame.columns], [list(frame.index), *(_cells(frame[key]) for key in frame.columns)]
        read = table.from_matrix
    else:
        frame = frame.reset_index(drop=None in frame.index.names)
        headings, columns = list(frame.columns), [_cells(frame.iloc[:, place]) for place in range(frame.shape[1])]
        read = table.from_rows
    rows = [(f"row {number}", cells) for number, cells in enumerate(zip(*columns, strict=True))]
    filled = [row for row in rows if any(cell != "" for cell in row[1])]
    game = read([("the headings", headings), *filled], NumberOptions(snap=snap, normalize=normalize))
    return with_discount(game, discount)


def _cells(column: Any) -> list[Any]:
    return ["" if is_missing else cell for cell, is_missing in zip(column.to_numpy(), column.isna(), strict=True)]
