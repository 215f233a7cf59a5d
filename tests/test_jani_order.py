"""The order of a JANI model's edges, on which certificates and Storm's numbering rest."""

import zlib

import pytest
from test_jani import automaton, edge, integer, op, sets

import exactbwr
from exactbwr import InputError
from exactbwr.formats.models.stormpy_models import labelled_model
from exactbwr.language.readers import jani_order


def with_edges(actions, guards):
    """Edge number `i` leads to `s = i + 1`. The action 0 is none."""
    labels = [{"action": f"a{action}"} if action else {} for action in actions]
    steps = [edge(guard, [1, sets("s", i + 1)], **labels[i]) for i, guard in enumerate(guards)]
    return {
        "jani-version": 1,
        "type": "mdp",
        "actions": [{"name": f"a{action}"} for action in range(1, max(actions) + 1)],
        "variables": [integer("s", len(steps))],
        "automata": [automaton("a", *steps)],
        "system": {"elements": [{"automaton": "a"}]},
    }


def visits(path):
    """The values of `s`, in the order of the states' numbers."""
    states = exactbwr.load_model(path)._builds.whole.build.states
    return states.column(0, range(len(states))).tolist()


@pytest.mark.parametrize(
    ("action_of", "checksum"),
    [
        (lambda i: 0, 525970602),
        (lambda i: i * 7 % 5, 4023643712),
        (lambda i: (120 - i) // 3, 1621875107),
        (lambda i: min(i, 120 - i), 1045946963),
        (lambda i: i % 2 * i, 317207691),
    ],
)
def test_the_order_of_edges_stays_as_certificates_have_it(write, action_of, checksum):
    document = with_edges(list(map(action_of, range(120))), [op("=", "s", 0)] * 120)
    order = [s - 1 for s in visits(write("m.jani", document))[1:]]
    assert zlib.crc32(bytes(order)) == checksum


def overlapping(actions):
    return with_edges(actions, [op("=", "s", 0)] * len(actions)) | {"name": "m"}


def numbered_by(path):
    return exactbwr.load_model(path)._builds.whole.model.origin.numbered_by


@pytest.mark.parametrize(
    ("action_of", "most"),
    [(lambda i, count: (count - i) // 2, 35), (lambda i, count: i % 9, 44), (lambda i, count: 0, 60)],
)
def test_storm_is_said_to_number_the_model_just_where_it_does(stormpy, write, action_of, most):
    """Past some count of edges, Storm's sort turns to a heapsort."""
    for count in (most, 60):
        path = write("m.jani", overlapping([action_of(i, count) for i in range(count)]))
        program, _ = stormpy.parse_jani_model(str(path))
        built = stormpy.build_model[float](program, options=stormpy.BuilderOptions(build_full=True))
        valuations = labelled_model(built).bare_game().valuations
        is_same = visits(path) == [int(valuations.assignments(state)["s"]) for state in range(count + 1)]
        assert is_same == (numbered_by(path) == "storm") == (count == most)


def test_too_many_edges_to_shuffle_are_in_storms_order_only_if_they_exclude_each_other(write, monkeypatch):
    monkeypatch.setattr(jani_order, "_MOST_SHUFFLED", 19)
    assert numbered_by(write("m.jani", overlapping([0] * 20))) == "exactbwr"
    assert numbered_by(write("m.jani", with_edges([0] * 20, [op("=", "s", i) for i in range(20)]))) == "storm"


@pytest.mark.parametrize(("has_labels", "goal"), [(True, 1), (True, 60), (True, 30), (False, 30)])
def test_storms_rows_are_not_trusted_where_its_order_may_differ(stormpy, write, has_labels, goal):
    """Only the first and the last edge can be told by their labels, and the last has none."""
    path, prop = write("m.jani", overlapping([(60 - i) // 2 for i in range(60)])), f"Pmax=? [F s={goal}]"
    program, _ = stormpy.parse_jani_model(str(path))
    options = stormpy.BuilderOptions(build_full=True)
    options.set_build_choice_labels(has_labels)
    built = stormpy.build_model[float](program, options=options)
    valuations = labelled_model(built).bare_game().valuations
    row = [valuations.assignments(state)["s"] for state in range(1, 61)].index(str(goal))  # row `i` finds state `i + 1`
    choice = {"index": row} | ({"labels": list(built.choice_labeling.get_labels_of_choice(row))} if has_labels else {})
    game, answer = exactbwr.load(path, prop=prop), write("s.json", [{"s": {"s": 0}, "c": [choice]}])
    if goal == 30:
        with pytest.raises(InputError, match="rows are not certainly this model's"):
            exactbwr.load_answer(answer, game)
    else:
        assert chosen_target(game, exactbwr.load_answer(answer, game)) == f"(s={goal})"
    assert chosen_target(game, exactbwr.load_answer(answer, game, states=built)) == f"(s={goal})"


def chosen_target(game, answer):
    return game.names[game.targets[game.moves_of(answer.choices[0])[0]]]


@pytest.mark.parametrize("touching", range(0, 38, 4))
def test_edges_are_shuffled_if_just_two_can_be_enabled_together(write, monkeypatch, touching):
    guards = [op("∧", op("≥", "s", i - (i == touching + 1)), op("≤", "s", i)) for i in range(40)]
    path = write("m.jani", with_edges([0] * 40, guards))
    found = visits(path)
    monkeypatch.setattr(jani_order, "_exclude_each_other", lambda actions, guards: False)
    assert found == visits(path)
