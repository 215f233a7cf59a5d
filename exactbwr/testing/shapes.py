"""Classes of small games: how to draw one, and how to tell whether a game belongs.

Drawing is written once against a `Source`. Hypothesis is one source. A seeded generator is the other, which makes
game number i of a campaign the same on every machine. In every draw, earlier options and shorter lists are simpler.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import and_, or_
from random import Random
from typing import Any, Protocol, TypeVar

from exactbwr.model.arena import BLACK, RANDOM, WHITE
from exactbwr.model.errors import InputError, quoted
from exactbwr.model.game import Game
from exactbwr.testing.sketches import Place, Sketch, Step, to_game, to_sketch

T = TypeVar("T")

OWNERS = {
    "game": (WHITE, BLACK, RANDOM),
    "mdp": (WHITE, RANDOM),
    "chain": (RANDOM,),
    "mean-payoff": (WHITE, BLACK),
    "ssg": (WHITE, BLACK, RANDOM),
}
STRUCTURES = ("unichain", "ergodic")

_TINY, _HUGE = Fraction(1, 10**30), 2**200
REWARDS: tuple[Sequence[Fraction | int], ...] = (
    (0, 1, -1, 2, -2, 3, 5, -7),
    (0, 1),
    (0, 1, 2, 3, 4, 10, 25, 100),
    (0, -1, -2, -3, -10),
    (0, 1, Fraction(1, 2), Fraction(-1, 3), Fraction(7, 10), Fraction(-9, 4)),
    (0, 1, Fraction(1001, 1000), Fraction(999, 1000), -1000, 1000),
)
EXTREME_REWARDS = ((0, 1, 1 + _TINY, 1 - _TINY, _TINY, -_TINY), (0, 1, _HUGE, _HUGE + 1, -_HUGE, 2**63, 2**63 - 1))
WEIGHTS: tuple[Sequence[int], ...] = ((1, 2, 3), (1,), (1, 2, 7, 9), (1, 99, 999))
EXTREME_WEIGHTS = ((1, 2, 10**9 - 1, 10**18 - 1),)
_MILD = 10**7  # the largest numerator, denominator or weight that is not extreme


class Source(Protocol):
    def pick(self, options: Any) -> Any:
        """One of a sequence; Hypothesis's source also takes a strategy."""

    def several(self, make: Callable[["Source"], T], least: int, most: int) -> list[T]: ...


class Seeded:
    def __init__(self, *seed: object) -> None:
        self.random = Random(repr(seed))

    def pick(self, options: Any) -> Any:
        return options[int(self.random.random() * len(options))]  # only random() is stable across Python versions

    def several(self, make: Callable[[Source], T], least: int, most: int) -> list[T]:
        return [make(self) for _ in range(self.pick(range(least, most + 1)))]


