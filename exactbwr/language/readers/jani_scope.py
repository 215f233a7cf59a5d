"""Names in JANI, which also has arrays and functions."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from exactbwr.core import limits
from exactbwr.core.errors import InputError
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.readers.jani_trees import tree_of
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.trees import Apply, Name, Quoted, Tree
from exactbwr.model.messages import quoted

Structured: TypeAlias = Expression | tuple["Structured", ...]  # an array is a tuple

_LONGEST_ARRAY = 10_000
_STRUCTURAL = ("element", "array", "tabulate", "call")  # they may take or give arrays


class _Expansion:
    """The work of spelling out one expression's calls and array constructors, which can multiply each other."""

    def __init__(self) -> None:
        self.count = 0
        self.calls: dict[tuple[str, tuple[Structured, ...]], Structured] = {}

    def add(self) -> None:
        self.count += 1
        if self.count > limits.JANI_EXPANSIONS:
            raise InputError(f"an expression spells out more than {limits.JANI_EXPANSIONS:,} calls and array entries")


class JaniScope(Scope):
    """`values` hides the same names further out."""

    def __init__(self, outer: Scope, values: Mapping[str, Structured], functions: list[Any] | None = None) -> None:
        super().__init__(outer.factory, given=outer.given, parent=outer)
        self.values: ChainMap[str, Structured] = ChainMap(dict(values))
        self.functions: ChainMap[str, Any] = ChainMap({function["name"]: function for function in functions or ()})
        self._regular: dict[int, Structured] = {}  # by their `id`: arrays whose elements all have one shape
        if isinstance(outer, JaniScope):
            self.values.maps += outer.values.maps
            self.functions.maps += outer.functions.maps
            self._regular = outer._regular
        self.enclosing: JaniScope = self  # where a function's body is read
        self.expansion: _Expansion | None = None  # inside a call or an array constructor

    def inner(self) -> Scope:
        return JaniScope(self, {})

    def knows(self, name: str) -> bool:
        return name in self.values or super().knows(name)

    def find(self, reference: Name | Quoted) -> Expression | None:
        if type(reference) is Name and (value := self._value(reference.name)) is not None:
            return _scalar(value)
        return super().find(reference)

    def _value(self, name: str) -> Structured | None:
        """As `values.get`, which is several times slower."""
        for values in self.values.maps:
            if name in values:
                return values[name]
        return None

    def applied(self, tree: Apply) -> Expression:
        """JANI's powers are real, even of integers."""
        if tree.op in _STRUCTURAL:
            return _scalar(self.structured(tree))
        if tree.op == "pow":
            return self.factory.apply("pow", *(self.factory.as_real(self.resolve(arg)) for arg in tree.args))
        return super().applied(tree)

    def typed(self, tree: Tree, kind: Type, what: str) -> Expression:
        return self.converted(self.resolve(tree), kind, what)

    def converted(self, expression: Expression, kind: Type, what: str) -> Expression:
        """A real may stand for an integer, as long as its value is one."""
        if expression.type is kind:
            return expression
        if Type.BOOL in (expression.type, kind):
            raise InputError(f"{what} must be of the type {kind.value}, not {expression.type.value}")
        return self.factory.apply("real" if kind is Type.REAL else "whole", expression)

    def structured(self, tree: Tree) -> Structured:
        if type(tree) is Name and (value := self._value(tree.name)) is not None:
            return value
        if type(tree) is not Apply or tree.op not in (*_STRUCTURAL, "?"):
            return self.resolve(tree)
        match tree:
            case Apply("array", elements):
                return _array(map(self.structured, elements))
            case Apply("tabulate", (Name(index), length, element)):
                count = self.constant(length, Type.INT, "the length of an array")
                if count > _LONGEST_ARRAY:
                    raise InputError(f"an array has more than {_LONGEST_ARRAY:,} elements")
                expansion = self.expansion or _Expansion()
                scopes = (self._binding({index: self.factory.literal(i)}, expansion) for i in range(count))
                return _array(scope.structured(element) for scope in scopes)
            case Apply("element", (array, index)):
                return self.element(self.structured(array), self.typed(index, Type.INT, "an index"))
            case Apply("call", (Name(name), *args)):
                return self._called(name, tuple(map(self.structured, args)))
            case Apply("?", args):
                values = [self.structured(arg) for arg in (*args[1::2], args[-1])]
                return self._chosen([self.resolve(condition) for condition in args[:-1:2]], values)
            case _:
                return self.resolve(tree)

    def element(self, array: Structured, index: Expression) -> Structured:
        if not isinstance(array, tuple) or not array:
            raise InputError("only an array with elements has an index")
        if index.is_literal and 0 <= index.value < len(array) and self._is_regular(array):
            return array[index.value]  # type: ignore[no-any-return]
        conditions = [self.factory.apply("=", index, self.factory.literal(place)) for place in range(len(array))]
        return self._chosen(conditions, [*array, self._failing(array[0])])

    def _is_regular(self, array: tuple[Structured, ...]) -> bool:
        """In any other array, the elements that are not taken bear on the type of the one that is."""
        if id(array) not in self._regular and len(set(map(_shape, array))) == 1:
            self._regular[id(array)] = array  # which keeps the `id` in use
        return id(array) in self._regular

    def _failing(self, like: Structured) -> Structured:
        if isinstance(like, tuple):
            return tuple(map(self._failing, like))
        outside = self.factory.apply("outside")
        return self.factory.apply("=", outside, self.factory.literal(0)) if like.type is Type.BOOL else outside

    def _chosen(self, conditions: list[Expression], values: list[Structured]) -> Structured:
        """The value of the first condition that holds, or else the last value."""
        if all(isinstance(value, tuple) for value in values):
            return tuple(self._chosen(conditions, list(column)) for column in zip(*values, strict=True))
        pairs = [part for pair in zip(conditions, map(_scalar, values), strict=False) for part in pair]
        return self.factory.apply("?", *pairs, _scalar(values[-1]))

    def _called(self, name: str, arguments: tuple[Structured, ...]) -> Structured:
        function = self.functions.get(name)
        if function is None or len(function["parameters"]) != len(arguments):
            raise InputError(f"there is no function {quoted(name)} with {len(arguments)} parameter(s)")
        expansion = self.expansion or _Expansion()
        if (name, arguments) not in expansion.calls:
            names = [parameter["name"] for parameter in function["parameters"]]
            body = self.enclosing._binding(dict(zip(names, arguments, strict=True)), expansion)
            expansion.calls[name, arguments] = body.structured(tree_of(function["body"]))
        return expansion.calls[name, arguments]

    def _binding(self, values: Mapping[str, Structured], expansion: _Expansion) -> JaniScope:
        """The scope for a function's body, or for an entry of an array."""
        expansion.add()
        scope = JaniScope(self, values)
        scope.enclosing = self.enclosing
        scope.expansion = expansion
        return scope


def _array(elements: Iterable[Structured]) -> Structured:
    """An array of arrays counts with all their entries."""
    array, count = [], 0
    for element in elements:
        array.append(element)
        count += _entry_count(element)
        if count > limits.JANI_EXPANSIONS:
            raise InputError(f"an array, with those inside it, has more than {limits.JANI_EXPANSIONS:,} entries")
    return tuple(array)


def _entry_count(value: Structured) -> int:
    return max(sum(map(_entry_count, value)), 1) if isinstance(value, tuple) else 1


def _shape(value: Structured) -> object:
    return tuple(map(_shape, value)) if isinstance(value, tuple) else value.type


def _scalar(value: Structured) -> Expression:
    if isinstance(value, tuple):
        raise InputError("an array stands where one value is needed")
    return value
