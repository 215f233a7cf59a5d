"""Our build of a model against stormpy's, array by array: on generated programs, and on the public models."""

import json
import random
import re

import numpy as np
import pytest
from conftest import DATA
from hypothesis import settings

import exactbwr
from exactbwr.formats.models.stormpy_models import labelled_model
from exactbwr.model.labelled import Kind


def storms(stormpy, path, constants):
    if path.suffix == ".jani":
        program, _ = stormpy.parse_jani_model(str(path))
    else:
        program = stormpy.parse_prism_program(str(path), prism_compatibility=True, simplify=False)
    if constants:
        program, _ = stormpy.instantiate_constants(program, constants, [])
    options = stormpy.BuilderOptions(build_full=True)
    options.set_build_choice_origins(False)
    return labelled_model(stormpy.build_model[stormpy.Rational](program, options=options))


def assert_same_build(stormpy, path, constants=""):
    ours, theirs = exactbwr.load_model(path, constants=constants)._builds.whole.model, storms(stormpy, path, constants)
    assert ours.kind is theirs.kind
    assert ours.arena.digest == theirs.arena.digest
    assert np.array_equal(ours.deadlocks, theirs.deadlocks)
    if ours.kind is Kind.SMG:
        assert np.array_equal(ours.players.of_states, theirs.players.of_states)
    if ours.kind.is_timed:
        assert ours.durations.equals(theirs.durations)
    for name in ours.labels.keys() & theirs.labels.keys():
        assert np.array_equal(ours.labels[name](), theirs.labels[name]())
    is_live = ~ours.marking(ours.deadlocks)[ours.arena.move_sources]  # the tools disagree on the others
    own = {structure.name: structure for structure in ours.rewards}
    for name, read in theirs.rewards:
        assert ours.per_move(own[name].read())[is_live].equals(theirs.per_move(read())[is_live])


def program(rng):
    """With synchronisation, renaming, formulas, a global, and rewards of every kind."""
    kind = rng.choice(["dtmc", "mdp", "ctmc"])

    def number(depth=2):
        if not depth or rng.random() < 0.3:
            return rng.choice(["x", "y", "g", "f", "K", "1", "2"] if depth < 3 else ["x", "g"])
        form = rng.choice(
            ["({}+{})", "({}-{})", "({}*{})", "min({},{})", "max({},{})", "(b ? {} : {})", "floor(({}+{})/2.0)"]
        )
        return form.format(number(depth - 1), number(depth - 1))

    def truth(depth=2):
        if not depth or rng.random() < 0.4:
            return rng.choice(
                ["b", "!b", "true", f"{number(1)}{rng.choice(['<', '<=', '=', '!=', '>', '>='])}{number(1)}"]
            )
        return f"(({truth(depth - 1)}) {rng.choice(['&', '|', '=>', '|'])} ({truth(depth - 1)}))"

    def command():
        action = rng.choice(["", "", "a", "c", "own"])
        weights = rng.choice([["1"], ["0.25", "3/4"], ["x/4", "1/4", "(3-x)/4"], ["(b ? 0 : 0.5)", "(b ? 1 : 0.5)"]])
        updates = [
            f"(x'=max(0,min(3,{number()})))",
            f"(b'={truth(1)})",
            *[f"(g'=max(0,min(2,{number()})))"] * (not action),
        ]
        branches = (f"{w} : {' & '.join(rng.sample(updates, rng.randint(0, 2))) or 'true'}" for w in weights)
        return f"[{action}] {truth()} -> {' + '.join(branches)};"

    commands = [command() for _ in range(rng.randint(2, 6))]
    actions = sorted(set(re.findall(r"\[\w*\]", "".join(commands))))
    rewards = "".join(f"{rng.choice(['', *actions])} {truth(1)} : {number()}/3.0;" for _ in range(3))
    renamed = ", own=other" * ("[own]" in actions)
    lines = [
        kind,
        "const int K = 2;",
        "global g : [0..2];",
        "formula f = x+g;",
        "module m b : bool; x : [0..3] init 1;",
    ]
    lines += [*commands, "endmodule", f"module n = m [x=y, y=x, b=d{renamed}] endmodule"]
    return "\n".join([*lines, f'label "l" = {truth()};', f'rewards "r" {rewards} endrewards'])


def test_generated_programs(stormpy, write):
    rng = random.Random(0)
    for _ in range(settings().max_examples // 2):
        assert_same_build(stormpy, write("m.prism", program(rng)))


def smallest_instances():
    """Each public model under its least constants, without those that only its properties have."""
    if not DATA.is_dir():
        return []
    listed = [*json.loads((DATA / "qvbs/questions.json").read_bytes()), *json.loads((DATA / "cases.json").read_bytes())]
    smallest = {q["file"]: q for q in sorted(listed, key=lambda q: -q["states"])}
    return [q for q in smallest.values() if q["states"] < 12_000 and q.get("model") != "ma"]


@pytest.mark.parametrize("instance", smallest_instances(), ids=lambda instance: instance["file"])
def test_public_models(stormpy, data, instance):
    path = data / instance["file"]
    text, pairs = path.read_text(errors="replace"), instance["constants"].split(",")
    declared = [
        pair for pair in pairs if re.search(rf'(const\s+(\w+\s+)?|"name":\s*"){pair.partition("=")[0]}\s*[;"]', text)
    ]
    assert_same_build(stormpy, path, ",".join(declared))
