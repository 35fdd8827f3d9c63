"""Algorithm 1, and the surrogate losses that it charges its experts."""

from regretcheck.core.arithmetic import Number
from regretcheck.core.kernels.jit import inlined
from regretcheck.core.kernels.scalars import exp, midpoint
from regretcheck.core.kernels.state import State


@inlined
def tilted_average(state: State) -> None:
    """Play Σπηx/Σπη, with π rebuilt from the experts' summed losses.

    The weights are not normalised and the average is taken about an exact point near it, because
    either of the plain ways widens a ball in every round.
    """
    play, points, losses, shift = state.play, state.points, state.losses, state.spare
    least = midpoint(losses[0])
    for i in range(1, len(losses)):
        loss = midpoint(losses[i])
        least = loss if loss < least else least
    total = 0
    for j in range(len(play)):
        play[j], shift[j] = midpoint(play[j]), 0
    for i in range(len(losses)):
        weight = state.tilt[i] * exp(least - losses[i])
        total += weight
        for j in range(len(play)):
            shift[j] += weight * (points[i, j] - play[j])
    for j in range(len(play)):
        play[j] += shift[j] / total


@inlined
def strongly_convex_surrogate(state: State, i: int) -> None:
    """The paper's equation (1): s(u) = −η⟨x − u, g⟩ + η²G²‖x − u‖²."""
    eta, g, loss = state.eta[i], state.gradient, 0
    for j in range(len(g)):
        gap = eta * (state.points[i, j] - state.play[j])
        partial = g[j] + gap
        loss += gap * partial
        state.slopes[i, j] = eta * (partial + gap)
    _charge(state, i, loss)


@inlined
def exp_concave_surrogate(state: State, i: int) -> None:
    """MetaGrad's ℓ(u) = −ηr + η²r², with r = ⟨x − u, g⟩."""
    z = _scaled_regret(state, i)
    for j in range(len(state.play)):
        state.slopes[i, j] = state.eta[i] * (1 - 2 * z) * state.gradient[j]
    _charge(state, i, z * (z - 1))


@inlined
def convex_surrogate(state: State, i: int) -> None:
    """Maler's c(u) = −ηr + (ηGD)²."""
    eta = state.eta[i]
    for j in range(len(state.play)):
        state.slopes[i, j] = eta * state.gradient[j]
    _charge(state, i, eta * eta - _scaled_regret(state, i))


@inlined
def _scaled_regret(state: State, i: int) -> Number:
    r = 0
    for j in range(len(state.play)):
        r += (state.play[j] - state.points[i, j]) * state.gradient[j]
    return state.eta[i] * r


@inlined
def _charge(state: State, i: int, loss: Number) -> None:
    state.surrogates[i] = loss
    state.losses[i] += loss
