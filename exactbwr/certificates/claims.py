"""What another solver claims, and the comparisons (1) to (4) that judge it.

Four quantities take part, each the value of the game with some players bound to the claimed strategies:
`value` (nobody), `lo` (White), `hi` (Black) and `payoff` (both). Each is known as an enclosure, possibly of width 0.
"""

import math
import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from exactbwr.certificates.choice_values import choice_values
from exactbwr.core.arena import BLACK, RANDOM, WHITE
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.objectives import Horizon, MeanPayoff
from exactbwr.core.rationals import Rationals
from exactbwr.model.answer import NUMBERED, Entries
from exactbwr.model.game import Game
from exactbwr.model.messages import quoted
from exactbwr.model.mixing import mixed

NOTIONS = ("relative", "relative-equilibrium", "absolute", "absolute-equilibrium")
MEASURES = (*NOTIONS, "values", "values-relative")
BOUND_PLAYERS = {"value": (), "lo": (WHITE,), "hi": (BLACK,), "payoff": (WHITE, BLACK)}

_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}

Epsilon: TypeAlias = Fraction | float  # the only float is infinity


@dataclass(frozen=True)
class Claim:
    """An answer, aligned with the game, with the standard that it is held to."""

    notion: str
    epsilon: Fraction
    start: int | None  # the scope: one position, or all
    players: tuple[int, ...]  # whose strategies are claimed
    policy: Array  # only those players' entries count
    values: Entries | None = None
    lower: Entries | None = None
    upper: Entries | None = None
    winners: Array | None = None  # per position: a player, or 0 for no claim
    mixture: Rationals | None = None  # per choice: if it is there, it takes the place of `policy`
    q_values: Entries | None = None  # by choice

    @property
    def scope(self) -> Array:
        return np.arange(len(self.policy)) if self.start is None else np.array([self.start])

    @property
    def strategy_kind(self) -> str:
        """Beside winners, a strategy is claimed only to win."""
        return "strategy" if self.winners is None else "winning strategy"

    @property
    def measures(self) -> tuple[str, str]:
        """The two of MEASURES that must not exceed ε."""
        return self.notion, "values-relative" if self.notion.startswith("relative") else "values"


class Failure(NamedTuple):
    """An inequality that certainly fails: `left` exceeds `right` by more than ε times `unit` at `position`."""

    position: int
    left: str
    right: str
    unit: str | None  # "1", a quantity, or None where ε plays no part
    choice: int | None = None  # if it is about a Q-value


@dataclass(frozen=True)
class Judgement:
    holds: bool | None  # None if the enclosures are too wide to tell
    least_epsilon: dict[str, tuple[Epsilon, Epsilon] | None]
    failures: tuple[Failure, ...]  # the worst of the strategies, the worst of the values, then bounds and winners


def stand_ins(game: Game, claim: Claim) -> dict[str, str]:
    """The quantities that `claim` needs, each with the first one that is the same game: binding a player who has
    no decision changes nothing."""
    same: dict[str, str] = {}
    for name, bound in BOUND_PLAYERS.items():
        if set(bound) <= set(claim.players) and not (name == "payoff" and claim.winners is not None):
            deciding = tuple(player for player in bound if player in game.players)
            same[name] = next(other for other, players in BOUND_PLAYERS.items() if players == deciding)
    return same


def held(game: Game, claim: Claim, name: str) -> Game:
    """The game whose value is the quantity `name`."""
    players = BOUND_PLAYERS[name]
    if players and claim.mixture is not None:
        return mixed(game, claim.mixture, np.isin(game.owners, players))
    return game.keep_choices(game.choices_left(claim.policy, players)) if players else game


def defined_notions(game: Game, claim: Claim) -> dict[str, str | None]:
    """For each notion, None if the claim's strategies can be held to it, and else the reason why not."""
    negative = game.is_parity or bool((game.rewards.num < 0).any())
    if isinstance(game.objective, Horizon):
        negative |= bool((game.objective.final.num < 0).any())
    reasons: dict[str, str | None] = {}
    for notion in NOTIONS:
        reasons[notion] = None
        if notion.startswith("relative") and negative:
            reasons[notion] = "it needs rewards >= 0"
        if notion.endswith("equilibrium") and len(claim.players) < 2:
            reasons[notion] = "it needs both players' strategies"
    return reasons


