"""A model that is built once, and asked many questions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from exactbwr.certificates.certificate import Check
from exactbwr.core.errors import InputError, UnsupportedError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import MeanPayoff, checked_discount
from exactbwr.enumeration import enumerate_values, require_agreement
from exactbwr.formats import certificate_file
from exactbwr.formats.objective_json import with_discount
from exactbwr.language.building import Build
from exactbwr.language.expressions import Expression
from exactbwr.language.factory import Factory
from exactbwr.language.program import Program
from exactbwr.language.scope import Scope
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.properties import Property, parse_property
from exactbwr.language.syntax.trees import Definition, Path, Query, Refused, Tree
from exactbwr.model.describing import question_of
from exactbwr.model.game import Game
from exactbwr.model.labelled import LabelledModel
from exactbwr.model.messages import located, quoted, within_nesting
from exactbwr.model.numbers import Number, fraction
from exactbwr.model.outcome import Outcome
from exactbwr.questions.claims import derived_claim, stated_standard
from exactbwr.questions.evaluation import Asked, Evaluation
from exactbwr.questions.oracles import InvalidPart, Replaying, Solving
from exactbwr.questions.posing import DeadlockChoice, default_query, discounted_query
from exactbwr.questions.results import Result, ResultVerdict, Standard
from exactbwr.questions.space import Space, Vocabulary
from exactbwr.questions.stopping import decided_at
from exactbwr.solver.posedness import require_well_posed
from exactbwr.solver.precision import Precision, narrowing
from exactbwr.solver.solution import start_scope

Prop = str | Property | None  # a property's text or name; None for the model's one natural question


class Model:
    """States with labels and rewards, and no question yet. Make one with `exactbwr.load_model`."""

    def __init__(
        self,
        source: Game | LabelledModel | Program,
        *,
        entries: Sequence[Property | Definition] = (),
        given: Mapping[str, Tree] | None = None,
        deadlock_rewards: bool | None = None,
        discount: Number | None = None,
        place: object = "the model",
    ) -> None:
        self._source, self._deadlock_rewards, self._place = source, deadlock_rewards, place
        self._discount = None if discount is None else checked_discount(fraction(discount))
        self._stopping: tuple[Expression, Space] | None = None
        own = source.properties if isinstance(source, Program) else []
        self.properties = [*own, *(entry for entry in entries if isinstance(entry, Property))]
        self._vocabulary = Vocabulary(
            source.scope if isinstance(source, Program) else Scope(Factory(), given=given),
            [entry for entry in entries if isinstance(entry, Definition)],
            {name: tree for name, tree in self.properties if name is not None},
        )
        names = [name for name, _ in self.properties if name is not None]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two properties have the name {quoted(repeated[0])}")
        if deadlock_rewards and not isinstance(source, Program):
            raise InputError("only the PRISM language and JANI leave open what a deadlock earns")
        parameters = self._vocabulary.constants.parameters
        if unknown := [name for name in given or () if name not in parameters]:
            known = f"the open ones are {', '.join(parameters)}" if parameters else "it has none"
            raise InputError(
                f"the model has no open constant {quoted(unknown[0])}; {known}. Is it one of a --props file?"
            )

    @property
    def kind(self) -> str:
        """ "DTMC", "MDP", "SMG", "CTMC" or "Markov automaton"."""
        return self._space.model.kind.value

    @property
    def size(self) -> int:
        """The number of states."""
        return self._space.model.size

    @property
    def labels(self) -> list[str]:
        return self._space.label_names

    @property
    def rewards(self) -> list[str]:
        """The names of the reward structures; "" for one that has none."""
        return [structure.name for structure in self._space.model.rewards]

    def states(self, formula: str = "true") -> list[str]:
        """The names of the states that satisfy a label or any other state formula."""
        with self._located():
            holds = Evaluation(self._space, Solving()).satisfying(parse_property(formula).tree)
        return list(self._space.model.naming.positions.at(holds.nonzero()[0]))

    def game(self, prop: Prop = None, *, brief: bool = False) -> Game:
        """The game whose values answer a property, for `solve`, `verify` and `check`.

        Args:
            prop: One P, R, S or T operator, or its name. Thresholds nested in it are decided first.
            brief: Explore nothing past a target.

        Raises:
            InputError: The property does not fit the model, or is more than one game.
            UnsupportedError: It asks for what exactbwr does not answer.
        """
        with self._located():
            if prop is None and isinstance(self._source, Game):
                return self._whole_game(self._source)
            asked = self._asked(self._property(prop))
            if not isinstance(asked.values, Query):
                _raise_if_refused(asked.values)
                raise InputError(
                    "this needs one P, R, S or T operator; a formula around them can be solved, or its --value judged"
                )
            game = Evaluation(self._space_for([asked], brief), Solving()).game(asked.values)
            require_well_posed(game)
            return replace(game, origin=game.origin.noting(*self._doubts()))

    def ask(
        self, prop: Prop = None, *, precision: Number | None = None, relative: bool = False, brief: bool = False
    ) -> Result:
        """The result of a property, with a certificate that is already checked.

        Args:
            prop: A property in PRISM's syntax, or the name of one.
            precision: Ask for proven bounds at most this far apart.
            relative: The precision is a share of the value.
            brief: Only the result is wanted, so what cannot matter from the start may be skipped.

        Raises:
            InputError: The property does not fit the model.
            UnsupportedError: It asks for what exactbwr does not answer.
            LimitError: The model or the exact numbers are too large.
        """
        wanted = Precision.of(precision, relative)

        def precisions(game: Game, states: Array | None) -> list[Precision | None]:
            return [wanted and replace(wanted, scope=states if brief else None)]

        return replace(self._answered(prop, brief, precisions, lambda outcome: True), wants_bounds=wanted is not None)

    def verify(
        self,
        prop: Prop,
        value: Any,
        *,
        epsilon: Number = 0,
        relative: bool = False,
        slack: Number = 0,
        exact: bool = False,
        method: str = "iteration",
    ) -> ResultVerdict:
        """Judge a claimed result. Nothing past a target is explored, unless the model is built already.

        Args:
            prop: A property, or the name of one.
            value: A number, an infinity, true or false, or a pair for a range.
            epsilon: The error allowed.
            relative: It is a share of the true value.
            slack: An absolute error that is allowed on top, such as the rounding of the last printed digit.
            exact: Find the exact result, even where bounds settle the verdict.
            method: With "enumerate", trying every positional strategy has to give the same values.

        Raises:
            InputError: As `ask` does, or the value is of the wrong kind.
        """
        standard = Standard.of(value, epsilon, relative, slack)

        def precisions(game: Game, states: Array | None) -> Iterable[Precision | None]:
            return [None] if exact or method == "enumerate" else narrowing(game, standard.epsilon, relative, states)

        truth = self._answered(prop, True, precisions, lambda outcome: standard.holds(outcome) is not None)
        model = self._stopping[1].model if truth.is_brief and self._stopping else self._space.model
        is_at_start = prop is None or self._asked(self._property(prop)).is_initial
        if is_at_start and (model.origin.lacks_start or not len(model.initial)):
            raise InputError("the model marks no start, so say with --start where the value is claimed")
        standard.errors(truth.outcome)
        for solution in truth.solutions if method == "enumerate" else ():
            require_agreement(enumerate_values(solution.game), solution.enclosure)
        return ResultVerdict(standard, truth)

    def check(self, certificate: Any, prop: Prop = None) -> Check:
        """Re-check a certificate. Nothing is solved, unless it is about the outermost game of a nested property.

        Args:
            certificate: An object, a file, or the file's parsed JSON.
            prop: The property that it is about.

        Raises:
            InputError: The file cannot be read, or the property does not fit the model.
        """
        document = certificate_file.read_document(certificate)
        try:
            if certificate_file.is_about_a_result(document):
                return self._checked_result(document, prop)
            return certificate_file.check(self.game(prop), document)
        except DeadlockChoice:  # the certificate's digest shows which meaning it has
            checks = (self.meaning(earns).check(document, prop) for earns in (False, True))
            return max(checks, key=bool)

    def meaning(self, deadlock_rewards: bool | None) -> "Model":
        """The same model, in which deadlocks earn their state rewards or do not."""
        other = object.__new__(Model)
        vars(other).update(vars(self), _deadlock_rewards=deadlock_rewards)
        if "_space" in vars(self):
            vars(other)["_space"] = replace(self._space, deadlock_rewards=deadlock_rewards)
        if self._stopping:
            other._stopping = self._stopping[0], replace(self._stopping[1], deadlock_rewards=deadlock_rewards)
        return other

    def explore(self, props: Sequence[Prop] = ()) -> int:
        """Build the model once: whole, or as far as brief answers to `props` need it. Returns the number of states."""
        with self._located():
            asked = [self._asked(self._property(prop)) for prop in props if self.can_ask(prop)]
            return self._space_for(asked, bool(props)).model.size

    def count_before_targets(self, props: Sequence[Prop]) -> int:
        """How many states there are, if none is explored at which all of `props` are decided."""
        with self._located():
            return self._stopped_space([self._asked(self._property(prop)) for prop in props]).model.size

    def can_ask(self, prop: Prop) -> bool:
        """Whether the property can be read. It may still not fit the model."""
        try:
            return not isinstance(self._asked(self._property(prop)).values, Refused)
        except InputError:
            return False

    def is_one_number(self, prop: Prop) -> bool:
        """Whether the property asks for the values of one game, at its start."""
        with self._located():
            if prop is None and not self.properties:
                return True
            asked = self._asked(self._property(prop))
        return (
            asked.is_number
            and asked.is_initial
            and (asked.op == "values" or len(self._space_for([asked], True).model.initial) == 1)
        )

    @contextmanager
    def _located(self) -> Iterator[None]:
        with located(self._place), within_nesting():
            yield

    def _whole_game(self, game: Game) -> Game:
        if self._discount is not None:
            if not isinstance(game.objective, MeanPayoff):
                raise InputError("this game states its own objective, so it takes no discount")
            game = with_discount(game, self._discount)
        require_well_posed(game)
        return game

    @cached_property
    def _space(self) -> Space:
        return self._new_space(None)

    def _new_space(self, stop: Expression | None) -> Space:
        source = self._source
        if isinstance(source, Program):
            build = Build(source, stop)
            return Space(build.model, self._vocabulary, build, self._deadlock_rewards)
        if isinstance(source, LabelledModel):
            return Space(source, self._vocabulary)
        return Space(LabelledModel.of(source), self._vocabulary, has_named_states=True)

    def _space_for(self, questions: list[Asked], brief: bool) -> Space:
        """A build that stops where all the questions are decided, unless one that serves them is there already."""
        return self._stopped_space(questions) if brief and "_space" not in vars(self) else self._space

    def _stopped_space(self, questions: list[Asked]) -> Space:
        stops = [self._stop(asked) for asked in questions]
        if None in stops or not stops:
            return self._space
        stop = self._vocabulary.scope.factory.apply("&", *filter(None, stops))
        if self._stopping is None or not set(stop.conjuncts) <= set(self._stopping[0].conjuncts):
            self._stopping = stop, self._new_space(stop)
        return self._stopping[1]

    def _stop(self, asked: Asked) -> Expression | None:
        return decided_at(asked, self._vocabulary) if isinstance(self._source, Program) else None

    def _property(self, prop: Prop) -> Property:
        if isinstance(self._source, Game) and not isinstance(self._source.objective, MeanPayoff):
            raise InputError("this game states its own objective, so it takes no property")
        if prop is None:
            if len(self.properties) > 1:
                names = ", ".join(name for name, _ in self.properties if name)
                raise InputError(
                    f"say which property is meant with --prop (prop= in Python); the named ones are: {names}"
                )
            path = Path("LRA" if self._discount is None else "C")
            return self.properties[0] if self.properties else Property(None, default_query(self._space.model, path))
        if isinstance(prop, Property):
            return prop
        if (name := prop.strip().strip('"')) in self._vocabulary.properties:
            return Property(name, self._vocabulary.properties[name])
        return parse_property(prop)

    def _asked(self, prop: Property) -> Asked:
        asked = Asked.of(prop.tree, self._vocabulary.expanded)
        if self._discount is None:
            return asked
        if not isinstance(asked.values, Query):
            raise InputError("a discount goes with one total, such as Rmax=? [C]")
        return asked._replace(values=discounted_query(asked.values, self._discount))

    def _doubts(self) -> list[str]:
        spaces = [vars(self).get("_space"), self._stopping and self._stopping[1]]
        return [note for space in spaces if space and space.build for note in space.build.evaluator.notes]

    def _answered(
        self,
        prop: Prop,
        brief: bool,
        precisions: Callable[[Game, Array | None], Iterable[Precision | None]],
        suffices: Callable[[Outcome], bool],
    ) -> Result:
        solving = Solving()
        with self._located():
            if prop is None and isinstance(self._source, Game) and not self.properties:
                return _game_result(self._whole_game(self._source), solving, precisions, suffices)
            found = self._property(prop)
            asked = self._asked(found)
            _raise_if_refused(asked.values)
            space = self._space_for([asked], brief)
            evaluation = Evaluation(space, solving)
            outcome = evaluation.outcome(asked, precisions, suffices)
        notes = [note for game in evaluation.games for note in game.notes] or list(space.model.origin.notes)
        is_at_start = asked.is_initial and (asked.op == "values" or len(space.model.initial) == 1)
        is_plain = asked.is_number and is_at_start and len(evaluation.games) == 1
        is_own_text = is_at_start and isinstance(asked.values, Query)
        return Result(
            found.name,
            str(evaluation.games[-1].question) if is_own_text else text_of(self._vocabulary.expanded(found.tree)),
            outcome,
            tuple(solving.solutions),
            tuple(dict.fromkeys([*notes, *evaluation.notes, *self._doubts()])),
            is_one_game=asked.is_number,
            is_plain=is_plain,
            is_brief=space is not vars(self).get("_space"),
            has_several_starts=len(space.model.initial) > 1,
        )

    def _checked_result(self, document: dict[str, Any], prop: Prop) -> Check:
        try:
            standard = stated_standard(document)
        except UnsupportedError:
            raise
        except InputError as error:
            return Check(False, str(error))
        replaying = Replaying(document["parts"])
        with self._located():
            found = self._property(prop)
            asked = self._asked(found)
            stop = self._stop(asked) if document["brief"] else None
            try:
                outcome = Evaluation(self._space if stop is None else self._new_space(stop), replaying).outcome(asked)
            except InvalidPart as error:
                return Check(False, str(error))
        derived = derived_claim(outcome, standard)
        if replaying.unused or derived != document["claim"] or derived.get("holds", True) is None:
            return Check(False, "the parts do not give the stated claim")
        return Check(True, None, derived | {"question": text_of(self._vocabulary.expanded(found.tree))})

    def __repr__(self) -> str:
        return f"<Model: {self.kind} with {self.size:,} states, labels {self.labels}, rewards {self.rewards}>"


def _raise_if_refused(tree: Tree) -> None:
    if isinstance(tree, Refused):
        raise type(tree.error)(*tree.error.args)


def _game_result(
    game: Game,
    solving: Solving,
    precisions: Callable[[Game, Array | None], Iterable[Precision | None]],
    suffices: Callable[[Outcome], bool],
) -> Result:
    """Of a game that is its own question."""
    scope = start_scope(game)
    values = solving.values(game, precisions(game, scope), lambda found: suffices(Outcome.over(found[scope])))
    return Result(
        None, question_of(game), Outcome.over(values[scope]), tuple(solving.solutions), game.notes, True, True
    )
