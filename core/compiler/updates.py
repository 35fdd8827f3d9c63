"""One round of each learner: from `state.gradient` to the next `state.play`."""

from collections.abc import Callable

from regretcheck.core.compiler.diagonal import (
    Pair,
    adagrad_rule,
    diagonal_step,
    root_time_rule,
    sadam_rule,
    sc_adagrad_rule,
    time_rule,
)
from regretcheck.core.compiler.jit import inlined
from regretcheck.core.compiler.master import (
    charge,
    exp_concave_surrogate,
    linear_surrogate,
    strongly_convex_surrogate,
    tilted_average,
)
from regretcheck.core.compiler.newton import add_outer_product, newton_step
from regretcheck.core.compiler.primitives import flush
from regretcheck.core.compiler.state import BETA, NU, State
from regretcheck.core.numbers.arithmetic import Number


@inlined
def sc_adagrad_master(state: State) -> None:
    """The paper's algorithm. `paper` and `repaired` differ only in `state.alpha`."""
    for i in range(len(state.eta)):
        charge(state, i, diagonal_step(state, i, strongly_convex_surrogate, sc_adagrad_rule))
    tilted_average(state)


@inlined
def sadam_master(state: State) -> None:
    for i in range(len(state.eta)):
        charge(state, i, diagonal_step(state, i, strongly_convex_surrogate, sadam_rule))
    _decay_momentum(state)
    tilted_average(state)


@inlined
def metagrad(state: State) -> None:
    for i in range(len(state.eta)):
        charge(state, i, exp_concave_surrogate(state, i))
        add_outer_product(state, i, state.gradient, 2 * state.eta[i] * state.eta[i])
        newton_step(state, i)
    tilted_average(state)


@inlined
def maler(state: State) -> None:
    """The exp-concave experts come first, then the strongly convex ones, then the convex one."""
    size = len(state.matrices)
    for i in range(size):
        charge(state, i, exp_concave_surrogate(state, i))
        add_outer_product(state, i, state.slopes[i], 1)
        newton_step(state, i)
    for i in range(size, 2 * size):
        charge(state, i, diagonal_step(state, i, strongly_convex_surrogate, time_rule))
    i = 2 * size
    loss = diagonal_step(state, i, linear_surrogate, root_time_rule)
    charge(state, i, loss + state.eta[i] * state.eta[i])
    tilted_average(state)


@inlined
def ogd(state: State) -> None:
    _alone(state, root_time_rule)


@inlined
def ogd_strong(state: State) -> None:
    _alone(state, time_rule)


@inlined
def adagrad(state: State) -> None:
    _alone(state, adagrad_rule)


@inlined
def sc_adagrad(state: State) -> None:
    _alone(state, sc_adagrad_rule)


@inlined
def sadam(state: State) -> None:
    _alone(state, sadam_rule)
    _decay_momentum(state)


@inlined
def ons(state: State) -> None:
    for j in range(len(state.play)):
        state.slopes[0, j] = state.gradient[j]
    add_outer_product(state, 0, state.gradient, 1)
    newton_step(state, 0)
    _follow(state)


@inlined
def _alone(state: State, rule: Callable[[State, int, int, Number], Pair]) -> None:
    """A single learner is one expert that sees the true gradient."""
    diagonal_step(state, 0, _true_gradient, rule)
    _follow(state)


@inlined
def _true_gradient(state: State, i: int, j: int) -> Pair:
    return 0, state.gradient[j]


@inlined
def _follow(state: State) -> None:
    for j in range(len(state.play)):
        state.play[j] = state.points[0, j]


@inlined
def _decay_momentum(state: State) -> None:
    state.scalars[BETA] = flush(state.scalars[BETA] * state.scalars[NU])
