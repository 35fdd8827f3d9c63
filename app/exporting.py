"""Writing the proofs out, for `regretcheck export` and for Python."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from regretcheck.core.output import Output, check_all, write
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.export.coq import FILES, coq_project
from regretcheck.proofs.export.data import proofs_json
from regretcheck.proofs.export.seals import is_intact
from regretcheck.proofs.export.theorems import Selection, Theorem, select


def export_coq(directory: str | PathLike[str], claims: Selection = None) -> list[Path]:
    """Write a project that `make -C directory` checks, and return the paths of its files.

    `claims` are ids, `Claim`s or loaded theorems: by default, all that the catalogue proves.
    """
    return Export(coq=Path(directory)).write(select(claims))


def export_proofs(path: str | PathLike[str], claims: Selection = None) -> Path:
    """Write the proofs of `claims`, by default all that the catalogue proves, as JSON."""
    return Export(proofs=Path(path)).write(select(claims))[0]


class Export:
    """The places of a Coq project, a file of proofs, or both. They are checked at once."""

    def __init__(self, coq: Path | None = None, proofs: Path | None = None) -> None:
        self._project = {name: _output(coq / name) for name in FILES} if coq else {}
        self._proofs = _output(proofs) if proofs else None
        check_all(*self._project.values(), self._proofs)
        for path in coq.glob("*") if coq else ():
            if path.name in ("GNUmakefile", "makefile"):
                raise InputError(f"make would run {path}, and not Coq. Export to another place")

    def write(self, theorems: Sequence[Theorem]) -> list[Path]:
        project = coq_project(theorems) if self._project else {}
        data = {self._proofs: proofs_json(theorems)} if self._proofs else {}
        return write({self._project[name]: text for name, text in project.items()} | data)


def _output(path: Path) -> Output:
    return Output(path, _unless_unchanged, new_folder=True)


def _unless_unchanged(path: Path) -> str:
    if is_intact(path.read_text(encoding="utf-8", errors="replace")):
        return ""
    return "exists, and is not an unchanged export. Move it, or export to another place"
