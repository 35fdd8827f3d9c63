"""`regretcheck search`: find a game that breaks a claim, or the one that comes closest."""

from __future__ import annotations

import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regretcheck.commands.terminal import Exit, HtmlFile, JsonFlag, console, print_json
from regretcheck.proofs.errors import InputError

if TYPE_CHECKING:
    from regretcheck.adversaries.search.dispatch import Status
    from regretcheck.adversaries.search.result import SearchResult

# For each outcome, the exit code and the last word of the default file name.
OUTCOMES = {
    "refuted": (Exit.FINDING, "witness"),
    "misbehaved": (Exit.FINDING, "misbehaved"),
    "undecided": (Exit.UNDECIDED, "candidate"),
    "nothing-found": (Exit.OK, "tightest"),
}
SECONDS_BETWEEN_LINES = 2


def search(
    claim: Annotated[str | None, typer.Argument(help="A claim's id, such as lemma-5.")] = None,
    learner: Annotated[
        str | None, typer.Option(help="A built-in name or FILE.py:NAME. By default, the claim's.")
    ] = None,
    bound: Annotated[
        str | None, typer.Option(help="A bound on the regret, such as '3/2*G*D*sqrt(T)'.")
    ] = None,
    fix: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Pin T, d, G, D, lam, delta or domain."),
    ] = None,
    budget: Annotated[float | None, typer.Option(help="Seconds, 30 by default.")] = None,
    games: Annotated[int | None, typer.Option(help="A budget in games, which repeats.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other games.")] = 0,
    longest: Annotated[int, typer.Option(help="The largest T to try.")] = 16384,
    out: Annotated[
        Path | None, typer.Option(help="Where to save the game. By default, a new file here.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="Processes, one a core by default.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    html: HtmlFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Look for a small certified counterexample, or else for the tightest game."""
    from regretcheck import refuting
    from regretcheck.adversaries.search.result import Interrupted

    _check_destination(out)
    try:
        # What a user's learner prints must not end up in the result.
        with _status_line() as progress, redirect_stdout(sys.stderr):
            result = refuting.search(
                claim,
                learner=learner,
                bound=bound,
                fix=[pin for text in fix or () for pin in _pins(text)],
                budget=budget,
                games=games,
                seed=seed,
                longest=longest,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
    except Interrupted as interrupt:
        result = interrupt.result
    path = _save(result, out)
    command = _replay_command(result, path)
    if as_json:
        print_json(result.to_json() | {"file": str(path), "replay": command})
    else:
        print(f"{result}\nSaved the game. To replay it: {command}")
    if html:
        from regretcheck.reports.results import search_page

        html.write_text(search_page(result, command), encoding="utf-8")
    raise typer.Exit(Exit.INTERRUPTED if result.interrupted else OUTCOMES[result.outcome][0])


def _pins(text: str) -> Iterator[tuple[str, str]]:
    """One --fix may hold several, as in T=5,G=1."""
    for pin in re.split(r"[,; ]+(?=\w+ ?=)", text.strip()):
        name, equals, value = pin.partition("=")
        if not equals:
            raise InputError(f"--fix takes NAME=VALUE, as in T=100, not {pin[:40]!r}")
        yield name, value


def _check_destination(out: Path | None) -> None:
    """Refuse before the search, so that neither its result nor a user's file is lost."""
    from regretcheck.core.games.gamefile import load_game

    folder = out.parent if out else Path.cwd()
    if not folder.is_dir() or not os.access(out if out and out.exists() else folder, os.W_OK):
        raise InputError(f"cannot write to {out or folder}: choose another place with --out")
    if out and out.is_dir():
        raise InputError(f"--out takes a file name, and {out} is a folder")
    if out and out.is_file() and out.stat().st_size:
        try:
            load_game(out)
        except InputError:
            raise InputError(f"--out would replace {out}, which is no game file") from None


def _save(result: SearchResult, out: Path | None) -> Path:
    from regretcheck.core.games.gamefile import save_game

    name = re.sub(r"[^\w.]+", "-", (result.game.claim or result.best.learner).rpartition(".py:")[2])
    for number in count(1):
        if out is not None:
            break
        new = Path(f"{name}-{OUTCOMES[result.outcome][1]}{f'-{number}' * (number > 1)}.json")
        with suppress(FileExistsError):
            new.touch(exist_ok=False)
            out = new
    assert out is not None
    save_game(result.game, out)
    return out


def _replay_command(result: SearchResult, path: Path) -> str:
    from regretcheck.core.learners.loading import is_built_in, names_a_file

    game, words = result.game, ["regretcheck", "replay", str(path)]
    words += ["--claim", game.claim] if game.claim and names_a_file(game.claim) else []
    words += ["--learner", game.learner] if game.learner and not is_built_in(game.learner) else []
    return shlex.join(words)


@contextmanager
def _status_line() -> Iterator[Callable[[Status], None]]:
    """Progress on standard error: in place on a terminal, and else a line now and then."""
    errors, last = console(stderr=True), time.monotonic()

    with errors.status("Searching") as spinner:

        def show(status: Status) -> None:
            nonlocal last
            tightest = "" if status.ratio is None else f", tightest ratio {status.ratio:.4g}"
            line = f"{status.done:4.0%} of the budget: {status.games:,} games{tightest}"
            spinner.update(line)
            if not errors.is_terminal and time.monotonic() > last + SECONDS_BETWEEN_LINES:
                errors.print(line)
                last = time.monotonic()

        yield show
