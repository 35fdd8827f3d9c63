"""Algorithm 1, and the surrogate losses that it charges its experts."""

from regretcheck.core.compiler.jit import inlined
from regretcheck.core.compiler.primitives import exp, midpoint
from regretcheck.core.compiler.state import State
from regretcheck.core.numbers.arithmetic import Number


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
def charge(state: State, i: int, loss: Number) -> None:
    state.surrogates[i] = loss
    state.losses[i] += loss


@inlined
def strongly_convex_surrogate(state: State, i: int, j: int) -> tuple[Number, Number]:
    """Coordinate j of the paper's s(u) = −η⟨x − u, g⟩ + η²G²‖x − u‖², and of its gradient."""
    eta = state.eta[i]
    gap = eta * (state.points[i, j] - state.play[j])
    partial = state.gradient[j] + gap
    return gap * partial, eta * (partial + gap)


@inlined
def linear_surrogate(state: State, i: int, j: int) -> tuple[Number, Number]:
    """Coordinate j of −η⟨x − u, g⟩, and of its gradient."""
    slope = state.eta[i] * state.gradient[j]
    return slope * (state.points[i, j] - state.play[j]), slope


@inlined
def exp_concave_surrogate(state: State, i: int) -> Number:
    """MetaGrad's ℓ(u) = −z + z² with z = η⟨x − u, g⟩. Its gradient goes to `state.slopes`."""
    z = 0
    for j in range(len(state.play)):
        z -= linear_surrogate(state, i, j)[0]
    for j in range(len(state.play)):
        state.slopes[i, j] = state.eta[i] * (1 - 2 * z) * state.gradient[j]
    return z * (z - 1)
