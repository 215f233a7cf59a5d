"""δ of equation (6), beside how far an adversary can really move the values.

The perturbations of one random position form a polytope. To raise the values most, let White pick a corner at each
random position: that is again a game, and its value is the largest over all perturbations, at all positions at once.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, product
from typing import Any

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import BLACK, WHITE, coprime_weights
from exactbwr.core.errors import InputError
from exactbwr.core.rationals import Rationals
from exactbwr.model.building import build_arena
from exactbwr.model.game import Game
from exactbwr.model.messages import located
from exactbwr.model.numbers import Number, exact_text, fraction, readable
from exactbwr.paper.constants import Size
from exactbwr.results.solution import Solution
from exactbwr.runtime.progress import report
from exactbwr.solver.solving import solve
from exactbwr.verification.verifying import verify

Corner = tuple[int, ...]  # per move: +1, 0 or -1 times ε

_ALL_CORNERS = 6  # moves; beyond this, corners are added as they prove useful
_MOST_CLIMBS = 50
_ALL_GAMES = 3000  # moves, summed over the corner games whose strategies are tried


@dataclass(frozen=True)
class Perturbation:
    size: Size
    epsilon: Fraction
    delta: Fraction
    linear_bound: Fraction  # S1
    reward_range: Fraction
    measured: Fraction  # the largest change of a value
    position: str  # where that is
    worst: Game  # the perturbed game that has it
    is_exhaustive: bool  # no perturbation moves a value further
    strategy_error: Fraction  # the largest absolute error in the game of a pair that is optimal after a perturbation
    strategies_tried: int

    @property
    def is_vacuous(self) -> bool:
        return self.delta > self.reward_range

    @property
    def holds(self) -> bool:
        """Both parts of Lemma 2."""
        return self.measured <= self.delta and self.strategy_error <= 2 * self.delta

    def to_json(self) -> dict[str, Any]:
        exact = ("delta", "measured", "epsilon", "linear_bound", "reward_range", "strategy_error")
        document: dict[str, Any] = {key: exact_text(getattr(self, key)) for key in exact}
        document |= {"n": self.size.n, "k": self.size.k, "p_min": exact_text(self.size.p), "position": self.position}
        document |= {"holds": self.holds, "vacuous": self.is_vacuous, "exhaustive": self.is_exhaustive}
        return document | {"strategies_tried": self.strategies_tried}


def delta(game: Game, epsilon: Number) -> Fraction:
    """δ(G, ε) of the game's BWR form, exactly.

    Args:
        game: A game that has a form as a mean payoff.
        epsilon: How far each probability may move.

    Raises:
        InputError: It is more than half the least probability.

    >>> delta(Game.of(random={"a": [("a", 0, "1/2"), ("a", 1, "1/2")]}), "1/100")
    Fraction(229, 2500)
    """
    game = game.to_bwr()
    return Fraction(Size.of(game).delta(_admissible(game, epsilon), game.largest_reward))


def perturb(game: Game, epsilon: Number) -> Perturbation:
    """Move each probability of the BWR form by up to `epsilon`, as harmfully as possible, and compare with Lemma 2.

    Args:
        game: A game that has a form as a mean payoff.
        epsilon: How far each probability may move.

    Raises:
        InputError: It is more than half the least probability.

    >>> perturb(Game.of(random={"a": [("a", 0, "1/2"), ("a", 1, "1/2")]}), "1/100").to_json()["holds"]
    True
    """
    game = game.to_bwr()
    size, x, values = Size.of(game), _admissible(game, epsilon), solve(game).values.vector
    extremes = [most_moved(game, x, player) for player in (WHITE, BLACK)]
    changes = [abs(moved_values - values) for _, moved_values, _ in extremes]
    side = int(changes[1].max() > changes[0].max())
    tried = [moved for moved, _, _ in extremes]
    counts = [len(game.moves_of(choice)) for choice in game.random_choices]
    if max(counts, default=0) <= _ALL_CORNERS and sum(map(math.log, map(len, map(corners, counts)))) <= math.log(
        _ALL_GAMES / game.move_count
    ):
        tried = [
            shifted(game, x, dict(zip(game.random_choices, picked, strict=True)))
            for picked in product(*map(corners, counts))
        ]
    policies = {solution.policy.tobytes(): solution for solution in map(solve, tried)}
    errors = [_absolute_error(game, solution) for solution in policies.values()]
    spread = game.rewards.max() - game.rewards.min()
    bounds = (size.delta(x, game.largest_reward), size.linear_bound(x, spread), spread)
    where, is_exhaustive = game.names[changes[side].argmax()], all(is_top for _, _, is_top in extremes)
    return Perturbation(
        size, x, *bounds, changes[side].max(), where, extremes[side][0], is_exhaustive, max(errors), len(tried)
    )


def _admissible(game: Game, epsilon: Number) -> Fraction:
    with located("epsilon"):
        if not 0 <= (x := fraction(epsilon)) <= (most := Size.of(game).p / 2):
            raise InputError(f"it must lie between 0 and p_min/2 = {readable(most)}, as Lemma 2 requires")
    return x


def _absolute_error(game: Game, solution: Solution) -> Fraction:
    if not game.players:
        return Fraction(0)
    least = verify(game, {"strategies": solution.strategies.to_json()}, exact=True).least_epsilon
    assert least is not None
    return Fraction(least["absolute"] or 0)


def corners(count: int) -> list[Corner]:
    """Half of the moves go up, half go down, and an odd one stays."""
    return [
        tuple(1 if i in up else -1 if i in down else 0 for i in range(count))
        for up in combinations(range(count), count // 2)
        for down in combinations(sorted(set(range(count)) - set(up)), count // 2)
    ]


def corner_by(keys: list[Any]) -> Corner:
    """The corner that favours the moves with the largest keys."""
    order, corner = sorted(range(len(keys)), key=keys.__getitem__), [0] * len(keys)
    for rank in range(len(keys) // 2):
        corner[order[rank]], corner[order[-1 - rank]] = -1, 1
    return tuple(corner)


def shifted(game: Game, x: Fraction, picked: dict[int, Corner]) -> Game:
    signs = np.zeros(game.move_count, dtype=np.int64)
    for choice, corner in picked.items():
        signs[game.moves_of(choice)] = corner
    moved = (game.probabilities + Rationals(signs) * x).aligned(ints.segment_of(game.move_starts), game.choice_count)
    return replace(game, weights=coprime_weights(moved.num, game.move_starts))


def most_moved(game: Game, x: Fraction, player: int) -> tuple[Game, Rationals, bool]:
    """The perturbation best for `player`, its values, and whether it is proved that none is better."""
    offered = {
        choice: corners(count) if (count := len(game.moves_of(choice))) <= _ALL_CORNERS else [corner_by([0] * count)]
        for choice in game.random_choices
    }
    for climb in range(_MOST_CLIMBS):
        report(f"searching perturbations, round {climb + 1}")
        solution = solve(_with_corners(game, x, offered, player))
        picked = {c: options[solution.strategies.entry(game.choice_sources[c])] for c, options in offered.items()}
        if not (better := dict(_better_corners(game, solution, offered, player))):
            break
        offered = {choice: options + better.get(choice, []) for choice, options in offered.items()}
    return shifted(game, x, picked), solution.values.vector, not better


def _with_corners(game: Game, x: Fraction, offered: dict[int, list[Corner]], player: int) -> Game:
    """Each random position becomes `player`'s, with a choice for each corner offered."""
    counts, owners = np.ones(game.choice_count, dtype=np.int64), game.owners.copy()
    counts[list(offered)], owners[game.choice_sources[list(offered)]] = list(map(len, offered.values())), player
    firsts = ints.offsets(counts)
    moves, move_starts = ints.segment_entries(game.move_starts, ints.segment_of(firsts))
    signs = np.zeros(len(moves), dtype=np.int64)
    for choice, options in offered.items():
        signs[move_starts[firsts[choice]] : move_starts[firsts[choice + 1]]] = np.ravel(options)
    shape = (owners, firsts[game.choice_starts], move_starts, game.targets[moves])
    return Game.on(build_arena(*shape, game.rewards[moves], game.probabilities[moves] + Rationals(signs) * x).arena)


def _better_corners(
    game: Game, solution: Solution, offered: dict[int, list[Corner]], player: int
) -> Iterator[tuple[int, list[Corner]]]:
    """The best corner by the certificate's gain and bias, wherever it is not on offer yet."""
    proof: Any = solution.steps[0].proof
    gain, bias = solution.values.vector, proof.of(-player).bias  # the bound that all corners must obey
    for choice, options in offered.items():
        if len(moves := game.moves_of(choice)) > _ALL_CORNERS:
            ahead = [(gain.at(game.targets[m]), game.rewards.at(m) + bias.at(game.targets[m])) for m in moves]
            if (best := corner_by([(player * g, player * h) for g, h in ahead])) not in options:
                yield choice, [best]
