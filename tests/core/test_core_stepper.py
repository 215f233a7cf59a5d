"""The interpreted kernel against a plain loop, however its threads take turns. tests/test_threads.py compiles it."""

import os
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from small_games import EXAMPLES, drawn_rows, seeded
from watching import rationed

from exactbwr.core.stepping import stepper as module
from exactbwr.core.stepping.stepper import Matrix, Stepper
from exactbwr.runtime.kernels import INTERPRETED_ENTRIES, fetch_max

TINY = 2.0**-800


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    """It has three cores, but it interprets the kernel, and only notes the threads that it is asked for."""
    machine = SimpleNamespace(threads=[], naps=[], is_compiled=None, has_numba=False, cores=3)
    kernel = module._take_parts

    def run(*arguments, compiled):
        machine.is_compiled = compiled
        return type(kernel).run(kernel, *arguments, compiled=False)

    pool = SimpleNamespace(submit=lambda *call: machine.threads.append(partial(*call)))
    monkeypatch.setattr(kernel, "run", run, raising=False)
    monkeypatch.setattr(module, "ThreadPoolExecutor", lambda workers: pool)
    monkeypatch.setattr(module, "is_compiling", lambda: machine.has_numba)
    monkeypatch.setattr(module, "fetch_max", rationed(fetch_max, 50_000 + 10 * EXAMPLES))
    monkeypatch.setattr(os, "cpu_count", lambda: machine.cores)
    monkeypatch.setattr(time, "sleep", rationed(machine.naps.append, 100))
    return machine


@pytest.fixture
def small_parts(machine, monkeypatch):
    machine.has_numba = True
    monkeypatch.setattr(module, "_MOVES_PER_PART", 2)
    monkeypatch.setattr(module, "_MOVES_PER_THREAD", 4)
    monkeypatch.setattr(module, "_PATIENCE", 3)


def matrix_of(rows):
    """From each position's sign and choices. A choice is a reward, and a list of targets with their probabilities."""
    choices = [choice for _, own in rows.values() for choice in own]
    moves = [move for _, own in choices for move in own]
    return Matrix(
        positions=np.array(list(rows), dtype=np.uint32),
        signs=np.array([sign for sign, _ in rows.values()], dtype=np.int8),
        choice_starts=np.cumsum([0, *(len(own) for _, own in rows.values())], dtype=np.uint32),
        rewards=np.array([reward for reward, _ in choices], dtype=float),
        move_starts=np.cumsum([0, *(len(own) for _, own in choices)], dtype=np.uint32),
        targets=np.array([target for target, _ in moves], dtype=np.uint32),
        probabilities=np.array([probability for _, probability in moves], dtype=float),
    )


def drawn(rng):
    """Rows for some positions of a game, and a vector for all."""
    plain = drawn_rows(rng, most=7, owners=rng.choice([(0,), (1, -1, 0)]))
    rows = {
        v: (owner or -1, [(rng.uniform(-1, 1), [(t, float(p)) for t, _, p in choice]) for choice in choices])
        for v, (owner, choices) in enumerate(plain)
        if rng.random() < 0.8
    }
    return rows, [rng.uniform(-1, 1) for _ in plain]


def worth_of(choice, x):
    total, moves = choice
    for target, probability in moves:
        total += probability * x[target]
    return total


def stepped(rows, x):
    best = {v: (max if sign > 0 else min)(worth_of(choice, x) for choice in own) for v, (sign, own) in rows.items()}
    return [best.get(v, old) for v, old in enumerate(x)]


def assert_repeats(rows, x, count):
    start, watched = np.array(x), [len(x) - 1, 0]
    found, recorded = Stepper(matrix_of(rows), count).repeated(start, count, np.array(watched))
    assert start.tolist() == x
    history = []
    for _ in range(count):
        history.append([x[v] for v in watched])
        x = stepped(rows, x)
    assert (found.tolist(), recorded.tolist()) == (x, history)


def ring(size):
    return {v: (1, [(0.5, [((v + 1) % size, 1.0)])]) for v in range(size)}


def test_one_step_gives_the_values_and_what_the_choices_are_worth():
    for rng in seeded("one step", 1 / 8):
        rows, x = drawn(rng)
        after, before = np.array(x), np.array(x)
        worth = Stepper(matrix_of(rows), 1)(after, before)
        assert (after.tolist(), before.tolist()) == (x, stepped(rows, x))
        expected = [worth_of(choice, x) for _, own in rows.values() for choice in own]
        assert len(expected) == len(rows) or worth.tolist() == expected


def test_many_steps_give_the_values_and_record_the_watched_ones():
    for rng in seeded("many steps", 1 / 8):
        assert_repeats(*drawn(rng), count=rng.randrange(5))


def test_by_default_nothing_is_watched():
    assert Stepper(matrix_of(ring(2)), 3).repeated(np.zeros(2), 3)[1].shape == (3, 0)


