"""A register machine for expressions, as kernel code.

It computes with machine integers only. A fraction is an index into a table, and every operation that involves one or
may fail is a *question*: the machine looks its operands up in a memo, and stops to ask the evaluator if they are new.
"""

from typing import NamedTuple

from exactbwr.core.integers import Array
from exactbwr.runtime.kernels import helper, kernel_in_place

# An instruction is (operation, result, a, b), where the last three are registers unless said otherwise.
ADD, SUBTRACT, MULTIPLY, MINIMUM, MAXIMUM, MODULO, LESS, AT_MOST, EQUAL, DIFFERENT, COPY = range(11)
JUMP_IF, JUMP_UNLESS = 11, 12  # on a, to the instruction b
ASK = 13  # the question a; its b operands are in the instructions that follow
STORE = 14  # a, into the variable `result` of the next state
RETURN = 15  # a

# Why a kernel stopped
RUNNING, ASKING, MEMO_FULL, OUT_OF_RANGE, WRITTEN_TWICE = range(5)

# The entries of `Machine.control`
STATUS, MEMO_USED, MEMO_COUNT, DETAIL, VALUE = range(5)

# The columns of `Machine.fields`, which say where a variable lies in the words of a state
WORD, SHIFT, MASK, LOW, HIGH = range(5)

UNKNOWN = -(2**63)  # an answer that is not in yet
ZERO, ONE = 0, 1  # the indices of these two numbers
PRODUCT, SUM, SHAPE = range(3)  # the questions that every machine has
_BITS = 2**63 - 1


class Machine(NamedTuple):
    code: Array
    registers: Array  # the variables come first
    control: Array
    slots: Array  # a hash table of the memo's entries
    memo: Array  # entries of: the answer, the key's length, the question, its operands
    fields: Array
    next_words: Array  # the state that is being made
    written: Array  # its bits that were stored


@helper
def mixed(hashed: int, word: int) -> int:
    hashed = ((hashed ^ word) * 0x2545F4914F6CDD1D) & _BITS
    return hashed ^ (hashed >> 32)


@helper
def begin_key(m: Machine, question: int, operands: int) -> int:
    """Start a key behind the memo's last entry. Returns where its operands go, or 0 if there is no room."""
    entry = m.control[MEMO_USED]
    if entry + operands + 3 > len(m.memo) or 2 * m.control[MEMO_COUNT] > len(m.slots):
        m.control[STATUS] = MEMO_FULL
        return 0
    m.memo[entry], m.memo[entry + 1], m.memo[entry + 2] = UNKNOWN, operands + 2, question
    return int(entry + 3)


@helper
def find_key(m: Machine) -> int:
    """The entry with the key that was just written, which is kept if it is new."""
    new = m.control[MEMO_USED]
    length, hashed = m.memo[new + 1], 0
    for i in range(2, length + 1):
        hashed = mixed(hashed, m.memo[new + i])
    slot = hashed & (len(m.slots) - 1)
    while m.slots[slot]:
        entry, i = m.slots[slot], 1
        while i <= length and m.memo[entry + i] == m.memo[new + i]:
            i += 1
        if i > length:
            return int(entry)
        slot = (slot + 1) & (len(m.slots) - 1)
    m.slots[slot] = new
    m.control[MEMO_USED] += length + 1
    m.control[MEMO_COUNT] += 1
    return int(new)


@helper
def answer(m: Machine) -> int:
    """To the key that was just written."""
    entry = find_key(m)
    if m.memo[entry] == UNKNOWN:
        m.control[STATUS], m.control[DETAIL] = ASKING, entry
        return 0
    return int(m.memo[entry])


@helper
def ask(m: Machine, question: int, at: int, count: int) -> int:
    """With the operands that the instructions from `at` on name."""
    operands = begin_key(m, question, count)
    if not operands:
        return 0
    for i in range(count):
        m.memo[operands + i] = m.registers[m.code[at + i, 2]]
    return answer(m)


@helper
def combined(m: Machine, question: int, a: int, b: int) -> int:
    """The product or the sum of two numbers of the table."""
    if question == PRODUCT and min(a, b) <= ONE:
        return ZERO if min(a, b) == ZERO else max(a, b)
    operands = 0 if m.control[STATUS] else begin_key(m, question, 2)
    if not operands:
        return ZERO
    m.memo[operands], m.memo[operands + 1] = a, b
    return answer(m)


@helper
def store(m: Machine, variable: int, value: int) -> None:
    word, shift = m.fields[variable, WORD], m.fields[variable, SHIFT]
    mask, bits = m.fields[variable, MASK] << shift, (value - m.fields[variable, LOW]) << shift
    if not m.fields[variable, LOW] <= value <= m.fields[variable, HIGH]:
        m.control[STATUS], m.control[DETAIL], m.control[VALUE] = OUT_OF_RANGE, variable, value
    elif m.written[word] & mask and m.next_words[word] & mask != bits:
        m.control[STATUS], m.control[DETAIL] = WRITTEN_TWICE, variable
    else:
        m.next_words[word] = m.next_words[word] & ~mask | bits
        m.written[word] |= mask


@helper
def run(m: Machine, at: int) -> int:
    """From the instruction `at` until it returns, or until the status says why not."""
    code, r = m.code, m.registers
    while not m.control[STATUS]:
        operation, result, a, b = code[at, 0], code[at, 1], code[at, 2], code[at, 3]
        at += 1
        if operation == RETURN:
            return int(r[a])
        if operation == STORE:
            store(m, result, r[a])
        elif operation == JUMP_UNLESS:
            at = at if r[a] else b
        elif operation == JUMP_IF:
            at = b if r[a] else at
        elif operation == EQUAL:
            r[result] = r[a] == r[b]
        elif operation == ADD:
            r[result] = r[a] + r[b]
        elif operation == LESS:
            r[result] = r[a] < r[b]
        elif operation == AT_MOST:
            r[result] = r[a] <= r[b]
        elif operation == DIFFERENT:
            r[result] = r[a] != r[b]
        elif operation == COPY:
            r[result] = r[a]
        elif operation == SUBTRACT:
            r[result] = r[a] - r[b]
        elif operation == MULTIPLY:
            r[result] = r[a] * r[b]
        elif operation == MINIMUM:
            r[result] = min(r[a], r[b])
        elif operation == MAXIMUM:
            r[result] = max(r[a], r[b])
        elif operation == MODULO:
            r[result] = r[a] % r[b]
        else:
            r[result] = ask(m, a, at, b)
            at += b
    return 0


@kernel_in_place
def tabulate(m: Machine, entry: int, variables: Array, columns: Array, results: Array, first: int) -> int:
    """Run `entry` on each valuation of `variables` from the `first` on. Returns the one at which it stopped."""
    for row in range(first, len(results)):
        for i in range(len(variables)):
            m.registers[variables[i]] = columns[i, row]
        results[row] = run(m, entry)
        if m.control[STATUS]:
            return row
    return len(results)
