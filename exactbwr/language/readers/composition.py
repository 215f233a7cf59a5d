"""How the modules of a PRISM model run together: on all shared actions, or as `system ... endsystem` says."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from exactbwr.core.errors import InputError
from exactbwr.language.program import Command
from exactbwr.language.syntax.models import Component, Parallel, Process, System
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
        behaviours = _all_together(list(modules.values()))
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


def _all_together(modules: list[list[Behaviour]]) -> list[Behaviour]:
    """By halves, so that a command is not looked at once for each module."""
    if len(modules) == 1:
        return modules[0]
    half = len(modules) // 2
    return _together(_all_together(modules[:half]), _all_together(modules[half:]), None)


def _together(left: list[Behaviour], right: list[Behaviour], shared: Set[str] | None) -> list[Behaviour]:
    """Synchronised on the `shared` actions, or else on all that both have."""
    if shared is None:
        shared = _actions(left) & _actions(right)
    alone = [behaviour for behaviour in left + right if behaviour.action not in shared]
    partners: dict[str, list[Behaviour]] = {}
    for behaviour in _pooled(right, shared):
        partners.setdefault(behaviour.action, []).append(behaviour)
    joint = [(a, b) for a in _pooled(left, shared) for b in partners.get(a.action, ())]
    if mixed := [a.action for a, b in joint if a.takes_time != b.takes_time]:
        raise InputError(f"the action {quoted(mixed[0])} joins a command that has rates with one that has none")
    return alone + [a._replace(parts=a.parts + b.parts) for a, b in joint]


def _pooled(behaviours: list[Behaviour], actions: Set[str]) -> list[Behaviour]:
    """Those with one of `actions`. A module's lone commands with the same action become one part."""
    pools: dict[object, list[Behaviour]] = {}
    for place, behaviour in enumerate(behaviours):
        if behaviour.action in actions:
            key = (behaviour.action, behaviour.takes_time, behaviour.module) if len(behaviour.parts) == 1 else place
            pools.setdefault(key, []).append(behaviour)
    return [
        pool[0] if len(pool) == 1 else pool[0]._replace(parts=(tuple(c for b in pool for c in b.parts[0]),))
        for pool in pools.values()
    ]


class _Composer:
    def __init__(self, modules: Mapping[str, list[Behaviour]], systems: list[System]) -> None:
        self.modules, self.systems = modules, {system.name: system.process for system in systems}
        self.used: list[str] = []

    def visit(self, process: Process) -> list[Behaviour]:
        if isinstance(process, Component):
            return self._named(process)
        if isinstance(process, Parallel):
            return _together(self.visit(process.left), self.visit(process.right), process.actions)
        return [b._replace(action=process.renaming.get(b.action, b.action)) for b in self.visit(process.process)]

    def _named(self, component: Component) -> list[Behaviour]:
        name = component.name
        if name in self.systems:
            return self.visit(self.systems.pop(name))
        if name not in self.modules:
            raise InputError(f"line {component.line}: there is no module or system {quoted(name)} left to use")
        self.used.append(name)
        return self.modules[name]
