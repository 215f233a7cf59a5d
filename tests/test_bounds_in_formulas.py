"""Bounds pass through every expression, and a verdict needs no more than the bounds that decide it."""

import math
import random
from fractions import Fraction
from unittest.mock import patch

import pytest

import exactbwr
from exactbwr import InputError
from exactbwr.formats.certificates.writing import to_document
from exactbwr.language import intervals
from exactbwr.solver import solving
from exactbwr.solver.tuning import TUNING

RING = """dtmc module m x : [0..99];
[] true -> 0.37 : (x'=mod(x+1,100)) + 0.41 : (x'=mod(3*x+2,100)) + 0.22 : (x'=mod(x*x,100)); endmodule
rewards true : x; endrewards"""
SHARE, CHANCE, COST = "S=? [x<30]", "P=? [x!=7 U x=50]", "R=? [F x=50]"


@pytest.fixture
def model(write):
    with patch.object(TUNING, "long_moves", 0):
        yield exactbwr.load_model(write("m.prism", RING))


def never_exactly():
    solve = solving._solved

    def with_bounds(game, precision):
        assert precision is not None, "it went exact"
        return solve(game, precision)

    return patch.object(solving, "_solved", with_bounds)


def formula(rng, depth):
    if not depth:
        return rng.choice(
            [SHARE, CHANCE, COST, "x", "1/3", "-2", f"filter(avg, {CHANCE})", f"filter(sum, {COST}, x<9)"]
        )
    a, b = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} / {b})", f"min({a}, {b})", f"max({a}, {b})"]
    return rng.choice([*forms, f"pow({a} - 1/2, 2)", f"floor(10 * {a})", f"({a} > {b} ? {b} : 7)", f"(-{a})"])


def test_the_bounds_hold_the_exact_result_and_are_as_narrow_as_asked(model):
    rng, bounded = random.Random(0), 0
    for _ in range(60):
        prop, relative = f"filter(max, {formula(rng, 2)}, x<4)", rng.random() < 0.5
        try:
            exact = model.ask(prop).result
        except InputError:
            with pytest.raises(InputError, match="division by zero"):
                model.ask(prop, precision="1e-6")
            continue
        found = model.ask(prop, precision="1e-6", relative=relative)
        low, high = found.bounds
        assert low <= exact <= high
        assert high - low <= (abs(exact) if relative else 1) * Fraction(1, 10**6)
        assert model.check(to_document(found.certificate), prop)
        bounded += low < high
    assert bounded > 20


@pytest.mark.parametrize(
    "prop",
    [
        f"{SHARE} / {CHANCE} > 0.1",
        f"P=? [F {CHANCE} + x/100 > 1] > 1/2",
        f"filter(count, {COST} * 2 != 1000)",
        f"filter(exists, filter(argmax, {COST}) & x>0)",
    ],
)
def test_bounds_decide_a_truth_value(model, prop):
    with patch.object(TUNING, "long_moves", math.inf):
        exact = model.ask(prop).result
    with never_exactly():
        found = model.ask(prop)
    assert found.result == exact
    assert model.check(to_document(found.certificate), prop)


def test_parts_that_are_too_wide_prove_nothing(model):
    wide = to_document(model.ask(f"1 - {SHARE}", precision="1e-3").certificate)["parts"]
    prop = f"1 - {SHARE} > {1 - model.ask(SHARE).result}"
    assert "too wide" in model.check(to_document(model.ask(prop).certificate) | {"parts": wide}, prop).reason


@pytest.mark.parametrize("prop", [SHARE, f"1 - {SHARE}"])
@pytest.mark.parametrize("epsilon", [0, Fraction(1, 10**9), Fraction(1, 10**15)])
def test_a_fine_verdict_needs_no_exact_numbers(model, prop, epsilon):
    exact = model.ask(prop).result
    with never_exactly():
        assert model.verify(prop, float(exact), epsilon=epsilon, relative=True).holds is bool(epsilon)
        assert not model.verify(prop, exact * (1 + (2 * epsilon or 1)), epsilon=epsilon, relative=True)


def test_solve_shows_bounds_before_it_works_on_long_numbers(cli, write):
    question = ("solve", write("m.prism", RING), "--prop", SHARE, "--json")
    assert cli(*question).err == ""
    with patch.object(TUNING, "dear_digits", 0), patch.object(TUNING, "long_digits", 0):
        run = cli(*question)
    exact, (notice, preview) = Fraction(run.json["result"]), run.err.splitlines()
    assert "--precision" in notice
    assert int(notice.split("up to ")[1].split()[0]) >= len(str(exact.denominator)) - 2
    low, high = (Fraction(word.rstrip(".")) for word in preview.split()[-3::2])
    assert low <= exact <= high


@pytest.mark.parametrize(
    ("op", "operands", "least", "most"),
    [
        ("log", [(Fraction(1, 100), Fraction(1, 10)), (10, 10)], -2, -1),
        ("log", [(8, 8), (2, 8)], 1, 3),
        ("pow", [(4, 9), (Fraction(-1, 2), Fraction(-1, 2))], Fraction(1, 3), Fraction(1, 2)),
        ("pow", [(Fraction(1, 4), 4), (Fraction(1, 2), 1)], Fraction(1, 4), 4),
    ],
)
def test_bounds_pass_through_logarithms_and_roots(op, operands, least, most):
    low, high = intervals._operation(op, operands)
    assert least - Fraction(1, 10**15) < low <= least
    assert most <= high < most + Fraction(1, 10**15)


@pytest.mark.parametrize(("op", "operands"), [("log", [(0, 1), (2, 2)]), ("log", [(2, 2), (Fraction(1, 2), 2)])])
def test_a_logarithm_that_may_have_no_value_needs_narrower_bounds(op, operands):
    with pytest.raises(intervals.TooWide):
        intervals._operation(op, operands)
