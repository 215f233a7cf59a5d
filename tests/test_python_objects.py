import shutil
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import exactbwr
from exactbwr import Game, InputError, from_arrays
from exactbwr.testing import games, mdps

# Action 0 is absent in state 0. The best policy is (2, 0), worth 1 + 3/11.
P = np.array([[[0, 0], [1, 0]], [[1, 0], [0, 1]], [[0.9, 0.1], [0.5, 0.5]]])
R = np.array([[-np.inf, 1.2, 1], [4, 0, 1]])
PER_MOVE = np.repeat(R.T[:, :, None], 2, axis=2)
PAIRS = {"s_indices": [1, 1, 0, 0, 1], "a_indices": [0, 2, 2, 1, 1]}
ROWS = P[PAIRS["a_indices"], PAIRS["s_indices"]], R[PAIRS["s_indices"], PAIRS["a_indices"]]


@pytest.mark.parametrize(
    ("arrays", "how"),
    [
        ((P, R), {"layout": "pymdptoolbox"}),
        ((P.tolist(), R.tolist()), {"layout": "pymdptoolbox"}),
        ((P.astype(np.float32), PER_MOVE), {"layout": "pymdptoolbox"}),
        (([sparse.csr_matrix(p) for p in P], [sparse.coo_array(r) for r in PER_MOVE]), {"layout": "pymdptoolbox"}),
        ((P.transpose(1, 0, 2), R), {"layout": "quantecon"}),
        ((P.transpose(1, 0, 2), PER_MOVE.transpose(1, 0, 2)), {"layout": "quantecon"}),
        (ROWS, {"layout": "quantecon", **PAIRS}),
        ((sparse.csr_array(ROWS[0]), ROWS[1]), {"layout": "quantecon", **PAIRS}),
    ],
)
def test_arrays_keep_the_users_action_numbers(arrays, how):
    game = from_arrays(*arrays, **how)
    solution = exactbwr.solve(game)
    assert (solution.values["0"], dict(solution.strategies)) == (Fraction(14, 11), {"0": 2, "1": 0})
    assert exactbwr.verify(game, {"strategies": (2, 0)}).holds
    assert (
        exactbwr.verify(game, {"strategies": np.array([1, 0])}).witness.change.items() >= {"from": 1, "to": 2}.items()
    )
    with pytest.raises(InputError, match="no action 0"):
        exactbwr.verify(game, {"strategies": [0, 0]})


@pytest.mark.parametrize(("states", "actions"), [(3, 2), (3, 3), (2, 3)])
def test_rewards_on_moves_have_the_axes_of_the_probabilities(states, actions):
    chances = np.full((states, actions, states), Fraction(1, states))
    rewards = np.arange(chances.size).reshape(chances.shape)
    rows = dict(zip(("s_indices", "a_indices"), np.divmod(np.arange(states * actions), actions), strict=True))
    for game in (
        from_arrays(chances, rewards, layout="quantecon"),
        from_arrays(chances, rewards.tolist(), layout="quantecon"),
        from_arrays(chances.reshape(-1, states), rewards.reshape(-1, states), layout="quantecon", **rows),
        from_arrays(chances.swapaxes(0, 1), rewards.swapaxes(0, 1), layout="pymdptoolbox"),
    ):
        paid = {(int(move.source), move.choice, int(move.target)): move.reward for move in game.moves()}
        assert paid == dict(np.ndenumerate(rewards))


def test_rewards_on_moves_in_the_other_order_are_refused():
    with pytest.raises(InputError, match=r"R\[s, a, t\] goes with P\[s, a, t\]"):
        from_arrays(P, PER_MOVE.transpose(1, 0, 2), layout="pymdptoolbox")
    with pytest.raises(InputError, match=r"R must be R\[s, a\] or R\[s, a, t\]"):
        from_arrays(P.transpose(1, 0, 2), PER_MOVE, layout="quantecon")
    with pytest.raises(InputError, match=r"R must be R\[s, a\] or R\[s, a, t\]"):
        from_arrays(P.transpose(1, 0, 2), [1, 2], layout="quantecon")


