"""Bounds on every game in a neighbourhood, in both checkers. So few bits are used that a wrong bound would show."""

import copy
import json
import random
from fractions import Fraction

import pytest
from second import checker

import exactbwr
from exactbwr import InputError, LimitError, UnsupportedError
from exactbwr.core.errors import UndefinedObjective
from exactbwr.formats.certificates.writing import to_document
from exactbwr.solver.precision import Precision
from exactbwr.solver.solving import solve_to

KINDS = ["mean-payoff", "time-average", "reach", "total", "reward-until", "reward-if-reached", "discounted", "horizon"]
TIMED = ["timed-reach", "timed-horizon"]


def random_game(rng, kind):
    """As JSON, with some rounded positions."""
    names = [f"p{v}" for v in range(rng.randint(2, 5))]
    one = [rng.choice(["white", "black"])]
    players = {"reward-if-reached": [], "timed-reach": one, "timed-horizon": one}
    owners = {name: rng.choice(["random", *players.get(kind, ["white", "black"])]) for name in names}
    rewards = rng.choice([[0, 1, 5], [0, -1, -5], [-5, -1, 0, 1, 5], [0, 1]])
    if kind == "timed-horizon" and set(owners.values()) != {"random"}:
        rewards = [0]
    moves, durations = [], []
    for name, owner in owners.items():
        for choice in range(1 if owner == "random" else 2):
            durations.append(0 if kind in TIMED and owner != "random" else rng.choice([1, 2]))
            weights = [rng.choice([1, 1, 2, 30]) for _ in range(rng.randint(1, 3))]
            for weight in weights:
                move = {"from": name, "to": rng.choice(names), "reward": rng.choice(rewards)}
                moves.append(move | {"probability": Fraction(weight, sum(weights))})
                moves[-1] |= {} if owner == "random" else {"choice": str(choice)}
    targets, final = [names[-1]], [rng.choice([*rewards, 2]) for _ in names]
    first, negated = rng.choice([0, 0, 1]), rng.random() < 0.3
    keys = {
        "mean-payoff": {},
        "time-average": {"durations": durations},
        "reach": {"targets": targets, "first": first, "last": rng.choice([None, 1, 4]), "negated": negated},
        "reward-until": {"targets": targets, "missed": rng.choice(["inf", "-inf"])},
        "discounted": {"discount": [rng.choice([0, Fraction(1, 2), Fraction(9, 10)]) for _ in durations]},
        "horizon": {"steps": rng.randint(0, 5), "final": final},
        "timed-reach": {"durations": durations, "targets": targets, "from": first, "until": 2, "negated": negated},
        "timed-horizon": {"durations": durations, "time": 2, "final": final},
    }.get(kind, {"targets": targets})
    rounded = rng.sample(names, rng.randint(1, 2))
    rounding = {"bits": 12 if kind in TIMED else 6, "positions": rounded, "share": rewards == [0, 1]}
    return {"positions": owners, "moves": moves, "objective": {"type": kind, **keys, "irrational": rounding}}


def moved_game(rng, document):
    """A game of the neighbourhood, in which each number that may move does so by about as much as it may."""
    document = copy.deepcopy(document)
    objective = document["objective"]
    rounding = objective.pop("irrational")
    factor = 1 + Fraction(1, 2 ** rounding["bits"])

    def moved(number, name):
        return number * rng.choice([factor, 1 / factor]) if name in rounding["positions"] else number

    choices = {}
    for move in document["moves"]:
        choices.setdefault((move["from"], move.get("choice")), []).append(move)
    is_share = rounding["share"] and objective["type"] in ("mean-payoff", "time-average")
    for number, ((name, _), moves) in enumerate(choices.items()):
        duration = new_duration = objective["durations"][number] if "durations" in objective else 1
        if "durations" in objective:
            new_duration = objective["durations"][number] = moved(duration, name)
        if "discount" in objective and name in rounding["positions"]:
            discount = Fraction(objective["discount"][number])
            objective["discount"][number] = discount / (discount + moved(1 - discount, name))
        weights = [
            move["probability"] * (rng.choice([1, factor]) if name in rounding["positions"] else 1) for move in moves
        ]
        for move, weight in zip(moves, weights, strict=True):
            move["probability"] = weight / sum(weights)
            move["reward"] = new_duration if is_share and move["reward"] == duration else moved(move["reward"], name)
    if "final" in objective:
        objective["final"] = list(map(moved, objective["final"], document["positions"]))
    return document


def as_text(document):
    return json.loads(json.dumps(document, default=str))


def bounds_of(game):
    """Narrow ones, whether or not the game is a neighbour."""
    return solve_to(game, Precision(Fraction(1, 10**4)) if game.objective.is_irrational else None)


