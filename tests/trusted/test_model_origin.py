"""Where a game came from."""

from small_games import is_frozen

from exactbwr.model.origin import Origin


def test_nothing_is_assumed_by_default():
    assert not any(vars(Origin()).values())


def test_notes_are_added_to_a_copy():
    origin = Origin("a question", ("first",))
    assert origin.noting("second", "third") == Origin("a question", ("first", "second", "third"))
    assert is_frozen(origin)
