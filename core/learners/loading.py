"""The built-in learners by name, and the loading of anyone else's."""

import hashlib
import importlib.util
import sys
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fractions import Fraction
from functools import cache
from pathlib import Path

from regretcheck.core.compiler import updates
from regretcheck.core.games.frame import Frame
from regretcheck.core.games.game import Game, Problem
from regretcheck.core.learners import family
from regretcheck.core.learners.machine import Algorithm, Machine
from regretcheck.core.learners.stepwise import Factory, Learner, Stepwise, StepwiseMaster
from regretcheck.core.numbers.arithmetic import FLOAT64, Arb, Arithmetic
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.rationals import Exact, excerpt, rational, to_text

_RANGES = {
    "gamma": (lambda x: 0 < x <= 1, "above 0 and at most 1"),
    "beta1": (lambda x: 0 <= x < 1, "at least 0 and below 1"),
    "nu": (lambda x: 0 <= x <= 1, "from 0 to 1"),
    "delta": (lambda x: x > 0, "positive"),
}


class BuiltIn(Algorithm):
    """A built-in learner. Called with a problem, it starts a learner that goes step by step."""

    def __call__(self, problem: Problem | Game, arithmetic: Arithmetic = FLOAT64) -> Stepwise:
        if self.full_matrix and isinstance(arithmetic, Arb):
            raise InputError(f"{self.name} keeps a full matrix, and does not run in Arb")
        machine = Machine(self, Frame.exact(problem), arithmetic)
        return StepwiseMaster(machine) if self.master else Stepwise(machine)

    def using(self, **settings: Exact) -> "BuiltIn":
        """The same learner with other parameters, under a name that `load_learner` reads."""
        base, changes = self.name.partition(":")[0], dict(self.changes)
        for key, given in settings.items():
            if key not in self.defaults:
                known = ", ".join(self.defaults) or "none"
                raise InputError(f"{base} has no parameter {excerpt(key)}: it has {known}")
            changes[key] = rational(given, key)
            allowed, words = _RANGES[key]
            if not allowed(changes[key]):
                raise InputError(f"{key} must be {words}, not {given}")
        listed = ",".join(f"{key}={to_text(value)}" for key, value in sorted(changes.items()))
        return replace(self, name=f"{base}:{listed}" if listed else base, changes=changes)


_RMSPROP = {"gamma": Fraction(9, 10), "delta": None}
_SADAM = {**_RMSPROP, "beta1": Fraction(9, 10), "nu": Fraction(99, 100)}

LEARNERS: dict[str, BuiltIn] = {
    learner.name: learner
    for learner in [
        BuiltIn(
            "paper",
            "Algorithms 1 and 2 as printed, with α = 1/(4η²)",
            updates.sc_adagrad_master,
            family.paper,
            master=True,
            has_v=True,
        ),
        BuiltIn(
            "repaired",
            "Algorithms 1 and 2 with α = 1",
            updates.sc_adagrad_master,
            family.repaired,
            master=True,
            has_v=True,
        ),
        BuiltIn(
            "repaired-sadam",
            "Algorithm 1 over SAdam experts",
            updates.sadam_master,
            family.repaired_sadam,
            master=True,
            has_v=True,
            defaults=_SADAM,
        ),
        BuiltIn("ogd", "Gradient descent with the step D/(G√t)", updates.ogd, family.ogd),
        BuiltIn(
            "ogd-strong",
            "Gradient descent with the step 1/(λt)",
            updates.ogd_strong,
            family.ogd_strong,
            needs_curvature=True,
        ),
        BuiltIn(
            "adagrad",
            "Diagonal AdaGrad",
            updates.adagrad,
            family.adagrad,
            has_v=True,
            sums_squares=True,
        ),
        BuiltIn(
            "sc-adagrad",
            "AdaGrad for strongly convex losses",
            updates.sc_adagrad,
            family.sadam,
            has_v=True,
            sums_squares=True,
            needs_curvature=True,
            defaults={"delta": None},
        ),
        BuiltIn(
            "sc-rmsprop",
            "RMSProp for strongly convex losses",
            updates.sadam,
            family.sadam,
            has_v=True,
            needs_curvature=True,
            defaults=_RMSPROP,
        ),
        BuiltIn(
            "sadam",
            "Adam for strongly convex losses",
            updates.sadam,
            family.sadam,
            has_v=True,
            needs_curvature=True,
            defaults=_SADAM,
        ),
        BuiltIn(
            "ons",
            "The online Newton step",
            updates.ons,
            family.ons,
            needs_curvature=True,
            full_matrix=True,
        ),
        BuiltIn(
            "metagrad",
            "Algorithm 1 over Newton experts",
            updates.metagrad,
            family.metagrad,
            master=True,
            full_matrix=True,
        ),
        BuiltIn(
            "maler",
            "Algorithm 1 over exp-concave, strongly convex and convex experts",
            updates.maler,
            family.maler,
            master=True,
            full_matrix=True,
        ),
    ]
}


