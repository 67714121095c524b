import csv
import io
import zipfile

import pytest

from seqloom.errors import SeqloomError
from seqloom.storage.pairs import PairOptions, read_pairs

PAIRS = [
    ('"Hello," he said.', "« Bonjour », dit-il."),
    ('It is 5" long; really, it is.', "Il mesure 5 pouces."),
    ("None", "NA"),
    ("Where is the café?", "Où est le café ?"),
]
PLAIN = "".join(f"{source}\t{target}\n" for source, target in PAIRS)


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(tmp_path, content, **options):
    path = tmp_path / "pairs.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_pairs(path, PairOptions(**options))
    return [pair for pair in zip(table["text"], table["target"], strict=True) if all(pair)]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\tCC-BY 2.0\r\n"),
        PLAIN.replace("\n", "\t\t\n"),
        "My pairs\n\n" + PLAIN.replace("\n", "\n\n"),
        "English\tFrench\n" + PLAIN,
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        saved(PAIRS, delimiter="\t"),
        saved(PAIRS),
        saved(PAIRS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
        saved(PAIRS, delimiter=";"),
        saved([("Title", ""), (" Source", "TARGET"), *PAIRS]),
        saved([("id", "target", "source"), *((7, t, s) for s, t in PAIRS)], delimiter=";"),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, content):
    assert read(tmp_path, content) == PAIRS


def test_a_line_break_in_a_spreadsheets_cell(tmp_path):
    pairs = [*PAIRS, ("One,\ntwo", "Un, deux"), *PAIRS]
    assert read(tmp_path, saved(pairs, delimiter="\t")) == pairs


def test_of_two_columns_one_name_is_enough(tmp_path):
    turned = [pair[::-1] for pair in PAIRS]
    assert read(tmp_path, "Klingon\tElvish\n" + PLAIN, source_column="elvish") == turned
    assert read(tmp_path, "Klingon\tElvish\n" + PLAIN, target_column="klingon") == turned


def test_columns_can_be_named(tmp_path):
    content = saved([("n", "Klingon", "Elvish"), *((1, *pair) for pair in PAIRS)])
    assert read(tmp_path, content, source_column="klingon", target_column="elvish") == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("one column\nof text\n", "a source and its target"),
        (PLAIN + "a\tstray\ttab\n", "line 5: 3 cells"),
        (
            "".join(f"s{n}\t{line}\n" for n, line in enumerate(PLAIN.splitlines())),
            "line 1: no header",
        ),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, content, message):
    with pytest.raises(SeqloomError, match=message):
        read(tmp_path, content)


def test_a_zip_gives_its_one_table(tmp_path):
    path = tmp_path / "pairs.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("d/_about.txt", "d/README.txt", "d/names/Czech.txt", "d/pairs.txt"):
            archive.writestr(name, PLAIN)
    assert read_pairs(path, PairOptions())["file"].tolist() == ["d/pairs.txt"] * 4
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("d/more.tsv", PLAIN)
    with pytest.raises(SeqloomError, match=r"It has: d/more\.tsv, .*d/pairs"):
        read_pairs(path, PairOptions())
