"""Strategy iteration, in floats or exactly. proofs_notes/termination.md shows that the exact run ends."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from exactbwr.chains.arithmetic import Exact, Floats
from exactbwr.chains.chain import Chain
from exactbwr.model.game import BLACK, WHITE
from exactbwr.runtime.kernels import Vector, kernel


class Evaluation(NamedTuple):
    chain: Chain
    gain: Vector
    bias: Vector


def evaluate(chain: Chain) -> Evaluation:
    """Between two players the bias must have mean 0 on each closed class; with one class, a shift changes nothing."""
    gain, bias = chain.poisson(chain.rewards)
    if len(chain.numbers.game.players) == 2 and chain.class_count > 1:
        bias, _ = chain.centred(bias)
    return Evaluation(chain, gain, bias)


def iterate(numbers: Floats | Exact, policy: Vector) -> Iterator[Evaluation]:
    """Evaluations of better and better policies. If there is a last one, no switch improves it."""
    game = (numbers.deciders, numbers.choice_starts, numbers.move_starts, numbers.targets, numbers.probabilities)
    players = numbers.game.players
    while True:
        current = evaluate(Chain(numbers, policy))
        yield current
        terms = (numbers.rewards, current.gain, current.bias)
        tolerances = (numbers.tolerance(current.gain), numbers.tolerance(current.bias))

        def improved(player: int, third: Vector) -> tuple[Vector, int, int]:
            if player not in players:
                return policy, 0, 0
            return _improve(*game, *terms, third, policy, player, *tolerances, numbers.tolerance(third))  # noqa: B023

        better, switches, ties = improved(BLACK, current.bias[:0])
        if not switches:
            better, switches, _ = improved(WHITE, current.bias[:0])
            if not switches:
                return
            if ties:  # before White moves on, Black's reply must be best in the third term too
                third, _ = current.chain.centred(current.chain.centred(current.bias)[1])
                reply, switches, _ = improved(BLACK, third)
                better = reply if switches else better
        policy = better


@kernel
def _improve(
    deciders: Vector,
    choice_starts: Vector,
    move_starts: Vector,
    targets: Vector,
    probabilities: Vector,
    rewards: Vector,
    gain: Vector,
    bias: Vector,
    third: Vector,
    policy: Vector,
    player: int,
    gain_tolerance: Any,
    bias_tolerance: Any,
    third_tolerance: Any,
) -> Any:
    """Switch `player` to the best choices by (E gain, E[reward + bias], -E third); a tie keeps the current one.

    `third` may be empty. Returns the new policy, the number of switches, and the number of ties.
    """
    better, switches, ties = policy.copy(), 0, 0
    is_flat = True
    for value in gain:
        is_flat = is_flat and value == gain[0]
    for v in range(len(policy)):
        if deciders[v] != player:
            continue
        best_gain, best_bias = gain[v], gain[v] + bias[v]
        for choice in range(choice_starts[v], choice_starts[v + 1]):
            if choice == policy[v]:
                continue
            next_gain, next_bias = gain[v], rewards[choice]
            for move in range(move_starts[choice], move_starts[choice + 1]):
                next_bias += probabilities[move] * bias[targets[move]]
                if not is_flat and gain[targets[move]] != gain[v]:
                    next_gain += probabilities[move] * (gain[targets[move]] - gain[v])
            lead, tolerance = next_gain - best_gain, gain_tolerance
            if not lead or abs(lead) <= tolerance:
                lead, tolerance = next_bias - best_bias, bias_tolerance
                if not lead or (tolerance and abs(lead) <= tolerance):
                    ties += 1
                    if not len(third):
                        continue
                    lead, tolerance = lead - lead, third_tolerance
                    for move in range(move_starts[choice], move_starts[choice + 1]):
                        lead -= probabilities[move] * third[targets[move]]
                    for move in range(move_starts[better[v]], move_starts[better[v] + 1]):
                        lead += probabilities[move] * third[targets[move]]
            if lead * player > tolerance:
                better[v], best_gain, best_bias = choice, next_gain, next_bias
        switches += better[v] != policy[v]
    return better, switches, ties
