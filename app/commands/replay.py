"""`regretcheck replay`: does the claim hold on this game?"""

from pathlib import Path
from typing import Annotated

import typer

from regretcheck.commands.terminal import Exit, JsonFlag, conclude, progress_bar

EXITS = {
    "holds": Exit.OK,
    "violated": Exit.FINDING,
    "misbehaved": Exit.FINDING,
    "undecided": Exit.UNDECIDED,
}


def replay(
    game: Annotated[Path, typer.Argument(help="A game file, or the name of a stored witness.")],
    claim: Annotated[str | None, typer.Option(help="By default, what the game names.")] = None,
    bound: Annotated[str | None, typer.Option(help="A bound on the regret, in its place.")] = None,
    learner: Annotated[
        str | None, typer.Option(help="A built-in name, or FILE.py:NAME, which runs that file.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Decide a claim on one game in ball arithmetic, and show where and by how much it fails."""
    from regretcheck import refuting

    with progress_bar("Replaying") as progress:
        result = refuting.replay(game, claim, learner=learner, bound=bound, progress=progress)
    conclude(EXITS[result.outcome], result.to_json() if as_json else str(result))
