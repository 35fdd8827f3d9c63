"""Many float games of one shape, on all cores. For screening: nothing here gives a verdict."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regretcheck.core.compiler.jit import compiled
from regretcheck.core.compiler.rounds import play_games
from regretcheck.core.compiler.updates import sc_adagrad_master
from regretcheck.core.games.frame import Balls as Balls
from regretcheck.core.games.frame import Boxes as Boxes
from regretcheck.core.games.frame import Frame
from regretcheck.core.learners.loading import BuiltIn, learner_name, load_learner
from regretcheck.core.learners.machine import Machine
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.numbers.arithmetic import FLOAT64, Array
from regretcheck.core.runs.lanes import LANES
from regretcheck.core.runs.run import checked_schedule
from regretcheck.core.runs.screening import screen
from regretcheck.proofs.errors import InputError


@dataclass(frozen=True)
class Batch:
    """N games of T rounds in dimension d. Nothing checks that they meet the assumptions.

    Game n has L losses, `curvature[n]` [L] and `linear[n]` [L, d]. It plays them in the order of
    `schedule`, which is [T] for all games or [N, T]; with no schedule, it plays each once.
    Whatever is the same in all games may be given once, as NumPy broadcasts it.
    """

    domain: Boxes | Balls
    G: Array
    D: Array
    lam: Array
    delta: Array
    curvature: Array
    linear: Array
    schedule: Array | None = None


class Outcomes(NamedTuple):
    """For each game, its regret (NaN where floats overflowed) and `Run.final["v"]`, if any."""

    regret: Array
    v: Array | None


def play_batch(
    batch: Batch, learner: str | Factory = "repaired", threads: int | None = None
) -> Outcomes:
    """Play every game with a built-in learner. Safe to call from threads and after a fork."""
    algorithm = load_learner(learner) if isinstance(learner, str) else learner
    if not isinstance(algorithm, BuiltIn):
        raise InputError(f"a batch takes a built-in learner, not {learner_name(algorithm)}")
    whole = _broadcast(batch)
    (games, _, d), threads = whole.linear.shape, threads or _cores()
    # A few games would leave most lanes idle.
    in_lanes = algorithm.update is sc_adagrad_master and games >= LANES // 4
    size = max(1, min(-(-games // threads), 8192 // (d * d if algorithm.full_matrix else d)))
    size = -(-size // LANES) * LANES if in_lanes else size

    def play_part(first: int) -> tuple[Array, Array]:
        part = _select(whole, slice(first, first + size))
        with np.errstate(all="ignore"):
            return (_play_in_lanes if in_lanes else _play_in_turn)(part, algorithm)

    if threads == 1 or games <= size:
        results = [play_part(first) for first in range(0, games, size)]
    else:
        with ThreadPoolExecutor(threads) as pool:
            results = list(pool.map(play_part, range(0, games, size)))
    regrets, vs = zip(*results, strict=True)
    return Outcomes(np.concatenate(regrets), np.concatenate(vs) if algorithm.has_v else None)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _broadcast(batch: Batch) -> Batch:
    linear = FLOAT64.array(batch.linear)
    if linear.ndim != 3 or not linear.size:
        raise InputError(f"linear must have the shape [games, losses, d], not {linear.shape}")
    N, L, d = linear.shape
    schedule = np.atleast_2d(checked_schedule(batch.schedule, L))
    if schedule.ndim != 2 or len(schedule) not in (1, N):
        raise InputError(f"schedule must be [T] or [{N}, T], not {schedule.shape}")

    def spread(name: str, values: Array, *shape: int) -> Array:
        try:
            return np.broadcast_to(FLOAT64.array(values), shape)
        except ValueError:
            raise InputError(
                f"{name} must have the shape {shape}, not {np.shape(values)}"
            ) from None

    first, second = batch.domain
    domain: Boxes | Balls
    if isinstance(batch.domain, Boxes):
        domain = Boxes(spread("lower", first, N, d), spread("upper", second, N, d))
    else:
        domain = Balls(spread("center", first, N, d), spread("radius", second, N))
    G, D, lam, delta = (spread(k, getattr(batch, k), N) for k in ("G", "D", "lam", "delta"))
    curvature = spread("curvature", batch.curvature, N, L)
    return Batch(domain, G, D, lam, delta, curvature, linear, schedule)


def _select(batch: Batch, games: slice | Array) -> Batch:
    assert batch.schedule is not None
    domain = type(batch.domain)(*(array[games] for array in batch.domain))
    G, D, lam, delta = (array[games] for array in (batch.G, batch.D, batch.lam, batch.delta))
    # One memory layout means one compiled signature.
    curvature, linear = (
        np.require(a[games], float, ["C", "W"]) for a in (batch.curvature, batch.linear)
    )
    schedule = batch.schedule if len(batch.schedule) == 1 else batch.schedule[games]
    return Batch(domain, G, D, lam, delta, curvature, linear, schedule)


def _frame(batch: Batch) -> Frame:
    assert batch.schedule is not None
    constants = (array[:, None] for array in (batch.G, batch.D, batch.lam, batch.delta))
    return Frame.of(batch.schedule.shape[1], batch.domain, *constants)


def _play_in_lanes(batch: Batch, algorithm: BuiltIn) -> tuple[Array, Array]:
    assert batch.schedule is not None
    regret, v, in_range = screen(
        algorithm, _frame(batch), batch.curvature, batch.linear, batch.schedule
    )
    if not in_range.all():  # Only a game that breaks the assumptions gets here.
        regret[~in_range], v[~in_range] = _play_in_turn(_select(batch, ~in_range), algorithm)
    return regret, v


def _play_in_turn(batch: Batch, algorithm: BuiltIn) -> tuple[Array, Array]:
    assert batch.schedule is not None
    frame, schedules = _frame(batch), batch.schedule
    tables = np.ascontiguousarray(frame.table(batch.curvature, batch.linear))
    N, L, _ = tables.shape
    offsets = L * np.arange(len(schedules))[:, None]
    counts = np.bincount((schedules + offsets).ravel(), minlength=len(schedules) * L)
    u = np.ascontiguousarray(frame.minimiser((counts.reshape(-1, 1, L) @ tables)[:, 0], FLOAT64))
    machine = Machine(algorithm, frame, FLOAT64)
    memory, regrets = np.empty(machine.layout.size), np.empty(N)
    compiled(play_games, algorithm.update)(
        machine.layout.view(memory), memory, machine.memory, tables, schedules, u, regrets
    )
    return regrets * machine.G[:, 0] * machine.D[:, 0], machine.v(machine.state.squares)
