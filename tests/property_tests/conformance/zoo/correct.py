"""Correct programs, each written in another way. The suite must pass every one."""

import math

import numpy as np


def bisect_onto(domain, z, a):
    """The weighted projection with no help from the toolkit, in the precision of `z`."""
    if not hasattr(domain, "radius"):
        return np.clip(z, np.array(domain.lower, z.dtype), np.array(domain.upper, z.dtype))
    center, radius = np.array(domain.center, z.dtype), z.dtype.type(domain.radius)
    y = z - center
    excess = math.hypot(*y) / radius - 1
    if excess <= 0:
        return z
    pairs = list(zip(y.tolist(), a.tolist(), strict=True))
    low, high = float(a.min()) * float(excess), float(a.max()) * float(excess)
    while high - low > 1e-13 * high:
        mu = math.sqrt(low * high)
        inside = math.hypot(*[u * w / (w + mu) for u, w in pairs]) < radius
        low, high = (low, mu) if inside else (mu, high)
    return center + y * (a / (a + z.dtype.type(high)))


class LogWeights:
    """Cumulative losses for weights, experts in reverse, and the work put off until `predict`."""

    learner = "paper"

    def __init__(self, problem):
        self.problem, self.pending = problem, None
        i = np.arange(((problem.horizon - 1).bit_length() + 1) // 2, -1, -1)
        self.eta = 0.2 / problem.G / problem.D / 2.0**i
        self.logits = np.log(self.eta / (i + 1) / (i + 2))
        self.x = problem.domain.project(np.zeros(problem.dimension))
        self.columns = np.repeat(self.x[:, None], len(i), axis=1)
        self.A = np.full(self.columns.shape, problem.delta)

    def update(self, gradient):
        self.pending = np.array(gradient)[:, None]

    def predict(self):
        if self.pending is not None:
            self.catch_up(self.pending)
            self.pending = None
        return tuple(self.x)

    def catch_up(self, g):
        pull = self.eta * self.problem.G**2 * (self.columns - self.x[:, None])
        self.logits -= self.eta * np.einsum("ji,ji->i", self.columns - self.x[:, None], g + pull)
        self.A += (self.eta * (g + 2 * pull)) ** 2
        self.columns -= (g + 2 * pull) / (4 * self.eta * self.A)
        for i in range(len(self.eta)):
            self.columns[:, i] = self.problem.domain.project(self.columns[:, i], self.A[:, i])
        self.x = self.columns @ np.exp(self.logits - np.logaddexp.reduce(self.logits))


class Unnormalised:
    """Lists, exact sums, the printed prior, and weights that are never normalised."""

    learner = "repaired"

    def __init__(self, problem):
        self.problem = problem
        start = list(problem.domain.project([0] * problem.dimension))
        self.team = []
        while not self.team or 4 ** (len(self.team) - 1) < problem.horizon:
            i = len(self.team)
            eta = 0.5**i / (5 * problem.G * problem.D)
            weight = 1 / (3 * (i + 1) * (i + 2))
            self.team.append({"eta": eta, "weight": weight, "x": start, "v": [0] * len(start)})

    def experts(self):
        return [e["x"] for e in self.team]

    def predict(self):
        total = math.fsum(e["weight"] * e["eta"] for e in self.team)
        terms = [[e["weight"] * e["eta"] * u for u in e["x"]] for e in self.team]
        self.x = [math.fsum(column) / total for column in zip(*terms, strict=True)]
        return list(self.x)

    def update(self, gradient):
        G, g = self.problem.G, gradient.tolist()
        for e in self.team:
            eta, gaps = e["eta"], [u - x for u, x in zip(e["x"], self.x, strict=True)]
            pairs = list(zip(g, gaps, strict=True))
            e["weight"] *= math.exp(-math.fsum(eta * p * q + (eta * G * q) ** 2 for p, q in pairs))
            slope = [eta * p + 2 * eta * eta * G * G * q for p, q in pairs]
            e["v"] = [v + s * s for v, s in zip(e["v"], slope, strict=True)]
            A = [v + self.problem.delta for v in e["v"]]
            z = [u - s / a for u, s, a in zip(e["x"], slope, A, strict=True)]
            e["x"] = self.problem.domain.project(z, A).tolist()


class Rescaled:
    """Works in x/D and g/G, and averages about the first expert."""

    learner = "paper"

    def __init__(self, problem):
        self.problem = problem
        i = np.arange(math.ceil(math.log2(problem.horizon) / 2) + 1)[:, None]
        self.rate = 0.2 * 0.5**i
        self.tilted = self.rate / (i + 1) / (i + 2)
        start = problem.domain.project(np.zeros(problem.dimension)) / problem.D
        self.y = start + 0 * self.rate
        self.A = np.full(self.y.shape, problem.delta * problem.D**2)

    def mean(self):
        return self.y[0] + (self.tilted * (self.y - self.y[0])).sum(axis=0) / self.tilted.sum()

    def predict(self):
        return self.mean() * self.problem.D

    def update(self, gradient):
        G, D, project = self.problem.G, self.problem.D, self.problem.domain.project
        g, w = gradient / G, self.rate * (self.y - self.mean())
        self.tilted /= np.exp((w * (g + w)).sum(axis=1, keepdims=True))
        self.tilted /= self.tilted.max()
        slope = self.rate * (g + 2 * w)
        self.A += slope * slope
        z = self.y - (G * D / (2 * self.rate)) ** 2 * slope / self.A
        self.y = np.array([project(D * u, a) for u, a in zip(z, self.A, strict=True)]) / D


class OwnProjection:
    """Projects by bisection, and stops it at a relative width of 1e-13."""

    learner = "repaired"
    number = np.float64

    def __init__(self, problem):
        number, self.domain = self.number, problem.domain
        self.G, self.delta = number(problem.G), number(problem.delta)
        i = np.arange(math.ceil(math.log2(problem.horizon) / 2) + 1, dtype=number)[:, None]
        self.eta = 2**-i / (5 * self.G * number(problem.D))
        self.alpha = 1 / (4 * self.eta**2) if self.learner == "paper" else number(1)
        self.logits = -np.log((i + 1) * (i + 2))
        zero = np.zeros(problem.dimension, number)
        self.points = np.tile(bisect_onto(self.domain, zero, zero + 1), (len(i), 1))
        self.v = np.zeros_like(self.points)

    def experts(self):
        return self.points

    def predict(self):
        tilted = np.exp(self.logits - self.logits.max()) * self.eta
        self.x = (tilted * self.points).sum(axis=0) / tilted.sum()
        return self.x

    def update(self, gradient):
        g, w = gradient.astype(self.number), self.eta * self.G * (self.points - self.x)
        self.logits -= (self.eta * (self.points - self.x) * g + w * w).sum(axis=1, keepdims=True)
        slopes = self.eta * (g + 2 * self.G * w)
        self.v += slopes * slopes
        A = self.v + self.delta
        pairs = zip(self.points - self.alpha * (slopes / A), A, strict=True)
        self.points = np.array([bisect_onto(self.domain, z, a) for z, a in pairs])


class SinglePaper(OwnProjection):
    learner, precision, number = "paper", "float32", np.float32


class SingleRepaired(OwnProjection):
    learner, precision, number = "repaired", "float32", np.float32


class SingleNormalised(SinglePaper):
    """Multiplies and normalises its weights, so that in float32 some of them reach 0."""

    def __init__(self, problem):
        super().__init__(problem)
        self.weights, self.logits = np.exp(self.logits), 0 * self.logits

    def predict(self):
        self.weights, self.logits = self.weights * np.exp(self.logits), 0 * self.logits
        self.weights /= self.weights.sum()
        tilted = (self.weights * (self.eta / self.eta[0]))[:, 0]
        self.x = tilted @ self.points / tilted.sum()
        return self.x


class SingleAdaGrad:
    """Keeps the norm of each coordinate's gradients, and never their squares."""

    learner, precision = "adagrad", "float32"

    def __init__(self, problem):
        self.domain, self.eta = problem.domain, np.float32(problem.D * 0.5**0.5)
        self.x = np.float32(self.domain.project(np.zeros(problem.dimension)))
        self.norms = np.zeros_like(self.x)

    def predict(self):
        return self.x

    def update(self, gradient):
        g = np.float32(gradient)
        self.norms = np.hypot(self.norms, g)
        z = self.x - self.eta * (g / np.where(g == 0, 1, self.norms))
        self.x = np.float32(self.domain.project(z, self.norms))


CORRECT = [
    LogWeights,
    Unnormalised,
    Rescaled,
    OwnProjection,
    SinglePaper,
    SingleRepaired,
    SingleNormalised,
    SingleAdaGrad,
]
