"""Each learner as its definition reads, in the game's units and in mpmath: the tests' oracle.

It shares no code with the kernels, and it projects by other methods: bisection on a ball, and a
search through every face of a box or a simplex.
"""

from itertools import product
from types import SimpleNamespace

from mpmath import diag, eigsy, exp, eye, log, lu_solve, matrix, mpf, norm, sqrt, zeros


def real(number):
    return mpf(number.numerator) / number.denominator


def vector(numbers):
    return matrix([real(number) for number in numbers])


def dot(x, y):
    return (x.T * y)[0]


def squares(x):
    return x.apply(lambda entry: entry**2)


def project(domain, z, A):
    return {"box": _onto_box, "ball": _onto_ball, "simplex": _onto_simplex}[domain.kind](
        domain, z, A
    )


def _onto_simplex(simplex, z, A):
    d, candidates = len(z), []
    for face in filter(any, product([False, True], repeat=d)):
        system, right = zeros(d + 1), matrix([*(A * z), 1])
        for j, is_free in enumerate(face):
            system[j, :d], system[j, d], system[d, j] = (
                A[j, :] if is_free else eye(d)[j, :],
                is_free,
                1,
            )
            right[j] *= is_free
        x = lu_solve(system, right)[:d, 0]
        if all(x[j] >= 0 for j in range(d) if face[j]):
            candidates.append(x)
    return min(candidates, key=lambda x: dot(x - z, A * (x - z)))


def _onto_box(box, z, A):
    lower, upper, d = vector(box.lower), vector(box.upper), len(z)
    if all(A[j, k] == 0 for j in range(d) for k in range(j)):
        return matrix([min(max(z[j], lower[j]), upper[j]) for j in range(d)])
    candidates = []
    for face in product([lower, None, upper], repeat=d):
        system, right = A.copy(), A * z
        for j, side in enumerate(face):
            if side is not None:
                system[j, :], right[j] = eye(d)[j, :], side[j]
        x = lu_solve(system, right)
        if all(side is not None or lower[j] <= x[j] <= upper[j] for j, side in enumerate(face)):
            candidates.append(x)
    return min(candidates, key=lambda x: dot(x - z, A * (x - z)))


def _onto_ball(ball, z, A):
    center, radius = vector(ball.center), real(ball.radius)
    if norm(z - center) <= radius:
        return z
    values, basis = eigsy(A)
    pairs = list(zip(values, basis.T * (z - center), strict=True))
    low, high = mpf(0), max(values) * norm(z - center) / radius
    for _ in range(130):
        mu = (low + high) / 2
        outside = sum((a * y / (a + mu)) ** 2 for a, y in pairs) > radius**2
        low, high = (mu, high) if outside else (low, mu)
    return center + basis * matrix([a * y / (a + mu) for a, y in pairs])


def constants(game):
    d = game.dimension
    return SimpleNamespace(
        **{name: real(getattr(game, name)) for name in ("G", "D", "lam", "delta")},
        T=game.horizon,
        d=d,
        start=project(game.domain, zeros(d, 1), eye(d)),
        step=lambda x, move, A: project(game.domain, x - lu_solve(A, move), A),
    )


# A stepper is a generator that yields its point and is sent a gradient.


def descent(c, rate):
    x, t = c.start, 0
    while True:
        g, t = (yield x), t + 1
        x = c.step(x, rate(t) * g, eye(c.d))


def adagrad(c, step=None):
    x, v = c.start, zeros(c.d, 1)
    while True:
        g = yield x
        v += squares(g)
        x = c.step(x, (mpf(step) if step else c.D / sqrt(2)) * g, diag(v.apply(sqrt)))


def adagrad_norm(c):
    x, S = c.start, 0
    while True:
        g = yield x
        S += dot(g, g)
        x = c.step(x, c.D / sqrt(2 * S) * g, eye(c.d))


