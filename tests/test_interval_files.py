"""Intervals in explicit files: reading and writing them."""

import json
import struct
from fractions import Fraction

import pytest
from interval_models import CHAIN, DRN, LAB, PROGRAM, TRA, WINNING
from test_model_files import packed

import exactbwr
from exactbwr import Game, InputError, UnsupportedError


def chances(path):
    model = exactbwr.load_model(path)
    return {directions: str(model.ask(f'P{directions}=? [F "won"]').result) for directions in WINNING}


def umb(kind):
    ends = [Fraction(tenths, 10) for tenths in (3, 6, 4, 9, 1, 2, 8, 9, 10, 10, 10, 10)]
    if kind == "double":
        numbers = struct.pack("<12d", *ends)
    else:
        numbers = b"".join(struct.pack("<2q", *end.as_integer_ratio()) for end in ends)
    counts = {"players": 1, "states": 3, "initial-states": 1, "choices": 4, "branches": 6}
    counts |= {"choice-actions": 0, "branch-actions": 0, "observations": 0}
    system = {f"#{name}": count for name, count in counts.items()}
    system |= {
        "time": "discrete",
        "branch-probability-type": {"type": f"{kind}-interval", "size": len(numbers) * 8 // 6},
    }
    label = {"alias": "won", "applies-to": ["states"], "type": {"type": "bool", "size": 1}}
    index = {"format-version": 1, "format-revision": 0, "transition-system": system}
    members = {
        "index.json": json.dumps(index | {"annotations": {"aps": {"won": label}}}).encode(),
        "state-to-choices.bin": struct.pack("<4Q", 0, 2, 3, 4),
        "choice-to-branches.bin": struct.pack("<5Q", 0, 2, 4, 5, 6),
        "branch-to-target.bin": struct.pack("<6Q", 1, 2, 1, 2, 1, 2),
        "branch-to-probability.bin": numbers,
        "state-is-initial.bin": struct.pack("<Q", 1),
        "annotations/aps/won/states/values.bin": struct.pack("<Q", 2),
    }
    return packed(members)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.tra", TRA),
        ("m.tra", TRA.partition("\n")[2]),
        ("m.tra", "3 4 6\n0 [0.3,0.6]:1 [0.4,0.7]:2 a\n0 [0.1,0.2]:1 [0.8,0.9]:2 b\n1 1:1\n2 [1,1]:2\n"),
        ("m.drn", DRN),
        ("m.drn", DRN.replace("MDP", "IMDP").replace("@value_type: double-interval\n", "").rstrip()),
        ("m.umb", umb("double")),
        ("m.umb", umb("rational")),
    ],
    ids=["tra", "untitled", "rows", "storms drn", "prisms drn", "doubles", "rationals"],
)
def test_every_format_gives_the_same_chances(write, name, content):
    write("m.lab", LAB)
    assert chances(write(name, content)) == WINNING


@pytest.mark.parametrize("numbers", ["Interval", "RationalInterval"])
def test_stormpys_models_and_their_exports(stormpy, write, tmp_path, numbers):
    program = stormpy.parse_prism_program(str(write("m.prism", PROGRAM)))
    built = stormpy.build_model[getattr(stormpy, numbers)](program, options=stormpy.BuilderOptions(build_full=True))
    stormpy.io.export_to_drn(built, str(tmp_path / "m.drn"))
    prop = 'R{"r"}maxmin=? [S]'
    for game in (exactbwr.from_stormpy(built, prop=prop), exactbwr.load(tmp_path / "m.drn", prop=prop)):
        assert exactbwr.solve(game).result == pytest.approx(3, abs=1e-12)


def test_a_reward_may_be_written_as_an_interval_only_if_it_is_a_point(write):
    model = exactbwr.load_model(write("m.drn", DRN))
    assert model.ask('R{"r"}maxmax=? [S]').result == 6
    with pytest.raises(UnsupportedError, match="a reward is an interval"):
        model.ask('R{"other"}maxmax=? [S]')


