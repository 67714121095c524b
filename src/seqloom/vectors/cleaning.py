"""From a corpus as it comes to lines of words with a space between them."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain
from typing import Any

import regex

from seqloom.errors import SeqloomError
from seqloom.parameters import RunningTextParameters
from seqloom.storage.spool import Write
from seqloom.text import wiki
from seqloom.text.chinese import spacing
from seqloom.text.words import WordSplitter
from seqloom.threads import in_order

logger = logging.getLogger(__name__)

_LAST_SPACE, _LAST_PAUSE = regex.compile(r"(?r)\s"), regex.compile(r"(?r)\p{P}")


def clean(
    documents: Iterable[tuple[str, Iterator[str]]],
    settings: RunningTextParameters,
    write: Write,
    threads: int,
) -> dict[str, Any]:
    """Write the words. Gives their hash and size, and how the text was split."""
    chooser, digest, size = _Chooser(settings), hashlib.sha256(), 0
    for block in in_order(_clean_block, chooser.blocks(documents), threads):
        write(block)
        digest.update(block)
        size += len(block)
    return {"text": asdict(chooser.splitter), "sha256": digest.hexdigest(), "bytes": size}


def _clean_block(job: tuple[str, bool, WordSplitter]) -> bytes:
    text, is_dump, splitter = job
    if is_dump:
        text = wiki.fil9_articles(text) if splitter.words == "fil9" else wiki.articles(text)
    return splitter.split(text)


class _Chooser:
    """Settles what is `auto` in the settings, from the first text that shows it."""

    def __init__(self, settings: RunningTextParameters) -> None:
        self._words_open, self._segmenter_open = (
            settings.words == "auto",
            settings.segmenter == "auto",
        )
        self.splitter = WordSplitter(
            "unicode" if settings.words == "auto" else settings.words,
            settings.lowercase or settings.words == "fil9",
            "none" if settings.segmenter == "auto" else settings.segmenter,
        )

    def blocks(
        self, documents: Iterable[tuple[str, Iterator[str]]]
    ) -> Iterator[tuple[str, bool, WordSplitter]]:
        for name, blocks in documents:
            start = next(blocks)
            if self._words_open and wiki.is_enwik9(start):
                logger.info("  This is enwik9: it is cleaned to fil9.")
                self.splitter = WordSplitter("fil9", True, "none")
            self._words_open, is_dump = False, wiki.is_dump(start)
            texts = chain([start], blocks)
            for text in wiki.whole_pages(texts, name) if is_dump else _whole_words(texts):
                if self._segmenter_open and self.splitter.words != "fil9" and not text.isascii():
                    self._choose_segmenter(text, name)
                yield text, is_dump, self.splitter

    def _choose_segmenter(self, text: str, name: str) -> None:
        found = spacing(text)
        if found == "other":
            raise SeqloomError(
                f"{name} has no spaces between its words, and only Chinese can be segmented here. "
                "Put spaces in first, or set text.segmenter to none to take it as it is."
            )
        if found == "chinese":
            logger.info("  %s has Chinese without spaces: it is segmented with jieba.", name)
            self.splitter, self._segmenter_open = replace(self.splitter, segmenter="jieba"), False


def _whole_words(blocks: Iterator[str]) -> Iterator[str]:
    """The same text, cut only between words, and ending with a line."""
    text = next(blocks)
    for block in blocks:
        found = _LAST_SPACE.search(text, len(text) // 2) or _LAST_PAUSE.search(text, len(text) // 2)
        end = found.end() if found else len(text)
        yield text[:end] + " "
        text = text[end:] + block
    yield text if text.endswith("\n") else text + "\n"
