"""Seeded small transients, their true values by Arb, and their bounds as docs/certificates.md specifies them."""

from fractions import Fraction
from itertools import count

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from small_games import (
    DISTRIBUTIONS,
    GAINS,
    HALF,
    THIRD,
    arena_of,
    array,
    drawn_mask,
    enclosing,
    mask,
    rounding,
    rows_of,
    vector,
    worths,
)

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.problems.transient import Transient, TransientProof
from exactbwr.core.stepping.rows import Rows

RATE = Fraction(2)  # no drawn position is left faster


def transient_of(rows, durations, last, time=1, fixed=()):
    """There is one duration for each position. A last payoff is a number or a pair of bounds."""
    per_choice = [duration for duration, (_, choices) in zip(durations, rows, strict=True) for _ in choices]
    bounds = enclosing([x if isinstance(x, tuple) else (x, x) for x in last])
    return Transient(arena_of(rows), vector(per_choice), Fraction(time), bounds, mask(len(rows), fixed))


def proof_of(problem, **settings):
    zeros = array([0] * problem.arena.size)
    usual = {"steady": zeros, "rate": RATE, "cutoff": 8, "places": 8, "pieces": 1, "squarings": 0, "levels": zeros}
    return TransientProof(**usual | {"sweeps": 1} | settings)


def drawn_transient(rng, player=None, widths=(0,)):
    """A chain; or, with a `player`, an automaton whose instant choices each may lead to an earlier position."""
    size, rewards = rng.randint(2, 4), GAINS if player is None and rng.random() < 0.6 else (0,)

    def choice(first_among):
        moves = enumerate(rng.choice(DISTRIBUTIONS))
        return [(rng.randrange(size if index else first_among), rng.choice(rewards), p) for index, p in moves]

    rows, durations = [], []
    for v in range(size):
        is_instant = player is not None and v > 0 and rng.random() < 0.6
        choices = [choice(v if is_instant else size) for _ in range(2 if is_instant and player else 1)]
        rows.append((player if is_instant else 0, choices))
        durations.append(0 if is_instant else rng.choice((HALF, 1, 3)))
    payoffs = rng.choice([(0, 1), (0, 0, 1, THIRD, 5)])
    last = [(low, low + rng.choice(widths)) for low in rng.choices(payoffs, k=size)]
    time = rng.choice((THIRD, 1, 3 * HALF))
    return transient_of(rows, durations, last, time, np.flatnonzero(drawn_mask(rng, size, 0.2)))


def drawn_chain(rng):
    """The uniformised rows of all positions of a chain without rewards, and its matrix of one step."""
    problem = drawn_transient(rng, player=None)
    rows = [(0, [[(t, 0, p) for t, _, p in choice]]) for _, (choice,) in rows_of(problem.arena)]
    steps = [step_of(v, choice, problem.durations.at(v), RATE) for v, (_, (choice,)) in enumerate(rows)]
    matrix = [[sum(p for t, _, p in step if t == u) for u in range(len(rows))] for step in steps]
    return Rows.of(arena_of(rows), np.arange(len(rows))).uniformised(problem.durations, RATE), matrix


def ball(x):
    return arb(fmpq(x.numerator, x.denominator))


def exponential(matrix):
    """Each entry, as a Fraction that is right to about 300 bits."""
    with ctx.workprec(320):
        entries = arb_mat([list(map(ball, row)) for row in matrix]).exp().tolist()
        return [[Fraction(int((x.mid() * 2**300 + 0.5).floor().mid().fmpz()), 2**300) for x in row] for row in entries]


def after_poisson_steps(matrix, mean):
    return exponential([[mean * (p - (u == v)) for u, p in enumerate(row)] for v, row in enumerate(matrix)])


def true_values(problem, last):
    """Of a chain. One more position gathers the rewards."""
    size = problem.arena.size
    generator = [[Fraction(0)] * (size + 1) for _ in range(size + 1)]
    for v, (_, (choice,)) in enumerate(rows_of(problem.arena)):
        for target, reward, probability in [] if problem.is_fixed[v] else choice:
            flow = probability * problem.time / problem.durations.at(v)
            generator[v][target] += flow
            generator[v][v] -= flow
            generator[v][size] += flow * reward
    return [dot(row, [*last, 1]) for row in exponential(generator)[:size]]


def encloses(enclosure, truths, width):
    """Up to the error of `exponential`."""
    slack, bounds = Fraction(1, 2**280), zip(enclosure.low, truths, enclosure.high, strict=True)
    return all(low - slack <= truth <= high + slack and 0 <= high - low <= width for low, truth, high in bounds)


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def poisson_weights(mean, cutoff):
    """From that of no step, until they have fallen to 0."""
    weights = []
    with ctx.workprec(cutoff + 200):
        probability = (-ball(mean)).exp()
        for steps in count(1):
            weights.append(Fraction(int((probability * 2**cutoff).floor().unique_fmpz()), 2**cutoff))
            if steps > mean and not weights[-1]:
                return weights[:-1]
            probability *= ball(mean) / steps


def step_of(v, choice, duration, rate):
    """Rule 3, as a choice whose first move stays."""
    reward = sum(p * r for _, r, p in choice) / (duration * rate)
    leaving = [(t, reward, p / (duration * rate)) for t, _, p in choice if t != v]
    return [(v, reward, Fraction(1) - sum(p for _, _, p in leaving)), *leaving]


