"""About how long a pass over a time takes in each arithmetic. Only the ratios matter."""

from fractions import Fraction

from exactbwr.core.stepping.poisson import most_steps
from exactbwr.core.stepping.uniformisation import Uniformised

_NANOSECOND = Fraction(1, 10**9)


def seconds(uniformised: Uniformised) -> Fraction:
    proof, timed = uniformised.proof, uniformised.timed
    if proof.squarings:
        return of_squaring(len(timed.positions), proof.squarings, proof.cutoff)
    steps = proof.pieces * most_steps(uniformised.mean, proof.cutoff)
    moves = len(timed.targets) + proof.sweeps * sum(len(rows.targets) for rows in uniformised.levels)
    if proof.places == "doubles":
        return in_doubles(steps, moves)
    return steps * (30_000 + moves * (300 + proof.places // 2)) * _NANOSECOND


def in_doubles(steps: int, moves: int) -> Fraction:
    return steps * (8_000 + moves) * _NANOSECOND


def of_squaring(size: int, squarings: int, bits: int) -> Fraction:
    products = squarings + bits // 8  # the first matrix has about so many terms
    return products * (50_000 + 600 * size**2 + size**3 * bits // 35) * _NANOSECOND
