"""The verdicts on the results that share one build of the model."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from exactbwr.core.errors import ExactBWRError, InputError
from exactbwr.formats.certificates.writing import certificate_text
from exactbwr.formats.files import PathLike
from exactbwr.formats.logs import Reported
from exactbwr.model.labelled import Kind
from exactbwr.questions.loading import load_for_log
from exactbwr.questions.model import Model, NoTruthValue
from exactbwr.results.verdict import Verdict
from exactbwr.runtime.progress import report, time_limit
from exactbwr.verification.audit.rows import Row

DEFAULT_EPSILON = Fraction(1, 10**6)
_CONVERTED = re.compile(r'"(label_|rewardmodel_)(\w+)"')  # how Storm renames, when it turns a model into JANI
_OTHER = ", so the log is of another model or of other constants"

Numbered = tuple[int, Reported]  # with its place in the audit


@dataclass(frozen=True)
class Judge:
    """The settings of an audit."""

    path: PathLike
    props: PathLike | None
    format: str | None
    deadlock_rewards: bool | None
    epsilon: Fraction | None
    timeout: float | None
    keeps_certificates: bool

    def __call__(self, results: list[Numbered]) -> list[Row]:
        return list(self.rows(results))

    def rows(self, results: list[Numbered]) -> Iterator[Row]:
        """The results have the same constants, family and state count."""
        try:
            with time_limit(self.timeout):
                model = self._built([result for _, result in results])
        except (ExactBWRError, MemoryError) as error:
            is_bad = isinstance(error, InputError)
            yield from (Row(number, result, reason=_reason(error), is_misfit=is_bad) for number, result in results)
            return
        for number, result in results:
            report(f"judging {result.name or result.formula}")
            try:
                with time_limit(self.timeout):
                    row = self._judged(model, number, result)
            except (ExactBWRError, MemoryError) as error:
                row = Row(number, result, reason=_reason(error))
            yield row

    def _built(self, results: list[Reported]) -> Model:
        first = results[0]
        tools_meaning = None if first.family is None else first.family == "prism"
        model = load_for_log(self.path, first.constants, self.props, self.format)
        model = model.meaning(tools_meaning if self.deadlock_rewards is None else self.deadlock_rewards)
        props = [_prop(model, result) for result in results]
        if not (props := [prop for prop in props if model.can_ask(prop)]):
            return model
        is_whole = first.states is not None and first.family == "prism"
        is_shared = self.keeps_certificates and len(set(props)) > 1  # each certificate names its own build
        explored = model.explore(() if is_whole or is_shared else props)
        if first.states is not None and first.states != explored:
            _require_count(model, props, first)
        return model

    def _judged(self, model: Model, number: int, result: Reported) -> Row:
        prop = _prop(model, result)
        lacks_filter = result.family == "storm" and prop != result.name
        if lacks_filter and not result.is_at_start:
            raise InputError("Storm's log does not say which states this result is of; give its --props")
        verdict = self._verdict(model, prop, result)
        assert verdict.truth is not None
        if not verdict.holds and verdict.truth.has_several_starts:
            if lacks_filter and "[" not in result.value:
                raise InputError("Storm's log does not say how the initial states were combined; give its --props")
        elif not verdict.holds and prop == result.name and result.is_at_start:
            with suppress(InputError):  # the name may have stood for another formula then
                verdict = self._verdict(model, result.formula, result) or verdict
        row = Row.of(number, result, verdict)
        return replace(row, certificate=certificate_text(verdict.certificate)) if self.keeps_certificates else row

    def _verdict(self, model: Model, prop: str, result: Reported) -> Verdict:
        epsilon, is_relative = self._standard(result)
        judge = partial(model.verify, prop, epsilon=epsilon, relative=is_relative, slack=result.rounding)
        try:
            return judge(result.value)
        except NoTruthValue:
            if result.value not in ("0", "1"):
                raise
            return judge(result.value == "1")  # as some versions of Storm print it

    def _standard(self, result: Reported) -> tuple[Fraction, bool]:
        """ε, and whether it is relative."""
        if self.epsilon is not None:
            return self.epsilon, True
        if result.precision is None and result.is_exact and not result.rounding:
            return Fraction(0), True
        return DEFAULT_EPSILON if result.precision is None else result.precision, not result.is_absolute


def _prop(model: Model, result: Reported) -> str:
    """PRISM prints what it was given. Storm's formula is its own reprint, so there a name is better."""
    if result.family != "storm":
        return result.formula
    if result.name is not None and any(result.name == name for name, _ in model.properties):
        return result.name
    formula = result.formula
    for prefix, name in _CONVERTED.findall(formula):
        known = model.labels if prefix == "label_" else model.rewards
        if prefix + name not in known and name in known:
            formula = formula.replace(f'"{prefix}{name}"', f'"{name}"')
    return formula


def _require_count(model: Model, props: list[str], result: Reported) -> None:
    """Storm may stop building at the targets, so its count can lie anywhere between ours with and without that."""
    assert result.states is not None
    if result.family == "storm" and (fewest := model.count_before_targets(props)) > result.states:
        raise InputError(f"the log counts {result.states:,} states, but this model has at least {fewest:,}{_OTHER}")
    if result.family == "storm" and model.kind == Kind.MA.value:
        return  # some versions also count the states that only a rate leads to where an instant choice comes first
    if result.family != "storm" or result.states > model.size:
        raise InputError(f"the log counts {result.states:,} states, but this model has {model.size:,}{_OTHER}")


def _reason(error: BaseException) -> str:
    return "out of memory" if isinstance(error, MemoryError) else str(error)
