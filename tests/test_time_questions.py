"""Questions with a bound on the time, wherever other questions work."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from conftest import ROOT
from flint import ctx
from scipy.integrate import quad
from timed_games import ball, drawn_game, generator

import exactbwr
from exactbwr import InputError, LimitError
from exactbwr.formats.certificates.writing import to_document
from exactbwr.model.labelled import Kind, LabelledModel
from exactbwr.questions.transient import transient
from exactbwr.solver import transients

CASES = ROOT / "tests/cases/commands"
BULB, QUEUES, PUMPS = CASES / "bulb.sm", CASES / "two_queues.ma", ROOT / "examples/pumps.sm"
e = math.exp

NUMBERS = [
    (BULB, "P=? [F<=1 st=1]", 0.75 * (1 - e(-4))),
    (BULB, "P=? [F<1 st=1]", 0.75 * (1 - e(-4))),
    (BULB, "P=? [F=1 st=0]", e(-4)),
    (BULB, "P=? [F>=1 st=0]", e(-4)),
    (BULB, "P=? [st=0 U>1 st=2]", e(-4) / 4),
    (BULB, "P=? [G[1,2] st!=0]", 1 - e(-4)),
    (BULB, "P=? [G>=20 st!=2]", 0.75),
    (BULB, "P=? [st=0 W<=1 st=1]", 1 - (1 - e(-4)) / 4),
    (BULB, "P=? [st=1 R<=1 st!=2]", 1 - (1 - e(-4)) / 4),
    (BULB, "P=? [G[10,100] st=0]", e(-400)),
    (BULB, "R=? [I=0.5]", e(-2)),
    (BULB, "1 - P=? [F<=10 st>0]", e(-40)),
    (BULB, "R=? [C<=1] / P=? [F<=1 st=2]", 1),
    (BULB, "filter(avg, P=? [F<=1 st=1])", (0.75 * (1 - e(-4)) + 1) / 3),
    (BULB, "P=? [F<=1 P>0.9 [G<=5 st=2]]", (1 - e(-4)) / 4),
    (QUEUES, 'Pmax=? [F<=1 "served"]', 1 - 6 * e(-5)),
    (QUEUES, 'Pmax=? [G<=1 !"served"]', e(-2)),
    (QUEUES, "Pmax=? [F[0.5,1] st=1]", e(-1)),
]


@pytest.mark.parametrize(("path", "prop", "truth"), NUMBERS, ids=[row[1] for row in NUMBERS])
def test_a_number_with_its_certificate_and_verdicts(path, prop, truth):
    model = exactbwr.load_model(path)
    for found in model.ask(prop), exactbwr.load_model(path, build=False).ask(prop, brief=True):
        low, high = found.bounds
        assert float(low) * (1 - 1e-13) <= truth <= float(high) * (1 + 1e-13)
        assert high - low <= low / 10**6
        with patch("exactbwr.questions.oracles.solve_to", side_effect=AssertionError("check solved")):
            assert model.check(json.loads(json.dumps(to_document(found.certificate))), prop)
    for claimed, holds in (truth, True), (truth * 1.001, False):
        verdict = model.verify(prop, claimed, epsilon="1e-8", relative=True)
        assert (verdict.holds, model.check(verdict.certificate, prop).claim["holds"]) == (holds, holds)


@pytest.mark.parametrize(
    ("path", "prop", "result"),
    [
        (BULB, "P=? [F>0 st=1]", Fraction(3, 4)),
        (BULB, "P=? [F<=0 st=0]", 1),
        (BULB, "R=? [C<=0]", 0),
        (BULB, "R=? [I=0]", 1),
        (BULB, "P=? [G<=5 st<3]", 1),
        (BULB, "P=? [st=0 U[1,2] false]", 0),
        (BULB, "P>0 [G<=1e9 st=0]", True),
        (BULB, "P>=1 [F<=1e9 st>0]", False),
        (BULB, "filter(count, P<=0 [G<=1e9 st!=1])", 1),
        (QUEUES, "P>=1 [F<=1 st>0]", True),
        (QUEUES, "P>0 [F<=1 st=3]", False),
        (BULB, "P<1 [F<=10 st>0]", True),
        (BULB, "P>=0.75 [F<=10 st=1]", False),
        (BULB, "filter(count, P>0 [F<=1 st=1])", 2),
        (QUEUES, "Pmin=? [F<=1 st>0]", 1),
        (QUEUES, "P>=1 [G<=1 st<5]", True),
        (QUEUES, "Pmin=? [F<=1 st=1]", 0),
        (QUEUES, "Pmax=? [F<=0 st=1]", 1),
    ],
)
def test_what_needs_no_irrational_number_is_exact(path, prop, result):
    assert exactbwr.load_model(path).ask(prop).result == result


@pytest.mark.parametrize(
    ("path", "prop", "cause"),
    [
        (BULB, "P=? [F<=-1 st=1]", "negative"),
        (BULB, "P=? [F[2,1] st=1]", "leaves none"),
        (BULB, "P=? [F<0 st=1]", "leaves none"),
        (BULB, "P=? [st=1 U>0 st=0]", ">0 as >=0"),
        (BULB, "P=? [F<=st st=1]", "bound on the time"),
        (BULB, "R=? [C[1,2]]", "C<=t or I=t"),
    ],
)
def test_refusals(path, prop, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(path).ask(prop)


def test_a_play_without_time_matters_only_before_the_target(write):
    text = "ma module m x:[0..2]; <> x<2 -> 1:(x'=x+1); [] x=2 -> true; endmodule"
    model = exactbwr.load_model(write("m.ma", text))
    result = model.ask(prop := "Pmax=? [F<=1 x=1]")
    assert float(result.bounds[0]) == pytest.approx(1 - e(-1))
    assert "without time passing" in result.notes[-1]
    assert model.check(result.certificate, prop).valid
    with pytest.raises(InputError, match="without time passing"):
        model.ask("Pmax=? [F[1,2] x=1]")
    assert model.ask("Pmax=? [x=0 U[1,2] x=0]").bounds[0] == pytest.approx(e(-1))


def test_a_horizon_that_settles_late_needs_no_further_steps(write):
    text = "dtmc module m x:[0..150]; [] x<149 -> 0.999:(x'=x+1) + 0.001:(x'=150); endmodule"
    result = exactbwr.load_model(write("m.pm", text)).ask("P=? [F<=2000000000 x=149]", precision="1e-3", brief=True)
    assert result.bounds[0] <= Fraction(999, 1000) ** 149 <= result.bounds[1]


def test_a_minute_interval_gets_its_digits_from_several_starts(write):
    text = "ctmc module m s:[0..2]; [] s=0 -> 1:(s'=1); [] s=1 -> 3e-21:(s'=2); endmodule init true endinit"
    result = exactbwr.load_model(write("m.sm", text)).ask("P=? [F[3e-21,6e-21] s=2]", brief=True)
    assert float(result.bounds[0]) == pytest.approx(3e-21 * 6e-21**2 / 2, rel=1e-5, abs=0)


def test_an_automaton_sums_no_rewards_until_a_time(write):
    model = exactbwr.load_model(write("paid.ma", QUEUES.read_text() + "rewards st=1: 1; endrewards"))
    with pytest.raises(exactbwr.UnsupportedError, match="no choice is instant"):
        model.ask("Rmax=? [C<=1]")


@pytest.mark.parametrize(
    ("text", "prop", "truth"),
    [
        ("ctmc module m x:bool; [] true -> 1e-70:(x'=!x); endmodule rewards !x: 1; endrewards", "R=? [C<=1]", 1),
        (
            "ma module m x:[0..2]; [] x=0 -> 1e-70:(x'=1) + 1/2:true + (1/2-1e-70):(x'=2);"
            "<> x=1 -> 1:(x'=2); endmodule",
            "Pmax=? [F[1,1] x=1]",
            2e-70 * e(-1),
        ),
    ],
)
def test_integers_take_over_where_doubles_cannot_hold_the_numbers(write, text, prop, truth):
    low, high = exactbwr.load_model(write("m.prism", text)).ask(prop, brief=True).bounds
    assert (float(low), float(high)) == pytest.approx((truth, truth), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "settings",
    [
        {"rate": "1e5000", "squarings": 0},
        {"rate": "10000", "squarings": 0, "cutoff": 50, "places": 10**6},
        {"cutoff": 10**6, "places": 10**6},
        {"pieces": 10**400},
    ],
)
def test_a_proof_that_asks_for_too_much_work_is_refused_at_once(settings):
    game = exactbwr.load(PUMPS, prop='P=? [F<=8760 "down"]')
    certificate = to_document(exactbwr.solve(game).certificate)
    certificate["proofs"]["value"][0] |= settings
    with pytest.raises(LimitError, match="too m"):
        exactbwr.check(game, certificate)


def test_a_drawing_shows_rounded_values():
    assert "value ~0.135335" in exactbwr.draw(exactbwr.load(BULB, prop="R=? [I=0.5]")).source


def test_a_tie_gets_no_verdict(cli):
    status, _, error = cli("verify", BULB, "--prop", "P=? [F<=1 st=1] / P=? [F<=1 st=2]", "--value", 3)
    assert (status, "only by bounds" in error) == (3, True)


def test_a_doubles_last_digit_is_refuted_without_a_tolerance():
    assert exactbwr.load_model(BULB).verify("R=? [I=0.5]", e(-2)).holds is False


def birth_and_death(size, fast="1e4"):
    return f"""ctmc module m x:[0..{size}]; b:bool;
        [] x<{size} -> 1e-3:(x'=x+1); [] x>0 -> 1e-9:(x'=x-1); [] true -> {fast}:(b'=!b); endmodule"""


def test_a_stiff_chain_takes_no_step_for_each_event(write):
    reports, model = [], exactbwr.load_model(write("stiff.sm", birth_and_death(40)))
    with exactbwr.on_progress(reports.append):
        low, high = model.ask("P=? [F=8760 x=0 & b]", brief=True).bounds
        (distribution,) = model.transient([8760])
    assert len(reports) < 500
    assert float(low) == pytest.approx(e(-8.76) / 2, rel=1e-4)
    assert max(low, distribution.lower["(x=0,b=true)"]) <= min(high, distribution.upper["(x=0,b=true)"])


def test_too_much_work_is_refused_at_once_with_advice(write):
    model = exactbwr.load_model(write("stiff.sm", birth_and_death(5000, fast="1e8")))
    with pytest.raises(LimitError, match="shorter time or slower rates"):
        model.ask("P=? [F=8760 x=0 & b]", brief=True)
    with pytest.raises(LimitError, match="shorter time"):
        model.transient([8760])


def test_several_times_share_one_pass(write):
    model, times = exactbwr.load_model(write("slow.sm", birth_and_death(500, fast=1))), [300, 900, 600]
    transients.recent_traces.clear()
    shared = [model.ask(f"P=? [F<={time} x=2]", brief=True) for time in times]
    assert len(transients.recent_traces) == 1
    for time, found in zip(times, shared, strict=True):
        assert model.check(found.certificate, f"P=? [F<={time} x=2]")  # this makes the pass anew


def test_a_player_who_must_watch_the_clock(write):
    """The choice comes after a delay. With little time left the slow queue is better, and else the two fast ones."""
    text = QUEUES.read_text().replace("[0..4] init 0", "[0..5] init 5")
    model = exactbwr.load_model(write("late.ma", text.replace("endmodule", "<> st=5 -> 1:(st'=0); endmodule")))
    found = model.ask('Pmax=? [F<=1 "served"]')
    truth, _ = quad(lambda t: e(t - 1) * max(1 - e(-2 * t), 1 - (1 + 5 * t) * e(-5 * t)), 0, 1, epsabs=1e-11)
    assert found.bounds[0] <= truth <= found.bounds[1] <= found.bounds[0] * (1 + 1e-6)
    assert found.solution.proofs[0].pieces > 1
    with pytest.raises(InputError, match="time that is left"):
        found.solution.schedule  # noqa: B018


@pytest.mark.parametrize("seed", range(30))
def test_the_distribution_is_a_row_of_the_matrix_exponential(seed):
    document, times = drawn_game(seed), [Fraction(7, 3), 0, 8760 if seed % 2 else 20, Fraction(1, 1000)]
    game = exactbwr.from_json(document)
    chain = LabelledModel(
        Kind.CTMC,
        game.arena,
        game.naming,
        game.origin,
        np.array([0]),
        np.array([]),
        read_durations=lambda: game.objective.durations,
    )
    for found in transient(chain, times, None, "1e-9"):
        with ctx.workprec(1000):
            row = (generator(document, ()) * ball(found.time)).exp().tolist()[0]
            for low, high, truth in zip(found.lower.values(), found.upper.values(), row, strict=False):
                assert not ball(low) > truth
                assert not truth > ball(high)
                assert high - low <= max(low, Fraction(1, 10**60)) / 10**9


@pytest.mark.parametrize(
    ("path", "times", "cause"), [(QUEUES, [1], "only a CTMC"), (BULB, [-1], "negative"), (BULB, 5, "list")]
)
def test_a_distribution_is_refused(path, times, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(path).transient(times)


def jani(kind, values):
    edge = {"location": "l", "guard": {"exp": {"op": "¬", "exp": "done"}}}
    edge |= {"destinations": [{"location": "l", "assignments": [{"ref": "done", "value": True}]}]}
    edge |= {"rate": {"exp": 2}} if kind == "ctmc" else {}
    automaton = {"name": "a", "locations": [{"name": "l"}], "initial-locations": ["l"], "edges": [edge]}
    expression = {"op": "filter", "fun": "values", "states": {"op": "initial"}, "values": values}
    return {
        "jani-version": 1,
        "name": "m",
        "type": kind,
        "variables": [{"name": "done", "type": "bool", "initial-value": False}],
        "automata": [automaton],
        "system": {"elements": [{"automaton": "a"}]},
        "properties": [{"name": "p", "expression": expression}],
    }


def eventually(key, bounds):
    return {"op": "Pmax", "exp": {"op": "F", "exp": {"op": "¬", "exp": "done"}, key: bounds}}


WAITING = {"op": "ite", "if": "done", "then": 0, "else": 1}


@pytest.mark.parametrize(
    ("values", "truth"),
    [
        (eventually("time-bounds", {"lower": 0.5, "upper": 1}), e(-1)),
        ({"op": "Emax", "exp": WAITING, "time-instant": 1}, e(-2)),
        ({"op": "Emax", "exp": WAITING, "time-instant": 1, "accumulate": ["time"]}, (1 - e(-2)) / 2),
    ],
)
def test_janis_bounds_mean_the_same(write, values, truth):
    assert float(exactbwr.load_model(write("m.jani", jani("ctmc", values))).ask("p").bounds[0]) == pytest.approx(truth)


@pytest.mark.parametrize(
    ("kind", "key", "bounds", "cause"),
    [
        ("ctmc", "step-bounds", {"upper": 1}, "steps in continuous time"),
        ("dtmc", "time-bounds", {"upper": 1}, "no time passes"),
        ("ctmc", "time-bounds", {"upper": 1, "uper-exclusive": True}, "uper-exclusive"),
    ],
)
def test_janis_steps_are_never_taken_for_time(write, kind, key, bounds, cause):
    with pytest.raises(InputError, match=cause):
        exactbwr.load_model(write("m.jani", jani(kind, eventually(key, bounds)))).ask("p")


def test_an_audit_and_a_bundle(cli, write):
    props = write("bulb.csl", 'const double T;\n"lit": P=? [G<=T st=0];\n')
    table = write("results.csv", f"property,T,value\nlit,1,{e(-4)}\nlit,2,{e(-8) * 1.001}\n")
    assert [row["holds"] for row in cli("audit", BULB, table, "--props", props, "--json").json["results"]] == [
        True,
        False,
    ]
    assert cli("bundle", BULB, "--props", props, "--const", "T=1", "paper").status == 0
    files = [str(props.parent / "paper" / name) for name in ("check.py", "1.1.game.json", "1.1.certificate.json")]
    assert subprocess.run([sys.executable, *files], capture_output=True, check=True).stdout.startswith(b"VALID")


def test_a_positional_strategy_is_judged():
    game = exactbwr.load(QUEUES, prop='Pmax=? [F<=1 "served"]')
    verdicts = [exactbwr.verify(game, {"strategies": {game.start: side}}, epsilon="1e-6") for side in ("left", "right")]
    assert [verdict.holds for verdict in verdicts] == [False, True]
    assert all(exactbwr.check(game, verdict.certificate) for verdict in verdicts)
