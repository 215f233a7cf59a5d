"""Why a claim is refuted: where, by which inequality, and what to change."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

from exactbwr.core.arena import BLACK
from exactbwr.core.claims import HELD_PLAYERS, Claim
from exactbwr.core.enclosure import Extended
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text, readable
from exactbwr.results.views import ByPosition

_MEANINGS = {
    "hi": "White's best reply to Black's strategy",
    "lo": "Black's best reply to White's strategy",
    "value": "the true value",
    "payoff": "what the two strategies yield together",
    "claimed": "the claimed value",
    "lower": "the claimed lower bound",
    "upper": "the claimed upper bound",
}
_POLICY_MEANINGS = dict.fromkeys(("hi", "lo", "payoff"), "the value of the policy")


@dataclass(frozen=True)
class Witness:
    """At `position`, `inequality` is false: its sides are `left` and `right`.

    Where bounds decided, each number is the proven bound that is kindest to the claim.
    """

    game: Game
    position: str
    inequality: str
    left: Extended
    right: Extended
    quantities: dict[str, Extended]  # those in the inequality, by name
    is_exact: bool
    player: str | None = None  # whose strategy is at fault
    best_reply: ByPosition[int] | None = None  # the opponent's, where play then goes
    choices: tuple[int, int] | None = None  # one that the player should change, and a better one
    q_choice: int | None = None  # the choice whose Q-value is wrong

    @staticmethod
    def of_number(
        game: Game, claim: Claim, position: int, *, claimed: Extended, value: Extended, is_exact: bool = True
    ) -> "Witness":
        """Of a claimed number that is too far from the true one."""
        error = difference(claimed, value)
        unit = abs(value) if claim.is_relative and isinstance(value, Fraction) else 1
        return Witness(
            game,
            game.names[position],
            inequality="|claimed - value| <= epsilon" + (" |value|" if claim.is_relative else ""),
            left=max(error, -error),
            right=claim.epsilon * unit,
            quantities={"claimed": claimed, "value": value},
            is_exact=is_exact,
        )

    @property
    def change(self) -> dict[str, Any] | None:
        if self.choices is None:
            return None
        game, (wrong, better) = self.game, self.choices
        numbers = {"from": game.choice_number(wrong), "to": game.choice_number(better)}
        names = {"from_name": game.label(wrong), "to_name": game.label(better)}
        return {"position": game.names[game.choice_sources[wrong]], **numbers, **names}

    def to_json(self) -> dict[str, Any]:
        game, numbers = self.game, {name: exact_text(number) for name, number in self.quantities.items()}
        document = {"position": self.position, "inequality": self.inequality, "exact": self.is_exact}
        document |= {"valuation": None if game.valuations is None else game.valuations[game.position(self.position)]}
        document |= {"left": exact_text(self.left), "right": exact_text(self.right), "quantities": numbers}
        if "claimed" in numbers:
            document |= {"claimed": numbers["claimed"], "true": numbers["value"]}
        if self.q_choice is not None:
            document["choice"] = game.choice_number(self.q_choice)
        reply = None if self.best_reply is None else self.best_reply.to_json()
        return document | {"player": self.player, "best_reply": reply, "change": self.change}

    def lines(self) -> list[str]:
        game, bounded = self.game, "" if self.is_exact else ", even by the kindest proven bounds"
        words, place = game.words, game.describe(game.position(self.position))
        place = f"At {place}" if words.is_game else f"In the state {place}"
        if self.q_choice is not None:
            place += f", for the {words.choice} {game.describe_choice(self.q_choice)}"
        free = "lo" if BLACK in game.players else "hi"  # with one player, this one leaves that player free
        meanings = _MEANINGS if words.is_game else _MEANINGS | _POLICY_MEANINGS | {free: "the best value"}
        lines = [f"{place}, {self.inequality} fails{bounded}:"]
        for name, number in self.quantities.items():
            is_bound = not self.is_exact and name in HELD_PLAYERS
            lines.append(f"  {name} = {readable(number)}: {'a bound on ' * is_bound}{meanings[name]}")
        if self.best_reply:
            shown = ", ".join(f"{name}: {self.best_reply[name]}" for name in islice(self.best_reply, 6))
            lines.append(f"The opponent's best reply: {shown}{', ...' * (len(self.best_reply) > 6)}")
        if self.choices and self.player:
            wrong, better = map(game.describe_choice, self.choices)
            where = game.describe(game.choice_sources[self.choices[0]])
            fault = (
                f"{self.player.title()} is at fault: at" if words.is_game else "The policy is at fault: in the state"
            )
            lines.append(f"{fault} {where}, change {words.choice} {wrong} to {better}.")
        return lines


def difference(a: Extended, b: Extended) -> Extended:
    """Equal infinities differ by 0, and a long Fraction never meets a float."""
    if a == b:
        return Fraction(0)
    if isinstance(a, float):
        return a
    return -b if isinstance(b, float) else a - b
