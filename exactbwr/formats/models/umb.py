"""UMB, the binary format of PRISM and Storm. umbi reads the index, strings and rationals; NumPy the plain arrays."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from umbi.umb import ExplicitUmb
from umbi.umb.umb_to_tar import UmbDecoder

from exactbwr.core import integers as ints
from exactbwr.core.errors import ExactBWRError, InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.formats import files
from exactbwr.formats.models.draft import Draft, certain_rewards
from exactbwr.formats.models.interval_words import Ends
from exactbwr.model.labelled import Kind, LabelledModel, Players, Rewards, RewardStructure, unsupported
from exactbwr.model.messages import quoted
from exactbwr.model.names import Columns
from exactbwr.model.number_options import NumberOptions
from exactbwr.model.numbers import read_column
from exactbwr.model.origin import Origin


def read(path: Path, format: str | None, options: NumberOptions) -> LabelledModel:
    members = files.read_members(path)
    if "index.json" not in members:
        raise InputError("this is not a UMB archive: it has no index.json")
    try:
        return _Archive(members).model(options)
    except ExactBWRError:
        raise
    except Exception as error:  # umbi and its schema library raise many kinds
        raise InputError(f"the UMB archive is malformed: {quoted(str(error), 200)}") from None


def _rewards(parts: dict[str, Ends]) -> Rewards:
    rewards = {part: certain_rewards(ends.lower, ends.upper) for part, ends in parts.items()}
    return Rewards(rewards.get("states"), rewards.get("choices"), rewards.get("moves"))


class _Archive:
    def __init__(self, members: dict[str, bytes]) -> None:
        self.members, self.decoder, parsed = members, UmbDecoder(), ExplicitUmb()
        self.decoder.update(members)
        self.decoder.reset_read_tracking()
        self.decoder.read_index_file(parsed)
        self.index, self.system = parsed.index, parsed.index.transition_system
        self.counts = {
            "states": self.system.num_states,
            "choices": self.system.num_choices,
            "branches": self.system.num_branches,
        }

    def model(self, options: NumberOptions) -> LabelledModel:
        system = self.system
        if self.index.format_version != 1:
            raise InputError(f"it has format version {self.index.format_version}; exactbwr reads version 1")
        if system.num_observations:
            raise unsupported("POMDP")
        targets = self.array("branch-to-target.bin", "<i8", system.num_branches)
        if not system.num_states <= system.num_choices + 10**6 <= system.num_branches + 10**6:
            raise InputError("the counts of states, choices and branches do not fit together")
        if system.branch_probability_type is None:
            probabilities = Ends(Rationals.full(len(targets), 1), np.zeros(len(targets), dtype=bool), None)
        else:
            probabilities = self.numbers("branch-to-probability.bin", system.branch_probability_type, len(targets))
        model = Draft(
            self.kind(),
            self.offsets("state-to-choices.bin", system.num_states, system.num_choices),
            self.offsets("choice-to-branches.bin", system.num_choices, system.num_branches),
            targets,
            *probabilities,
            labels={"init": self.states("state-is-initial.bin")},
        )
        annotations = self.index.annotations or {}
        for key, label in annotations.get("aps", {}).items():
            model.labels[label.alias or key] = self.states(f"annotations/aps/{key}/states/values.bin")
        for key, reward in annotations.get("rewards", {}).items():
            parts = {
                {"branches": "moves"}.get(part, part): self.numbers(
                    f"annotations/rewards/{key}/{part}/values.bin", reward.type, self.counts[part]
                )
                for part in reward.applies_to
            }
            model.rewards.append(RewardStructure(reward.alias or key, partial(_rewards, parts)))
        if model.kind is Kind.SMG:
            owners = self.array("state-to-player.bin", "<i4", model.size, default=0)
            names = tuple(system.player_to_name or map(str, range(1, min(system.num_players, 1000) + 1)))
            model.players = Players(names, np.where(owners < len(names), owners, -1))
        if model.kind.is_timed:
            model.exit_rates = self.exit_rates(model)
        tool = ((self.index.file_data and self.index.file_data.tool) or "").lower()
        model.choice_names, model.valuations = self.actions(), self.valuations(tool.startswith("prism"))
        model.origin = Origin(
            numbered_by="storm" if tool.startswith("storm") else "prism" if tool.startswith("prism") else None
        )
        return model.finished(options)

    def kind(self) -> Kind:
        if self.system.time == "discrete":
            return {0: Kind.DTMC, 1: Kind.MDP}.get(self.system.num_players, Kind.SMG)
        if self.system.num_players > (self.system.time != "stochastic"):
            raise unsupported("a continuous-time model with players")
        return Kind.CTMC if self.system.time == "stochastic" else Kind.MA

    def exit_rates(self, model: Draft) -> Rationals:
        """A Markovian state's exit rate is that of its first choice."""
        markovian = np.arange(model.size)
        if model.kind is Kind.MA and "state-is-markovian.bin" in self.members:
            markovian = self.states("state-is-markovian.bin")
        lower, _, upper = self.numbers("state-to-exit-rate.bin", self.system.exit_rate_type, model.size)
        if upper is not None:
            raise unsupported("a model with intervals in continuous time")
        rates = lower[markovian]
        if not (rates.num > 0).all():
            raise InputError("a Markovian state has no positive exit rate")
        return rates.scattered(model.choice_starts[markovian], self.system.num_choices)

    def array(self, name: str, kind: str, count: int, default: int | None = None) -> Array:
        if name not in self.members and default is not None:
            return np.full(count, default, dtype=kind)
        if len(self.members.get(name, b"")) != count * np.dtype(kind).itemsize:
            raise InputError(f"{name} does not have the {count:,} entries that the index promises")
        return np.frombuffer(self.members.get(name, b""), dtype=kind).copy()

    def offsets(self, name: str, count: int, total: int) -> Array:
        starts = self.array(name, "<i8", count + 1) if name in self.members else np.arange(count + 1)
        if starts[0] != 0 or starts[-1] != total or (starts < 0).any() or (ints.lengths(starts) < 0).any():
            raise InputError(f"{name} must ascend from 0 to {total:,}")
        return starts

    def states(self, name: str) -> Array:
        bits = self.array(name, "u1", -(-self.system.num_states // 64) * 8, default=0)
        return np.unpackbits(bits, bitorder="little")[: self.system.num_states].nonzero()[0]

    def numbers(self, name: str, kind: Any, count: int) -> Ends:
        """An interval is its lower end, and then its upper end."""
        width = 2 if "interval" in str(kind.type).lower() else 1
        values: Any
        if "double" in str(kind.type).lower() or name not in self.members:
            values = self.array(name, "<f8", width * count, default=0)
        elif len(values := self.decoder.read_vector(name, kind)) != count:
            raise InputError(f"{name} does not have the {count:,} entries that the index promises")
        elif width == 2:
            values = [end for interval in values for end in (interval.left, interval.right)]
        numbers, is_decimal = read_column(values, lambda index: f"{name}, entry {index // width}")
        if width == 1:
            return Ends(numbers, is_decimal, None)
        return Ends(numbers[::2], is_decimal[::2], numbers[1::2])

    def actions(self) -> tuple[tuple[str, ...], Array] | None:
        texts = self.decoder.read_strings("actions/choices/strings.bin", True, "actions/choices/string-mapping.bin")
        if not texts:
            return None
        chosen = self.array("actions/choices/values.bin", "<u4", self.system.num_choices, default=0).astype(np.int64)
        return tuple(texts), chosen

    def valuations(self, is_by_prism: bool) -> Columns | None:
        """Bit-packed integers and booleans. Valuations of any other make are left out."""
        described = (self.index.valuations or {}).get("states")
        if described is None or len(described.classes) != 1:
            return None
        layout, count = described.classes[0], self.system.num_states
        packed = self.array("valuations/states/valuations.bin", "u1", count * layout.size_bytes)
        bits, place, columns = np.unpackbits(packed, bitorder="little").reshape(count, -1), 0, {}
        for field in layout.fields:
            width = field.size_bits
            if hasattr(field, "name"):
                kind = str(field.sized_type.type).lower().rpartition(".")[2]
                if kind not in ("bool", "int", "uint") or field.is_optional or width > 62:
                    return None
                values = bits[:, place : place + width] @ (1 << np.arange(width))
                values -= (kind == "int") * (values >> (width - 1) << width)
                columns[field.name] = values != 0 if kind == "bool" else values + (field.offset or 0)
            place += width
        return Columns(count, columns, is_by_prism)
