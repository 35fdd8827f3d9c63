"""`regretcheck verify`: which of the paper's claims hold?"""

from typing import Annotated

import typer
from rich.text import Text

from regretcheck.commands.terminal import (
    Exit,
    HtmlFile,
    JsonFlag,
    LatexFile,
    conclude,
    progress_bar,
    report_file,
)
from regretcheck.core.output import check_all, write

COLOURS = {
    "proved": "green",
    "refuted": "red",
    "ambiguous": "magenta",
    "undecided": "yellow",
    "informal": "dim",
}


def verify(
    claims: Annotated[
        list[str] | None, typer.Argument(metavar="[CLAIM]...", help="Default: the statements.")
    ] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Add each displayed line.")] = False,
    cited: Annotated[bool, typer.Option("--cited", help="Add other learners' bounds.")] = False,
    test: Annotated[int, typer.Option(min=0, help="Also try each claim on this many games.")] = 0,
    seed: Annotated[int, typer.Option(help="For the games of --test.")] = 0,
    html: HtmlFile = None,
    latex: LatexFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Replay each proof and certify each counterexample, and print the verdicts."""
    from regretcheck import verification

    page, source = report_file(html), report_file(latex)
    check_all(page, source)
    with progress_bar("Checking") as progress:
        result = verification.verify(
            *claims or (), steps=steps, cited=cited, test=test, seed=seed, progress=progress
        )
        whole = verification.completed(result, progress) if html or latex else result
    table = Text(str(result))
    for verdict, colour in COLOURS.items():
        table.highlight_regex(f"  {verdict}  ", f"bold {colour}")

    def save_reports() -> None:
        if page:
            from regretcheck.reports.verdicts import verdicts_page

            write({page: verdicts_page(whole)})
        if source:
            from regretcheck.reports.erratum import erratum

            write({source: erratum(whole)})

    # The cited bounds that lack a proof count only where they are asked for by name.
    counted = [f for f in result if f.claim.kind != "cited" or not cited]
    undecided = any(finding.verdict == "undecided" for finding in counted)
    code = Exit.FINDING if whole.failed else Exit.UNDECIDED if undecided else Exit.OK
    conclude(code, result.to_json() if as_json else table, save_reports)
