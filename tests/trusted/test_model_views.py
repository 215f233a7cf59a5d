"""Results by the name of their position."""

import math
from dataclasses import replace

import numpy as np
import pytest
from small_games import HALF, array, vector

from exactbwr.model.game import Game
from exactbwr.results.views import ByPosition, Values, plain_data, strategies

GAME = Game.of(white={"a": ["a", "b"]}, black={"b": ["a", "b"]}, random={"c": ["c"]})
TWO_STATES = replace(GAME, naming=replace(GAME.naming, state_count=2, action_numbers=array([4, 5, 6, 7, 0])))
VALUES = Values(GAME, vector([HALF, 0, 3]), infinite=np.array([0, -1, 0], dtype=np.int8))
POLICY = array([1, 2, 4])


def test_values():
    assert dict(VALUES) == {"a": HALF, "b": -math.inf, "c": 3}
    assert VALUES.to_json() == {"a": "1/2", "b": "-inf", "c": "3"}
    assert repr(VALUES) == "{'a': 1/2, 'b': -inf, 'c': 3}"
    assert plain_data({"values": VALUES, "holds": True}) == {"values": VALUES.to_json(), "holds": True}


def test_values_as_arrays():
    assert (np.asarray(VALUES).dtype, np.asarray(VALUES).tolist()) == (float, [0.5, -math.inf, 3])
    assert (VALUES.to_numpy(exact=True).dtype, VALUES.to_numpy(exact=True).tolist()) == (object, [HALF, -math.inf, 3])
    assert Values(TWO_STATES, vector([1, 2, 3])).to_numpy().tolist() == [1, 2]


def test_strategies_have_only_the_players_positions():
    view = strategies(GAME, POLICY)
    assert (view.to_json(), len(view), view.to_numpy().tolist()) == ({"a": 1, "b": 0}, 2, [1, 0, -1])
    assert [view.cell(position) for position in range(3)] == ["1", "0", ""]
    for name in ("c", "z"):
        with pytest.raises(KeyError):
            view[name]
    assert dict(strategies(GAME, POLICY, np.array([False, True, False]))) == {"b": 0}


def test_strategies_use_a_models_own_numbers_and_states():
    assert strategies(TWO_STATES, POLICY).to_numpy().tolist() == [5, 6]


def test_cells():
    assert VALUES.cell(0) == "1/2 (0.5)"
    assert ByPosition(GAME, lambda position: "word").cell(0) == "word"


@pytest.mark.parametrize("size", [20, 21])
def test_twenty_entries_are_shown(size):
    view = ByPosition(Game.of(random={v: [v] for v in range(size)}), str)
    assert repr(view).endswith("'19': '19'}" if size == 20 else "'19': '19', ...}")
    last = "<td>19</td><td>19</td>" if size == 20 else "<td>19</td></tr><tr><td>... and 1 more</td>"
    assert view._repr_html_().endswith(f"{last}</tr></table></div>")


def test_a_short_table_has_a_row_for_each_position():
    assert VALUES._repr_html_().count("<tr>") == 1 + GAME.size
