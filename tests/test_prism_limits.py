"""Long numbers and deep expressions in the PRISM language."""

from fractions import Fraction

import pytest

import exactbwr
from exactbwr import InputError
from exactbwr.core import limits


def tower(kind, first, step, height=40):
    """Definitions of c0 to c40, each from the one before it."""
    steps = (f"{kind} c{level + 1} = {step.replace('c', f'c{level}')};" for level in range(height))
    return f"{kind} c0 = {first};" + "".join(steps) + f"formula top = c{height};"


TOO_LARGE = {
    "integers": tower("const int", 3, "c*c"),
    "fractions": tower("const double", "2/3", "c*c"),
    "sums": tower("const double", "2/3", "c+1/c"),
    "quotients": tower("const double", "2/3", "c/(1/c)"),
    "powers": tower("const int", 2, "pow(2,c)"),
    "formulas": tower("formula", 3, "c*c"),
    "a variable": tower("formula", "x*pow(2,60)", "c*c", 17),
    "one power": "formula top = pow(x, pow(10, 5000));",
    "a long product": "const c = pow(10, 90000); formula top = x" + "*c" * 5000 + ";",
    "a literal": f"formula top = 0.{'3' * 200_000};",
    "a logarithm": "formula top = floor(log(x, 1+1e-400));",
}


@pytest.mark.parametrize("definitions", TOO_LARGE.values(), ids=TOO_LARGE)
@pytest.mark.parametrize("guard", ["top>1", "true"])
def test_a_number_past_the_limit_is_refused(write, definitions, guard):
    text = f"dtmc {definitions} module m x : [0..9] init 3; [] {guard} -> true; endmodule"
    with pytest.raises(InputError, match="more than 100,000 digits"):
        exactbwr.load_model(write("m.prism", text)).ask("P=? [F top>1]")


@pytest.mark.parametrize("value", [10**5000, Fraction(10**5000), "pow(10,5000)", "1" + "0" * 5000], ids=range(4))
def test_a_long_constant_can_be_given(write, value):
    path = write("m.prism", "dtmc const int n; module m x : bool; [] !x -> 1/n:(x'=true) + 1-1/n:true; endmodule")
    assert exactbwr.load_model(path, constants={"n": value}).ask("T=? [F x]").result == 10**5000


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        ("x : [0..n];", "passes 2\\^60"),
        ("x : [0..1] init n;", "starts at a very long integer"),
        ("x : [0..1]; [] true -> (x'=n);", "past the limit"),
        ("x : [0..1]; [] true -> n:true;", "sum to 1000000000"),
        ("x : [0..1]; [] pow(2,-n)>0 -> true;", "negative exponent -100000000"),
        ("x : [0..1]; [] mod(x,-n)>0 -> true;", "modulo -100000000"),
        ("x : [0..1]; [] log(-n,2)>0 -> true;", r"log\(-100000000"),
    ],
)
def test_a_message_abridges_a_long_number(write, module, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        exactbwr.load_model(write("m.prism", f"dtmc const n = pow(10,5000); module m {module} endmodule"))
    assert len(str(refusal.value)) < 400


def test_a_shared_formula_is_evaluated_once(write):
    """Spelt out, it has 2^18 long powers."""
    text = f"dtmc {tower('formula', 'pow(x, 60000)', 'c+c', 18)} module m x : [0..9] init 3; endmodule"
    assert exactbwr.load_model(write("m.prism", text)).ask("top").result == 2**18 * 3**60000


def test_an_expression_near_the_deepest_is_evaluated(write):
    text = "dtmc module m x : [0..9] init 1; [] x" + "/x" * (limits.NESTING - 2) + "=1 -> (x'=2); endmodule"
    assert exactbwr.load_model(write("m.prism", text)).ask("P=? [F x=2]").result == 1
