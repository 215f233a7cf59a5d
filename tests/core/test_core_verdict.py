"""Verdicts against the inequalities of the specification, in plain interval arithmetic."""

import math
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
    is_infinite,
    mask,
    rows_of,
    seeded,
    vector,
)

from exactbwr.core import objectives as o
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.claims import Claim, Entries
from exactbwr.core.errors import InputError
from exactbwr.core.outcome import Outcome
from exactbwr.core.verdict import judge_answer, judge_result, judge_stationary

NOTIONS = ("relative", "relative-equilibrium", "absolute", "absolute-equilibrium")
NUMBERS = (0, 0, 1, 1, 2, 3, HALF, THIRD, -1, -2)
BOTH = (WHITE, BLACK)

# The specification. An interval is a pair. A failure is its two sides, its place, and whether that is a choice.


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


def needed_proofs(rows, claim):
    """Each quantity, with the one whose proof it shares."""
    deciding = {owner for owner, choices in rows if len(choices) > 1}
    names = {(): "value", (WHITE,): "lo", (BLACK,): "hi", BOTH: "payoff"}
    needed = {}
    for players, name in names.items():
        if all(player in claim.strategies for player in players):
            needed[name] = names[tuple(player for player in players if player in deciding)]
    if claim.winners is not None:
        needed.pop("payoff", None)
    return needed


def scope_of(rows, claim):
    return range(len(rows)) if claim.start is None else [claim.start]


def strategy_inequalities(rows, claim, bounds):
    """Each with its measure, bounds on its least ε, and its failure."""
    same = needed_proofs(rows, claim)
    for notion in NOTIONS if claim.winners is None else ():
        centre = "payoff" if "equilibrium" in notion else "value"
        for left, right in (("hi", centre), (centre, "lo")):
            for v in scope_of(rows, claim) if {left, right} <= same.keys() else ():
                excess = (0, 0) if same[left] == same[right] else minus(bounds[same[left]][v], bounds[same[right]][v])
                unit = bounds[same[centre]][v] if "relative" in notion else (1, 1)
                yield notion, least_epsilon(excess, unit), (left, right, v, False)


def value_inequalities(rows, claim, value):
    judged = []
    for v in scope_of(rows, claim) if claim.values else ():
        judged.append((v, False, claim.values.numbers.ends(v), value[v]))
    for c, (v, choice) in enumerate(choices_of(rows)) if claim.q_values else ():
        if v in scope_of(rows, claim) and rows[v][0] != RANDOM:
            truth = [sum(p * (r + value[t][end]) for t, r, p in choice) for end in (0, 1)]
            judged.append((c, True, claim.q_values.numbers.ends(c), tuple(truth)))
    for place, is_choice, claimed, truth in judged:
        error, failure = absolute(minus(claimed, truth)), ("claimed", "value", place, is_choice)
        yield "values", least_epsilon(error, (1, 1)), failure
        yield "values-relative", least_epsilon(error, truth), failure


def conditions(rows, claim, bounds, at_zero):
    """Each with whether it holds at the two ends of the bounds, and its failure."""
    same = needed_proofs(rows, claim)
    for v in scope_of(rows, claim):
        if claim.lower:
            yield [claim.lower.numbers.ends(v)[0] <= x for x in bounds["value"][v]], ("lower", "value", v, False)
        if claim.upper:
            yield [x <= claim.upper.numbers.ends(v)[0] for x in bounds["value"][v]], ("value", "upper", v, False)
        if claim.winners is not None:
            winner = int(claim.winners[v])
            for name in {"value", "lo" if winner == WHITE else "hi"} & same.keys():
                wins = [winner * x > 0 or (x == 0 and winner == at_zero) for x in bounds[same[name]][v]]
                yield wins, ("0", name, v, False) if winner == WHITE else (name, "0", v, False)


def failures_of(verdict):
    return [
        (broken.left, broken.right, place, getattr(broken, "at_choices", False)) for broken, place in verdict.failures
    ]


# Drawn claims, and drawn bounds on the truth.


def entries(numbers, places=None, length=None):
    return Entries(np.array(places or range(len(numbers))), exact(numbers, shared=False), length or len(numbers))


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
    strategies = dict.fromkeys(players, np.zeros(len(rows), dtype=int))
    return Claim(notion, Fraction(rng.choice((0, HALF, 1, 2))), start, strategies, **parts)


def drawn_bounds(rng, size, options):
    widths = rng.choice([(0,), (0, 1, 2)])
    return [(low, low + rng.choice(widths)) for low in rng.choices(options, k=size)]


