"""Random statements in the public notation, each with a plain reading of its own.

The reading is loops over mpmath numbers. It shares nothing with the evaluator, and reads no term.
A truth is True, False, or None for a near tie or a term with no value. A ∀ that is no range goes
by the points in `Scene`, so there only False is certain.
"""

import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import mpmath
from hypothesis import strategies as st

from regretcheck import Ball, Box, Game, Loss
from regretcheck import notation as n
from regretcheck.proofs.notation import reals, some, vectors

mp = mpmath.mp.clone()
mp.prec = 1200
NEAR = mp.mpf(2) ** -1000


def real(value):
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


class Scene:
    """A game, played by gradient descent or by a fixed list of plays."""

    def __init__(self, game, plays=None):
        self.game, self.T, self.d = game, game.horizon, game.dimension
        self.losses = [(real(it.curvature), [*map(real, it.linear)]) for it in game.rounds()]
        self.x = [[*map(real, play)] for play in plays or []] or [self.project([0] * self.d)]
        for t in range(1, self.T + 1) if plays is None else ():
            step = real(game.D) / real(game.G) / mp.sqrt(t)
            self.x.append(
                self.project([a - step * b for a, b in zip(self.x[-1], self.g(t), strict=True)])
            )
        bend = sum(c for c, _ in self.losses)
        slope = [sum(b[j] for _, b in self.losses) for j in range(self.d)]
        self.best = self.project([-b / (bend or NEAR**2) for b in slope])
        grid = [real(Fraction(step, 2)) for step in range(-7, 8, 1 if self.d == 1 else 3)]
        self.vectors = [list(point) for point in itertools.product(grid, repeat=self.d)]
        self.points = [self.best, *self.x, *map(self.project, [*self.vectors, [0] * self.d])]
        self.reals = [*grid, real(-1000), real(1000)]

    def g(self, t):
        c, b = self.losses[t - 1]
        return [c * x + slope for x, slope in zip(self.x[t - 1], b, strict=True)]

    def f(self, t, u):
        c, b = self.losses[t - 1]
        return sum(c / 2 * x * x + slope * x for x, slope in zip(u, b, strict=True))

    def regret(self, u):
        return sum(self.f(t, self.x[t - 1]) - self.f(t, u) for t in range(1, self.T + 1))

    def project(self, point):
        domain = self.game.domain
        if isinstance(domain, Box):
            sides = zip(point, domain.lower, domain.upper, strict=True)
            return [min(max(mp.mpf(x), real(low)), real(high)) for x, low, high in sides]
        offset = [x - real(c) for x, c in zip(point, domain.center, strict=True)]
        excess = max(mp.norm(offset) / real(domain.radius), 1)
        return [real(c) + z / excess for c, z in zip(domain.center, offset, strict=True)]


class Scripted:
    def __init__(self, plays):
        self.plays = iter(plays)

    def predict(self):
        return [float(x) for x in next(self.plays)]

    def update(self, gradient):
        pass


def a_scene(rng):
    """A scene, and the learner that plays it. The best fixed point is the only one."""
    d, T = pick(rng, 1, 2), pick(rng, 1, 2, 3, 4)

    def point(*values):
        return [Fraction(pick(rng, *values)) for _ in range(d)]

    middle, half = point(0, 1, "-1/2"), point(1, "1/2", "4/3")
    domain = Ball(middle, half[0])
    if pick(rng, False, True):
        domain = Box(map(operator.sub, middle, half), map(operator.add, middle, half))
    lam = Fraction(pick(rng, 0, 0, "1/2", 1))
    losses = [Loss(lam, point(-1, 1, 0, "1/2", "-2/3")) for _ in range(T - 1)]
    game = Game(domain, 5, 4, lam, losses=[*losses, Loss(lam, point("6/7", "-3/7"))])
    if pick(rng, False, True):
        return Scene(game), "ogd"
    plays = [[*map(operator.add, middle, point(0, "1/4", "-5/16"))] for _ in range(T + 1)]
    return Scene(game, plays), lambda problem: Scripted(plays)


class Both(NamedTuple):
    """`term` maps the variables' terms to a term. `value` maps a scene and their values to one."""

    term: Callable
    value: Callable


@dataclass(frozen=True)
class Scope:
    """The positions of the variables of each kind, among the `count` that are bound.

    The first is an allowance that is added to most right sides.
    """

    count: int = 1
    rounds: tuple = ()
    coordinates: tuple = ()
    vectors: tuple = ()
    reals: tuple = ()

    def with_one(self, kind):
        return replace(self, count=self.count + 1, **{kind: (*getattr(self, kind), self.count)})


