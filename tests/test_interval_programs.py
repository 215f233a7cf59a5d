"""Intervals in the PRISM language: what is built, and what is refused."""

import random
from fractions import Fraction

import pytest

import exactbwr
from exactbwr import InputError
from exactbwr.formats.models.stormpy_models import labelled_model
from exactbwr.model.sets import ends_of


def generated(rng, kind):
    """Two modules that share actions, with overlapping guards, equal targets, and ends that are 0 in some states."""

    def branches(variable):
        cuts = sorted(rng.choices(range(13), k=rng.randint(0, 2)))
        for share in (b - a for a, b in zip([0, *cuts], [*cuts, 12], strict=True)):
            low = rng.choice(["0", f"{share}/12", f"{share}/24", f"{share}*x/24", f"max(0,{share}-y)/12"])
            high = rng.choice([f"{share}/12", f"({share}+x)/12", f"({share}+1)/12", "1"])
            update = rng.choice([f"mod({variable}+1,3)", "0", "1", "2", variable])
            yield f"{rng.choice([f'{share}/12', *[f'[{low},{high}]'] * 3])}:({variable}'={update})"

    def module(variable):
        guards = ["true", "x<2", "y!=1", "x=y", f"{variable}=0", f"{variable}>0"]
        commands = (
            f"[{rng.choice(['', 'a', 'b'])}] {rng.choice(guards)} -> {' + '.join(branches(variable))};\n"
            for _ in range(rng.randint(2, 4))
        )
        return f"module m{variable} {variable} : [0..2];\n{''.join(commands)}endmodule\n"

    return f"{kind}\n{module('x')}{module('y')}"


def sets_by_valuation(model):
    """Per state, a table of intervals for each choice."""
    arena, (low, high, _) = model.arena, ends_of(model.arena)
    names = [tuple(sorted(model.naming.valuations.assignments(state).items())) for state in range(model.size)]
    return {
        names[state]: [
            {names[arena.targets[move]]: (low.at(move), high.at(move)) for move in arena.moves_of(choice)}
            for choice in arena.choices(state)
        ]
        for state in range(model.size)
    }


@pytest.mark.parametrize("kind", ["dtmc", "mdp"])
def test_generated_programs_are_built_as_storm_builds_them(stormpy, write, kind):
    uncertain = 0
    for seed in range(60):
        path = write("m.prism", generated(random.Random(seed), kind))
        options = stormpy.BuilderOptions(build_full=True)
        program = stormpy.parse_prism_program(str(path), simplify=False)
        theirs = labelled_model(stormpy.build_model[stormpy.RationalInterval](program, options=options))
        ours = exactbwr.load_model(path)._builds.whole.model
        assert sets_by_valuation(ours) == sets_by_valuation(theirs), seed
        uncertain += ours.arena.uncertainty is not None
    assert uncertain > 40


def program(commands, kind="mdp", rest=""):
    return f"{kind}\nmodule m s : [0..3];\n{commands}\nendmodule\n{rest}"


def test_a_choice_whose_lower_ends_are_all_0_keeps_its_place(write, kernels):
    commands = """[a] s<2 -> [0,1]:(s'=1) + [0,0.5]:(s'=2);
        [b] s=0 -> [0.25,1]:(s'=2) + [0.5,1]:(s'=3);"""
    built = sets_by_valuation(exactbwr.load_model(write("m.prism", program(commands)))._builds.whole.model)
    quarter, half = Fraction(1, 4), Fraction(1, 2)
    one, two, three = ((("s", value),) for value in "123")
    first = {one: (half, 1), two: (0, half)}
    assert built[(("s", "0"),)] == [first, {two: (quarter, half), three: (half, 1 - quarter)}]
    assert (built[one], built[two]) == ([first], [{two: (1, 1)}])


def test_a_chain_takes_each_enabled_command_equally_often(write):
    commands = "[a] s=0 -> [0.25,1]:(s'=1) + [0,0.75]:(s'=2);\n[b] s=0 -> (s'=3);"
    model = exactbwr.load_model(write("m.prism", program(commands, "idtmc", "rewards [a] true : 6; endrewards")))
    props = ["Pmin=? [F s=1]", "Pmax=? [F s=1]", "Pmax=? [F s=3]", "Rmax=? [C]", "Rmin=? [C]"]
    assert [model.ask(prop).result for prop in props] == [Fraction(1, 8), Fraction(1, 2), Fraction(1, 2), 3, 3]


