import sys

import pytest

from regretcheck.core.data.datasets import read_dataset
from regretcheck.proofs.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(text, target=None):
        (tmp_path / "data").write_bytes(text.encode())
        data = read_dataset(tmp_path / "data", target)
        features = data.features.toarray() if hasattr(data.features, "toarray") else data.features
        return features.tolist(), data.targets.tolist()

    return read


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("a,b,y\n1,0,5\n0,2.5,6\n", None),
        ("1 0 5\n0 2.5 6\n", None),
        ("\ufeffMy data\r\n\r\nY;a;b\r\n5;1;0\r\n6;0;2,5\r\n", "y"),
        ("5,1,0\n6,0,2.5\n", 1),
        ("a,y,b\n1,5,0\n0,6,2.5\n", "2"),
        (",a,b,y\n0,1,0,5\n1,0,2.5,6\n", None),
        ("y,Y,b\n1,5,0\n0,6,2.5\n", "Y"),
    ],
)
def test_a_table_gives_the_same_data_however_it_was_saved(read, text, target):
    assert read(text, target) == ([[1, 0], [0, 2.5]], [5, 6])


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("a,b,y\n1,2,3\n1,,3\n", None, r"line 3, column 2 \(b\): the value is missing"),
        ("a,kind,y\n1,red,3\n1,blue,3\n", None, r"line 2, column 2 \(kind\): 'red'"),
        ("a,time,y\n1,12:30,3\n", None, r"line 2, column 2 \(time\)"),
        ("a,b,quality\n1,2,3\n", "qualty", "Did you mean 'quality'"),
        ("1,2,3\n", "y", "no header"),
        ("1,2,3\n", 0, "numbered from 1 to 3"),
        ("a,y,y\n1,2,3\n", "y", "columns 2 and 3 are both named"),
        ("y\n1\n2\n", None, "at least one column of features"),
        ("1 1:2\n", "y", "always the first field"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(read, text, target, message):
    with pytest.raises(InputError, match=message):
        read(text, target)


def test_libsvm_without_the_extra_names_the_install_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.datasets", None)
    with pytest.raises(InputError, match=r"pip install -e '\.\[data\]'"):
        read("1 1:2\n")


@pytest.mark.parametrize(
    "text",
    [
        "5 1:1\n6 2:2.5\n",
        "+5 0:1 \n\n6.0  1:2.5 \n",
        "\ufeff# made by hand\r\n5\tqid:3\t1:1 # first\r\n6\tqid:3\t2:25e-1",
    ],
)
def test_libsvm_gives_the_same_data_as_the_table(read, text):
    pytest.importorskip("sklearn")
    assert read(text) == ([[1, 0], [0, 2.5]], [5, 6])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1 1:1 3:", "line 2, column 3: the value is missing"),
        ("1 2:nan", "line 2, column 2: 'nan' is not a finite"),
        ("1 2:1,5", "line 2, column 2: '1,5'"),
        ("yes 2:1", "line 2, the target: 'yes'"),
        ("1 2:1 1:1", "line 2, column 1: columns must be in rising order"),
        ("1 x:2", "line 2: 'x' is not of the form"),
        ("1 200000:1", "line 2, column 200000: the limit"),
        ("1 99999999999999999999:1", "line 2, column 9+: the limit"),
    ],
)
def test_a_bad_libsvm_row_is_located(read, row, message):
    pytest.importorskip("sklearn")
    with pytest.raises(InputError, match=message):
        read(f"1 1:1\n{row}\n")
