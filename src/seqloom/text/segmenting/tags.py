"""The modes and tags of segmentation, and an entry of a user's dictionary."""

from typing import Literal, NamedTuple

Mode = Literal["precise", "full", "search"]
# docs/segment.md has their meanings. The kernels count on the places of the first three.
_NAMES = """x m eng a ad ag an b bg c d df dg e en f g h i in j jn k l ln mg mq n ng nr nrfg nrt ns
nt nz o p q qe qg r rg rr rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w y yg z zg"""
TAGS = tuple(_NAMES.split())
ADJECTIVES = frozenset({"a", "ad", "ag", "an"})
ENTITY_TYPES = {"nr": "PER", "ns": "LOC", "nt": "ORG"}


class Entry(NamedTuple):
    word: str
    frequency: int | None = None  # None: just enough to be cut whole. 0: never a word
    tag: str = ""
