"""Segmenting Chinese text, for users."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NotRequired, cast, get_args, overload

import numpy as np
from typing_extensions import TypedDict

from seqloom.errors import SeqloomError, did_you_mean
from seqloom.inference.texts import building_results, chunks, is_one_text
from seqloom.text.segmenting.segmenter import Tokens, segmenter_with
from seqloom.text.segmenting.tags import Entry, Mode
from seqloom.text.traditional import simplified

UserDictionary = str | PathLike[str] | Iterable[str]


class Token(TypedDict):
    text: str
    start: int
    end: int
    tag: NotRequired[str]


class Segmentation(TypedDict):
    text: str
    tokens: list[Token]


class Segmenter:
    """jieba's tokens. `userdict` is a dictionary's path, or a list of its lines.

    With `traditional`, traditional characters are cut as their simplified forms would be.
    """

    def __init__(
        self,
        userdict: UserDictionary | None = None,
        traditional: bool = False,
        encoding: str | None = None,
    ) -> None:
        entries = [] if userdict is None else _entries(userdict, encoding)
        if traditional:
            entries = [entry._replace(word=simplified(entry.word)) for entry in entries]
        self._engine, self._traditional = segmenter_with(entries), traditional

    @overload
    def segment(  # type: ignore[overload-overlap]
        self, texts: str, mode: Mode = "precise", pos: bool = False
    ) -> Segmentation: ...

    @overload
    def segment(
        self, texts: Iterable[str], mode: Mode = "precise", pos: bool = False
    ) -> list[Segmentation]: ...

    @building_results()
    def segment(
        self, texts: str | Iterable[str], mode: Mode = "precise", pos: bool = False
    ) -> Segmentation | list[Segmentation]:
        """The tokens of one text or of each of several, with offsets, and with `pos` their tags."""
        if is_one_text(texts):
            return self.segment([cast(str, texts)], mode, pos)[0]
        results: list[Segmentation] = []
        for chunk in chunks(texts):
            found = self._cut(chunk, mode, pos)
            shift = np.repeat(found.offsets, found.counts)
            columns = (
                found.words(chunk),
                (found.starts - shift).tolist(),
                (found.ends - shift).tolist(),
            )
            tokens: list[Token] = [
                {"text": word, "start": start, "end": end}
                for word, start, end in zip(*columns, strict=True)
            ]
            if pos:
                for token, tag in zip(tokens, self._tags(found), strict=True):
                    token["tag"] = tag
            rows = zip(chunk, found.by_text(tokens), strict=True)
            results += [{"text": text, "tokens": row} for text, row in rows]
        return results

    @overload
    def words(self, texts: str, mode: Mode = "precise") -> list[str]: ...  # type: ignore[overload-overlap]

    @overload
    def words(self, texts: Iterable[str], mode: Mode = "precise") -> list[list[str]]: ...

    def words(
        self, texts: str | Iterable[str], mode: Mode = "precise"
    ) -> list[str] | list[list[str]]:
        """The tokens alone, as `jieba.lcut` gives them. This is the quickest way."""
        if is_one_text(texts):
            return self.words([cast(str, texts)], mode)[0]
        results: list[list[str]] = []
        for chunk in chunks(texts):
            found = self._cut(chunk, mode, pos=False)
            results += found.by_text(found.words(chunk))
        return results

    def spaced(self, texts: Iterable[str], mode: Mode = "precise", pos: bool = False) -> list[str]:
        """For each text, its tokens or token/tag pairs with one space between them."""
        suffixes = [f"/{tag}" if pos else "" for tag in self._engine.tags]
        blocks = chunks([cast(str, texts)] if is_one_text(texts) else texts)
        return [
            line for each in blocks for line in self._cut(each, mode, pos).spaced(each, suffixes)
        ]

    def _cut(self, texts: list[str], mode: Mode, pos: bool) -> Tokens:
        if mode not in get_args(Mode):
            raise SeqloomError(
                f"There is no mode {mode!r}. {did_you_mean(str(mode), get_args(Mode))}"
            )
        return self._engine.cut(
            [*map(simplified, texts)] if self._traditional else texts, mode, pos
        )

    def _tags(self, found: Tokens) -> list[str]:
        return cast(list[str], np.array(self._engine.tags, object)[found.tags].tolist())


def _entries(userdict: UserDictionary, encoding: str | None) -> list[Entry]:
    from seqloom.text.segmenting import user_dictionary  # its readers are slow to import

    if isinstance(userdict, str | PathLike):
        return user_dictionary.read_dictionary(Path(userdict).expanduser(), encoding)
    lines = list(userdict)
    if not all(isinstance(line, str) for line in lines):
        raise SeqloomError("userdict must be a path, or a list of lines such as '星河书屋 800 nz'.")
    return user_dictionary.parse_dictionary(lines, "userdict")
