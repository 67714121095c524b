import bz2
import gzip
import io
import lzma
import os
import random
import tarfile
import time
import unicodedata
import zipfile
from collections import Counter
from html import escape

import jieba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE_TEXT, mirrored, parameters, prepare_corpus

from seqloom.errors import SeqloomError
from seqloom.storage import running_text, spool
from seqloom.text import wiki
from seqloom.text.words import WordSplitter
from seqloom.vectors.cleaning import clean
from seqloom.vectors.spans import Spans
from seqloom.vectors.vocabulary import Vocabulary

TEXT = "Él dijo: «¡Qué frío!» — y el niño salió.\nMañana, después del café, volverá aquí.\n" * 20
WORDS = "Él dijo Qué frío y el niño salió\nMañana después del café volverá aquí\n" * 20
CHINESE = ["房间很干净", "服务员的态度非常好", "我们下次还会再来这家酒店"]


def cleaned(path, encoding=None, max_bytes=None, **text):
    settings, written = parameters(task="embeddings", text=text).text, io.BytesIO()
    facts = clean(
        running_text.read_documents(path, encoding, max_bytes), settings, written.write, 2
    )
    return written.getvalue().decode(), facts["text"]


def saved(folder, content, name="corpus.txt"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def page(text, head="<ns>0</ns>"):
    return f'<page><title>T</title>{head}<revision><text bytes="9">{escape(text)}</text></page>\n'


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.md", "not this")
        archive.writestr("__MACOSX/._corpus", b"\0\5\26\7")
        archive.writestr("corpus", content)
    return packed.getvalue()


def tarred(content):
    packed, entry = io.BytesIO(), tarfile.TarInfo("./texts/a.txt")
    entry.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def test_enwik9_gives_the_words_of_fil9_with_an_article_a_line(tmp_path):
    xml = gzip.decompress(mirrored("enwik9_head.xml.gz").read_bytes())
    fil9 = gzip.decompress(mirrored("enwik9_head.fil9.txt.gz").read_bytes()).decode().split()
    text, how = cleaned(saved(tmp_path, zipped(xml), "enwik9.zip"))
    assert (text.split(), how["words"]) == (fil9, "fil9")
    articles = [p for p in xml.split(b"<text ")[1:] if b"#redirect" not in p.split(b"<")[0].lower()]
    assert text.count("\n") == len(articles)
    assert text.startswith("anarchism originated")

    cut = xml.index(b"Whilst the term")
    start = cleaned(mirrored("enwik9_head.xml.gz"), max_bytes=cut)[0].split()
    assert (start, start[-1]) == (fil9[: len(start)], "revolution")


def test_fil9s_rules(tmp_path):
    markup = (
        "{{Box}}In 19[[Ox|oxen]] ran<ref>Book</ref> [http://a.b Café] [[Category:Cow|z]] "
        "[[Image:a.jpg|thumb|90px|A ''calf'']] [[de:Ochse]] x&nbsp;y"
    )
    dump = f"<mediawiki>{page(markup)}{page('#Redirect [[A]]')}<page><text >cut sh"
    expected = "in one nine oxen ran caf cow a calf x y\ncut sh\n"
    assert cleaned(saved(tmp_path, dump), words="fil9")[0] == expected


def test_another_dump_keeps_its_script_and_loses_its_markup(tmp_path):
    markup = (
        "{{Box|a={{lang|b}}}}'''Köln''' lies<ref name=a/> on the [[Rhein (river)|Rhine]]; AT&T "
        "says<ref>{{cite}} Book</ref> [[bridge]]s<!-- no --> [https://a.b/c here].\n"
        "{| class=x\n| {{cell}} 1\n|}\n* [[Datei:Dom.jpg|mini|The [[Dom|cathedral]]]] "
        "[[File:B.png|left|90px]] <math>x^{2}</math> [[Category:Москва| ]] [[fr:Cologne]]"
    )
    others = page("talk", "<ns>1</ns>") + page("#WEITERLEITUNG", "<redirect title='A' />")
    dump = f'<?xml version="1.0"?>\n<mediawiki>{others}<page><text /></page>{page(markup)}'
    words = cleaned(saved(tmp_path, bz2.compress(dump.encode()), "wiki.xml.bz2"))[0].split()
    assert " ".join(words) == "Köln lies on the Rhine AT&T says bridges here The cathedral Москва"


@pytest.mark.parametrize("clean_xml", [wiki.articles, wiki.fil9_articles])
def test_unclosed_markup_takes_linear_time(clean_xml):
    started = time.process_time()
    for opening in ("[[", "{{", "<ref>", "<!--", "&", "[[a:", "[http://", "\nFile:"):
        assert "end" in clean_xml(page(opening * 100_000 + " end"))
    assert "end" in clean_xml(page("<ref><math></math>" * 100_000 + " end"))
    assert time.process_time() - started < 30  # quadratic time would be hours


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", TEXT.replace("\n", "\r").encode("cp1252")),
        ("a.txt", TEXT.encode("utf-16")),
        ("a.txt", unicodedata.normalize("NFD", TEXT).replace("ij", "i\u00adj").rstrip().encode()),
        ("A.GZ", gzip.compress(TEXT.encode(), mtime=0)),
        ("a", lzma.compress(TEXT.encode())),
        ("a.bz2", bz2.compress(TEXT.encode())),
        ("a.ZIP", zipped(TEXT)),
        ("a.any", tarred(TEXT.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_as_people_save_it_gives_the_same_words(tmp_path, name, content):
    assert cleaned(saved(tmp_path, content, name))[0] == WORDS


def test_a_folder_is_read_in_order_up_to_max_bytes(tmp_path):
    for name, content in (("b", "ç dé é"), ("a.gz", gzip.compress(b"a b")), (".hidden", "x y")):
        saved(tmp_path, content, name)
    assert cleaned(tmp_path)[0] == "a b\nç dé é\n"
    assert cleaned(tmp_path, max_bytes=11)[0] == "a b\nç dé\n"  # in the middle of é


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gz", gzip.compress(TEXT.encode())[:-9], r"Cannot read .*a\.gz"),
        ("a.zip", b"text", r"Cannot read .*a\.zip"),
        ("a.txt", b"some text " * 30_000 + b"\0" * 9, "a.txt is not plain text"),
        ("a.JSONL.gz", gzip.compress(b"{}"), "not plain text"),
        ("a.pdf", b"%PDF", "not plain text"),
        ("a.txt", TEXT.encode() * 400 + b"caf\xe9 au lait", "line 16001: this is not utf-8"),
        ("a.txt", "これはにほんごのながいぶんしょうです。\n".encode() * 9, "no spaces between"),
        ("a.txt", b"one\nword\n" * 9, "No line of the corpus has two words"),
        ("a.txt", b"too few words", "has 3 words, 3 of them distinct"),
        ("a.txt", b"", "has 0 words"),
    ],
    ids=range(10),
)
def test_a_bad_corpus_gets_one_clear_error(tmp_path, name, content, message):
    with pytest.raises(SeqloomError, match=message):
        prepare_corpus(saved(tmp_path, content, name), tmp_path, parameters(task="embeddings"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Don’t e-mail 'me', C++ or C#: 3.14... (new_york)",
            "Don't e-mail me C++ or C# 3.14 new_york",
        ),
        ("Привет,мир! नमस्ते दुनिया। مرحبا، بك", "Привет мир नमस्ते दुनिया مرحبا بك"),
        ("\u202bצה״ל\u202c الكتـــاب", "צה״ל الكتاب"),
        ("good👍🏽 $5\tcat—dog\u00a0a\0b", "good 👍🏽 $ 5 cat dog a b"),
    ],
)
def test_words_are_cut_at_spaces_and_punctuation(text, words):
    assert WordSplitter("unicode", False, "none").split(text).decode().strip() == words


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cf"]) | st.just("\n")))
def test_whitespace_mode_is_pythons_split(text):
    lines = WordSplitter("whitespace", True, "none").split(text).decode().split("\n")
    expected = unicodedata.normalize("NFC", text).lower().split("\n")
    assert [line.rstrip(" ") for line in lines] == [" ".join(line.split()) for line in expected]


