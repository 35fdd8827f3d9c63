"""Playing a whole game."""

from collections.abc import Mapping

import numpy as np

from regretcheck.core.games.game import Game, Problem
from regretcheck.core.learners.loading import BuiltIn, load_learner
from regretcheck.core.learners.machine import Machine
from regretcheck.core.learners.referee import Misbehaved as Misbehaved
from regretcheck.core.learners.stepwise import Factory
from regretcheck.core.numbers.arithmetic import FLOAT64, Arb, Arithmetic, Array
from regretcheck.core.numbers.precision import PrecisionLost as PrecisionLost
from regretcheck.core.runs.run import Progress, Script
from regretcheck.core.runs.run import Run as Run
from regretcheck.core.runs.transcript import play_program
from regretcheck.proofs.errors import InputError

MAX_RECORDED = 2**28


def play(
    game: Game,
    learner: str | Factory = "repaired",
    arithmetic: Arithmetic = FLOAT64,
    record: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Play a game to the end. Without `record`, memory does not grow with the rounds.

    `learner` is a name that `load_learner` knows, or a factory. Raises `PrecisionLost` if balls
    grow too wide or floats overflow, and `Misbehaved` if a user's learner does. A run in float64 or
    mpmath carries rounding errors that nothing here bounds: `measure` gives digits to rely on.
    """
    return play_script(Script.of_game(game), learner, arithmetic, record, progress)


def play_arrays(
    problem: Problem,
    curvature: Array,
    linear: Array,
    learner: str | Factory = "repaired",
    record: bool = False,
    schedule: Array | None = None,
) -> Run:
    """Play float losses [T] and [T, d], or those of them that `schedule` lists, in float64.

    This is the quick way in: nothing checks that the losses meet the assumptions.
    """
    return play_script(
        Script.of_arrays(problem, curvature, linear, schedule), learner, FLOAT64, record
    )


def play_script(
    script: Script,
    learner: str | Factory,
    arithmetic: Arithmetic,
    record: bool = False,
    progress: Progress | None = None,
) -> Run:
    factory = load_learner(learner) if isinstance(learner, str) else learner
    if not isinstance(factory, BuiltIn) or (factory.full_matrix and isinstance(arithmetic, Arb)):
        return play_program(script, factory, arithmetic, record, progress)
    with arithmetic.precision(), np.errstate(all="ignore"):
        return _play_built_in(script, Machine(factory, script.frame, arithmetic), record, progress)


def _play_built_in(
    script: Script, machine: Machine, record: bool, progress: Progress | None
) -> Run:
    arithmetic, T = machine.arithmetic, script.frame.horizon
    if record and T * machine.layout.recorded > MAX_RECORDED:
        raise InputError(
            f"a record of this game would hold {T * machine.layout.recorded:,} numbers: "
            f"the limit is {MAX_RECORDED:,}"
        )
    table = arithmetic.array(script.table)
    u = script.frame.minimiser(script.total, arithmetic)
    history = machine.history(T + 1 if record else 0)
    history[:1] = machine.memory[: machine.layout.recorded]
    regret = 0
    for done, schedule in script.stretches(machine.stretch):
        stop = done + len(schedule)
        regret += machine.advance(table, schedule, u, history[done + 1 : stop + 1])
        if not machine.is_meaningful():
            raise PrecisionLost(stop, T, arithmetic.bits)
        if progress:
            progress(stop, T)
    return Run(
        script.source,
        machine.algorithm.name,
        arithmetic,
        regret * machine.G[0] * machine.D[0],
        machine.position(u),
        _final(machine),
        {**_record(machine, history), **script.losses(arithmetic)} if record else None,
    )


def _final(machine: Machine) -> Mapping[str, Array]:
    state = machine.state
    final = {"x": machine.position(state.play)}
    if machine.algorithm.has_v:
        final["v"] = machine.v(state.squares)
    if machine.algorithm.master:
        final["eta"] = state.eta / machine.G / machine.D
    if machine.algorithm.master and machine.algorithm.has_v:
        final["alpha"] = state.alpha.copy()
    return final


def _record(machine: Machine, history: Array) -> Mapping[str, Array]:
    """Row t of `history` is the state after t rounds."""
    past = machine.layout.view(history)
    record = {"x": machine.position(past.play), "g": past.gradient[1:] * machine.G}
    if machine.algorithm.has_v:
        record["v"] = machine.v(past.squares)
    if machine.algorithm.master:
        record["x"] = record["x"][:-1]
        record["experts"] = machine.position(past.points)
        record["surrogate"] = past.surrogates[1:]
        record["surrogate_gradient"] = past.slopes[1:] / machine.D
        record["weights"] = _weights(machine, past.losses)
    return record


def _weights(machine: Machine, losses: Array) -> Array:
    """π as Algorithm 1 has it: the printed prior at first, and normalised from then on."""
    if machine.arithmetic == FLOAT64:
        losses = losses - losses.min(axis=1, keepdims=True)
    weights = machine.prior * machine.arithmetic.exp(-losses)
    weights[1:] /= weights[1:].sum(axis=1, keepdims=True)
    return weights
