import io
import json
import zipfile
from contextlib import suppress

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import mirrored, parameters

from seqloom.errors import SeqloomError
from seqloom.storage.labelled import ReadOptions, read_labelled, read_texts
from seqloom.storage.pairs import PairOptions, read_pairs
from seqloom.storage.running_text import read_documents
from seqloom.storage.tagged import read_tagged
from seqloom.storage.word_pairs import read_scored_pairs
from seqloom.text.corpus import assign_parts, clean_rows, require_learnable
from seqloom.text.segmenting.user_dictionary import read_dictionary
from seqloom.text.split import bucket

ROWS = [["NA", "1"], ['他说"好"，\n真的', "0"], ["42", "1"], ["no label", ""]]
TABLE = pd.DataFrame({"ID": range(4), "Review": [r[0] for r in ROWS], "Label": [1, 0, 1, None]})
PAIRS = [["Hello, you.", "Salut, toi."], ['"Why?"', "« Pourquoi ? »"]]
REVIEWS = parameters(task="reviews")


def read(path, **options):
    rows = read_texts(path, ReadOptions(**options))
    return rows.loc[rows["text"] != "", ["text", "label"]].values.tolist()


def pairs(path, **options):
    return read_pairs(path, PairOptions(**options))[["text", "target"]].values.tolist()


def save(table, path):
    {
        ".xlsx": lambda: table.to_excel(path, index=False),
        ".parquet": lambda: table.set_axis(table.index[::-1] * 3 + 1).to_parquet(path),
        ".jsonl": lambda: table.to_json(path, orient="records", lines=True),
        ".json": lambda: table.to_json(path, orient="records", indent=2),
        ".csv": lambda: table.to_csv(path, index=False, float_format="%d"),
    }[path.suffix]()
    return path


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl", ".json"])
def test_every_format_gives_the_same_rows(tmp_path, suffix):
    path = save(TABLE, tmp_path / f"a{suffix}")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, f"export/{path.name}")
    assert read(path) == read(tmp_path) == read(tmp_path / "a.zip") == ROWS
    for columns in (["source", "target"], ["en", "fr"]):
        assert pairs(save(pd.DataFrame(PAIRS, columns=columns), path)) == PAIRS


