"""Giving each state its number through a hash table, as kernel code.

The table is far larger than the processor's cache, so whatever will be read is asked for well before.
"""

from exactbwr.core.integers import Array
from exactbwr.language.exploration.machine import FULL, STATUS, Machine, mixed
from exactbwr.language.exploration.space import (
    DONE_WAITING,
    HASHED,
    MOVE_SIZE,
    NUMBERED,
    STATES,
    TARGET,
    Space,
)
from exactbwr.runtime.kernels import helper
from exactbwr.runtime.memory import prefetch

_AHEAD = 16  # states whose slots are on their way into the cache


@helper
def hash_states(s: Space) -> None:
    """The initial ones, or all if the hash table is new."""
    mask, count = len(s.slots) - 1, s.counts[STATES]
    for state in range(s.counts[HASHED], count):
        prefetch(s.slots, _hash(s.states, min(state + _AHEAD, count - 1)) & mask)
        slot = _hash(s.states, state) & mask
        while s.slots[slot]:
            slot = (slot + 1) & mask
        s.slots[slot] = state + 1
    s.counts[HASHED] = count


@helper
def announce(s: Space, move: int) -> None:
    """Until it is numbered, a waiting move has a hash in the place of its target."""
    hashed = s.waiting[move * MOVE_SIZE + TARGET] = _hash(s.successors, move)
    prefetch(s.slots, hashed & (len(s.slots) - 1))


@helper
def number_targets(m: Machine, s: Space) -> None:
    """Of the waiting moves. A new state gets the next number."""
    for move in range(s.counts[NUMBERED], s.counts[DONE_WAITING]):
        occupant = s.slots[s.waiting[move * MOVE_SIZE + TARGET] & (len(s.slots) - 1)]
        prefetch(s.states, (max(occupant - 1, 0), 0))
    for move in range(s.counts[NUMBERED], s.counts[DONE_WAITING]):
        slot = _slot(s, move)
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
def _slot(s: Space, move: int) -> int:
    """Where the move's target is in the hash table, or belongs."""
    mask, width = len(s.slots) - 1, s.states.shape[1]
    slot = s.waiting[move * MOVE_SIZE + TARGET] & mask
    while s.slots[slot]:
        word = 0
        while word < width and s.states[s.slots[slot] - 1, word] == s.successors[move, word]:
            word += 1
        if word == width:
            break
        slot = (slot + 1) & mask
    return slot  # type: ignore[no-any-return]


@helper
def _hash(states: Array, row: int) -> int:
    hashed = 0
    for word in range(states.shape[1]):
        hashed = mixed(hashed, states[row, word])
    return mixed(hashed, 0)