def variable(position):
    return Both(lambda v: v[position], lambda s, v: v[position])


def constant(term, value):
    return Both(lambda v: term, lambda s, v: value(s))


def applied(term, value, *parts):
    return Both(
        lambda v: term(*(part.term(v) for part in parts)),
        lambda s, v: value(s, *(part.value(s, v) for part in parts)),
    )


def alike(operation, *parts):
    return applied(operation, lambda s, *values: operation(*values), *parts)


def pick(rng, *options):
    return rng.choice(options)


ONE = constant(n.T - n.T + 1, lambda s: 1)
T, DIMENSION = constant(n.T, lambda s: s.T), constant(n.d, lambda s: s.d)
FUNCTIONS = [
    (n.sqrt, lambda a: mp.sqrt(a) if a > NEAR or a == 0 else mp.nan),
    (n.ln, lambda a: mp.log(a) if a > NEAR else mp.nan),
    (n.log2, lambda a: mp.log(a, 2) if a > NEAR else mp.nan),
    (n.exp, lambda a: mp.exp(a) if abs(a) < 1000 else mp.nan),
    (n.ceil, lambda a: mp.ceil(a) if abs(a - mp.nint(a)) > NEAR else mp.nan),
    (lambda a: 1 / a, lambda a: 1 / a if abs(a) > NEAR else mp.nan),
    (operator.neg, operator.neg),
]


def a_round(rng, scope):
    return pick(rng, *map(variable, scope.rounds * 3), ONE, T)


def whole(rng, scope):
    base = pick(rng, *map(variable, (scope.rounds + scope.coordinates) * 3), T, DIMENSION)
    shift, power = pick(rng, 0, 1, -2), pick(rng, 1, 1, 2, 33, 63, 64)
    return alike(lambda a: (a + shift) ** power, base)


def vector(rng, scope, whole_point=False):
    t = a_round(rng, scope)
    plain = pick(
        rng,
        *map(variable, scope.vectors * 6),
        applied(n.x, lambda s, t: s.x[t - 1], t),
        applied(lambda t: n.x(t + 1), lambda s, t: s.x[t], t),
        applied(n.g, lambda s, t: s.g(t), t),
        constant(n.best, lambda s: s.best),
    )
    if whole_point or pick(rng, True, True, False):
        return plain
    other = vector(rng, scope, whole_point=True)
    return applied(n.minus, lambda s, a, b: [*map(operator.sub, a, b)], plain, other)


def ranged(rng, scope):
    """The kind of a new index, its ends, and the word of the notation that ranges over them."""
    t, before = a_round(rng, scope), alike(lambda t: t - 1, T)
    return pick(
        rng,
        ("rounds", ONE, T, n.rounds, n.over_rounds),
        ("rounds", ONE, T, n.rounds, n.over_rounds),
        ("coordinates", ONE, DIMENSION, n.coordinates, n.over_coordinates),
        ("rounds", ONE, before, n.steps, None),
        ("rounds", ONE, t, None, None),
        ("rounds", alike(lambda t: t + 1, t), T, None, None),
    )


def over(general, word, low, high, body, combine):
    def term(v):
        ends = () if word else (low.term(v), high.term(v))
        return (word or general)(*ends, lambda index: body.term((*v, index)))

    def value(s, v):
        indices = range(low.value(s, v), high.value(s, v) + 1)
        return combine([body.value(s, (*v, index)) for index in indices])

    return Both(term, value)


def leaf(rng, scope):
    a, b, u = vector(rng, scope), vector(rng, scope), vector(rng, scope, whole_point=True)
    j = pick(rng, *map(variable, scope.coordinates * 3), ONE, DIMENSION)
    literal = Fraction(pick(rng, 0, 1, 2, 9, -1, "1/3", "-5/2"))
    name = pick(rng, "G", "D", "lam", "delta")
    return pick(
        rng,
        *map(variable, scope.reals * 6),
        applied(n.regret, Scene.regret, u),
        applied(n.norm2, lambda s, a: mp.fdot(a, a), a),
        applied(n.dot, lambda s, a, b: mp.fdot(a, b), a, b),
        applied(lambda a, j: a(j), lambda s, a, j: a[j - 1], a, j),
        applied(lambda a: a, lambda s, a: mp.mpf(a), whole(rng, scope)),
        applied(n.norm, lambda s, a: mp.norm(a), a),
        applied(
            n.distance2, lambda s, a, b: sum((p - q) ** 2 for p, q in zip(a, b, strict=True)), a, b
        ),
        applied(n.f, Scene.f, a_round(rng, scope), u),
        constant(n.G * 0 + literal, lambda s: real(literal)),
        constant(getattr(n, name), lambda s: real(getattr(s.game, name))),
    )


