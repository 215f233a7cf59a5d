"""A model checker's model, with labels and reward structures, and the game that a question makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from exactbwr.formats.question import Question, parse_question, satisfying
from exactbwr.model import integers as ints
from exactbwr.model.building import build_game
from exactbwr.model.errors import InputError, UnsupportedError, quoted
from exactbwr.model.game import BLACK, RANDOM, WHITE, Game
from exactbwr.model.integers import Array
from exactbwr.model.rationals import Rationals

CONTINUOUS = "a continuous-time model"
_UNSUPPORTED = {
    "CTMC": f"{CONTINUOUS} (CTMC)",
    "CTMDP": f"{CONTINUOUS} (CTMDP)",
    "MA": f"{CONTINUOUS} (Markov automaton)",
    "MARKOV AUTOMATON": f"{CONTINUOUS} (Markov automaton)",
    "PTA": "a timed automaton (PTA)",
    "POMDP": "a partially observable model (POMDP)",
    "IDTMC": "a model with intervals (IDTMC)",
    "IMDP": "a model with intervals (IMDP)",
    "IPOMDP": "a partially observable model with intervals (IPOMDP)",
    "CSG": "a concurrent game (CSG)",
}


def unsupported(what: str) -> UnsupportedError:
    return UnsupportedError(f"this is {_UNSUPPORTED.get(what.upper(), what)}, which exactbwr does not model")


def model_kind(name: str) -> str:
    """One of DTMC, MDP and SMG, from a tool's name for a type of model."""
    kind = {"LTS": "MDP"}.get(name.upper(), name.upper())
    if kind not in ("DTMC", "MDP", "SMG"):
        raise unsupported(kind if kind in _UNSUPPORTED else f"a model of type {quoted(name)}")
    return kind


