"""A plain search that evaluates every guard in every state, in fractions: the oracle for the explorer."""

import itertools
import math
from collections import Counter
from fractions import Fraction

from exactbwr.language.building import Build
from exactbwr.language.exploration import columns, explorer
from exactbwr.language.expressions import evaluate
from exactbwr.language.readers.prism import read_prism
from exactbwr.model.labelled import Kind


def choose_kernels(monkeypatch, *, compiled):
    monkeypatch.setattr(explorer._Explorer, "_is_worth_compiling", lambda self, seconds: compiled)
    monkeypatch.setattr(columns, "_INTERPRETED_STEPS", 0 if compiled else math.inf)
    for module in (explorer, columns):
        monkeypatch.setattr(module, "is_compiling", lambda: compiled)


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


def walk(kind, *commands):
    return f"{kind} module m x : [0..6]; y : [0..6]; {' '.join(commands)} endmodule rewards [] true : x; endrewards"


STEP = "(s'=s+1);"
UP, RIGHT = "(y'=min(y+1,6))", "(x'=min(x+1,6))"


def each(count, line):
    return "\n".join(line.format(i=i, j=i * 37 % count, next=i + 1) for i in range(count))