@pytest.mark.parametrize("kind", KINDS + TIMED)
def test_the_bounds_hold_for_games_at_the_edge_of_the_neighbourhood(kind):
    rng, widened_count = random.Random(kind), 0
    for _ in range(8 if kind in TIMED else 40):
        document = random_game(rng, kind)
        game = exactbwr.from_json(as_text(document))
        try:
            solution = bounds_of(game)
        except UndefinedObjective:
            continue
        ends = [solution.enclosure.ends(v) for v in range(game.size)]
        widened_count += not solution.is_exact
        for _ in range(3):
            truth = bounds_of(exactbwr.from_json(as_text(moved_game(rng, document)))).enclosure
            for v, (low, high) in enumerate(ends):
                assert low <= truth.ends(v)[1], document
                assert truth.ends(v)[0] <= high, document
        assert exactbwr.check(game, solution.certificate).valid
        if kind in TIMED and (game.players or widened_count > 2):  # the second checker is slow on these
            continue
        second = checker.check(exactbwr.to_json(game), as_text(to_document(solution.certificate))).bounds
        if kind in TIMED:  # it rounds more finely
            assert all(low <= a <= b <= high for (low, high), (a, b) in zip(ends, second, strict=True))
        else:
            assert second == ends
    assert widened_count >= 3


COIN = {
    "positions": {"a": "white", "b": "random", "end": "random"},
    "moves": [
        {"from": "a", "to": "b", "reward": 3},
        {"from": "a", "to": "end", "reward": -1},
        {"from": "b", "to": "a", "reward": -1, "probability": "1/3"},
        {"from": "b", "to": "end", "reward": 0, "probability": "2/3"},
        {"from": "end", "to": "end", "reward": 0},
    ],
    "start": "a",
    "objective": {"type": "total", "targets": ["end"], "irrational": {"bits": 40, "positions": ["b"]}},
}


def with_objective(**keys):
    return COIN | {"objective": COIN["objective"] | keys}


def is_accepted(document, certificate):
    """By both checkers alike."""
    first = exactbwr.check(exactbwr.from_json(document), certificate).valid
    try:
        checker.check(document, certificate)
    except (checker.Invalid, StopIteration):
        assert not first
    else:
        assert first
    return first


@pytest.mark.parametrize(
    "forge",
    [
        lambda proof: proof["claim"].update(type="values"),
        lambda proof: proof["objective"].pop("irrational"),
        lambda proof: proof["objective"]["irrational"].update(bits=41),
        lambda proof: proof["objective"]["irrational"].update(positions=[]),
        lambda proof: proof["objective"]["irrational"].update(share=True),
        lambda proof: proof["proofs"]["value"].pop(),
        lambda proof: proof["proofs"]["value"].reverse(),
        lambda proof: proof["proofs"]["value"][1].update(both=proof["proofs"]["value"][0]["both"]),
    ],
)
def test_a_forged_certificate_is_refused(forge):
    certificate = as_text(to_document(exactbwr.solve(exactbwr.from_json(COIN)).certificate))
    assert is_accepted(COIN, certificate)
    forge(certificate)
    assert not is_accepted(COIN, certificate)


@pytest.mark.parametrize("answer", [{"values": {"a": 4}}, {"q_values": {"a": [4, -1]}}])
def test_a_verdict_on_the_neighbour_is_none_on_the_true_game(answer):
    plain = exactbwr.from_json(COIN | {"objective": {"type": "total", "targets": ["end"]}})
    verdict = exactbwr.verify(plain, answer, start="a")
    assert verdict.holds
    genuine = as_text(to_document(exactbwr.solve(exactbwr.from_json(COIN)).certificate))
    forged = as_text(to_document(verdict.certificate)) | {"objective": genuine["objective"]}
    for proofs in forged["proofs"].values():
        proofs.append(genuine["proofs"]["value"][1])
    assert not is_accepted(COIN, forged)
    with pytest.raises((LimitError, UnsupportedError)):
        exactbwr.verify(exactbwr.from_json(COIN), answer, start="a")


@pytest.mark.parametrize(("choice", "holds"), [(0, True), (1, False), ({"0": "1/2", "1": "1/2"}, False)])
def test_both_checkers_confirm_a_verdict_on_a_strategy(choice, holds):
    verdict = exactbwr.verify(exactbwr.from_json(COIN), {"strategies": {"a": choice}}, epsilon="1e-6")
    assert verdict.holds is holds
    assert is_accepted(COIN, as_text(to_document(verdict.certificate)))


@pytest.mark.parametrize(
    ("document", "error", "cause"),
    [
        (with_objective(irrational={"bits": 0, "positions": []}), InputError, "bits must be from 1"),
        (with_objective(irrational={"bits": 9}), InputError, "positions"),
        (with_objective(irrational={"bits": 9, "positions": ["c"]}), InputError, "no state 'c'"),
        (with_objective(irrational={"bits": 2, "positions": ["b"]}), LimitError, "2 bits give no bounds"),
        (with_objective(irrational={"bits": 9, "positions": ["b"]}), LimitError, "too coarse"),
    ],
)
def test_a_neighbourhood_that_is_malformed_or_too_wide_is_refused(document, error, cause):
    with pytest.raises(error, match=cause):
        exactbwr.solve(exactbwr.from_json(document))
