"""`solve`: try ever more expensive candidates until one passes the checker."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, localcontext
from fractions import Fraction
from typing import Any

import numpy as np

from exactbwr.certificates.certificate import Certificate, check_certificate
from exactbwr.certificates.rules import Bound, Proof
from exactbwr.chains.arithmetic import Exact, Floats, Packed
from exactbwr.chains.chain import Chain
from exactbwr.model.errors import InputError, InternalError, located
from exactbwr.model.game import Game
from exactbwr.model.integers import Array, magnitude
from exactbwr.model.numbers import Number, fraction
from exactbwr.model.rationals import Rationals
from exactbwr.model.views import ByPosition, Values, plain_data, strategies
from exactbwr.runtime.progress import report
from exactbwr.solver import proposal, rounding
from exactbwr.solver.iteration import evaluate, iterate
from exactbwr.solver.sweeps import Sweeps

SMALL = 150  # moves; up to here exact arithmetic is faster than floats and a proof
_RESOLUTION = 2.0**-48  # of a float proposal, relative to the rewards or to its bias


@dataclass(frozen=True)
class Solution:
    """Proven values or bounds, with strategies: White's guarantees `lower`, and Black's concedes at most `upper`."""

    certificate: Certificate

    @property
    def game(self) -> Game:
        return self.certificate.game

    @property
    def proof(self) -> Proof:
        return self.certificate.proofs["value"]

    @property
    def is_exact(self) -> bool:
        return self.certificate.is_exact

    @property
    def values(self) -> Values:
        if not self.is_exact:
            raise InputError("this solution has only bounds: read .lower and .upper, or solve without a precision")
        return self.lower

    @property
    def lower(self) -> Values:
        return Values(self.game, self.proof.lower.gain)

    @property
    def upper(self) -> Values:
        return Values(self.game, self.proof.upper.gain)

    @property
    def policy(self) -> Array:
        return self.proof.lower.policy

    @property
    def strategies(self) -> ByPosition[int]:
        return strategies(self.game, self.policy)

    @property
    def winners(self) -> ByPosition[str]:
        """By the sign of the value. White wins at 0."""
        wins = self.values.vector.num >= 0
        return ByPosition(self.game, lambda position: "white" if wins[position] else "black")

    def to_json(self) -> dict[str, Any]:
        """An answer that `verify` accepts."""
        return plain_data(self.document())

    def document(self) -> dict[str, Any]:
        parts = ["values"] if self.certificate.kind == "values" else ["lower", "upper"]
        parts += ["strategies", "winners"] if self.game.is_parity and self.is_exact else ["strategies"]
        document = {part: getattr(self, part) for part in parts}
        return document | {"start": self.game.start, "notes": list(self.game.notes)}

    def __repr__(self) -> str:
        known = f"values={self.values}" if self.is_exact else f"lower={self.lower}, upper={self.upper}"
        return f"Solution({known}, strategies={self.strategies})"


def solve(game: Game, *, precision: Number | None = None) -> Solution:
    """The value of every position and uniformly optimal strategies, with a certificate that is already checked.

    With `precision`, proven bounds at most that far apart, which take linear space where exact values may not.
    """
    with located("precision"):
        gap = None if precision is None else fraction(precision)
        if gap is not None and gap <= 0:
            raise InputError("it must be positive")
    for proof in _candidates(game, gap):
        if proof is None or (gap and (proof.upper.gain - proof.lower.gain > gap).any()):
            continue
        report("checking the certificate")
        certificate = Certificate(game, "bounds" if gap else "values", {"value": proof})
        if check_certificate(game, certificate):
            return Solution(certificate)
    raise InternalError("the solver's result did not pass the checker; please report this game")


def _candidates(game: Game, precision: Fraction | None) -> Iterator[Proof | None]:
    """Cheapest first. The last one comes from exact strategy iteration, and is always right."""
    policy = game.choice_starts[:-1].copy()
    if game.move_count > SMALL:
        precision = precision if game.has_chance else None  # without chance, exact values cost no more
        policy, is_settled = yield from _from_floats(game, precision)
        if is_settled and not precision:
            yield _evaluated(game, policy)
        if game.move_count - game.choice_count > SMALL and (game.players or precision):
            policy = yield from _from_decimals(game, policy, precision)
        if precision or not is_settled:
            yield _evaluated(game, policy)
    for count, evaluation in enumerate(iterate(Exact(game), policy.tolist())):  # noqa: B007
        report(f"exact strategy iteration, round {count + 1:,}")
    yield _proof(np.array(evaluation.chain.policy), Rationals.of(evaluation.gain), Rationals.of(evaluation.bias))


def _from_floats(game: Game, precision: Fraction | None) -> Generator[Proof | None, None, tuple[Array, bool]]:
    """Ends with the policy that floats propose, and whether they could tell that nothing improves it."""
    floats = Floats(game)
    gap = float(min(precision / floats.scale, Fraction(1))) if precision else 0.0
    gap *= gap > _RESOLUTION
    floats.slack, sweeps = gap / 32, Sweeps(floats)
    if guess := proposal.best_possible(sweeps):
        yield rounding.rounded_values(floats, guess, unbeatable=game.players[0])
    proposal.warm_up(sweeps, gap / 2)
    if gap and sweeps.high - sweeps.low <= gap / 2:
        yield rounding.constant_bounds(floats, sweeps, gap)
    policy = sweeps.policy
    del sweeps  # this is where memory peaks
    policy, guess = proposal.propose(floats, policy)
    if guess is None or (error := _RESOLUTION * np.abs(guess.bias).max()) > 1e-3:
        return policy, False
    if len(guess.chain.hubs) <= game.size // 100:  # so few equations are quickly solved exactly
        if precision:
            yield _evaluated(game, policy)
        return policy, True
    if gap > error:
        yield rounding.rounded_bounds(guess, gap, floats.scale)
    yield rounding.rounded_values(floats, guess)
    return policy, True


def _from_decimals(game: Game, policy: Array, precision: Fraction | None) -> Generator[Proof | None, None, Array]:
    lengths = (game.largest_reward.numerator, magnitude(game.totals), precision.denominator if precision else 1)
    with localcontext(Context(prec=100 + sum(map(int.bit_length, lengths)), Emax=MAX_EMAX, Emin=MIN_EMIN)):
        policy, guess = proposal.propose_in_decimals(game, policy, precision)
        bounds = guess and precision and rounding.rounded_bounds(guess, 32 * guess.chain.numbers.slack, Fraction(1))
    yield bounds or None
    return policy


def _evaluated(game: Game, policy: Array) -> Proof:
    report("evaluating exactly")
    return _proof(policy, *evaluate(Chain(Packed(game), policy))[1:])


def _proof(policy: Array, gain: Rationals, bias: Rationals) -> Proof:
    bound = Bound(policy, gain, bias)
    return Proof(bound, bound)
