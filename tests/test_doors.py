"""One question to a generated model gets one answer, through every door."""

import csv
import random
from fractions import Fraction
from pathlib import Path

import pytest
import second
from hypothesis import settings

import exactbwr

COUNT = settings().max_examples // 8
REWARDS = [(0, 1, 2), (0, -1, -3), (0, 0, 0, 1, -1), (0, 0, 0, 0, -2)]


def command(rng, kind, state, size):
    targets = [
        rng.randrange(size) if rng.random() < 0.5 else min(state + 1, size - 1) for _ in range(rng.randint(1, 3))
    ]
    weights = [rng.randint(1, 3) for _ in targets]
    total = 1 if kind == "ctmc" else sum(weights)
    updates = " + ".join(f"{weight}/{total}:(s'={target})" for weight, target in zip(weights, targets, strict=True))
    return f"s={state} -> {updates};"


def program(rng, kind):
    """Some states have no move, some lie only past the target, and the rewards may have either sign."""
    size = rng.randint(3, 6)
    lines, actions = [], {"one": [], "two": []}
    for state in range(size):
        player = rng.choice(list(actions))
        for choice in range(rng.choice((0, 1, 1, 1, 1) if kind in ("dtmc", "ctmc") else (0, 1, 1, 2, 2, 2))):
            actions[player].append(f"[a{state}_{choice}]")
            lines.append(f"{actions[player][-1]} {command(rng, kind, state, size)}")
    players = [f"player {name} {', '.join([f'[{name}]', *own])} endplayer" for name, own in actions.items()]
    lines += [f"[{name}] false -> true;" for name in actions]
    rewards = rng.choice(REWARDS)
    items = [f"s={state} : {rng.choice(rewards)};" for state in range(size)]
    items += [f"{action} true : {rng.choice(rewards)};" for own in actions.values() for action in own]
    return "\n".join(
        [
            kind,
            *(players if kind == "smg" else ()),
            f"module m s : [0..{size - 1}];",
            *lines,
            "endmodule",
            f"init {rng.choice(('s=0', 's=0', 's=0', 's<=1'))} endinit",
            f'label "goal" = s={rng.randrange(1, size)};',
            f'label "safe" = s!={rng.randrange(1, size)};',
            'rewards "r"',
            *items,
            "endrewards",
        ]
    )


def question(rng, kind):
    coalition = "<<one>> " if kind == "smg" else ""
    direction = rng.choice(("max", "min")) if kind in ("mdp", "smg") else ""
    paths = ['F "goal"', '"safe" U "goal"', 'G "safe"', '"safe" W "goal"', 'X "goal"']
    sums = ['F "goal"', 'F "goal"', 'F "goal"', 'Fc "goal"', "C", "LRA"]
    if kind != "ctmc":
        paths += ['F<=3 "goal"', '"safe" U[1,3] "goal"']
        sums += ["C<=3", "I=2", "Cdiscount=1/2", 'F0 "goal"']
    chance = f"{coalition}P{direction}=? [{rng.choice(paths)}]"
    reward = f'{coalition}R{{"r"}}{direction}=? [{rng.choice(sums)}]'
    threshold = chance.replace("=?", rng.choice((">=1/2", "<1", ">0")))
    return rng.choice(
        [
            chance,
            reward,
            reward,
            reward,
            threshold,
            reward.replace("=?", "<=1"),
            f'{coalition}T{direction}=? [F "goal"]',
            f'{coalition}LRA{direction}=? ["safe"]',
            f"{coalition}P{direction}=? [F {threshold}]",
            f"filter({rng.choice(('min', 'max', 'avg', 'range'))}, {rng.choice((chance, reward))}, s<=2)",
            f"filter(count, {threshold})",
            f"1 - {chance}",
        ]
    )


def ends(result):
    return [second.number(end) for end in (result if isinstance(result, list) else [result] * 2)]


def as_claim(result):
    return f"[{','.join(result)}]" if isinstance(result, list) else str(result).lower()


