"""How the PRISM language is parsed and printed."""

import random

import pytest

import exactbwr
from exactbwr import InputError
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.properties import parse_property

FLAGS = "dtmc module m x : [0..9] init 3; a : bool; b : bool; c : bool; [] true -> true; endmodule\n"


@pytest.mark.parametrize("chain", ["a => b => c", "a => b | c => a", "x%2%2 = 1", "x^2%4 = 1", "x%-2^2 = 1"])
def test_a_chain_without_one_meaning_needs_brackets(write, chain):
    with pytest.raises(InputError, match=r"line 2, column \d+: .*add brackets"):
        exactbwr.load_model(write("m.prism", f"{FLAGS}formula f = {chain};"))
    with pytest.raises(InputError, match="add brackets"):
        exactbwr.load_model(write("m.prism", FLAGS)).ask(f"P=? [F {chain}]")


def test_in_a_model_a_negation_takes_the_whole_comparison_and_no_more(write):
    model = exactbwr.load_model(write("m.prism", f'{FLAGS}label "l" = !x=3 | x=3;'))
    assert model.ask('"l"').result is True


def test_a_property_is_grouped_as_in_prism(write):
    model = exactbwr.load_model(write("m.prism", f'{FLAGS}label "l" = false;'))
    assert model.ask('"l" & a | x=3').result is True
    assert model.ask("!x=3 & b").result is False


def test_printing_keeps_the_grouping():
    def bracketed(depth):
        if not depth or rng.random() < 0.2:
            return rng.choice(["a", "2", '"l"'])
        if rng.random() < 0.15:
            return f"({rng.choice('!-')}{bracketed(depth - 1)})"
        operator = rng.choice(["%", "^", "*", "/", "+", "-", "=", "<", "&", "|", "=>", "<=>"])
        return f"({bracketed(depth - 1)} {operator} {bracketed(depth - 1)})"

    rng = random.Random(0)
    for _ in range(2000):
        tree = parse_property(bracketed(3)).tree
        assert parse_property(text_of(tree)).tree == tree


@pytest.mark.parametrize(
    ("expression", "error"),
    [
        ("a => b\n=> c\n& a\n", "line 3, column 1: PRISM reads a => b => c"),
        ("a => b\n=> (a => c) => a", "line 3, column 1: PRISM reads a => b => c"),
        ("(a ? x%2\n%min(x%2, 3) + x%2 : 0)", "line 3, column 1: neither PRISM nor Storm"),
        ("x +\n 1e99999999", "line 3, column 2: the exponent"),
        ("x\n /* never closed", r"line 3, column 2: expected `;`, not '/\*'"),
    ],
)
def test_an_error_points_at_its_word(write, expression, error):
    with pytest.raises(InputError, match=error):
        exactbwr.load_model(write("m.prism", f"{FLAGS}formula f = {expression};"))


def test_a_generated_system_may_have_hundreds_of_brackets(write):
    modules = "".join(f"module m{i} [a] true -> true; endmodule\n" for i in range(1, 300))
    system = "(" * 299 + "m0" + "".join(f" || m{i})" for i in range(1, 300))
    text = f"dtmc module m0 x : bool; [a] !x -> (x'=true); endmodule {modules} system {system} endsystem"
    assert exactbwr.load_model(write("m.prism", text)).ask("P=? [X x]").result == 1


@pytest.mark.parametrize("text", ["/* made from a\npta by hand */", "const pta = 1; formula f = 1 +\npta;"])
def test_a_comment_or_a_name_is_no_model_type(write, text):
    assert exactbwr.load_model(write("m.prism", FLAGS + text)).ask("P=? [F x=3]").result == 1


@pytest.mark.parametrize(
    "text", ["/* timed */ pta module m x : clock; endmodule", "module m x : clock; endmodule\npta"]
)
def test_another_model_type_is_refused_by_name(write, text):
    with pytest.raises(InputError, match="a model with clocks"):
        exactbwr.load_model(write("m.prism", text))
