"""The stationary distributions of a chain, and the rules that prove them."""

from dataclasses import dataclass

import numpy as np

from exactbwr.core import integers as ints
from exactbwr.core.arena import Arena
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import BrokenProof
from exactbwr.core.integers import Array
from exactbwr.core.problems.bounds import require_naturals, require_rationals, wrong_kind
from exactbwr.core.rationals import Rationals


@dataclass(frozen=True)
class StationaryProof:
    shares: Rationals  # each closed class's stationary distribution, side by side
    classes: Array  # per position, the number of its closed class from 0, or -1
    ranks: Array  # 0 at one position of each class; any other has a successor of smaller rank


@dataclass(frozen=True)
class Stationary:
    """The stationary distribution that divides its mass among the closed classes as `weights` do."""

    chain: Arena  # each position has one choice
    weights: Rationals  # per position, at least 0

    def proved(self, proof: object, quantity: str = "the shares") -> Enclosure:
        """The distribution. Raises BrokenProof if `proof` breaks a rule."""
        if not isinstance(proof, StationaryProof):
            raise wrong_kind(quantity)
        class_count = self._class_count(proof)
        masses = _sums_by_group(self.weights, proof.classes, class_count)
        if not masses.num.any():
            masses = Rationals.full(class_count, 1)
        return Enclosure.exactly(proof.shares * (masses / sum(masses))[proof.classes])

    def _class_count(self, proof: StationaryProof) -> int:
        """The number of closed classes, once the proof has obeyed every rule."""
        chain, shares, classes, ranks = self.chain, proof.shares, proof.classes, proof.ranks
        require_rationals(chain, shares)
        require_naturals(chain, ranks, classes + 1)
        anchors = classes[ranks == 0]
        count = len(anchors)
        if sorted(anchors.tolist()) != list(range(count)) or classes.max() >= count:
            raise BrokenProof("each class needs exactly one position of rank 0, and no other position has that rank")
        if ((ranks > 0) & ~chain.descends(ranks)).any():
            raise BrokenProof("a position of positive rank has no successor of smaller rank")
        source_classes = classes[chain.move_sources]
        if ((source_classes >= 0) & (classes[chain.targets] != source_classes)).any():
            raise BrokenProof("a class is not closed")
        if not np.array_equal(shares.signs(), classes >= 0):  # so no class holds a transient position
            raise BrokenProof("the shares must be positive in the classes, and 0 elsewhere")
        if not _sums_by_group(shares, classes, count).equals(Rationals.full(count, 1)):
            raise BrokenProof("the shares must sum to 1 on each class")
        flows = shares[chain.move_sources] * chain.probabilities
        if not _sums_by_group(flows, chain.targets, chain.size).equals(shares):
            raise BrokenProof("the shares are not stationary")
        return count


def _sums_by_group(numbers: Rationals, groups: Array, count: int) -> Rationals:
    """The sum of each group from 0 to `count` - 1. Entries of a negative group are left out."""
    terms = Rationals.joined([numbers[groups >= 0], Rationals.full(count, 0)])  # so that no group is empty
    groups = np.append(groups[groups >= 0], np.arange(count))
    return terms[groups.argsort()].sums(ints.offsets(np.bincount(groups)))
