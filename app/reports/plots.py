"""Figures, drawn with no display and no global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from regretcheck.core.output import Output, unless_forced
from regretcheck.proofs.errors import InputError

if TYPE_CHECKING:
    from regretcheck.comparison import Comparison

FORMATS = "png", "svg", "pdf"
INK, FAINT = "#24292f", "#d8dee4"
# A learner has one look in every figure. Masters are solid, and the others are dashed or dotted.
LOOKS = {
    "paper": ("#d55e00", "-"),
    "repaired": ("#0072b2", "-"),
    "repaired-sadam": ("#009e73", "-"),
    "metagrad": ("#e69f00", "-"),
    "maler": ("#b5509c", "-"),
    "ogd": ("#6e7781", "--"),
    "ogd-strong": (INK, "--"),
    "ons": ("#e69f00", "--"),
    "adagrad": ("#56b4e9", "--"),
    "adagrad-norm": ("#009e73", "--"),
    "hedge": ("#d55e00", "--"),
    "rmsprop": ("#8c564b", ":"),
    "adam": ("#d55e00", ":"),
    "amsgrad": ("#e69f00", ":"),
    "sc-adagrad": ("#0072b2", ":"),
    "sc-rmsprop": ("#b5509c", ":"),
    "sadam": ("#009e73", ":"),
}
_OTHER_COLOURS = INK, "#8c564b", "#17becf", "#bcbd22", "#9467bd", "#d62728"


@contextmanager
def own_style(settings: dict[str, Any] | None = None) -> Iterator[None]:
    """A context in which the user's matplotlibrc has no say, since it may ask for LaTeX."""
    with style.context(["default", settings or {}]):
        yield


def look(name: str) -> dict[str, Any]:
    colour, dashes = LOOKS[name]
    return {"color": colour, "linestyle": dashes, "linewidth": 1.8}


def canvas(panels: int = 1, size: tuple[float, float] = (7.6, 4.2)) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=size, layout="constrained", facecolor="white")
    row = list(figure.subplots(1, panels, squeeze=False)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(FAINT)
        axes.tick_params(which="both", length=0, labelcolor=INK)
        axes.grid(color=FAINT, linewidth=0.5)
        axes.set_axisbelow(True)
    return figure, row


@own_style()
def regret_figure(comparison: "Comparison") -> Figure:
    """Regret against rounds. The legend is in the order of the final regret, largest first."""
    figure, [axes] = canvas()
    standings = sorted(comparison.learners, key=lambda standing: -standing.regret)
    others, lines = cycle(_OTHER_COLOURS), []
    for one in standings:
        style = look(one.name) if one.name in LOOKS else {"color": next(others), "linestyle": "-."}
        marker = "o" if len(one.curve.rounds) == 1 else ""
        lines += axes.plot(one.curve.rounds, one.curve.regret, marker=marker, **style)
    axes.set(xscale="log", xlabel="round", ylabel="regret against the best fixed point")
    values = np.concatenate([one.curve.regret for one in standings])
    peaks = [peak for one in standings if (peak := abs(one.curve.regret).max())]
    if values.min() > 0:
        axes.set_yscale("log")
    elif peaks and max(peaks) > 20 * min(peaks):
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(min(peaks))))
        axes.autoscale_view()
    legend = figure.legend(lines, [""] * len(lines), loc="outside right upper", frameon=False)
    for text, one in zip(legend.get_texts(), standings, strict=True):
        text.set(text=one.name, parse_math=False)  # a name is the user's text, and no formula
    return figure


def plot_file(path: Path, force: bool = False) -> Output:
    if path.suffix.lower().lstrip(".") not in FORMATS:
        raise InputError(f"a plot's name must end in .png, .svg or .pdf, and {path} does not")
    return Output(path, unless_forced(force))


def save(figure: Figure, path: Path, force: bool = False) -> None:
    """The same figure gives the same SVG, so a redrawn one shows in a diff only if it changed."""
    kind = path.suffix.lower().lstrip(".")
    with plot_file(path, force).drafted() as draft, own_style({"svg.hashsalt": "regretcheck"}):
        figure.savefig(
            draft, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else {}
        )
