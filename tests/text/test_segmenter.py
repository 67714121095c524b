import csv
import json
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, SAMPLE_REVIEWS, command, mirrored

from seqloom import Segmenter, SeqloomError
from seqloom.text.segmenting.tags import TAGS
from seqloom.text.traditional import simplified

with warnings.catch_warnings(action="ignore"):
    import jieba
    import jieba.posseg

PIECES = [*"好的了不错酒店房间人民大学生龘鱻臺灣體T恤AaBc019.%-+#&_ \r\n\t\u3000，。😀é\0\ud800"]
PIECES += ["c++", "AT&T", "A股", "BB机", "\r\n", "卡拉OK", "3.5%", "中华人民共和国", "好好好"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@pytest.fixture(scope="module")
def plain():
    return Segmenter()


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    return new_peer(tmp_path_factory.mktemp("jieba"))


def new_peer(folder):
    tokenizer = jieba.Tokenizer()
    tokenizer.tmp_dir = folder
    return jieba.posseg.POSTokenizer(tokenizer)


def assert_equal_to_jieba(ours, peer, texts):
    cutter = peer.tokenizer
    modes = {"precise": cutter.lcut, "search": cutter.lcut_for_search}
    modes["full"] = lambda text: cutter.lcut(text, cut_all=True)
    for mode, cut in modes.items():
        assert ours.words(texts, mode) == [cut(text) for text in texts]
    tagged = [[(t["text"], t["tag"]) for t in r["tokens"]] for r in ours.segment(texts, pos=True)]
    assert tagged == [[tuple(pair) for pair in peer.lcut(text)] for text in texts]


@settings(max_examples=300)
@given(texts=st.lists(TEXTS, max_size=4))
def test_tokens_equal_jiebas_and_offsets_hold(plain, peer, texts):
    assert_equal_to_jieba(plain, peer, texts)
    for mode in ("precise", "full", "search"):
        for pos in (False, True):
            for text, result in zip(texts, plain.segment(texts, mode, pos), strict=True):
                assert all(text[t["start"] : t["end"]] == t["text"] for t in result["tokens"])


def test_real_reviews_equal_jiebas(plain, peer):
    with mirrored("ChnSentiCorp_htl_all.csv").open(encoding="utf-8") as file:
        assert_equal_to_jieba(plain, peer, [row["review"] for row in csv.DictReader(file)][::10])


def test_a_dictionary_acts_as_in_jieba(tmp_path):
    lines = ["八一双鹿 3 nz", "前台态度", "很干净 a", "酒店 2", "地铁站很近 90000 x", "wifi信号"]
    peer = new_peer(tmp_path)
    peer.tokenizer.load_userdict(lines)
    texts = [*SAMPLE_REVIEWS.read_text("utf-8").splitlines()[:100], "八一双鹿的wifi信号好"]
    assert_equal_to_jieba(Segmenter(lines), peer, texts)


def test_the_tags_of_overlapping_tokens(plain):
    tokens = plain.segment("中国科学院的杭研", "search", pos=True)["tokens"]
    found = {token["text"]: token["tag"] for token in tokens}
    assert (found["中国"], found["科学院"], found["中国科学院"], found["的"]) == (
        "ns",
        "n",
        "nt",
        "uj",
    )


@pytest.mark.parametrize(
    "word", ["玛丽·居里", "New York", "Wi-Fi", "吃一堑，长一智", "𠮷野家", "ｉＰａｄ"]
)
@pytest.mark.parametrize("mode", ["precise", "full", "search"])
def test_an_entry_with_other_characters_stays_whole(word, mode):
    text = f"我喜欢{word}的故事"
    tokens = Segmenter([f"{word} 5 nz"]).segment(text, mode, pos=True)["tokens"]
    assert {"text": word, "start": 3, "end": 3 + len(word), "tag": "nz"} in tokens


def test_an_entry_cuts_no_latin_word():
    assert "New York" not in Segmenter(["New York 5"]).words("New Yorker")


def test_dictionaries_stay_apart(plain):
    text = "他来到了网易杭研大厦的星河书屋"
    usual = plain.words(text)
    own = [Segmenter(["星河书屋"]), Segmenter(["杭研 0", "大厦 0"]), plain]
    with ThreadPoolExecutor(3) as pool:
        added, removed, after = pool.map(lambda each: each.words(text), own)
    assert "星河书屋" in added and "杭研" in added
    assert not {"星河书屋", "杭研", "大厦"} & set(removed)
    assert after == usual == Segmenter().words(text) and "杭研" in usual


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("separator", [" ", "\t", ",", "\u3000", "  ", "，"])
def test_a_dictionary_as_people_save_it(tmp_path, encoding, separator):
    rows = [["星河书屋", "800", "NZ"], [], ["云朵咖啡馆", "nt"], ["蓝莓山药泥"]]
    path = tmp_path / "words.txt"
    path.write_bytes("\r\n".join(map(separator.join, rows)).encode(encoding))
    tokens = Segmenter(path).segment("星河书屋和云朵咖啡馆的蓝莓山药泥", pos=True)["tokens"]
    expected = [("星河书屋", "nz"), ("云朵咖啡馆", "nt"), ("蓝莓山药泥", "x")]
    assert [(token["text"], token["tag"]) for token in tokens[::2]] == expected


@pytest.mark.parametrize(
    "line",
    [
        *(
            "星河书屋 nz 800",
            "iPhone nz 800",
            "星河书屋 brand 800",
            "星河书屋 -5",
            "星河书屋 1.5 n",
        ),
        *("星河书屋 nz\t800", "星河书屋 800,nz", "星河书屋 1,000", "卡拉OK NZ 800"),
        *("华为 Mate60", "iPhone 15 Pro", "a " * 501 + "1"),
        *("星河 书屋", "星河书屋 8 n n", "machine learning", "word,freq,tag", "好" * 201),
    ],
)
def test_a_malformed_entry_names_its_line(line):
    with pytest.raises(SeqloomError, match="userdict, line 3: "):
        Segmenter(["云计算 5", "", line])


@pytest.mark.parametrize(
    "line", ["星河书屋/nz", "星河书屋\u200b nz", "星河书屋,800.0,nz", "星河书屋，800 nz"]
)
def test_other_ways_to_write_an_entry(line):
    assert Segmenter([line]).spaced("爱星河书屋", pos=True) == ["爱/v 星河书屋/nz"]


def test_traditional_characters(plain):
    text, simple = (
        "這家飯店的服務員態度很親切，房間也很乾淨",
        "这家饭店的服务员态度很亲切，房间也很干净",
    )
    words = Segmenter(traditional=True).words(text)
    assert "".join(words) == text and "服務員" in words
    assert [*map(len, words)] == [*map(len, plain.words(simple))]


def test_simplified_text_is_left_as_it_is():
    text = "什么著名的乾隆，怎么着？" + SAMPLE_REVIEWS.read_text("utf-8")
    assert simplified(text) == text


def test_an_endless_run(plain):
    text = "龘好酒店" * 100_000
    assert "".join(plain.words(text)) == text


def test_the_docs_explain_every_tag():
    page = (ROOT / "docs/segment.md").read_text("utf-8")
    assert [tag for tag in TAGS if f"`{tag}`" not in page] == []


def test_the_command(tmp_path):
    (tmp_path / "words.txt").write_bytes("星河书屋 nz\r\n".encode("gbk"))
    typed = "我爱星河书屋\r\n\r\n你 好".encode("gbk")
    run = ["seqloom", "segment", "--userdict=words.txt"]
    result = command(tmp_path, *run, "--pos", stdin=typed, PYTHONPROFILEIMPORTTIME="1")
    assert result.stdout == "我/r 爱/v 星河书屋/nz\n\n你/r 好/a\n"
    assert "torch" not in result.stderr and "pandas" not in result.stderr
    tokens = [{"text": "😀", "start": 0, "end": 1}, {"text": "你好", "start": 1, "end": 3}]
    answer = json.loads(command(tmp_path, *run, "--json", "😀你好").stdout)
    assert answer == {"text": "😀你好", "tokens": tokens}
