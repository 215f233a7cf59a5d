"""The explorer against a plain search: guards, shared expressions and initial states."""

import itertools
import random

import pytest
from plain_builds import STEP, assert_plain_build, choose_kernels, each, walk
from test_explorer_numbers import LONG_NUMBERS, with_fractions

import exactbwr
from exactbwr import InputError, LimitError
from exactbwr.core import limits
from exactbwr.language.building import Build
from exactbwr.language.exploration import compiler, expansion, initial, machine
from exactbwr.language.exploration.initial import initial_valuations
from exactbwr.language.expressions import evaluate
from exactbwr.language.readers.prism import read_prism
from exactbwr.language.syntax.models import parse_model
from exactbwr.language.syntax.properties import parse_property


def with_many_guards(rng, count):
    """Intervals of narrow, wide and sparse terms, their disjunctions, and what is no interval."""
    far = 10**9

    def atom():
        term, value = rng.choice(
            [("x", rng.randint(-4, 7)), ("s", rng.randint(0, 20) * far), ("x*4+y", rng.randint(-12, 27)), ("y", 3)]
        )
        relation = rng.choice(["=", "=", "=", "<", "<=", ">", ">=", "!="])
        compared = rng.choice([f"{term}{relation}{value}", f"{value}{relation}{term}", f"!({term}{relation}{value})"])
        return rng.choice([compared] * 8 + ["b", "!b", "x<y", "x/3>y/2", "mod(x,2)=0", "false"])

    def conjunction(most):
        return " & ".join(f"({atom()})" for _ in range(rng.randint(1, most)))

    def guard():
        here = f"s={rng.randint(0, 20) * far} & x={rng.randint(-3, 6)}"
        choices = [here, f"({here} | s=0 & {conjunction(2)})", f"{here} & (({atom()}) | {conjunction(2)})"]
        return rng.choice(choices * (count // 30) + [conjunction(4)])

    def command():
        to = f"(s'={rng.randint(0, 20) * far}) & (x'={rng.randint(-3, 6)})"
        return f"[{rng.choice(['', '', 'a', 'c'])}] {guard()} -> 1/3 : {to} + 2/3 : (x'=min(x+1,6));"

    items = (f"{rng.choice(['', '[]', '[a]'])} {guard()} : {rng.choice(['1', '0.3', 'x/7'])};" for _ in range(100))
    return f"""{rng.choice(["mdp", "dtmc"])}
        module m s : [0..{20 * far}]; x : [-3..6]; [] s=0 & x<6 -> (x'=x+1); {"".join(command() for _ in range(count))}
        endmodule
        module n y : [0..3]; b : bool; [a] y<3 -> (y'=y+1); [a] y>1 & x>0 -> (y'=0); [c] x<=3 | b -> (b'=!b); endmodule
        rewards {"".join(items)} endrewards
        label "some" = {" | ".join(f"({guard()})" for _ in range(40))};
        label "first" = ({"".join(f"({guard()}) ? x+{i} : " for i in range(40))} y) > 20;"""


@pytest.mark.parametrize(("seed", "count"), [(0, 5), (1, 30), (2, 61), (3, 200), (4, 900)])
def test_the_index_finds_the_enabled_commands(kernels, seed, count):
    assert_plain_build(with_many_guards(random.Random(seed), count).replace("y : [0..3]", "y : [0..3] init 2"))


@pytest.mark.parametrize("seed", range(3))
def test_shared_expressions_may_be_called(kernels, monkeypatch, seed):
    monkeypatch.setattr(compiler, "_MOST_REPEATED", 0)
    assert_plain_build(with_many_guards(random.Random(seed), 30))
    assert_plain_build(with_fractions(random.Random(seed)))


def with_formulas(count):
    """Each of the commands and items has long formulas, beside something of its own."""
    formulas = f"formula even = {each(count, 's=2*{j} |')} false; formula odd = {each(count, 's!=2*{j} &')} true;"
    formulas += f"formula rest = {each(count, 's={i} ? {j} :')} t;"
    commands = each(count, "[] s={i} & even & rest+s>={i} -> " + STEP + "[] s={i} & !even & rest/2+1>t -> " + STEP)
    return (
        f"mdp {formulas} module m s : [0..{2 * count}]; t : [0..1]; {commands} endmodule "
        f'rewards {each(count, "s={i} & even : 1;")} endrewards label "l" = odd;'
    )


def test_long_formulas_mean_the_same_in_each_use(kernels):
    assert_plain_build(with_formulas(70))


@pytest.mark.parametrize("seed", range(5))
def test_the_initial_states_are_those_that_satisfy_the_formula(seed):
    rng = random.Random(seed)
    forms = ["x={}", "x!={}", "x<{}", "x+y>={}", "y*y>{}", "x/3>{}/7", "mod(x+20,y+1)<{}", "(b ? x : y)<={}"]

    def conjunction():
        return " & ".join(form.format(rng.randint(0, 20)) for form in rng.sample(forms, 3))

    formula = " | ".join(conjunction() for _ in range(4))
    program = read_prism(f"dtmc module m x : [-9..30]; y : [0..19]; b : bool; endmodule init {formula} endinit", {})
    valuations = itertools.product(*(range(variable.low, variable.high + 1) for variable in program.variables))
    expected = [valuation for valuation in valuations if evaluate(program.initial, valuation)]
    assert sorted(map(tuple, initial_valuations(program).tolist())) == expected


def test_an_index_of_three_levels(kernels):
    order = random.Random(0).sample(range(4000), 4000)
    commands = "".join(f"[] s={s} -> (s'={(s + 97) % 3977});" for s in order)
    assert_plain_build(f"mdp module m s : [0..3999]; {commands} endmodule rewards true : s; endrewards")


def test_an_offset_in_a_comparison_changes_nothing(kernels):
    sides = itertools.permutations(["x-3", "2+x+y-5", "(x+1)-y-2", "4-x", "1", "-2", "50"], 2)
    guards = [f"{left}{relation}{right}" for left, right in sides for relation in ("=", "!=", "<", ">=")]
    program = read_prism(walk("mdp", *(f"[] {guard} -> true;" for guard in guards)), {})
    for guard in guards:
        resolved = program.scope.resolve(parse_property(guard).tree)
        in_python = guard if "!" in guard or ">" in guard else guard.replace("=", "==")
        for x, y in itertools.product(range(7), repeat=2):
            assert evaluate(resolved, (x, y)) == eval(in_python, {"x": x, "y": y})


def with_shared_junctions(count):
    formulas = f"formula odd = {each(count, 's!=2*{j} &')} true; formula even = {each(count, 's=2*{j} |')} false;"
    commands = each(count, "[] s={i} & odd -> " + STEP + "[] s={i} & !(odd & s>={i}) & (even | s={j}) -> " + STEP)
    return f"mdp {formulas} module m s : [0..{2 * count}]; {commands} endmodule rewards true : s; endrewards"


def test_a_shared_junction_means_the_same_in_each_use(kernels):
    text = with_shared_junctions(70)
    assert_plain_build(text)
    assert Build(read_prism(text, {})).arena.move_starts[-1] == 71  # one step from each of 70 states, and a loop


def test_a_shared_junction_is_no_deeper_for_staying_whole():
    program = read_prism(with_shared_junctions(70), {})
    odd, longer = (program.scope.resolve(parse_property(text).tree) for text in ("odd", "odd & s<99"))
    assert (longer.args[0], longer.depth) == (odd, odd.depth)


def test_initial_states_may_lie_far_apart():
    program = read_prism("dtmc module m x : [0..2000000]; endmodule init x=1 | x=2000000 endinit", {})
    assert initial_valuations(program).tolist() == [[1], [2000000]]


@pytest.mark.parametrize(("formula", "limit"), [("mod(x,1000)=7", "100 substitutions"), ("x>5", "[0-9,]+ valuations")])
def test_too_many_initial_states_name_the_limit(monkeypatch, formula, limit):
    monkeypatch.setattr(initial, "_MOST_SUBSTITUTIONS", 100)
    monkeypatch.setattr(limits, "POSITIONS", 1000)
    with pytest.raises(LimitError, match=f"from x on: the limit is {limit}"):
        initial_valuations(read_prism(f"dtmc module m x : [0..2000000]; endmodule init {formula} endinit", {}))


def test_a_hopeless_search_for_initial_states_ends_early(monkeypatch):
    monkeypatch.setattr(initial, "_MANY_RANGES", 100)
    program = read_prism("dtmc module m x : [0..2000000]; endmodule init x/2=1 endinit", {})
    with pytest.raises(LimitError, match="1,500,000 substitutions"):
        initial_valuations(program)
    assert len(program.scope.factory.made) < 1000


def test_a_state_with_more_moves_than_a_batch(kernels):
    branches = " + ".join(f"1/1500 : (s'=mod(s*{i}+{i},1400))" for i in range(1500))
    assert_plain_build(f"mdp module m s : [0..1399]; [] s<5 -> {branches}; endmodule rewards [] s>1 : s; endrewards")


class StrictView:
    """Refuses the indices that Python would count from the end, and that compiled code does not check."""

    def __init__(self, view):
        self.view, self.shape = view, view.shape

    def __len__(self):
        return len(self.view)

    def __getitem__(self, index):
        if isinstance(index, slice):
            assert 0 <= index.start <= index.stop <= len(self)
            return StrictView(self.view[index])
        assert (min(index) if isinstance(index, tuple) else index) >= 0
        return self.view[index]

    def __setitem__(self, index, value):
        self[index]
        self.view[index] = value


def strictly(fields):
    if isinstance(fields, tuple):
        return type(fields)(*map(strictly, fields))
    return StrictView(fields) if isinstance(fields, memoryview) else fields


def test_the_kernels_stay_inside_their_arrays(monkeypatch):
    choose_kernels(monkeypatch, compiled=False)
    for module in (expansion, machine):
        monkeypatch.setattr(module, "by_reference", strictly)
    growing = "mdp module m s : [0..4200]; [] s<4200 -> (s'=s+1); endmodule rewards true : 1; endrewards"
    rng = random.Random(0)
    for text in (growing, with_many_guards(rng, 5), with_fractions(rng), *LONG_NUMBERS.values()):
        assert_plain_build(text)


def test_a_wrong_reward_names_its_item(write):
    items = "\n".join(f"s={i % 3} : 1/(s-{3 - (i == 29)});" for i in range(40))
    path = write("m.prism", f"dtmc module m s : [0..2]; [] s<2 -> (s'=s+1); endmodule rewards\n{items} endrewards")
    with pytest.raises(InputError, match=r"line 31, in the state \(s=2\): a division by zero"):
        exactbwr.load_model(path).ask("R=? [F s=2]")


def test_a_model_and_a_property_have_the_same_expressions():
    words = ["x", "min", "2", "0.5", "true", "(", "(", ")", ")", "min(", "func(max,", ",", "?", ":", "!", "-", "-"]
    words += ["+", "*", "/", "^", "%", "=", "!=", "<=", "&", "|", "=>", "<=>"]
    rng, read = random.Random(0), 0

    def written(depth):
        if not depth:
            return rng.choice(words[:5])
        form = rng.choice(
            ["{} # {}"] * 4 + ["({})", "!{}", "-{}", "{} ? {} : {}", "min({}, {})", "func(max, {})", "{} @"]
        )
        operands = [written(rng.randrange(depth)) for _ in range(3)]
        return form.replace("#", rng.choice(words[16:])).replace("@", rng.choice(words)).format(*operands)

    def tree_or_none(parse, text):
        try:
            return parse(text)
        except InputError:
            return None

    for text in (written(5) for _ in range(1500)):
        tree = tree_or_none(lambda text: parse_model(f"formula f = {text};")[0].tree, text)
        assert tree == tree_or_none(lambda text: parse_property(text).tree, text)
        read += tree is not None
    assert 500 < read < 1450


def test_a_generated_expression_may_have_thousands_of_brackets(write):
    total = "(" * 3000 + "x" + "+1)" * 3000
    cases = "".join(f"(x={i} ? {i} : " for i in range(3000, 0, -1)) + "0" + ")" * 3000
    text = f"dtmc module m x : [0..3000] init 7; endmodule formula total = {total}; formula cases = {cases};"
    assert exactbwr.load_model(write("m.prism", text)).ask("total + cases").result == 3014


def test_the_deepest_expression_is_compiled():
    """Cases and comparisons of fractions take the most calls of the compiler for each level."""
    count = limits.NESTING // 2 - 2
    levels = each(count, "formula f{next} = f{i}>0.5 ? s/7 : 0.7;")
    module = f"module m s : [0..9]; [] s<9 & f{count}>0.2 -> (s'=s+1); endmodule"
    assert_plain_build(f"dtmc formula f0 = s/3; {levels} {module} rewards true : 1; endrewards")