def adam(c, name, beta1="0.9", beta2="0.999", nu=1, eps=0):
    beta1, beta2, nu, eps = map(mpf, (beta1, beta2, nu, eps))
    x, m, v, peak, t = c.start, zeros(c.d, 1), zeros(c.d, 1), zeros(c.d, 1), 0
    while True:
        g, t = (yield x), t + 1
        beta = beta1 * nu ** (t - 1)
        m, v = beta * m + (1 - beta) * g, beta2 * v + (1 - beta2) * squares(g)
        peak = matrix([*map(max, peak, v)])
        corrected = m / (1 - beta1**t), v / (1 - beta2**t)
        move, size = {"rmsprop": (g, v), "adam": corrected, "amsgrad": (m, peak)}[name]
        x = c.step(x, c.D / (2 * sqrt(t)) * move, diag(size.apply(sqrt)) + eps * eye(c.d))


def hedge(c):
    x, eta = c.start, sqrt(2 * log(c.d) / c.T) / c.G
    while True:
        g = yield x
        x = matrix([weight * exp(-eta * slope) for weight, slope in zip(x, g, strict=True)])
        x /= sum(x)


def damped(v, delta, xi1):
    return diag(v.apply(lambda entry: entry + delta * exp(-mpf(xi1) * entry)))


def sc_adagrad(c, alpha, delta, xi1=0):
    x, v = c.start, zeros(c.d, 1)
    while True:
        g = yield x
        v += squares(g)
        x = c.step(x, alpha * g, damped(v, delta, xi1))


def sadam(c, G, lam, delta, gamma="0.9", beta1="0.9", nu="0.99", xi1=0):
    gamma, beta1, nu = mpf(gamma), mpf(beta1), mpf(nu)
    alpha = (2 - gamma) * G**2 / (lam * (1 - beta1))
    x, m, v, t = c.start, zeros(c.d, 1), zeros(c.d, 1), 0
    while True:
        g, t = (yield x), t + 1
        beta = beta1 * nu ** (t - 1)
        m = beta * m + (1 - beta) * g
        v = (1 - gamma / t) * v + gamma / t * squares(g)
        x = c.step(x, alpha * m, damped(t * v, delta, xi1))


def ons(c, G, a):
    beta = min(1 / (4 * G * c.D), a) / 2
    x, A = c.start, eye(c.d) / (beta * c.D) ** 2
    while True:
        g = yield x
        A += g * g.T
        x = c.step(x, g / beta, A)


class Expert:
    """A stepper on a surrogate loss."""

    def __init__(self, c, eta, prior, surrogate, stepper):
        self.c, self.eta, self.weight, self.surrogate = c, eta, prior, surrogate
        self.stepper, self.point = stepper, next(stepper)

    def learn(self, x, g):
        self.loss, self.slope = self.surrogate(self.c, self.eta, x, g, self.point)
        self.point = self.stepper.send(self.slope)


class MetaGradExpert:
    def __init__(self, c, eta, prior):
        self.c, self.eta, self.weight = c, eta, prior
        self.point, self.A = c.start, eye(c.d) / c.D**2

    def learn(self, x, g):
        self.loss, self.slope = exp_concave(self.c, self.eta, x, g, self.point)
        self.A += 2 * self.eta**2 * g * g.T
        self.point = self.c.step(self.point, self.slope, self.A)


def strongly_convex(c, eta, x, g, u):
    loss = -eta * dot(x - u, g) + eta**2 * c.G**2 * norm(x - u) ** 2
    return loss, eta * g + 2 * eta**2 * c.G**2 * (u - x)


def exp_concave(c, eta, x, g, u):
    r = dot(x - u, g)
    return -eta * r + eta**2 * r**2, eta * g - 2 * eta**2 * r * g


def convex(c, eta, x, g, u):
    return -eta * dot(x - u, g) + (eta * c.G * c.D) ** 2, eta * g


