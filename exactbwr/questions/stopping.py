"""Where exploration may stop, because a question is decided there."""

from contextlib import suppress

from exactbwr.core.errors import InputError
from exactbwr.language.expressions import Expression, Type
from exactbwr.language.syntax.trees import Apply, Path, Query
from exactbwr.questions.evaluation import Asked
from exactbwr.questions.posing import as_until
from exactbwr.questions.space import Vocabulary


def decided_at(asked: Asked, vocabulary: Vocabulary) -> Expression | None:
    """The states of a program at which the question is decided, if the variables alone say so."""
    query = asked.values
    if not isinstance(query, Query) or not asked.is_initial:
        return None
    with suppress(InputError):
        if query.operator == "P":
            stay, goal, steps, _ = as_until(query.path)
            if steps is None or steps.first is None:
                return vocabulary.constants.typed(Apply("|", (goal, Apply("!", (stay,)))), Type.BOOL, "a target")
        elif query.operator != "LRA" and isinstance(query.path, Path) and query.path.op in ("F", "Fc", "F0"):
            return vocabulary.constants.typed(query.path.args[0], Type.BOOL, "a target")
    return None
