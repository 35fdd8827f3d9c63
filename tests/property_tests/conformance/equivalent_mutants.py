"""The mutants that change no play, by their mutated lines. Any other survivor shows a gap."""

EQUIVALENT = {
    "the scale of the weights cancels in the average": [
        "self.weights = 2 / ((i + 1) * (i + 2))",
        "self.weights = 1.000001 / ((i + 1) * (i + 2))",
        "self.weights /= self.weights.mean()",
        "self.weights /= self.weights.max()",
        "without self.weights /= self.weights.sum()",
    ],
    "arange rounds its end up": ["i = np.arange(math.log2(problem.horizon) / 2 + 1)"],
    "the order of these two statements does not matter": [
        "curvature = (self.eta * self.G) ** 2",
        "self.weights /= self.weights.sum()",
        "eta = self.eta[:, None]",
    ],
    "the learner never writes to the array that it returns": ["return self.x"],
    "the two branches meet at equality": [
        "if excess < 0:",
        "while high - low >= 1e-13 * high:",
        "inside = math.hypot(*[u * w / (w + mu) for u, w in pairs]) <= radius",
    ],
    "only a type changes": [
        "self.points = [self.domain.project(z, a) for z, a in zip(targets, A, strict=True)]",
        "center, radius = (np.array(domain.center, z.dtype), domain.radius)",
        "pairs = list(zip(y, a.tolist(), strict=True))",
        "pairs = list(zip(y.tolist(), a, strict=True))",
        "low, high = (a.min() * float(excess), float(a.max()) * float(excess))",
        "low, high = (float(a.min()) * excess, float(a.max()) * float(excess))",
        "low, high = (float(a.min()) * float(excess), a.max() * float(excess))",
        "low, high = (float(a.min()) * float(excess), float(a.max()) * excess)",
        "return center + y * (a / (a + high))",
    ],
}