def test_a_workbook_with_a_title_and_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the export"])
    sheet = book.create_sheet("March")
    for row in (
        ["Reviews"],
        [],
        [None, "TEXT", "label"],
        [None, 42, 1.0],
        [],
        [None, "好", 0, "!"],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    rows = read_texts(tmp_path / "a.xlsx", ReadOptions())
    assert rows[["text", "label", "line"]].values.tolist() == [
        ["42", "1", 4],
        ["", "", 5],
        ["好", "0", 6],
    ]
    book.copy_worksheet(sheet).title = "April"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(SeqloomError, match="'March' and 'April' both"):
        read(tmp_path / "a.xlsx")


def test_json_lines_as_tools_write_them(tmp_path):
    lines = [
        '{"label": ["好"], "text": "a"}',
        "",
        '{"text": "b", "meta": {"text": 1}, "label": "差"}',
    ]
    (tmp_path / "a.jsonl").write_text("\r\n".join(lines), "utf-16")
    assert read(tmp_path / "a.jsonl") == [["a", "好"], ["b", "差"]]
    nested = [{"translation": {"en": source, "fr": target}} for source, target in PAIRS]
    (tmp_path / "b.jsonl").write_text("\n".join(map(json.dumps, nested)))
    pd.DataFrame(nested).to_parquet(tmp_path / "b.parquet")
    assert pairs(tmp_path / "b.jsonl") == pairs(tmp_path / "b.parquet") == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "b",}', "line 2: not JSON"),
        ("a.jsonl", '{"text": "a"}\n"b"', "line 2: not an object"),
        ("a.json", "[" * 5000, "not JSON"),
        ("a.xlsx", "text,label", "Cannot read"),
        ("a.parquet", "text,label", "as Parquet"),
        ("a.csv", "text,label,origin,pivot\na,b,c,en", "reviews.augmented"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    with pytest.raises(SeqloomError, match=message) as error:
        read(write(tmp_path, {name: content}) / name)
    assert name in str(error.value)


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize("label_first", [True, False])
def test_stray_quotes_swallow_no_row(tmp_path, separator, label_first):
    texts = [
        "plain",
        "also plain",
        '"opens',
        "between",
        'a 5" screen"',
        '"Great" room',
        '"never closes',
        "last",
    ]
    rows = [[text, str(n % 2)] for n, text in enumerate(texts)]
    cells = [["text", "label"], ['"two\nlines"', "1"], *rows]
    lines = [separator.join(row[::-1] if label_first else row) for row in cells]
    assert read(write(tmp_path, {"a.csv": "\n".join(lines)})) == [["two\nlines", "1"], *rows]


def test_stray_quotes_in_a_wide_table_and_among_pairs(tmp_path):
    wide = 'id,text,label,date\n1,ok,0,a\n2,"great,1,b\n3,so,0,c\n4,50",0,d\n5,fine,1,e'
    assert [row[0] for row in read(write(tmp_path, {"a.csv": wide}))] == [
        "ok",
        '"great',
        "so",
        '50"',
        "fine",
    ]
    write(tmp_path, {"a.csv": 'a,b\nc,d\ng,h\n"Go on,Vas-y\nyes,oui\nstop",arrête\ne,f'})
    assert len(pairs(tmp_path / "a.csv")) == 7


def test_a_numbered_list_in_a_well_quoted_file_is_one_text(tmp_path):
    rows = [["dull, small", "1"], ["fine", "2"], ["nice", "5"], ["Good:\n1, clean\n2, quiet", "5"]]
    pd.DataFrame(rows, columns=["text", "label"])[["label", "text"]].to_csv(
        tmp_path / "a.csv", index=False
    )
    assert read(tmp_path / "a.csv") == rows


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": "text,stars\na,1", "b.csv": "text,label\nb,1"}, r"a\.csv has no header"),
        ({"a.csv": "name,body,label\nAnn,fine,1"}, "`text_column`"),
        ({"a.csv": "text,label\na,1", "stop.txt": "a", "words.txt": "b"}, "either tables"),
        ({"all.csv": "text,label\na,1", "test.csv": "text,label\nb,1"}, "would be trained on"),
        ({"train.csv": "text,label\na,1", "test.csv": "id,text\n1,b"}, r"test\.csv has no labels"),
        ({"a.jsonl": '{"text": "a", "label": ["x", "y"]}'}, "line 1: .* several values"),
    ],
    ids=range(6),
)
def test_what_is_ambiguous_is_refused(tmp_path, files, message):
    with pytest.raises(SeqloomError, match=message):
        split(write(tmp_path, files))


def test_a_spreadsheets_error_is_no_label(tmp_path):
    _, _, dropped = split(write(tmp_path, {"a.csv": table(range(9)) + "text 9,#N/A"}))
    assert dropped["reason"].tolist() == ["no label"]


def test_labels_that_sound_like_parts(tmp_path):
    files = {"book_train.txt": "a", "covid_test.txt": "b", "hotel.txt": "c", "old_test/x.txt": "d"}
    assert [label for _, label in read(write(tmp_path, files))] == [
        "book_train",
        "covid_test",
        "hotel",
    ]


@pytest.mark.parametrize("other", ["meta.json", "NOTICE", "CITATION.cff", "open-source-pairs.log"])
def test_pairs_among_other_files(tmp_path, other):
    write(tmp_path, {"open-source-pairs.tsv": "\t".join(PAIRS[0]), other: "a"})
    assert pairs(tmp_path) == PAIRS[:1]


