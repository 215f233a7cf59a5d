"""Names of positions and choices, and the way back from a name."""

import numpy as np
import pytest
from small_games import array, is_frozen

from exactbwr.core.errors import InputError
from exactbwr.model.names import Columns, Indices, Listed, Names, Naming, Valuations, Written, name_of, parse_valuation

COLUMNS = Columns(3, {"x": array([1, 2, 2]), "done": np.array([False, False, True]), "n": array([5, 5, 5])}, True)


def test_indices():
    names = Indices(12)
    assert (len(names), list(names)[-1], list(names.at(array([3, 0])))) == (12, "11", ["3", "0"])
    assert [names.find(name) for name in ("0", "11")] == [0, 11]
    assert [names.find(name) for name in ("12", "01", "-1", "a", "²", "1" * 5000)] == [None] * 6


def test_listed_names():
    names = Listed(array([7, 3]))
    assert (list(names), list(names.at(array([1]))), names.find("3"), names.find("0")) == (["7", "3"], ["3"], 1, None)


def test_a_kind_of_names_has_to_say_what_they_are():
    for names in (Names(1), Valuations(1)):
        with pytest.raises(NotImplementedError):
            names[0]
    assert not Valuations(1).is_in_declared_order


def test_valuations_are_named_as_prism_prints_them():
    assert list(COLUMNS) == ["(x=1,done=false,n=5)", "(x=2,done=false,n=5)", "(x=2,done=true,n=5)"]
    assert (COLUMNS.is_in_declared_order, len(COLUMNS)) == (True, 3)


@pytest.mark.parametrize(
    ("name", "position"),
    [
        ("(x=2,done=false,n=5)", 1),
        ("[n=5 & done & x=2]", 2),
        ("!done & x=1", 0),  # n never changes
        ("x=2, done=TRUE,", 2),
        ("x=1", None),
        ("x=1,done=false,n=6", None),
    ],
)
def test_a_valuation_is_found_in_any_spelling(name, position):
    assert COLUMNS.find(name) == position


def test_the_only_state_needs_none_of_its_variables():
    assert Columns(1, {"x": array([1]), "y": array([2])}, True).find("()") == 0


def test_derived_variables_are_ignored():
    names = Columns(2, {"x": array([1, 2])}, False)
    assert names.find("x=2,twice=4") is None
    names.derived = frozenset({"twice"})
    assert names.find("x=2,twice=4") == 1


def test_a_valuation_of_several_states_is_refused():
    with pytest.raises(InputError, match="several states have the valuation 'x=1'"):
        Columns(2, {"x": array([1, 1])}, True).find("x=1")


def test_written_valuations():
    storms, prisms = Written([b"[x=1 & !done]"]), Written([b"(1, False)", b"(1)"], ["x", "done"])
    assert storms[0] == prisms[0] == "(x=1,done=false)"
    assert (len(prisms), storms.is_in_declared_order, prisms.is_in_declared_order) == (2, False, True)
    assert parse_valuation("(a, !b, c=X)") == {"a": "true", "b": "false", "c": "x"}
    with pytest.raises(InputError, match="one value for each of x, done"):
        prisms[1]


def test_valuations_are_second_names():
    naming = Naming(Indices(3), COLUMNS)
    assert [naming.find(name) for name in ("1", "x=2,done", "3", "x=9")] == [1, 2, None, None]
    assert naming.describe(0) == "0 (x=1,done=false,n=5)"
    assert Naming(COLUMNS, COLUMNS).describe(0) == "(x=1,done=false,n=5)"
    assert Naming(Listed(["a", "b", "c"]), COLUMNS).find("b") == 1
    assert Naming(Indices(3)).find("x") is None
    assert Naming(Indices(1), Written([b"[7]"])).find("7") is None  # a number is never a valuation
    assert is_frozen(naming)


def test_labels_and_numbers_follow_their_choices():
    naming = Naming(Indices(1), None, ("x", "y"), array([1, -1, 0]), array([7, 8, 9]))
    assert list(map(naming.label, range(3))) == ["y", None, "x"]
    kept = naming.on_choices(array([2]))
    assert (kept.label(0), kept.action_numbers.tolist()) == ("x", [9])
    bare = Naming(Indices(1)).on_choices(array([0]))
    assert (bare.label(0), bare.action_numbers) == (None, None)


def test_numpys_numbers_are_named_like_pythons():
    assert [name_of(key) for key in ("a", 3, np.int64(3), (np.int8(1), (np.int8(2), "b")))] == [
        "a",
        "3",
        "3",
        "(1, (2, 'b'))",
    ]


def test_a_variable_that_changes_cannot_be_left_out():
    names = Columns(2, {"x": np.array([0, 1]), "fixed": np.array([5, 5])}, True)
    assert (names.find("(x=1)"), names.find("(fixed=5)")) == (1, None)
