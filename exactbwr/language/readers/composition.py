"""How the modules of a PRISM model run together: on all shared actions, or as `system ... endsystem` says."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lark import Token

from exactbwr.core.errors import InputError
from exactbwr.language.program import Command
from exactbwr.language.syntax.models import System
from exactbwr.model.messages import quoted


class Behaviour(NamedTuple):
    """Commands that fire together, one from each part."""

    action: str
    parts: tuple[tuple[Command, ...], ...]
    takes_time: bool
    module: str  # of the first part


def compose(modules: Mapping[str, list[Behaviour]], systems: list[System], renamed: set[str]) -> list[Behaviour]:
    """In Storm's order: the commands that fire alone, and then each shared action in the order of its first use.

    For that, the `renamed` modules count as the last ones.
    """
    if not systems:
        behaviours: list[Behaviour] = []
        for own in modules.values():
            behaviours = _together(behaviours, own, _actions(behaviours) & _actions(own))
    else:
        composer = _Composer(modules, systems)
        behaviours = composer.visit(next((s for s in systems if s.name is None), systems[0]).process)
        if sorted(composer.used) != sorted(modules):
            raise InputError("system ... endsystem must name each module exactly once")
    names = sorted(modules, key=renamed.__contains__)
    actions = dict.fromkeys(behaviour.action for name in names for behaviour in modules[name])
    order = {action: place for place, action in enumerate(actions, 1)}
    return sorted(behaviours, key=lambda b: 0 if len(b.parts) == 1 else order.get(b.action, len(order)))


def _actions(behaviours: list[Behaviour]) -> set[str]:
    return {behaviour.action for behaviour in behaviours} - {""}


def _together(left: list[Behaviour], right: list[Behaviour], shared: set[str]) -> list[Behaviour]:
    alone = [behaviour for behaviour in left + right if behaviour.action not in shared]
    partners: dict[str, list[Behaviour]] = {}
    for behaviour in _pooled(right, shared):
        partners.setdefault(behaviour.action, []).append(behaviour)
    joint = [(a, b) for a in _pooled(left, shared) for b in partners.get(a.action, ())]
    if mixed := [a.action for a, b in joint if a.takes_time != b.takes_time]:
        raise InputError(f"the action {quoted(mixed[0])} joins a command that has rates with one that has none")
    return alone + [a._replace(parts=a.parts + b.parts) for a, b in joint]


def _pooled(behaviours: list[Behaviour], actions: set[str]) -> list[Behaviour]:
    """Those with one of `actions`. A module's lone commands with the same action become one part."""
    pools: dict[object, Behaviour] = {}
    for place, behaviour in enumerate(behaviours):
        if behaviour.action in actions:
            key = (behaviour.action, behaviour.takes_time, behaviour.module) if len(behaviour.parts) == 1 else place
            pool = pools.get(key)
            pools[key] = behaviour if pool is None else pool._replace(parts=(pool.parts[0] + behaviour.parts[0],))
    return list(pools.values())


class _Composer:
    def __init__(self, modules: Mapping[str, list[Behaviour]], systems: list[System]) -> None:
        self.modules, self.systems = modules, {system.name: system.process for system in systems}
        self.used: list[str] = []

    def visit(self, process: Any) -> list[Behaviour]:
        if isinstance(process, Token):
            return self._named(process)
        first, *rest = process.children
        behaviours = self.visit(first)
        if process.data == "hiding":
            return [b._replace(action="") if b.action in rest[0].children else b for b in behaviours]
        if process.data == "relabelling":
            renaming = {pair.children[0].value: pair.children[1].value for pair in rest}
            return [b._replace(action=renaming.get(b.action, b.action)) for b in behaviours]
        others = self.visit(rest[-1])
        if process.data == "parallel":
            return _together(behaviours, others, _actions(behaviours) & _actions(others))
        shared = {name.value for name in rest[0].children if name} if process.data == "synchronised" else set()
        return _together(behaviours, others, shared)

    def _named(self, name: Token) -> list[Behaviour]:
        if name.type == "STRING" and name.value in self.systems:
            return self.visit(self.systems.pop(name.value))
        if name.value not in self.modules:
            raise InputError(f"line {name.line}: there is no module or system {quoted(name.value)} left to use")
        self.used.append(name.value)
        return self.modules[name.value]
