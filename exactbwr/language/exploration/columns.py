"""An expression's value in many states at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.language.exploration import machine as m
from exactbwr.language.exploration.compiler import Compiler
from exactbwr.language.exploration.explorer import doubt_note
from exactbwr.language.expressions import Expression
from exactbwr.language.operators import Value
from exactbwr.runtime.kernels import is_compiling

_STRETCH = 1 << 14  # states at once, which keeps their columns in the cache
_INTERPRETED_STEPS = 500_000  # about what loading Numba costs


@dataclass
class Evaluator:
    column: Callable[[int, Array], Array]  # a variable's values in some states
    describe: Callable[[int], str]  # a state
    tables: Mapping[int, Sequence[Value]] = field(default_factory=dict)  # what the values of real variables index
    notes: list[str] = field(default_factory=list)

    def evaluate(self, expression: Expression, states: Array, place: str) -> tuple[Array, Sequence[Value] | None]:
        """An integer for each state. Unless the expression fits one, it is an index into the table that comes with it.

        Raises:
            InputError: The expression has no value in one of the states, which the message names.
        """
        if expression.op == "variable":
            return self.column(expression.value, states), self.tables.get(expression.value)
        if expression.is_literal:
            if expression.fits:
                return np.full(len(states), int(expression.value)), None
            return np.zeros(len(states), dtype=np.int64), [expression.value]
        compiler = Compiler(expression.reads.bit_length(), self.tables)
        entry, variables = compiler.entry(expression), np.array(expression.variables, dtype=np.int64)
        compiler.start(np.zeros((0, 5), dtype=np.int64), 1)
        is_compiled = is_compiling() or len(states) * expression.size > _INTERPRETED_STEPS
        results = np.zeros(len(states), dtype=np.int64)
        for first in range(0, len(states), _STRETCH):
            some, row = states[first : first + _STRETCH], 0
            columns = np.array([self.column(v, some) for v in variables.tolist()], dtype=np.int64).reshape(
                -1, len(some)
            )
            arguments = (entry, variables, columns, results[first : first + _STRETCH])
            while (row := m.tabulate.run(compiler.machine, *arguments, row, compiled=is_compiled)) < len(some):
                self._serve(compiler, place, int(some[row]))
        return results, None if expression.fits else compiler.numbers

    def holds(self, expression: Expression, states: Array, place: str) -> Array:
        return np.asarray(self.evaluate(expression, states, place)[0] != 0)

    def _serve(self, compiler: Compiler, place: str, state: int) -> None:
        try:
            compiler.serve()
        except InputError as error:
            raise InputError(f"{place}, in the state {self.describe(state)}: {error}") from None
        if compiler.has_doubt and not self.notes:
            self.notes.append(doubt_note(f"{place}, in the state {self.describe(state)}"))
