"""What is known of a model before any state is explored: its kind, and the names of its labels, rewards and players."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from exactbwr.core.errors import InputError
from exactbwr.language.expressions import Type
from exactbwr.language.program import Program
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.trees import Coalition, Literal, Name, Path, Query, Quoted, Tree
from exactbwr.model.labelled import Kind, LabelledModel
from exactbwr.model.messages import quoted


def directed_queries(query: Query, is_chain: bool, has_sets: bool) -> list[Query]:
    """The query with each way to give a direction to the player and to nature, as far as the model has them."""
    directions = ("max", "min") if has_sets or not is_chain else (None,)
    natures = ("min", "max") if has_sets and not is_chain else (None,)
    return [query._replace(direction=direction, nature=nature) for direction in directions for nature in natures]


@dataclass(frozen=True)
class Signature:
    kind: Kind
    labels: Collection[str]
    rewards: list[str]  # "" for a structure without a name
    rewards_are_numbered: bool  # they come in the order in which PRISM numbers them
    players: tuple[str, ...] | None  # of a game
    has_sets: bool  # of distributions; in a program they may yet turn out to be out of reach

    @staticmethod
    def of(source: Program | LabelledModel) -> "Signature":
        if isinstance(source, Program):
            return Signature(
                kind=source.kind,
                labels=source.scope.labels,
                rewards=[name for name, _ in source.rewards],
                rewards_are_numbered=source.declared is not None,
                players=source.player_names if source.kind is Kind.SMG else None,
                has_sets=source.has_intervals,
            )
        return Signature(
            kind=source.kind,
            labels=source.labels,
            rewards=[structure.name for structure in source.rewards],
            rewards_are_numbered=source.rewards_are_numbered,
            players=None if source.players is None else source.players.names,
            has_sets=source.arena.uncertainty is not None,
        )

    def default_query(self, path: Path) -> Query:
        """Only a chain with one reward structure has a question that goes without saying."""
        if not self.kind.is_chain or len(self.rewards) != 1:
            raise InputError(f"say what to compute with --prop (prop= in Python); {self.suggestions(path)}")
        return Query("R", path)

    def suggestions(self, path: Path | None = None) -> str:
        """Some properties that fit the model, for the end of a message."""
        rewards = [self.reward_key(place) for place in range(min(len(self.rewards), 12))]
        queries = [Query("R", path or Path("LRA"), reward=key) for key in rewards]
        for label in map(Quoted, list(self.labels)[:6] or ["init"]):
            queries += [Query("LRA", label), Query("P", Path("F", (label,)))]
        coalition = None if self.players is None else Coalition(self.players[:1])
        lines = [
            f"\n  {text_of(directed._replace(coalition=coalition))}"
            for query in queries
            for directed in directed_queries(query, self.kind.is_chain, self.has_sets)
        ]
        players = "" if self.players is None else f" (the players are {', '.join(self.players)})"
        return f"these fit{players}:" + "".join(lines)

    def reward_key(self, place: int) -> Tree | None:
        """How a property asks for this reward structure."""
        if name := self.rewards[place]:
            return Quoted(name)
        return Literal(place + 1, str(place + 1)) if len(self.rewards) > 1 and self.rewards_are_numbered else None

    def reward_place(self, wanted: Tree | None, constants: Scope) -> int:
        """Which reward structure a property asks for. Raises InputError if there is none such."""
        names = self.rewards
        if wanted is None:
            return self._default_reward_place()
        if isinstance(wanted, Quoted) or (isinstance(wanted, Name) and not constants.knows(wanted.name)):
            key: str | int = wanted.name
        else:
            key = constants.constant(wanted, Type.INT, "the number of a reward structure")
            if (self.rewards_are_numbered or len(names) == 1) and 1 <= int(key) <= len(names):
                return int(key) - 1
        name = key if isinstance(key, str) else quoted(key)
        if name not in self._reward_places:
            raise InputError(f"the model has no reward structure {quoted(key)}; {self.suggestions()}")
        return self._reward_places[name]

    @cached_property
    def _reward_places(self) -> dict[str, int]:
        """Of the first structure with each name."""
        return {name: place for place, name in reversed(list(enumerate(self.rewards)))}

    def _default_reward_place(self) -> int:
        names = self.rewards
        if names and names[0] and "" in names and self.rewards_are_numbered:
            raise InputError(
                f"PRISM would take the first reward structure, and Storm the unnamed one; {self.suggestions()}"
            )
        if names and (self.rewards_are_numbered or len(names) == 1):
            return 0
        if names.count("") == 1:
            return names.index("")
        raise InputError(f"the model has no unnamed reward structure, or several; {self.suggestions()}")

    def members(self, coalition: Coalition | None) -> list[int] | None:
        """The numbers of a coalition's players, from 0; None for everybody."""
        if coalition is None or coalition.players is None:
            return None
        return list(map(self._player, coalition.players))

    def _player(self, name: str) -> int:
        names = self.players or ("1",)
        for known in (names, [str(number + 1) for number in range(len(names))]):
            if name in known:
                return known.index(name)
        if self.players is None:
            raise InputError(f"this {self.kind.value} has no players to form a coalition; {self.suggestions()}")
        raise InputError(f"no player {quoted(name)}; the players, counted from 1, are {', '.join(names)}")
