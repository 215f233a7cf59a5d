"""The arrays that the exploring kernel fills."""

from typing import NamedTuple

from exactbwr.core.integers import Array

# The entries of `Space.counts`. Those from CHOICES to FIRINGS go back to their DONE_ twins when a state is begun again.
EXPANDED, STATES, INDEXED, CHOICES, MOVES, FIRINGS, DONE_CHOICES, DONE_MOVES, DONE_FIRINGS = range(9)
# Further entries, which say how far the state at hand is
TASKS, ROW, ENABLED, PICKS = range(9, 13)  # how much is in use of `tasks`, `row`, `enabled` and `odometer`
SEEN, LEVEL = 13, 14  # the enabled commands that have had their turn, and the levels of assignments that are made
WEIGHT, COMMAND, IS_STOPPED = range(15, 18)  # the register of the move's weight, and the command at work or -1
COUNTS = 18

# The columns of `Space.firings`
IN_CHOICE, FIRED, COMBINATION = range(3)
DEADLOCK, STOPPED = -1, -2  # what fires in a state that is given a loop

# The columns of `Space.odometer`, which has a row for each part of the synchronisation that is firing. FIRST and PICKED
# are places in `enabled`. BRANCH counts from 1, and is 0 for the command's total.
FIRST, PICKED, BRANCH = range(3)

# The columns of `Space.tasks`. The code's result takes the place of its entry; an entry of -1 stays, and means true.
ENTRY, OF_COMMAND = range(2)

# A move in `Space.row`, after its weight's numerator and denominator
TARGET, MOVE_SIZE = 2, 3


class Space(NamedTuple):
    """What is found. In `totals` and `rates` a 1 is left as two zeros, which cost no memory."""

    counts: Array
    states: Array  # a row of words each
    slots: Array  # a hash table of the states' numbers plus 1
    choice_starts: Array
    move_starts: Array
    totals: Array  # per choice: the numerator and denominator of its weights' sum, before they were made integers
    targets: Array
    weights: Array  # per move: as in an arena, or minus its place in the table of long numbers
    firings: Array
    rates: Array  # per firing that is merged with others: a numerator and a denominator
    row: Array  # the moves of the choice that is being made
    enabled: Array
    odometer: Array
    tasks: Array  # code that is to be run before the next step
