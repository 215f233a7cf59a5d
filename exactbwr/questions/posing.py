"""From one query to its game: who plays which side, what is earned, and the objective."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import (
    Discounted,
    Horizon,
    MeanPayoff,
    Objective,
    Reach,
    RewardIfReached,
    RewardUntil,
    TimeAverage,
    Total,
    checked_discount,
    decided_positions,
)
from exactbwr.core.rationals import Rationals
from exactbwr.language.expressions import Type
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.properties import not_asked
from exactbwr.language.syntax.trees import (
    TRUE,
    Accumulated,
    Apply,
    Coalition,
    Literal,
    Name,
    Path,
    Query,
    Quoted,
    Steps,
    Tree,
)
from exactbwr.model.game import Game
from exactbwr.model.labelled import LabelledModel, Rewards
from exactbwr.model.messages import quoted
from exactbwr.model.numbers import exact_text
from exactbwr.questions.space import Space

_SUMS: dict[str, Callable[[Array], Objective]] = {"F": RewardUntil, "Fc": Total, "F0": RewardIfReached}


class DeadlockChoice(InputError):
    """PRISM and Storm would give different results, and the user has not said whose meaning is wanted."""


def as_until(path: Tree) -> tuple[Tree, Tree, Steps | None, bool]:
    """A path formula with one temporal operator, as: what holds, until what, when, and if it is negated."""

    def negated(tree: Tree) -> Tree:
        return Apply("!", (tree,))

    match path:
        case Apply("!", (inner,)):
            stay, goal, steps, is_negated = as_until(inner)
            return stay, goal, steps, not is_negated
        case Path("X", (goal,), None):
            return TRUE, goal, Steps(Literal(1, "1"), Literal(1, "1")), False
        case Path("F", (goal,), steps):
            return TRUE, goal, steps, False
        case Path("U", (stay, goal), steps):
            return stay, goal, steps, False
        case Path("G", (safe,), steps):
            return TRUE, negated(safe), steps, True
        case Path("R", (release, safe), steps):
            return negated(release), negated(safe), steps, True
        case Path("W", (stay, goal), steps):
            return Apply("&", (stay, negated(goal))), Apply("&", (negated(stay), negated(goal))), steps, True
        case Path(op):
            raise InputError(f"a probability cannot be asked of {op} in this form")
        case _:
            return TRUE, path, Steps(last=Literal(0, "0")), False


def discounted_query(query: Query, discount: Fraction) -> Query:
    if query.operator != "R" or not isinstance(query.path, Path) or (query.path.op, query.path.steps) != ("C", None):
        raise InputError("a discount goes with a total, such as Rmax=? [C]")
    return query._replace(path=Path("Cdiscount", (Literal(discount, exact_text(discount)),)))


def default_query(model: LabelledModel, path: Path) -> Query:
    if not model.kind.is_chain or len(model.rewards) != 1:
        raise InputError(f"say what to compute with --prop (prop= in Python); {suggestions(model, path)}")
    return Query("R", path)


def suggestions(model: LabelledModel, path: Path | None = None) -> str:
    rewards = [_reward_key(model, place) for place in range(min(len(model.rewards), 12))]
    queries = [Query("R", path or Path("LRA"), reward=key) for key in rewards]
    for label in map(Quoted, list(model.labels)[:6] or ["init"]):
        queries += [Query("LRA", label), Query("P", Path("F", (label,)))]
    coalition = None if model.players is None else Coalition(model.players.names[:1])
    directions = (None,) if model.kind.is_chain else ("max", "min")
    lines = [
        f"\n  {text_of(query._replace(direction=d, coalition=coalition))}" for query in queries for d in directions
    ]
    players = "" if model.players is None else f" (the players are {', '.join(model.players.names)})"
    return f"these fit{players}:" + "".join(lines)


def _reward_key(model: LabelledModel, place: int) -> Tree | None:
    """How a property asks for this structure."""
    if name := model.rewards[place].name:
        return Quoted(name)
    return Literal(place + 1, str(place + 1)) if len(model.rewards) > 1 and model.rewards_are_numbered else None


class Poser:
    def __init__(self, space: Space, satisfying: Callable[[Tree], Array]) -> None:
        self.space, self.model, self.satisfying = space, space.model, satisfying

    def game(self, query: Query) -> Game:
        """Raises InputError if the query does not fit the model, and UnsupportedError for what is not answered."""
        model = self.model
        if query.coalition is None and model.players is not None:
            query = query._replace(
                coalition=Coalition(
                    model.players.default, is_universal=model.players.default is None and query.direction is None
                )
            )
        owners = self._owners(query)
        if query.operator == "P":
            return model.game(owners, Rewards(), self._until(query.path), text_of(query))
        if query.operator == "LRA":
            share = Rewards(Rationals(self.satisfying(query.path) * 1))
            return model.game(owners, share, self._long_run(), text_of(query))
        if query.operator == "T":
            rewards = Rewards(Rationals.full(model.size, 1))
        elif isinstance(query.reward, Accumulated):
            rewards = self.space.accumulated(query.reward)
        else:
            place = self._structure(query.reward)
            query, rewards = query._replace(reward=_reward_key(model, place)), model.rewards[place].read()
        objective = self._reward_objective(query.path)
        is_plain_value = query.operator == "T" or (isinstance(query.reward, Accumulated) and not any(query.reward[1:]))
        if not is_plain_value:
            rewards = self._with_deadlocks(rewards, objective)
        if isinstance(objective, Horizon) and query.path.op == "I":  # type: ignore[union-attr]
            objective, rewards = replace(objective, final=rewards.states or objective.final), Rewards()
        game = model.game(owners, rewards, objective, text_of(query))
        if isinstance(objective, RewardUntil):
            return replace(game, objective=RewardUntil.like_rewards(game, objective.goal))
        return game

    def _owners(self, query: Query) -> Array:
        model, coalition = self.model, query.coalition
        members = None if coalition is None or coalition.players is None else list(map(self._player, coalition.players))
        if model.kind.is_chain or (query.direction is None and not model.arena.players):
            return np.full(model.size, RANDOM, dtype=np.int8)
        if query.direction is not None:
            return model.owners(WHITE if query.direction == "max" else BLACK, members)
        if query.relation is None:
            raise InputError(
                f"this {model.kind.value} has choices, so the property needs max or min; {suggestions(model)}"
            )
        # A threshold holds for all strategies, unless a coalition is said to have one that meets it.
        is_universal = coalition is None or coalition.is_universal != (model.players is None and members == [])
        return model.owners(WHITE if query.relation.startswith(">") != is_universal else BLACK, members)

    def _player(self, name: str) -> int:
        names = ("1",) if self.model.players is None else self.model.players.names
        for known in (names, [str(number + 1) for number in range(len(names))]):
            if name in known:
                return known.index(name)
        if self.model.players is None:
            raise InputError(
                f"this {self.model.kind.value} has no players to form a coalition; {suggestions(self.model)}"
            )
        raise InputError(f"no player {quoted(name)}; the players, counted from 1, are {', '.join(names)}")

    def _structure(self, wanted: Tree | None) -> int:
        model, constants = self.model, self.space.vocabulary.constants
        names = [structure.name for structure in model.rewards]
        if wanted is None:
            if names and names[0] and "" in names and model.rewards_are_numbered:
                raise InputError(
                    f"PRISM would take the first reward structure, and Storm the unnamed one; {suggestions(model)}"
                )
            if names and (model.rewards_are_numbered or len(names) == 1):
                return 0
            if names.count("") == 1:
                return names.index("")
            raise InputError(f"the model has no unnamed reward structure, or several; {suggestions(model)}")
        if isinstance(wanted, Quoted) or (isinstance(wanted, Name) and not constants.knows(wanted.name)):
            key: str | int = wanted.name
        else:
            key = constants.constant(wanted, Type.INT, "the number of a reward structure")
            if (model.rewards_are_numbered or len(names) == 1) and 1 <= int(key) <= len(names):
                return int(key) - 1
        if str(key) not in names:
            raise InputError(f"the model has no reward structure {quoted(key)}; {suggestions(model)}")
        return names.index(str(key))

    def _long_run(self) -> Objective:
        return MeanPayoff() if self.model.durations is None else TimeAverage(self.model.durations)

    def _until(self, path: Tree) -> Reach:
        stay, goal, steps, is_negated = as_until(path)
        counts_jumps = not isinstance(path, Path) or path.op == "X"
        first, last = (0, None) if steps is None else self._steps(steps, counts_jumps and not _has_bound(path))
        return Reach(self.satisfying(stay), self.satisfying(goal), first, last, is_negated)

    def _steps(self, steps: Steps, counts_jumps: bool = False) -> tuple[int, int | None]:
        if self.model.kind.is_timed and not counts_jumps:
            raise not_asked("a bound on the time")
        constants = self.space.vocabulary.constants
        first, last = (end and constants.constant(end, Type.INT, "a number of steps") for end in steps[:2])
        first, last = (first or 0), None if last is None else last - steps.excludes_last
        if first < 0 or (last is not None and last < first + steps.excludes_first):
            raise InputError("the bound on the steps is negative, or leaves none")
        return first + steps.excludes_first, last

    def _reward_objective(self, path: Tree) -> Objective:
        model = self.model
        match path:
            case Path("LRA"):
                return self._long_run()
            case Path(op, (goal,), None) if op in _SUMS:
                if op == "F0" and model.kind.is_timed and model.arena.players:
                    raise not_asked("F0 in continuous time, where the best strategy would watch the clock")
                return _SUMS[op](self.satisfying(goal))
            case Path("C", (), None):
                return Total(np.zeros(model.size, dtype=bool))
            case Path("C" | "I" as op, (), Steps() as steps):
                first, last = self._steps(steps)
                if last is None or (op == "C" and first):
                    raise InputError("a horizon is written C<=k or I=k")
                return Horizon(last, Rationals.full(model.size, 0))
            case Path("Cdiscount", (factor,)):
                if model.kind.is_timed:
                    raise not_asked("a discount in continuous time")
                discount = checked_discount(self.space.vocabulary.constants.constant(factor, Type.REAL, "a discount"))
                return Discounted(Rationals.full(model.arena.choice_count, discount))
            case _:
                raise not_asked("a reward until a formula of LTL")

    def _with_deadlocks(self, rewards: Rewards, objective: Objective) -> Rewards:
        """In a program, PRISM pays a deadlock its state reward and Storm does not."""
        model, earns = self.model, self.space.deadlock_rewards
        if (
            self.space.build is None
            or rewards.states is None
            or earns
            or isinstance(objective, RewardUntil | RewardIfReached)
        ):
            return rewards
        is_disputed = (
            model.marking(model.deadlocks) & (rewards.states.num != 0) & ~decided_positions(objective, model.size)
        )
        if earns is None and is_disputed.any():
            raise DeadlockChoice(
                f"the state {model.naming.describe(int(is_disputed.argmax()))} has no move but a reward, and the tools "
                "disagree on it: with --deadlock-rewards it earns that for ever, as in PRISM, and with "
                "--no-deadlock-rewards it earns nothing, as in Storm (deadlock_rewards= in Python)"
            )
        return rewards._replace(states=rewards.states.masked(~is_disputed))


def _has_bound(path: Tree) -> bool:
    if isinstance(path, Apply) and path.op == "!":
        return _has_bound(path.args[0])
    return isinstance(path, Path) and path.steps is not None
