import copy
import json
from fractions import Fraction

import pytest

import exactbwr
from exactbwr import InputError, UnsupportedError
from exactbwr.core import limits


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
        (altered(*SENDER, "destinations", 0, "assignments", to=[sets(at("cells", 2), 1)]), "outside its array"),
        (altered(*SENDER, "guard", to={"exp": op("=", at("cells", -1), 0)}), "outside its array"),
        (altered(*SENDER, "guard", to={"exp": at({"op": "av", "elements": [True, 1]}, 0)}), "cannot mix"),
        (altered(*SENDER, "guard", to={"exp": 1}), "'sender', edge 0: the guard must be of the type bool"),
        (altered(*SENDER, "location", to="nowhere"), "'nowhere' is missing or unknown"),
        (altered(*SENDER, "destinations", 0, "probability", to={"exp": 0.5}), "sum to 5/4"),
        (altered(*SENDER, "destinations", 0, "assignments", to=[sets("i", 2, 2)]), "give 'i' different values"),
        (altered(*SENDER, "destinations", 0, "assignments", to=[sets("sent", 1.5)]), "3/2 .* where an integer"),
        (altered(*SENDER, "destinations", 0, "probability", to={"exp": {"constant": "π"}}), r"by about 2\.89159"),
        (altered("variables", 0, "type", to="clock"), "clocks"),
        (altered("type", to="pta"), "clocks"),
        ({"positions": {}}, "not a JANI model"),
    ],
    ids=range(13),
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
    assert built.ask("sum").result == expected + (5 if kind == "ctmc" else 1) + 1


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


def alternating(kind, **properties):
    """The reward rests at 1, and is 3 on every second edge."""
    rate = {"rate": {"exp": 2}} if kind == "ctmc" else {}
    there = edge(op("=", "x", 0), (1, sets("x", 1), sets("r", 3)), **rate)
    back = edge(op("=", "x", 1), (1, sets("x", 0)), **rate)
    return {
        "jani-version": 1,
        "name": "m",
        "type": kind,
        "features": ["derived-operators", "state-exit-rewards"],
        "variables": [integer("x", 1), {"name": "r", "type": "real", "transient": True, "initial-value": 1}],
        "automata": [automaton("a", there, back)],
        "system": {"elements": [{"automaton": "a"}]},
        "properties": [named(name, values) for name, values in properties.items()],
    }


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("mdp", {"op": "Smax", "exp": "r"}, 3),
        ("ctmc", {"op": "Smax", "exp": "r"}, 5),
        ("dtmc", {"op": "Smin", "exp": "x"}, 1),
        ("dtmc", {"op": "Smin", "exp": op("=", "x", 1)}, Fraction(1, 2)),
        ("dtmc", {"op": "Smin", "exp": "r", "accumulate": ["steps"]}, 2),
        ("dtmc", {"op": "Smin", "exp": "r", "accumulate": ["exit"]}, 1),
        ("dtmc", {"op": "Emin", "exp": "r", "step-instant": 1}, 1),
        ("dtmc", {"op": "Emin", "exp": "r", "step-instant": 3, "accumulate": ["steps"]}, 7),
    ],
)
def test_what_a_reward_accumulates_by_default(write, kind, values, expected):
    assert exactbwr.load_model(write("m.jani", alternating(kind, p=values))).ask("p").result == expected


@pytest.mark.parametrize(("path", "expected"), [("LRA", 3), ("F x=1", 4), ("C<=2", 6)])
def test_a_named_reward_counts_wherever_it_is_not_zero(write, path, expected):
    assert exactbwr.load_model(write("m.jani", alternating("dtmc"))).ask(f'R{{"r"}}=? [{path}]').result == expected


def objects_in(written, path=()):
    """The path to each JSON object."""
    if isinstance(written, dict):
        yield path
    if isinstance(written, dict | list):
        for key, member in written.items() if isinstance(written, dict) else enumerate(written):
            yield from objects_in(member, (*path, key))


def whole_model():
    """With every kind of object, and with no object in two places."""
    document = copy.deepcopy(MODEL) | {"actions": [{"name": "go"}], "restrict-initial": {"exp": True}}
    document["properties"].pop()
    document["automata"][0]["locations"][0]["transient-values"] = [{"ref": "cost", "value": 0}]
    return json.loads(json.dumps(document))


def with_key(path, key, value):
    document = part = whole_model()
    for step in path:
        part = part[step]
    part[key] = value
    return document


def all_results(path):
    model = exactbwr.load_model(path, constants="p=0.25")
    return [model.ask(name).result for name, _ in model.properties]