def require_defined(game: Game, claim: Claim) -> None:
    if claim.notion not in NOTIONS:
        raise InputError(f"the notion must be one of {', '.join(NOTIONS)}")
    parts = (claim.values, claim.lower, claim.upper, claim.winners, claim.q_values)
    if not claim.players and all(part is None for part in parts):
        raise InputError("the answer claims nothing")
    covered = {key: entries.positions for key in NUMBERED if (entries := getattr(claim, key))}
    if claim.winners is not None:
        covered["winners"] = claim.winners.nonzero()[0]
    if claim.q_values is not None:
        lacking = np.setdiff1d(_own_choices(game, np.arange(game.size)), claim.q_values.positions)
        covered["q_values"] = np.setdiff1d(np.arange(game.size), game.choice_sources[lacking])
    for key, positions in covered.items():
        if not (is_covered := np.isin(scope := claim.scope, positions)).all():
            word, name = game.words.position, quoted(game.describe(scope[is_covered.argmin()]))
            raise InputError(f"{key}: {word} {name} is missing; cover every {word}, or judge from one with --start")
    if claim.epsilon < 0:
        raise InputError("epsilon must not be negative")
    if claim.players and claim.winners is None and (reason := defined_notions(game, claim)[claim.notion]):
        raise InputError(f"the notion {claim.notion} is undefined here: {reason}")


def judge(game: Game, claim: Claim, enclosures: Mapping[str, Enclosure]) -> Judgement:
    """Hold `claim` to its standard, given an enclosure of each of its `stand_ins`."""
    require_defined(game, claim)
    same = stand_ins(game, claim)
    quantities = {name: enclosures[stand_in] for name, stand_in in same.items()}
    least: dict[str, tuple[Epsilon, Epsilon] | None] = dict.fromkeys(MEASURES)
    worst: dict[str, Failure] = {}
    undecided = False
    for measure, low, high, failure in _measures(game, claim, quantities, same, claim.scope):
        known = least[measure] or (low, high)
        least[measure] = (max(low, known[0]), max(high, known[1]))
        if measure in claim.measures:
            if low > claim.epsilon and low >= known[0]:
                worst[measure] = failure
            undecided |= high > claim.epsilon
    for positions, fails, may_fail, left, right in _signs(game, claim, quantities):
        if fails.any():
            worst.setdefault("signs", Failure(int(positions[fails.argmax()]), left, right, None))
        undecided |= bool(may_fail.any())
    return Judgement(False if worst else None if undecided else True, least, tuple(worst.values()))


def _measures(
    game: Game, claim: Claim, quantities: Mapping[str, Enclosure], same: Mapping[str, str], scope: Array
) -> Iterator[tuple[str, Epsilon, Epsilon, Failure]]:
    """Each inequality that involves ε: its measure, the least ε that satisfies it, and where that is needed."""
    if claim.players and claim.winners is None:
        scoped = {name: quantity[scope] for name, quantity in quantities.items()}
        for notion in (notion for notion, reason in defined_notions(game, claim).items() if reason is None):
            centre = "payoff" if notion.endswith("equilibrium") else "value"
            unit = centre if notion.startswith("relative") else "1"
            for left, right in (("hi", centre), (centre, "lo")):
                if left in same and right in same:
                    low: Epsilon = Fraction(0)
                    high, worst = low, 0
                    if same[left] != same[right]:
                        low, high, worst = _least(scoped[left].minus(scoped[right]), scoped.get(unit))
                    yield notion, low, high, Failure(int(scope[worst]), left, right, unit)
    if claim.values is not None:
        value = quantities["value"][scope]
        error = claim.values.on(scope).minus(value).absolute()
        for measure, unit, size in (("values", "1", None), ("values-relative", "value", value)):
            low, high, worst = _least(error, size)
            yield measure, low, high, Failure(int(scope[worst]), "claimed", "value", unit)
    if claim.q_values is not None and len(choices := _own_choices(game, scope)):
        value = choice_values(game, quantities["value"])[choices]
        error = claim.q_values.on(choices).minus(value).absolute()
        for measure, unit, size in (("values", "1", None), ("values-relative", "value", value)):
            low, high, worst = _least(error, size)
            choice = int(choices[worst])
            yield measure, low, high, Failure(int(game.choice_sources[choice]), "claimed", "value", unit, choice)


