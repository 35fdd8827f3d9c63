import json
import sys
from dataclasses import replace

import pytest

from regretcheck import load_proofs
from regretcheck.cli import main
from regretcheck.proofs.export import theorems
from regretcheck.proofs.export.coq import FILES
from tests.proofs.export.samples import DOUBLED, GROWTH, UNPROVED, step


@pytest.fixture
def export(monkeypatch, capsys, tmp_path):
    def export(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["regretcheck", "export", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return export


def test_both_exports_of_a_named_claim(export, tmp_path):
    code, out, _ = export("Surrogate convexity", "--coq", "coq", "--proofs", "p.json", "--json")
    result = json.loads(out)
    assert (code, result["claims"], result["rejected"]) == (0, ["surrogate-convexity"], {})
    assert result["files"] == [*(f"coq/{name}" for name in FILES), "p.json"]
    assert [*load_proofs(tmp_path / "p.json")] == ["surrogate-convexity"]


def test_by_default_every_claim_with_a_proof_is_exported(export, monkeypatch):
    monkeypatch.setattr(theorems, "CLAIMS", {c.id: c for c in (DOUBLED, UNPROVED, GROWTH)})
    code, out, _ = export("--coq", "my proofs")
    assert code == 0
    assert "Exported claims: 2." in out and "make -C 'my proofs'" in out


def test_a_rejected_proof_is_left_out_and_fails_the_command(export, monkeypatch, tmp_path):
    false = replace(DOUBLED, statement=step <= 0)
    monkeypatch.setattr(theorems, "CLAIMS", {c.id: c for c in (false, GROWTH)})
    code, out, err = export("--coq", ".", "--json")
    assert (code, json.loads(out)["claims"]) == (1, ["growth"])
    assert "doubled proves another statement" in err
    assert "doubled" not in (tmp_path / "Statements.v").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--coq DIR"),
        (["lemma-2", "--coq", "coq"], "lemma-2 has no proof"),
        (["--coq", "coq", "--proofs", "coq/Makefile"], "needs the path"),
        (["--coq", "a/b", "--proofs", "a"], "needs the path"),
    ],
)
def test_bad_input_writes_nothing(arguments, message, export, tmp_path):
    code, _, err = export(*arguments)
    assert code == 2 and message in err
    assert not [*tmp_path.iterdir()]
