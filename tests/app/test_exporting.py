import pytest

from regretcheck import export_coq, export_proofs
from regretcheck.proofs.errors import InputError
from regretcheck.proofs.export.coq import FILES
from tests.proofs.export.samples import DOUBLED, GROWTH


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("name", [*FILES, "GNUmakefile", "makefile"])
def test_a_users_file_in_the_way_stops_the_whole_export(name, tmp_path):
    (tmp_path / name).write_bytes(b"regretcheck \xff is mine")
    with pytest.raises(InputError, match=name):
        export_coq(tmp_path, DOUBLED)
    assert contents(tmp_path) == {name: b"regretcheck \xff is mine"}


def test_an_earlier_export_is_replaced_and_other_files_stay(tmp_path):
    (tmp_path / "Mine.v").write_text("Check nat.")
    export_coq(tmp_path, DOUBLED)
    export_coq(tmp_path, GROWTH)
    after = contents(tmp_path)
    assert after["Mine.v"] == b"Check nat."
    assert b"growth" in after["Theorems.v"] and b"doubled" not in after["Theorems.v"]


def test_an_export_that_was_edited_is_kept(tmp_path):
    export_coq(tmp_path, DOUBLED)
    with (tmp_path / "Theorems.v").open("a") as file:
        file.write("Check doubled.\n")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not an unchanged export"):
        export_coq(tmp_path, GROWTH)
    assert contents(tmp_path) == before


def test_only_an_earlier_file_of_proofs_is_replaced(tmp_path):
    path = export_proofs(tmp_path / "new" / "proofs.json", DOUBLED)
    assert "growth" in export_proofs(path, GROWTH).read_text()
    path.write_text("{}")
    with pytest.raises(InputError, match="not an unchanged export"):
        export_proofs(path, GROWTH)
    assert path.read_text() == "{}"


def test_a_file_is_no_directory_and_a_directory_no_file(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="notes is not a directory"):
        export_coq(tmp_path / "notes", DOUBLED)
    with pytest.raises(InputError, match="it is a directory"):
        export_proofs(tmp_path, DOUBLED)
