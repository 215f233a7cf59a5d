"""The tables of explicit model files: transitions, state rewards and transition rewards."""

import re

import numpy as np

from exactbwr.core import integers as ints, limits
from exactbwr.core.errors import InputError
from exactbwr.core.integers import Array
from exactbwr.core.rationals import Rationals
from exactbwr.formats.models import interval_words
from exactbwr.formats.models.draft import Draft, require_uncut
from exactbwr.formats.tokens import Tokens
from exactbwr.model.labelled import Kind, Players
from exactbwr.model.number_options import AS_WRITTEN, NumberOptions
from exactbwr.model.origin import Origin

_RATED = "!"  # in the place of an action
_KIND_BY_COUNTS = {2: "DTMC", 3: "MDP", 4: "POMDP"}


def uncommented(text: bytes) -> bytes:
    return re.sub(rb"#.*", b"", text)


def is_storm(text: bytes) -> bool:
    """Storm's first line names the type of model; PRISM's has counts."""
    return re.match(rb"\s*[A-Za-z]", text) is not None


def transitions(text: bytes, options: NumberOptions = AS_WRITTEN) -> Draft:
    """A .tra file. A state without a move gets a loop and the label "deadlock", as in both tools."""
    title, plain = re.search(rb"(?i)#\s*Transitions\s*\((\w+)\)", text[:1000]), uncommented(text)
    first_line = re.match(rb"\s*(.*)", plain)[1]  # type: ignore[index]
    if is_storm(text) or title:
        written = (title[1] if title else first_line).decode().strip().upper()
    else:
        written = "SMG" if b":" in first_line else _KIND_BY_COUNTS.get(len(first_line.split()), "")
    if not written or not first_line.strip(b":; \t"):
        raise InputError("the first line must give PRISM's counts or Storm's type of model")
    kind = Kind.named(written)
    plain = interval_words.joined(plain)
    if kind is Kind.MA:
        plain = _automaton_as_rows(plain)
    tokens = Tokens(plain if kind is Kind.SMG else _one_move_a_row(plain, kind), b":", b"\n;")
    rows, counts = tokens.firsts[1:], tokens.counts[1:]
    target_at = 1 if kind.is_chain else 3 if kind is Kind.SMG else 2
    width = target_at + (1 if written == "LTS" else 2)
    tokens.refuse((counts < width) | (counts > width + 1), rows, f"expected {width} numbers and perhaps an action")
    sources, targets = tokens.indices(rows), tokens.indices(rows + target_at)
    numbers = 0 * sources if kind.is_chain else tokens.indices(rows + target_at - 1)
    size = int(max(sources.max(initial=0), targets.max(initial=0))) + 1
    if not is_storm(text):
        if tokens.counts[0] != target_at + 1:
            raise InputError(f"the first line of a {kind.value} has {target_at + 1} counts")
        size, *stated = tokens.indices(np.arange(tokens.counts[0])).tolist()
        _require_count(stated[-1], len(rows), "transitions")
        tokens.refuse(np.maximum(sources, targets) >= size, rows, f"the model has only {size} states")
    if size > len(rows) + limits.UNLISTED_POSITIONS:
        raise InputError(f"{size:,} states with {len(rows):,} transitions: too many states have no move")

    stuck = np.bincount(sources, minlength=size) == 0
    loops, added = stuck.nonzero()[0], np.full(np.count_nonzero(stuck), -1)
    sources, numbers = np.append(sources, loops), np.append(numbers, 0 * loops)
    order = np.lexsort((numbers, sources))
    sources, numbers, words = sources[order], numbers[order], np.append(rows, added)[order]
    move_starts = np.append(
        ((np.diff(sources, prepend=-1) != 0) | (np.diff(numbers, prepend=-1) != 0)).nonzero()[0], len(order)
    )
    leaders = move_starts[:-1]
    choice_starts = sources[leaders].searchsorted(np.arange(size + 1))
    is_gap = numbers[leaders] != np.arange(len(leaders)) - choice_starts[sources[leaders]]
    tokens.refuse(is_gap, words[leaders], "the choices of state {} must be numbered from 0 without a gap")
    if not kind.is_chain and not is_storm(text):
        _require_count(stated[-2], len(leaders) - len(loops), "choices")

    def with_loops(given: Rationals) -> Rationals:
        return (Rationals.joined([given, Rationals.full(len(loops), 1)]) if len(loops) else given)[order]

    if written == "LTS":
        lower, rounded, upper = interval_words.Ends(Rationals.full(len(rows), 1), rows < 0, None)
    else:
        lower, rounded, upper = interval_words.ends(tokens, rows + width - 1)
    is_named = np.append(counts > width, added > 0)[order][leaders]
    texts, chosen = tokens.named(words[leaders][is_named] + width)
    if any(re.match(r"[-+.\d]", name) and not name.isdigit() for name in texts):
        raise InputError(f"a row has a number where an action belongs; is this really a {kind.value}?")
    labels = np.full(len(leaders), -1)
    labels[is_named] = chosen
    model = Draft(
        kind,
        choice_starts,
        move_starts,
        np.append(targets, loops)[order],
        with_loops(lower),
        np.append(rounded, added > 0)[order],
        None if upper is None else with_loops(upper),
        labels={"deadlock": loops},
        choice_names=(tuple("" if name == _RATED else name for name in texts), labels),
        origin=Origin(numbered_by="storm" if is_storm(text) else "prism"),
    )
    if kind.is_timed:
        is_rated = np.array([name == _RATED for name in texts] + [True])[labels]  # an added loop takes time too
        model.take_as_rates(is_rated | kind.is_chain)
    elif len(rows) and written != "LTS" and not options.normalize:
        last = int(move_starts.searchsorted(words.argmax(), "right"))  # the choice of the file's last row ends here
        require_uncut(text, tokens.words(words[move_starts[last - 1] : move_starts[last]] + width - 1))
    if kind is Kind.SMG:
        _add_players(model, tokens, stated[0])
    return model


