"""Which side a tool gave to nature, in a model with intervals."""

from collections.abc import Callable

from exactbwr.core.errors import InputError
from exactbwr.formats.logs.reported import Reported
from exactbwr.language.syntax.trees import Apply, Filter, Path, Query, Tree
from exactbwr.questions.loading import LoggedModel

_OPPOSITE = {"min": "max", "max": "min"}
_ABSOLUTE = {"min": "min", "minimize": "min", "max": "max", "maximize": "max"}


def as_prism_means(tree: Tree, logged: LoggedModel, reported: Reported) -> Tree:
    """In PRISM, nature sides with the player of a `Pmax=?` or a `Pmin=?` that says no more.

    Raises:
        InputError: The model has intervals, and the tool's had none.
    """
    if not logged.has_sets or reported.kind is None:
        return tree
    if not reported.has_intervals:
        raise InputError("this model has intervals, but the tool's had none")

    def helped(query: Query) -> Query:
        is_open = query.nature is None and query.relation is None and not logged.kind.is_chain
        return query._replace(path=_each_query(query.path, helped), nature=query.direction if is_open else query.nature)

    return _each_query(tree, helped)


def as_storm_means(asked: Filter, logged: LoggedModel, reported: Reported) -> Filter:
    """Storm's formulas do not speak of nature. A switch does, for the outermost operator.

    Raises:
        InputError: The log does not settle what nature wanted.
    """
    if not logged.has_sets:
        return asked

    def refused(query: Query) -> Query:
        raise InputError("the model has intervals, and Storm does not say what nature wants in a nested operator")

    query = asked.values
    for inner in (asked.states, query.path if isinstance(query, Query) else query):
        _each_query(inner, refused)
    if not isinstance(query, Query):
        return asked
    return asked._replace(values=_resolved(query, reported.uncertainty_resolution, logged.kind.is_chain))


def _resolved(query: Query, mode: str, is_chain: bool) -> Query:
    if mode not in (*_ABSOLUTE, "robust", "cooperative"):
        raise InputError("the model has intervals, but no --uncertainty-resolution in the log says what nature wants")
    if is_chain:
        if mode not in _ABSOLUTE or query.direction not in (None, _ABSOLUTE[mode]):
            raise InputError(
                f"in a chain, --uncertainty-resolution {mode} and this formula do not settle nature's side"
            )
        return query._replace(direction=_ABSOLUTE[mode])
    direction = query.direction
    if direction is None and query.relation is not None:  # a threshold is to hold for the worst strategy
        direction = "min" if query.relation.startswith(">") else "max"
    if direction is None or query.coalition is not None:
        raise InputError("the model has intervals, and the formula does not say what its one player wants")
    by_mode = _ABSOLUTE | {"robust": _OPPOSITE[direction], "cooperative": direction}
    return query._replace(direction=direction, nature=by_mode[mode])


def _each_query(tree: Tree, changed: Callable[[Query], Query]) -> Tree:
    """With each outermost query changed."""
    match tree:
        case Query():
            return changed(tree)
        case Apply() | Path():
            return tree._replace(args=tuple(_each_query(arg, changed) for arg in tree.args))
        case Filter(op, values, states):
            return Filter(op, _each_query(values, changed), _each_query(states, changed))
        case _:
            return tree