def test_long_numbers_stay_exact(write, kernels):
    commands = "[] s<2 -> [pow(1/3,50+s),pow(1/7,20)]:(s'=s+1) + [0.5,1]:(s'=3);"
    model = exactbwr.load_model(write("m.prism", program(commands, "dtmc")))
    assert model.ask("Pmin=? [F s=2]").result == Fraction(1, 3**101)
    assert model.ask("Pmax=? [F s=2]").result == Fraction(1, 7**40)


def test_a_renamed_module_has_its_own_ends(write):
    text = """dtmc const double p = 0.25; const double q = 0.125;
        module a x : [0..2]; [go] x=0 -> [p,1]:(x'=1) + [0,1]:(x'=2); endmodule
        module b = a [x=y, p=q] endmodule"""
    assert exactbwr.load_model(write("m.prism", text)).ask("Pmin=? [F x=1 & y=1]").result == Fraction(1, 32)


def test_ends_may_miss_1_by_rounding(write):
    thirds = " + ".join(f"[0,0.3333333333333333]:(s'={target})" for target in (1, 2, 3))
    result = exactbwr.load_model(write("m.prism", program(f"[] s=0 -> {thirds};", "dtmc"))).ask("Pmin=? [F s=1]")
    assert result.result == Fraction(1, 3)
    assert any("rounding" in note for note in result.notes)


@pytest.mark.parametrize(
    ("branches", "cause"),
    [
        ("[0.6,0.5]:true + [0,1]:true", "is reversed"),
        ("[s/2,0.25]:true + [0,1]:true", "is reversed"),
        ("[-0.1,0.5]:true + [0.5,1]:true", "begins below 0"),
        ("[0.25-s,0.5]:true + [0.5,1]:true", "begins below 0"),
        ("[0.6,1]:true + [s/2,1]:(s'=0)", "lower ends sum to 11/10"),
        ("[0,0.25]:true + 0.5:(s'=0)", "upper ends sum to 3/4"),
        ("[0,1-s]:true", "upper ends sum to 0"),
        ("[0,1/(1-s)]:true", "zero"),
    ],
)
def test_wrong_intervals_are_refused_where_they_fire(write, kernels, branches, cause):
    commands = f"[] s=0 -> (s'=1);\n[] s=1 -> {branches};"
    with pytest.raises(InputError, match=rf"line 4, in the state \(s=1\): .*{cause}"):
        exactbwr.load_model(write("m.prism", program(commands)))
    assert exactbwr.load_model(write("m.prism", program(commands.replace("s=1 ->", "s=2 ->")))).size == 2


def test_a_wrong_command_is_not_hidden_by_its_partner(write):
    text = """mdp module a x : bool; [go] true -> [0,0.5]:(x'=true) + [0,0.25]:(x'=false); endmodule
        module b y : bool; [go] true -> [0,1]:(y'=true) + [0,1]:(y'=false); endmodule"""
    with pytest.raises(InputError, match=r"line 1, .* is empty"):
        exactbwr.load_model(write("m.prism", text))


@pytest.mark.parametrize(
    ("branches", "cause"),
    [
        ("[pow(0.5,0.5),1]:(s'=1) + [0,1]:(s'=2)", "both intervals and irrational"),
        ("[0,pow(0.5+s,0.5)]:(s'=1) + [0,1]:(s'=2)", "both intervals and irrational"),
        ("[0,1]:(s'=1) + [0,1]:(s'=2); [] s=1 -> pow(0.5,0.5):(s'=2) + 1-pow(0.5,0.5):(s'=3)", "both intervals and"),
        ("[pow(0.5,0.5),0.5]:(s'=1) + [0,1]:(s'=2)", r"\(s=0\): an interval begins below 0 or is reversed"),
    ],
)
def test_irrational_probabilities_do_not_go_with_intervals(write, branches, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(write("m.prism", program(f"[] s=0 -> {branches};")))
