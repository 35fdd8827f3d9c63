"""Writing a run as a table: one row a round, with the play x1..xd and the gradient g1..gd."""

from collections.abc import Iterator
from contextlib import contextmanager

from regretcheck.core.numbers.arithmetic import Array, Number
from regretcheck.core.numbers.digits import certain_digits
from regretcheck.core.output import Output
from regretcheck.core.runs.run import Watcher


@contextmanager
def trace_writer(output: Output, dimension: int, digits: int) -> Iterator[Watcher]:
    """Yield a watcher that writes rows. The file appears only when the run has ended well."""
    with output.drafted() as draft, draft.open("w", encoding="utf-8") as file:
        names = [f"{letter}{j}" for letter in "xg" for j in range(1, dimension + 1)]
        print(*names, sep=",", file=file)

        def write(plays: Array, gradients: Array) -> None:
            for x, g in zip(plays.tolist(), gradients.tolist(), strict=True):
                file.write(",".join([_cell(value, digits) for value in x + g]) + "\n")

        yield write


def _cell(value: Number, digits: int) -> str:
    if isinstance(value, float):
        return repr(value)
    return certain_digits(value, digits).partition(" ")[0]
