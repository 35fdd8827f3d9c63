"""The `regretcheck` command."""

import sys
import traceback
from _thread import interrupt_main
from threading import Timer
from typing import Any, NoReturn

import typer

from regretcheck.commands.bracket import bracket
from regretcheck.commands.compare import compare
from regretcheck.commands.explain import explain
from regretcheck.commands.export import export
from regretcheck.commands.replay import replay
from regretcheck.commands.run import run
from regretcheck.commands.search import search
from regretcheck.commands.terminal import Exit, print_json
from regretcheck.commands.test import test
from regretcheck.commands.vectors import vectors
from regretcheck.commands.verify import verify
from regretcheck.core.learners.faults import Misbehaved
from regretcheck.proofs.errors import InputError, Undecided

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(verify)
app.command()(explain)
app.command()(run)
app.command()(replay)
app.command()(search)
app.command()(bracket)
app.command()(test)
app.command()(vectors)
app.command()(compare)
app.command()(export)


@app.callback()
def regretcheck() -> None:
    """Checked proofs, certified counterexamples and conformance tests for regret bounds."""


def main() -> None:
    """Run a command. Whatever goes wrong, the exit code never reads as a finding."""
    sys.unraisablehook = _keep_ctrl_c
    try:
        app()
    except (InputError, OSError) as error:
        _stop(Exit.BAD_INPUT, "error", str(error))
    except Misbehaved as fault:
        _stop(Exit.FINDING, "misbehaved", str(fault), round=fault.round)
    except Undecided as error:
        _stop(Exit.UNDECIDED, "undecided", str(error))
    except Exception as error:
        traceback.print_exc()
        _stop(Exit.INTERNAL_ERROR, "error", f"a fault in regretcheck, and no finding: {error!r}")


def _keep_ctrl_c(lost: Any) -> None:
    """Python drops an exception that a finaliser raises, so Ctrl-C is sent again just after."""
    if lost.exc_type is KeyboardInterrupt:
        Timer(0.01, interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def _stop(code: Exit, kind: str, message: str, **details: object) -> NoReturn:
    print(f"{kind}: {message}", file=sys.stderr)
    if "--json" in sys.argv:
        print_json({kind: message, **details})
    sys.exit(code)
