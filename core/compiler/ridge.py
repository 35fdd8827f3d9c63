"""The loop over the rows of a data set, each a loss ½(⟨a, x⟩ − b)² + (λ/2)‖x‖²."""

from regretcheck.core.compiler.jit import overlapping
from regretcheck.core.compiler.rounds import Update
from regretcheck.core.compiler.state import ROUND, State
from regretcheck.core.numbers.arithmetic import Array, Number


@overlapping
def play_rows(
    update: Update, state: State, a: Array, b: Array, u: Array, lam: Number, unit: Number
) -> Number:
    """Play each row, and return the regret against u.

    All is in the frame's units, where a loss is (unit/2)·(⟨a, y⟩ − b)² + (lam/2)‖y‖².
    """
    y, g, regret = state.play, state.gradient, 0
    for t in range(len(b)):
        residual, excess, penalty = -b[t], 0, 0
        for j in range(len(u)):
            residual += a[t, j] * y[j]
            excess += a[t, j] * (y[j] - u[j])
            penalty += (y[j] - u[j]) * (y[j] + u[j])
        for j in range(len(u)):
            g[j] = unit * residual * a[t, j] + lam * y[j]
        regret += unit * excess * (residual - excess / 2) + lam * penalty / 2
        state.scalars[ROUND] += 1
        update(state)
    return regret
