"""`regretcheck explain`: why does a claim have its verdict?"""

from typing import Annotated

import typer

from regretcheck.commands.terminal import Exit, JsonFlag, print_json, progress_bar


def explain(
    claim: Annotated[str, typer.Argument(help="A claim, a lemma that a proof cites, or `axioms`.")],
    all_lemmas: Annotated[bool, typer.Option("--all", help="Show every lemma under it.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a claim and its hypotheses, then its proof or its counterexample."""
    if claim == "axioms":
        return _print_axioms(as_json)
    from regretcheck import explanation

    with progress_bar("Checking") as progress:
        result = explanation.explain(claim, all_lemmas, progress)
    if as_json:
        print_json(result.to_json())
    else:
        print(result)
    undecided = Exit.UNDECIDED if result.finding.verdict == "undecided" else Exit.OK
    raise typer.Exit(Exit.FINDING if result.finding.failed else undecided)


def _print_axioms(as_json: bool) -> None:
    from regretcheck.proofs.kernel.axioms import AXIOMS
    from regretcheck.proofs.kernel.rules import RULES

    axioms = {name: str(formula) for name, formula in AXIOMS.items()}
    rules = {name: rule.infer.__doc__ for name, rule in RULES.items()}
    if as_json:
        print_json({"axioms": axioms, "rules": rules})
        return
    for title, entries in ("Axioms", axioms), ("Rules, beside scopes and certificates", rules):
        print(title, *(f"  {name:14}{text}" for name, text in entries.items()), sep="\n")
