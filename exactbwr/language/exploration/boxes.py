"""What a condition says about single integers, so that it need not be evaluated where it cannot hold.

A *term* is an integer or a Boolean that cannot fail, most often a variable. A *box* confines some terms to intervals.
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.integers import Array
from exactbwr.language.expressions import Expression

Box: TypeAlias = dict[Expression, tuple[int, int]]  # both ends belong to an interval

_COMMON = 8  # guards that make a term worth working out in every state
_SHORT_DISJUNCTION = 16  # alternatives
_MOST_SPLITS = 16  # conditions in which a longer disjunction is split
_NEGATED = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


class Cover(NamedTuple):
    """A condition holds just where one of the `boxes` does, and all of the `rest`."""

    boxes: list[Box]
    rest: list[Expression]


class Intervals(NamedTuple):
    """Many boxes as arrays, with an entry for each interval of each box."""

    boxes: Array
    terms: Array  # places in a list of terms
    lows: Array
    highs: Array


class Boxes:
    def __init__(self, terms: Container[Expression] | None = None) -> None:
        """`terms` are those that may be used beside the variables. By default all may."""
        self._terms = terms
        self._of_conjuncts: dict[Expression, Box | None] = {}
        self._covers: dict[Expression, Cover] = {}
        self._splits: Counter[Expression] = Counter()  # of each disjunction so far

    def cover(self, condition: Expression) -> Cover:
        """Only one disjunction is split, so that there are no more boxes than the condition has parts."""
        if condition not in self._covers:
            self._covers[condition] = self._new_cover(condition)
        return self._covers[condition]

    def _new_cover(self, condition: Expression) -> Cover:
        if not condition.high:  # it never holds
            return Cover([], [])
        box, rest = self._split(condition)
        for conjunct in rest:
            if conjunct.op == "|" and conjunct.is_pure and self.may_split(conjunct):
                self.count_split(conjunct)
                boxes, rests = zip(*map(self._split, conjunct.args), strict=True)
                if all(boxes):
                    if not any(rests):  # the boxes say all that the disjunction does
                        rest = [other for other in rest if other is not conjunct]
                    return Cover([meet([box, alternative]) for alternative in boxes], rest)
        return Cover([box], rest)

    def may_split(self, disjunction: Expression) -> bool:
        """Splitting a long formula in every use would take quadratic time."""
        return len(disjunction.args) <= _SHORT_DISJUNCTION or self._splits[disjunction] < _MOST_SPLITS

    def count_split(self, disjunction: Expression) -> None:
        self._splits[disjunction] += 1

    def around(self, condition: Expression) -> Box:
        """A box outside which the condition does not hold."""
        return hull(self.cover(condition).boxes)

    def _split(self, condition: Expression) -> tuple[Box, list[Expression]]:
        """The conjuncts that are intervals, and the others."""
        boxes, rest = [], []
        for conjunct in condition.conjuncts:
            if conjunct not in self._of_conjuncts:
                self._of_conjuncts[conjunct] = self._usable(_as_box(conjunct))
            if (box := self._of_conjuncts[conjunct]) is None:
                rest.append(conjunct)
            else:
                boxes.append(box)
        return meet(boxes), rest

    def _usable(self, box: Box | None) -> Box | None:
        if box and self._terms is not None and any(term.op != "variable" and term not in self._terms for term in box):
            return None
        return box


def common_terms(conditions: Iterable[Expression]) -> set[Expression]:
    """Those that many of the `conditions` confine."""
    conjuncts = Counter(conjunct for condition in conditions for conjunct in condition.conjuncts)
    terms: Counter[Expression] = Counter()
    for conjunct, count in conjuncts.items():
        for term in _as_box(conjunct) or ():
            terms[term] += count
    return {term for term, count in terms.items() if count >= _COMMON}


def around_negation(condition: Expression) -> Box:
    """A box outside which the condition holds."""
    return _as_box(condition, is_negated=True) or {}


def _as_box(condition: Expression, is_negated: bool = False) -> Box | None:
    """The box that says the same as the condition or its negation, if there is one with at most one term."""
    if not condition.is_pure:
        return None
    if condition.is_literal:
        return {} if condition.value != is_negated else None
    if condition.op == "!":
        return _as_box(condition.args[0], not is_negated)
    if condition.op == "variable":
        return {condition: (0, 0) if is_negated else (1, 1)}
    if condition.op not in _NEGATED:
        return None
    op = _NEGATED[condition.op] if is_negated else condition.op
    term, bound = condition.args
    if term.is_literal:
        op, term, bound = _MIRRORED[op], bound, term
    if not bound.is_literal:
        return None
    value = int(bound.value)
    if op == "!=" and value in (term.low, term.high):
        op = ">" if value == term.low else "<"
    if op == "!=":
        return None
    intervals = {
        "<": (term.low, value - 1),
        "<=": (term.low, value),
        "=": (value, value),
        ">=": (value, term.high),
        ">": (value + 1, term.high),
    }
    return {term: intervals[op]}


def meet(boxes: Sequence[Box]) -> Box:
    """The intersection. An interval of it may be empty."""
    if len(boxes) == 1:
        return boxes[0]
    met: Box = {}
    for box in boxes:
        for term, interval in box.items():
            if term in met:
                (low, high), (old_low, old_high) = interval, met[term]
                met[term] = max(low, old_low), min(high, old_high)
            else:
                met[term] = interval
    return met


def hull(boxes: Sequence[Box]) -> Box:
    """A box that holds them all."""
    if len(boxes) < 2:
        return boxes[0] if boxes else {}
    around: Box = {}
    for term in boxes[0]:
        if all(term in box for box in boxes):
            lows, highs = zip(*[box[term] for box in boxes], strict=True)
            around[term] = min(lows), max(highs)
    return around


def separated(boxes: Sequence[Box]) -> list[list[int]]:
    """The boxes' places, in groups. No state lies in boxes of two groups."""
    groups = [list(range(len(boxes)))]
    for term in hull(boxes):
        parts: list[list[int]] = []
        for group in groups:
            reached = None  # by the intervals so far
            for (low, high), place in sorted((boxes[place][term], place) for place in group):
                if reached is None or reached < low:
                    parts.append([])
                    reached = high
                parts[-1].append(place)
                reached = max(reached, high)
        groups = parts
    return groups