def _own_choices(game: Game, positions: Array) -> Array:
    """The players' choices there."""
    return np.flatnonzero(np.isin(game.choice_sources, positions[game.owners[positions] != RANDOM]))


def _least(excess: Enclosure, unit: Enclosure | None) -> tuple[Epsilon, Epsilon, int]:
    """Bounds on the least ε >= 0 with excess <= ε |unit| everywhere, and the entry that forces the lower one."""
    if (is_infinite := excess.infinite > 0).any():
        return math.inf, math.inf, int(is_infinite.argmax())
    size = None if unit is None else unit.absolute()
    low, worst = _largest_ratio(excess.low, None if size is None else size.high)
    if excess.is_exact and (size is None or size.is_exact):
        return low, low, worst
    return low, _largest_ratio(excess.high, None if size is None else size.low)[0], worst


def _largest_ratio(excess: Rationals, unit: Rationals | None) -> tuple[Epsilon, int]:
    over = (excess.num > 0).nonzero()[0]
    if not len(over):
        return Fraction(0), 0
    if unit is not None and excess.num.dtype == object:  # long numbers are dear to multiply, and mostly repeat
        parts = (part[over].tolist() for part in (excess.num, excess.dens, unit.num, unit.dens))
        firsts: dict[tuple[int, ...], int] = {}
        for position, *numbers in zip(over.tolist(), *parts, strict=True):
            firsts.setdefault(tuple(numbers), position)
        over = np.array(list(firsts.values()))
    ratios = excess[over]
    if unit is not None:
        if (vanishes := unit.num[over] == 0).any():
            return math.inf, int(over[vanishes.argmax()])
        ratios = ratios / unit[over]
    worst = ratios.argmax()
    return ratios.at(worst), int(over[worst])


def _signs(
    game: Game, claim: Claim, quantities: Mapping[str, Enclosure]
) -> Iterator[tuple[Array, Array, Array, str, str]]:
    """Each inequality without ε: its positions, where it fails, where it may fail, and its two sides."""
    scope = claim.scope
    if claim.lower is not None:
        least, most = claim.lower.on(scope).minus(quantities["value"][scope]).signs()
        yield scope, least > 0, most > 0, "lower", "value"
    if claim.upper is not None:
        least, most = quantities["value"][scope].minus(claim.upper.on(scope)).signs()
        yield scope, least > 0, most > 0, "value", "upper"
    if claim.winners is not None:
        white, black = (scope[claim.winners[scope] == player] for player in (WHITE, BLACK))
        for name in (name for name in ("value", "lo") if name in quantities):
            certainly, possibly = white_wins(game, quantities[name][white])
            yield white, ~possibly, ~certainly, "0", name
        for name in (name for name in ("value", "hi") if name in quantities):
            certainly, possibly = white_wins(game, quantities[name][black])
            yield black, certainly, possibly, name, "0"


def zero_wins(game: Game) -> int:
    """The player who is the winner where the value is exactly 0."""
    return game.objective.zero_wins if isinstance(game.objective, MeanPayoff) else WHITE


def white_wins(game: Game, values: Enclosure) -> tuple[Array, Array]:
    """Where White certainly wins by the sign of `values`, and where White may."""
    winning_sign = 0 if zero_wins(game) == WHITE else 1
    least, most = values.signs()
    return least >= winning_sign, most >= winning_sign


def compared(values: Enclosure, relation: str, threshold: Fraction) -> tuple[Array, Array]:
    """Where `value relation threshold` certainly holds, and where it may."""
    least, most = values.minus(Enclosure.exactly(Rationals.full(len(values), threshold))).signs()
    holds_at = {sign: _RELATIONS[relation](sign, 0) for sign in (-1, 0, 1)}
    may_hold = np.any([(least <= sign) & (sign <= most) & holds for sign, holds in holds_at.items()], axis=0)
    may_fail = np.any([(least <= sign) & (sign <= most) & (not holds) for sign, holds in holds_at.items()], axis=0)
    return ~may_fail, may_hold
