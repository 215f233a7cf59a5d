"""JANI, with its arrays, functions, transient variables and indexed assignments."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.language.expressions import Expression, Type, evaluate
from exactbwr.language.factory import Factory
from exactbwr.language.garbage import uncollected
from exactbwr.language.program import UNBOUNDED, Assignment, Branch, Command, Program, Synchronisation, Variable
from exactbwr.language.readers.jani_order import storm_order
from exactbwr.language.readers.jani_rewards import Transients
from exactbwr.language.readers.jani_schema import require_known_model
from exactbwr.language.readers.jani_scope import JaniScope, Structured
from exactbwr.language.readers.jani_selection import selected_edges
from exactbwr.language.readers.jani_trees import property_of, tree_of
from exactbwr.language.readers.prism import checked_variable
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.trees import Apply, Definition, Name, Tree
from exactbwr.model.labelled import Kind, unsupported
from exactbwr.model.messages import located, quoted

_TYPES = {"bool": Type.BOOL, "int": Type.INT, "real": Type.REAL}


@uncollected()
def read_jani(document: Any, constants: Mapping[str, Tree]) -> Program:
    """Raises InputError, naming the automaton and the edge, if the model is malformed or a type is wrong."""
    if not isinstance(document, dict) or document.get("jani-version") != 1:
        raise InputError('this is not a JANI model: it lacks "jani-version": 1')
    try:
        return _Reader(document, constants).program()
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the JANI model is malformed: {quoted(error.args[0])} is missing or unknown") from None
    except (TypeError, AttributeError, ValueError, IndexError) as error:
        raise InputError(f"the JANI model is malformed: a part has the wrong shape ({error})") from None


class _Automaton(NamedTuple):
    """One element of the system."""

    name: str
    written: dict[str, Any]
    scope: JaniScope
    location: Expression
    locations: dict[str, int]


class _Reader:
    def __init__(self, document: dict[str, Any], constants: Mapping[str, Tree]) -> None:
        self.document, self.kind, self.factory = document, Kind.named(document["type"]), Factory()
        if self.kind is Kind.SMG:
            raise unsupported("a game in JANI")
        require_known_model(document)
        self.variables: list[Variable] = []
        self.transients = Transients(self.factory, self.kind)
        self.constants = Scope(self.factory, given=constants)
        self.scope = JaniScope(self.constants, {}, document.get("functions"))
        self.restrictions: list[Expression] = []
        self.derived_names = {"_OutOfBoundsBit"}

    def program(self) -> Program:
        for constant in self.document.get("constants", ()):
            self.define(constant)
        self.declare_all(self.document, self.scope, "")
        automata = self.automata()
        for automaton in automata:
            self.transients.add_locations(automaton.location, self.transient_values(automaton))
        synchronisations = list(self.synchronisations(automata))
        names = self.public_scope(automata)
        completed = partial(self.transients.with_accumulation, self.scope)
        return Program(
            self.kind,
            names,
            self.variables,
            self.transients.at_rest(self.factory.apply("&", *self.restrictions)),
            synchronisations,
            self.transients.structures(self.scope),
            derived_names=frozenset(self.derived_names),
            properties=[property_of(one, completed) for one in self.document.get("properties", ())],
            accumulate=partial(self.transients.earning, self.scope),
        )

    def define(self, constant: dict[str, Any]) -> None:
        name, kind = constant["name"], constant["type"]
        with located(f"the constant {quoted(name)}", innermost=True):
            if "value" in constant and name in self.constants.given:
                raise InputError("it has its value in the model, so it cannot be given")
            if "value" in constant:
                self.scope.values[name] = self.shaped(self.scope.structured(tree_of(constant["value"])), kind)
                return
        self.constants.define(
            Definition("constant", name, None, f"the constant {quoted(name)}", _base_type(kind).value)
        )

    def shaped(self, value: Structured, kind: Any) -> Structured:
        if isinstance(value, tuple):
            return tuple(self.shaped(element, kind["base"]) for element in value)
        return self.scope.converted(value, _base_type(kind), "the value")

    def declare_all(self, holder: dict[str, Any], scope: JaniScope, prefix: str) -> None:
        for written in holder.get("variables", ()):
            with located(f"the variable {quoted(written['name'])}", innermost=True):
                initial = scope.structured(tree_of(written["initial-value"])) if "initial-value" in written else None
                declared = self.declare(prefix + written["name"], written["type"], initial, written.get("transient"))
                scope.values[written["name"]] = declared
        if "restrict-initial" in holder:
            self.restrictions.append(
                scope.typed(tree_of(holder["restrict-initial"]["exp"]), Type.BOOL, "restrict-initial")
            )

    def declare(self, name: str, kind: Any, initial: Structured | None, is_transient: bool | None) -> Structured:
        if isinstance(kind, dict) and kind["kind"] == "array":
            if not isinstance(initial, tuple):
                raise InputError("an array needs an initial value, which gives its length")
            return tuple(self.declare(f"{name}_at_{i}", kind["base"], x, is_transient) for i, x in enumerate(initial))
        base = _base_type(kind)
        low, high = (0, 1) if base is Type.BOOL else UNBOUNDED
        if isinstance(kind, dict) and base is Type.INT:
            low = self.scope.constant(tree_of(kind.get("lower-bound", low)), Type.INT, "a bound")
            high = self.scope.constant(tree_of(kind.get("upper-bound", high)), Type.INT, "a bound")
        start = None if initial is None else self.scope.converted(initial, base, "the initial value")  # type: ignore[arg-type]
        if (start is None and is_transient) or (start is not None and start.reads):
            raise InputError("its initial value must be a constant")
        if base is Type.REAL and not is_transient:
            raise UnsupportedError("it is a real that is not transient, which exactbwr does not model")
        # A transient's number is in use even if it passes no value on; it then takes no room in a state.
        variable = self.factory.variable(len(self.variables), base, low, high)
        if start is not None and is_transient:
            self.transients.declare(name, variable, start)
            self.derived_names.add(name)
            self.variables.append(Variable(name, base, 0, 0, 0, is_transient=True))
        else:
            self.variables.append(checked_variable(name, base, low, high, start and evaluate(start, ())))  # type: ignore[arg-type]
        return variable

    def automata(self) -> list[_Automaton]:
        written = {automaton["name"]: automaton for automaton in self.document["automata"]}
        automata: list[_Automaton] = []
        for element in self.document["system"]["elements"]:
            own, name = written[element["automaton"]], element["automaton"]
            if element.get("input-enable"):
                raise UnsupportedError("exactbwr does not read JANI's input-enable")
            while name in [automaton.name for automaton in automata]:
                name += "_"
            with located(f"the automaton {quoted(name)}"):
                automata.append(self.automaton(name, own))
        return automata

    def automaton(self, name: str, written: dict[str, Any]) -> _Automaton:
        locations = {location["name"]: number for number, location in enumerate(written["locations"])}
        starts = [locations[start] for start in written["initial-locations"]]
        location = self.factory.literal(0)
        if len(locations) > 1:
            location = self.factory.variable(len(self.variables), Type.INT, 0, len(locations) - 1)
            self.variables.append(Variable(f"_loc_{name}", Type.INT, 0, len(locations) - 1, None))
        else:
            self.derived_names.add(f"_loc_{name}")
        self.restrictions.append(self.factory.apply("|", *(self.is_at(location, start) for start in starts)))
        scope = JaniScope(self.scope, {}, written.get("functions"))
        self.declare_all(written, scope, f"{name}_")
        return _Automaton(name, written, scope, location, locations)

    def is_at(self, location: Expression, number: int) -> Expression:
        return self.factory.apply("=", location, self.factory.literal(number))

    def transient_values(self, automaton: _Automaton) -> list[list[Assignment]]:
        with located(f"the automaton {quoted(automaton.name)}", innermost=True):
            return [
                self.assignments(automaton, place.get("transient-values", ()))
                for place in automaton.written["locations"]
            ]

    def assignments(self, automaton: _Automaton, written: Any) -> list[Assignment]:
        scope, found = automaton.scope, list[Assignment]()
        for assignment in written:
            value, level = scope.structured(tree_of(assignment["value"])), int(assignment.get("index", 0))
            for condition, target in self.targets(scope, tree_of(assignment["ref"])):
                found += self.assigned(scope, target, value, level, condition)
        return found

    def targets(self, scope: JaniScope, reference: Tree) -> list[tuple[Expression, Structured]]:
        """What a reference may stand for, each with the condition under which it does."""
        if not isinstance(reference, Apply) or reference.op != "element":
            return [(self.factory.true, scope.structured(reference))]
        index, apply, found = scope.typed(reference.args[1], Type.INT, "an index"), self.factory.apply, []
        for outer, array in self.targets(scope, reference.args[0]):
            if not isinstance(array, tuple):
                raise InputError("only an array has an index")
            places = scope.element(
                tuple(map(self.factory.literal, range(len(array)))), index
            )  # fails outside the array
            found += [(apply("&", outer, self.is_at(places, i), self.is_at(index, i)), x) for i, x in enumerate(array)]  # type: ignore[arg-type]
        return [(condition, target) for condition, target in found if condition is not self.factory.false]

    def assigned(
        self, scope: JaniScope, target: Structured, value: Structured, level: int, condition: Expression
    ) -> Iterator[Assignment]:
        if isinstance(target, tuple) and isinstance(value, tuple) and len(target) == len(value):
            for pair in zip(target, value, strict=True):
                yield from self.assigned(scope, *pair, level, condition)
        elif isinstance(target, tuple) or isinstance(value, tuple):
            raise UnsupportedError("an assignment changes the length of an array, which exactbwr does not model")
        elif target.op != "variable":
            raise InputError("an assignment sets what is no variable")
        else:
            what = f"the value of {quoted(self.variables[target.value].name)}"
            is_sure = condition is self.factory.true
            yield Assignment(
                target.value, scope.converted(value, target.type, what), level, None if is_sure else condition
            )

    def command(self, automaton: _Automaton, number: int, edge: dict[str, Any]) -> Command:
        def expression(holder: dict[str, Any], key: str, kind: Type, default: Any) -> Expression:
            tree = tree_of(holder[key]["exp"] if key in holder else default)
            return self.transients.at_rest(automaton.scope.typed(tree, kind, f"the {key}"))

        with located(place := f"the automaton {quoted(automaton.name)}, edge {number}", innermost=True):
            if ("rate" in edge and not self.kind.is_timed) or ("rate" not in edge and self.kind is Kind.CTMC):
                raise InputError("all edges of a CTMC have rates, and none in discrete time")
            source = automaton.locations[edge["location"]]
            guard = self.factory.apply(
                "&", self.is_at(automaton.location, source), expression(edge, "guard", Type.BOOL, True)
            )
            branches = []
            for destination in edge["destinations"]:
                assignments = self.assignments(
                    automaton, [*edge.get("assignments", ()), *destination.get("assignments", ())]
                )
                if (target := automaton.locations[destination["location"]]) != source:
                    assignments.append(Assignment(automaton.location.value, self.factory.literal(target)))
                branches.append(Branch(expression(destination, "probability", Type.REAL, 1), tuple(assignments)))
            if not branches:
                raise InputError("it has no destination")
            return Command(
                guard, tuple(branches), place, rate=expression(edge, "rate", Type.REAL, 1) if "rate" in edge else None
            )

    def selected(self, automaton: _Automaton, number: int, edge: dict[str, Any]) -> list[dict[str, Any]]:
        if self.kind.is_chain or "nondet-selection" not in self.document.get("features", ()):
            return [edge]
        with located(f"the automaton {quoted(automaton.name)}, edge {number}", innermost=True):
            return selected_edges(
                edge, lambda bound: int(automaton.scope.constant(tree_of(bound), Type.INT, "a bound"))
            )

    def edges(self, automaton: _Automaton) -> Iterator[tuple[str, Command]]:
        """Each with its action."""
        numbers = {action["name"]: number for number, action in enumerate(self.document.get("actions", ()), 1)}
        by_location: dict[str, list[tuple[str, Command]]] = {}
        for place, edge in enumerate(automaton.written["edges"]):
            for selected in self.selected(automaton, place, edge):
                command = self.command(automaton, place, selected)
                by_location.setdefault(edge["location"], []).append((edge.get("action", ""), command))
        for edges in by_location.values():
            yield from (edges[place] for place in storm_order([numbers.get(action, 0) for action, _ in edges]))

    def synchronisations(self, automata: list[_Automaton]) -> Iterator[Synchronisation]:
        """In Storm's order: each automaton's silent edges, and then each vector, whose first part varies fastest."""
        edges = [list(self.edges(automaton)) for automaton in automata]
        self.transients.pass_values([command for own in edges for _, command in own], self.variables)
        vectors = self.document["system"].get("syncs")
        for own in edges:
            for action, command in own:
                if not action or (len(automata) == 1 and not vectors):
                    yield Synchronisation(action, ((command,),), command.rate is not None)
        by_action = list(map(_by_action, edges))
        for vector in vectors or ():
            named = [
                (own, action)
                for own, action in zip(by_action, vector["synchronise"], strict=True)
                if action is not None
            ]
            parts = [tuple(own.get(action, ())) for own, action in reversed(named)]
            if parts and all(parts):
                rated = {command.rate is not None for part in parts for command in part}
                if len(rated) > 1:
                    raise InputError(f"the action {quoted(named[0][1])} has edges with a rate and edges without")
                yield Synchronisation(vector.get("result") or "", tuple(parts), rated.pop())

    def public_scope(self, automata: list[_Automaton]) -> JaniScope:
        """A property sees a transient's value in the state, and a local variable under its automaton's name too."""
        values = dict(self.scope.values)
        for automaton in automata:
            values[f"_loc_{automaton.name}"] = automaton.location
            for name in (variable["name"] for variable in automaton.written.get("variables", ())):
                values[f"{automaton.name}_{name}"] = automaton.scope.values[name]
                if sum(name in other.scope.values for other in automata) == 1:
                    values.setdefault(name, automaton.scope.values[name])
        public = JaniScope(self.scope, {name: self.transients.in_state(value) for name, value in values.items()})
        for written in self.document.get("variables", ()):
            if written.get("transient") and written["type"] == "bool":
                public.define(
                    Definition("label", written["name"], Name(written["name"]), f"the label {quoted(written['name'])}")
                )
        return public


def _by_action(edges: list[tuple[str, Command]]) -> dict[str, list[Command]]:
    commands: dict[str, list[Command]] = {}
    for action, command in edges:
        commands.setdefault(action, []).append(command)
    return commands


def _base_type(kind: Any) -> Type:
    name = kind["base"] if isinstance(kind, dict) else kind
    if name in ("clock", "continuous"):
        raise unsupported("a model with clocks")
    return _TYPES[name]
