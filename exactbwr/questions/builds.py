"""A model's builds: the whole one, and the latest that stopped at targets. Each is made once."""

from collections.abc import Sequence
from contextlib import suppress

from exactbwr.core.errors import InputError
from exactbwr.language.building import Build
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.program import Program
from exactbwr.language.syntax.trees import Query
from exactbwr.model.labelled import LabelledModel
from exactbwr.model.rounded import FIRST_BITS
from exactbwr.questions.catalogue import Catalogue, Question
from exactbwr.questions.paths import plan_of
from exactbwr.questions.space import Space


class Builds:
    def __init__(self, catalogue: Catalogue, bits: int = FIRST_BITS) -> None:
        self._catalogue, self.bits = catalogue, bits
        self._finer: Builds | None = None
        self._whole: Space | None = None
        self._stopped: Space | None = None

    def with_bits(self, bits: int) -> "Builds":
        """The builds whose irrational numbers have at least so many bits. Each has twice as many as the one before."""
        if bits <= self.bits:
            return self
        self._finer = self._finer or Builds(self._catalogue, 2 * self.bits)
        return self._finer.with_bits(bits)

    @property
    def whole(self) -> Space:
        if self._whole is None:
            self._whole = self._built(None)
        return self._whole

    def brief(self, questions: Sequence[Question]) -> Space:
        """A build that is enough for the results of `questions`. The whole one serves, if it is there already."""
        return self._whole or self.stopped(questions)

    def stopped(self, questions: Sequence[Question]) -> Space:
        """A build that stops where all `questions` are decided, or an earlier one that stopped no sooner."""
        stops = [self._stop(question) for question in questions]
        if not stops or None in stops:
            return self.whole
        stop = self._catalogue.vocabulary.scope.factory.apply("&", *filter(None, stops))
        earlier = None if self._stopped is None else self._stopped.stop
        if self._stopped is None or earlier is None or not set(stop.conjuncts) <= set(earlier.conjuncts):
            self._stopped = self._built(stop)
        return self._stopped

    def stopped_exactly(self, question: Question) -> Space:
        """The build that a brief certificate is about."""
        stop = self._stop(question)
        return self.whole if stop is None else self._built(stop)

    def is_checkable(self, space: Space, question: Question) -> bool:
        """Whether a checker would make this very build, and not one that stops sooner."""
        if space.stop is None:
            return True
        own = self._stop(question)
        return own is not None and set(own.conjuncts) == set(space.stop.conjuncts)

    @property
    def notes(self) -> list[str]:
        """What evaluating labels and rewards has shown so far."""
        spaces = filter(None, (self._whole, self._stopped))
        return [note for space in spaces if space.build for note in space.build.evaluator.notes]

    def _built(self, stop: Expression | None) -> Space:
        source, vocabulary, signature = self._catalogue.source, self._catalogue.vocabulary, self._catalogue.signature
        if isinstance(source, Program):
            build = Build(source, stop, self.bits)
            return Space(build.model, signature, vocabulary, build, stop, bits=self.bits)
        if isinstance(source, LabelledModel):
            return Space(source, signature, vocabulary, bits=self.bits)
        return Space(LabelledModel.of(source), signature, vocabulary, has_named_states=True, bits=self.bits)

    def _stop(self, question: Question) -> Expression | None:
        """The states of a program at which the question is decided, if the variables alone say so."""
        source, constants = self._catalogue.source, self._catalogue.vocabulary.constants
        if not isinstance(source, Program) or not isinstance(question.values, Query) or not question.is_initial:
            return None
        if (decided := plan_of(question.values, source.kind, constants).decided) is not None:
            with suppress(InputError):  # it holds a nested operator, or a label such as "deadlock"
                return constants.typed(decided, Type.BOOL, "a target")
        return None
