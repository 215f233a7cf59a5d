"""`load_model` and `load`: from a file to a model, or straight to one game."""

from collections.abc import Mapping
from typing import Any

from exactbwr.formats import files
from exactbwr.formats.files import PathLike
from exactbwr.formats.loading import read_source
from exactbwr.formats.models.stormpy_models import labelled_model
from exactbwr.language.scope import parse_constants
from exactbwr.language.syntax.properties import parse_properties
from exactbwr.model.errors import located
from exactbwr.model.game import Game
from exactbwr.model.numbers import Number
from exactbwr.questions.model import Model

Constants = str | Mapping[str, Any] | None


def load_model(
    path: PathLike,
    *,
    constants: Constants = None,
    props: PathLike | None = None,
    format: str | None = None,
    deadlock_rewards: bool | None = None,
    discount: Number | None = None,
    build: bool = True,
) -> Model:
    """Read a model and build it, once for all its questions.

    Args:
        path: A file in any format that exactbwr reads.
        constants: Values for the open constants of the model and of `props`, as "K=2,p=0.5" or as a mapping.
        props: A property file, with its constants, labels and named properties.
        format: If the file's ending does not say.
        deadlock_rewards: Whether a state without a move earns its state reward, as in PRISM, or not, as in Storm.
        discount: Totals are discounted by this factor.
        build: If false, states are explored only when a question needs them, and only as far as a brief one does.

    Raises:
        InputError: A file is malformed, or a reachable state has a wrong sum, range or number.
        UnsupportedError: The model has intervals, clocks, partial observation or concurrent moves.
        LimitError: It has too many states.
    """
    with located(props):
        entries = [] if props is None else list(parse_properties(files.read_source_text(props)))
    with located(path):
        given = parse_constants(constants)
        source = read_source(path, format, given)
        model = Model(
            source, entries=entries, given=given, deadlock_rewards=deadlock_rewards, discount=discount, place=path
        )
    return model.prepare() if build else model


def load(
    path: PathLike,
    *,
    prop: str | None = None,
    constants: Constants = None,
    props: PathLike | None = None,
    format: str | None = None,
    deadlock_rewards: bool | None = None,
    discount: Number | None = None,
) -> Game:
    """Read one game from a file.

    Args:
        path: A game, or a model checker's file.
        prop: The question that makes a game of a model, in PRISM's syntax; or a property's name.
        constants: As for `load_model`, and so are the other arguments.

    Raises:
        InputError: As `load_model` does, or the property does not fit the model.
    """
    how: dict[str, Any] = {"props": props, "format": format, "deadlock_rewards": deadlock_rewards, "discount": discount}
    return load_model(path, constants=constants, build=False, **how).game(prop)


def from_stormpy(model: Any, *, prop: str | None = None) -> Game:
    """A game from a sparse model that stormpy built. Positions are named by that model's state indices.

    Args:
        model: A DTMC, MDP, SMG, CTMC or Markov automaton, in floats or exact.
        prop: The question.

    Raises:
        InputError: The property does not fit the model.
    """
    return Model(labelled_model(model)).game(prop)
