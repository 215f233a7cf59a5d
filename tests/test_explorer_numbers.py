"""The explorer on fractions near and past machine integers."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from plain_builds import RIGHT, UP, assert_plain_build, walk

from exactbwr import InputError
from exactbwr.language.building import Build
from exactbwr.language.exploration import (
    arithmetic,
    balls,
    explorer,
    runner,
)
from exactbwr.language.expressions import differs_in_doubles, evaluate
from exactbwr.language.operators import MEANINGS
from exactbwr.language.readers.prism import read_prism

# Near the machine's limit of 2^61, near what 64 bits hold, and past them
CONSTANTS = ["1", "2", "0.1", "1/3", "0.8977376749568338", "2147483647", "3037000500", "1/1518500249", "1e-25"]
CONSTANTS += [str(2**61), str(2**61 + 1), str(2**63), f"{2**61 - 1}/{2**61}", "-5/7"]
FORMS = [
    "({}+{})",
    "({}-{})",
    "({}*{})",
    "({}/(1+pow({},2)))",
    "min({},{})",
    "max({},{},x)",
    "(-{})",
    "(x>y ? {} : {})",
]
FORMS += ["(floor(min(max({},-9),9))/1)", "(ceil(min(max({},-9),9))*0.5)", "(round(min(max({},-9),9))+0.0)"]


def fraction(rng, depth=3):
    if not depth or rng.random() < 0.15:
        return rng.choice(["x", "y", "(x-2)/(y+1)", "pow(0.9,x)", f"({rng.choice(CONSTANTS)})"])
    return rng.choice(FORMS).format(fraction(rng, depth - 1), fraction(rng, depth - 1))


def comparison(rng):
    return f"{fraction(rng)} {rng.choice(['<', '<=', '=', '!=', '>', '>='])} {fraction(rng, 2)}"


def with_fractions(rng):
    kind = rng.choice(["dtmc", "mdp", "ctmc"])

    def command(action, own):
        a, b = (f"(pow({fraction(rng, 2)},2)+{rng.randint(least, 1)})" for least in (0, 1))
        weights = [a, b, a] if kind == "ctmc" else [f"{w}/(2*{a}+{b})" for w in (a, b, a)]
        updates = [f"({own}'=mod({own}+1,5))", f"({own}'=mod(floor(x/2+y*1.5),5))", "true"]
        return f"[{action}] {comparison(rng)} | x=y -> {' + '.join(map(':'.join, zip(weights, updates, strict=True)))};"

    modules = (f"module m{v} {v} : [0..4]; {command('', v)} {command('a', v)} endmodule" for v in "xy")
    items = (f"{action} {comparison(rng)} : {fraction(rng)};" for action in ("", "", "[]", "[a]"))
    return f'{kind} {" ".join(modules)} rewards {"".join(items)} endrewards label "l" = {comparison(rng)};'


@pytest.mark.parametrize("seed", range(30))
def test_fractions_stay_exact(kernels, seed):
    assert_plain_build(with_fractions(random.Random(seed)))


LONG = "(pow(1.1,x+20)/(pow(1.1,x+20)+pow(1.3,y+20)))"  # between 0 and 1
LOST = "((x+1e-30)-x+y*1e-40)"  # positive, but doubles lose the first term, which is the larger
LONG_NUMBERS = {
    "a complement": walk("dtmc", f"[] true -> {LONG} : {UP} + 1-{LONG} : {RIGHT};"),
    "a zero": walk("mdp", f"[] true -> mod(x,2)*{LONG} : {UP} + 1-mod(x,2)*{LONG} : {RIGHT};"),
    "a difference of zero": walk("ctmc", f"[] true -> {LONG}-{LONG} : {UP} + max({LONG}-0.01,0.001) : {RIGHT};"),
    "a guard": walk("mdp", f"[] {LONG}<0.02 -> {RIGHT}; [] {LONG}>0.01 -> {UP};"),
    "a rounded sum": walk("dtmc", f"[] true -> {LONG}*0.999999999999 : {UP} + 1-{LONG} : {RIGHT};"),
    "a floor": walk("mdp", f"[] true -> {RIGHT}; [] true -> (y'=floor(14*{LONG}-7)+7-floor(8*{LONG}));"),
    "a power": walk("mdp", f"[] true -> {RIGHT}; [] pow({LONG}-0.02,x-3)<0.5 -> {UP};"),
    "short rates": walk(
        "ctmc",
        f"[] true -> 0.8977376749568338*(6+6*y)/(x+0.0709443597411654) : {UP};",
        f"[] true -> 0.03131796530200079*(2+2*x) : {RIGHT} + 4 : (x'=max(x-1,0));",
    ),
}
MISLEADING = {
    "a sign": walk("ctmc", f"[] true -> 1 : {RIGHT} + max({LOST}-1e-35,0) : {UP};"),
    "a comparison": walk("mdp", f"[] true -> {RIGHT}; [] {LOST}>1e-35 -> {UP};"),
    "a floor": walk("mdp", f"[] true -> {RIGHT}; [] true -> (y'=floor(x>0 ? {LOST}*2e30+0.5 : 0));"),
    "a short integer": walk("mdp", f"[] true -> {RIGHT}; [] true -> (y'=max(min(x*{2**61}-x*{2**60},6),0));"),
}


def record_attempts(monkeypatch):
    attempts, run = [], explorer._Explorer.run
    monkeypatch.setattr(explorer._Explorer, "run", lambda self: attempts.append(self) or run(self))
    return attempts


@pytest.mark.parametrize("name", LONG_NUMBERS)
def test_signs_of_long_numbers_are_guessed(kernels, monkeypatch, name):
    attempts = record_attempts(monkeypatch)
    assert_plain_build(LONG_NUMBERS[name])
    assert len(attempts) == 1


@pytest.mark.parametrize("name", MISLEADING)
def test_a_wrong_guess_leaves_no_trace(kernels, monkeypatch, name):
    attempts = record_attempts(monkeypatch)
    assert_plain_build(MISLEADING[name])
    assert len(attempts) == 2


def record_questions(monkeypatch):
    """Those for which a kernel stops."""
    asked, answer = [], runner.Runner._enter_answer
    monkeypatch.setattr(runner.Runner, "_enter_answer", lambda self, entry: asked.append(entry) or answer(self, entry))
    return asked


@pytest.mark.parametrize(("count", "guesses"), [(1, True), (2, True), (5, False)])
def test_only_the_places_of_wrong_guesses_are_distrusted(kernels, monkeypatch, count, guesses):
    attempts = record_attempts(monkeypatch)
    misleading = (f"[] {LOST}>{i + 1}e-35 -> {UP};" for i in range(count))
    assert_plain_build(walk("mdp", f"[] true -> {RIGHT};", *misleading))
    assert len(attempts) == min(count, 3) + 1
    assert attempts[-1].runner.machine.may_guess.any() == guesses


@pytest.mark.parametrize(
    "power", ["((x-3.5)/(y+1))^2", "pow((x-3.5)/7,y-3)", "(x-3)^y", "pow(x/2,2*y/2)", "(-1)^(99*x)"]
)
def test_whole_powers_do_not_stop_the_kernel(kernels, monkeypatch, power):
    asked = record_questions(monkeypatch)
    model = walk("mdp", f"[] true -> {RIGHT}; [] true -> {UP}; [] {power}<1 -> true;")
    assert_plain_build(model.replace("[] true : x", f"true : {power}"))
    assert not asked


@pytest.mark.parametrize("power", ["pow(x+0.5,20*y-60)", "pow(-x-2,11*y)", "pow(2,58+x)", "pow(x*x/4,y/2)"])
def test_powers_near_and_past_the_machines_limit(kernels, power):
    model = walk("mdp", f"[] true -> {RIGHT}; [] true -> {UP};")
    assert_plain_build(model.replace("[] true : x", f"true : {power}"))


@pytest.mark.parametrize(
    ("power", "message"),
    [("pow(x/2,-1)", "a division by zero"), ("pow(x+2,0.5)", "not a rational"), ("2^(x-1)", "negative exponent")],
)
def test_a_power_without_a_value_is_refused(kernels, power, message):
    with pytest.raises(InputError, match=message):
        Build(read_prism(walk("mdp", f"[] {power}>1 -> true;"), {}))


@pytest.mark.parametrize(("value", "stops"), [(f"{LONG}*(x-y)", False), (f"{LOST}>1e-35 ? {LONG} : 2", True)])
def test_rewards_and_labels_are_guessed(kernels, monkeypatch, value, stops):
    asked = record_questions(monkeypatch)
    model = walk("mdp", f"[] true -> {RIGHT}; [] true -> {UP};").replace("[] true : x", f"true : ({value})")
    assert_plain_build(f'{model} label "l" = ({value})>0.01;')
    assert bool(asked) == stops


@pytest.mark.parametrize("sign", "+-")
def test_a_sum_that_reads_as_one_is_shown_by_its_miss(sign):
    with pytest.raises(InputError, match=rf"sum to 1 \{sign} 1e-30, not 1"):
        Build(read_prism(walk("dtmc", f"[] true -> 1/3{sign}1/pow(10,30) : {UP} + 2/3 : true;"), {}))


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        (f"1-{LONG}+(x=2 ? 0.1 : 0)", "the probabilities sum to 11/10"),
        (f"(1-{LONG})*(x-2)/(x-2)", "a division by zero"),
        (f"1-{LONG}+(x=2 ? pow(0.1,60000*x/2)*pow(0.1,60000) : 0)", "a number of more than 100,000 digits"),
    ],
)
def test_an_error_behind_a_guess_names_its_state(kernels, weight, message):
    program = read_prism(walk("dtmc", f"[] true -> {LONG} : {UP} + {weight} : {RIGHT};"), {})
    with pytest.raises(InputError, match=rf"in the state \(x=2,\s*y=0\): {message}"):
        Build(program)


def test_a_distribution_is_remembered_by_the_variables_that_it_reads(kernels):
    assert_plain_build("""dtmc module m x : [-3..2]; y : [5..8]; b : bool; z : [0..2];
        [] true -> (x+4)/(y+3) : (x'=min(x+1,2)) & (b'=!b) + 1-(x+4)/(y+3) : (y'=min(y+1,8));
        [] true -> (b ? 0 : 1/y) : (z'=mod(z+1,3)) + (b ? 1 : 1-1/y) : (x'=-3);
        endmodule rewards [] true : z; endrewards""")


def test_a_comparison_is_doubted_just_where_doubles_differ(kernels):
    rng, outcomes = random.Random(0), Counter()
    for _ in range(100):
        a, b, c = (rng.choice(["0.1", "0.3", "0.5", "1/3", "0.25", "0.7"]) for _ in range(3))
        relation = rng.choice(["<", "<=", "=", "!=", ">", ">="])
        guard = rng.choice([f"{a}*x+{b} {relation} {c}*y", f"max({a}*x,y*{b}) {relation} x*{c}", f"floor(x*{a}/{b})=y"])
        walk = "[] x<7 -> (x'=x+1); [] y<7 -> (y'=y+1);"
        program = read_prism(f"mdp module m x : [0..7]; y : [0..7]; [] {guard} -> true; {walk} endmodule", {})
        resolved = program.synchronisations[0].parts[0][0].guard
        differs = any(
            differs_in_doubles(resolved, s, evaluate(resolved, s)) for s in itertools.product(range(8), repeat=2)
        )
        is_doubted = any("doubles decide" in note for note in Build(program).explored.notes)
        assert is_doubted >= differs if "floor" in guard else is_doubted == differs
        outcomes[is_doubted] += 1
    assert min(outcomes[True], outcomes[False]) >= 5


SIXTEEN_DIGITS = "0.3333333333333333*x+pow(0.1428571428571429*y,2)/(x+1)"


@pytest.mark.parametrize(
    "guard",
    [
        f"{SIXTEEN_DIGITS}<1.234",
        f"-min({SIXTEEN_DIGITS},y+0.5)>=-1.234",
        f"{SIXTEEN_DIGITS}!=1.234",
        f"floor({SIXTEEN_DIGITS}+0.017)=y",
        f"ceil({SIXTEEN_DIGITS}+0.017)+round({SIXTEEN_DIGITS}+0.017)=y",
    ],
)
def test_doubles_decide_a_clear_guard_without_a_long_number(kernels, guard):
    text = walk("mdp", f"[] true -> {RIGHT}; [] true -> {UP}; [] {guard} -> true;")
    assert_plain_build(text)
    assert len(Build(read_prism(text, {})).explored.long_numbers.magnitudes) == 1


@pytest.mark.parametrize("relation", ["<", "<=", "=", "!=", ">", ">="])
@pytest.mark.parametrize("left", ["0.3333333333333333*3*x", "(x+1e-30)/7*7", "(1e400*x)/1e400", "(x*1e-400)/1e-400"])
def test_doubles_leave_a_tie_to_exact_numbers(kernels, relation, left):
    guards = [f"{left}{relation}y", f"floor({left}+1e-300){relation}y", f"ceil({left}-1e-300){relation}y"]
    assert_plain_build(walk("mdp", f"[] true -> {RIGHT}; [] true -> {UP};", *(f"[] {g} -> true;" for g in guards)))


def test_a_floor_inside_a_comparison_may_be_large(kernels):
    assert_plain_build(walk("mdp", f"[] floor((x+1)/3*1e15)/1e15<1.5 -> {RIGHT};"))


def test_a_ball_holds_the_exact_number():
    rng, decisions = random.Random(0), Counter()

    def constant():
        value = Fraction(rng.randint(-9, 9), rng.choice([1, 3, 10])) + rng.choice([0, 0, Fraction(1, 10**17)])
        value *= Fraction(2) ** rng.choice([0] * 9 + [-1070, -520, -60, 51, 520, 1020])
        return value, balls.ball_around(value, value)

    def applied(op, left, right):
        exact = MEANINGS[op](left[0]) if op == "floor" else MEANINGS[op](left[0], right[0])
        midpoint, radius = balls.estimated(arithmetic.OPERATORS.index(op), *left[1], *right[1])
        if radius < math.inf:
            assert abs(exact - Fraction(midpoint)) <= radius
        return exact, (midpoint, radius)

    def drawn(depth):
        if not depth:
            return constant()
        left, right = drawn(depth - 1), drawn(rng.randrange(depth))
        return applied(rng.choice(["+", "+", "*", "min", "max"] + ["/"] * bool(right[0])), left, right)

    for _ in range(4000):
        left = drawn(3)
        right = rng.choice([drawn(2), (left[0], balls.ball_around(left[0], left[0]))])
        _, (_, radius) = applied(rng.choice(["<", "<=", "=", "floor"]), left, right)
        decisions[radius] += 1
    assert decisions.keys() == {0, math.inf}
    assert min(decisions.values()) > 1000
