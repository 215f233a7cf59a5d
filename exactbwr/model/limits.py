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
