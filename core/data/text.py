"""The lines of a data file, which may be compressed."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from zipfile import BadZipFile, ZipFile

from fsspec.implementations.local import LocalFileSystem

from regretcheck.proofs.errors import InputError

LONGEST_LINE = 10**7
MOST_CHARACTERS = 2 * 10**9  # A small archive can unpack to any size.
_NOT_UTF_8 = (
    "this is not UTF-8 text. Save it as CSV in UTF-8. "
    "The name of a compressed file must end in .gz, .bz2, .xz or .zip"
)


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    try:
        if path.suffix.lower() == ".zip":
            _check_archive(path)
        with LocalFileSystem().open(
            str(path.absolute()), "rt", compression="infer", encoding="utf-8-sig"
        ) as file:
            yield file
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise InputError(f"it has the byte 0x{byte:02X}, so {_NOT_UTF_8}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile, RuntimeError) as error:
        raise InputError(f"cannot read it: {getattr(error, 'strerror', '') or error}") from None


def numbered_lines(path: Path, start: int = 1) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with the numbers that an editor shows."""
    with opened(path) as file:
        size = 0
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
            if "\0" in line:
                raise InputError(_NOT_UTF_8)
            if len(line) == LONGEST_LINE:
                raise InputError(f"line {number} is longer than {LONGEST_LINE:,} characters")
            if (size := size + len(line)) > MOST_CHARACTERS:
                raise InputError(f"it is too large: the limit is {MOST_CHARACTERS:,} characters")
            if number >= start and line.lstrip(' \t\n,;|"'):
                yield number, line


def _check_archive(path: Path) -> None:
    """Only the first file of an archive is read, so it must be the only one."""
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise InputError(f"the archive holds {len(names)} files: unpack it, and name one")
