"""Giving each state its number through a hash table, as kernel code."""

from exactbwr.core.integers import Array
from exactbwr.language.exploration.machine import FULL, STATUS, Machine, mixed
from exactbwr.language.exploration.space import (
    BATCH_MOVES,
    DONE_WAITING,
    FETCHED,
    HASHED,
    MOVE_SIZE,
    NUMBERED,
    STATES,
    TARGET,
    Space,
)
from exactbwr.runtime.kernels import helper


@helper
def hash_states(s: Space) -> None:
    """The initial ones, or all if the hash table is new."""
    while s.counts[HASHED] < s.counts[STATES]:
        first = s.counts[HASHED]
        s.counts[HASHED] = min(first + BATCH_MOVES, s.counts[STATES])
        s.counts[FETCHED] = _fetch(s.slots, s.states, s.states, first, s.counts[HASHED])
        for state in range(first, s.counts[HASHED]):
            s.slots[_slot(s.slots, s.states, s.states, state)] = state + 1


@helper
def number_targets(m: Machine, s: Space) -> None:
    """Of the waiting moves. A new state gets the next number."""
    s.counts[FETCHED] = _fetch(s.slots, s.states, s.successors, s.counts[NUMBERED], s.counts[DONE_WAITING])
    for move in range(s.counts[NUMBERED], s.counts[DONE_WAITING]):
        slot = _slot(s.slots, s.states, s.successors, move)
        if not s.slots[slot]:
            if s.counts[STATES] == len(s.states):
                m.control[STATUS] = FULL
                return
            for word in range(s.states.shape[1]):
                s.states[s.counts[STATES], word] = s.successors[move, word]
            s.counts[STATES] += 1
            s.counts[HASHED] = s.slots[slot] = s.counts[STATES]
        s.waiting[move * MOVE_SIZE + TARGET] = s.slots[slot] - 1
        s.counts[NUMBERED] += 1


@helper
def _fetch(slots: Array, states: Array, sought: Array, first: int, end: int) -> int:
    """Bring into the cache what the search for these rows of `sought` will read. The result only keeps the reads alive.

    Without branches between them, the processor waits for many reads at once. One by one they take half a build's time.
    """
    fetched = 0
    for row in range(first, end):
        fetched ^= states[slots[_hash(sought, row) & (len(slots) - 1)] - 1, 0]
    return fetched


@helper
def _slot(slots: Array, states: Array, sought: Array, row: int) -> int:
    """Where this row of `sought` is in the hash table, or belongs."""
    slot, width = _hash(sought, row) & (len(slots) - 1), states.shape[1]
    while slots[slot]:
        word = 0
        while word < width and states[slots[slot] - 1, word] == sought[row, word]:
            word += 1
        if word == width:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@helper
def _hash(states: Array, row: int) -> int:
    hashed = 0
    for word in range(states.shape[1]):
        hashed = mixed(hashed, states[row, word])
    return mixed(hashed, 0)
