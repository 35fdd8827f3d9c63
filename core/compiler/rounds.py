"""The loop over rounds, and over the games of a batch."""

from collections.abc import Callable

from regretcheck.core.compiler.jit import inlined, overlapping
from regretcheck.core.compiler.state import ROUND, State
from regretcheck.core.numbers.arithmetic import Array, Number

Update = Callable[[State], None]


@overlapping
def play_rounds(
    update: Update,
    state: State,
    memory: Array,
    table: Array,
    schedule: Array,
    u: Array,
    history: Array,
) -> Number:
    """Play the rows of `table` that `schedule` lists, and return the regret against u.

    `memory` is the array that `state` views. If `history` has rows, row t receives the start of
    `memory` after round t.
    """
    x, g, d = state.play, state.gradient, len(u)
    regret: Number = 0
    for t in range(len(schedule)):
        row = schedule[t]
        curvature, twice_regret = table[row, d], 0
        for j in range(d):
            g[j] = curvature * x[j] + table[row, j]
            twice_regret += (x[j] - u[j]) * (g[j] + curvature * u[j] + table[row, j])
        regret += twice_regret / 2
        state.scalars[ROUND] += 1
        update(state)
        if len(history):
            _copy(memory, history[t])
    return regret


@overlapping
def play_games(
    update: Update,
    state: State,
    memory: Array,
    memories: Array,
    tables: Array,
    schedules: Array,
    comparators: Array,
    regrets: Array,
) -> None:
    """Play each row of `memories` to the end. A single schedule serves every game."""
    for n in range(len(memories)):
        _copy(memories[n], memory)
        schedule = schedules[n % len(schedules)]
        regrets[n] = play_rounds(
            update, state, memory, tables[n], schedule, comparators[n], memories[:0]
        )
        _copy(memory, memories[n])


@inlined
def _copy(source: Array, target: Array) -> None:
    for place in range(len(target)):
        target[place] = source[place]