def test_records_with_a_third_key_need_their_columns_named(tmp_path):
    path = write(tmp_path, {"a.jsonl": '{"domain": "news", "english": "hi", "french": "salut"}'})
    with pytest.raises(SeqloomError, match="source_column"):
        pairs(path)
    assert pairs(path, source_column="english", target_column="french") == [["hi", "salut"]]


def test_a_test_name_that_training_has_with_accents_is_left_out(tmp_path):
    write(
        tmp_path,
        {
            "train.csv": "name,label\nMüller,a\nO'Neill,b",
            "test.csv": "name,label\nMULLER,a\nONeill,b\nLi,b",
        },
    )
    _, dropped = clean_rows(read_labelled(tmp_path, ReadOptions()), parameters().normalise)
    assert dropped["text"].tolist() == ["MULLER", "ONeill"]


def test_the_course_files():
    train, dev = mirrored("hotel_course_train.tsv"), mirrored("hotel_course_dev.tsv")
    raw = read_texts(train, ReadOptions(test=str(dev)))
    assert raw["given_part"].value_counts().to_dict() == {"train": 3000, "test": 1000}
    assert set(raw["label"]) == {"0", "1"}
    rows, dropped = clean_rows(raw, REVIEWS.normalise)
    assert 354 <= (dropped["reason"] == "also in the train file").sum() < 360
    parts = assign_parts(rows, REVIEWS.split).groupby("normalised")["part"].nunique()
    assert parts.max() == 1 and len(rows) + len(dropped) == 4000


def test_a_table_for_each_label(tmp_path):
    write(tmp_path, {"good.csv": "review\nfine\n", "bad.csv": "id,review\n1,poor\n"})
    assert read(tmp_path) == [["poor", "bad"], ["fine", "good"]]


def table(numbers, labels="ab"):
    return "text,label\n" + "".join(f"text {n},{labels[n % 2]}\n" for n in numbers)


def split(path, **options):
    rows, dropped = clean_rows(read_texts(path, ReadOptions(**options)), REVIEWS.normalise)
    rows = assign_parts(rows, REVIEWS.split)
    numbers = rows["text"].str.split().str[1].astype(int)
    return rows, {part: set(group) for part, group in numbers.groupby(rows["part"])}, dropped


def test_a_users_own_split(tmp_path):
    train, dev, test = range(100), range(95, 120), range(118, 140)
    write(tmp_path, {"my_train.csv": table(train), "dev.csv": table(dev), "TEST.csv": table(test)})
    _, parts, dropped = split(tmp_path)
    assert parts == {"train": {*train}, "validation": {*range(100, 118)}, "test": {*test}}
    counts = {"also in the train file": 5, "also in the test file": 2}
    assert dropped["reason"].value_counts().to_dict() == counts

    for given_part, other, buckets in (
        ("test", "validation", (10, 20)),
        ("validation", "test", (0, 10)),
    ):
        _, parts, _ = split(tmp_path / "my_train.csv", **{given_part: tmp_path / "TEST.csv"})
        carved = {n for n in train if bucket(f"text {n}") in range(*buckets)}
        assert parts == {given_part: {*test}, other: carved, "train": {*train} - carved}


def test_folders_of_label_files_for_each_part(tmp_path):
    files = {
        f"{part}/{label}.txt": f"{part} {label}"
        for part in ("train", "dev")
        for label in ("test", "bus")
    }
    rows = read_labelled(write(tmp_path, files), ReadOptions())
    assert rows[["text", "label", "given_part"]].values.tolist()[1:3] == [
        ["train test", "test", "train"],
        ["dev bus", "bus", "test"],
    ]


@pytest.mark.parametrize(
    ("test", "message"),
    [(table(range(50)), " 0 test"), (table(range(100, 150), "01"), r"labels \['0', '1'\]")],
    ids=["all in training", "other labels"],
)
def test_a_test_file_that_would_give_a_meaningless_score(tmp_path, test, message):
    rows, _, _ = split(write(tmp_path, {"train.csv": table(range(100)), "test.csv": test}))
    with pytest.raises(SeqloomError, match=message):
        require_learnable(rows)