@dataclass
class LabelledModel:
    """The arrays are those of `Game`, not yet validated. The labels "init" and "deadlock" have their usual meaning."""

    kind: str
    choice_starts: Array
    move_starts: Array
    targets: Array
    probabilities: Rationals
    rounded: Array | bool
    labels: dict[str, Array] = field(default_factory=dict)  # the states of each
    rewards: dict[str, Callable[[], Rationals]] = field(default_factory=dict)  # per move, read only if asked for
    rewards_are_numbered: bool = False  # they come in the order in which PRISM numbers them
    players: Array | None = None  # per state, from 0; -1 for none
    player_names: tuple[str, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)  # further fields of the game
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.choice_starts) - 1

    def per_move(
        self, *, states: Rationals | None = None, choices: Rationals | None = None, moves: Rationals | None = None
    ) -> Rationals:
        """The reward of each move, from what states, choices and moves earn."""
        total = Rationals.full(len(self.targets), 0) if moves is None else moves
        if choices is not None:
            total += choices[ints.segment_of(self.move_starts)]
        if states is not None:
            total += states[ints.segment_of(self.move_starts[self.choice_starts])]
        return total.compact()

    def pose(self, prop: str | Question | None, target_states: Array | None = None) -> Game:
        """The game whose value answers the question. `target_states` stands in for a target that is no label."""
        question = self._only_question() if prop is None else parse_question(prop) if isinstance(prop, str) else prop
        owners = self._owners(question)
        if question.kind == "reward":
            name = self._reward_name(question.reward)
            return self.game(
                owners, self.rewards[name](), question=str(replace(question, reward=self._reward_key(name)))
            )
        is_target = satisfying(question.target, self.labels, self.size) if target_states is None else target_states
        game = self.game(owners, self.per_move(states=Rationals(is_target.astype(np.int64))), question=str(question))
        return _absorbing(game, is_target) if question.kind == "reach" else game

    def game(self, owners: Array, rewards: Rationals, **details: Any) -> Game:
        initial, notes = self.labels.get("init", np.empty(0)), self.notes
        if len(initial) > 1:
            notes += (f"the model has {len(initial):,} initial states, so none is the start",)
        if deadlocks := len(self.labels.get("deadlock", ())):
            notes += (f"{deadlocks:,} state(s) without a move loop forever, as they do in PRISM and Storm",)
        shape = (self.choice_starts, self.move_starts, self.targets)
        details |= {"start_position": int(initial[0]) if len(initial) == 1 else None, "notes": notes, **self.details}
        return build_game(owners, *shape, rewards, self.probabilities, rounded=self.rounded, **details)

    def _owners(self, question: Question) -> Array:
        if (self.kind == "SMG") != (question.coalition is not None) and (self.kind, question.coalition) != (
            "MDP",
            ("1",),
        ):
            need = "needs a coalition" if self.kind == "SMG" else "has no players to form a coalition"
            raise InputError(f"this {self.kind} {need}; {self._suggestions()}")
        if self.kind == "DTMC" or (question.direction is None and (ints.lengths(self.choice_starts) == 1).all()):
            return np.full(self.size, RANDOM)
        if question.direction is None:
            raise InputError(f"this {self.kind} has choices, so the property needs max or min; {self._suggestions()}")
        side = WHITE if question.direction == "max" else BLACK
        if self.players is None:
            return np.full(self.size, side)
        members = [self._player(name) for name in question.coalition or ()]
        return np.asarray(np.where(np.isin(self.players, members), side, -side) * (self.players >= 0))

    def _player(self, name: str) -> int:
        numbers = [str(number + 1) for number in range(len(self.player_names))]
        for known in (self.player_names, numbers):
            if name in known:
                return known.index(name)
        raise InputError(f"no player {quoted(name)}; the players, counted from 1, are {', '.join(self.player_names)}")

    def _reward_name(self, wanted: str | int | None) -> str:
        names = list(self.rewards)
        if isinstance(wanted, int) and (self.rewards_are_numbered or len(names) == 1) and 1 <= wanted <= len(names):
            return names[wanted - 1]
        if wanted is None and len(names) == 1:
            return names[0]
        if wanted is None and "" in names and self._reward_key("") is not None:
            raise InputError(
                f"PRISM would take the first reward structure, and Storm the unnamed one; {self._suggestions()}"
            )
        if (name := "" if wanted is None else str(wanted)) in names:
            return name
        missing = "unnamed reward structure" if wanted is None else f"reward structure {quoted(wanted)}"
        raise InputError(f"the model has no {missing}; {self._suggestions()}")

    def _reward_key(self, name: str) -> str | int | None:
        """How a property asks for this structure."""
        place = list(self.rewards).index(name)
        return name or (place + 1 if place and self.rewards_are_numbered else None)

    def _only_question(self) -> Question:
        if self.kind == "DTMC" and len(self.rewards) == 1:
            return Question("reward")
        raise InputError(f"say what to compute with --prop (prop= in Python); {self._suggestions()}")

    def _suggestions(self) -> str:
        labels = [f'"{label}"' for label in self.labels if label not in ("init", "deadlock")][:6] or ['"init"']
        questions = [Question("reward", reward=self._reward_key(name)) for name in list(self.rewards)[:12]]
        questions += [Question(kind, target=label) for label in labels for kind in ("frequency", "reach")]
        directions = (None,) if self.kind == "DTMC" else ("max", "min")
        coalition = self.player_names[:1] if self.kind == "SMG" else None
        lines = [f"\n  {replace(q, direction=d, coalition=coalition)}" for q in questions for d in directions]
        players = f" (the players are {', '.join(self.player_names)})" if coalition else ""
        return f"these fit{players}:" + "".join(lines)


def _absorbing(game: Game, is_target: Array) -> Game:
    """Every choice of a target becomes a loop, and keeps the reward 1 that its first move has."""
    sources = game.move_sources
    kept = ~is_target[sources]
    kept[game.move_starts[:-1]] = True
    return replace(
        game,
        move_starts=ints.offsets(kept)[game.move_starts],
        targets=np.where(is_target[sources], sources, game.targets)[kept],
        weights=np.where(is_target[sources], 1, game.weights)[kept],
        rewards=game.rewards[kept],
    )


def choice_labels(texts: tuple[str, ...], chosen: Array) -> dict[str, Any]:
    """The game's fields for named choices. Tools write a mark or an index for a choice without a name."""
    is_name = np.array([text not in ("", "__NOLABEL__") and not text.isdigit() for text in texts] + [False])
    return {"label_texts": texts, "labels": np.where(is_name[chosen], chosen, -1)} if is_name.any() else {}