@pytest.mark.parametrize(
    "options", [NUMBERS, (0, 1, 2, 3), (*NUMBERS, math.inf, math.inf), (0, 1, 2**70, 2**71, 2**71)]
)
def test_verdicts_on_answers(options):
    for rng in seeded(f"answers {options}", 3 / 4):
        rows = drawn_rows(rng, (0, 0, 1), owners=(WHITE, BLACK, WHITE, BLACK, RANDOM))
        objective = rng.choice([o.MeanPayoff(WHITE), o.MeanPayoff(BLACK), *[o.Total(mask(len(rows), []))] * 2])
        claim = drawn_claim(rng, rows, options, isinstance(objective, o.Total))
        game, needed = game_of(rows, objective), needed_proofs(rows, claim)
        claim.require_fit(game)
        assert claim.quantities(game) == needed
        bounds = {name: drawn_bounds(rng, len(rows), options) for name in sorted(set(needed.values()))}
        verdict = judge_answer(game, claim, {name: enclosing(pairs) for name, pairs in bounds.items()})

        measured = [*strategy_inequalities(rows, claim, bounds), *value_inequalities(rows, claim, bounds["value"])]
        errors = dict.fromkeys(verdict.errors, (0, 0))
        for measure, ends, _ in measured:
            errors[measure] = tuple(map(max, errors[measure], ends))
        assert verdict.errors == errors

        blamed, is_open = [], False  # for each part that fails, the failures that may be reported
        for measure in (claim.notion, "values-relative" if "relative" in claim.notion else "values"):
            low, high = errors.get(measure, (0, 0))
            is_open |= high > claim.epsilon
            if low > claim.epsilon:
                blamed.append([failure for other, ends, failure in measured if (other, ends[0]) == (measure, low)])
        checked = list(conditions(rows, claim, bounds, getattr(objective, "zero_wins", WHITE)))
        is_open |= not all(all(holds) for holds, _ in checked)
        if broken := [failure for holds, failure in checked if not any(holds)]:
            blamed.append(broken)
        assert verdict.holds is (False if blamed else None if is_open else True)
        assert all(failure in allowed for failure, allowed in zip(failures_of(verdict), blamed, strict=True))


def assert_judged_by(verdict, measure, errors):
    """`errors` are bounds on the least ε of each place."""
    least, most = map(max, zip(*errors, strict=True))
    assert verdict.errors == {measure: (least, most)}
    assert verdict.holds is (False if least > verdict.claim.epsilon else None if most > verdict.claim.epsilon else True)
    for left, right, place, _ in failures_of(verdict):
        assert (left, right, errors[place][0]) == ("claimed", "value", least)


def test_each_end_of_a_result_is_judged_with_its_own_slack():
    for rng in seeded("results"):
        options = rng.choice([NUMBERS, (0, 1, math.inf, -math.inf)])
        claimed, truth = rng.choices(options, k=rng.randint(1, 2)), drawn_bounds(rng, rng.randint(1, 2), options)
        claim = Claim(rng.choice(("absolute", "relative")), rng.choice((0, HALF, 1)), result=Outcome(exact(claimed)))
        slack = rng.choice([(0, 0), (HALF, 0), (0, 2)])
        claim = replace(claim, slack=slack) if any(slack) else claim
        errors = []
        for end in (0, -1):
            excess = minus(absolute(minus((claimed[end],) * 2, truth[end])), (slack[end],) * 2)
            errors.append(least_epsilon(excess, truth[end] if claim.notion == "relative" else (1, 1)))
        assert_judged_by(judge_result(claim, Outcome(enclosing(truth))), "result", errors)


def test_verdicts_on_stationary_distributions():
    for rng in seeded("shares", 1 / 4):
        claimed, truth = rng.choices(NUMBERS, k=2), rng.choices((0, 1, HALF), k=2)
        claim = Claim(rng.choice(("absolute", "relative")), rng.choice((0, HALF, 2)), stationary=vector(claimed))
        units = truth if claim.notion == "relative" else [1, 1]
        errors = [least_epsilon((abs(claimed[v] - truth[v]),) * 2, (units[v],) * 2) for v in (0, 1)]
        assert_judged_by(judge_stationary(claim, exact(truth)), "stationary", errors)


@pytest.mark.parametrize("claimed", [True, False])
def test_no_tolerance_applies_to_a_truth_value(claimed):
    claim = Claim("absolute", 5, result=Outcome.of_truth(claimed), slack=(5, 5))
    assert judge_result(claim, Outcome.of_truth(claimed)).holds
    assert failures_of(judge_result(claim, Outcome.of_truth(not claimed))) == [("claimed", "value", 0, False)]
    with pytest.raises(InputError, match="cannot be compared"):
        judge_result(claim, Outcome(exact([int(claimed)])))


# Which claims can be judged, and in which games.