class Specified:
    """The numbered rules for transients, in plain Fractions. Under "doubles", only Poisson's weights are rounded."""

    def __init__(self, problem, proof):
        self.problem, self.proof, self.rows = problem, proof, rows_of(problem.arena)
        self.positions = range(len(self.rows))
        self.durations = [problem.durations.at(choice) for choice in problem.arena.first_choices]
        self.steady = [v for v in self.positions if proof.steady[v] and not problem.is_fixed[v]]
        self.open = [v for v in self.positions if not proof.steady[v] and not problem.is_fixed[v]]
        self.instants = [v for v in self.open if not self.durations[v]]
        named = [proof.steady[v] - 1 if v in self.steady and not self.durations[v] else v for v in self.positions]
        self.last = [problem.last.ends(v) for v in named]

    def unjustified(self):
        """The steady positions that break rule 2."""
        return [v for v in self.steady if not self._is_justified(v)]

    def _is_justified(self, v):
        (owner, choices), (low, high) = self.rows[v], self.last[v]
        keeps = [
            low == high and all(not r and t not in self.open and self.last[t] == (low, low) for t, r, _ in choice)
            for choice in choices
        ]
        ends = [self.last[u][1] for u in self.positions if self.durations[u] or self.problem.is_fixed[u]]
        is_best = high == 0 if owner == BLACK else low >= max(ends) and not any(self.problem.arena.rewards)
        return all(keeps) or (is_best and any(keeps))

    def bounds(self):
        problem, proof = self.problem, self.proof
        if not self.open or (not problem.time and not self.instants):
            return self.last
        timed = [v for v in self.open if self.durations[v]]
        self.steps = {v: step_of(v, self.rows[v][1][0], self.durations[v], proof.rate) for v in timed}
        self.mean = proof.rate * problem.time / proof.pieces / 2**proof.squarings
        self.weights = poisson_weights(self.mean, proof.cutoff)
        self.reward = max((step[0][1] for step in self.steps.values()), default=0)
        self.payoff = max(high for _, high in self.last)
        self.most = self.payoff + proof.rate * problem.time * self.reward
        lows, highs = zip(*self.last, strict=True)
        lows, highs = self._bound(lows, WHITE), self._bound(highs, BLACK)
        return [(lows[v], min(highs[v], self.most)) if v in self.open else self.last[v] for v in self.positions]

    def _bound(self, last, player):
        self.player = player
        self.rounded = Fraction if self.proof.places == "doubles" else rounding(self.proof.places, -player)
        x = list(map(self.rounded, last))
        return self._squared(x) if self.proof.squarings else self._pieces(x, self.proof.pieces)

    def _step(self, x):
        return [worths([self.steps[v]], x, self.rounded)[0] if v in self.steps else x[v] for v in self.positions]

    def _decided(self, x):
        start, levels = 0 if self.player == WHITE else max(x), self.proof.levels
        x = [start if v in self.instants else x[v] for v in self.positions]
        for level in sorted({levels[v] for v in self.instants}) * self.proof.sweeps:
            x = [self._best(v, x) if v in self.instants and levels[v] == level else x[v] for v in self.positions]
        return x

    def _best(self, v, x):
        owner, choices = self.rows[v]
        return (max if owner == WHITE else min)(worths(choices, x, self.rounded))

    def _piece(self, x):
        def plus(y, weight, x):
            return [a + self.rounded(weight * b) for a, b in zip(y, x, strict=True)]

        y = [0] * len(x)
        if self.instants and any(owner == self.player and len(choices) > 1 for owner, choices in self.rows):
            for weight in reversed(self.weights):
                y = self._decided(plus(self._step(y), weight, x))
            return y
        for weight in self.weights:
            x = self._decided(x)
            y, x = plus(y, weight, x), self._step(x)
        return y

    def _pieces(self, x, pieces):
        for _ in range(pieces):
            x = self._piece(x)
        lacking_steps = self.mean - dot(self.weights, range(len(self.weights)))
        missing = (1 - sum(self.weights)) * (self.most if pieces > 1 else self.payoff) + lacking_steps * self.reward
        return x if self.player == WHITE else [value + self.rounded(pieces * missing) for value in x]

    def _squared(self, x):
        short = self._pieces([0 if v in self.open else x[v] for v in self.positions], pieces=1)
        earned, down = [short[v] for v in self.open], rounding(self.proof.cutoff, -1)
        matrix = short_time_matrix(self.steps, self.weights, down)

        def onward(x):
            unknown = max(x) if self.player == BLACK else 0
            expected = [self.rounded(dot(row[:-1], x) + (1 - sum(row)) * unknown) for row in matrix[:-1]]
            return [a + b for a, b in zip(earned, expected, strict=True)]

        for _ in range(self.proof.squarings):
            earned, matrix = onward(earned), product(matrix, matrix, down)
        x = [x[v] for v in self.open]
        for _ in range(self.proof.pieces):
            x = onward(x)
        return dict(zip(self.open, x, strict=True))


def product(left, right, down):
    return [[down(dot(row, column)) for column in zip(*right, strict=True)] for row in left]


def short_time_matrix(steps, weights, down):
    """The matrix L of rule 8, from the step of each open position."""
    columns, size = {v: index for index, v in enumerate(steps)}, len(steps)
    one_step = [[0] * (size + 1) for _ in steps] + [[0] * size + [1]]
    for v, step in steps.items():
        for target, _, probability in step:
            one_step[columns[v]][columns.get(target, size)] += down(probability)
    matrix = [[0] * (size + 1) for _ in one_step]
    for weight in reversed(weights):
        matrix = product(one_step, matrix, down)
        for v, row in enumerate(matrix):
            row[v] += weight
    return matrix
