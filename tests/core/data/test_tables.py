import numpy as np
import pytest

from regretcheck.core.data.tables import read_table
from regretcheck.proofs.errors import InputError

CLEAN = "a,b,c\n0.5,-1,1234.5\n1e-05,2,3\n"
VALUES = [[0.5, -1, 1234.5], [1e-5, 2, 3]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": "  " + CLEAN.replace(",", "   "),
    "a space after each comma": CLEAN.replace(",", ", "),
    "decimal comma": GERMAN,
    "decimal comma and tabs": GERMAN.replace(";", "\t"),
    "decimal comma and spaces": GERMAN.replace(";", " "),
    "decimal comma in quotes": 'a,b,c\n"0,5",-1,"1234,5"\n1e-05,2,3\n',
    "quotes": '"a","b","c"\n"0.5","-1","1234.5"\n"1e-05","2","3"\n',
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "an empty last column": CLEAN.replace("\n", ",\n"),
    "a title": "Run 7 of 12\n\n" + CLEAN,
    "a padded title": "My run,,\nRows,2,\n" + CLEAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "numpy.savetxt": "# " + CLEAN.replace(",", " "),
    "a title in Latin-1": ("Größe\n" + CLEAN).encode("latin-1"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_table(read, form):
    table = read(SAVED_AS[form])
    assert table.names == ("a", "b", "c")
    assert table.values.tolist() == VALUES


@pytest.mark.parametrize("title", ["", "Results\n"])
def test_a_header_is_optional(read, title):
    table = read(title + CLEAN.partition("\n")[2])
    assert table.names is None
    assert table.values.tolist() == VALUES


def test_floats_come_back_exactly(read):
    values = np.random.default_rng(0).normal(size=(50, 2)) * np.logspace(-30, 30, 50)[:, None]
    assert (read("".join(f"{a},{b}\n" for a, b in values.tolist())).values == values).all()


def test_a_late_decimal_comma_is_found(read):
    assert read("1;2\n" * 500 + "1,5;2\n").values[-1].tolist() == [1.5, 2]


def test_unwanted_columns_may_hold_text(read):
    table = read("who,a,note\nme,1,\nyou,2,fine\n", wanted=lambda name: name == "a")
    assert (table.names, table.values.tolist()) == (("a",), [[1], [2]])


def test_nan_is_read_on_request(read):
    assert np.isnan(read("a,b\n1,NaN\n", finite=False).values[0, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of numbers"),
        ("a,b\n", "no rows of numbers"),
        ("Title\n\na,b\n1,2\n\n3,x\n4,5\n", r"line 6, column 2 \(b\): 'x' is not a plain number"),
        ("a,b\n1,\n3,4\n5,6\n", r"line 2, column 2 \(b\): the value is missing"),
        ("a,b,c\n1,2,\n3,4,\n", r"line 2, column 3 \(c\): the value is missing"),
        ("a,b,c\nred,1,2\nblue,3,4\n", r"line 2, column 1 \(a\): 'red'"),
        ("1,?,3\n4,5,6\n7,8,9\n", r"line 1, column 2: '\?'"),
        ("a,b\n1,2\n3,inf\n", "line 3, column 2 .* not finite"),
        ("a,b\n1,2\n1,234.5,6\n3,4\n", "line 3 has 3 cells, not 2"),
        ("a;b\n0,5;1\n1.234;2\n", "line 3, column 1 .* another decimal mark"),
        ("a\tb\n1,234\t1\n", "is the comma in '1,234' a decimal mark"),
        ("a,b\nm,kg\n1,2\n", "lines 1 and 2 both look like the header"),
        ('"a" "b"\n"1" 5 6\n', "line 1 names 2 columns, but rows have 3"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_long_row_is_refused_when_columns_are_left_out(read):
    with pytest.raises(InputError, match="line 3 has 3 cells"):
        read("a,b\n1,2\n1,234.5,6\n3,4\n", wanted=lambda name: name == "b")
