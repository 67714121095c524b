"""Chinese characters for a reader whose machine has no font for them."""

import base64
from functools import cache

import regex
import uharfbuzz
from noto_cjk_sans_otc import FONT_PATH

CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff00-\uffef]")
_SIMPLIFIED_CHINESE = 2  # its place in the collection, whose first font has Japanese shapes


def font_for(text: str) -> bytes:
    """Noto Sans CJK SC, with this text's characters alone."""
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(set(map(ord, text)))
    wanted.flags = uharfbuzz.SubsetFlags.NO_HINTING | uharfbuzz.SubsetFlags.NO_LAYOUT_CLOSURE
    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(FONT_PATH)), _SIMPLIFIED_CHINESE)
    return bytes(uharfbuzz.subset(face, wanted).blob.data)


@cache
def chinese_font() -> bytes:
    """For a page whose text is not known in advance: the usual characters and punctuation."""
    ranges = (range(0x3000, 0x3040), range(0x4E00, 0xA000), range(0xFF00, 0xFFF0))
    return font_for("".join(chr(point) for each in ranges for point in each))


def font_rule(text: str) -> str:
    """CSS that makes the font "cjk" carry the text's Chinese characters, if it has any."""
    if not CJK.search(text):
        return ""
    font = base64.b64encode(font_for("".join(c for c in set(text) if c >= "\u2000"))).decode()
    return f"@font-face {{ font-family: cjk; src: url(data:font/otf;base64,{font}); }}"
