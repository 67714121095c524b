import json
import re
import zipfile

import pytest

from seqloom import SeqloomError
from seqloom.storage.tagged import read_tagged

BIO = "鲁 B-PER\n迅 I-PER\n在 O\n京 B-LOC\n津 B-LOC\n, O\n\n今 O\n天 O\n很 O\n好 O\n"
EXPECTED = [("鲁迅在京津,", [[0, 2, "PER"], [3, 4, "LOC"], [4, 5, "LOC"]]), ("今天很好", [])]


def read(path):
    rows = read_tagged(path)
    return list(zip(rows["text"], map(json.loads, rows["label"]), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        BIO.encode(),
        BIO.replace("\n", "\r\n").encode("gbk"),
        BIO.replace(" ", "\t").replace("\n\n", "\n\t\n\n").rstrip().encode("utf-16"),
        BIO.replace("I-PER", "E-PER").replace("B-LOC", "S-LOC").encode(),
        BIO.replace("B-PER", "I-PER").replace(" O", " o").encode(),
        ("-DOCSTART- -X- O\n\n" + BIO.replace(" ", " n ")).encode(),
        (
            "char,tag\n" + BIO.replace(",", '","').replace(" ", ",").replace("\n\n", "\n,\n")
        ).encode(),
        re.sub(r"(?m)^(?=.)", "7\t", BIO).encode(),
        re.sub(r"(?m)^(.) ", r"\g<1>0\t", BIO).encode(),
        re.sub(r"(?m)^(.) ", r'3,"\1",', BIO).encode(),
        "鲁迅 B-PER\n在 O\n京 B-LOC\n津 B-LOC\n, O\n\n今天 O\n很好 O".encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    assert read(tmp_path / "a.txt") == EXPECTED


def test_full_stops_stand_in_for_blank_lines(tmp_path):
    (tmp_path / "a.txt").write_text("京 B-LOC\n。 O\n好 O\n", "utf-8")
    assert read(tmp_path / "a.txt") == [("京。", [[0, 1, "LOC"]]), ("好", [])]


def test_spaces_between_and_as_tokens(tmp_path):
    (tmp_path / "a.txt").write_text("in O\nNew B-LOC\nYork I-LOC\n\n好 O\n  O\nO B-x\n", "utf-8")
    assert read(tmp_path / "a.txt") == [("in New York", [[3, 11, "LOC"]]), ("好 O", [[2, 3, "x"]])]


@pytest.mark.parametrize(
    "line", ["京", "京 LOC", "B-LOC 京", "京 X-LOC", "在 北 京\tO B-LOC I-LOC"]
)
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "a.txt").write_text(f"北 B-LOC\n{line}\n", "utf-8")
    with pytest.raises(SeqloomError, match=r"a\.txt, line 2"):
        read_tagged(tmp_path / "a.txt")


@pytest.mark.parametrize(
    "parts",
    [
        {"train.txt": "train", "dev.txt": "test"},
        {"x.Train": "train", "x.dev": "validation", "x.test": "test"},
        {"all.bio": ""},
    ],
)
def test_the_files_names_give_the_parts(tmp_path, parts):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in [*parts, "README.md"]:
            archive.writestr(name, BIO)
        archive.extractall(tmp_path / "folder")
    for source in ("a.zip", "folder"):
        rows = read_tagged(tmp_path / source)
        assert (
            dict(zip(rows["file"], rows.get("given_part", [""] * len(rows)), strict=True)) == parts
        )