def test_only_unspaced_chinese_is_segmented(tmp_path):
    tokenizer = jieba.Tokenizer()
    tokenizer.tmp_dir = tmp_path
    expected = " ".join(word for clause in CHINESE for word in tokenizer.cut(clause)) + " café\n"
    text, how = cleaned(saved(tmp_path, ("，".join(CHINESE) + "café。\n").encode("gb18030") * 9))
    assert (text, how["segmenter"]) == (expected * 9, "jieba")
    for spaced in (
        "房间很 干净 我们 下 次 来\n",
        "これ は 日本語 です\n",
        "word " * 99 + CHINESE[0] + "\n",
    ):
        text, how = cleaned(saved(tmp_path, spaced))
        assert (text, how["segmenter"]) == (spaced, "none")


@pytest.mark.parametrize("one_line", [False, True])
def test_every_word_reaches_the_trainer_once_an_epoch(tmp_path, monkeypatch, one_line):
    monkeypatch.setattr(running_text, "_BLOCK", 1000)
    monkeypatch.setattr(spool, "_BLOCK", 777)
    words = [word.strip(".,") for word in SAMPLE_TEXT.read_text("utf-8").split()]
    rng = random.Random(0)
    text = "".join(word + (" " if one_line else rng.choice("   \n")) for word in words)
    settings = parameters(task="embeddings", vocabulary={"min_count": 9})
    ids, stored = prepare_corpus(saved(tmp_path, text + "x" * 101, "in.txt"), tmp_path, settings)
    vocabulary = Vocabulary.from_arrays(stored.arrays)
    expected = [(word, count) for word, count in Counter(words).most_common() if count >= 9]
    assert list(zip(vocabulary.words, vocabulary.counts, strict=True)) == expected

    spans = Spans(ids, vocabulary)
    starts = np.concatenate(spans.batches(np.random.default_rng(0)))
    read = [vocabulary.words[index] for index in spans.read(np.sort(starts)) if index >= 0]
    assert read == [word for word in words if word in dict(expected)]


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("[[File:x.jpg|thumb|The caption|200px|alt=no]] [[Left-wing|left]]", "The caption left"),
        ("{{Box|name=-{zh-hans:甲}-|b={c}}}a -{zh-hans:乙;zh-hant:丙}- {{{1}}}", "a 乙"),
        ("[[Category:Poets|Poe, Edgar]]", "Poets"),
        ("<gallery>\nFile:a.jpg\nFile:b.jpg\nFile:c.png|Sea\n</gallery>", "Sea"),
    ],
)
def test_only_what_a_reader_sees_is_kept(markup, words):
    assert " ".join(wiki.articles(page(markup)).split()) == words


