"""Verdicts against the inequalities of the specification, in plain interval arithmetic."""

import math
import operator
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small_games import (
    HALF,
    THIRD,
    choices_of,
    drawn_rows,
    enclosing,
    exact,
    game_of,
    is_frozen,
    is_infinite,
    rows_of,
    seeded,
    vector,
)

from exactbwr.certificates.claims import (
    MEASURES,
    NOTIONS,
    Claim,
    Failure,
    compared,
    defined_notions,
    held,
    judge,
    require_defined,
    stand_ins,
    zero_wins,
)
from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import InputError
from exactbwr.model.answer import Entries

NUMBERS = (0, 0, 1, 1, 2, 3, HALF, THIRD, -1, -2)
BOTH = (WHITE, BLACK)
ROWS = [(WHITE, [[(0, 1, 1)], [(1, 0, 1)]]), (BLACK, [[(1, 0, 1)], [(0, 2, 1)]]), (RANDOM, [[(2, 0, 1)]])]
GAME = game_of(ROWS)
CLAIM = Claim("absolute", Fraction(0), None, BOTH, np.array([1, 2, 4]))
NO_STRATEGIES = replace(CLAIM, players=())


def entries(numbers, positions=None):
    return Entries(np.array(positions or range(len(numbers))), exact(numbers, shared=False))


def minus(a, b):
    if is_infinite(a[0]) and a == b:
        return 0, 0
    return a[0] - b[1], a[1] - b[0]


def absolute(a):
    ends = abs(a[0]), abs(a[1])
    return 0 if a[0] <= 0 <= a[1] else min(ends), max(ends)


def least_epsilon(excess, unit):
    def ratio(over, size):
        if over <= 0:
            return 0
        return math.inf if is_infinite(over) or size == 0 else Fraction(over) / size

    smallest, largest = absolute(unit)
    return ratio(excess[0], largest), ratio(excess[1], smallest)


def same_games(rows, claim):
    """The table of the proofs."""
    deciding = {owner for owner, choices in rows if len(choices) > 1}
    names = {(): "value", (WHITE,): "lo", (BLACK,): "hi", BOTH: "payoff"}
    same = {}
    for players, name in names.items():
        if all(player in claim.players for player in players):
            same[name] = names[tuple(player for player in players if player in deciding)]
    if claim.winners is not None:
        same.pop("payoff", None)
    return same


def scope_of(rows, claim):
    return range(len(rows)) if claim.start is None else [claim.start]


def strategy_inequalities(rows, claim, bounds):
    """Each with its measure, bounds on its least ε, and how its failure is reported."""
    same = same_games(rows, claim)
    for notion in NOTIONS if claim.winners is None else ():
        centre = "payoff" if "equilibrium" in notion else "value"
        unit = centre if "relative" in notion else "1"
        for left, right in (("hi", centre), (centre, "lo")):
            for v in scope_of(rows, claim) if {left, right} <= same.keys() else ():
                excess = (0, 0) if same[left] == same[right] else minus(bounds[same[left]][v], bounds[same[right]][v])
                size = (1, 1) if unit == "1" else bounds[same[unit]][v]
                yield notion, least_epsilon(excess, size), Failure(v, left, right, unit)


def value_inequalities(rows, claim, value):
    judged = []
    for v in scope_of(rows, claim) if claim.values else ():
        judged.append((v, None, claim.values.numbers.ends(v), value[v]))
    for c, (v, choice) in enumerate(choices_of(rows)) if claim.q_values else ():
        if v in scope_of(rows, claim) and rows[v][0] != RANDOM:
            truth = [sum(p * (r + value[t][end]) for t, r, p in choice) for end in (0, 1)]
            judged.append((v, c, claim.q_values.numbers.ends(c), tuple(truth)))
    for v, c, claimed, truth in judged:
        error = absolute(minus(claimed, truth))
        yield "values", least_epsilon(error, (1, 1)), Failure(v, "claimed", "value", "1", c)
        yield "values-relative", least_epsilon(error, truth), Failure(v, "claimed", "value", "value", c)


def sign_inequalities(rows, claim, bounds, at_zero):
    """Each with whether it holds at the two ends of the bounds, and how its failure is reported."""
    same = same_games(rows, claim)
    for v in scope_of(rows, claim):
        if claim.lower:
            yield [claim.lower.numbers.ends(v)[0] <= x for x in bounds["value"][v]], Failure(v, "lower", "value", None)
        if claim.upper:
            yield [x <= claim.upper.numbers.ends(v)[0] for x in bounds["value"][v]], Failure(v, "value", "upper", None)
        if claim.winners is not None:
            winner = int(claim.winners[v])
            for name in {"value", "lo" if winner == WHITE else "hi"} & same.keys():
                wins = [winner * x > 0 or (x == 0 and winner == at_zero) for x in bounds[same[name]][v]]
                yield wins, Failure(v, "0", name, None) if winner == WHITE else Failure(v, name, "0", None)


