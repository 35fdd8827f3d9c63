"""`regretcheck explain`: why does a claim have its verdict?"""

from typing import Annotated

import typer

from regretcheck.commands.terminal import Exit, JsonFlag, print_json, progress_bar


def explain(
    claim: Annotated[
        str, typer.Argument(help="A claim, a lemma, a learner, FILE.py:NAME or `axioms`.")
    ],
    all_lemmas: Annotated[bool, typer.Option("--all", help="Show every lemma under it.")] = False,
    code: Annotated[bool, typer.Option("--code", help="Show a learner's loops.")] = False,
    budget: Annotated[float, typer.Option(help="Seconds for a claim with no evidence.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """Show a claim with its proof or its counterexample, or a learner's equations."""
    if claim == "axioms":
        return _print_axioms(as_json)
    from regretcheck import explanation

    with progress_bar("Checking") as progress:
        result = explanation.explain(claim, all_lemmas, progress, code, budget)
    if as_json:
        print_json(result.to_json())
    else:
        print(result)
    if not isinstance(result, explanation.Explanation):
        raise typer.Exit(Exit.OK)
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
