"""The kernel that explores a program breadth first.

It stops whenever the machine has a question or an array is full, and is then called again. It always resumes at the
beginning of a state, so expanding one must be safe to repeat.
"""

from typing import NamedTuple

from exactbwr.core.integers import Array
from exactbwr.language.exploration.machine import (
    LOW,
    MASK,
    ONE,
    PRODUCT,
    SHAPE,
    SHIFT,
    STATUS,
    SUM,
    WORD,
    ZERO,
    Machine,
    begin_key,
    combined,
    find_key,
    mixed,
    run,
)
from exactbwr.runtime.kernels import helper, kernel_in_place

FULL = 10  # a further status: an array of `Space` needs more room
COMMANDS_PER_WORD = 62

# The columns of `Tables.commands`. The commands of a part are consecutive, and so are the parts of a synchronisation.
GUARD, DISTRIBUTION, FIRST_BRANCH, BRANCHES, SYNCHRONISATION, PART_START, PART_SIZE = range(7)
# The columns of `Tables.synchronisations`
PARTS, MERGES = range(2)
# The columns of `Space.firings`
CHOICE, FIRED, COMBINATION, RATE = range(4)
DEADLOCK, STOPPED = -1, -2  # what fires in a state that is given a loop
# The entries of `Space.counts`. Those from CHOICES to FIRINGS go back to their DONE_ twins when a state is begun again.
EXPANDED, STATES, INDEXED, CHOICES, MOVES, FIRINGS, DONE_CHOICES, DONE_MOVES, DONE_FIRINGS, ROW, COMMAND = range(11)
# The rows of `Space.odometer`, which has a column for each part of the synchronisation that is firing
FIRST, PICKED, SHARES, BRANCH = range(4)


class Tables(NamedTuple):
    """The program."""

    commands: Array
    synchronisations: Array
    updates: Array  # per branch and level: the code, or -1
    mask_rows: Array  # per variable: its first row in `masks`, or -1
    masks: Array  # per value of a variable: the commands whose guards allow it. Row 0 has all that can be enabled.
    bit_numbers: Array  # of a power of two, by its remainder modulo 67
    stop: int  # the code that says whether a state is left unexplored, or -1


class Space(NamedTuple):
    """What is found."""

    counts: Array
    states: Array  # a row of words each
    slots: Array  # a hash table of the states' numbers plus 1
    choice_starts: Array
    move_starts: Array
    shapes: Array  # per choice: the memo's entry that lists its weights, or 0 for the one weight 1
    targets: Array
    firings: Array
    row_targets: Array  # the moves of the choice that is being made,
    row_weights: Array  # unsorted
    allowed: Array
    enabled: Array
    odometer: Array


@kernel_in_place
def expand(m: Machine, t: Tables, s: Space, last: int) -> None:
    """Expand states until all are done or `last` is reached, unless the machine's status says why not."""
    while s.counts[INDEXED] < s.counts[STATES]:
        for word in range(len(m.next_words)):
            m.next_words[word] = s.states[s.counts[INDEXED], word]
        s.slots[_slot(m, s)] = s.counts[INDEXED] + 1
        s.counts[INDEXED] += 1
    while s.counts[EXPANDED] < min(s.counts[STATES], last):
        for i in range(3):
            s.counts[CHOICES + i] = s.counts[DONE_CHOICES + i]
        s.counts[ROW] = 0
        _expand_state(m, t, s)
        if m.control[STATUS]:
            return
        for i in range(3):
            s.counts[DONE_CHOICES + i] = s.counts[CHOICES + i]
        s.counts[EXPANDED] += 1
        s.choice_starts[s.counts[EXPANDED]] = s.counts[CHOICES]


@helper
def _expand_state(m: Machine, t: Tables, s: Space) -> None:
    _copy_state(m, s)
    _unpack(m)
    s.counts[COMMAND] = -1
    is_stopped = t.stop >= 0 and run(m, t.stop) != 0
    count, place = 0 if is_stopped else _find_enabled(m, t, s), 0
    while place < count and not m.control[STATUS]:
        fired, parts = t.commands[s.enabled[place], SYNCHRONISATION], 0
        while place < count and t.commands[s.enabled[place], SYNCHRONISATION] == fired:
            if not parts or t.commands[s.enabled[place], PART_START] > s.enabled[place - 1]:
                s.odometer[FIRST, parts], s.odometer[PICKED, parts] = place, place
                parts += 1
            place += 1
        s.odometer[FIRST, parts] = place
        is_preempted = t.synchronisations[fired, MERGES] and s.counts[CHOICES] > s.counts[DONE_CHOICES]
        if parts == t.synchronisations[fired, PARTS] and not is_preempted:
            _fire_all(m, t, s, fired, parts)
    if not s.counts[ROW] and s.counts[CHOICES] == s.counts[DONE_CHOICES]:
        _record_firing(m, s, STOPPED if is_stopped else DEADLOCK, 0, ONE)
        s.row_targets[0], s.row_weights[0], s.counts[ROW] = s.counts[EXPANDED], ONE, 1
    if s.counts[ROW]:
        _close_choice(m, s)


