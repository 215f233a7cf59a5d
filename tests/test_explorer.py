"""The explorer against a plain search that evaluates every guard in every state, in fractions."""

import itertools
import math
import random
import sys
from collections import Counter
from fractions import Fraction

import pytest
from test_jani import at, automaton, edge, integer, op, sets, with_edges

import exactbwr
from exactbwr import InputError, LimitError
from exactbwr.core import limits
from exactbwr.language.building import Build
from exactbwr.language.exploration import columns, compiler, expansion, explorer, initial, machine, runner
from exactbwr.language.exploration.initial import initial_valuations
from exactbwr.language.expressions import differs_in_doubles, evaluate
from exactbwr.language.readers.prism import read_prism
from exactbwr.language.syntax.models import parse_model
from exactbwr.language.syntax.properties import parse_property
from exactbwr.model.labelled import Kind


def choose_kernels(monkeypatch, *, compiled):
    monkeypatch.setattr(explorer._Explorer, "_is_worth_compiling", lambda self, seconds: compiled)
    monkeypatch.setattr(columns, "_INTERPRETED_STEPS", 0 if compiled else math.inf)
    for module in (explorer, columns):
        monkeypatch.setattr(module, "is_compiling", lambda: compiled)


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def kernels(request, monkeypatch):
    choose_kernels(monkeypatch, compiled=request.param)


def firings(program, state):
    """Each with its action, and its successors with their weights."""
    for synchronisation in program.synchronisations:
        enabled = [[command for command in part if evaluate(command.guard, state)] for part in synchronisation.parts]
        for commands in itertools.product(*enabled):
            moves = []
            for branches in itertools.product(*(command.branches for command in commands)):
                if weight := math.prod(Fraction(evaluate(branch.weight, state)) for branch in branches):
                    changes = {a.variable: evaluate(a.value, state) for branch in branches for a in branch.assignments}
                    moves.append((tuple(int(changes.get(v, old)) for v, old in enumerate(state)), weight))
            if moves:
                yield synchronisation, moves


def earned(items, state):
    return sum(Fraction(evaluate(item.value, state)) for item in items if evaluate(item.guard, state))


def assert_plain_build(text):
    program = read_prism(text, {})
    build, earning = Build(program), program.rewards[0][1]()
    arena, rewards = build.arena, build.rewards(earning)
    probabilities = list(arena.probabilities)
    states = [tuple(variable.initial for variable in program.variables)]
    numbers = {states[0]: 0}
    for position, state in enumerate(states):
        found = list(firings(program, state))
        choices = [found] if program.kind.is_chain else [[firing] for firing in found]
        assert len(arena.choices(position)) == max(len(choices), 1)
        for choice, merged in zip(arena.choices(position), choices if found else [], strict=bool(found)):
            row, reward = Counter(), 0
            for synchronisation, moves in merged:
                for successor, weight in moves:
                    if numbers.setdefault(successor, len(states)) == len(states):
                        states.append(successor)
                    row[numbers[successor]] += weight
                    if earning.on_firing:
                        reward += weight * earned(earning.on_firing(synchronisation, ()), state)
            total, moves = sum(row.values()), arena.moves_of(choice)
            expected = [(target, row[target] / total) for target in sorted(row)]
            assert [(arena.targets[move], probabilities[move]) for move in moves] == expected
            assert math.gcd(*(int(arena.weights[move]) for move in moves)) == 1
            assert not earning.on_firing or rewards.choices.at(choice) == reward / total
            assert program.kind is not Kind.CTMC or build.model.durations.at(choice) == 1 / total
        assert (position in build.model.deadlocks) == (not found)
        assert not earning.in_states or rewards.states.at(position) == earned(earning.in_states, state)
    assert arena.size == len(states)
    for name, label in program.scope.labels.items():
        assert build.model.labels[name]().tolist() == [evaluate(program.scope.defined(label), s) for s in states]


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


def walk(kind, *commands):
    return f"{kind} module m x : [0..6]; y : [0..6]; {' '.join(commands)} endmodule rewards [] true : x; endrewards"


UP, RIGHT = "(y'=min(y+1,6))", "(x'=min(x+1,6))"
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


def test_a_few_dear_states_are_not_interpreted(monkeypatch):
    """By a clock on which each call of the kernel takes a quarter of a second."""
    ticks, calls, run = itertools.count(), [], explorer.expand.run
    monkeypatch.setattr(explorer, "is_compiling", lambda: False)
    monkeypatch.setattr(explorer.time, "thread_time", lambda: next(ticks) / 4)
    monkeypatch.setattr(
        explorer.expand, "run", lambda *given, compiled: calls.append(compiled) or run(*given, compiled=False)
    )
    Build(read_prism("dtmc module m s : [0..50]; [] s<50 -> (s'=s+1); endmodule", {}))
    assert calls == [False, False, True]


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


def each(count, line):
    return "\n".join(line.format(i=i, j=i * 37 % count, next=i + 1) for i in range(count))