def test_aligned_files(tmp_path):
    english, french = ("\n".join(side) + "\n" for side in zip(*PAIRS, strict=True))
    both = write(tmp_path / "a", {"news.en-fr.en": english, "news.en-fr.fr": french + "\n"})
    assert pairs(both / "news.en-fr.en") == pairs(both, source_column="en") == PAIRS
    assert pairs(both / "news.en-fr.fr") == [pair[::-1] for pair in PAIRS]
    with pytest.raises(SeqloomError, match="set source_column"):
        pairs(both)
    sides = {
        f"{part}.{side}.txt": text
        for part in ("train", "test")
        for side, text in (("src", english), ("tgt", french))
    }
    assert pairs(write(tmp_path / "b", sides)) == PAIRS * 2
    with pytest.raises(SeqloomError, match=r"has 2 lines and .*\.fr has 3"):
        pairs(write(both, {"news.en-fr.fr": "Titre\n" + french}), source_column="en")


@pytest.mark.parametrize(
    "content",
    [
        "# a note\ncup\tmug\t8.5\ncar\tsky\t1\n",
        "cup mug 8.5\ncar  sky 1",
        "Scores\n\nid;a;b;kind;score;spread\n1;cup;mug;N;8,5;2\n2;car;sky;N;1;3\n",
        "score,a,b\n8.5,cup,mug\n1,car,sky\n",
    ],
)
def test_scored_word_pairs(tmp_path, content):
    path = write(tmp_path, {"a": content}) / "a"
    assert read_scored_pairs(path) == [("cup", "mug", 8.5), ("car", "sky", 1)]


def example(suffix):
    """A good file of each kind, to be mangled."""
    content = io.BytesIO()
    if suffix == ".xlsx":
        TABLE.to_excel(content, index=False)
    elif suffix == ".parquet":
        TABLE.to_parquet(content)
    elif suffix == ".zip":
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.csv", TABLE.to_csv())
    elif suffix == ".jsonl":
        TABLE.to_json(content, orient="records", lines=True)
    else:
        return {
            ".csv": TABLE.to_csv(),
            ".txt": "北 B-LOC\n京 I-LOC\n\n好 O\n",
            ".tsv": "cup\t3\t8.5\n星河 3 nz\n",
            ".xml": "<mediawiki><page><text>a [[b|c]] {{d}} &lt;ref&gt;</text></page></mediawiki>",
        }[suffix].encode()
    return content.getvalue()


READERS = [
    lambda path: read_texts(path, ReadOptions()),
    lambda path: read_pairs(path, PairOptions()),
    lambda path: list(read_documents(path, None, None)),
    lambda path: read_dictionary(path, None),
    read_tagged,
    read_scored_pairs,
]
BYTES = st.binary(max_size=3) | st.sampled_from([c.encode() for c in '"\n\r\t,;{}[]<>&\0 '])


@pytest.mark.parametrize(
    "suffix", [".csv", ".tsv", ".txt", ".jsonl", ".xlsx", ".parquet", ".zip", ".xml"]
)
def test_a_mangled_file_is_read_or_refused(tmp_path, suffix):
    whole, outcomes = example(suffix), set()

    @settings(max_examples=40)
    @given(st.lists(st.tuples(st.integers(0, len(whole)), st.integers(0, 3), BYTES), max_size=4))
    def mangle(edits):
        content = bytearray(whole)
        for start, length, new in edits:
            content[start : start + length] = new
        (tmp_path / f"a{suffix}").write_bytes(content)
        for reader in READERS:
            with suppress(SeqloomError):  # any other exception fails the test
                outcomes.add(len(reader(tmp_path / f"a{suffix}")) > 0)

    mangle()
    assert True in outcomes
