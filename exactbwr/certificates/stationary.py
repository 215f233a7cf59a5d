"""A verdict on a claimed stationary distribution. docs/certificates.md specifies the proof."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Extended
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import TimeAverage
from exactbwr.core.rationals import Rationals
from exactbwr.model.game import Game


@dataclass(frozen=True)
class StationaryCertificate:
    game: Game
    claimed: Rationals
    epsilon: Fraction
    is_relative: bool
    shares: Rationals  # each closed class's stationary distribution, side by side
    classes: Array  # per position, the number of its closed class from 0, or -1
    ranks: Array  # 0 at one position of each class; any other has a successor of smaller rank


def stationary_error(game: Game, certificate: StationaryCertificate) -> tuple[Extended, int, Fraction]:
    """The claim's least ε, the position that needs it, and the true share there.

    Where there are several closed classes, each is given its part of the mass that the claim puts on them.

    Raises:
        InputError: The proof breaks a rule.
    """
    if game.players or isinstance(game.objective, TimeAverage):
        raise InputError("a stationary distribution is claimed of a chain in discrete time, with no decisions left")
    _require_rules(game, certificate)
    claimed, classes = certificate.claimed, certificate.classes
    masses = _by_group(claimed.masked(claimed.num > 0), classes, int(classes.max()) + 1)
    total = sum(masses)
    truth = (
        certificate.shares
        * (masses / total if total else Rationals.full(len(masses), Fraction(1, len(masses))))[classes]
    )
    errors = abs(claimed - truth)
    if certificate.is_relative:
        if (is_infinite := (truth.num == 0) & (errors.num != 0)).any():
            return math.inf, int(is_infinite.argmax()), Fraction(0)
        errors = errors / truth.where(truth.num != 0, Rationals.full(game.size, 1))
    worst = errors.argmax()
    return errors.at(worst), worst, truth.at(worst)


def _require_rules(chain: Arena, certificate: StationaryCertificate) -> None:
    shares, classes, ranks = certificate.shares, certificate.classes, certificate.ranks
    if {len(certificate.claimed), len(shares), len(classes), len(ranks)} != {chain.size}:
        raise InputError(f"each list needs one entry for each of the {chain.size:,} positions")
    sources, targets, anchors = chain.move_sources, chain.targets, classes[ranks == 0]
    count = len(anchors)
    if (
        sorted(anchors.tolist()) != list(range(count))
        or classes.max() >= count
        or min(ranks.min(), classes.min() + 1) < 0
    ):
        raise InputError("each class needs exactly one position of rank 0, and no other position has that rank")
    if (~chain.any_move(ranks[targets] < ranks[sources]) & (ranks > 0)).any():
        raise InputError("a position of positive rank has no successor of smaller rank")
    if ((classes[sources] >= 0) & (classes[targets] != classes[sources])).any():
        raise InputError("a class is not closed")
    if shares.num[classes < 0].any() or not _by_group(shares, classes, count).equals(Rationals.full(count, 1)):
        raise InputError("the shares must sum to 1 on each class, and be 0 elsewhere")
    if not _by_group(shares[sources] * chain.probabilities, targets, chain.size).equals(shares):
        raise InputError("the shares are not stationary")


def _by_group(numbers: Rationals, groups: Array, count: int) -> Rationals:
    """The sum of each group from 0 to `count` - 1. Entries of a negative group are left out."""
    terms = Rationals.joined([numbers[groups >= 0], Rationals.full(count, 0)])
    groups = np.append(groups[groups >= 0], np.arange(count))
    return terms[groups.argsort()].sums(ints.offsets(np.bincount(groups)))
