"""Reading features and a target from a table or a LIBSVM file."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from regretcheck.core.data.tables import read_table
from regretcheck.core.games.domain import MAX_DIMENSION
from regretcheck.core.numbers.arithmetic import Array
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.rationals import excerpt

Matrix = Any  # a NumPy array or a SciPy sparse matrix, one row an example

_LIBSVM_ROW = re.compile(r"\s*[^\s,;|#:]+\s+(\d+|qid):\S+(\s+\w+:\S*)*\s*(#.*)?")


@dataclass(frozen=True)
class Dataset:
    """`notes` tell the user what the reader decided."""

    features: Matrix
    targets: Array
    notes: tuple[str, ...] = ()


def read_dataset(path: str | Path, target: str | int | None = None) -> Dataset:
    """`target` is a column's name, or its number from 1. By default it is the last column."""
    with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
        start = islice(iter(lambda: file.readline(10**7), ""), 50)
        is_libsvm = any(map(_LIBSVM_ROW.fullmatch, start))
    if is_libsvm and target is not None:
        raise InputError(f"{path} is in LIBSVM format, where the target is always the first field")
    return _read_libsvm(Path(path)) if is_libsvm else _read_columns(path, target)


def _read_columns(path: str | Path, target: str | int | None) -> Dataset:
    table = read_table(path)
    width = table.values.shape[1]
    names = table.names or ()
    chosen = width - 1 if target is None else _find_column(names, width, str(target), path)
    # pandas and R save the row numbers as a first column with no name.
    skipped = [0] if names and not names[0] and chosen else []
    columns = [j for j in range(width) if j != chosen and j not in skipped]
    if not columns:
        raise InputError(f"{path} needs at least one column of features beside the target")
    notes = [f"The target is column {chosen + 1}" + (f" ({names[chosen]})." if names else ".")]
    notes += ["Column 1 has no name, and is left out as row numbers."] if skipped else []
    return Dataset(table.values.take(columns, axis=1), table.values[:, chosen], tuple(notes))


def _find_column(names: tuple[str, ...], width: int, target: str, path: str | Path) -> int:
    wanted = target.strip()
    found = [j for j, name in enumerate(names) if name == wanted]
    found = found or [j for j, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(found) > 1:
        raise InputError(
            f"{path}: columns {found[0] + 1} and {found[1] + 1} are both named {excerpt(wanted)}. "
            "Give the target's number"
        )
    if found:
        return found[0]
    if re.fullmatch(r"\d{1,9}", wanted) and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    near = get_close_matches(wanted, names, n=1)
    hint = f"Did you mean {near[0]!r}? " if near else "" if names else "It has no header. "
    raise InputError(
        f"{path} has no column {excerpt(wanted)}. {hint}Columns are numbered from 1 to {width}"
    )


def _read_libsvm(path: Path) -> Dataset:
    try:
        from sklearn.datasets import load_svmlight_file
    except ImportError:
        raise InputError(
            f"{path} is in LIBSVM format, which needs the extra `data`. "
            "In regretcheck's folder, run: .venv/bin/pip install -e '.[data]'"
        ) from None
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        features, targets = load_svmlight_file(BytesIO(text.encode()))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path}: {_first_fault(text) or error}") from None
    finite = np.isfinite(features.data).all() and np.isfinite(targets).all()
    if not finite or features.shape[1] > MAX_DIMENSION:
        raise InputError(
            f"{path}: {_first_fault(text) or f'the limit is {MAX_DIMENSION} features'}"
        )
    return Dataset(features, targets, ("The target is each row's first field.",))


def _first_fault(text: str) -> str | None:
    """scikit-learn says what is wrong with a file, but not where."""
    for number, line in enumerate(text.split("\n"), 1):
        fields, last = line.partition("#")[0].split(), -1
        if fields and not _is_finite(fields[0]):
            return f"line {number}, the target: {excerpt(fields[0])} is not a finite number"
        for index, _, value in (field.partition(":") for field in fields[1:]):
            if index == "qid":
                continue
            if not re.fullmatch(r"\d{1,30}", index):
                return f"line {number}: {excerpt(index)} is not of the form column:value"
            place = f"line {number}, column {index}"
            if not _is_finite(value):
                return f"{place}: " + (
                    f"{excerpt(value)} is not a finite number" if value else "the value is missing"
                )
            if int(index) <= last:
                return f"{place}: columns must be in rising order, each once"
            if (last := int(index)) > MAX_DIMENSION:
                return f"{place}: the limit is {MAX_DIMENSION} features"
    return None


def _is_finite(text: str) -> bool:
    try:
        return bool(np.isfinite(float(text)))
    except ValueError:
        return False