def test_segmenting_leaves_other_words_whole():
    split = WordSplitter("unicode", False, "jieba").split(
        "价格3.5元，e-mail房间AT&T公司 玛丽·居里 T恤"
    )
    assert split.decode().strip() == "价格 3.5 元 e-mail 房间 AT&T 公司 玛丽 居里 T恤"


def test_each_part_of_a_mixed_corpus_is_cut_in_its_own_way(tmp_path, monkeypatch):
    monkeypatch.setattr(running_text, "_BLOCK", 1000)
    english, japanese = "hello world\n" * 2000, "これはにほんごのながいぶんしょうです\n" * 99
    text, how = cleaned(saved(tmp_path, english + japanese + english + "房间很干净。" * 999))
    counts = Counter(text.split())
    assert (counts["hello"], counts["干净"], how["segmenter"]) == (4000, 999, "jieba")


def test_enwik9s_filter_never_reaches_another_file(tmp_path):
    saved(tmp_path, mirrored("enwik9_head.xml.gz").read_bytes(), "a")
    saved(tmp_path, "Привет мир", "b")
    with pytest.raises(SeqloomError, match="both enwik9 and other text"):
        cleaned(tmp_path)


def test_a_little_chinese_in_much_english_is_segmented(tmp_path):
    text, _ = cleaned(saved(tmp_path, "it’s a line\n" * 70_000 + "房间很干净。\n" * 400))
    assert text.count("房间 很 干净\n") == 400


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_linked_folder_is_read_once(tmp_path):
    for name in ("source", "other"):
        (tmp_path / name).mkdir()
        saved(tmp_path / name, name)
    (tmp_path / "source/link").symlink_to(tmp_path / "other")
    (tmp_path / "other/back").symlink_to(tmp_path / "source")
    assert cleaned(tmp_path / "source")[0] == "source\nother\n"
