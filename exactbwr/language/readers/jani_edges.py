"""The edges of a JANI automaton, as commands."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.program import Assignment, Branch, Command, Variable
from exactbwr.language.readers.jani_order import storm_order
from exactbwr.language.readers.jani_rewards import Transients
from exactbwr.language.readers.jani_scope import JaniScope, Structured
from exactbwr.language.readers.jani_selection import selected_edges
from exactbwr.language.readers.jani_trees import tree_of
from exactbwr.language.syntax.trees import Apply, Tree
from exactbwr.model.labelled import Kind
from exactbwr.model.messages import located, quoted


class Automaton(NamedTuple):
    """One element of the system."""

    name: str
    written: dict[str, Any]
    scope: JaniScope
    location: Expression
    locations: dict[str, int]


class Edge(NamedTuple):
    action: str  # "" for none
    command: Command


class EdgeReader:
    """For one automaton, once all variables are declared. What many edges have in common is made only once."""

    def __init__(self, automaton: Automaton, variables: list[Variable], transients: Transients) -> None:
        self.automaton, self.variables, self.transients = automaton, variables, transients
        self.scope, self.factory = automaton.scope, automaton.scope.factory
        self.place = f"the automaton {quoted(automaton.name)}"
        self.is_timed, self.needs_rates = transients.kind.is_timed, transients.kind is Kind.CTMC
        numbers = [self.factory.literal(number) for number in automaton.locations.values()]
        self.is_at = [self.factory.apply("=", automaton.location, number) for number in numbers]
        self.go_to = [Assignment(automaton.location.value, number) for number in numbers]
        self.certain = self.factory.as_real(self.factory.literal(1))
        self.is_in_storms_order = True  # until `edges` finds that it may not be

    def transient_values(self) -> list[list[Assignment]]:
        """What each location sets."""
        with located(self.place, innermost=True):
            locations = self.automaton.written["locations"]
            return [self._assignments(location.get("transient-values", ())) for location in locations]

    def edges(self, action_numbers: Mapping[str, int], has_selections: bool) -> list[Edge]:
        """In Storm's order, as far as that is known. `has_selections` says whether an edge may stand for several."""
        by_location: dict[str, list[Edge]] = {}
        for number, written in enumerate(self.automaton.written["edges"]):
            place = f"{self.place}, edge {number}"
            try:
                for edge in selected_edges(written, self._bound) if has_selections else (written,):
                    command = self._command(edge, place)
                    by_location.setdefault(edge["location"], []).append(Edge(edge.get("action", ""), command))
            except InputError:
                with located(place, innermost=True):  # around each edge, this would cost as much as reading it
                    raise
        ordered: list[Edge] = []
        for edges in by_location.values():
            actions = [action_numbers.get(edge.action, 0) for edge in edges]
            guards = [edge.command.guard for edge in edges]
            order = storm_order(actions, guards)
            ordered += [edges[place] for place in order.places]
            self.is_in_storms_order &= order.is_storms
        return ordered

    def _bound(self, written: Any) -> int:
        return int(self.scope.constant(tree_of(written), Type.INT, "a bound"))

    def _command(self, edge: dict[str, Any], place: str) -> Command:
        has_rate = "rate" in edge
        if (has_rate and not self.is_timed) or (self.needs_rates and not has_rate):
            raise InputError("all edges of a CTMC have rates, and none in discrete time")
        source = self.automaton.locations[edge["location"]]
        guard = self.is_at[source]
        if "guard" in edge:
            guard = self.factory.apply("&", guard, self._expression(edge["guard"], Type.BOOL, "the guard"))
        branches = []
        for destination in edge["destinations"]:
            branches.append(self._branch(edge, source, destination))
        if not branches:
            raise InputError("it has no destination")
        rate = self._expression(edge["rate"], Type.REAL, "the rate") if has_rate else None
        return Command(guard, tuple(branches), place, rate=rate)

    def _branch(self, edge: dict[str, Any], source: int, destination: dict[str, Any]) -> Branch:
        written = [*edge.get("assignments", ()), *destination.get("assignments", ())]
        assignments = self._assignments(written) if written else []
        if (target := self.automaton.locations[destination["location"]]) != source:
            assignments.append(self.go_to[target])
        probability = self.certain
        if "probability" in destination:
            probability = self._expression(destination["probability"], Type.REAL, "the probability")
        return Branch(probability, tuple(assignments))

    def _expression(self, wrapped: dict[str, Any], kind: Type, what: str) -> Expression:
        return self.transients.at_rest(self.scope.typed(tree_of(wrapped["exp"]), kind, what))

    def _assignments(self, written: Any) -> list[Assignment]:
        found: list[Assignment] = []
        for assignment in written:
            value = self.scope.structured(tree_of(assignment["value"]))
            level = int(assignment.get("index", 0))
            for condition, target in self._targets(tree_of(assignment["ref"])):
                found += self._assigned(target, value, level, condition)
        return found

    def _targets(self, reference: Tree) -> list[tuple[Expression, Structured]]:
        """What a reference may stand for, each with the condition under which it does."""
        if not isinstance(reference, Apply) or reference.op != "element":
            return [(self.factory.true, self.scope.structured(reference))]
        index = self.scope.typed(reference.args[1], Type.INT, "an index")
        found = []
        for outer, array in self._targets(reference.args[0]):
            if not isinstance(array, tuple):
                raise InputError("only an array has an index")
            for condition, place in self._places(index, len(array)):
                found.append((self.factory.apply("&", outer, condition), array[place]))
        return found

    def _places(self, index: Expression, length: int) -> list[tuple[Expression, int]]:
        """What an index may be, each with its condition. The conditions fail where it is outside the array."""
        if index.is_literal and 0 <= index.value < length:
            return [(self.factory.true, index.value)]
        apply, places = self.factory.apply, tuple(map(self.factory.literal, range(length)))
        checked: Any = self.scope.element(places, index)
        # `checked` equals the index, but fails outside the array. The plain index is compared too, since its range
        # lets the factory rule places out.
        conditions = [apply("&", apply("=", checked, place), apply("=", index, place)) for place in places]
        found = [(holds, place) for place, holds in enumerate(conditions) if holds is not self.factory.false]
        return found or [(apply("=", checked, places[0]), 0)]

    def _assigned(
        self, target: Structured, value: Structured, level: int, condition: Expression
    ) -> Iterator[Assignment]:
        if isinstance(target, tuple) and isinstance(value, tuple) and len(target) == len(value):
            for pair in zip(target, value, strict=True):
                yield from self._assigned(*pair, level, condition)
        elif isinstance(target, tuple) or isinstance(value, tuple):
            raise UnsupportedError("an assignment changes the length of an array, which exactbwr does not model")
        elif target.op != "variable":
            raise InputError("an assignment sets what is no variable")
        else:
            if value.type is not target.type:
                what = f"the value of {quoted(self.variables[target.value].name)}"
                value = self.scope.converted(value, target.type, what)
            yield Assignment(target.value, value, level, None if condition is self.factory.true else condition)
