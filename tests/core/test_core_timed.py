"""The objectives with a bound on the time: their JSON, their premises, and the problems that they reduce to."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from small_games import (
    HALF,
    MIXED,
    THIRD,
    arena_of,
    array,
    chain_rows,
    drawn_rows,
    enclosing,
    exact,
    game_of,
    mask,
    pairs_of,
    rows_of,
    seeded,
    values_of,
    vector,
)
from small_transients import transient_of, true_values

from exactbwr import Game
from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import InputError, UndefinedObjective, UnsupportedError
from exactbwr.core.problems.transient import Transient
from exactbwr.core.uncertainty import Uncertainty
from exactbwr.formats.objective_json import objective_from_json
from exactbwr.graphs.premises import find_ranks

ROWS = [(WHITE, [[(1, 0, 1)], [(1, 0, 1)]]), (0, [[(1, 0, 1)]])]
DURATIONS, TEXTS = vector([0, 0, HALF]), ["0", "0", "1/2"]
NONE, FIRST, SECOND, ALL = (mask(2, members) for members in ([], [0], [1], [0, 1]))
REACH = {"type": "timed-reach", "durations": TEXTS, "targets": [1], "avoid": []}
REACH |= {"from": "0", "until": "1/3", "negated": False}
HORIZON = {"type": "timed-horizon", "durations": TEXTS, "time": "1/2", "final": ["0", "-1/3"]}

# Each objective, its JSON with every key written out, and its words.
OBJECTIVES = [
    (o.TimedReach(DURATIONS, ALL, SECOND, last=THIRD), REACH, "the probability of reaching the targets by time 1/3"),
    (
        o.TimedReach(DURATIONS, SECOND, SECOND, THIRD, THIRD, is_negated=True),
        REACH | {"avoid": [0], "from": "1/3", "negated": True},
        "the probability of not reaching the targets from time 1/3 by time 1/3 before any position to avoid",
    ),
    (
        o.TimedReach(DURATIONS, ALL, SECOND, first=HALF),
        REACH | {"from": "1/2", "until": None},
        "the probability of reaching the targets from time 1/2",
    ),
    (o.TimedHorizon(DURATIONS, HALF, vector([0, -THIRD])), HORIZON, "the reward until time 1/2"),
]


def read(document):
    return objective_from_json(document, Game.on(arena_of(ROWS)))


@pytest.mark.parametrize(("objective", "document", "words"), OBJECTIVES)
def test_json_and_words(objective, document, words):
    assert game_of(ROWS, objective).objective_json() == document
    assert {read(document)} == {objective}
    assert objective.describe() == words
    assert (objective.is_timed, objective.is_irrational) == (True, True)
    assert objective.uses_rewards == (document is HORIZON)


def test_keys_that_may_be_left_out():
    assert read({"type": "timed-reach", "durations": TEXTS, "targets": [1], "until": "1/3"}) == OBJECTIVES[0][0]
    assert read({"type": "timed-horizon", "durations": TEXTS, "time": 0}) == o.TimedHorizon(
        DURATIONS, 0, vector([0, 0])
    )


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (REACH | {"durations": [0, 0, "-1/9"]}, "at least 0"),
        (HORIZON | {"durations": [0, 0, "-1/9"]}, "at least 0"),
        (REACH | {"from": "-1/9"}, "not be negative"),
        (HORIZON | {"time": "-1/9"}, "not be negative"),
        (REACH | {"until": None}, "without a bound"),
        (REACH | {"from": "1/2"}, "not come before the first"),
    ],
)
def test_numbers_out_of_range_are_refused(document, cause):
    with pytest.raises(InputError, match=cause):
        read(document)


@pytest.mark.parametrize(("document", "key"), [(REACH, "from"), (REACH, "until"), (HORIZON, "time")])
def test_a_time_is_one_number(document, key):
    with pytest.raises(InputError, match=key):
        read(document | {key: [0, 0]})


def test_kept_and_mixed_choices_keep_their_durations():
    objective, shares = o.TimeAverage(vector([3, 6, 1])), vector([THIRD, 2 * THIRD, 1])
    assert objective.on_choices(mask(3, [1, 2]).nonzero()[0]) == o.TimeAverage(vector([6, 1]))
    mixed, weights, _ = objective.mixed(arena_of(ROWS), shares, arena_of(ROWS).choice_starts)
    assert (mixed, list(weights)) == (o.TimeAverage(vector([5, 1])), list(shares))


def refusal(rows, objective):
    try:
        game_of(rows, objective).require_premises(find_ranks)
    except UndefinedObjective as error:
        return str(error)
    return ""


def both_objectives(durations, size):
    return [
        o.TimedReach(vector(durations), ~mask(size, []), mask(size, []), last=HALF),
        o.TimedHorizon(vector(durations), HALF, vector([0] * size)),
    ]


@pytest.mark.parametrize(
    ("owner", "durations", "is_allowed"),
    [(WHITE, [0, 0, 0, 0, 1], True), (BLACK, [0, 0, 0, 0, 1], False), (WHITE, [0, 0, 0, 1, 1], False)],
)
def test_only_one_player_decides_and_only_among_instant_choices(owner, durations, is_allowed):
    rows = [(WHITE, [[(2, 0, 1)]] * 2), (owner, [[(2, 0, 1)]] * 2), (BLACK, [[(2, 0, 1)]])]
    for objective in both_objectives(durations, 3):
        cause = refusal(rows, objective)
        assert cause == "" if is_allowed else "only one player" in cause


def test_a_bound_on_the_time_allows_no_sets_of_distributions():
    sets = Uncertainty(WHITE, array([0, 1]), *map(array, ([1], [0], [1], [1])))
    arena = replace(arena_of(chain_rows([(0, 0, 1)])), weights=array([0]), uncertainty=sets)
    for objective in both_objectives([1], 1):
        with pytest.raises(UnsupportedError, match="a bound on the time needs fixed probabilities"):
            objective.premise(arena)


STALLING = chain_rows([(1, 0, 1)], [(1, 0, 1)])  # with an instant loop at position 1
STALLS = "a play from 1 can go on for ever without time passing, so a bound on the time has no meaning"


def test_time_must_pass():
    assert [refusal(STALLING, objective) for objective in both_objectives([1, 0], 2)] == [STALLS] * 2
    assert [objective.premise(arena_of(STALLING)) for objective in both_objectives([1, 1], 2)] == [None] * 2


@pytest.mark.parametrize(
    ("stay", "goal", "first", "decided", "cause"),
    [
        (ALL, SECOND, 0, SECOND, ""),
        (ALL, SECOND, HALF, NONE, STALLS),
        (FIRST, NONE, 0, SECOND, ""),
        (FIRST, NONE, HALF, NONE, ""),
        (ALL, FIRST, 0, FIRST, STALLS),
    ],
)
def test_time_need_not_pass_once_the_payoff_is_known(stay, goal, first, decided, cause):
    objective = o.TimedReach(vector([1, 0]), stay, goal, Fraction(first), Fraction(1))
    assert objective.decided_positions(2).tolist() == decided.tolist()
    assert refusal(STALLING, objective) == cause


@pytest.mark.parametrize(("durations", "is_allowed"), [([1, 1], True), ([0, 1], False)])
def test_rewards_need_every_choice_to_take_time(durations, is_allowed):
    reach, horizon = (refusal(chain_rows([(1, 0, 1)], [(1, 5, 1)]), each) for each in both_objectives(durations, 2))
    assert reach == ""
    assert horizon == "" if is_allowed else "no choice is instant" in horizon


def test_which_payoffs_may_be_negative():
    for reward, final in product((0, 1, -1), repeat=2):
        objective = o.TimedHorizon(vector([1, 1]), HALF, vector([0, final]))
        arena = arena_of(chain_rows([(0, 0, 1)], [(1, reward, 1)]))
        assert objective.may_be_negative(arena) == (min(reward, final) < 0)


def test_a_horizon_is_shifted_by_just_enough_and_keeps_its_values():
    def prove(problem):
        rates = problem.arena.rewards / durations[problem.arena.move_choices]
        assert list(rates) == [rate - min(0, *plain_rates) for rate in plain_rates]
        assert values_of(problem.last) == [payoff - min(0, *final) for payoff in final]
        return exact(true_values(problem, problem.last.exact))

    for rng in seeded("shifted", 1 / 10):
        rows = drawn_rows(rng, rng.choice([MIXED, (1, 2)]), most=3, owners=(0,))
        means, final = rng.choices((HALF, 1, 3), k=len(rows)), rng.choices((0, 2, 2, -THIRD), k=len(rows))
        plain_rates = [
            Fraction(r) / mean for (_, (choice,)), mean in zip(rows, means, strict=True) for _, r, _ in choice
        ]
        durations, time = vector(means), 3 * HALF
        found = values_of(o.TimedHorizon(durations, time, vector(final)).values(arena_of(rows), prove))
        expected = true_values(transient_of(rows, means, final, time), final)
        assert all(abs(a - b) < 2**-280 for a, b in zip(found, expected, strict=True))


def test_an_instant_choice_has_no_rate_of_reward():
    objective = o.TimedHorizon(DURATIONS, HALF, vector([0, -THIRD]))
    assert values_of(objective.values(arena_of(ROWS), lambda problem: problem.last)) == [0, -THIRD]


# A plain position, a target, one to avoid, and a target to avoid.
STAY, GOAL = mask(4, [0, 1]), mask(4, [1, 3])
ARENA = arena_of(chain_rows(*([(v, 7, 1)] for v in range(4))))
ANSWER = enclosing([(-THIRD, HALF), (Fraction(1, 6), 1), (THIRD, HALF), (THIRD, HALF)])


def problems_of(objective):
    """Each is given the same answer."""
    asked = []

    def prove(problem):
        asked.append(problem)
        return ANSWER

    assert objective.values(ARENA, prove) is ANSWER
    return asked


def described(problem):
    assert list(problem.durations) == [1, 2, 3, 4]
    assert rows_of(problem.arena) == rows_of(replace(ARENA, rewards=vector([0] * 4)))
    return problem.time, pairs_of(problem.last), problem.is_fixed.tolist(), problem.is_outermost


@pytest.mark.parametrize(("is_negated", "miss"), [(False, 0), (True, 1)])
def test_reaching_has_the_transients_that_the_specification_lists(is_negated, miss):
    objective = o.TimedReach(vector([1, 2, 3, 4]), STAY, GOAL, Fraction(0), Fraction(5), is_negated)
    payoffs, decided = [(miss, miss), (1 - miss, 1 - miss)] * 2, [False, True, True, True]
    assert list(map(described, problems_of(objective))) == [(5, payoffs, decided, True)]

    at_first = [(0, HALF), (Fraction(1, 6), 1), (miss, miss), (miss, miss)]
    expected = [(3, payoffs, decided, False), (2, at_first, [False, False, True, True], True)]
    assert list(map(described, problems_of(replace(objective, first=Fraction(2))))) == expected


@pytest.mark.parametrize("is_negated", [False, True])
def test_without_a_last_time_the_transient_starts_from_plain_reaching(is_negated):
    def prove(problem, *, exactly=False):
        return problem.last if isinstance(problem, Transient) else exact([THIRD, 0, 0, 0])

    objective = o.TimedReach(vector([1, 2, 3, 4]), STAY, GOAL, first=HALF, is_negated=is_negated)
    assert values_of(objective.values(ARENA, prove)) == [abs(is_negated - x) for x in (THIRD, 1, 0, 0)]