def test_only_a_positive_result_is_raised_to_the_least_number():
    rows = {v: (1, [(0.0, [(v, 0.25)])]) for v in range(4)}
    found, _ = Stepper(matrix_of(rows), 1).repeated(np.array([TINY, 0, -TINY, 8 * TINY]), 1)
    assert found.tolist() == [TINY, 0, -TINY / 4, 2 * TINY]


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("empty", [(0, 1), (3, 4), (6, 7), range(8)])
def test_a_row_without_moves_belongs_to_a_part_too(empty):
    assert_repeats(ring(8) | dict.fromkeys(empty, (1, [(3.0, [])])), [float(v) for v in range(8)], count=2)


@pytest.mark.usefixtures("small_parts")
def test_the_parts_share_the_rows_evenly(monkeypatch):
    parts = []
    monkeypatch.setattr(module, "_step", lambda matrix, nature, first, end, *vectors: parts.append((first, end)))
    Stepper(matrix_of(ring(9)), 1).repeated(np.zeros(9), 1)
    assert parts == [(0, 3), (3, 6), (6, 9)]


@pytest.mark.usefixtures("small_parts")
def test_other_threads_may_cut_in_anywhere(machine, monkeypatch):
    """A thread that cuts in runs until it has nothing to do. That may be in the middle of another's part."""
    inside, cuts = [], []

    def interrupted(function):
        def call(*arguments):
            if machine.threads and len(inside) < 2 and rng.random() < share:
                inside.append(rng.choice(machine.threads))
                cuts.append(module._take_parts.run(matrix_of(rows), None, *inside[-1].args, compiled=True))
                inside.pop()
            return function(*arguments)

        return call

    monkeypatch.setattr(module, "_worth", interrupted(module._worth))
    for rng in seeded("threads", 1 / 5):
        monkeypatch.setattr(module, "fetch_max", interrupted(rationed(fetch_max, 5_000)))
        (rows, x), share = drawn(rng), rng.choice((0.03, 0.2))
        machine.threads.clear()
        assert_repeats(rows, x, count=rng.randint(2, 5))
    assert set(cuts) == {True, False}


@pytest.mark.usefixtures("small_parts")
def test_a_thread_naps_until_another_has_done_its_block(machine, monkeypatch):
    """The other thread has asked for the last part of the first step, and makes it during the second nap."""
    matrix, jobs = matrix_of(ring(6)), []

    def submit(work, job, part):
        jobs.append(job)
        job.begun[2] = 1

    def nap(seconds):
        machine.naps.append(seconds)
        if len(machine.naps) == 2:
            module._step(matrix, None, 4, 6, jobs[0].even, jobs[0].odd, jobs[0].worth)
            jobs[0].done[2] = 1

    monkeypatch.setattr(module, "ThreadPoolExecutor", lambda workers: SimpleNamespace(submit=submit))
    monkeypatch.setattr(time, "sleep", rationed(nap, 2))
    assert_repeats(ring(6), [float(v) for v in range(6)], count=9)
    assert len(machine.naps) == 2


@pytest.mark.usefixtures("small_parts")
def test_one_thread_does_all_if_no_other_can_start(monkeypatch):
    def refuse(*call):
        raise RuntimeError("cannot schedule new futures after interpreter shutdown")

    monkeypatch.setattr(module, "ThreadPoolExecutor", lambda workers: SimpleNamespace(submit=refuse))
    assert_repeats(ring(6), [float(v) for v in range(6)], count=3)


@pytest.mark.usefixtures("small_parts")
def test_a_late_thread_changes_nothing(machine):
    found, _ = Stepper(matrix_of(ring(6)), 3).repeated(np.zeros(6), 3)
    for thread in machine.threads:
        thread()
    assert (len(machine.threads), found.tolist()) == (2, [1.5] * 6)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(
    ("cores", "moves", "steps", "others"),
    [(3, 12, 9, [1, 2]), (64, 12, 9, [1, 2, 3]), (None, 12, 9, []), (3, 5, 9, [1]), (3, 3, 9, []), (3, 8, 1, [1])],
)
def test_each_thread_has_a_core_a_part_and_enough_to_do(machine, cores, moves, steps, others):
    machine.cores = cores
    Stepper(matrix_of(ring(moves)), steps).repeated(np.zeros(moves), steps)
    assert [thread.args[1] for thread in machine.threads] == others


@pytest.mark.usefixtures("small_parts")
def test_only_much_work_is_compiled_and_an_interpreted_kernel_has_one_thread(machine):
    machine.has_numba = False
    for steps, is_compiled in ((INTERPRETED_ENTRIES // 12, False), (INTERPRETED_ENTRIES // 12 + 1, True)):
        Stepper(matrix_of(ring(12)), steps).repeated(np.zeros(12), 9)
        assert machine.is_compiled == bool(machine.threads) == is_compiled


@pytest.mark.parametrize(("moves", "stretch"), [(0, 20), (9, 11), (200, 1)])
def test_a_stretch_has_few_moves_but_at_least_one_step(monkeypatch, moves, stretch):
    monkeypatch.setattr(module, "_MOVES_PER_STRETCH", 100)
    monkeypatch.setattr(module, "_LONGEST_STRETCH", 20)
    assert Stepper(matrix_of(ring(moves)), 1).stretch == stretch
