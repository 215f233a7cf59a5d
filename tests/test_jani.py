import copy
from fractions import Fraction

import pytest

import exactbwr
from exactbwr import InputError, UnsupportedError


def op(name, left, right):
    return {"op": name, "left": left, "right": right}


def at(array, index):
    return {"op": "aa", "exp": array, "index": index}


def integer(name, high, initial=0, **more):
    kind = {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": high}
    return {"name": name, "type": kind, "initial-value": initial, **more}


def edge(guard, *destinations, **more):
    ends = [{"location": "l", "probability": {"exp": p}, "assignments": list(sets)} for p, *sets in destinations]
    return {"location": "l", "guard": {"exp": guard}, "destinations": ends, **more}


def automaton(name, *edges, **more):
    return {"name": name, "locations": [{"name": "l"}], "initial-locations": ["l"], "edges": list(edges), **more}


def sets(reference, value, index=0):
    return {"ref": reference, "value": value, "index": index}


def named(name, values, fun="values"):
    return {"name": name, "expression": {"op": "filter", "fun": fun, "states": {"op": "initial"}, "values": values}}


DONE = op("=", "i", 2)
TWICE = {"name": "twice", "type": "int", "parameters": [{"name": "n", "type": "int"}], "body": op("*", "n", 2)}
CELLS = {"op": "ac", "var": "k", "length": 2, "exp": op("*", "k", 0)}

# A sender passes 1 or 2 through a transient, and the receiver writes twice that into the next cell of an array.
MODEL = {
    "jani-version": 1,
    "type": "dtmc",
    "constants": [{"name": "p", "type": "real"}, {"name": "q", "type": "real", "value": op("-", 1, "p")}],
    "functions": [TWICE],
    "variables": [
        integer("i", 2),
        {"name": "cells", "type": {"kind": "array", "base": integer("", 4)["type"]}, "initial-value": CELLS},
        integer("sent", 2, transient=True),
        {"name": "cost", "type": "real", "transient": True, "initial-value": 0},
    ],
    "automata": [
        automaton(
            "sender",
            edge(op("<", "i", 2), ("p", sets("sent", 1)), ("q", sets("sent", 2), sets("cost", 10)), action="go"),
        ),
        automaton(
            "receiver",
            edge(
                True,
                (
                    1,
                    sets(at("cells", "i"), {"op": "call", "function": "twice", "args": ["sent"]}, 1),
                    sets("i", op("+", "i", 1), 2),
                ),
                action="take",
            ),
        ),
    ],
    "system": {
        "elements": [{"automaton": "sender"}, {"automaton": "receiver"}],
        "syncs": [{"synchronise": ["go", "take"], "result": "go"}],
    },
    "properties": [
        named("both", {"op": "Pmax", "exp": {"op": "F", "exp": op("=", op("+", at("cells", 0), at("cells", 1)), 8)}}),
        named("costs", {"op": "Emin", "exp": op("+", "cost", "sent"), "accumulate": ["steps"], "reach": DONE}),
        named("sure", op("≥", {"op": "Pmin", "exp": op("U", True, DONE)}, 1), "∀"),
        named(
            "soon",
            {"op": "Pmin", "exp": {"op": "F", "exp": DONE, "step-bounds": {"upper": 2, "upper-exclusive": True}}},
        ),
        named("then", {"op": "Emax", "exp": at("cells", 0), "step-instant": 1}),
        named("share", {"op": "Smax", "exp": op("=", at("cells", 1), 2)}),
        named("timed", {"op": "Pmin", "exp": {"op": "F", "exp": DONE, "time-bounds": {"upper": 2}}}),
    ],
}


def test_arrays_functions_and_passed_values(write):
    model = exactbwr.load_model(write("m.jani", MODEL), constants="p=0.25")
    results = {name: model.ask(name).result for name, _ in model.properties[:-1]}
    expected = {"both": Fraction(9, 16), "costs": Fraction(37, 2), "sure": True, "soon": 0, "then": Fraction(7, 2)}
    assert results == expected | {"share": Fraction(1, 4)}
    assert (model.size, model.states("i=0")) == (7, ["(i=0,cells_at_0=0,cells_at_1=0)"])
    assert model.ask('R{"cost"}=? [F i=2]').result == 15
    with pytest.raises(UnsupportedError, match="bound on the time"):
        model.ask("timed")


def altered(*path, to):
    document = parent = copy.deepcopy(MODEL)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = to
    return document


SENDER = ("automata", 0, "edges", 0)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (altered(*SENDER, "guard", to={"exp": True}), r"'receiver', edge 0, in the state \(i=2.*outside its array"),
        (altered(*SENDER, "guard", to={"exp": 1}), "'sender', edge 0: the guard must be of the type bool"),
        (altered(*SENDER, "location", to="nowhere"), "'nowhere' is missing or unknown"),
        (altered(*SENDER, "destinations", 0, "probability", to={"exp": 0.5}), "sum to 5/4"),
        (altered(*SENDER, "destinations", 0, "assignments", to=[sets("i", 2, 2)]), "give 'i' different values"),
        (altered(*SENDER, "destinations", 0, "assignments", to=[sets("sent", 1.5)]), "3/2 .* where an integer"),
        (altered(*SENDER, "destinations", 0, "probability", to={"exp": {"constant": "π"}}), "not rational"),
        (altered("variables", 0, "type", to="clock"), "clocks"),
        (altered("type", to="pta"), "clocks"),
        ({"positions": {}}, "not a JANI model"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_with_its_place(write, document, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(write("m.jani", document), constants="p=0.25")


def test_a_markov_automaton_makes_maximal_progress(write):
    def step(source, target, **more):
        return edge(op("=", "x", source), (1, sets("x", target)), **more)

    edges = [
        step(0, 1),
        step(0, 2),
        step(0, 3, rate={"exp": 9}),
        step(1, 3, rate={"exp": 2}),
        step(2, 3, rate={"exp": 4}),
    ]
    document = {"jani-version": 1, "type": "ma", "variables": [integer("x", 3)], "automata": [automaton("a", *edges)]}
    model = exactbwr.load_model(write("m.jani", document | {"system": {"elements": [{"automaton": "a"}]}}))
    assert [model.ask(f"T{side}=? [F x=3]").result for side in ("min", "max")] == [Fraction(1, 4), Fraction(1, 2)]


@pytest.mark.parametrize(("kind", "expected"), [("ctmc", 10), ("dtmc", 2)])
def test_a_long_run_average_counts_what_edges_earn_even_without_accumulate(write, kind, expected):
    rate = {"rate": {"exp": 5}} if kind == "ctmc" else {}
    model = {
        "jani-version": 1,
        "type": kind,
        "variables": [{"name": "served", "type": "real", "transient": True, "initial-value": 0}],
        "automata": [automaton("a", edge(True, (1, sets("served", 2)), **rate))],
        "system": {"elements": [{"automaton": "a"}]},
        "properties": [
            named("one", {"op": "Smin", "exp": "served"}),
            named("sum", {"op": "Smin", "exp": op("+", "served", 1)}),
        ],
    }
    built = exactbwr.load_model(write("m.jani", model))
    assert built.ask("one").result == expected
    with pytest.raises(UnsupportedError, match="accumulate"):
        built.ask("sum")


def choosing(low, high, **more):
    """One edge sets x and y, each to any integer from `low` to `high`."""
    within = op("∧", op("≤", low, "n"), op("≤", "n", high))
    selection = {"op": "trc", "exp": {"op": "nondet", "var": "n", "exp": within}}
    chooser = automaton("a", edge(op("=", "x", 0), (1, sets("x", selection), sets("y", selection)), **more))
    return {
        "jani-version": 1,
        "type": "mdp",
        "features": ["nondet-selection"],
        "actions": [{"name": "go"}],
        "variables": [integer("x", 5), integer("y", 5)],
        "automata": [chooser],
        "system": {"elements": [{"automaton": "a"}]},
    }


def test_each_selection_is_a_choice_of_its_own(write):
    model = exactbwr.load_model(write("m.jani", choosing(1, op("+", 1, 2))))
    assert set(model.states("x>0")) == {f"(x={x},y={y})" for x in (1, 2, 3) for y in (1, 2, 3)}
    assert [model.ask(f"P{side}=? [F x=3 & y=1]").result for side in ("min", "max")] == [0, 1]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (choosing(1, 3, action="go"), "operator 'nondet'"),
        (choosing(1, 3) | {"type": "dtmc"}, "operator 'nondet'"),
        (choosing(3, 1), "no value to select"),
        (choosing(1, "y"), "a bound"),
        (choosing(1, 101), "more than 10,000"),
        (choosing(1, 10**12), "more than 10,000"),
    ],
)
def test_other_selections_are_refused(write, document, cause):
    with pytest.raises(exactbwr.ExactBWRError, match=cause):
        exactbwr.load_model(write("m.jani", document))