ROWS = [(WHITE, [[(0, 1, 1)], [(1, 0, 1)]]), (BLACK, [[(1, 0, 1)], [(0, -2, 1)]]), (RANDOM, [[(2, 0, 1)]])]
GAME = game_of(ROWS)
NOTHING = Claim("absolute", Fraction(0))
STRATEGIES = {WHITE: np.array([1, 1, 0]), BLACK: np.array([1, 0, 0])}
CLAIM = replace(NOTHING, strategies=STRATEGIES)


def test_a_held_player_keeps_only_the_claimed_choices():
    white, black, chance = ROWS
    held_white, held_black = (WHITE, [[(1, 0, 1)]]), (BLACK, [[(1, 0, 1)]])
    assert rows_of(CLAIM.held_game(GAME, "value")) == ROWS
    assert rows_of(CLAIM.held_game(GAME, "lo")) == [held_white, black, chance]
    assert rows_of(CLAIM.held_game(GAME, "hi")) == [white, held_black, chance]
    assert rows_of(CLAIM.held_game(GAME, "payoff")) == [held_white, held_black, chance]


def test_a_mixture_takes_the_place_of_the_strategies():
    claim = replace(CLAIM, mixture=vector([THIRD, 2 * THIRD, HALF, HALF, 1]))
    assert rows_of(claim.held_game(GAME, "lo")) == [(WHITE, [[(0, 1, THIRD), (1, 0, 2 * THIRD)]]), *ROWS[1:]]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"notion": "exact"}, "the notion must be one of"),
        ({"notion": "absolute-equilibrium", "result": Outcome(exact([0]))}, "the notion must be one of"),
        ({"notion": "absolute-equilibrium", "stationary": vector([1])}, "the notion must be one of"),
        ({"stationary": vector([1]), "result": Outcome(exact([0]))}, "only one of them"),
        *(({"stationary": vector([1]), key: entries([0])}, "only one of them") for key in ("values", "lower", "upper")),
        ({"result": Outcome(exact([0])), "strategies": STRATEGIES}, "only one of them"),
        ({"epsilon": -THIRD}, "must not be negative"),
        ({"slack": (0, -THIRD)}, "must not be negative"),
        ({"start": 3}, "start must be"),
        ({"start": -1}, "start must be"),
        ({"strategies": {WHITE: np.array([2, 0, 0])}}, "names no choice"),
        ({"mixture": vector([1])}, "mixture must list 5"),
        ({"mixture": vector([1] * 5)}, "no distribution"),
        ({"lower": entries([0] * 4)}, "lower must list 3"),
        ({"winners": np.array([WHITE] * 4)}, "winners must list 3"),
        ({"q_values": entries([0] * 4)}, "q_values must list 5"),
        ({"values": entries([0, 0], [0, 2], 3)}, "values: position 1 is missing"),
        ({"upper": entries([0], [0], 3), "start": 2}, "upper: position 2 is missing"),
        ({"winners": np.array([WHITE, BLACK, 0])}, "winners: position 2 is missing"),
        ({"winners": np.array([WHITE, 2, BLACK])}, "winners: position 1 is missing"),
        ({"q_values": entries([0, 0, 0], length=5)}, "q_values: position 1 is missing"),
        ({"notion": "relative", "strategies": STRATEGIES}, "it needs rewards >= 0"),
        ({"notion": "absolute-equilibrium", "strategies": {WHITE: STRATEGIES[WHITE]}}, "it needs both"),
    ],
)
def test_a_claim_that_cannot_be_judged_is_refused(parts, cause):
    with pytest.raises(InputError, match=cause):
        replace(NOTHING, **parts).require_fit(GAME)


def test_an_undefined_notion_is_not_measured_and_binds_only_strategies():
    proved = dict.fromkeys(["value", "lo", "hi", "payoff"], exact([1, 1, 1]))
    assert judge_answer(GAME, CLAIM, proved).errors.keys() == {"absolute", "absolute-equilibrium"}
    for claim in (replace(CLAIM, winners=np.array([WHITE] * 3)), replace(NOTHING, values=entries([1, 1, 1]))):
        claim = replace(claim, notion="relative")
        claim.require_fit(GAME)
        assert judge_answer(GAME, claim, proved).holds


@pytest.mark.parametrize(
    ("parts", "is_vacuous"),
    [
        ({}, True),
        ({"strategies": {BLACK: STRATEGIES[BLACK]}}, True),
        ({"strategies": STRATEGIES}, False),
        *(({key: entries([0, 0])}, False) for key in ("values", "lower", "upper")),
        ({"q_values": entries([0, 0, 0])}, False),
        ({"q_values": entries([0, 0, 0]), "start": 1}, True),
    ],
)
def test_a_claim_is_vacuous_if_nothing_in_it_could_be_wrong(parts, is_vacuous):
    assert replace(NOTHING, **parts).is_vacuous(game_of([ROWS[0], (RANDOM, [[(1, 0, 1)]])])) == is_vacuous
