"""`from_arrays` with the two ends of intervals."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import exactbwr
from exactbwr import InputError, from_arrays

CENTRES = np.array([[[4, 4], [2, 6]], [[7, 1], [4, 4]]]) / 8  # [action, state, target]
LOW, HIGH = np.maximum(CENTRES - 0.25, 0), CENTRES + 0.25
REWARDS = np.array([[1, 0], [3, 2]])
ROWS = {"s_indices": [0, 0, 1, 1], "a_indices": [0, 1, 0, 1]}


def by_rows(P):
    return P.transpose(1, 0, 2).reshape(4, 2)


@pytest.mark.parametrize("objective", ["max", "min"])
@pytest.mark.parametrize("nature", [{}, {"nature": "against"}, {"nature": "with"}])
@pytest.mark.parametrize(
    ("shaped", "rewards", "how"),
    [
        (np.asarray, REWARDS, {"layout": "pymdptoolbox"}),
        (np.ndarray.tolist, REWARDS, {"layout": "pymdptoolbox"}),
        (lambda P: tuple(map(sparse.csr_matrix, P)), REWARDS, {"layout": "pymdptoolbox"}),
        (lambda P: P.transpose(1, 0, 2), REWARDS, {"layout": "quantecon"}),
        (by_rows, REWARDS.ravel(), {"layout": "quantecon", **ROWS}),
        (lambda P: sparse.coo_array(by_rows(P)), REWARDS.ravel(), {"layout": "quantecon", **ROWS}),
    ],
)
def test_every_layout_gives_the_game_with_that_radius(shaped, rewards, how, nature, objective):
    game = from_arrays((shaped(LOW), shaped(HIGH)), rewards, objective=objective, **how, **nature)
    assert game == from_arrays(CENTRES, REWARDS, layout="pymdptoolbox", objective=objective).uncertain(0.25, **nature)


@pytest.mark.parametrize(
    ("how", "value"), [({}, Fraction(1, 3)), ({"nature": "with"}, 1), ({"objective": "min"}, 1)], ids=str
)
@pytest.mark.parametrize("shaped", [np.array, sparse.csr_array])
def test_a_chain(shaped, how, value):
    ends = shaped([[0, 0], [0.5, 0.5]]), shaped([[1, 1], [0.5, 0.5]])
    assert exactbwr.solve(from_arrays(ends, [1, 0], layout="chain", **how)).values["0"] == value


def test_two_matrices_stay_two_actions():
    game = from_arrays(tuple(CENTRES), REWARDS, layout="pymdptoolbox")
    assert game == from_arrays(CENTRES, REWARDS, layout="pymdptoolbox")
    with pytest.raises(InputError, match="each of the two has 3 indices"):
        from_arrays(tuple(CENTRES), REWARDS, layout="pymdptoolbox", nature="with")


def test_ends_that_only_rounding_keeps_from_1_are_one_distribution():
    game = from_arrays((np.zeros((3, 3)), np.full((3, 3), 1 / 3)), layout="chain")
    assert set(game.probabilities) == {Fraction(1, 3)}
    assert "rounding" in game.notes[0]


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        ([0.6, 0.5], [0.7, 0.6], "empty"),
        ([0.1, 0.1], [0.4, 0.5], "empty"),
        ([0.5, 0.1], [0, 1], "reversed"),
        ([-0.1, 0.1], [1, 1], "below 0"),
    ],
)
def test_wrong_intervals_name_their_state(low, high, words):
    with pytest.raises(InputError, match=f"position .1.*{words}"):
        from_arrays(([[1, 0], low], [[1, 0], high]), layout="chain")
