"""Exact arithmetic on irrational numbers, against mpmath."""

import math
import random
from fractions import Fraction

import mpmath
import pytest

from exactbwr.language.expressions import applied, evaluate
from exactbwr.language.factory import Factory
from exactbwr.language.reals.functions import FUNCTIONS, PI
from exactbwr.language.reals.irrational import Irrational
from exactbwr.language.reals.rounding import around, rounded
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.properties import parse_property
from exactbwr.language.undefined import TooLarge, Undecided, Undefined
from exactbwr.model.rounded import GUARD_BITS

ORACLE = mpmath.mp.clone()
ORACLE.prec = 3000
BINARY = {
    "+": ORACLE.fadd,
    "*": ORACLE.fmul,
    "/": ORACLE.fdiv,
    "pow": ORACLE.power,
    "log": ORACLE.log,
    "min": min,
}


def in_oracle(number):
    return ORACLE.mpf(number.numerator) / number.denominator


def value_of(text):
    return evaluate(Scope(Factory()).resolve(parse_property(text.replace("π", "func(acos,-1)")).tree), ())


def random_number(rng, depth):
    """Our number, and the oracle's."""
    if not depth:
        number = Fraction(rng.randint(-3, 9), rng.randint(1, 4))
        return (number * PI, in_oracle(number) * ORACLE.pi) if rng.random() < 0.15 else (number, in_oracle(number))
    op = rng.choice([*BINARY, "+", "*", "pow", rng.choice(list(FUNCTIONS)), rng.choice(list(FUNCTIONS))])
    operands = [random_number(rng, rng.randrange(depth)) for _ in range(1 + (op in BINARY))]
    ours, theirs = zip(*operands, strict=True)
    if max(map(abs, theirs)) > 50:
        return operands[0]
    number = applied(op, list(ours))
    if not isinstance(ours[-1], Irrational):  # so that the oracle does not miss the edge of a domain
        theirs = (*theirs[:-1], in_oracle(ours[-1]))
    if not isinstance(ours[0], Irrational):
        theirs = (in_oracle(ours[0]), *theirs[1:])
    return number, (BINARY.get(op) or getattr(ORACLE, op))(*theirs)


def test_random_expressions_agree_with_the_oracle():
    rng, irrational_count = random.Random(1), 0
    for _ in range(1200):
        try:
            number, truth = random_number(rng, 4)
        except Undecided:
            raise
        except Undefined:
            continue
        if isinstance(number, Irrational):
            irrational_count += 1
            low, high = around(number, 200)
            assert in_oracle(low) < truth < in_oracle(high)
            assert math.floor(number) == ORACLE.floor(truth)
            with ORACLE.workprec(64 + GUARD_BITS):
                nearest = +truth
            assert in_oracle(rounded(number, 64)) == nearest
        else:
            assert abs(in_oracle(number) - truth) <= (1 + abs(truth)) / 2**1000
    assert irrational_count > 300


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("pow(2,0.5)*pow(2,0.5)", 2),
        ("pow(2,0.5)*pow(3,0.5)/pow(6,0.5)", 1),
        ("pow(8,0.5)-2*pow(2,0.5)", 0),
        ("pow(pow(0.1,1.5),2)", Fraction(1, 1000)),
        ("pow(pow(5,1/3),1.5)*pow(5,0.5)", 5),
        ("pow(pow(1+pow(2,0.5),0.5),2)-pow(2,0.5)", 1),
        ("1/(1+pow(2,0.5))-pow(2,0.5)", -1),
        ("pow(3,0.1)/(pow(3,0.1)+log(5,2))+log(5,2)/(pow(3,0.1)+log(5,2))", 1),
        ("log(12,2)-log(3,2)", 2),
        ("pow(1e-21,0.5)*pow(10,0.5)", Fraction(1, 10**10)),
        ("log(3e30,10)-log(3,10)", 30),
        ("pow(1009*1013*1e40,0.5)/pow(1009,0.5)/pow(1013,0.5)", 10**20),
        ("log(3,2)*log(2,3)", 1),
        ("pow(2,log(7,2))", 7),
        ("log(pow(2,pow(3,0.5)),2)/pow(3,0.5)", 1),
        ("func(exp,0.3)*func(exp,-0.3)", 1),
        ("log(func(exp,2.5),func(exp,1))", Fraction(5, 2)),
        ("func(sin,π)", 0),
        ("func(cos,2*π/3)", Fraction(-1, 2)),
        ("func(tan,π/4)", 1),
        ("func(cos,π/5)+func(cos,4*π/5)", 0),
        ("func(atan,1)/π", Fraction(1, 4)),
        ("pow(func(cosh,2),2)-pow(func(sinh,2),2)", 1),
        ("floor(100*pow(2,0.5))", 141),
        ("ceil(log(π,pow(2,0.5)))", 4),
        ("round(-π)", -3),
        ("pow(2,0.5)>1.41421356237309504880168872420969807856967187537694", True),
        ("pow(0,π)", 0),
    ],
)
def test_what_is_rational_is_exact(text, value):
    found = value_of(text)
    assert not isinstance(found, Irrational)
    assert found == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pow(-2,0.5)", "negative number"),
        ("pow(1-pow(2,0.5),π)", "negative number"),
        ("log(1-pow(2,0.5),2)", r"log\(about -0.414"),
        ("1/(pow(8,0.5)-2*pow(2,0.5))", "division by zero"),
        ("func(tan,π/2)", "division by zero"),
        ("func(asin,pow(2,0.5))", "outside"),
        ("func(acosh,0.5)", "below 1"),
        ("func(atanh,2)", "not positive"),
        ("func(acot,-1)", "two conventions"),
        ("pow(1+pow(2,0.5),1000000000)", "digits"),
        ("pow(func(sin,1),2)+pow(func(cos,1),2)=1", "16,384 bits"),
        ("floor(pow(3+2*pow(2,0.5),0.5)-pow(2,0.5))", "16,384 bits"),
    ],
)
def test_what_has_no_value_or_stays_open_is_refused(text, cause):
    with pytest.raises(Undefined, match=cause):
        value_of(text)


def test_a_number_too_small_to_write_out_is_not_rounded():
    with pytest.raises(TooLarge):
        rounded(value_of("func(exp,-1e9)"), 128)


def test_a_long_sum_is_still_enclosed():
    total = sum(FUNCTIONS["exp"](Fraction(-k, 7)) for k in range(200))
    low, high = around(total, 100)
    assert in_oracle(low) < ORACLE.fsum(ORACLE.exp(ORACLE.mpf(-k) / 7) for k in range(200)) < in_oracle(high)
