"""The step in a diagonal norm, x ← Π^A(x − α·A⁻¹·direction), and the rules that give A.

A rule sees one coordinate's slope, and returns that coordinate of A⁻¹·direction and of A.
"""

from collections.abc import Callable

from regretcheck.core.compiler.jit import inlined
from regretcheck.core.compiler.primitives import clip, sqrt
from regretcheck.core.compiler.projection import project_onto_ball
from regretcheck.core.compiler.state import BETA, DELTA, GAMMA, RADIUS, ROUND, State
from regretcheck.core.numbers.arithmetic import Number

Pair = tuple[Number, Number]


@inlined
def diagonal_step(
    state: State,
    i: int,
    surrogate: Callable[[State, int, int], Pair],
    rule: Callable[[State, int, int, Number], Pair],
) -> Number:
    """Move expert i, and return its loss. `surrogate` gives a coordinate's loss and slope."""
    x, alpha, radius, loss = state.points, state.alpha[i], state.scalars[RADIUS], 0
    for j in range(len(state.play)):
        term, slope = surrogate(state, i, j)
        step, state.metric[j] = rule(state, i, j, slope)
        x[i, j] = clip(x[i, j] - alpha * step, state.lower[j], state.upper[j])
        state.slopes[i, j] = slope
        loss += term
    if radius != 0:
        project_onto_ball(x[i], state.metric, state.center, radius, state.spare)
    return loss


@inlined
def sc_adagrad_rule(state: State, i: int, j: int, slope: Number) -> Pair:
    """Algorithm 2: A = diag(v) + δI."""
    state.squares[i, j] = v = state.squares[i, j] + slope * slope
    A = v + state.scalars[DELTA]
    return slope / A, A


@inlined
def adagrad_rule(state: State, i: int, j: int, slope: Number) -> Pair:
    """A = diag(√v). A coordinate that has seen no gradient stays."""
    state.squares[i, j] = v = state.squares[i, j] + slope * slope
    A = sqrt(v)
    return (A if A == 0 else slope / A), A


@inlined
def sadam_rule(state: State, i: int, j: int, slope: Number) -> Pair:
    """A = diag(t·v) + δI for a moving average v, along the momentum. `squares` holds t·v."""
    t, gamma, beta = state.scalars[ROUND], state.scalars[GAMMA], state.scalars[BETA]
    decay = t if t == 1 else (t - gamma) / (t - 1)
    state.momenta[i, j] = m = beta * state.momenta[i, j] + (1 - beta) * slope
    state.squares[i, j] = tv = decay * state.squares[i, j] + gamma * slope * slope
    A = tv + state.scalars[DELTA]
    return m / A, A


@inlined
def root_time_rule(state: State, i: int, j: int, slope: Number) -> Pair:
    """A = √t·I."""
    A = sqrt(state.scalars[ROUND])
    return slope / A, A


@inlined
def time_rule(state: State, i: int, j: int, slope: Number) -> Pair:
    """A = t·I."""
    A = state.scalars[ROUND]
    return slope / A, A
