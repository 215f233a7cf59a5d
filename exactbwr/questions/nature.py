"""What a property says of nature, which picks a distribution wherever a model has a set of them."""

from exactbwr.core.arena import BLACK, WHITE
from exactbwr.core.errors import InputError
from exactbwr.language.syntax.printing import text_of
from exactbwr.language.syntax.trees import Query
from exactbwr.model import sets
from exactbwr.model.game import Game
from exactbwr.model.labelled import LabelledModel
from exactbwr.questions.signature import directed_queries


def with_worst_nature(query: Query, relation: str, model: LabelledModel) -> Query:
    """A threshold has to hold whatever nature picks, unless the query says what nature wants."""
    if model.arena.uncertainty is None or _direction_of_nature(query, model) is not None:
        return query
    worst = "min" if relation.startswith(">") else "max"
    if model.kind.is_chain:
        return query._replace(direction=worst)
    return query._replace(direction=query.direction or worst, nature=worst)


def require_nature(query: Query, model: LabelledModel) -> None:
    """Raises InputError if the model has sets of distributions, and the query does not say what nature wants."""
    uncertainty = model.arena.uncertainty
    if uncertainty is None or _direction_of_nature(query, model) is not None:
        return
    move = uncertainty.starts[(uncertainty.spare > 0).argmax()]
    state = model.naming.describe(int(model.arena.graph[0].searchsorted(move, "right")) - 1)
    fitting = directed_queries(query, model.kind.is_chain, has_sets=True)
    lines = [f"\n  {text_of(other)}" for other in fitting if query.direction in (None, other.direction)]
    order = "" if model.kind.is_chain else ", after what the player wants"
    raise InputError(
        f"the state {state} has uncertain probabilities, so the property must say whether nature wants the min or "
        f"the max{order}; these fit:{''.join(lines)}"
    )


def with_nature(game: Game, query: Query, model: LabelledModel) -> Game:
    """With nature on the side that the query gives it. `require_nature` must have passed."""
    return sets.with_nature(game, WHITE if _direction_of_nature(query, model) == "max" else BLACK)


def _direction_of_nature(query: Query, model: LabelledModel) -> str | None:
    """A chain has no player, so a single direction is nature's."""
    return query.nature or (query.direction if model.kind.is_chain else None)