def test_chains_and_minimising():
    chain = from_arrays([[Fraction(1, 3), Fraction(2, 3)], [1, 0]], [5 * 2**80, 0], layout="chain")
    assert exactbwr.solve(chain).values["0"] == 3 * 2**80
    assert exactbwr.solve(from_arrays(P, R, layout="pymdptoolbox", objective="min")).values["0"] == 0


@pytest.mark.parametrize(
    ("arrays", "layout"),
    [
        ((P, R), "quantecon"),
        ((P, R.T), "pymdptoolbox"),
        ((P, R), "other"),
        ((P * 0.9, R), "pymdptoolbox"),
        ((P, R * np.nan), "pymdptoolbox"),
    ],
)
def test_arrays_that_do_not_fit(arrays, layout):
    with pytest.raises(InputError):
        from_arrays(*arrays, layout=layout)


@given(mdps(extreme=False))
def test_arrays_for_other_solvers(game):
    again = from_arrays(*exactbwr.to_arrays(game), layout="pymdptoolbox", normalize=True)
    assert exactbwr.verify(again, {"values": dict(exactbwr.solve(game).values)}, epsilon="1e-6").holds


@given(games(bwr=False))
def test_networkx_both_ways(game):
    assert exactbwr.from_networkx(exactbwr.to_networkx(game)) == game


def test_a_plain_weighted_graph():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([(1, 2, 1), (2, 1, 0.5), (2, 2, 2)])
    assert exactbwr.solve(exactbwr.from_networkx(graph, reward="weight", owner="black")).values["1"] == Fraction(3, 4)
    with pytest.raises(InputError, match="reward="):
        exactbwr.from_networkx(graph, owner="black")


NAME = '<b>\\N "&amp;"</b>\\'
ODD = Game.of(white={NAME: [(NAME, 0), [(NAME, 1, "1/2"), (NAME, 3, "1/2")]]})


def test_a_drawing_marks_the_optimal_and_the_refuted_move():
    lines = exactbwr.draw(ODD, exactbwr.verify(ODD, {"strategies": {NAME: 0}})).source.splitlines()
    assert ["dashed" in line for line in lines if "p0 -> " in line] == [True, False]
    assert any("value 2" in line for line in lines)
    with pytest.raises(exactbwr.LimitError):
        exactbwr.draw(exactbwr.generate("queue", 500))


@pytest.mark.skipif(not shutil.which("dot"), reason="it needs the program Graphviz")
def test_names_stay_text_in_an_image(cli, write, tmp_path):
    inline = exactbwr.draw(ODD)._repr_mimebundle_()["image/svg+xml"]
    assert "&lt;b&gt;\\N &quot;&amp;amp;&quot;&lt;/b&gt;\\<" in inline
    assert cli("draw", write("g.json", exactbwr.to_json(ODD)), "-o", "g.png").status == 0
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")


def test_a_built_pymdptoolbox_object_is_not_transposed():
    from mdptoolbox.mdp import RelativeValueIteration

    chances, rewards = P[1:], np.array([[0.0, 1.0], [5.0, 2.0]])
    built = RelativeValueIteration(chances, rewards)
    assert from_arrays(built.P, built.R, layout="pymdptoolbox") == from_arrays(chances, rewards, layout="pymdptoolbox")


@pytest.mark.parametrize("wrap", [np.array, list])
def test_a_whole_short_float_keeps_its_value(wrap):
    rewards = wrap([np.float32(2**30)])
    assert exactbwr.solve(from_arrays([[1]], rewards, layout="chain")).values["0"] == 2**30


def test_an_edge_without_its_reward_needs_a_default():
    graph = nx.DiGraph([(1, 2, {"weight": 3}), (2, 1, {})])
    with pytest.raises(InputError, match="default_reward="):
        exactbwr.from_networkx(graph, reward="weight", owner="white")
    game = exactbwr.from_networkx(graph, reward="weight", owner="white", default_reward=1)
    assert exactbwr.solve(game).values["1"] == 2
