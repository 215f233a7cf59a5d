"""What the options of a run of Storm or Tempest mean for its results."""

import math
from fractions import Fraction

from exactbwr.formats.logs.command_line import Switch, parse_assignments, parse_precision, parse_switches
from exactbwr.formats.logs.reported import DEFAULT, Computation, Tolerance, throughout

_SHORT_NAMES = {"eps": "precision", "const": "constants", "c": "config", "e": "engine"}
_LINEAR_SOLVERS = ("native", "gmm++", "eigen")
_FEWEST_DIGITS = 10
_EXTRA_DIGITS = 4  # beyond those of the general precision
_FIRST_WITH_EXTRA_DIGITS = (1, 5)

_CHANGES = {
    "config": "reads options that the log does not show",
    "constraints": "restricts the abstraction of the model",
    "eliminate-chains": "removes states and moves their labels",
    "location-elimination": "merges steps of the model",
    "parametric": "leaves constants open",
    "state-limit": "may leave a part of the model unexplored",
    "to-discrete": "changes the model and the property",
}


class StormOptions:
    """An option belongs to a module. `--minmax:precision` sets that module's, and `--precision` that of all."""

    def __init__(self, command_line: str) -> None:
        self._given: dict[tuple[str, str], Switch] = {}
        for switch in parse_switches(command_line):
            module, _, name = switch.name.rpartition(":")
            self._given[module, _SHORT_NAMES.get(name, name)] = switch

    def _find(self, module: str, name: str) -> Switch | None:
        return self._given.get((module, name)) or self._given.get(("", name))

    def _argument(self, module: str, name: str) -> str:
        switch = self._find(module, name)
        return switch.argument if switch else ""

    @property
    def constants(self) -> dict[str, str]:
        return parse_assignments(self._argument("io", "constants"))

    @property
    def written_properties(self) -> str | None:
        """The argument of `--prop`, unless it names a file."""
        text = self._argument("io", "prop")
        return text if "[" in text and "]" in text else None

    @property
    def planned_properties(self) -> list[str]:
        """Those that the command line spells out, in the order in which they are checked; none if it picks some."""
        switch = self._find("io", "prop")
        if switch is None or self.written_properties is None or len(switch.arguments) > 1:
            return []
        return [text.strip() for text in self.written_properties.split(";") if "[" in text]

    @property
    def uncertainty_resolution(self) -> str:
        return self._argument("io", "uncertainty-resolution")

    @property
    def is_exact(self) -> bool:
        switch = self._find("general", "exact")
        return switch is not None and switch.argument != "floats"

    @property
    def change(self) -> str | None:
        """How an option changes the question or the model, if one does."""
        for _, name in self._given:
            if name in _CHANGES:
                return f"the run's --{name} {_CHANGES[name]}"
        return None

    def digits(self, version: tuple[int, ...]) -> int:
        """How many significant digits of a double this version prints.

        Raises:
            InputError: The precision is not a number.
        """
        switch = self._find("general", "precision")
        if switch is None or version < _FIRST_WITH_EXTRA_DIGITS:
            return _FEWEST_DIGITS
        precision = parse_precision(switch)
        if not precision:
            return _FEWEST_DIGITS
        decimals = math.ceil(math.log10(precision.denominator) - math.log10(precision.numerator))
        return max(decimals + _EXTRA_DIGITS, _FEWEST_DIGITS)

    def tolerances(self) -> dict[Computation, Tolerance]:
        """For each kind of question, the precision of the modules that work on it.

        Raises:
            InputError: A precision is not a number.
        """
        engine = self._argument("core", "engine")
        if engine in ("expl", "exploration"):
            return throughout(self._tolerance(["exploration"])._replace(is_relative=False))
        if engine in ("abs", "abstraction-refinement"):
            return throughout(self._abstraction_tolerance())
        linear = self._linear_solvers()
        minmax = ["minmax", *linear] if self._uses_policy_iteration() else ["minmax"]
        modules = {
            Computation.CHAIN: linear,
            Computation.MDP: minmax,
            Computation.GAME: ["game"],
            Computation.CHAIN_LONG_RUN: ["lra", *linear],  # the others weigh the averages of the components
            Computation.MDP_LONG_RUN: ["lra", *minmax],
            Computation.GAME_LONG_RUN: ["lra", "game"],
            Computation.STEP_BOUNDED: ["general"],
            Computation.TIME_BOUNDED: ["timebounded"],
        }
        return {computation: self._tolerance(own) for computation, own in modules.items()}

    def _linear_solvers(self) -> list[str]:
        """Unless the run names one, the solver depends on the version, the engine and other options."""
        named = {switch.argument for (_, name), switch in self._given.items() if name == "eqsolver"}
        return [solver for solver in _LINEAR_SOLVERS if solver in named] or list(_LINEAR_SOLVERS)

    def _uses_policy_iteration(self) -> bool:
        methods = {self._argument("minmax", "method"), self._argument("topological", "minmax")}
        return not methods.isdisjoint({"pi", "policy-iteration", "vi-to-pi"})

    def _tolerance(self, modules: list[str]) -> Tolerance:
        """The loosest precision that the run gives to one of `modules`; else its general one."""
        switches = [switch for module in modules if (switch := self._find(module, "precision"))]
        if not switches and (general := self._find("general", "precision")):
            switches = [general]
        epsilon = max(map(parse_precision, switches), default=DEFAULT.epsilon)
        is_absolute = any(self._find(module, "absolute") for module in modules)
        return Tolerance(epsilon, is_relative=not is_absolute)

    def _abstraction_tolerance(self) -> Tolerance:
        """This module has defaults of its own, and takes only options with its prefix."""
        switch = self._given.get(("abstraction", "precision"))
        epsilon = parse_precision(switch) if switch else Fraction(1, 1000)
        return Tolerance(epsilon, is_relative=("abstraction", "relative") in self._given)
