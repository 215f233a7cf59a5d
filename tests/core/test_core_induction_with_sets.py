"""An induction in which nature picks the distributions, against trying every vector of whole weights."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small_games import (
    GAINS,
    MIXED,
    THIRD,
    array,
    drawn_mask,
    exact,
    pairs_of,
    rounding,
    seeded,
    sign,
    values_of,
)
from small_sets import allowed_weights, arena_with_sets
from watching import interpreted  # noqa: F401

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import BrokenProof
from exactbwr.core.problems.induction import Induction, InductionProof
from exactbwr.core.stepping.doubles import Doubles


def problem_of(rows, nature, steps, last):
    zeros = array([0] * len(rows))
    return Induction(arena_with_sets(rows, nature), steps, exact(last), zeros > 0, zeros)


def drawn_case(rng, numbers):
    size = rng.randint(1, 3)

    def block():
        centre = rng.choices((1, 1, 2), k=rng.randint(1, 3))
        ends = [(weight - rng.randint(0, 1), weight + rng.randint(0, 1)) for weight in centre]
        return sum(centre), rng.choice((0, 0, 1)), [(rng.randrange(size), rng.choice(numbers), *end) for end in ends]

    def choice():
        return [block() for _ in range(rng.choice((1, 1, 2)))]

    rows = [(rng.choice((WHITE, BLACK)), [choice() for _ in range(rng.randint(1, 2))]) for _ in range(size)]
    last = [rng.choice(numbers) * THIRD for _ in rows]
    problem = problem_of(rows, rng.choice((WHITE, BLACK)), rng.randint(1, 3), last)
    return rows, replace(problem, is_fixed=drawn_mask(rng, size, 0.2), fixed=array(rng.choices((0, 2), k=size)))


def worth_of(choice, x, nature, rounded=Fraction):
    total = 0
    for mass, slack, moves in choice:
        worths = [rounded(reward) + x[target] for target, reward, *_ in moves]
        total += (max if nature == WHITE else min)(np.dot(worths, w) for w in allowed_weights(mass, slack, moves))
    return rounded(total / sum(mass for mass, *_ in choice))


def induced(rows, problem, rounded=Fraction):
    x, nature = list(map(rounded, problem.last.exact)), problem.arena.nature
    for _ in range(problem.steps):
        best = [(max if owner > 0 else min)(worth_of(c, x, nature, rounded) for c in own) for owner, own in rows]
        x = [Fraction(int(problem.fixed[v])) if problem.is_fixed[v] else best[v] for v in range(len(rows))]
    return x


def test_an_exact_induction_gives_the_values():
    for rng in seeded("exact sets", 1 / 8):
        rows, problem = drawn_case(rng, rng.choice([MIXED, (0, THIRD, 2**62)]))
        assert values_of(problem.proved(InductionProof())) == induced(rows, problem)


def test_a_rounded_induction_rounds_each_reward_and_then_the_expectation():
    for rng in seeded("rounded sets", 1 / 12):
        (rows, problem), places = drawn_case(rng, (0, 1, -THIRD)), rng.choice((0, 3, 60, 70))
        lows, highs = (induced(rows, problem, rounding(places, direction)) for direction in (-1, 1))
        assert pairs_of(problem.proved(InductionProof(places))) == list(zip(lows, highs, strict=True))


@pytest.mark.parametrize("numbers", [GAINS, MIXED])
def test_an_induction_in_doubles_is_just_outside_the_values(numbers):
    for rng in seeded("sets in doubles", 1 / 10):
        rows, problem = drawn_case(rng, numbers)
        found = problem.proved(InductionProof("doubles"))
        for low, value, high in zip(found.low, induced(rows, problem), found.high, strict=True):
            assert high - Fraction(1, 2**35) <= low <= value <= high


def loop(reward, mass=1, slack=0, high=1):
    """One position, whose one choice has three moves."""
    return [(WHITE, [[(mass, slack, [(0, reward, 0, high)] * 3)]])]


def test_a_negative_reward_makes_the_error_a_share_of_the_largest_value():
    expected = Doubles(Fraction(6), 2 * 11).signed_enclosure(np.array([4.0]), np.array([4.0]))
    assert pairs_of(problem_of(loop(-1), WHITE, 1, [5]).proved(InductionProof("doubles"))) == pairs_of(expected)


@pytest.mark.parametrize(
    "sizes",
    [lambda n: {"mass": n, "high": n // 2}, lambda n: {"slack": n}, lambda n: {"high": n}],
    ids=["mass", "slack", "high"],
)
def test_in_doubles_the_sums_of_the_weights_must_fit_machine_integers(sizes):
    assert problem_of(loop(1, **sizes(2**61 - 1)), WHITE, 1, [0]).proved(InductionProof("doubles")).high.at(0) == 1
    with pytest.raises(BrokenProof, match="doubles cannot hold"):
        problem_of(loop(1, **sizes(2**61)), WHITE, 1, [0]).proved(InductionProof("doubles"))


def test_exact_steps_end_when_the_values_have_settled_and_show_how_the_choices_compare():
    ends, either = (1, 0, [(0, 0, 1, 1)]), (3, 0, [(0, 1, 1, 2), (0, 4, 1, 2)])
    rows, seen = [(WHITE, [[ends]]), (WHITE, [[either], [(1, 0, [(0, 3, 1, 1)])]])], []
    problem = problem_of(rows, BLACK, 50, [0, 0])
    found = problem.proved(InductionProof(), watch=lambda players, worth: seen.append(sign(worth[2] - worth[1])))
    assert (values_of(found), seen) == ([0, 3], [1, 1])
