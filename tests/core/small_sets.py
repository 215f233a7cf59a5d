"""Seeded small games with sets of distributions as plain lists, and the vertices of those sets.

In such a game's *rows*, a choice is a list of blocks. A block is a mass, a slack, and a list of moves. A move is a
target, a reward, a low and a high.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import accumulate, chain, combinations, product

from small_games import MIXED, arena_of, array, choices_of

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.game import BareGame
from exactbwr.core.objectives import MeanPayoff
from exactbwr.core.uncertainty import Uncertainty


def drawn_block(rng, targets, rewards, least=0):
    """Each move can be made. Unless `least` is positive, most can also be avoided."""
    centre = rng.choices((1, 1, 2), k=rng.choice((1, 2, 2, 3, 3)))
    ends = [(max(least, rng.choice((0, 0, 0, weight))), weight + rng.choice((0, 1, 3))) for weight in centre]
    return sum(centre), rng.choice((0, 0, 1)), [(rng.choice(targets), rng.choice(rewards), *end) for end in ends]


def drawn_set_rows(rng, rewards=MIXED, size=3, least=0):
    def choice():
        return [drawn_block(rng, range(size), rewards, least) for _ in range(rng.choice((1, 1, 1, 2)))]

    owners = rng.choices((WHITE, BLACK, RANDOM), k=size)
    return [(owner, [choice() for _ in range(rng.randint(1, 2) if owner else 1)]) for owner in owners]


def sure(target, reward=0):
    """A choice with one move."""
    return [(1, 0, [(target, reward, 1, 1)])]


def any_of(*moves):
    """A choice that has every distribution over some pairs of a target and a reward."""
    return [(1, 0, [(target, reward, 0, 1) for target, reward in moves])]


def moves_of(choice):
    return [move for _, _, moves in choice for move in moves]


def all_moves(rows):
    """Ordinary rows, but with the probability 0 everywhere."""
    return [(owner, [[(t, r, 0) for t, r, _, _ in moves_of(c)] for c in choices]) for owner, choices in rows]


def sets_of(blocks, nature=WHITE):
    masses, slacks, moves = zip(*blocks, strict=True)
    *_, lows, highs = zip(*moves_of(blocks), strict=True)
    return Uncertainty(nature, *map(array, ([0, *accumulate(map(len, moves))], masses, slacks, lows, highs)))


def arena_with_sets(rows, nature):
    blocks = [block for _, choice in choices_of(rows) for block in choice]
    return replace(arena_of(all_moves(rows)), uncertainty=sets_of(blocks, nature))


def game_with_sets(rows, nature, objective=None):
    arena = arena_with_sets(rows, nature)
    return BareGame(*arena.arrays, objective or MeanPayoff(), uncertainty=arena.uncertainty)


def blocks_of(sets, moves):
    """The inverse of `sets_of`, given each move's target and reward."""
    assert sets.starts[0] == 0
    assert sets.starts[-1] == len(moves)
    moves = [(*move, low, high) for move, low, high in zip(moves, sets.low.tolist(), sets.high.tolist(), strict=True)]
    parts = zip(sets.mass.tolist(), sets.slack.tolist(), sets.starts[:-1], sets.starts[1:], strict=True)
    return [(mass, slack, moves[first:end]) for mass, slack, first, end in parts]


def set_rows_of(arena):
    """It also asserts that the arrays are those of a valid arena."""
    assert arena.weights.tolist() == [0] * arena.move_count
    assert (len(arena.choice_starts), arena.choice_starts[-1]) == (arena.size + 1, arena.choice_count)
    assert not arena.uncertainty.is_empty.any()
    blocks = blocks_of(arena.uncertainty, list(zip(arena.targets.tolist(), arena.rewards, strict=True)))
    firsts = list(map(arena.uncertainty.starts.tolist().index, arena.move_starts))
    assert (firsts[0], firsts[-1]) == (0, len(blocks))
    owners = arena.owners.tolist()
    return [(owner, [blocks[firsts[c] : firsts[c + 1]] for c in arena.choices(v)]) for v, owner in enumerate(owners)]


def scaled(blocks, factor):
    return [(m * factor, s * factor, [(t, r, a * factor, b * factor) for t, r, a, b in own]) for m, s, own in blocks]


def allowed_weights(mass, slack, moves):
    """All vectors of whole weights in a block's set. Its vertices are among these."""
    for weights in product(*(range(low, high + slack + 1) for *_, low, high in moves)):
        beyond = sum(max(weight - high, 0) for weight, (*_, high) in zip(weights, moves, strict=True))
        if sum(weights) == mass and beyond <= slack:
            yield weights


@cache
def corners(mass, slack, ends):
    """The allowed weights that are not halfway between two others."""
    points = list(allowed_weights(mass, slack, ends))
    sums = {tuple(map(sum, zip(*pair, strict=True))) for pair in combinations(points, 2)}
    return [point for point in points if tuple(2 * weight for weight in point) not in sums]


def vertex_weights(choice):
    listed = [corners(mass, slack, tuple(move[2:] for move in moves)) for mass, slack, moves in choice]
    return [list(chain(*parts)) for parts in product(*listed)]


def ordinary(choice, weights):
    """The choice with fixed probabilities, and without the moves that are then never made."""
    return [(t, r, Fraction(w, sum(weights))) for (t, r, _, _), w in zip(moves_of(choice), weights, strict=True) if w]


def vertices(choice):
    return [ordinary(choice, weights) for weights in vertex_weights(choice)]


def best_weights(choice, *keys):
    """Of vertices that tie in all keys, the one that favours the earlier moves."""

    def aims(weights):
        return [sum(w * x for w, x in zip(weights, key, strict=True)) for key in keys], weights

    return max(vertex_weights(choice), key=aims)


def best_rows(rows, key):
    """The ordinary rows with each set's best vertex for a key, which has a number for each of the game's moves."""
    numbers = iter(key)

    def best(choice):
        return ordinary(choice, best_weights(choice, [next(numbers) for _ in moves_of(choice)]))

    return [(owner, list(map(best, choices))) for owner, choices in rows]


def best_for(player):
    return max if player == WHITE else min
