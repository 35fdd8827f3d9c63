"""Reading a table of numbers, however a program or a spreadsheet saved it.

NumPy's reader parses the cells. This module tells it the layout, and names a cell that it refuses.
"""

import csv
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from regretcheck.proofs.errors import InputError

_SEPARATORS = ("\t", ";", "|", None, ",")  # None is any run of spaces; the first wins a tie
_SAMPLE_ROWS = 200
_LONGEST_LINE = 10_000_000
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.I | re.A)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Table:
    names: tuple[str, ...] | None  # None if the file has no header
    values: NDArray[np.float64]  # rows by columns


@dataclass(frozen=True)
class _Layout:
    separator: str | None
    names: tuple[str, ...] | None
    width: int
    first_line: int


def read_table(
    path: str | Path, wanted: Callable[[str], object] | None = None, finite: bool = True
) -> Table:
    """Read a delimited text file, with or without a header and a title above it.

    Under a header, only the columns whose name is `wanted` are read; the rest may hold text.
    With `finite=False`, NaN and infinity count as numbers.
    """
    try:
        return _read(Path(path), wanted or (lambda name: True), finite)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _read(path: Path, wanted: Callable[[str], object], finite: bool) -> Table:
    layout = _find_layout(list(islice(_lines(path), _SAMPLE_ROWS)), wanted)
    names = layout.names
    columns = [j for j in range(layout.width) if names is None or wanted(names[j])]
    if not columns:
        return Table((), np.empty((0, 0)))
    number = _with_decimal_comma if _has_decimal_comma(path, layout) else float
    some_left_out = len(columns) < layout.width
    trailing = f"{layout.separator or ''} \t\n"
    try:
        values = np.loadtxt(
            (line.rstrip(trailing) for _, line in _lines(path, layout.first_line)),
            delimiter=layout.separator,
            usecols=columns if some_left_out else None,
            converters=None if number is float else number,
            quotechar='"',
            comments=None,
            ndmin=2,
        )
    except ValueError as error:
        _check_cells(path, layout, columns, number, finite)
        raise InputError(str(error)) from None
    # With `usecols`, NumPy does not notice a row that has too many cells.
    suspect = some_left_out or values.shape[1] != len(columns)
    if suspect or (finite and not np.isfinite(values).all()):
        _check_cells(path, layout, columns, number, finite)
    return Table(names and tuple(names[j] for j in columns), values)


def _lines(path: Path, start: int = 1) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with their numbers."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            if "\0" in line:
                raise InputError("this is not UTF-8 text; save it as CSV in UTF-8")
            if len(line) == _LONGEST_LINE:
                raise InputError(f"line {number} is longer than {_LONGEST_LINE:,} characters")
            if number >= start and line.lstrip(' \t\n,;|"'):
                yield number, line


def _cells(line: str, separator: str | None) -> list[str]:
    """A line's cells, without the empty ones at its end."""
    text = line if separator else " ".join(line.split())
    [row] = csv.reader([text], delimiter=separator or " ", skipinitialspace=True)
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _count_numbers(line: str, separator: str | None) -> int:
    try:
        return sum(bool(_NUMBER.fullmatch(cell)) for cell in _cells(line, separator))
    except csv.Error:  # a wide row is one huge cell under the wrong separator
        return 0


def _find_layout(sample: list[tuple[int, str]], wanted: Callable[[str], object]) -> _Layout:
    separator = max(_SEPARATORS, key=lambda s: sum(_count_numbers(x, s) for _, x in sample[-20:]))
    counts = [_count_numbers(line, separator) for _, line in sample]
    if not any(counts):
        raise InputError("the file has no rows of numbers")
    usual = mode(count for count in reversed(counts) if count)
    top = next(row for row, count in enumerate(counts) if count >= usual)
    width = len(_cells(sample[counts.index(usual)][1], separator))

    above = [
        (number, _cells(line.lstrip("#%"), separator))
        for (number, line), count in zip(sample[:top], counts, strict=False)
        if not count
    ]
    headers = [(n, cells) for n, cells in above if sum(map(bool, cells)) >= max(usual - 1, 1)]
    headers = [(n, cells) for n, cells in headers if len(cells) >= width]
    headers = [(n, cells) for n, cells in headers if any(map(wanted, cells))] or headers
    headers = [(n, cells) for n, cells in headers if len(cells) == width] or headers[-1:]
    if len(headers) > 1:
        raise InputError(f"lines {headers[0][0]} and {headers[1][0]} both look like the header")
    if headers:
        number, names = headers[0]
        return _Layout(separator, tuple(names), len(names), number + 1)
    if above and len(above[-1][1]) == width - 1 > 1:
        raise InputError(f"line {above[-1][0]} names {width - 1} columns, but rows have {width}")
    # A damaged first row must not pass for a title.
    first = next(
        number
        for row, (number, line) in enumerate(sample)
        if row == top or (2 * counts[row] >= usual and line[0] not in "#%")
    )
    return _Layout(separator, None, width, first)


def _has_decimal_comma(path: Path, layout: _Layout) -> bool:
    """Decide by the first number whose mark can only be a decimal one."""
    doubt = None
    sign_of_comma = '"' if layout.separator == "," else ","
    for number, line in _lines(path, layout.first_line):
        if "." not in line and sign_of_comma not in line:
            continue
        for cell in filter(_NUMBER.fullmatch, _cells(line, layout.separator)):
            if _MAYBE_THOUSANDS.fullmatch(cell) and layout.separator != ";":
                doubt = doubt or f"line {number}: is the comma in {cell!r} a decimal mark?"
            elif "." in cell or "," in cell:
                return "," in cell
    if doubt:
        raise InputError(f"{doubt} Save with a decimal point and no thousands marks")
    return False


def _with_decimal_comma(cell: str) -> float:
    return float(cell.translate(_SWAP_MARKS))


def _check_cells(
    path: Path, layout: _Layout, columns: list[int], number: Callable[[str], float], finite: bool
) -> None:
    """Raise for the first bad cell, by the line number that an editor shows."""
    for line_number, line in _lines(path, layout.first_line):
        cells = _cells(line, layout.separator)
        if len(cells) > layout.width:
            raise InputError(f"line {line_number} has {len(cells)} cells, not {layout.width}")
        for j in columns:
            if fault := _fault(cells[j] if j < len(cells) else "", number, finite):
                name = f" ({layout.names[j]})" if layout.names and layout.names[j] else ""
                raise InputError(f"line {line_number}, column {j + 1}{name}: {fault}")


def _fault(cell: str, number: Callable[[str], float], finite: bool) -> str | None:
    if not cell:
        return "the value is missing"
    if not _NUMBER.fullmatch(cell):
        return f"{cell[:40]!r} is not a plain number"
    try:
        value = number(cell)
    except ValueError:
        return f"{cell!r} has another decimal mark than the numbers before it"
    return f"{cell!r} is not finite" if finite and not math.isfinite(value) else None
