"""The readable text of a MediaWiki dump's articles.

The rules run in Arrow's RE2, which takes linear time on any markup and releases Python's lock.
"""

import hashlib
import html
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from seqloom.errors import SeqloomError

MAX_PAGE_LENGTH = 1 << 27
_ENWIK9_START = 4096, "652ed0541c8b9e2d8194c2a1cd20a3ea516efaa542082535c0ef57267e1ca49e"
_DUMP_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(mediawiki\b|page>\s*<title>)")
_NOT_ARTICLE = re.compile(rb"<redirect\b|<ns>(?!0<)")
_ESCAPES = (("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
_MAX_NESTING = 12

# fil9 is defined by these steps in this order, with their quirks: nested templates leave words.
_FIL9_RULES = (
    (r"<ref[^<]*</ref>", ""),
    (r"<[^>]*>", ""),
    (r"\[http:[^\] ]*", "["),
    *((rf"\|(?i:{option})", "") for option in ("thumb", "left", "right", r"\d+px")),
    (r"\[\[(?i:image):[^\[\]]*\|", ""),
    (r"\[\[(?i:category):([^|\]]*)[^\]]*\]\]", r"[[\1]]"),
    (r"\[\[[a-z-]*:[^\]]*\]\]", ""),  # the article in other languages
    (r"\[\[[^|\]]*\|", "[["),
    (r"\{\{[^}]*\}\}", ""),
    (r"\{[^}]*\}", ""),
)
# What fil9 has no use for becomes a space at once: ASCII is the quickest text to pass on.
_FIL9_BYTES = bytes(ord(" ") if byte > 127 or byte == ord("\n") else byte for byte in range(256))

_UNREAD_TAGS = ("ref", "math", "chem", "score", "timeline", "imagemap", "syntaxhighlight", "source")
_PICTURE = r"\.(?i:jpe?g|png|svg|gif|tiff?|ogg|ogv|webm) *"
_TAG_RULES = (
    (r"(?s)<!--.*?-->", ""),
    (r"<[A-Za-z][^<>]*/>", " "),
    # One rule each: together, every match could first scan to the end for an unclosed other.
    *((rf"(?is)<{tag}(?:\s[^<>]*)?>.*?</{tag}\s*>", " ") for tag in _UNREAD_TAGS),
    (r"</?(?:sub|sup|[bius])>", ""),  # these can lie inside a word
    (r"</?[A-Za-z][^<>\n]*>", " "),
)
_BRACE_RULES = (  # each pass takes the innermost
    (r"-\{(?:[A-Z]\|)?(?: *zh[a-z-]* *:)?([^{};]*)[^{}]*\}-", r"\1"),  # Chinese variants: the first
    (r"\{\{[^{}]*\}\}|\{[^{}]*\}", ""),  # templates and tables
)
_OPTION = r"(?:thumb|left|right|center|upright|frame(?:less)?|border|[\dx]+px|[a-z]+=[^\[\]|]*)"
_LINK_RULES = (
    (r"\[(?:https?:|ftp:)?//[^\] \n]*", " "),
    (r"https?://[!-Z^-z]*", " "),
    (r"\[\[(?:[a-z]{2,3}(?:-[a-z]+)*|simple):[^\[\]|]*\]\]", ""),  # in other languages
    (rf"\[\[[^\[\]|]*{_PICTURE}(?:\|(?:[a-z]*|[\dx]+px|[a-z]+=[^\[\]|]*))*\]\]", ""),  # no caption
    (rf"(\[\[[^\[\]|]*{_PICTURE}\|[^\[\]]*?)(?:\|{_OPTION})+\]\]", r"\1]]"),  # after a caption
    (r"\[\[(?i:category):([^\[\]|]*)[^\[\]]*\]\]", r"\1"),
    (r"\[\[[^\[\]|: ]+:([^\[\]| ][^\[\]|]*)(?:\|[^\[\]|]?)?\]\]", r"\1"),  # in any language
    (r"\[\[[^\[\]]*\|", ""),  # all before a link's text or a caption
    (rf"(?m)^[^\n|: ]+:[^\n|]+{_PICTURE}(?:\||$)", ""),  # a picture in a gallery
    (r"''+", ""),
    (r"__[A-Z]+__", ""),
    (r"\n[*#:;]+", "\n"),
)


def is_dump(start: str) -> bool:
    return bool(_DUMP_START.match(start))


def is_enwik9(start: str) -> bool:
    """Also true of enwik8, and of any other beginning of it."""
    length, digest = _ENWIK9_START
    return hashlib.sha256(start[:length].encode()).hexdigest() == digest


def whole_pages(blocks: Iterable[str], name: str) -> Iterator[str]:
    """The same text, cut only after a page. The last one may be unfinished, as enwik9's is."""
    rest = ""
    for block in blocks:
        pages, end, rest = (rest + block).rpartition("</page>")
        if len(rest) > MAX_PAGE_LENGTH:
            raise SeqloomError(f"{name} has a page of more than {MAX_PAGE_LENGTH:,} characters.")
        yield pages + end
    yield rest


def fil9_articles(xml: str) -> str:
    """One line for each article, of which fil9 keeps the letters and digits."""
    texts = pa.array([text for _, text in _pages(xml)], pa.binary())
    texts = texts.filter(pc.invert(pc.match_substring_regex(texts, "#(?i:redirect)")))
    texts = _rewritten(_unescaped(texts, _ESCAPES), _FIL9_RULES)
    texts = _rewritten(texts, [(r"&[^;]*;", " ")])
    lines = [text.translate(_FIL9_BYTES, b"[]") for text in texts.to_pylist()]
    return b"\n".join([*lines, b""]).decode()


def articles(xml: str) -> str:
    """One line for each paragraph, in any language."""
    texts = pa.array(
        [
            text
            for head, text in _pages(xml)
            if not _NOT_ARTICLE.search(head) and text.lstrip()[:9].lower() != b"#redirect"
        ],
        pa.binary(),
    )
    texts = _rewritten(_unescaped(texts, [("&quot;", '"'), *reversed(_ESCAPES)]), _TAG_RULES)
    for _ in range(_MAX_NESTING):
        texts, before = _rewritten(texts, _BRACE_RULES), texts
        if texts.nbytes == before.nbytes:
            break
    lines = b"\n".join([*_rewritten(texts, _LINK_RULES).to_pylist(), b""])
    return html.unescape(lines.translate(None, b"[]").decode())


def _pages(xml: str) -> Iterator[tuple[bytes, bytes]]:
    """What precedes each page's latest text, and that text."""
    for page in xml.encode().split(b"</page>"):
        tag = page.rfind(b"<text")
        start = page.find(b">", tag) + 1
        if tag >= 0 and start and not page.startswith(b"/>", start - 2):
            end = page.find(b"<", start)
            yield page[:tag], page[start : end if end >= 0 else None]


def _unescaped(texts: pa.Array, escapes: Iterable[tuple[str, str]]) -> pa.Array:
    for escape, character in escapes:
        texts = pc.replace_substring(texts, escape, character)
    return texts


def _rewritten(texts: pa.Array, rules: Iterable[tuple[str, str]]) -> pa.Array:
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts
