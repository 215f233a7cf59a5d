"""The states that a question is asked about, and the names that it may use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.language.building import Build
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.trees import Accumulated, Definition, Name, Quoted, Tree
from exactbwr.model.labelled import LabelledModel, Rewards
from exactbwr.model.messages import quoted
from exactbwr.model.rounded import FIRST_BITS
from exactbwr.questions.columns import Column
from exactbwr.questions.signature import Signature


@dataclass(frozen=True)
class Vocabulary:
    """What a model and its property file define."""

    scope: Scope  # the model's own
    definitions: Sequence[Definition] = ()
    properties: Mapping[str, Tree] = field(default_factory=dict)

    def scope_with(self, unknown: Callable[[Tree], Expression]) -> Scope:
        return self.constants.asking(unknown)

    @cached_property
    def constants(self) -> Scope:
        """For what must not depend on a state or a result."""
        scope = self.scope.inner()
        for definition in self.definitions:
            scope.define(definition)
        return scope

    def expanded(self, tree: Tree) -> Tree:
        """A property's name stands for that property."""
        for _ in range(len(self.properties) + 1):
            if not isinstance(tree, Name | Quoted) or tree.name not in self.properties:
                return tree
            if isinstance(tree, Quoted) and (tree.name in self.constants.labels or tree.name in self.scope.labels):
                return tree
            tree = self.properties[tree.name]
        raise InputError("a property is defined by itself")

    def property_named(self, reference: Name | Quoted, signature: Signature) -> Tree | None:
        """The property that a name in quotes stands for inside a formula, unless a label has that name."""
        is_label = self.defines_label(reference.name, signature)
        return self.properties.get(reference.name) if isinstance(reference, Quoted) and not is_label else None

    def defines_label(self, name: str, signature: Signature) -> bool:
        return name in signature.labels or name in self.constants.labels

    def label_names(self, signature: Signature) -> list[str]:
        return [*signature.labels, *self.constants.labels, "init", "deadlock"]


def unknown_name(reference: Name | Quoted, labels: list[str], has_named_states: bool = False) -> InputError:
    known = ", ".join(map(quoted, labels[:20])) + (", and each state's name" if has_named_states else "")
    what = "label" if isinstance(reference, Quoted) else "variable, constant or label"
    return InputError(f"the model has no {what} {quoted(reference.name)}; its labels are {known}")


@dataclass(frozen=True)
class Space:
    model: LabelledModel
    signature: Signature
    vocabulary: Vocabulary
    build: Build | None = None  # of a program
    stop: Expression | None = None  # holds in the states that were left unexplored
    deadlock_rewards: bool | None = None  # whether a program's deadlocks earn their state rewards, if the user said
    has_named_states: bool = False  # a state's name then serves as a label
    bits: int = FIRST_BITS  # to which irrational numbers are rounded

    def column(self, reference: Name | Quoted) -> Column:
        """What the scope does not know: a label of the explicit model, or a variable of its valuations."""
        model, name = self.model, reference.name
        if isinstance(reference, Name) and name in self._variables and (valuations := model.naming.valuations):
            return _variable_column([valuations.assignments(state)[name] for state in range(model.size)])
        if name in ("init", "deadlock"):
            return Column(Type.BOOL, model.marking(model.initial if name == "init" else model.deadlocks))
        if name in model.labels:  # a shell may have eaten the quotes
            return Column(Type.BOOL, model.labels[name]())
        if self.has_named_states and (state := model.naming.find(name)) is not None:
            return Column(Type.BOOL, model.marking(np.array([state])))
        raise unknown_name(reference, self.vocabulary.label_names(self.signature), self.has_named_states)

    @cached_property
    def _variables(self) -> dict[str, str]:
        valuations = self.model.naming.valuations
        return {} if valuations is None or self.build else valuations.assignments(0)

    def accumulated(self, counted: Accumulated) -> Rewards:
        assert self.build is not None
        assert self.build.program.accumulate is not None
        return self.build.rewards(self.build.program.accumulate(counted))

    def first(self, states: Array) -> int:
        """Which of `states` PRISM would list first."""
        if self.build is None or not self.build.program.declared:
            return 0
        return int(np.lexsort([self.build.states.column(v, states) for v in self.build.program.declared[::-1]])[0])


def _variable_column(texts: list[Any]) -> Column:
    if set(texts) <= {"true", "false"}:
        return Column(Type.BOOL, np.array(texts) == "true")
    try:
        return Column(Type.INT, np.array(texts).astype(np.int32).astype(np.int64))
    except (ValueError, OverflowError):
        raise InputError(
            "a property can use only those variables of an export that are Booleans or short integers"
        ) from None