def jani(edge_count, label_count):
    steps = [edge(op("=", "s", i), [1, sets("s", i + 1)], action=f"a{i}") for i in range(edge_count)]
    flags = [{"name": f"b{i}", "type": "bool", "transient": True, "initial-value": False} for i in range(label_count)]
    values = [{"ref": f"b{i}", "value": op("=", "s", f"c{i}")} for i in range(label_count)]
    return {
        "jani-version": 1,
        "type": "mdp",
        "constants": [{"name": f"c{i}", "type": "int", "value": i % 2} for i in range(label_count)],
        "variables": [integer("s", edge_count), *flags],
        "automata": [automaton("a", *steps, locations=[{"name": "l", "transient-values": values}])],
        "system": {"elements": [{"automaton": "a"}], "syncs": [{"synchronise": [step["action"]]} for step in steps]},
    }


def with_table(count):
    table = {"name": "t", "type": {"kind": "array", "base": "int"}, "value": {"op": "av", "elements": [*range(count)]}}
    return with_edges([0] * count, [op("=", "s", at("t", i)) for i in range(count)]) | {"constants": [table]}


STEP = "(s'=s+1);"
LONG_MODELS = {
    "equalities": lambda n: f"mdp module m s : [0..{n}]; {each(n, '[] s={j} -> ' + STEP)} endmodule",
    "ranges": lambda n: f"mdp module m s : [0..{n}+1]; {each(n, '[] s>={j} & s<{j}+2 -> ' + STEP)} endmodule",
    "a term": lambda n: f"mdp module m s : [0..{n}]; t : [0..1]; {each(n, '[] 2*s+t=2*{j} -> ' + STEP)} endmodule",
    "modules": lambda n: f"mdp global s : [0..{n}]; {each(n, 'module m{i} [a{i}] s={i} -> ' + STEP + ' endmodule')}",
    "a monitor": lambda n: (
        f"mdp module m s : [0..{n}]; {each(n, '[a{i}] s={i} -> ' + STEP)} endmodule "
        f"module monitor {each(n, '[a{i}] true -> true;')} endmodule"
    ),
    "rewards": lambda n: (
        f"mdp module m s : [0..{n}]; [] s<{n} -> {STEP} endmodule rewards {each(n, 's={j} : s/3; [] s={j} : 1;')} "
        f'endrewards label "l" = {each(n, "s=2*{j} |")} false;'
    ),
    "far alternatives": lambda n: (
        f"mdp module m s : [0..{n}]; [] s<{n} -> {STEP} endmodule "
        f"rewards {' '.join(f's={i} | s={i + n // 2} : 1;' for i in range(n // 2))} endrewards"
    ),
    "initial states": lambda n: f"dtmc module m s : [0..{n}]; endmodule init {each(n // 2, 's={j} |')} false endinit",
    "formulas": lambda n: with_formulas(n // 8),
    "shared junctions": lambda n: with_shared_junctions(n // 4),
    "offsets": lambda n: (
        f"mdp module m s : [0..{n}]; [] s<{n} -> {STEP} endmodule rewards {each(n, 's-{j}=0 : 1;')} endrewards"
    ),
    "edges": lambda n: jani(n, 0),
    "silent edges": lambda n: with_edges([0] * n, [op("=", "s", i) for i in range(n)]),
    "a table": with_table,
    "labels": lambda n: jani(1, n),
}


def lines_run(work):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("name", LONG_MODELS)
def test_the_work_grows_as_the_model_does(write, monkeypatch, name):
    choose_kernels(monkeypatch, compiled=False)

    def work(count):
        text = LONG_MODELS[name](count)
        path = write("m.prism" if isinstance(text, str) else "m.jani", text)

        def build():
            model = exactbwr.load_model(path)._builds.whole.model
            return [label() for label in model.labels.values()], [structure.read() for structure in model.rewards]

        return lines_run(build)

    work(10)
    assert work(2001) < 2.2 * work(1001)


def test_a_question_costs_no_more_among_many_definitions(write):
    def work(count):
        text = "dtmc module m x : [0..1]; [] x=0 -> (x'=1); endmodule " + each(count, 'label "m{i}" = x={i};')
        props = each(count, 'const c{i} = 1; label "l{i}" = x=c{i}; "p{i}": P=? [F "l{i}" & "m1"];')
        model = exactbwr.load_model(write("m.prism", text), props=write("m.props", props))
        assert model.ask("p1").result == model.ask("1").result == 1
        return lines_run(lambda: (model.ask("p2"), model.ask("4")))

    assert work(500) < 1.1 * work(5)


def test_an_error_in_a_property_file_names_its_line(write):
    model = exactbwr.load_model(
        write("m.prism", "dtmc module m endmodule"), props=write("m.props", "\n\n1;\n2 +\n) 3;")
    )
    with pytest.raises(InputError, match="line 5, column 1: expected an expression"):
        model.ask("2")
