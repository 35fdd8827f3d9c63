"""What all pages share: the templates, with every value escaped unless it is marked as markup."""

import json
from importlib.metadata import version
from platform import python_version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from regretcheck.core.games.gamefile import game_to_line
from regretcheck.proofs.papers import Paper
from regretcheck.proofs.printing import Printer
from regretcheck.reports.typesetting import mathml

NUMERICS = ("regretcheck", "sympy", "python-flint", "mpmath", "numpy", "numba")


def versions() -> str:
    return ", ".join(
        [*(f"{name} {version(name)}" for name in NUMERICS), f"Python {python_version()}"]
    )


def algorithms_of(paper: Paper, printer: Printer) -> dict[str, list[str]]:
    """Each one's definition, unless the paper explains its notation itself."""
    return {it.name: it.printed(printer) for it in paper.learners if not paper.notation}


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("regretcheck.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(math=mathml, json=json.dumps, game=game_to_line)
    return environment.get_template(f"{template}.html.jinja").render(versions=versions(), **values)