@dataclass(frozen=True)
class Shape:
    """`structure` holds under every pair of strategies: one closed class ("unichain"), or besides that no transient
    position and no period ("ergodic"). `rewards` and `weights` replace the built-in mixtures."""

    kind: str = "game"
    min_positions: int = 1
    max_positions: int = 6
    max_choices: int = 3
    max_moves: int = 3
    max_random: int | None = None
    structure: str | None = None
    bwr: bool = True  # each choice of a player is one move
    extreme: bool = True  # numbers that floats cannot hold
    rewards: Any = None
    weights: Any = None

    def __post_init__(self) -> None:
        if self.kind not in OWNERS:
            raise InputError(f"kind={quoted(self.kind)} must be one of {', '.join(OWNERS)}")
        if self.structure not in (None, *STRUCTURES):
            raise InputError(f"structure={quoted(self.structure)} must be None, 'unichain' or 'ergodic'")
        least = {"min_positions": 1, "max_positions": self.min_positions, "max_choices": 1, "max_moves": 1}
        for name, bound in (least | ({} if self.max_random is None else {"max_random": 0})).items():
            if type(value := getattr(self, name)) is not int or value < bound:
                raise InputError(f"{name}={quoted(value)} must be an integer of at least {bound}")
        if self.kind == "ssg" and (self.structure or self.max_positions < 3):
            raise InputError("a simple stochastic game has two sinks and a third position, and so no structure")
        if self.structure == "ergodic" and (self.kind == "mean-payoff" or (self.bwr and self.max_random == 0)):
            raise InputError("an ergodic game needs chance; ask for structure='unichain'")

    def draw(self, source: Source) -> Game:
        rewards = source.pick(REWARDS + EXTREME_REWARDS * self.extreme) if self.rewards is None else self.rewards
        weights = source.pick(WEIGHTS + EXTREME_WEIGHTS * self.extreme) if self.weights is None else self.weights
        sinks = 2 * (self.kind == "ssg")

        def step(source: Source) -> Step:
            offset = source.pick(range(self.max_positions))
            return Step(offset, 0, 1) if sinks else Step(offset, source.pick(rewards), source.pick(weights))

        def place(source: Source) -> Place:
            owner = source.pick((WHITE,) if self.kind == "mdp" and not self.bwr else OWNERS[self.kind])
            if owner == RANDOM:
                return Place(owner, [source.several(step, *((2, 2) if sinks else (1, self.max_moves)))])
            most = 1 if self.bwr else self.max_moves
            return Place(owner, source.several(lambda source: source.several(step, 1, most), 1, self.max_choices))

        sketch = self._with_few_random(
            source.several(place, max(self.min_positions - sinks, 1), self.max_positions - sinks)
        )
        size = len(sketch) + sinks
        for v, (_, choices) in enumerate(sketch):  # targets were drawn as offsets, so that the simplest is a loop
            for choice in choices:
                choice[:] = [step._replace(target=(v + step.target) % size) for step in choice]
                if self.structure and v:  # position 0 is then reached from everywhere
                    choice[0] = choice[0]._replace(target=choice[0].target % v)
        sketch += [Place(RANDOM, [[Step(size - 1 - reward, reward, 1)]]) for reward in (1, 0)[:sinks]]
        if self.structure == "ergodic":
            for choice in sketch[0].choices:
                choice += [step(source)._replace(target=v) for v in range(size) if all(s.target != v for s in choice)]
        return to_game(sketch)

    def _with_few_random(self, sketch: Sketch) -> Sketch:
        """An ergodic BWR-game begins with chance. Random positions past the limit go to White."""
        if self.structure == "ergodic" and self.bwr:
            sketch[0] = Place(RANDOM, [[step for choice in sketch[0].choices for step in choice]])
        random = [v for v, place in enumerate(sketch) if place.owner == RANDOM]
        for v in random[len(random) if self.max_random is None else self.max_random :]:
            sketch[v] = Place(WHITE, [[step] for step in sketch[v].choices[0][: self.max_choices]])
        return sketch

    def admits(self, game: Game) -> bool:
        """Whether a small game is of this class. Its size and the mixtures play no part."""
        sketch = to_sketch(game)
        steps = [step for place in sketch for choice in place.choices for step in choice]
        numbers = (n for step in steps for n in (abs(step.reward.numerator), step.reward.denominator, step.weight))
        return (
            all(place.owner in OWNERS[self.kind] for place in sketch)
            and (game.is_bwr or not (self.bwr or self.kind in ("mean-payoff", "ssg")))
            and (self.extreme or max(numbers) <= _MILD)
            and (self.kind != "ssg" or all(_is_simple(v, place) for v, place in enumerate(sketch)))
            and (self.structure is None or _has_structure(sketch, self.structure))
        )


def _is_simple(position: int, place: Place) -> bool:
    """No reward but at the winning sink, and fair coins."""
    steps = [step for choice in place.choices for step in choice]
    is_fair = place.owner != RANDOM or (len(steps) == 2 and steps[0].weight == steps[1].weight)
    is_sink = len(steps) == 1 and steps[0].target == position and steps[0].reward in (0, 1)
    return is_sink or (is_fair and not any(step.reward for step in steps))


def _has_structure(sketch: Sketch, structure: str) -> bool:
    """Sets of positions are bit masks. Walks may idle for "unichain"; for "ergodic" they must all have one length."""
    size, idles = len(sketch), structure == "unichain"
    options = [
        {reduce(or_, (1 << step.target for step in choice), idles << v) for choice in place.choices}
        for v, place in enumerate(sketch)
    ]
    for chosen in product(*options):
        reached = list(chosen)
        for _ in range(2 * size.bit_length()):
            reached = [reduce(or_, (reached[u] for u in range(size) if mask >> u & 1)) for mask in reached]
        common = reduce(and_, reached)
        if not common or (not idles and common != (1 << size) - 1):
            return False
    return True