def another(result):
    if isinstance(result, bool):
        return not result
    if isinstance(result, list):
        return [result[0], another(result[1])]
    return "7" if "inf" in result else str(Fraction(result) + Fraction(1, 10**12))


class Doors:
    def __init__(self, cli, prop, deadlock_rewards):
        self.cli, self.prop, self.deadlock_rewards = cli, prop, deadlock_rewards
        self.meaning = "--deadlock-rewards" if deadlock_rewards else "--no-deadlock-rewards"

    def run(self, name, *arguments):
        return self.cli(name, "m.prism", *arguments, "--prop", self.prop, self.meaning)

    def model(self, **how):
        return exactbwr.load_model("m.prism", deadlock_rewards=self.deadlock_rewards, **how)

    def checked(self):
        run = self.run("check", "proof.json", "--json")
        assert run.status == 0, run
        return run.json

    def all_refuse(self, status):
        claim = "0" if "=?" in self.prop or "count" in self.prop else "true"
        for arguments in (["solve"], ["solve", "--brief"], ["verify", "--value", claim]):
            assert self.run(*arguments).status == status

    def solving_gives(self, result):
        for brief in ((), ("--brief",)):
            assert self.run("solve", *brief, "--json", "--certificate", "proof.json").json["result"] == result
            proved = self.checked()
            assert proved["claim"].get("result", result) == result
            assert proved["lower"] is None or proved["lower"] == self.run("solve", "--json").json["values"]
            bounded = self.run("solve", *brief, "--precision", "1/1000", "--json", "--certificate", "proof.json").json
            self.checked()
            if isinstance(result, bool):
                assert bounded["result"] is result
                continue
            for end, bounds in zip(ends(result), bounded.get("range", [bounded["bounds"]] * 2), strict=True):
                low, high = ends(bounds)
                assert low <= end <= high
                assert low == high or high - low <= Fraction(1, 1000)

    def verifying_gives(self, claim, holds):
        assert self.run("verify", "--value", as_claim(claim)).status == (0 if holds else 1)
        self.run("verify", "--value", as_claim(claim), "--certificate", "proof.json")
        assert self.checked()["claim"]["holds"] is holds
        assert self.model(build=False).verify(self.prop, claim).holds is holds
        with open("results.csv", "w", newline="") as file:
            csv.writer(file).writerows([("property", "value"), (self.prop, as_claim(claim))])
        audit = self.cli("audit", "m.prism", "results.csv", "--epsilon", "0", self.meaning, "--json")
        assert audit.json["results"][0]["holds"] is holds

    def bundle_gives(self, folder, solutions):
        assert self.run("bundle", folder).status == 0
        for part, solution in enumerate(solutions, 1):
            files = [Path(folder, f"1.{part}.{kind}.json") for kind in ("game", "certificate")]
            assert second.printed(*files).bounds == {name: (x, x) for name, x in solution.values.items()}


def is_answered_alike(doors, folder):
    """False if the question is refused, which every door must then do."""
    try:
        found = doors.model().ask(doors.prop)
    except exactbwr.ExactBWRError as error:
        doors.all_refuse(2 if isinstance(error, exactbwr.InputError) else 3)
        return False
    result = found.to_json()["result"]
    doors.solving_gives(result)
    doors.verifying_gives(result, holds=True)
    doors.verifying_gives(another(result), holds=False)
    doors.bundle_gives(folder, found.solutions)
    if found.is_plain and found.solution.game.start is not None:
        assert exactbwr.solve(doors.model().game(doors.prop)).result == found.result
    return True


@pytest.mark.parametrize("kind", ["dtmc", "mdp", "smg", "ctmc"])
def test_every_door_gives_the_same_answer(cli, write, kind):
    rng, answered = random.Random(kind), 0
    for number in range(COUNT):
        write("m.prism", text := program(rng, kind))
        doors = Doors(cli, question(rng, kind), deadlock_rewards=rng.random() < 0.5)
        try:
            answered += is_answered_alike(doors, f"bundle-{number}")
        except Exception as error:
            error.add_note(f"{text}\n{doors.prop} {doors.meaning}")
            raise
    assert answered > COUNT // 2
