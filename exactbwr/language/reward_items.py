"""Reward items in the form in which a state's own are found fastest: each with a guard that is near to one box."""

from collections.abc import Iterator, Sequence

from exactbwr.core import limits
from exactbwr.language.exploration.boxes import Boxes, separated
from exactbwr.language.expressions import Expression
from exactbwr.language.factory import Factory
from exactbwr.language.program import RewardItem

_IN_TURN = 16  # so few items are simply tried one after the other
_MOST_DENIED = 16  # alternatives that overlap, of which each gets the negations of the earlier ones
_MOST_COPIED = 100  # parts of an item that all its alternatives may repeat


def split_items(factory: Factory, items: Sequence[RewardItem]) -> list[RewardItem]:
    """Items with the same sum in every state.

    A box around `s=1 | s=9000` holds most states, so that such an item would be tried nearly everywhere.
    """
    terms = [term for item in items for term in _terms(item)]
    if len(terms) <= _IN_TURN:
        return terms
    boxes = Boxes()
    return [case for term in terms for case in _cases(factory, boxes, term)]


def _terms(item: RewardItem) -> Iterator[RewardItem]:
    """JANI writes a list of items as one sum of `guard ? value : 0`."""
    total = _without_conversion(item.value)
    if not (item.guard.is_literal and item.guard.value and total.op == "+"):
        yield item
        return
    for term in map(_without_conversion, total.args):
        is_guarded = term.op == "?" and len(term.args) == 3 and term.args[2].is_literal and term.args[2].value == 0
        guard, value = term.args[:2] if is_guarded else (item.guard, term)
        yield RewardItem(guard, value, item.place)


def _without_conversion(expression: Expression) -> Expression:
    return expression.args[0] if expression.op == "real" else expression


def _cases(factory: Factory, boxes: Boxes, item: RewardItem) -> Iterator[RewardItem]:
    """An item for each alternative of the guard's first disjunction that cannot fail."""
    conjuncts = item.guard.conjuncts
    disjunction = next((conjunct for conjunct in conjuncts if conjunct.op == "|" and conjunct.is_pure), None)
    if disjunction is None or not _may_be_split(item, disjunction) or not boxes.may_split(disjunction):
        yield item
        return
    boxes.count_split(disjunction)
    for alternative in _exclusive(factory, boxes, disjunction.args):
        guard = factory.apply("&", *[alternative if conjunct is disjunction else conjunct for conjunct in conjuncts])
        yield item._replace(guard=guard)


def _may_be_split(item: RewardItem, disjunction: Expression) -> bool:
    """Whether little is copied, and the new guards stay within the limits on an expression."""
    copied = item.guard.size - disjunction.size + item.value.size
    new_size = item.guard.size + _MOST_DENIED  # each negation is one more part
    has_room = item.guard.depth < limits.NESTING and new_size < limits.EXPRESSION_NODES
    return copied <= _MOST_COPIED and has_room


def _exclusive(factory: Factory, boxes: Boxes, alternatives: Sequence[Expression]) -> Iterator[Expression]:
    """Conditions of which one holds where any of the `alternatives` does, and none elsewhere."""
    for places in separated(list(map(boxes.around, alternatives))):
        overlapping = [alternatives[place] for place in places]
        if len(overlapping) > _MOST_DENIED:
            yield factory.apply("|", *overlapping)
            continue
        for count, alternative in enumerate(overlapping):
            yield factory.apply("&", alternative, *[factory.apply("!", earlier) for earlier in overlapping[:count]])
