"""Proofs for a sum of rewards, from the cheapest guess to exact strategy iteration.

In the open game of `settling`, every good pair of strategies has the gain 0, and its bias is the sum. So the strategy
iteration is the one that solves averages.
"""

from collections.abc import Iterator

from exactbwr.certificates.problems import Potential, Sides
from exactbwr.chains.arithmetic import Exact, Packed, RelativeFloats
from exactbwr.chains.chain import Chain
from exactbwr.model.arena import Arena
from exactbwr.model.integers import Array
from exactbwr.model.rationals import Rationals
from exactbwr.runtime.progress import report
from exactbwr.solver import proposal
from exactbwr.solver.iteration import Evaluation, iterate_exactly
from exactbwr.solver.lumping import lumped_sums
from exactbwr.solver.precision import Precision
from exactbwr.solver.settling import Settled
from exactbwr.solver.sum_bounds import bounds_on_sums, sweep_backward
from exactbwr.solver.tuning import TUNING

Candidate = Sides[Potential] | None


def candidates(settled: Settled, precision: Precision | None) -> Iterator[Candidate]:
    """The last candidate is always right."""
    game = settled.open_game
    policy = game.first_choices.copy()
    if game.move_count > TUNING.small_moves:
        floats = RelativeFloats(game)
        policy, guess = _float_stage(settled, floats)
        if guess is not None:
            if precision is not None:
                yield _bounds_stage(settled, floats, guess, precision)
            if (sums := lumped_sums(game, guess)) is not None:
                yield Sides(settled.potential(policy, sums))
        yield Sides(settled.potential(policy, _exact_sums(game, policy)))
    policy, _, sums = iterate_exactly(Exact(game), settled.progressive(policy))
    yield Sides(settled.potential(policy, sums))


def _float_stage(settled: Settled, floats: RelativeFloats) -> tuple[Array, Evaluation[Array] | None]:
    """A progressive policy, with its evaluation if floats could tell that nothing improves it."""
    policy, is_good = sweep_backward(floats)
    policy, guess = proposal.propose(floats, settled.progressive(policy, is_good), in_turn=True)
    if guess is None or guess.chain.class_count > 1:
        return settled.progressive(policy), None
    return policy, guess


def _bounds_stage(
    settled: Settled, floats: RelativeFloats, guess: Evaluation[Array], precision: Precision
) -> Candidate:
    gap = precision.in_floats(guess.bias[settled.open_positions], floats.scale)
    bounds = bounds_on_sums(floats, guess, gap)
    if bounds is None:
        return None
    policy = guess.chain.policy
    return Sides(*(settled.potential(policy, bound) for bound in bounds[:: settled.sign]))


def _exact_sums(game: Arena, policy: Array) -> Rationals:
    report("evaluating exactly")
    chain = Chain(Packed(game), policy)
    return chain.sums(chain.rewards)