def drawn_claim(rng, rows, options, has_q_values):
    key = rng.choice(["strategies", "strategies", "values", "lower", "upper", "winners", "q_values"])
    keys = {key, rng.choice([key, key, "strategies", "values"])}
    players = rng.choice([(WHITE,), (BLACK,), BOTH, BOTH]) if "strategies" in keys else ()
    parts = {key: entries(rng.choices(options, k=len(rows))) for key in sorted(keys & {"values", "lower", "upper"})}
    if "winners" in keys or ("q_values" in keys and not has_q_values):
        parts["winners"] = np.array(rng.choices(BOTH, k=len(rows)))
    elif "q_values" in keys:
        parts["q_values"] = entries(rng.choices(options, k=len(choices_of(rows))))
    notion = rng.choice(NOTIONS if players == BOTH or not players else ("absolute", "relative"))
    start = rng.choice((None, None, rng.randrange(len(rows))))
    return Claim(notion, Fraction(rng.choice((0, HALF, 1, 2))), start, players, np.zeros(len(rows), dtype=int), **parts)


def drawn_bounds(rng, size, options):
    widths = rng.choice([(0,), (0, 1, 2)])
    return [(low, low + rng.choice(widths)) for low in rng.choices(options, k=size)]


def test_verdicts_are_as_specified():
    for rng in seeded("verdicts", 3):
        rows = drawn_rows(rng, (0, 0, 1), owners=(WHITE, BLACK, WHITE, BLACK, RANDOM))
        objective = rng.choice([o.MeanPayoff(WHITE), o.MeanPayoff(BLACK), *[o.Total(np.zeros(len(rows), bool))] * 2])
        options = rng.choice([NUMBERS, NUMBERS, (*NUMBERS, math.inf, math.inf), (0, 1, 2**70, 2**71, 2**71)])
        claim = drawn_claim(rng, rows, options, isinstance(objective, o.Total))
        game, same = game_of(rows, objective), same_games(rows, claim)
        assert stand_ins(game, claim) == same
        bounds = {name: drawn_bounds(rng, len(rows), options) for name in sorted(set(same.values()))}
        judgement = judge(game, claim, {name: enclosing(pairs) for name, pairs in bounds.items()})

        measured = [*strategy_inequalities(rows, claim, bounds), *value_inequalities(rows, claim, bounds["value"])]
        least = dict.fromkeys(MEASURES)
        for measure in {measure for measure, _, _ in measured}:
            lows, highs = zip(*(ends for other, ends, _ in measured if other == measure), strict=True)
            least[measure] = max(lows), max(highs)
        assert judgement.least_epsilon == least

        blamed, is_open = [], False  # for each part that fails, the failures that may be reported
        for measure in (claim.notion, "values-relative" if "relative" in claim.notion else "values"):
            low, high = least[measure] or (0, 0)
            is_open |= high > claim.epsilon
            if low > claim.epsilon:
                blamed.append([failure for other, ends, failure in measured if (other, ends[0]) == (measure, low)])
        signs = list(sign_inequalities(rows, claim, bounds, getattr(objective, "zero_wins", WHITE)))
        is_open |= not all(all(holds) for holds, _ in signs)
        if wrong_signs := [failure for holds, failure in signs if not any(holds)]:
            blamed.append(wrong_signs)
        assert judgement.holds is (False if blamed else None if is_open else True)
        assert all(failure in allowed for failure, allowed in zip(judgement.failures, blamed, strict=True))


def test_a_player_who_is_held_keeps_only_the_claimed_choices():
    white, black, chance = ROWS
    held_white, held_black = (WHITE, [[(1, 0, 1)]]), (BLACK, [[(1, 0, 1)]])
    assert held(GAME, CLAIM, "value") is GAME
    assert rows_of(held(GAME, CLAIM, "lo")) == [held_white, black, chance]
    assert rows_of(held(GAME, CLAIM, "hi")) == [white, held_black, chance]
    assert rows_of(held(GAME, CLAIM, "payoff")) == [held_white, held_black, chance]


def test_a_mixture_takes_the_place_of_the_policy():
    claim = replace(CLAIM, mixture=vector([THIRD, 2 * THIRD, HALF, HALF, 1]))
    assert held(GAME, claim, "value") is GAME
    assert rows_of(held(GAME, claim, "lo")) == [(WHITE, [[(0, 1, THIRD), (1, 0, 2 * THIRD)]]), *ROWS[1:]]


