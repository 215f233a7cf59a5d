"""From one query to its game: who plays which side, what is earned, and the objective."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Horizon, Objective, RewardIfReached, RewardUntil, TimedHorizon
from exactbwr.core.rationals import Rationals
from exactbwr.graphs.targets import assumes_no_miss, reward_until
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.properties import not_asked
from exactbwr.language.syntax.trees import Accumulated, Coalition, Path, Query, Tree
from exactbwr.model.game import Game
from exactbwr.model.labelled import Rewards
from exactbwr.questions.nature import require_nature, with_nature, with_worst_nature
from exactbwr.questions.neighbours import with_neighbourhood
from exactbwr.questions.paths import plan_of, threshold_of
from exactbwr.questions.qualitative import without_time
from exactbwr.questions.space import Space


class DeadlockChoice(InputError):
    """PRISM and Storm would give different results, and the user has not said whose meaning is wanted."""


def game_of(query: Query, space: Space, satisfying: Callable[[Tree], Array]) -> Game:
    """The game whose values answer `query`, or are compared with its threshold.

    `satisfying` marks the states in which a formula holds.

    Raises:
        InputError: The query does not fit the model.
        UnsupportedError: It asks for what exactbwr does not answer.
    """
    model = space.model
    query = spelt_out(query, space)
    asked, query = query, _as_number(query, space)
    require_nature(query, model)
    owners = _owners(query, space)
    plan = plan_of(query, model.kind, space.vocabulary.constants, space.bits)
    marked = list(map(satisfying, plan.formulas))
    posed = plan.objective(model, *marked)
    threshold = None if asked.relation is None else threshold_of(asked, space.vocabulary.constants)
    objective = without_time(posed, model.arena, threshold)
    text = text_of(query if objective is posed else asked)
    if objective.counts_rewards and model.kind.is_timed and model.arena.players:
        raise not_asked("F0 in continuous time, where the best strategy would watch the clock")

    rewards, deadlock_rewards = _rewards(query, space, marked), None
    if _pays_disputed_deadlocks(query, space, rewards, objective):
        rewards, deadlock_rewards = _with_deadlocks(space, rewards, objective), space.deadlock_rewards
    if isinstance(objective, Horizon | TimedHorizon) and isinstance(query.path, Path) and query.path.op == "I":
        objective = replace(objective, final=rewards.states or objective.final)
        rewards = Rewards(rounded_states=rewards.rounded_states)
    game = with_nature(model.game(owners, rewards, objective, text), query, model)
    game = with_neighbourhood(game, model, rewards, space.bits, plan.is_rounded)
    if isinstance(objective, RewardUntil):
        objective = reward_until(game, objective.goal, model.initial)
        if assumes_no_miss(game, objective, model.initial):
            game = replace(game, origin=replace(game.origin, assumes_no_miss=True))
    return replace(game, objective=objective, origin=replace(game.origin, deadlock_rewards=deadlock_rewards))


def spelt_out(query: Query, space: Space) -> Query:
    """With the coalition and the reward structure that it leaves unsaid."""
    players, signature = space.model.players, space.signature
    if query.coalition is None and players is not None:
        is_universal = players.default is None and query.direction is None
        query = query._replace(coalition=Coalition(players.default, is_universal))
    if query.operator == "R" and not isinstance(query.reward, Accumulated):
        place = signature.reward_place(query.reward, space.vocabulary.constants)
        query = query._replace(reward=signature.reward_key(place))
    return query


def _as_number(query: Query, space: Space) -> Query:
    """The query whose values a threshold is compared with. Any other query is returned as it is."""
    if query.relation is None:
        return query
    model, coalition, direction = space.model, query.coalition, query.direction
    if direction is None and not model.kind.is_chain and model.arena.players:
        wants_large = query.relation.startswith(">")
        if _holds_for_all(coalition, has_players=model.players is not None):  # so the worst strategy decides
            wants_large = not wants_large
        direction = "max" if wants_large else "min"
    if coalition is not None:
        coalition = None if model.players is None else Coalition(coalition.players)
    number = query._replace(direction=direction, coalition=coalition, relation=None, threshold=None)
    return with_worst_nature(number, query.relation, model)


def _holds_for_all(coalition: Coalition | None, has_players: bool) -> bool:
    """A threshold must hold for all strategies, unless a coalition is said to have one that meets it."""
    if coalition is None:
        return True
    if not has_players and coalition.players == ():  # the one player of an MDP is then the opponent
        return not coalition.is_universal
    return coalition.is_universal


def _owners(query: Query, space: Space) -> Array:
    model = space.model
    if model.kind.is_chain or (query.direction is None and not model.arena.players):
        return np.full(model.size, RANDOM, dtype=np.int8)
    if query.direction is None:
        fitting = space.signature.suggestions()
        raise InputError(f"this {model.kind.value} has choices, so the property needs max or min; {fitting}")
    return model.owners(WHITE if query.direction == "max" else BLACK, space.signature.members(query.coalition))


def _rewards(query: Query, space: Space, marked: list[Array]) -> Rewards:
    if query.operator == "P":
        return Rewards()
    if query.operator == "LRA":
        return Rewards(states=Rationals(marked[0].astype(np.int64)))
    if query.operator == "T":
        return Rewards(states=Rationals.full(space.model.size, 1))
    if isinstance(query.reward, Accumulated):
        return space.accumulated(query.reward)
    return space.model.rewards[space.signature.reward_place(query.reward, space.vocabulary.constants)].read()


def _disputed_deadlocks(space: Space, rewards: Rewards, objective: Objective) -> Array:
    """The states without a move whose reward would count."""
    assert rewards.states is not None
    model = space.model
    has_reward: Array = rewards.states.num != 0
    return model.marking(model.deadlocks) & has_reward & ~objective.decided_positions(model.size)


def _pays_disputed_deadlocks(query: Query, space: Space, rewards: Rewards, objective: Objective) -> bool:
    """In a program, PRISM pays a deadlock its state reward and Storm does not."""
    is_plain_value = isinstance(query.reward, Accumulated) and not any(query.reward[1:])
    misses_anyway = isinstance(objective, RewardUntil | RewardIfReached)
    if space.build is None or query.operator != "R" or rewards.states is None or is_plain_value or misses_anyway:
        return False
    return bool(_disputed_deadlocks(space, rewards, objective).any())


def _with_deadlocks(space: Space, rewards: Rewards, objective: Objective) -> Rewards:
    assert rewards.states is not None
    is_disputed = _disputed_deadlocks(space, rewards, objective)
    if space.deadlock_rewards is None:
        state = space.model.naming.describe(int(is_disputed.argmax()))
        raise DeadlockChoice(
            f"the state {state} has no move but a reward, and the tools disagree on it: with --deadlock-rewards it "
            "earns that for ever, as in PRISM, and with --no-deadlock-rewards it earns nothing, as in Storm "
            "(deadlock_rewards= in Python)"
        )
    return rewards if space.deadlock_rewards else rewards._replace(states=rewards.states.masked(~is_disputed))
