"""The modules of a PRISM model, of which some are renamed copies of others."""

from collections.abc import Mapping
from typing import Any

from exactbwr.core.errors import InputError
from exactbwr.language.syntax.models import Module, RenamedModule
from exactbwr.language.syntax.trees import Definition
from exactbwr.model.messages import located, quoted


def spelt_out(declarations: list[Any]) -> list[Module]:
    """The modules in the order of the file. A copy has the text of its original, and one renaming of that text.

    Raises:
        InputError: A module is defined twice, or a renaming is wrong. The message names the line.
    """
    declared: dict[str, Module | RenamedModule] = {}
    for module in declarations:
        if isinstance(module, Module | RenamedModule):
            if module.name in declared:
                raise InputError(f"line {module.line}: the module {quoted(module.name)} is defined twice")
            declared[module.name] = module
    if not declared:
        raise InputError("the model has no module; is the file empty, or cut short?")
    formulas = {entry.name for entry in declarations if isinstance(entry, Definition) and entry.kind == "formula"}
    finished = {name: module for name, module in declared.items() if isinstance(module, Module)}
    for name in declared:
        for copy in _unfinished_copies(name, declared, finished):
            with located(f"line {copy.line}"):
                finished[copy.name] = _renamed(copy, finished[copy.base], formulas)
    return [finished[name] for name in declared]


def _unfinished_copies(
    name: str, declared: Mapping[str, Module | RenamedModule], finished: Mapping[str, Module]
) -> list[RenamedModule]:
    """The copies that lead from a finished module to the one called `name`."""
    copies: dict[str, RenamedModule] = {}
    while name not in finished:
        copy = declared[name]
        assert isinstance(copy, RenamedModule)
        if name in copies:
            raise InputError(f"line {copy.line}: the module {quoted(name)} is a renaming of itself")
        if copy.base not in declared:
            raise InputError(f"line {copy.line}: there is no module {quoted(copy.base)}")
        copies[name] = copy
        name = copy.base
    return list(reversed(copies.values()))


def _renamed(copy: RenamedModule, base: Module, formulas: set[str]) -> Module:
    """`base` may be a copy itself, whose own renaming then comes first."""
    renaming = dict(copy.renaming)
    if len(renaming) < len(copy.renaming):
        raise InputError("a name is renamed twice")
    for variable in base.variables:
        name = base.renaming.get(variable.name, variable.name)
        if name not in renaming:
            raise InputError(f"the variable {quoted(name)} must be renamed")
    named_formulas = formulas & {*base.renaming, *base.renaming.values(), *renaming}
    if base.renaming and named_formulas:
        raise InputError(
            f"the formula {quoted(min(named_formulas))} cannot take part in the renaming of a renamed module, "
            "because formulas are spelt out first"
        )
    renamed_twice = {old: renaming.get(new, new) for old, new in base.renaming.items()}
    return Module(copy.name, base.variables, base.commands, copy.line, renaming | renamed_twice)
