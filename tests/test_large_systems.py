"""Large models stay on the fast path: no test here is timed, but each forbids the slow stages."""

from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from scipy.sparse import csr_array, diags_array

import exactbwr
from exactbwr import Game
from exactbwr.chains.krylov import Krylov
from exactbwr.runtime.kernels import LONG
from exactbwr.solver.averages import stages as averages

TWO_QUEUES = """
ctmc
const int room;
module queues
  first : [0..room];
  second : [0..room];
  [] first < room -> 1 : (first'=first+1);
  [] first > 0 -> 2 : (first'=first-1);
  [] second < room -> 3000 : (second'=second+1);
  [] second > 0 -> 1000 : (second'=second-1);
endmodule
rewards true : second; endrewards
"""


def walk(size, up):
    """I - P of a walk that is absorbed below its first state and above its last."""
    return csr_array(diags_array([up - 1, 1.0, -up], offsets=[-1, 0, 1], shape=(size, size)))


def test_incomplete_factors_are_complete_where_nothing_fills_in():
    matrix, solution = walk(LONG, 0.25), np.random.default_rng(0).normal(size=LONG)
    assert Krylov(matrix).preconditioner @ (matrix @ solution) == pytest.approx(solution, abs=1e-9)


def test_iteration_gives_tiny_probabilities_their_digits():
    size = 40
    right = np.append(np.zeros(size - 1), 0.25)
    escapes = (3.0 ** np.arange(1, size + 1) - 1) / (3.0 ** (size + 1) - 1)
    assert Krylov(walk(size, 0.25)).solve(right, steps=1000) == pytest.approx(escapes, rel=1e-10, abs=0)


def test_too_few_steps_give_no_solution():
    assert Krylov(walk(500, 0.5)).solve(np.ones(500), steps=3) is None


def test_a_relative_precision_of_a_time_average_needs_only_floats(write):
    room = 180
    model = exactbwr.load_model(write("queues.prism", TWO_QUEUES), constants={"room": room})
    mean = Fraction(sum(length * 3**length for length in range(room + 1)), sum(3**length for length in range(room + 1)))
    with patch.object(averages, "stiff", None), patch.object(averages, "_evaluated", None):
        low, high = model.ask("R=? [S]", precision="1e-6", relative=True).bounds
    assert low <= mean <= high <= low * (1 + Fraction(1, 10**6))


def test_improvements_that_floats_cannot_see_travel_a_whole_path_at_once():
    """Going on is better by 1e-30, but only if all later positions go on too."""
    length, tiny = 300, Fraction(1, 10**30)
    line = {str(v): [("end", 1), [(str(v + 1), 0, 1 - tiny**2), ("end", 0, tiny**2)]] for v in range(length)}
    game = Game.of(white=line | {str(length): [("end", 1 + tiny)], "end": ["end"]})
    document = exactbwr.to_json(game) | {"objective": "total"}
    rounds = []
    with exactbwr.on_progress(rounds.append):
        value = exactbwr.solve(exactbwr.from_json(document)).values["0"]
    assert value == (1 + tiny) * (1 - tiny**2) ** length
    assert 0 < sum(message.startswith("exact strategy iteration") for message in rounds) < 5
