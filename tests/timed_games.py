"""Small processes in continuous time as JSON games, and their values from methods that the package does not use."""

import random
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from scipy.integrate import solve_ivp

MILD_RATES = [Fraction(1), Fraction(2), Fraction(1, 3), Fraction(7, 2), Fraction(10)]
STIFF_RATES = [Fraction(10) ** exponent * factor for exponent in (-9, -6, -2, 0, 2, 4) for factor in (1, 3)]
TIMES = [Fraction(0), Fraction(1, 1000), Fraction(1, 2), Fraction(1), Fraction(7, 3), Fraction(20)]


def drawn_game(seed, *, has_instants=False):
    """A third of the chains are stiff, and are followed for up to a year."""
    rng = random.Random(seed)
    size, is_stiff = rng.randint(1, 6), not has_instants and rng.random() < 1 / 3
    owner, positions, moves, durations = rng.choice(["white", "black"]), {}, [], []
    kind = rng.choice(["timed-reach", "timed-reach", "timed-horizon"])
    rewards = [0] if has_instants or kind == "timed-reach" else rng.choice([[0], [0, 1, 5], [0, 2, -3]])
    for v in range(size):
        is_instant = has_instants and v < size - 1 and rng.random() < 0.5
        positions[str(v)] = owner if is_instant else "random"
        for choice in range(rng.randint(1, 3) if is_instant else 1):
            targets = [rng.randrange(v + 1, size)] if is_instant else []  # so time passes
            targets += [rng.randrange(size) for _ in range(rng.choice([0, 0, 1]) if is_instant else rng.randint(1, 3))]
            rates = [rng.choice(STIFF_RATES if is_stiff else MILD_RATES) for _ in targets]
            durations.append("0" if is_instant else str(1 / sum(rates)))
            for target, rate in zip(targets, rates, strict=True):
                move = {"from": str(v), "to": str(target), "probability": str(rate / sum(rates))}
                moves.append(move | {"reward": rng.choice(rewards)} | ({"choice": str(choice)} if is_instant else {}))
    times = sorted(rng.choices([*TIMES, 8760, 8760] if is_stiff else TIMES[:-1] if has_instants else TIMES, k=2))
    if kind == "timed-horizon":
        final = rng.choices(rng.choice([[0], [0, 1], [0, 4, -1]]), k=size)
        objective = {"time": str(times[1]), "final": final}
    else:
        first = rng.choice([0, times[0]])
        last = None if first and not has_instants and rng.random() < 0.3 else str(times[1])
        objective = {"from": str(first), "until": last, "negated": rng.random() < 0.3}
        objective |= {key: [name for name in positions if rng.random() < 0.25] for key in ("targets", "avoid")}
    objective |= {"type": kind, "durations": durations}
    return {"positions": positions, "moves": moves, "objective": objective, "start": "0"}


def ball(number):
    number = Fraction(number)
    return arb(fmpq(number.numerator, number.denominator))


def generator(document, absorbing):
    """Of a chain, with one more column that holds the rates of reward."""
    size = len(document["positions"])
    matrix = arb_mat(size + 1, size + 1)
    for move in document["moves"]:
        v, u = int(move["from"]), int(move["to"])
        if move["from"] not in absorbing:
            rate = ball(Fraction(move["probability"]) / Fraction(document["objective"]["durations"][v]))
            matrix[v, size] += rate * move["reward"]
            if u != v:
                matrix[v, u] += rate
                matrix[v, v] -= rate
    return matrix


def chain_values(document):
    """Pairs of Fractions around the values, from Arb's matrix exponential."""
    objective, names = document["objective"], list(document["positions"])

    def after(time, payoffs, absorbing=()):
        column = (generator(document, absorbing) * ball(time)).exp() * arb_mat([[x] for x in [*payoffs, 1]])
        return column.entries()[:-1]

    with ctx.workprec(1500):
        if objective["type"] == "timed-horizon":
            values = after(objective["time"], objective["final"])
        else:
            targets, avoid, first = objective["targets"], objective["avoid"], Fraction(objective["from"])
            time = 2**400 if objective["until"] is None else Fraction(objective["until"]) - first  # as good as for ever
            values = after(time, [int(name in targets) for name in names], [*targets, *avoid])
            if first:
                values = after(first, [x * (name not in avoid) for name, x in zip(names, values, strict=True)], avoid)
            values = [1 - x if objective["negated"] else x for x in values]
        assert all(x.rad() < 2.0**-900 for x in values)
        scale = 2**1300
        ends = [((x.lower() * scale).floor() - 1, (x.upper() * scale).ceil() + 1) for x in values]
        return [tuple(Fraction(int(end.mid().floor().unique_fmpz()), scale) for end in pair) for pair in ends]


def automaton_values(document):
    """Floats, from the differential equation of the optimal values."""
    objective, names = document["objective"], list(document["positions"])
    rows = {}
    for move in document["moves"]:
        row = rows.setdefault((int(move["from"]), move.get("choice")), np.zeros(len(names)))
        row[int(move["to"])] += float(Fraction(move["probability"]))
    durations = dict(zip(rows, map(Fraction, objective["durations"]), strict=True))
    best = max if "white" in document["positions"].values() else min

    def after(time, payoffs, fixed):
        free = [(v, choice) for v, choice in rows if names[v] not in fixed]
        instants = {v: [rows[key] for key in free if key[0] == v] for v, choice in free[::-1] if choice}
        flow = np.zeros((len(names), len(names)))
        for v in (v for v, choice in free if not choice):
            flow[v] = (rows[v, None] - np.eye(len(names))[v]) / float(durations[v, None])

        def decided(x):
            x, before = np.array(x, dtype=float), np.inf
            while np.abs(x - before).max() > 1e-15:
                before = x.copy()
                for v, choices in instants.items():
                    x[v] = best(row @ x for row in choices)
            return x

        if time:
            payoffs = solve_ivp(lambda _, x: flow @ decided(x), (0, float(time)), payoffs, rtol=1e-9, atol=1e-11).y[
                :, -1
            ]
        return decided(payoffs)

    if objective["type"] == "timed-horizon":
        return after(Fraction(objective["time"]), objective["final"], ())
    targets, avoid, first = objective["targets"], objective["avoid"], Fraction(objective["from"])
    payoffs = [float((name in targets) != objective["negated"]) for name in names]
    values = after(Fraction(objective["until"]) - first, payoffs, [*targets, *avoid])
    if first:
        values = after(first, np.where(np.isin(names, avoid), float(objective["negated"]), values), avoid)
    return values