@helper
def _copy_state(m: Machine, s: Space) -> None:
    for word in range(len(m.next_words)):
        m.next_words[word] = s.states[s.counts[EXPANDED], word]


@helper
def _unpack(m: Machine) -> None:
    for v in range(len(m.fields)):
        m.registers[v] = (m.next_words[m.fields[v, WORD]] >> m.fields[v, SHIFT] & m.fields[v, MASK]) + m.fields[v, LOW]


@helper
def _find_enabled(m: Machine, t: Tables, s: Space) -> int:
    """List the enabled commands, and count them. The masks leave few guards to evaluate."""
    for word in range(len(s.allowed)):
        s.allowed[word] = t.masks[0, word]
    for v in range(len(m.fields)):
        if t.mask_rows[v] >= 0:
            row = t.mask_rows[v] + m.registers[v] - m.fields[v, LOW]
            for word in range(len(s.allowed)):
                s.allowed[word] &= t.masks[row, word]
    count = 0
    for word in range(len(s.allowed)):
        bits = s.allowed[word]
        while bits and not m.control[STATUS]:
            command = word * COMMANDS_PER_WORD + t.bit_numbers[(bits & -bits) % 67]
            bits &= bits - 1
            s.counts[COMMAND] = command
            if t.commands[command, GUARD] < 0 or run(m, t.commands[command, GUARD]):
                s.enabled[count] = command
                count += 1
    return count


@helper
def _fire_all(m: Machine, t: Tables, s: Space, fired: int, parts: int) -> None:
    """Each way to pick one enabled command from every part."""
    moved = 0
    while moved >= 0:
        rate, combination = ONE, 0
        for part in range(parts):
            s.counts[COMMAND] = command = s.enabled[s.odometer[PICKED, part]]
            s.odometer[SHARES, part] = shares = run(m, t.commands[command, DISTRIBUTION])
            if m.control[STATUS]:
                return
            s.odometer[BRANCH, part] = 0
            rate = combined(m, PRODUCT, rate, m.memo[shares])
            combination = (
                combination * t.commands[command, PART_SIZE] + command - t.commands[command, PART_START]
            ) % 2**31
        if rate != ZERO:
            _record_firing(m, s, fired, combination, rate)
            _take_branches(m, t, s, parts)
            if not t.synchronisations[fired, MERGES]:
                _close_choice(m, s)
        moved = -1 if m.control[STATUS] else parts - 1
        while moved >= 0 and s.odometer[PICKED, moved] + 1 == s.odometer[FIRST, moved + 1]:
            s.odometer[PICKED, moved] = s.odometer[FIRST, moved]
            moved -= 1
        if moved >= 0:
            s.odometer[PICKED, moved] += 1


@helper
def _take_branches(m: Machine, t: Tables, s: Space, parts: int) -> None:
    """Each way to pick one branch from every picked command."""
    moved = 0
    while moved >= 0 and not m.control[STATUS]:
        weight = ONE
        for part in range(parts):
            weight = combined(m, PRODUCT, weight, m.memo[s.odometer[SHARES, part] + 1 + s.odometer[BRANCH, part]])
        if weight != ZERO:
            _update(m, t, s, parts)
            _add_move(m, s, weight)
        moved = parts - 1
        while (
            moved >= 0 and s.odometer[BRANCH, moved] + 1 == t.commands[s.enabled[s.odometer[PICKED, moved]], BRANCHES]
        ):
            s.odometer[BRANCH, moved] = 0
            moved -= 1
        if moved >= 0:
            s.odometer[BRANCH, moved] += 1


