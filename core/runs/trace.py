"""Writing a run as a table: one row a round, with the play x1..xd and the gradient g1..gd."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from regretcheck.core.numbers.arithmetic import Array, Number
from regretcheck.core.numbers.digits import certain_digits
from regretcheck.core.runs.run import Watcher
from regretcheck.proofs.errors import InputError


@contextmanager
def trace_writer(path: Path, dimension: int, digits: int, force: bool = False) -> Iterator[Watcher]:
    """Yield a watcher that writes rows. The file appears only when the run has ended well."""
    if path.exists() and not path.is_file():
        raise InputError(f"the trace must be an ordinary file, and {path} is not")
    if path.exists() and path.stat().st_size and not force:
        raise InputError(f"{path} exists: choose another name, or pass --force")
    target = path.resolve()
    if not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: {target.parent} is not a writable folder")
    with TemporaryDirectory(prefix=".trace-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        with draft.open("w", encoding="utf-8") as file:
            names = [f"{letter}{j}" for letter in "xg" for j in range(1, dimension + 1)]
            print(*names, sep=",", file=file)

            def write(plays: Array, gradients: Array) -> None:
                for x, g in zip(plays.tolist(), gradients.tolist(), strict=True):
                    file.write(",".join([_cell(value, digits) for value in x + g]) + "\n")

            yield write
        draft.replace(target)


def _cell(value: Number, digits: int) -> str:
    if isinstance(value, float):
        return repr(value)
    return certain_digits(value, digits).partition(" ")[0]
