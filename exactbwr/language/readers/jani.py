"""JANI, with its arrays, functions, transient variables and indexed assignments."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.language.expressions import Expression, Type, evaluate
from exactbwr.language.factory import Factory
from exactbwr.language.garbage import uncollected
from exactbwr.language.program import UNBOUNDED, Command, Program, Synchronisation, Variable
from exactbwr.language.readers.jani_edges import Automaton, Edge, EdgeReader
from exactbwr.language.readers.jani_rewards import Transients
from exactbwr.language.readers.jani_schema import require_known_model
from exactbwr.language.readers.jani_scope import JaniScope, Structured
from exactbwr.language.readers.jani_trees import property_of, tree_of
from exactbwr.language.readers.prism import checked_variable
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.trees import Definition, Name, Tree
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
        readers = [EdgeReader(automaton, self.variables, self.transients) for automaton in automata]
        for reader in readers:
            self.transients.add_locations(reader.is_at, reader.transient_values())
        synchronisations = list(self.synchronisations(self.edges(readers)))
        names = self.public_scope(automata)
        completed = partial(self.transients.with_accumulation, self.scope)
        return Program(
            self.kind,
            names,
            self.variables,
            self.transients.at_rest(self.factory.apply("&", *self.restrictions)),
            synchronisations,
            self.transients.structures(self.scope),
            is_in_storms_order=all(reader.is_in_storms_order for reader in readers),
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

    def automata(self) -> list[Automaton]:
        written = {automaton["name"]: automaton for automaton in self.document["automata"]}
        automata: dict[str, Automaton] = {}
        for element in self.document["system"]["elements"]:
            own, name = written[element["automaton"]], element["automaton"]
            if element.get("input-enable"):
                raise UnsupportedError("exactbwr does not read JANI's input-enable")
            while name in automata:
                name += "_"
            with located(f"the automaton {quoted(name)}"):
                automata[name] = self.automaton(name, own)
        return list(automata.values())

    def automaton(self, name: str, written: dict[str, Any]) -> Automaton:
        locations = {location["name"]: number for number, location in enumerate(written["locations"])}
        starts = [locations[start] for start in written["initial-locations"]]
        location = self.factory.literal(0)
        if len(locations) > 1:
            location = self.factory.variable(len(self.variables), Type.INT, 0, len(locations) - 1)
            self.variables.append(Variable(f"_loc_{name}", Type.INT, 0, len(locations) - 1, None))
        else:
            self.derived_names.add(f"_loc_{name}")
        is_at_start = [self.factory.apply("=", location, self.factory.literal(start)) for start in starts]
        self.restrictions.append(self.factory.apply("|", *is_at_start))
        scope = JaniScope(self.scope, {}, written.get("functions"))
        self.declare_all(written, scope, f"{name}_")
        return Automaton(name, written, scope, location, locations)

    def edges(self, readers: list[EdgeReader]) -> list[list[Edge]]:
        """Of each automaton."""
        numbers = {action["name"]: number for number, action in enumerate(self.document.get("actions", ()), 1)}
        has_selections = not self.kind.is_chain and "nondet-selection" in self.document.get("features", ())
        edges = [reader.edges(numbers, has_selections) for reader in readers]
        self.transients.pass_values([edge.command for own in edges for edge in own], self.variables)
        return edges

    def synchronisations(self, edges: list[list[Edge]]) -> Iterator[Synchronisation]:
        """In Storm's order: each automaton's silent edges, and then each vector, whose first part varies fastest."""
        vectors = self.document["system"].get("syncs")
        for own in edges:
            for action, command in own:
                if not action or (len(edges) == 1 and not vectors):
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

    def public_scope(self, automata: list[Automaton]) -> JaniScope:
        """A property sees a transient's value in the state, and a local variable under its automaton's name too."""
        values = dict(self.scope.values)
        declarations = Counter(own["name"] for automaton in automata for own in automaton.written.get("variables", ()))
        for automaton in automata:
            values[f"_loc_{automaton.name}"] = automaton.location
            for name in (variable["name"] for variable in automaton.written.get("variables", ())):
                values[f"{automaton.name}_{name}"] = automaton.scope.values[name]
                if declarations[name] == 1:
                    values.setdefault(name, automaton.scope.values[name])
        public = JaniScope(self.scope, {name: self.transients.in_state(value) for name, value in values.items()})
        for written in self.document.get("variables", ()):
            if written.get("transient") and written["type"] == "bool":
                public.define(
                    Definition("label", written["name"], Name(written["name"]), f"the label {quoted(written['name'])}")
                )
        return public


def _by_action(edges: list[Edge]) -> dict[str, list[Command]]:
    commands: dict[str, list[Command]] = {}
    for action, command in edges:
        commands.setdefault(action, []).append(command)
    return commands


def _base_type(kind: Any) -> Type:
    name = kind["base"] if isinstance(kind, dict) else kind
    if name in ("clock", "continuous"):
        raise unsupported("a model with clocks")
    return _TYPES[name]
