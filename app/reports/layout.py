"""Placing a graph from left to right, with a lane for each edge that skips a column."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from math import inf
from statistics import fmean
from typing import ClassVar

Supports = dict[str, set[str]]  # for each node, the nodes that it rests on
LETTER, PADDING, GAP, ROW, LANE = 7.4, 14, 38, 46, 12  # in pixels


@dataclass(frozen=True)
class Place:
    """The left end of a node's middle line. A lane is named after the node that it comes from."""

    name: str
    is_lane: bool
    x: float
    y: float
    width: float


@dataclass(frozen=True)
class Drawing:
    places: list[Place]
    edges: list[tuple[Place, Place]]
    width: float
    height: float
    node_height: ClassVar[int] = 36


def lay_out(supports: Supports) -> Drawing:
    column = _columns(supports)
    edges: dict[tuple[tuple[str, int], tuple[str, int]], None] = {}
    for name, sources in supports.items():
        for source in sorted(sources):
            path = [
                *((source, n) for n in range(column[source], column[name])),
                (name, column[name]),
            ]
            edges |= dict.fromkeys(pairwise(path))
    cells = dict.fromkeys([*((name, column[name]) for name in supports), *(a for a, _ in edges)])
    stacks = [[cell for cell in cells if cell[1] == n] for n in sorted(set(column.values()))]

    def middles(stack: list[tuple[str, int]]) -> dict[tuple[str, int], float]:
        heights = [ROW if column[name] == n else LANE for name, n in stack]
        rows = zip(stack, heights, accumulate(heights), strict=True)
        return {cell: bottom - height / 2 - sum(heights) / 2 for cell, height, bottom in rows}

    y = {cell: middle for stack in stacks for cell, middle in middles(stack).items()}
    neighbours = {cell: [b if a == cell else a for a, b in edges if cell in (a, b)] for cell in y}
    for stack in [*stacks, *reversed(stacks)] * 4:
        stack.sort(key=lambda cell: fmean([y[other] for other in neighbours[cell]] or [inf]))
        y |= middles(stack)

    height, x, places = 2 * max(map(abs, y.values()), default=0) + ROW, 1.0, {}
    for stack in stacks:
        width = LETTER * max(10, *(len(name) for name, n in stack if column[name] == n)) + PADDING
        for name, n in stack:
            places[name, n] = Place(name, column[name] != n, x, y[name, n] + height / 2, width)
        x += width + GAP
    return Drawing(
        [*places.values()], [(places[a], places[b]) for a, b in edges], x - GAP + 1, height
    )


def _columns(supports: Supports) -> dict[str, int]:
    """Each node stands just before its first user, or if it has none, just after its supports."""
    order, column = [*TopologicalSorter(supports).static_order()], dict[str, int]()
    for name in order:
        column[name] = 1 + max((column[source] for source in supports[name]), default=-1)
    for name in reversed(order):
        users = [column[user] for user in order if name in supports[user]]
        column[name] = min(users, default=column[name] + 1) - 1
    return column
