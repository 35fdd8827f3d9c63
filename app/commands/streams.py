"""Standard output and error, made unable to end a command."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


class Forgiving:
    """It goes on after an error. A closed pipe is no `failure`: its reader has had enough."""

    def __init__(self, stream: TextIO | None) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        self._stream, self.failure = stream or io.StringIO(), ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._going_on():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._going_on():
            self._stream.flush()

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = "" if isinstance(error, BrokenPipeError) else str(error.strerror)
            # Python flushes the stream once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


@contextmanager
def forgiving(out: TextIO | None, errors: TextIO | None) -> Iterator[Forgiving]:
    output: Any = Forgiving(out)
    messages: Any = Forgiving(errors)
    with redirect_stdout(output), redirect_stderr(messages):
        yield output
        messages.flush()
