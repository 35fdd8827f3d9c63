"""What the three question scripts share: where a figure goes, and how its numbers are printed."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

FIGURES = Path(__file__).parent.parent / "docs" / "figures"


def destination(name: str, description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, default=FIGURES / name, help="the figure to replace")
    return parser.parse_args().out


def print_table(
    corner: str, columns: Sequence[object], rows: Mapping[str, Sequence[float]]
) -> None:
    """As Markdown, which is how the manual holds it."""
    print("", f"| {corner} | " + " | ".join(map(str, columns)) + " |", sep="\n")
    print("|---|" + "--:|" * len(columns))
    for name, values in rows.items():
        print(f"| {name} | " + " | ".join(f"{float(f'{x:.3g}'):g}" for x in values) + " |")
