import csv
import io
import zipfile
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import sample_names

from seqloom.errors import SeqloomError
from seqloom.storage import archive, lines
from seqloom.storage.labelled import ReadOptions, read_labelled
from seqloom.storage.tables import as_spreadsheet_text, read_table

ROWS = [["Müller", "German"], ["NA", "Korean"], ["Null", "English"], ["García, Jr", "Spanish"]]
CLEAN = 'name,language\nMüller,German\nNA,Korean\nNull,English\n"García, Jr",Spanish\n'


def read(path, **options):
    table = read_labelled(path, ReadOptions(**options))
    return table.loc[table["text"] != "", ["text", "label"]].values.tolist()


def separated(separator):
    return "".join(separator.join(row) + "\n" for row in [["name", "language"], *ROWS])


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *(CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", "\n\n", "\n,\n")),
        *(separated(separator).encode() for separator in (";", "\t", "|", "; ")),
        f"Sign-ups, March\n\n{CLEAN}".encode(),
        CLEAN.replace("name,language", " Last_Name,LANGUAGE").rstrip().encode(),
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    (tmp_path / "table.csv").write_bytes(content)
    assert read(tmp_path / "table.csv") == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("who,where\na,b\n", "no header"),
        ("Surname,Country\na,b\n", "named 'label'.*`label_column`"),
        ("who,kind\na,b\nreview,class\nc,d\n", "no header"),
        ("name,Name,label\n", "line 1: 2 columns"),
        ('name,label\n"a\nb",x\nc,d,y\n', "line 4: 3 cells"),
        ('name,label\na,x\n"b, c,y\nc,z\n', "line 3: a quote"),
        ("name,label\n" + "a" * 1_000_001, "line 2: longer than"),
    ],
    ids=range(8),
)
def test_a_bad_table_names_its_file_and_line(tmp_path, content, message):
    (tmp_path / "table.csv").write_text(content)
    with pytest.raises(SeqloomError, match=rf"table\.csv.*{message}"):
        read(tmp_path / "table.csv")


def test_columns_and_encoding_can_be_named(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes("name,wer,wo\nx,Ελένη,y\n".encode("cp1253"))
    assert read(path, text_column="wer", label_column="wo", encoding="cp1253") == [["Ελένη", "y"]]
    with pytest.raises(SeqloomError, match="line 2: this is not utf-8"):
        read(path, label_column="wo", encoding="utf-8")


cells = st.text(st.sampled_from("aé ,;\"'\t\n=李"), max_size=6)


@given(st.lists(st.tuples(cells, cells)), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_comes_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "name"), *rows])
    stream = io.BytesIO(text.getvalue().encode())
    table = read_table(lines.read_lines(stream, "f"), "f", {"--column": ["name"]})
    assert [tuple(row) for _, row in table.rows] == rows


@given(st.lists(st.text("ab é李\u2028\x0c", max_size=9)), st.integers(1, 20), st.booleans())
def test_lines_do_not_depend_on_where_blocks_end(expected, size, windows):
    class Trickle(io.BytesIO):
        def read1(self, _):
            return super().read1(size)

    content = "".join(line + ("\r\n" if windows else "\n") for line in expected).encode()
    assert list(lines.read_lines(Trickle(content), "f")) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file(encoding):
    content = ("Smith\n" * 100_000 + "Müller\n").encode(encoding)
    assert list(lines.read_lines(io.BytesIO(content), "f"))[-1] == "Müller"


@pytest.mark.parametrize(
    ("language", "encoding"),
    [("Spanish", "cp1252"), ("French", "cp1252"), ("Polish", "cp1250"), ("Czech", "cp1250")],
)
def test_names_in_a_windows_code_page(language, encoding):
    names = [name for name, _ in sample_names(language)]
    assert list(lines.read_lines(io.BytesIO("\n".join(names).encode(encoding)), "f")) == names


def test_formulas_become_text_and_numbers_stay():
    for cell in ("=1+1", "@SUM(A1)", "+cmd|x", "-2+3+cmd", " =A1", "\t=A1"):
        assert as_spreadsheet_text(cell) == f"'{cell}"
    for cell in ("-5", "-1.5e-3", "+44 (20) 7946-0000", "a=b", "", "-"):
        assert as_spreadsheet_text(cell) == cell


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def test_a_folder_and_a_zip_of_label_files(tmp_path):
    files = {"Korean.txt": "NA\nKim\n", "German.TXT": "Weiß", "README.txt": "x", "._a.txt": "x"}
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    members = {f"data/names/{name}": text for name, text in files.items()} | {"data/other.txt": "x"}
    expected = [["Weiß", "German"], ["NA", "Korean"], ["Kim", "Korean"]]
    assert read(tmp_path) == read(zipped(tmp_path / "a.zip", members)) == expected


def test_an_archive_writes_nothing(tmp_path):
    (tmp_path / "inner").mkdir()
    path = zipped(tmp_path / "inner/a.zip", {"../a.txt": "x", "../b.txt": "y"})
    assert read(path) == [["x", "a"], ["y", "b"]]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_an_archive_cannot_expand_without_bound(tmp_path):
    members = {"a.txt": "a\n" * 50_000, "b.txt": "b"}
    path = zipped(tmp_path / "a.zip", members)
    with (
        patch.object(archive, "MAX_EXPANDED_BYTES", 9999),
        pytest.raises(SeqloomError, match="expands"),
    ):
        read(path)
    understated = path.read_bytes().replace((100_000).to_bytes(4, "little"), b"\x0a\0\0\0")
    path.write_bytes(understated)
    with pytest.raises(SeqloomError, match="Cannot read the archive"):
        read(path)
    with pytest.raises(SeqloomError, match="other than deflate"):
        read(zipped(path, members, zipfile.ZIP_BZIP2))