NEGATIVE = GAME.with_rewards(vector([0, 0, 0, -1, 0]))


@pytest.mark.parametrize(
    ("game", "players", "defined"),
    [
        (GAME, BOTH, set(NOTIONS)),
        (GAME, (BLACK,), {"absolute", "relative"}),
        (NEGATIVE, BOTH, {"absolute", "absolute-equilibrium"}),
        (replace(GAME, objective=o.Parity(np.array([0, 1, 2]))), (WHITE,), {"absolute"}),
        (replace(GAME, objective=o.Horizon(1, vector([0, -1, 0]))), (WHITE,), {"absolute"}),
        (replace(GAME, objective=o.Horizon(1, vector([0, 1, 0]))), (WHITE,), {"absolute", "relative"}),
        (replace(NEGATIVE, objective=o.Horizon(1, vector([0, 1, 0]))), (WHITE,), {"absolute"}),
    ],
)
def test_which_notions_are_defined(game, players, defined):
    claim = replace(CLAIM, players=players)
    assert {notion for notion, reason in defined_notions(game, claim).items() if reason is None} == defined


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (replace(CLAIM, notion="exact"), "the notion must be one of"),
        (NO_STRATEGIES, "claims nothing"),
        (replace(CLAIM, values=entries([0, 0], [0, 2])), "values: position '1' is missing"),
        (replace(CLAIM, upper=entries([0], [0]), start=2), "upper: position '2' is missing"),
        (replace(CLAIM, winners=np.array([WHITE, BLACK, 0])), "winners: position '2' is missing"),
        (replace(CLAIM, q_values=entries([0, 0, 0])), "q_values: position '1' is missing"),
        (replace(CLAIM, epsilon=Fraction(-1, 9)), "must not be negative"),
        (replace(CLAIM, notion="relative"), "undefined here: it needs rewards >= 0"),
        (replace(CLAIM, notion="absolute-equilibrium", players=(WHITE,)), "undefined here: it needs both"),
    ],
)
def test_a_claim_that_cannot_be_judged_is_refused(claim, cause):
    with pytest.raises(InputError, match=cause):
        judge(NEGATIVE, claim, {})


def test_a_notion_need_not_be_defined_where_no_strategy_is_held_to_it():
    winning = replace(CLAIM, notion="relative", winners=np.array([WHITE] * 3))
    valued = replace(NO_STRATEGIES, notion="relative", values=entries([0, 0, 0]))
    assert [require_defined(NEGATIVE, claim) for claim in (winning, valued)] == [None, None]


def test_an_undefined_notion_has_no_least_epsilon():
    judgement = judge(NEGATIVE, CLAIM, dict.fromkeys(["value", "lo", "hi", "payoff"], exact([1, 1, 1])))
    assert judgement.least_epsilon["absolute"] == (0, 0)
    assert judgement.least_epsilon["relative"] is None


def test_strategies_beside_winners_are_winning_strategies():
    assert CLAIM.strategy_kind == "strategy"
    assert replace(CLAIM, winners=np.array([WHITE] * 3)).strategy_kind == "winning strategy"


def test_white_wins_at_zero_unless_the_objective_says_otherwise():
    objectives = [o.MeanPayoff(), o.MeanPayoff(BLACK), o.Total(np.zeros(3, dtype=bool))]
    assert [zero_wins(replace(GAME, objective=objective)) for objective in objectives] == [WHITE, BLACK, WHITE]


RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "!=": "ne"}


@pytest.mark.parametrize("relation", RELATIONS)
def test_a_threshold_certainly_holds_if_it_does_between_the_bounds(relation):
    holds = getattr(operator, RELATIONS[relation])
    points = [0, THIRD, 1]
    bounds = [(low, high) for low in points for high in points if low <= high] + [(math.inf,) * 2, (-math.inf,) * 2]
    outcomes = [[holds(x, THIRD) for x in (low, high, THIRD) if low <= x <= high] for low, high in bounds]
    certainly, possibly = compared(enclosing(bounds), relation, THIRD)
    assert (certainly.tolist(), possibly.tolist()) == (list(map(all, outcomes)), list(map(any, outcomes)))


def test_a_claim_and_its_judgement_cannot_be_changed():
    claim = replace(NO_STRATEGIES, values=entries([0, 0, 0]))
    assert is_frozen(claim)
    assert is_frozen(judge(GAME, claim, {"value": exact([0, 0, 0])}))
