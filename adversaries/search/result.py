"""What a search found."""

from dataclasses import dataclass
from typing import Any, Literal

from regretcheck.adversaries.replaying import Replay, in_notebook
from regretcheck.core.games.game import Game


@dataclass(frozen=True)
class SearchResult:
    """`best` is the certified counterexample, the game on which the learner misbehaved, the
    candidate that could not be settled, or else the tightest game. `false_alarms` counts the hits
    in float64 that ball arithmetic threw out.
    """

    outcome: Literal["refuted", "misbehaved", "undecided", "nothing-found"]
    best: Replay
    games: int
    seconds: float
    seed: int
    false_alarms: int = 0
    interrupted: bool = False

    @property
    def game(self) -> Game:
        return self.best.game

    @property
    def ratio(self) -> float | None:
        """The left side over the right on that game, if the right side is positive."""
        return self.best.ratio

    def to_json(self) -> dict[str, Any]:
        """One flat object: the fields of `best`, and those of the search over them."""
        return self.best.to_json() | {k: v for k, v in vars(self).items() if k != "best"}

    def __str__(self) -> str:
        best = self.best
        headline = {
            "refuted": f"Refuted: {best.subject} fails for {best.learner}.",
            "misbehaved": f"{best.learner} misbehaved: {best.reason}.",
            "undecided": f"Undecided for {best.subject} and {best.learner}: {best.reason}.",
            "nothing-found": f"Nothing found against {best.subject} for {best.learner}. "
            "This is no proof. The tightest game:",
        }[self.outcome]
        tried = f"Tried {self.games:,} games in {self.seconds:.1f} s with seed {self.seed}"
        tried += ", until interrupted." if self.interrupted else "."
        if self.false_alarms:
            tried += f" Hits in float64 that did not certify: {self.false_alarms}."
        return "\n".join([headline, *best.details(), tried])

    def _repr_markdown_(self) -> str:
        return in_notebook(self.best.statement, str(self))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a search. `result` holds the best game until then."""

    def __init__(self, result: SearchResult) -> None:
        super().__init__(result)
        self.result = result
