"""Why a claim is refuted: where, by which inequality, and what to change."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from exactbwr.certificates.certificate import Certificate
from exactbwr.certificates.claims import Claim, Failure, stand_ins
from exactbwr.certificates.rules import Bound, bias_drifts, gain_drifts
from exactbwr.model.game import BLACK, OWNER_NAMES, WHITE, Game
from exactbwr.model.integers import Array
from exactbwr.model.numbers import exact_text, readable
from exactbwr.model.views import ByPosition, strategies
from exactbwr.verification.scope import reachable

_MEANINGS = {
    "hi": "White's best reply to Black's strategy",
    "lo": "Black's best reply to White's strategy",
    "value": "the true value",
    "payoff": "what the two strategies yield together",
    "claimed": "the claimed value",
    "lower": "the claimed lower bound",
    "upper": "the claimed upper bound",
}


@dataclass(frozen=True)
class Witness:
    """At `position`, `inequality` is false: its sides are `left` and `right`.

    Where bounds decided, each number is the proven bound that is kindest to the claim.
    """

    game: Game
    position: str
    inequality: str
    left: Fraction
    right: Fraction
    quantities: dict[str, Fraction]  # those in the inequality, by name
    is_exact: bool
    player: str | None = None  # whose strategy is at fault
    best_reply: ByPosition[int] | None = None  # the opponent's, where play then goes
    choices: tuple[int, int] | None = None  # one that the player should change, and a better one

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
        reply = None if self.best_reply is None else self.best_reply.to_json()
        return document | {"player": self.player, "best_reply": reply, "change": self.change}

    def lines(self) -> list[str]:
        game, bounded = self.game, "" if self.is_exact else ", even by the kindest proven bounds"
        lines = [f"At {game.describe(game.position(self.position))}, {self.inequality} fails{bounded}:"]
        lines += [f"  {name} = {readable(number)}: {_MEANINGS[name]}" for name, number in self.quantities.items()]
        if self.best_reply:
            shown = ", ".join(f"{name}: {self.best_reply[name]}" for name in islice(self.best_reply, 6))
            lines.append(f"The opponent's best reply: {shown}{', ...' * (len(self.best_reply) > 6)}")
        if self.choices and self.player:
            wrong, better = map(game.describe_choice, self.choices)
            where = game.describe(game.choice_sources[self.choices[0]])
            lines.append(f"{self.player.title()} is at fault: at {where}, change choice {wrong} to {better}.")
        return lines


def find_witness(certificate: Certificate, claim: Claim, failure: Failure) -> Witness:
    game, (position, left, right, _) = certificate.game, failure
    proofs = {name: certificate.proofs[stand_in] for name, stand_in in stand_ins(game, claim).items()}

    def number(name: str, high: bool) -> Fraction:
        if name in proofs:
            return proofs[name][high].gain.at(position)
        if name == "0":
            return Fraction(0)
        positions, numbers = getattr(claim, "values" if name == "claimed" else name)
        return numbers.at(positions.searchsorted(position))  # type: ignore[no-any-return]

    is_under = left == "claimed" and number("claimed", False) < number("value", False)
    known = {left: number(left, is_under), right: number(right, not is_under)}
    inequality, sides = _inequality(failure, known, claim.epsilon)
    known.pop("0", None)
    witness = Witness(game, game.names[position], inequality, *sides, known, certificate.is_exact)
    if not known.keys() & {"hi", "lo"}:
        return witness
    if "payoff" in known:  # an equilibrium can fail by either player's fault
        hi, value, payoff, lo = (number(name, False) for name in ("hi", "value", "payoff", "lo"))
        is_blacks = hi - value >= value - payoff if left == "hi" else payoff - value > value - lo
    else:
        is_blacks = left == "hi"
    player, reply = (BLACK, proofs["hi"].lower.policy) if is_blacks else (WHITE, proofs["lo"].lower.policy)
    visited, distance = reachable(game, reply, (WHITE, BLACK), np.array([position]))
    # Were all the player's choices on this play to obey the rules of the optimal proof, it would not refute anything.
    optimal = proofs["value"].upper if is_blacks else proofs["value"].lower
    own = reply[visited[(game.owners[visited] == player) & (reply[visited] != optimal.policy[visited])]]
    wrong = sorted(_breaking(game, optimal, player, np.sort(own)), key=lambda c: distance[game.choice_sources[c]])
    return replace(
        witness,
        player=OWNER_NAMES[player],
        best_reply=strategies(game, reply, (game.deciders == -player) & (distance >= 0)),
        choices=(wrong[0], int(optimal.policy[game.choice_sources[wrong[0]]])) if wrong else None,
    )


def _breaking(game: Game, optimal: Bound, player: int, choices: Array) -> list[int]:
    """Those of `choices` that give up gain or, if none does, bias."""
    drift = gain_drifts(game, optimal.gain, choices) if len(choices) else choices
    level = choices[drift == 0]
    return choices[drift == -player].tolist() or level[bias_drifts(game, optimal, level) == -player].tolist()  # type: ignore[no-any-return]


def _inequality(
    failure: Failure, known: dict[str, Fraction], epsilon: Fraction
) -> tuple[str, tuple[Fraction, Fraction]]:
    """As the docs write it, and its two sides."""
    _, left, right, unit = failure
    if unit is None:
        if left == "0":
            return f"{right} >= 0 (White is said to win)", (known[right], known[left])
        return f"{left} < 0 (Black is said to win)" if right == "0" else f"{left} <= {right}", (
            known[left],
            known[right],
        )
    slack = epsilon if unit == "1" else epsilon * abs(known[unit])
    if left == "claimed":
        return f"|claimed - value| <= epsilon{' |value|' * (unit != '1')}", (abs(known[left] - known[right]), slack)
    if left == "hi":
        return f"hi <= {right} + epsilon" if unit == "1" else f"hi <= (1 + epsilon) {right}", (
            known[left],
            known[right] + slack,
        )
    return f"lo >= {left} - epsilon" if unit == "1" else f"lo >= (1 - epsilon) {left}", (
        known[right],
        known[left] - slack,
    )
