"""Cutting a line of prose into sentences, by punctuation and what the corpus showed."""

from collections.abc import Iterator

import regex

from seqloom.text.lexicon import LETTER, UNSPACED, WORD, Lexicon

_CLOSERS = r"[\"'\p{Pe}\p{Pf}\p{Pi}]"
# Unicode knows which marks end a sentence. Those of unspaced scripts need no space after them.
_ENDING = regex.compile(
    r"(?<![\p{STerm}.])(?P<marks>[\p{STerm}.]++)"
    rf"(?P<closers>{_CLOSERS}*+(?: [»›](?!\w))?)(?: \p{{So}}[\p{{So}}\p{{Sk}}\p{{M}}\u200d]*+)?"
    r"(?: |(?<=。[\p{Pe}\"]*)|(?<=[!?][\p{Pe}\"]*)(?=[\p{Han}\p{Hiragana}\p{Katakana}]))"
)
_LAST_WORD = regex.compile(rf"((?:{LETTER}|\d|\.|(?<=\w)')+) ?$")
# With no space after it a mark may be inside a number or an address, unless the script has none.
_PAUSE = regex.compile(rf"[,;:)–—、] |[,;:、](?={UNSPACED})")
_SPACE = regex.compile(" ")
_SYMBOL = r"\p{So}[\p{Sk}\p{M}\u200d]*"
_OPENING = rf"(?:[-*•·#>–—]+ |{_SYMBOL}| QUOTES)*+"
_CLOSING = rf"(?r)(?:{_SYMBOL}| QUOTES)*"
_QUOTES = r"[\"()\[\]«»*_]"
_EDGES = [
    [regex.compile(edge.replace("QUOTES", quotes)) for edge in (_OPENING, _CLOSING)]
    for quotes in (f"|{_QUOTES}", "")
]


def split_sentences(line: str, lexicon: Lexicon) -> Iterator[str]:
    """The sentences of a line whose spacing is already normalised."""
    start = 0
    for ending in _ENDING.finditer(line):
        before, after = line[max(start, ending.start() - 30) : ending.start()], ending.end()
        if _ends_a_sentence(before, ending, line[after : after + 30], lexicon):
            yield line[start:after].strip()
            start = after
    if start < len(line):
        yield line[start:]


def _ends_a_sentence(before: str, ending: regex.Match[str], after: str, lexicon: Lexicon) -> bool:
    following = match[0] if (match := WORD.search(after)) else ""
    if following[:1].islower() and (ending["closers"] or ending["marks"].startswith("..")):
        return False  # "Why?" he asked.
    if ending[0] != ". " or not (match := _LAST_WORD.search(before)):
        return True
    last = match[1]
    if last in lexicon.abbreviations:
        return False
    is_whole_word = "'" in last or (len(last) > 1 and last in lexicon.common and not last.isdigit())
    if is_whole_word or (len(last) > 4 and not following[:1].islower()):
        return True
    # An initial, an ordinal, "p.m." or a short rare word: only what follows can tell.
    return following in lexicon.starters or (last == before and last.isdigit())


def peel(sentence: str) -> tuple[str, str, str]:
    """Set apart the bullets, emoji, quotes and brackets around a sentence, which stay as typed."""
    for opening, closing in _EDGES:
        start = match.end() if (match := opening.match(sentence)) else 0
        end = match.start() if (match := closing.match(sentence, start)) else len(sentence)
        if not regex.search(_QUOTES, sentence[start:end]):  # or their partners would be inside
            break
    return sentence[:start], sentence[start:end], sentence[end:]


def split_clauses(sentence: str) -> Iterator[str]:
    """Each ends with its pause, and joining them gives the sentence."""
    start = 0
    for pause in _PAUSE.finditer(sentence):
        yield sentence[start : pause.end()]
        start = pause.end()
    yield sentence[start:]


def halve(text: str) -> tuple[str, str, str]:
    """Cut near the middle, at a pause if there is one: the halves, and the mark between."""
    middle = len(text) // 2
    for pattern, edge in ((_PAUSE, max(1, middle // 2)), (_SPACE, 1)):
        found = pattern.finditer(text, edge, len(text) - edge)
        if match := min(found, key=lambda match: abs(match.start() - middle), default=None):
            cut = match.start() + match[0].startswith(")")
            return text[:cut].strip(), text[cut : match.end()].strip(), text[match.end() :]
    return text[:middle], "", text[middle:]