def _add_players(model: Draft, tokens: Tokens, count: int) -> None:
    rows = tokens.firsts[1:]
    sources, players = tokens.indices(rows), tokens.indices(rows + 1)
    tokens.refuse(players >= min(count, 1000), rows + 1, "there is no player {}")
    owners = np.full(model.size, -1)
    owners[sources] = players
    tokens.refuse(owners[sources] != players, rows, "state {} belongs to two players")
    model.players = Players(tuple(str(number + 1) for number in range(min(count, 1000))), owners)


def _automaton_as_rows(text: bytes) -> bytes:
    """Storm writes a choice of a Markov automaton as `state action`, and each of its moves as `* target number`."""
    lines, seen, choice, action = text.split(b"\n"), dict[bytes, int](), b"", b""
    for index, words in enumerate(line.replace(b"*", b"* ").split() for line in lines):
        if words[:1] == [b"*"]:
            lines[index] = b" ".join([choice, *words[1:], action])
        elif len(words) == 2:
            seen[words[0]] = number = seen.get(words[0], -1) + 1
            choice, lines[index] = b"%s %d" % (words[0], number), b""
            action = words[1] if words[1] == _RATED.encode() or words[1][:1].isalpha() else b"_" + words[1]
    return b"\n".join(lines)


def _one_move_a_row(text: bytes, kind: Kind) -> bytes:
    """Spell out the row form `i p:j p:j [action]`, keeping the line numbers."""
    if b":" not in text:
        return text
    lines, seen = text.split(b"\n"), dict[bytes, int]()
    for index, line in enumerate(lines):
        if b":" in line:
            source, *parts = re.sub(rb"\s*:\s*", b":", line).split()
            seen[source] = number = seen.get(source, -1) + 1
            head = source if kind.is_chain else b"%s %d" % (source, number)
            action = parts.pop() if parts and b":" not in parts[-1] else b""
            lines[index] = b";".join(b" ".join([head, *part.split(b":")[::-1], action]) for part in parts) or line
    return b"\n".join(lines)


def _require_count(stated: int, found: int, what: str) -> None:
    if stated != found:
        raise InputError(f"the first line counts {stated:,} {what} but the file has {found:,}; is it cut short?")


def _reward_rows(text: bytes, model: Draft, has_counts: bool, width: int) -> tuple[Tokens, Array, Array]:
    """The words, the first of each row, and each row's state."""
    tokens = Tokens(interval_words.joined(uncommented(text)))
    rows = tokens.firsts[int(has_counts) :]
    if not len(tokens.firsts):
        raise InputError("it is empty; did the export fail?")
    if has_counts:
        stated = tokens.indices(np.arange(tokens.counts[0]))
        if stated[0] != model.size:
            raise InputError(f"it is for {stated[0]:,} states, but the model has {model.size:,}")
        _require_count(stated[-1], len(rows), "rewards")
    tokens.refuse(tokens.counts[int(has_counts) :] != width, rows, f"expected {width} numbers")
    states = tokens.indices(rows)
    tokens.refuse(states >= model.size, rows, "there is no state {}")
    return tokens, rows, states


def state_rewards(text: bytes, model: Draft, has_counts: bool) -> Rationals:
    tokens, rows, states = _reward_rows(text, model, has_counts, 2)
    order = states.argsort(kind="stable")
    tokens.refuse(np.diff(states[order]) == 0, rows[order][1:], "this reward is given twice")
    return interval_words.rewards(tokens, rows + 1).scattered(states, model.size)


def move_rewards(text: bytes, model: Draft, has_counts: bool) -> Rationals:
    width = 3 if model.kind.is_chain else 4
    tokens, rows, states = _reward_rows(text, model, has_counts, width)
    choices = model.choice_starts[states] + (tokens.indices(rows + 1) if width == 4 else 0)
    targets = tokens.indices(rows + width - 2)
    keys, move_keys = choices * model.size + targets, ints.segment_of(model.move_starts) * model.size + model.targets
    order, by_key = keys.argsort(kind="stable"), move_keys.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    given = np.diff(firsts, append=len(keys))
    first_moves, ends = (move_keys[by_key].searchsorted(keys[order[firsts]], side) for side in ("left", "right"))
    parallel = ends - first_moves
    is_unknown = (choices >= model.choice_starts[states + 1]) | (targets >= model.size)
    is_unknown[order[firsts[parallel == 0]]] = True
    tokens.refuse(is_unknown, rows, "state {} has no such transition")
    tokens.refuse(given > parallel, rows[order[firsts]], "this reward is given twice")
    # A chain's parallel transitions each have a reward of their own, in the same order. PRISM leaves out the zeros.
    is_shared = (given == 1) & (not (model.kind.is_chain and has_counts))
    cause = "state {} has parallel transitions and rewards for only some of them, so the file does not say for which"
    if (is_open := (given < parallel) & ~is_shared).any():
        first = order[firsts[is_open.argmax()]]
        raise InputError(f"{tokens.place(rows[first])}: {cause.format(states[first])}")
    within = np.arange(parallel.sum()) - ints.offsets(parallel)[:-1].repeat(parallel)
    rewarded = by_key[first_moves.repeat(parallel) + within]
    row_of_move = order[firsts.repeat(parallel) + within * ~is_shared.repeat(parallel)]
    return interval_words.rewards(tokens, rows + width - 1)[row_of_move].scattered(rewarded, len(move_keys))
