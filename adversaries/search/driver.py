"""The search itself: hand out tasks, and settle each hit, until one stands or the budget ends."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from regretcheck.adversaries.replaying import Replay, estimate_game, replay_game, unmet_hypothesis
from regretcheck.adversaries.search.drawing import draw_genes, draw_shape
from regretcheck.adversaries.search.pins import LONGEST, Fixed, Pins
from regretcheck.adversaries.search.planner import Planner
from regretcheck.adversaries.search.result import Interrupted, SearchResult
from regretcheck.adversaries.search.rounding import exact_game
from regretcheck.adversaries.search.scoring import CLEAR_MARGIN, MISBEHAVED, Scorer
from regretcheck.adversaries.search.shrinking import round_off, shrink, tidy
from regretcheck.adversaries.search.tasks import Found
from regretcheck.adversaries.search.workers import Workers, open_workers
from regretcheck.adversaries.target import Target
from regretcheck.core.errors import InputError, Undecided
from regretcheck.core.learners import BuiltIn
from regretcheck.proofs.claims import Claim
from regretcheck.proofs.evaluation import ratio

DEFAULT_SECONDS = 30.0
GRACE_SECONDS = 10.0  # past the budget, to certify a late hit or to finish a first game
TIDYING_SECONDS = 0.2  # past the budget, for the numbers of the tightest game
PATIENCE = 12  # tasks that may fail to widen a narrow hit
HOPELESS = 100  # tasks after which no game has met the hypotheses


@dataclass(frozen=True)
class Budget:
    """Seconds by the clock, or a number of games. Only the second repeats exactly."""

    seconds: float | None = None
    games: int | None = None

    def __post_init__(self) -> None:
        if self.seconds is not None and self.games is not None:
            raise InputError("give a budget in seconds or in games, not both")
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise InputError(f"the budget must be a positive number of seconds, not {self.seconds}")
        if self.games is not None and not (self.games >= 1 and self.games % 1 == 0):
            raise InputError(f"games must be a whole number from 1 up, not {self.games}")


class Status(NamedTuple):
    """How far a search has come. `done` is the share of its budget, from 0 to 1."""

    done: float
    games: int
    ratio: float | None


def run_search(
    target: Target,
    budget: Budget | None = None,
    fix: Fixed = (),
    seed: int = 0,
    longest: int = LONGEST,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Status], None] | None = None,
) -> SearchResult:
    """On Ctrl-C this raises `Interrupted`, which holds the result so far."""
    if seed < 0 or (workers is not None and workers < 1):
        raise InputError("the seed must be 0 or more" if seed < 0 else "workers must be 1 or more")
    scorer = Scorer(target.statement, target.learner, Pins.of(fix, target.statement, longest))
    search = _Search(target, scorer, budget or Budget(), seed, progress)
    try:
        return search.run(open_workers(scorer, workers, scheduler))
    except KeyboardInterrupt:
        if search.planner.best is None and search.candidate is None:
            raise
        raise Interrupted(search.conclude(interrupted=True)) from None


def quick_search(claim: Claim, games: int = 5000, seed: int = 0) -> SearchResult:
    """A second or so in this process, on games of up to 256 rounds. It repeats exactly."""
    return run_search(Target.of(claim), Budget(games=games), seed=seed, longest=256, workers=1)


class _Search:
    def __init__(
        self,
        target: Target,
        scorer: Scorer,
        budget: Budget,
        seed: int,
        progress: Callable[[Status], None] | None,
    ) -> None:
        self.target, self.scorer, self.budget, self.seed = target, scorer, budget, seed
        self.planner, self.progress = Planner(scorer, seed), progress
        self.started = time.monotonic()
        self.seconds = math.inf if budget.games else budget.seconds or DEFAULT_SECONDS
        self.deadline = self.started + self.seconds
        self.pending: deque[tuple[Any, int]] = deque()  # each future, and the games it may play
        self.games = self.tasks = self.false_alarms = 0
        self.candidate: Replay | None = None  # the first hit that could not be settled

    def run(self, workers: Workers) -> SearchResult:
        try:
            widest, since = 0.0, 0
            while self._advance(workers):
                best = self.planner.best
                if best is None and self.tasks >= HOPELESS:
                    break
                if best is None or best.margin <= 0:
                    continue
                if best.margin > 1.1 * widest:
                    widest, since = best.margin, self.tasks
                if best.margin >= CLEAR_MARGIN or self.tasks >= since + PATIENCE:
                    if finding := self._settle(best):
                        return finding
                    widest = 0
        finally:
            workers.close([future for future, _ in self.pending])
        while (best := self.planner.best) and best.margin > 0 and self._may_certify():
            if finding := self._settle(best):
                return finding
        return self.conclude()

    def conclude(self, interrupted: bool = False) -> SearchResult:
        """The result when no hit has been certified."""
        best = self.planner.best
        if self.candidate:
            return self._result("undecided", self.candidate, interrupted)
        if best is None:
            raise self._nothing_scored()
        deadline = 0 if interrupted else self.deadline + TIDYING_SECONDS
        game = round_off(self.target, self.scorer, tidy(self.scorer, best, deadline), deadline)
        if best.margin > 0:
            reason = "the search ended before this game was certified"
            return self._result("undecided", estimate_game(self.target, game, reason), interrupted)
        return self._result("nothing-found", estimate_game(self.target, game), interrupted)

    def _advance(self, workers: Workers) -> bool:
        """Take in one more report, unless the budget has ended.

        Reports are taken in the order of their tasks. With a budget in games, the number of tasks
        under way depends on that budget alone, so no timing and no count of workers can matter.
        """
        games, late = self.budget.games, time.monotonic() > self._last_call()
        window = min(max(games // 50_000, 4), 256) if games else 2 * workers.count
        while len(self.pending) < window and not late:
            if not games and self.pending and self.pending[0][0].done():
                break
            left = games - self.games - sum(share for _, share in self.pending) if games else 2**62
            if left <= 0:
                break
            share = int(min(left, max(games // 40, 16)) if games else left)
            seconds = None if games else min(self._last_call() - time.monotonic(), 1)
            self.pending.append((workers.submit(self.planner.next_task(share, seconds)), share))
        return bool(self.pending) and self._absorb()

    def _absorb(self) -> bool:
        future, _ = self.pending[0]
        while not future.done():
            # The first report is worth waiting for, while the workers start and compile.
            if time.monotonic() > self.deadline + GRACE_SECONDS * (self.games == 0):
                self.pending = deque(sorted(self.pending, key=lambda pair: not pair[0].done()))
                return self.pending[0][0].done() and self._absorb()
            with suppress(TimeoutError, BrokenExecutor):
                future.result(timeout=0.1)
        try:
            report = future.result()
        except BrokenExecutor:
            raise Undecided("a worker process died, in the learner or for lack of memory") from None
        self.pending.popleft()
        self.planner.absorb(report)
        self.games, self.tasks = self.games + report.games, self.tasks + 1
        if self.progress:
            best, games = self.planner.best, self.budget.games
            done = self.games / games if games else (time.monotonic() - self.started) / self.seconds
            self.progress(Status(min(done, 1), self.games, best and ratio(best.margin)))
        return True

    def _last_call(self) -> float:
        """The deadline, less the time that reporting the best game will take."""
        best = self.planner.best
        return self.deadline - min(8 * self.scorer.cost(best.plan) if best else 0, self.seconds / 4)

    def _may_certify(self) -> bool:
        return time.monotonic() < self.deadline + GRACE_SECONDS

    def _settle(self, hit: Found) -> SearchResult | None:
        """Shrink and certify a hit. If it does not stand, forget it or keep it as a candidate."""

        def keep_time(done: int, total: int) -> None:
            if not self._may_certify():
                raise Undecided("the budget ended before this game was certified")

        small = shrink(self.scorer, hit, self.deadline)
        game = round_off(self.target, self.scorer, small, self.deadline)
        try:
            replay = replay_game(self.target, game, keep_time)
        except InputError:  # The exact game fails a premise that floats seemed to meet.
            replay = None
        except Undecided as error:
            replay = estimate_game(self.target, game, str(error))
        if replay and replay.outcome in ("violated", "misbehaved"):
            return self._result("refuted" if replay.outcome == "violated" else "misbehaved", replay)
        if replay and small.margin == MISBEHAVED:
            reason = "the learner misbehaved on this game once, and not when it was played again"
            replay = replace(replay, outcome="undecided", reason=reason)
        if replay and replay.outcome == "undecided":
            self.candidate = self.candidate or replay
        else:
            self.false_alarms += 1
        self.planner.discard(hit)
        return None

    def _nothing_scored(self) -> Exception:
        if self.games == 0:
            return Undecided("no game ended within the budget: the learner is slow, or it hangs")
        if self.false_alarms:
            return Undecided("every game that was kept broke the statement in float64 only")
        rng = np.random.default_rng(self.seed)
        plan = draw_genes(rng, draw_shape(rng, replace(self.scorer.pins, longest=4)), 1)
        game = exact_game(plan, self.scorer.decode(plan), self.scorer.pins)
        stand_in = self.target.learner if isinstance(self.target.learner, BuiltIn) else "ogd"
        reason = unmet_hypothesis(self.target.statement, game, stand_in) or "floats overflow"
        return InputError(f"none of {self.games:,} games lay inside the claim: {reason}")

    def _result(self, outcome: Any, best: Replay, interrupted: bool = False) -> SearchResult:
        seconds = time.monotonic() - self.started
        return SearchResult(
            outcome, best, self.games, seconds, self.seed, self.false_alarms, interrupted
        )
