"""How the work of reading and exploring grows with the model."""

import itertools
import sys

import pytest
from plain_builds import STEP, choose_kernels, each
from test_explorer import with_formulas, with_shared_junctions
from test_jani import at, automaton, edge, integer, op, sets
from test_jani_order import with_edges

import exactbwr
from exactbwr import InputError
from exactbwr.language.building import Build
from exactbwr.language.exploration import explorer
from exactbwr.language.readers.prism import read_prism


def test_a_few_dear_states_are_not_interpreted(monkeypatch):
    """By a clock on which each call of the kernel takes a quarter of a second."""
    ticks, calls, run = itertools.count(), [], explorer.expand.run
    monkeypatch.setattr(explorer, "is_compiling", lambda: False)
    monkeypatch.setattr(explorer.time, "thread_time", lambda: next(ticks) / 4)
    monkeypatch.setattr(
        explorer.expand, "run", lambda *given, compiled: calls.append(compiled) or run(*given, compiled=False)
    )
    Build(read_prism("dtmc module m s : [0..50]; [] s<50 -> (s'=s+1); endmodule", {}))
    assert calls == [False, False, True]


def jani(edge_count, label_count):
    steps = [edge(op("=", "s", i), [1, sets("s", i + 1)], action=f"a{i}") for i in range(edge_count)]
    flags = [{"name": f"b{i}", "type": "bool", "transient": True, "initial-value": False} for i in range(label_count)]
    values = [{"ref": f"b{i}", "value": op("=", "s", f"c{i}")} for i in range(label_count)]
    return {
        "jani-version": 1,
        "type": "mdp",
        "constants": [{"name": f"c{i}", "type": "int", "value": i % 2} for i in range(label_count)],
        "variables": [integer("s", edge_count), *flags],
        "automata": [automaton("a", *steps, locations=[{"name": "l", "transient-values": values}])],
        "system": {"elements": [{"automaton": "a"}], "syncs": [{"synchronise": [step["action"]]} for step in steps]},
    }


def with_table(count):
    table = {"name": "t", "type": {"kind": "array", "base": "int"}, "value": {"op": "av", "elements": [*range(count)]}}
    return with_edges([0] * count, [op("=", "s", at("t", i)) for i in range(count)]) | {"constants": [table]}


LONG_MODELS = {
    "equalities": lambda n: f"mdp module m s : [0..{n}]; {each(n, '[] s={j} -> ' + STEP)} endmodule",
    "ranges": lambda n: f"mdp module m s : [0..{n}+1]; {each(n, '[] s>={j} & s<{j}+2 -> ' + STEP)} endmodule",
    "a term": lambda n: f"mdp module m s : [0..{n}]; t : [0..1]; {each(n, '[] 2*s+t=2*{j} -> ' + STEP)} endmodule",
    "modules": lambda n: f"mdp global s : [0..{n}]; {each(n, 'module m{i} [a{i}] s={i} -> ' + STEP + ' endmodule')}",
    "a monitor": lambda n: (
        f"mdp module m s : [0..{n}]; {each(n, '[a{i}] s={i} -> ' + STEP)} endmodule "
        f"module monitor {each(n, '[a{i}] true -> true;')} endmodule"
    ),
    "rewards": lambda n: (
        f"mdp module m s : [0..{n}]; [] s<{n} -> {STEP} endmodule rewards {each(n, 's={j} : s/3; [] s={j} : 1;')} "
        f'endrewards label "l" = {each(n, "s=2*{j} |")} false;'
    ),
    "far alternatives": lambda n: (
        f"mdp module m s : [0..{n}]; [] s<{n} -> {STEP} endmodule "
        f"rewards {' '.join(f's={i} | s={i + n // 2} : 1;' for i in range(n // 2))} endrewards"
    ),
    "initial states": lambda n: f"dtmc module m s : [0..{n}]; endmodule init {each(n // 2, 's={j} |')} false endinit",
    "formulas": lambda n: with_formulas(n // 8),
    "shared junctions": lambda n: with_shared_junctions(n // 4),
    "offsets": lambda n: (
        f"mdp module m s : [0..{n}]; [] s<{n} -> {STEP} endmodule rewards {each(n, 's-{j}=0 : 1;')} endrewards"
    ),
    "edges": lambda n: jani(n, 0),
    "silent edges": lambda n: with_edges([0] * n, [op("=", "s", i) for i in range(n)]),
    "a table": with_table,
    "labels": lambda n: jani(1, n),
}


def lines_run(work):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("name", LONG_MODELS)
def test_the_work_grows_as_the_model_does(write, monkeypatch, name):
    choose_kernels(monkeypatch, compiled=False)

    def work(count):
        text = LONG_MODELS[name](count)
        path = write("m.prism" if isinstance(text, str) else "m.jani", text)

        def build():
            model = exactbwr.load_model(path)._builds.whole.model
            return [label() for label in model.labels.values()], [structure.read() for structure in model.rewards]

        return lines_run(build)

    work(10)
    assert work(2001) < 2.2 * work(1001)


def test_a_question_costs_no_more_among_many_definitions(write):
    def work(count):
        text = "dtmc module m x : [0..1]; [] x=0 -> (x'=1); endmodule " + each(count, 'label "m{i}" = x={i};')
        props = each(count, 'const c{i} = 1; label "l{i}" = x=c{i}; "p{i}": P=? [F "l{i}" & "m1"];')
        model = exactbwr.load_model(write("m.prism", text), props=write("m.props", props))
        assert model.ask("p1").result == model.ask("1").result == 1
        return lines_run(lambda: (model.ask("p2"), model.ask("4")))

    assert work(500) < 1.1 * work(5)


def test_an_error_in_a_property_file_names_its_line(write):
    model = exactbwr.load_model(
        write("m.prism", "dtmc module m endmodule"), props=write("m.props", "\n\n1;\n2 +\n) 3;")
    )
    with pytest.raises(InputError, match="line 5, column 1: expected an expression"):
        model.ask("2")
