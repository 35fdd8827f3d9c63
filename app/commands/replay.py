"""`regretcheck replay`: does the claim hold on this game?"""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from regretcheck.commands.terminal import Exit, JsonFlag, print_json, progress_bar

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

    # What a user's learner prints must not end up in the result.
    with progress_bar("Replaying") as progress, redirect_stdout(sys.stderr):
        result = refuting.replay(game, claim, learner=learner, bound=bound, progress=progress)
    if as_json:
        print_json(result.to_json())
    else:
        print(result)
    raise typer.Exit(EXITS[result.outcome])
