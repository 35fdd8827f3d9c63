"""One round of each learner: from `state.gradient` to the next `state.play`."""

from regretcheck.core.kernels.diagonal import (
    adagrad_step,
    gradient_step,
    sadam_step,
    sc_adagrad_step,
)
from regretcheck.core.kernels.jit import inlined
from regretcheck.core.kernels.master import strongly_convex_surrogate, tilted_average
from regretcheck.core.kernels.scalars import sqrt
from regretcheck.core.kernels.state import BETA, NU, ROUND, State


@inlined
def sc_adagrad_master(state: State) -> None:
    """The paper's algorithm. `paper` and `repaired` differ only in `state.alpha`."""
    for i in range(len(state.eta)):
        strongly_convex_surrogate(state, i)
        sc_adagrad_step(state, i)
    tilted_average(state)


@inlined
def sadam_master(state: State) -> None:
    for i in range(len(state.eta)):
        strongly_convex_surrogate(state, i)
        sadam_step(state, i)
    _decay_momentum(state)
    tilted_average(state)


@inlined
def ogd(state: State) -> None:
    _pass_gradient(state)
    gradient_step(state, 0, sqrt(state.scalars[ROUND]))
    _follow(state)


@inlined
def ogd_strong(state: State) -> None:
    _pass_gradient(state)
    gradient_step(state, 0, state.scalars[ROUND])
    _follow(state)


@inlined
def adagrad(state: State) -> None:
    _pass_gradient(state)
    adagrad_step(state, 0)
    _follow(state)


@inlined
def sc_adagrad(state: State) -> None:
    _pass_gradient(state)
    sc_adagrad_step(state, 0)
    _follow(state)


@inlined
def sadam(state: State) -> None:
    _pass_gradient(state)
    sadam_step(state, 0)
    _decay_momentum(state)
    _follow(state)


@inlined
def _pass_gradient(state: State) -> None:
    """A single learner is one expert that sees the true gradient."""
    for j in range(len(state.play)):
        state.slopes[0, j] = state.gradient[j]


@inlined
def _follow(state: State) -> None:
    for j in range(len(state.play)):
        state.play[j] = state.points[0, j]


@inlined
def _decay_momentum(state: State) -> None:
    state.scalars[BETA] *= state.scalars[NU]
