"""The paper's algorithm in C and in idiomatic NumPy, to measure the compiled kernels against."""

import ctypes
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from regretcheck.core.numbers.arithmetic import Array


def grid_size(horizon: int) -> int:
    """k + 1, for k = ⌈½log₂T⌉."""
    return ((horizon - 1).bit_length() + 1) // 2 + 1


@dataclass(frozen=True)
class Workload:
    """Games with G = D = δ = 1, on the ball of radius 1/2 or the cube inside it."""

    learner: str
    kind: str
    curvature: Array  # [N, L]
    linear: Array  # [N, L, d]
    schedule: Array  # [T]

    @property
    def dimension(self) -> int:
        return self.linear.shape[-1]

    @property
    def side(self) -> float:
        return 0.5 / self.dimension**0.5

    @property
    def radius(self) -> float:
        """0 for a box. In one dimension every version treats the ball as the interval it is."""
        return 0.5 if self.kind == "ball" and self.dimension > 1 else 0.0

    def experts(self) -> tuple[Array, Array, Array]:
        T = len(self.schedule)
        eta = 0.2 / 2.0 ** np.arange(grid_size(T))
        alpha = 1 / (4 * eta**2) if self.learner == "paper" else np.ones_like(eta)
        return eta, alpha, 1 / (np.arange(1, len(eta) + 1) * np.arange(2, len(eta) + 2))

    def least_loss(self) -> Array:
        counts = np.bincount(self.schedule, minlength=self.linear.shape[1])
        curvature, linear = (self.curvature @ counts)[:, None], counts @ self.linear
        u = _project(self, -linear / curvature, np.ones_like(linear))
        return (u * (curvature * u / 2 + linear)).sum(axis=-1)


def in_numpy(work: Workload) -> Array:
    """The summed loss of each game, with experts, coordinates and games as array axes."""
    eta, alpha, weights = work.experts()
    curvature, linear = work.curvature.T[..., None], work.linear.swapaxes(0, 1)
    if len(work.linear) == 1:
        curvature, linear = curvature[:, 0], linear[:, 0]
    points = np.zeros((*linear.shape[1:-1], len(eta), work.dimension))
    v, suffered = np.zeros_like(points), 0.0
    column, step = eta[:, None], alpha[:, None]
    for row in work.schedule:
        tilted = weights * eta
        x = np.einsum("...k,...kd->...d", tilted, points) / tilted.sum(axis=-1, keepdims=True)
        g = curvature[row] * x + linear[row]
        suffered += np.einsum("...d,...d", x, g + linear[row]) / 2
        gap = column * (points - x[..., None, :])
        partial = g[..., None, :] + gap
        weights = weights * np.exp(-np.einsum("...d,...d", gap, partial))
        weights /= weights.sum(axis=-1, keepdims=True)
        slope = column * (partial + gap)
        v += slope**2
        a = v + 1
        points = _project(work, points - step * slope / a, a)
    return np.atleast_1d(suffered)


def _project(work: Workload, points: Array, a: Array) -> Array:
    if not work.radius:
        return np.clip(points, -work.side, work.side)
    outside = np.linalg.norm(points, axis=-1) > work.radius
    if outside.any():
        z, a = points[outside] / work.radius, a[outside]
        mu = np.maximum((a * (abs(z) - 1)).max(axis=1, keepdims=True), 0)
        while True:
            x = z * a / (a + mu)
            norm = np.linalg.norm(x, axis=1, keepdims=True)
            if not norm.max() > 1 + 1e-14:
                break
            mu += (norm - 1) * norm**2 / (x**2 / (a + mu)).sum(axis=1, keepdims=True)
        points[outside] = work.radius * x
    return points


def in_c(work: Workload) -> Array:
    """The summed loss of each game."""
    eta, alpha, weights = work.experts()
    N, L, d = work.linear.shape
    arrays = eta, alpha, weights * eta, work.curvature, work.linear, work.schedule
    arguments = (
        *(d, len(eta), len(work.schedule)),
        *map(ctypes.c_double, (work.side, work.radius, 1.0)),
        *(array.ctypes for array in arrays),
    )
    if N == 1:
        return np.array([library("learner_baseline.c").play(*arguments)])
    suffered = np.empty(N)
    library("learner_baseline.c").play_batch(N, L, *arguments, suffered.ctypes)
    return suffered


@cache
def library(name: str) -> ctypes.CDLL:
    source = Path(__file__).with_name(name)
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/baseline.so"
        flags = ["-O3", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["gcc", *flags, source, "-o", built, "-lm"], check=True)
        library = ctypes.CDLL(built)
    library.play.restype = ctypes.c_double
    return library