def extreme(choose):
    return lambda s, a, b: mp.nan if mp.isnan(a + b) else choose(a, b)


def number(rng, scope, depth):
    kind = pick(rng, "leaf", "leaf", "ring", "ring", "sum", "function", "extreme")
    if depth == 0 or kind == "leaf":
        return leaf(rng, scope)
    if kind == "sum":
        index, low, high, _, word = ranged(rng, scope)
        return over(
            n.total, word, low, high, number(rng, scope.with_one(index), depth - 1), mp.fsum
        )
    a = number(rng, scope, depth - 1)
    if kind == "function":
        term, value = pick(rng, *FUNCTIONS)
        return applied(term, lambda s, a: value(a), a)
    b = number(rng, scope, depth - 1)
    if kind == "ring":
        return alike(pick(rng, operator.add, operator.sub, operator.mul), a, b)
    return applied(*pick(rng, (n.maximum, extreme(max)), (n.minimum, extreme(min))), a, b)


def every_one(truths):
    return False if False in truths else None if None in truths else True


def any_one(truths):
    return True if True in truths else None if None in truths else False


def comparison(rng, scope):
    term, holds = pick(
        rng, *[(operator.le, operator.lt), (operator.lt, operator.lt)] * 3, (n.equal, operator.eq)
    )

    def value(s, a, b):
        return holds(a, b) if abs(a - b) > NEAR * (1 + abs(a) + abs(b)) else None

    left, right = number(rng, scope, 2), number(rng, scope, 2)
    allowed = alike(operator.add, right, variable(0))
    return applied(term, value, left, pick(rng, allowed, allowed, allowed, right))


def formula(rng, scope, depth):
    """One with no ∀ over points, vectors or reals."""
    kind = pick(rng, "comparison", "comparison", "every", "every", "some", "connective")
    if depth == 0 or kind == "comparison":
        return comparison(rng, scope)
    if kind == "connective":
        term, value = pick(
            rng,
            (operator.and_, lambda s, *both: every_one(both)),
            (operator.or_, lambda s, *both: any_one(both)),
            (n.implies, lambda s, p, q: any_one([p if p is None else not p, q])),
        )
        return applied(term, value, formula(rng, scope, depth - 1), formula(rng, scope, depth - 1))
    index, low, high, word, _ = ranged(rng, scope)
    body = formula(rng, scope.with_one(index), depth - 1)
    if kind == "some":
        return over(some, None, low, high, body, any_one)
    return over(n.every, word, low, high, body, every_one)


class Question(NamedTuple):
    term: n.Term
    scene: Scene
    learner: object
    truth: Callable
    sampled: str  # the list in `Scene` that its ∀ goes by, if it has one
    assumed: bool  # that ∀ is the premise of a conclusion that is false

    def __repr__(self):
        return f"{self.term} on {self.scene.game}"


def statement(rng, sampled):
    if not sampled:
        return formula(rng, Scope(), 2)
    word = {"points": n.points, "vectors": vectors, "reals": reals}[sampled]
    in_each_round = pick(rng, False, True)
    scope = Scope().with_one("rounds") if in_each_round else Scope()
    body = formula(rng, scope.with_one("reals" if sampled == "reals" else "vectors"), 1)
    whole = Both(
        lambda v: word(lambda u: body.term((*v, u))),
        lambda s, v: every_one([body.value(s, (*v, u)) for u in getattr(s, sampled)]),
    )
    return over(None, n.rounds, ONE, T, whole, every_one) if in_each_round else whole


def a_question(rng):
    """The allowance is one at which the statement is only just true, or only just false."""
    sampled = pick(rng, "points", "points", "points", "", "", "vectors", "reals")
    assumed = bool(sampled) and pick(rng, False, False, False, True)
    (scene, learner), whole = a_scene(rng), statement(rng, sampled)
    ends = [Fraction(-200), Fraction(201)]
    for _ in range(11):
        middle = sum(ends) / 2
        ends[whole.value(scene, (real(middle),)) is True] = middle
    allowance = pick(rng, *ends)
    term = whole.term((allowance,))
    return Question(
        n.implies(term, n.G < 0) if assumed else term,
        scene,
        learner,
        lambda: whole.value(scene, (real(allowance),)),
        sampled,
        assumed,
    )


def questions():
    """Even choices reach far more of the notation than those that favour simple values."""
    return st.randoms(use_true_random=True).map(a_question)
