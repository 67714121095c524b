"""From a corpus as it comes to lines of words with a space between them."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from typing import Any, Literal, NamedTuple

import regex

from seqloom.errors import SeqloomError
from seqloom.parameters import RunningTextParameters
from seqloom.storage.spool import Write
from seqloom.text import wiki
from seqloom.text.chinese import unspaced_script
from seqloom.text.words import WordSplitter
from seqloom.threads import in_order

logger = logging.getLogger(__name__)

_ENOUGH_TO_JUDGE = 1 << 24  # bytes
_LAST_SPACE, _LAST_PAUSE = regex.compile(r"(?r)\s"), regex.compile(r"(?r)\p{P}")


class _Block(NamedTuple):
    name: str
    text: str
    is_dump: bool
    splitter: WordSplitter


def clean(
    documents: Iterable[tuple[str, Iterator[str]]],
    settings: RunningTextParameters,
    write: Write,
    threads: int,
) -> dict[str, Any]:
    """Write the words. Gives their hash and size, and how the text was split."""
    digest, size, unspaced_size, used = hashlib.sha256(), 0, 0, None
    clean_block = partial(_clean_block, may_segment=settings.segmenter == "auto")
    for block, words, unspaced in in_order(clean_block, _blocks(documents, settings), threads):
        write(words)
        digest.update(words)
        size, unspaced_size = size + len(words), unspaced_size + len(words) * unspaced
        if 2 * unspaced_size > size > _ENOUGH_TO_JUDGE:
            break
        if used is None or used.segmenter == "none":
            used = block.splitter
    if used is None:
        raise SeqloomError("The source has no files of text.")
    if 2 * unspaced_size > size:
        raise SeqloomError(
            f"{block.name} has no spaces between its words, and only Chinese can be segmented "
            "here. Put spaces in first, or set text.segmenter to none to take it as it is."
        )
    if unspaced_size:
        share = 100 * unspaced_size / size
        logger.warning("%.0f%% of the text has no spaces between words, and is not Chinese.", share)
    logger.info("  words: %s, segmenter: %s", used.words, used.segmenter)
    return {"text": asdict(used), "sha256": digest.hexdigest(), "bytes": size}


def _blocks(
    documents: Iterable[tuple[str, Iterator[str]]], settings: RunningTextParameters
) -> Iterator[_Block]:
    first = None
    for name, blocks in documents:
        start, words = next(blocks), settings.words
        if words == "auto":
            words = "fil9" if wiki.is_enwik9(start) else "unicode"
        if words != (first := first or words):
            raise SeqloomError(
                f"{name}: the source has both enwik9 and other text. Set text.words to unicode, "
                "or to fil9 to keep only a-z in all of it."
            )
        segmenter: Literal["jieba", "none"] = "jieba" if settings.segmenter == "jieba" else "none"
        splitter = WordSplitter(words, settings.lowercase or words == "fil9", segmenter)
        is_dump, texts = wiki.is_dump(start), chain([start], blocks)
        for text in wiki.whole_pages(texts, name) if is_dump else _whole_words(texts):
            yield _Block(name, text, is_dump, splitter)


def _clean_block(block: _Block, may_segment: bool) -> tuple[_Block, bytes, bool]:
    """The block with the splitter that it took, its words, and whether they still lack spaces."""
    text, is_fil9 = block.text, block.splitter.words == "fil9"
    if block.is_dump:
        text = wiki.fil9_articles(text) if is_fil9 else wiki.articles(text)
    script = unspaced_script(text) if may_segment and not is_fil9 else None
    if script == "chinese":
        block = block._replace(splitter=replace(block.splitter, segmenter="jieba"))
    return block, block.splitter.split(text), script == "other"


def _whole_words(blocks: Iterator[str]) -> Iterator[str]:
    """The same text, cut only between words, and ending with a line."""
    text = next(blocks)
    for block in blocks:
        found = _LAST_SPACE.search(text, len(text) // 2) or _LAST_PAUSE.search(text, len(text) // 2)
        end = found.end() if found else len(text)
        yield text[:end] + " "
        text = text[end:] + block
    yield text if text.endswith("\n") else text + "\n"
