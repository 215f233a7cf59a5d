"""The stated limits. docs/limits.md explains each."""

DIGITS = 1_000_000  # characters in one number
EXPONENT = 10_000  # in a number such as 1e-300
FILE_BYTES = 2**31  # one input, after decompression
POSITIONS = 50_000_000
UNLISTED_POSITIONS = 1_000_000  # states that a header counts but no line mentions
EXACT_BYTES = 2**30  # one vector of exact numbers
ENUMERATED_PAIRS = 200_000
ENUMERATED_POSITIONS = 300
DRAWN_POSITIONS = 200
MODEL_BYTES = 6 * 2**30  # the arrays of a model that is being explored
NESTING = 200  # levels of an expression, with its formulas expanded
EXPRESSION_NODES = 2_000_000  # of one expression, likewise
EXPRESSION_DIGITS = 100_000  # of a numerator or a denominator that an expression holds or computes
JANI_EXPANSIONS = 100_000  # calls and array entries that one JANI expression spells out
STEPS = 10**100  # of a finite horizon
PROPERTY_OPERATORS = 1_000  # games that one property needs
PROPERTY_NAMES = 10_000  # uses of other properties in one, when each is replaced by its text
INDUCTION_WORK = 5 * 10**13  # steps, times moves, times the bits of one exact number
INDUCTION_MOVES = 10**11  # steps times moves
COUNTER_MOVES = 5_000_000  # of a game that counts the reward collected so far
SCHEDULED_CHOICES = 10_000_000  # steps times positions
CONSTANT_SETS = 10_000  # that the ranges of an audit give