def grid(c):
    k = 0
    while 4**k < c.T:
        k += 1
    scale = 1 + mpf(1) / (1 + k)
    return [(mpf(2) ** -i / (5 * c.G * c.D), scale / (3 * (i + 1) * (i + 2))) for i in range(k + 1)]


def master(experts):
    """Algorithm 1."""
    while True:
        total = sum(e.weight * e.eta for e in experts)
        x = sum((e.weight * e.eta * e.point for e in experts), 0 * experts[0].point) / total
        g = yield x
        for expert in experts:
            expert.learn(x, g)
        total = sum(e.weight * exp(-e.loss) for e in experts)
        for expert in experts:
            expert.weight *= exp(-expert.loss) / total


def experts(name, c, **settings):
    def family(surrogate, stepper):
        return [Expert(c, eta, prior, surrogate, stepper(eta)) for eta, prior in grid(c)]

    match name:
        case "paper":
            return family(strongly_convex, lambda eta: sc_adagrad(c, 1 / (4 * eta**2), c.delta))
        case "repaired":
            return family(strongly_convex, lambda eta: sc_adagrad(c, 1, c.delta))
        case "repaired-sadam":
            delta = mpf(settings.pop("delta", c.delta))
            return family(
                strongly_convex,
                lambda eta: sadam(c, 7 * eta * c.G / 5, 2 * (eta * c.G) ** 2, delta, **settings),
            )
        case "metagrad":
            return [MetaGradExpert(c, eta, prior) for eta, prior in grid(c)]
        case "maler":
            slow = 1 / (2 * c.G * c.D * sqrt(c.T))
            ogd = descent(c, lambda t: c.D / (slow * c.G * sqrt(t)))
            return [
                *family(exp_concave, lambda eta: ons(c, 7 / (25 * c.D), 1)),
                *family(
                    strongly_convex,
                    lambda eta: descent(c, lambda t: 1 / (2 * (eta * c.G) ** 2 * t)),
                ),
                Expert(c, slow, mpf(1) / 3, convex, ogd),
            ]
    return None


def learner(name, c, **settings):
    if team := experts(name, c, **settings):
        return master(team)
    delta = mpf(settings.pop("delta", c.delta * c.G**2 * c.D**2))
    return {
        "ogd": lambda: descent(c, lambda t: c.D / (c.G * sqrt(t))),
        "ogd-strong": lambda: descent(c, lambda t: 1 / (c.lam * t)),
        "adagrad": lambda: adagrad(c, **settings),
        "adagrad-norm": lambda: adagrad_norm(c),
        "rmsprop": lambda: adam(c, name, beta2="0.9"),
        "adam": lambda: adam(c, name, **settings),
        "amsgrad": lambda: adam(c, name, **settings),
        "hedge": lambda: hedge(c),
        "sc-adagrad": lambda: sc_adagrad(c, c.G**2 / c.lam, delta, **settings),
        "sc-rmsprop": lambda: sadam(c, c.G, c.lam, delta, beta1=0, **settings),
        "sadam": lambda: sadam(c, c.G, c.lam, delta, **settings),
        "ons": lambda: ons(c, c.G, c.lam / c.G**2),
    }[name]()


def play(game, stepper, after_round=lambda: None):
    """The plays, and the regret. The losses must be curved."""
    x, plays, losses = next(stepper), [], []
    for loss in game.rounds():
        curvature, linear = real(loss.curvature), vector(loss.linear)
        plays.append(x)
        losses.append((curvature, linear))
        x = stepper.send(curvature * x + linear)
        after_round()
    curvatures, linears = zip(*losses, strict=True)
    best = project(game.domain, -sum(linears, 0 * x) / sum(curvatures), eye(len(x)))
    regret = sum(
        c / 2 * (norm(x) ** 2 - norm(best) ** 2) + dot(b, x - best)
        for x, (c, b) in zip(plays, losses, strict=True)
    )
    return [list(x) for x in plays], regret