@pytest.mark.parametrize("path", list(objects_in(whole_model())), ids=lambda path: "/".join(map(str, path)))
def test_every_object_refuses_an_unknown_key_and_allows_a_comment(write, path):
    with pytest.raises(UnsupportedError, match="JANI's key 'x-weight'"):
        all_results(write("m.jani", with_key(path, "x-weight", {"exp": 2})))
    commented = all_results(write("m.jani", with_key(path, "comment", "harmless")))
    assert commented == all_results(write("m.jani", whole_model()))


def test_an_unknown_key_in_one_property_leaves_the_others(write):
    model = exactbwr.load_model(write("m.jani", with_key(("properties", 0), "x-fair", True)), constants="p=0.25")
    assert model.ask("costs").result == Fraction(37, 2)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (altered("features", to=["edge-priorities"]), "feature 'edge-priorities'"),
        (altered("features", to=["x-momba-value-passing"]), "feature 'x-momba-value-passing'"),
        (altered(*SENDER, "priority", to={"exp": 1}), "key 'priority', in \"edges\""),
        (altered("automata", 0, "locations", 0, "time-progress", to={"exp": False}), "in the location 'l'"),
        (altered(*SENDER, "guard", "exp", to={"distribution": "Bernoulli", "args": [0.5]}), "key 'distribution'"),
        (altered("variables", 0, "type", to={"kind": "option", "base": "int"}), "kind of type 'option'"),
        (altered("variables", 0, "transient", to="false"), "'transient' must be true or false"),
        (altered(*SENDER, "destinations", 0, "assignments", to=[sets("sent", 1, 0.5)]), "index of an assignment"),
        (altered("variables", 0, "name", to="q"), "'q' is declared twice"),
        (altered("automata", 1, "name", to="sender"), "'sender' is declared twice"),
        (altered("functions", to=[TWICE, TWICE]), "'twice' is declared twice"),
        (altered("properties", to=[named("p", {"op": "Smax", "exp": "i", "accumulate": []})]), "must not be empty"),
    ],
    ids=range(12),
)
def test_what_could_change_the_meaning_is_refused_by_name(write, document, cause):
    with pytest.raises(InputError, match=cause):
        all_results(write("m.jani", document))


def test_a_feature_that_only_adds_operators_is_allowed(write):
    document = whole_model() | {"features": ["tradeoff-properties"], "metadata": {"version": "1"}}
    assert all_results(write("m.jani", document))[0] == Fraction(9, 16)


def call(level, argument):
    return {"op": "call", "function": f"f{level}", "args": [argument]}


def with_functions(body):
    """Forty functions, each made of the one before it. The last is the property "p"."""
    bodies = ["n", *(body(level) for level in range(40))]
    functions = [TWICE | {"name": f"f{level}", "body": written} for level, written in enumerate(bodies)]
    return alternating("dtmc", p=call(40, 3)) | {"functions": functions}


def with_constants(kind, first, step):
    values = [first, *(step(f"c{level}") for level in range(40))]
    constants = [{"name": f"c{level}", "type": kind(level), "value": value} for level, value in enumerate(values)]
    return alternating("dtmc", p="c40") | {"constants": constants}


def array_type(depth):
    return {"kind": "array", "base": array_type(depth - 1)} if depth else "int"


def tabulated(element):
    return {"op": "ac", "var": "k", "length": 10_000, "exp": element}


def test_a_repeated_call_is_spelt_out_once(write):
    document = with_functions(lambda level: op("+", call(level, "n"), call(level, "n")))
    assert exactbwr.load_model(write("m.jani", document)).ask("p").result == 3 * 2**40


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (with_constants(lambda _: "int", 3, lambda c: op("*", c, c)), "100,000 digits"),
        (with_constants(lambda _: "real", 0.3, lambda c: op("pow", c, 2)), "100,000 digits"),
        (with_constants(array_type, 3, lambda c: {"op": "av", "elements": [c, c]}), "20,000 entries"),
        (with_functions(lambda level: op("*", call(level, "n"), call(level, "n"))), "100,000 digits"),
        (with_functions(lambda f: op("+", call(f, op("*", "n", 2)), call(f, op("-", op("*", "n", 2), 1)))), "calls"),
        (alternating("dtmc", p=at(at(tabulated(tabulated(1)), 0), 0)), "array entries"),
    ],
    ids=range(6),
)
def test_what_multiplies_itself_stops_at_a_limit(write, monkeypatch, document, cause):
    monkeypatch.setattr(limits, "JANI_EXPANSIONS", 20_000)
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(write("m.jani", document)).ask("p")
