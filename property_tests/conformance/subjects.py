"""What is under test: a Python class or factory, or a program."""

import inspect
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from regretcheck.core.learners.loading import learner_name, load_learner
from regretcheck.core.learners.stepwise import Factory
from regretcheck.proofs.errors import InputError
from regretcheck.property_tests.conformance.program import Dialogue


@dataclass(frozen=True)
class PythonSubject:
    source: str | Factory  # FILE.py:NAME, or the factory itself
    hang_hint: ClassVar[str] = ""

    @property
    def name(self) -> str:
        return learner_name(self.source)

    @property
    def arguments(self) -> list[str] | None:
        """How the command line names this subject, if it can."""
        if isinstance(self.source, str):
            return [self.source]
        module = inspect.getmodule(self.source)
        file = getattr(module, "__file__", None)
        if file and getattr(module, self.name, None) is self.source:
            return [f"{file}:{self.name}"]
        return None

    def load(self) -> Factory:
        return load_learner(self.source) if isinstance(self.source, str) else self.source


@dataclass(frozen=True)
class ProgramSubject:
    words: tuple[str, ...]
    hang_hint: ClassVar[str] = " (does it flush its output after each line?)"

    @staticmethod
    def parse(command: str | Sequence[str | Path]) -> "ProgramSubject":
        """Quotes group words as in a shell, but no shell runs: `;`, `|` and `$` are plain text."""
        try:
            words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
        except ValueError as error:
            raise InputError(f"cannot split the command into words: {error}") from None
        if not words:
            raise InputError("the command is empty")
        if not shutil.which(words[0]):
            hint = "" if "/" in words[0] else f": one in this folder is written ./{words[0]}"
            raise InputError(f"there is no executable program {words[0]!r}{hint}")
        return ProgramSubject(tuple(words))

    @property
    def name(self) -> str:
        return shlex.join(self.words)

    @property
    def arguments(self) -> list[str]:
        return ["--command", self.name]

    def load(self) -> Dialogue:
        return Dialogue(self.words)


Subject = PythonSubject | ProgramSubject