def test_an_interval_that_prisms_rounding_reversed(write):
    rows = "0 1 [0.7000000000000001,0.7]\n0 2 [0.2000000000000001,0.2]\n0 3 [0.1000000000000001,0.1]\n"
    write("m.lab", LAB)
    result = exactbwr.load_model(write("m.tra", f"4 3\n{rows}")).ask('Pmax=? [F "won"]')
    assert result.result == Fraction(7, 10)
    assert "3 interval(s) were reversed by rounding" in result.notes[0]


@pytest.mark.parametrize(
    ("interval", "cause"),
    [
        ("[0.6,0.3]", "position '0', choice 0: .* is reversed"),
        ("[2e-13,1e-13]", "position '0', choice 0: .* is reversed"),
        ("[-0.3,0.6]", "position '0', choice 0: .* below 0"),
        ("[0.7,0.8]", "position '0', choice 0: .* is empty"),
        ("[0.3,x]", "line 3: 'x' is not a finite number"),
        ("[0.3,0.4,0.6]", "line 3"),
        ("[0.3,0.6", "line 3"),
    ],
)
def test_wrong_intervals(write, interval, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(write("m.tra", TRA.replace("[0.3,0.6]", interval)))


@pytest.mark.parametrize("ending", ["tra", "drn"])
@pytest.mark.parametrize(
    ("text", "prop"),
    [
        (PROGRAM, 'Pmaxmin=? [F "won"]'),
        (PROGRAM, 'Pminmax=? [G !"won"]'),
        (PROGRAM, "Rminmax=? [S]"),
        (PROGRAM, "Rmaxmax=? [C<=4]"),
        (CHAIN, "Rmin=? [Cdiscount=0.5]"),
    ],
    ids=lambda text: text[:10],
)
def test_what_is_written_is_read_back(write, tmp_path, text, prop, ending):
    game, path = exactbwr.load(write("m.prism", text), prop=prop), tmp_path / f"out.{ending}"
    back = exactbwr.load(path, prop=exactbwr.save(game, path))
    assert (back.digest, back.objective) == (game.digest, game.objective)


def test_storm_reads_what_is_written(stormpy, write, tmp_path):
    game, path = exactbwr.load(write("m.prism", PROGRAM), prop="Rmaxmin=? [S]"), tmp_path / "out.drn"
    prop = exactbwr.save(game, path)
    built = stormpy.build_model_from_drn[stormpy.RationalInterval](str(path))
    assert exactbwr.from_stormpy(built, prop=prop).digest == game.digest


@pytest.mark.parametrize("ending", ["tra", "drn"])
@pytest.mark.parametrize(("reward", "norm", "cause"), [(0, "l1", "L1 ball"), (1, "max", "depends on nature")])
def test_what_an_export_cannot_hold_is_refused(tmp_path, ending, reward, norm, cause):
    game = Game.of(random={"a": [("a", reward, "1/2"), ("b", 0, "1/2")], "b": ["a"]}).uncertain("1/4", norm)
    with pytest.raises(UnsupportedError, match=cause):
        exactbwr.save(game, tmp_path / f"out.{ending}")


@pytest.mark.parametrize("word", ["[0.2,0.6]5", "[1,2]/5", "0.[1,2]"])
def test_no_number_runs_into_an_interval(write, word):
    with pytest.raises(InputError):
        exactbwr.load_model(write("m.tra", f"2 3\n0 0 [0,1]\n0 1 {word}\n1 1 1\n"))


def test_an_interval_reward_is_not_taken_for_two_structures(write):
    header = "@type: DTMC\n@value_type: double-interval\n@reward_models\ncost \n@nr_states\n1\n@model\n"
    with pytest.raises(InputError, match="an interval is refused"):
        exactbwr.load_model(write("m.drn", header + "state 0 [1, 2] init\n\taction 0\n\t\t0 : [1, 1]\n"))
