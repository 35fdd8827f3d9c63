"""The page of `verify --html`."""

from markupsafe import Markup

from regretcheck.explanation import HOW_TO_READ, HOW_TO_READ_FOUND
from regretcheck.findings import Finding
from regretcheck.proofs.kernel.axioms import AXIOMS
from regretcheck.reports import graph
from regretcheck.reports.charts import two_sides
from regretcheck.reports.layout import lay_out
from regretcheck.reports.page import render
from regretcheck.reports.story import Story
from regretcheck.verification import Verification


def verdicts_page(verification: Verification) -> str:
    story = Story.of(verification)
    verification, paper = story.verification, story.paper
    proofs = {it.name: it for it in story.proofs([it for it in verification if it.replay], True)}
    hypotheses = {n: it for one in paper.statements for n, it in one.theory.hypotheses.items()}

    def chart(finding: Finding) -> Markup | None:
        sides = story.curve(finding)
        return two_sides(sides) if sides else None

    return render(
        "verdicts",
        story=story,
        paper=paper,
        findings=story.findings,
        proofs=proofs,
        chart=chart,
        how_to_read=[HOW_TO_READ, HOW_TO_READ_FOUND],
        errors=lay_out(graph.errors(verification)),
        repairs=lay_out(graph.repairs(verification)),
        axioms={name: story.printer(it) for name, it in AXIOMS.items()},
        hypotheses={name: story.printer(it) for name, it in hypotheses.items()},
    )