@helper
def _update(m: Machine, t: Tables, s: Space, parts: int) -> None:
    """Make the next state. With several levels the registers change, and are put back before the next update."""
    levels = t.updates.shape[1]
    _copy_state(m, s)
    for level in range(levels):
        if level:
            _unpack(m)
        for word in range(len(m.written)):
            m.written[word] = 0
        for part in range(parts):
            s.counts[COMMAND] = command = s.enabled[s.odometer[PICKED, part]]
            entry = t.updates[t.commands[command, FIRST_BRANCH] + s.odometer[BRANCH, part], level]
            if entry >= 0:
                run(m, entry)
            if m.control[STATUS]:
                return
    for v in range(len(m.fields) if levels > 1 else 0):
        bits = s.states[s.counts[EXPANDED], m.fields[v, WORD]] >> m.fields[v, SHIFT]
        m.registers[v] = (bits & m.fields[v, MASK]) + m.fields[v, LOW]


@helper
def _slot(m: Machine, s: Space) -> int:
    """Where the next state is in the hash table, or belongs."""
    hashed, width = 0, len(m.next_words)
    for word in range(width):
        hashed = mixed(hashed, m.next_words[word])
    slot = mixed(hashed, 0) & (len(s.slots) - 1)
    while s.slots[slot]:
        word = 0
        while word < width and s.states[s.slots[slot] - 1, word] == m.next_words[word]:
            word += 1
        if word == width:
            break
        slot = (slot + 1) & (len(s.slots) - 1)
    return slot


@helper
def _add_move(m: Machine, s: Space, weight: int) -> None:
    if not m.control[STATUS] and (s.counts[STATES] == len(s.states) or s.counts[ROW] == len(s.row_targets)):
        m.control[STATUS] = FULL
    if m.control[STATUS]:
        return
    slot = _slot(m, s)
    if not s.slots[slot]:
        for word in range(len(m.next_words)):
            s.states[s.counts[STATES], word] = m.next_words[word]
        s.counts[STATES] += 1
        s.counts[INDEXED] = s.slots[slot] = s.counts[STATES]
    s.row_targets[s.counts[ROW]], s.row_weights[s.counts[ROW]] = s.slots[slot] - 1, weight
    s.counts[ROW] += 1


@helper
def _record_firing(m: Machine, s: Space, fired: int, combination: int, rate: int) -> None:
    row = s.counts[FIRINGS]
    if row < len(s.firings):
        s.firings[row, CHOICE], s.firings[row, FIRED] = s.counts[CHOICES], fired
        s.firings[row, COMBINATION], s.firings[row, RATE] = combination, rate
        s.counts[FIRINGS] += 1
    elif not m.control[STATUS]:
        m.control[STATUS] = FULL


@helper
def _close_choice(m: Machine, s: Space) -> None:
    """The row becomes a choice, with ascending targets that do not repeat, as in Storm."""
    if not m.control[STATUS] and (
        s.counts[CHOICES] == len(s.shapes) or s.counts[MOVES] + s.counts[ROW] > len(s.targets)
    ):
        m.control[STATUS] = FULL
    if m.control[STATUS]:
        return
    _sort_row(s)
    first, count = s.counts[MOVES], 0
    for i in range(s.counts[ROW]):
        if count and s.row_targets[i] == s.targets[first + count - 1]:
            s.row_weights[count - 1] = combined(m, SUM, s.row_weights[count - 1], s.row_weights[i])
        else:
            s.targets[first + count], s.row_weights[count] = s.row_targets[i], s.row_weights[i]
            count += 1
    s.shapes[s.counts[CHOICES]] = 0
    is_plain = count == 1 and s.row_weights[0] == ONE
    operands = 0 if is_plain or m.control[STATUS] else begin_key(m, SHAPE, count)
    if operands:
        for i in range(count):
            m.memo[operands + i] = s.row_weights[i]
        s.shapes[s.counts[CHOICES]] = find_key(m)
    s.counts[MOVES] += count
    s.counts[CHOICES] += 1
    s.move_starts[s.counts[CHOICES]], s.counts[ROW] = s.counts[MOVES], 0


@helper
def _sort_row(s: Space) -> None:
    """Shell's sort."""
    gap = s.counts[ROW]
    while gap > 1:
        gap = gap // 3 + 1 if gap > 8 else 1
        for i in range(gap, s.counts[ROW]):
            target, weight, j = s.row_targets[i], s.row_weights[i], i
            while j >= gap and s.row_targets[j - gap] > target:
                s.row_targets[j], s.row_weights[j] = s.row_targets[j - gap], s.row_weights[j - gap]
                j -= gap
            s.row_targets[j], s.row_weights[j] = target, weight
