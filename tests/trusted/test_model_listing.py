"""Games that are listed move by move."""

from fractions import Fraction

import pytest
from small_games import HALF, THIRD, drawn_rows, game_of, rows_of, seeded

from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.errors import InputError
from exactbwr.model.game import Game
from exactbwr.model.listing import Listing, as_call


def listing(*moves, places=()):
    listed = Listing({"a": WHITE, "b": RANDOM}, places)
    for move in moves:
        listed.add(*move)
    return listed


def test_moves_may_come_in_any_order():
    for rng in seeded("shuffled", 1 / 4):
        rows = drawn_rows(rng)
        moves = []
        for v, (owner, choices) in enumerate(rows):
            for index, choice in enumerate(choices):
                group = None if len(choice) == 1 or owner == RANDOM else rng.choice([index, str(index)])
                moves += [(v, index, move, group) for move in choice]
        rng.shuffle(moves)
        listed = Listing({str(v): owner for v, (owner, _) in enumerate(rows)})
        expected = [{} for _ in rows]  # a choice stands where its first move does
        for v, index, (t, r, p), group in moves:
            listed.add(str(v), str(t), r, p, group)
            expected[v].setdefault(index, []).append((t, r, p))
        assert rows_of(listed.built()[0]) == [(rows[v][0], list(own.values())) for v, own in enumerate(expected)]


def test_a_move_is_sure_and_earns_nothing_by_default():
    arena, naming, _ = listing(("a", "b"), ("b", "a")).built()
    assert rows_of(arena) == [(WHITE, [[(1, 0, 1)]]), (RANDOM, [[(0, 0, 1)]])]
    assert (list(naming.positions), naming.labels) == (["a", "b"], None)


def test_a_string_names_its_choice():
    moves = [("b", "a"), ("a", "a", 0, 1, "x"), ("a", "a", 0, 1, 7), ("a", "a"), ("a", "b", 0, 1, "y")]
    _, naming, _ = listing(*moves).built()
    assert (naming.label_texts, naming.labels.tolist()) == (("x", "y"), [0, -1, -1, 1, -1])


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ([("b", "b"), ("a", "z")], "move 1: 'z' is not the name of a position"),
        ([("b", "b"), (["a"], "b")], r"move 1: \['a'\] is not the name of a position"),
        ([("a", "a"), ("b", "a", 0, HALF, "x"), ("b", "b", 0, HALF, "y")], r"move 2 \('b' to 'b'\): a random position"),
        ([("a", "a"), ("b", "a", 0, HALF), ("b", "b")], r"move 2 \('b' to 'b'\) is one of several"),
        ([("a", "a"), ("b", "a", "much")], r"move 1 \('b' to 'a'\): 'much'"),
        ([("a", "a")], "position 'b' has no move"),
    ],
)
def test_a_wrong_move_is_named(moves, cause):
    with pytest.raises(InputError, match=f"^{cause}"):
        listing(*moves).built()


def test_moves_may_have_places_of_their_own():
    with pytest.raises(InputError, match=r"^line 9: 'z'"):
        listing(("a", "a"), ("b", "z"), places=["line 8", "line 9"]).built()


def test_positions_are_found_by_name():
    assert listing().position("b") == 1
    for name in ("z", ["a"]):
        with pytest.raises(InputError, match="not the name of a position"):
            listing().position(name)


def test_each_way_to_write_a_move():
    game = Game.of(
        white={"a": ["a", ("a",), ("a", 2), [("a", 3, THIRD), ((1, 2), 4, 2 * THIRD)]]},
        black={(1, 2): {"only": (1, 2)}},
    )
    choices = [[(0, 0, 1)], [(0, 0, 1)], [(0, 2, 1)], [(0, 3, THIRD), (1, 4, 2 * THIRD)]]
    assert (rows_of(game), game.label(4)) == ([(WHITE, choices), (BLACK, [[(1, 0, 1)]])], "only")


@pytest.mark.parametrize(
    ("owners", "cause"),
    [
        ({"white": {1: [1]}, "black": {"1": [1]}}, "position '1' must have one owner"),
        ({"white": {"a": "a"}}, "needs a list of moves"),
        ({"random": {"a": {"x": "a"}}}, "needs a list of moves"),
        ({"white": {"a": ["a", []]}}, "position 'a', choice 1 has no move"),
        ({"white": {"a": [()]}}, "is not .target, reward, probability"),
        ({"white": {"a": [("a", 0, 1, 1)]}}, "is not .target, reward, probability"),
        ({"white": {1: [(1, 2)], (1, 2): [1]}}, "is a position, and also a target with a reward"),
    ],
)
def test_a_wrong_mapping_is_refused(owners, cause):
    with pytest.raises(InputError, match=cause):
        Game.of(**owners)


def test_only_a_tuple_has_parts():
    assert rows_of(Game.of(white={"a1": ["a1", 7], 7: [7]})) == [
        (WHITE, [[(0, 0, 1)], [(1, 0, 1)]]),
        (WHITE, [[(1, 0, 1)]]),
    ]


def test_the_empty_tuple_may_be_a_position():
    assert rows_of(Game.of(white={(): [()]})) == [(WHITE, [[(0, 0, 1)]])]


def test_a_call_makes_the_same_game():
    for rng in seeded("call", 1 / 10):
        game = game_of(drawn_rows(rng))
        again = eval(as_call(game, game.names, "0"))
        assert (again.positions, sorted(again.moves()), again.start) == (game.positions, sorted(game.moves()), "0")


def test_a_call_is_short_and_writes_long_numbers_as_strings():
    game = Game.of(white={"a": [("a", 10**18 - 1), ("a", -(10**18)), ("a", Fraction(1, 2))]})
    moves = "('a', 999999999999999999), ('a', '-1000000000000000000'), ('a', '1/2')"
    assert as_call(game, game.names, None) == f"Game.of(white={{'a': [{moves}]}})"


def test_a_call_gives_chance_a_flat_list_of_moves():
    game = Game.of(random={"a": [("a", 1, HALF), ("a", 2, HALF)]})
    assert as_call(game, game.names, None) == "Game.of(random={'a': [('a', 1, '1/2'), ('a', 2, '1/2')]})"