@dataclass(frozen=True)
class FromFile:
    """A user's learner, FILE.py:NAME. It pickles as its path, so worker processes can load it."""

    name: str
    path: Path
    attribute: str

    @property
    def factory(self) -> Factory:
        """The class or function itself."""
        return _import(self.path, self.attribute)

    def __call__(self, problem: Problem) -> Learner:
        return self.factory(problem)


def is_built_in(name: str) -> bool:
    """Whether `load_learner(name)` runs no user's file."""
    return name.partition(":")[0].strip().lower() in LEARNERS


def keeps_squares(learner: str | Factory) -> bool:
    """Whether it is a built-in learner whose v is Σg²."""
    if isinstance(learner, str):
        learner = LEARNERS.get(learner.partition(":")[0].strip().lower(), learner)
    return isinstance(learner, BuiltIn) and learner.sums_squares


def learner_named_in(game: Game) -> str | None:
    """The learner that a witness is about, unless loading it would run a file."""
    if game.learner is not None and not is_built_in(game.learner):
        raise InputError(
            f"the game names the learner {excerpt(game.learner)}, which is not built in. A game "
            "file never runs code: if you trust that learner, name it with --learner FILE.py:NAME"
        )
    return game.learner


def load_learner(name: str) -> BuiltIn | FromFile:
    """The learner NAME, NAME:PARAMETER=VALUE,... or FILE.py:NAME. The last runs that file."""
    if is_built_in(name):
        base, _, listed = name.lower().partition(":")
        pairs = [pair.partition("=") for pair in listed.split(",") if pair.strip()]
        if len({key.strip() for key, _, _ in pairs}) < len(pairs):
            raise InputError(f"a parameter is given twice in {excerpt(name)}")
        learner = LEARNERS[base.strip()]
        return learner.using(**{k.strip(): value for k, _, value in pairs}) if pairs else learner
    file, _, attribute = name.rpartition(":")
    if file.lower().endswith(".py"):
        learner_file = FromFile(name, Path(file).resolve(), attribute)
        _import(learner_file.path, attribute)
        return learner_file
    if name.lower().endswith(".py"):
        raise InputError(f"name the class or function in the file too, as in {name}:Mine")
    near = get_close_matches(name.lower().partition(":")[0], LEARNERS, n=1)
    hint = f"did you mean {near[0]!r}? The" if near else "the"
    raise InputError(
        f"unknown learner {excerpt(name)}: {hint} learners are {', '.join(LEARNERS)}, "
        "or your own as FILE.py:NAME"
    )


def learner_name(learner: str | Factory) -> str:
    if isinstance(learner, str):
        return learner
    return str(getattr(learner, "name", getattr(learner, "__name__", type(learner).__name__)))


def _import(path: Path, attribute: str) -> Factory:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    names = _run_file(path, path.stat().st_mtime_ns)
    if not callable(names.get(attribute)):
        near = get_close_matches(attribute, [key for key in names if callable(names[key])], n=1)
        hint = f": did you mean {near[0]!r}?" if near else ""
        raise InputError(f"{path.name} defines no class or function {attribute!r}{hint}")
    return names[attribute]


@cache
def _run_file(path: Path, version: int) -> dict[str, Factory]:
    # A name of its own, so that a file called `random.py` replaces no module.
    name = f"_learner_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise InputError(f"{path} is not a Python file")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # The file may import its neighbours.
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.name} failed to load: {type(error).__name__}: {error}") from error
    return vars(module)
