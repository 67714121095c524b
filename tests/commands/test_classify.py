import csv
import io
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import command, sample_names

from seqloom.commands.main import main


@pytest.fixture
def classify(sample_run, monkeypatch):
    monkeypatch.chdir(sample_run.folder / "conf")  # models are found from a subfolder too

    def invoke(*arguments, stdin=None):
        arguments = ["classify", "--env=sample", *map(str, arguments)]
        return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)

    return invoke


def test_every_line_is_answered_in_order(classify, classifier):
    texts = [name for name, _ in sample_names()] * 10 + ["", "42", "a\u2028b", "\x1b[31mKim", " "]
    output = classify("--json", "--top=2", stdin="\n".join(texts).encode()).stdout
    results = [json.loads(line) for line in output.splitlines()]
    assert [result["text"] for result in results] == texts
    for result, expected in zip(results, classifier.classify(texts, top=2), strict=True):
        assert result.get("reason") == expected.get("reason")
        assert result["labels"] == [pytest.approx(e, abs=1e-4) for e in expected["labels"]]


def test_plain_output_is_one_line_for_each_text(classify):
    first, second = classify("Naka\x1b\nshima", "42").stdout.splitlines()
    assert first.startswith("Naka  shima\tJapanese ")
    assert first.count("\t") == 3
    assert second == "42\tno answer: no letters"


def test_a_table_keeps_its_rows_and_columns(classify, tmp_path):
    path = tmp_path / "in.csv"
    content = 'Title\r\nid;Who;reason\r\n007;Schäffler;"a;\nb"\r\n\r\n-1;NA; x\r\n3;=1+1;\r\n'
    path.write_bytes(content.encode("utf-16"))
    output = classify("--csv", path, "--column=who", "--top=1").stdout
    header, *rows = csv.reader(io.StringIO(output))
    assert header[:3] == ["id", "Who", "reason"]
    assert header[3:] == ["seqloom_label_1", "seqloom_probability_1", "seqloom_reason"]
    assert [row[:3] for row in rows] == [
        ["007", "Schäffler", "a;\nb"],
        ["", "", ""],
        ["-1", "NA", " x"],
        ["3", "'=1+1", ""],
    ]
    assert rows[0][3] == "German"
    assert [row[5] for row in rows] == ["", "empty", "", "no letters"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--env=local", "Kim"], "no model named 'names'"),  # the sample never stands in
        (["--env=smaple", "Kim"], "no environment"),
        (["--csv=missing.csv"], "Cannot read missing.csv"),
        (["--csv=-", "--priors=Klingon=1"], "no label 'Klingon'"),
        (["--encoding=rot13"], "not the name of an encoding"),
        (["M\udcfcller"], "Argument 1"),
    ],
)
def test_errors_are_one_message(classify, arguments, message):
    result = classify(*arguments, stdin=b"name\nKim\n")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_line_is_answered_before_the_next_is_sent(sample_run):
    arguments = [sys.executable, "-m", "seqloom", "classify", "--model", sample_run.models]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for name in ("Kim", "Müller"):
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode().startswith(f"{name}\t")


@pytest.mark.parametrize(
    "words", [["seqloom"], ["seqloom", "classify"], ["seqloom", "run"], ["kedro", "run"]]
)
def test_help_imports_nothing_heavy(sample_run, words):
    result = command(sample_run.folder, *words, "--help", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "pandas", "seaborn"}
