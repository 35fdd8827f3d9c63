"""Steps in a diagonal norm: x ← Π^A(x − α·A⁻¹·direction). Each moves expert i by its slope."""

from regretcheck.core.arithmetic import Number
from regretcheck.core.kernels.jit import inlined
from regretcheck.core.kernels.projection import project_onto_ball
from regretcheck.core.kernels.scalars import clip, sqrt
from regretcheck.core.kernels.state import BETA, DELTA, GAMMA, RADIUS, ROUND, State


@inlined
def sc_adagrad_step(state: State, i: int) -> None:
    """Algorithm 2: A = diag(v) + δI."""
    slopes, v, delta = state.slopes, state.squares, state.scalars[DELTA]
    for j in range(len(state.play)):
        v[i, j] += slopes[i, j] * slopes[i, j]
        state.metric[j] = v[i, j] + delta
    _descend(state, i, slopes)


@inlined
def adagrad_step(state: State, i: int) -> None:
    """A = diag(√v)."""
    slopes, v = state.slopes, state.squares
    for j in range(len(state.play)):
        v[i, j] += slopes[i, j] * slopes[i, j]
        state.metric[j] = sqrt(v[i, j])
    _descend(state, i, slopes)


@inlined
def sadam_step(state: State, i: int) -> None:
    """A = diag(t·v) + δI for a moving average v, along the momentum. `squares` holds t·v."""
    slopes, tv, m, scalars = state.slopes, state.squares, state.momenta, state.scalars
    t, gamma, beta, delta = scalars[ROUND], scalars[GAMMA], scalars[BETA], scalars[DELTA]
    decay = t if t == 1 else (t - gamma) / (t - 1)
    for j in range(len(state.play)):
        m[i, j] = beta * m[i, j] + (1 - beta) * slopes[i, j]
        tv[i, j] = decay * tv[i, j] + gamma * slopes[i, j] * slopes[i, j]
        state.metric[j] = tv[i, j] + delta
    _descend(state, i, m)


@inlined
def gradient_step(state: State, i: int, divisor: Number) -> None:
    """A = divisor·I."""
    for j in range(len(state.play)):
        state.metric[j] = divisor
    _descend(state, i, state.slopes)


@inlined
def _descend(state: State, i: int, directions: Number) -> None:
    x, A, alpha, radius = state.points, state.metric, state.alpha[i], state.scalars[RADIUS]
    if radius == 0:
        for j in range(len(A)):
            moved = x[i, j] - _quotient(alpha * directions[i, j], A[j])
            x[i, j] = clip(moved, state.lower[j], state.upper[j])
    else:
        for j in range(len(A)):
            x[i, j] -= _quotient(alpha * directions[i, j], A[j])
        project_onto_ball(x[i], A, state.center, radius, state.spare)


@inlined
def _quotient(step: Number, weight: Number) -> Number:
    """A coordinate that has seen no gradient stays, also where its weight is still 0."""
    return step if step == 0 else step / weight
