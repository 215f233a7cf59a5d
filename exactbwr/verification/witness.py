"""Why a claim is refuted: where, by which inequality, and what to change."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from exactbwr.certificates.choice_values import choice_values
from exactbwr.certificates.claims import Claim, Failure, stand_ins, zero_wins
from exactbwr.certificates.problems import Average, Potential, TotalReward
from exactbwr.certificates.rules import average_drifts
from exactbwr.certificates.signs import drifts
from exactbwr.certificates.terminal import as_sum
from exactbwr.core.arena import BLACK, OWNER_NAMES, WHITE
from exactbwr.core.enclosure import Extended
from exactbwr.core.integers import Array
from exactbwr.core.objectives import decided_positions
from exactbwr.model.answer import Entries
from exactbwr.model.game import Game
from exactbwr.model.numbers import exact_text, readable
from exactbwr.results.views import ByPosition, strategies
from exactbwr.solver.solution import Solution
from exactbwr.verification.scope import possible, reachable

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
        lines += [f"  {name} = {readable(number)}: {meanings[name]}" for name, number in self.quantities.items()]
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


def find_witness(solutions: Mapping[str, Solution], claim: Claim, failure: Failure) -> Witness:
    game, (position, left, right, _, choice) = solutions["value"].game, failure
    solved = {name: solutions[stand_in] for name, stand_in in stand_ins(game, claim).items()}

    def number(name: str, high: bool) -> Extended:
        if choice is not None and claim.q_values is not None:
            numbers = choice_values(game, solved[name].enclosure) if name in solved else None
            return claim.q_values.on(np.array([choice])).ends(0)[0] if numbers is None else numbers.ends(choice)[high]
        if name in solved:
            return solved[name].enclosure.ends(position)[high]
        if name == "0":
            return Fraction(0)
        entries: Entries = getattr(claim, "values" if name == "claimed" else name)
        return entries.on(np.array([position])).ends(0)[0]

    is_under = left == "claimed" and number("claimed", False) < number("value", False)
    known = {left: number(left, is_under), right: number(right, not is_under)}
    inequality, sides = _inequality(failure, known, claim.epsilon, zero_wins(game))
    known.pop("0", None)
    is_exact = all(solution.is_exact for solution in solved.values())
    witness = Witness(game, game.names[position], inequality, *sides, known, is_exact, q_choice=choice)
    if not known.keys() & {"hi", "lo"}:
        return witness
    is_blacks = left == "hi"
    if "payoff" in known:  # an equilibrium can fail by either player's fault
        hi, value, payoff, lo = (number(name, False) for name in ("hi", "value", "payoff", "lo"))
        if is_blacks:
            is_blacks = _minus(hi, value) >= _minus(value, payoff)
        else:
            is_blacks = _minus(payoff, value) > _minus(value, lo)
    player = BLACK if is_blacks else WHITE
    return _blaming(
        replace(witness, player=OWNER_NAMES[player]),
        player,
        claim,
        solved["value"],
        solved["hi" if is_blacks else "lo"],
    )


def _minus(a: Extended, b: Extended) -> Extended:
    """Equal infinities differ by 0, and a long Fraction never meets a float."""
    if a == b:
        return Fraction(0)
    return a if isinstance(a, float) else -b if isinstance(b, float) else a - b


def _blaming(witness: Witness, player: int, claim: Claim, optimal: Solution, replied: Solution) -> Witness:
    """With the opponent's best reply, and a choice to change, as far as those are positional."""
    game = witness.game
    if replied.needs_memory:
        return witness
    reply = np.where(
        game.owners == player, claim.policy, game.first_choices + replied.policy - replied.game.first_choices
    )
    is_made = game.are_left(reply, (-player,)) & possible(game, reply, claim.mixture, player)
    _, distance = reachable(game, is_made, np.array([game.position(witness.position)]))
    is_playing = ~decided_positions(game.objective, game.size)
    witness = replace(
        witness, best_reply=strategies(game, reply, (game.deciders == -player) & (distance >= 0) & is_playing)
    )
    if optimal.needs_memory:
        return witness
    # Were all the player's choices on this play to obey the rules of the optimal proof, it would not refute anything.
    is_made[optimal.policy] = False
    own = np.flatnonzero(is_made & ((game.owners == player) & (distance >= 0) & is_playing)[game.choice_sources])
    own = own[distance[game.choice_sources[own]].argsort(kind="stable")]
    if not len(wrong := _losing(optimal, own)):
        return witness
    return replace(witness, choices=(int(wrong[0]), int(optimal.policy[game.choice_sources[wrong[0]]])))


def _losing(optimal: Solution, choices: Array) -> Array:
    """Those of one player's `choices` that give up value; or else, for a sum, those that may idle in a tie."""
    problem, proof = optimal.steps[0]
    if not len(choices):
        return choices
    arena = problem.arena
    player = int(arena.owners[arena.choice_sources[choices[0]]])  # a reduction may have swapped the players
    asked = np.isin(np.arange(arena.choice_count), choices)
    bound: Any = proof.of(player)  # type: ignore[union-attr]
    if isinstance(problem, Average) and isinstance(bound, Potential) and (terminal := as_sum(problem)):
        problem, arena = terminal[0], terminal[0].arena
    if isinstance(problem, Average):
        tests = [drift == -player for drift in average_drifts(problem, bound, asked)]
    else:
        assert isinstance(problem, TotalReward)
        is_infinite = bound.levels > 0
        escapes = arena.any_move(is_infinite[arena.targets])
        is_finite = ~is_infinite[arena.choice_sources]
        loses = drifts(arena, asked & is_finite & ~escapes, bound.values, earns=True) == -player
        idles = ~arena.any_move(bound.ranks[arena.targets] < bound.ranks[arena.move_sources])
        tests = [loses | (is_finite & escapes), idles, asked]
    return next((choices[test[choices]] for test in tests if test[choices].any()), choices[:0])


def _inequality(
    failure: Failure, known: dict[str, Extended], epsilon: Fraction, wins_at_zero: int
) -> tuple[str, tuple[Extended, Extended]]:
    """As the docs write it, and its two sides."""
    _, left, right, unit, _ = failure
    white_needs, black_needs = (">=", "<") if wins_at_zero == WHITE else (">", "<=")
    if left == "0":
        return f"{right} {white_needs} 0 (White is said to win)", (known[right], known[left])
    if right == "0":
        return f"{left} {black_needs} 0 (Black is said to win)", (known[left], known[right])
    if unit is None:
        return f"{left} <= {right}", (known[left], known[right])
    size = known.get(unit)
    slack = epsilon * abs(size) if isinstance(size, Fraction) else epsilon
    if left == "claimed":
        error = _minus(known[left], known[right])
        return f"|claimed - value| <= epsilon{' |value|' * (unit != '1')}", (max(error, -error), slack)
    if left == "hi":
        text = f"hi <= {right} + epsilon" if unit == "1" else f"hi <= (1 + epsilon) {right}"
        return text, (known[left], _minus(known[right], -slack))
    text = f"lo >= {left} - epsilon" if unit == "1" else f"lo >= (1 - epsilon) {left}"
    return text, (known[right], _minus(known[left], slack))