def narrowest(box: Box, count: int) -> Box:
    """With only the `count` terms that rule out most."""
    terms = sorted(box, key=lambda term: -_ruled_out(*box[term], _value_count(term)))
    return {term: box[term] for term in terms[:count]}


def as_intervals(boxes: Sequence[Box]) -> tuple[Intervals, list[Expression]]:
    """With the list of their terms."""
    uses = list(chain.from_iterable(boxes))
    places = {term: place for place, term in enumerate(dict.fromkeys(uses))}
    ends = np.fromiter(chain.from_iterable(chain.from_iterable(map(dict.values, boxes))), dtype=np.int64)
    intervals = Intervals(
        boxes=np.arange(len(boxes)).repeat(list(map(len, boxes))),
        terms=np.fromiter(map(places.__getitem__, uses), dtype=np.int64),
        lows=ends[0::2],
        highs=ends[1::2],
    )
    return intervals, list(places)


def clustered(boxes: Sequence[Box]) -> list[int]:
    """An order in which neighbours have small hulls: by their intervals, from the term that rules out most."""
    return clustered_intervals(*as_intervals(boxes), len(boxes))


def clustered_intervals(intervals: Intervals, terms: list[Expression], box_count: int) -> list[int]:
    """As `clustered`, from the result of `as_intervals`."""
    value_counts = np.array(list(map(_value_count, terms)), dtype=np.int64)
    shares = _ruled_out(intervals.lows, intervals.highs, value_counts[intervals.terms])
    best_first = np.argsort(-np.bincount(intervals.terms, shares), kind="stable")  # the terms, by what they rule out
    ranks = best_first.argsort()[intervals.terms]  # of each interval's term
    by_box_and_rank = (intervals.boxes * len(terms) + ranks).argsort()
    rows = np.column_stack([ranks, intervals.lows, intervals.highs])[by_box_and_rank]

    # A box's key is the list of its rows. Bytes sort faster than lists, and in the same order if each number is made
    # positive and written with its highest byte first.
    text = (rows + 2**62).astype(">i8").tobytes()
    starts = ints.offsets(np.bincount(intervals.boxes, minlength=box_count)) * 3 * rows.itemsize
    keys = [text[start:end] for start, end in pairwise(starts.tolist())]
    return sorted(range(box_count), key=keys.__getitem__)


def _value_count(term: Expression) -> int:
    return term.high - term.low + 1


def _ruled_out(low: Any, high: Any, value_count: Any) -> Any:
    """The share of a term's values that lie outside an interval. Of numbers, or of arrays."""
    return 1 - (high - low + 1) / value_count
