"""Small plots, as SVG to place inside a page."""

import io
import re
from collections.abc import Sequence

from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from regretcheck.reports.plots import own_style

LEFT, RIGHT = "#b3261e", "#1f5fa8"
MOST_BARS = 12
WIDE_RANGE = 100


def two_sides(
    role: str,
    indices: Sequence[int],
    left: Sequence[float],
    right: Sequence[float],
    labels: tuple[str, str] = ("left side", "right side"),
) -> Markup:
    """Bars for a few consecutive values of the index, and else lines."""
    with own_style({"svg.fonttype": "none", "svg.hashsalt": role, "font.size": 9}):
        figure = Figure(figsize=(5.2, 2.3), layout="constrained")
        axes = figure.subplots()
        sides = zip((left, right), labels, (LEFT, RIGHT), (-0.2, 0.2), strict=True)
        for values, label, colour, shift in sides:
            if indices[-1] - indices[0] < len(indices) <= MOST_BARS:
                axes.bar([n + shift for n in indices], values, 0.38, color=colour, label=label)
            else:
                axes.plot(
                    indices, values, color=colour, label=label, linestyle="-" if shift < 0 else "--"
                )
        both = [*left, *right]
        if 0 < WIDE_RANGE * min(both) < max(both):
            axes.set_yscale("log")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if len(indices) == 1:
            axes.set(xticks=indices if role else [], xlim=(indices[0] - 1, indices[0] + 1))
        axes.set_xlabel(role)
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(frameon=False, loc="outside upper right", ncols=2)
        svg = io.StringIO()
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    inline = svg.getvalue()[svg.getvalue().index("<svg") :]
    return Markup(re.sub(r' xmlns(:xlink)?="[^"]*"|(?<=<g) id="[^"]*"', "", inline))
