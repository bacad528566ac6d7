"""Put a tweet's characters in one standard form, before it is cut into tokens."""

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from math import inf

import wordninja

MAX_CHARACTERS = 4000

# A link ends before trailing punctuation and before any emoji. OLID writes one as URL.
# Both patterns test their first character before anything else, which is far quicker.
LINK = re.compile(
    r"(?=[hHwp<U])(?:<URL>|\bURL\b|"
    r"(?:[hH][tT][tT][pP][sS]?://|\bwww\.|\bpic\.twitter\.com/)(?:[!-~]*[A-Za-z0-9/=_#-])?)"
)
MENTION = re.compile(r"@(?<![A-Za-z0-9]@)[A-Za-z0-9_]+")
HASHTAG = re.compile(r"#(\w*[^\W\d_]\w*)")

_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u02bc\u00b4", "'"),
        **dict.fromkeys("\u201c\u201d", '"'),
        # Invisible marks, and halves of emoji that a cut-off tweet leaves behind.
        **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"),
        **dict.fromkeys(map(chr, range(0xD800, 0xE000))),
    }
)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,8};)")
_BYTES_LITERAL = re.compile(r"""b(['"])((?:\\.|(?!\1)[ -\[\]-~])*)\1\s*""")
# A character or a byte as JSON, Python or R spells it out. R's bytes never come singly.
_SPELT_OUT = re.compile(
    r"\\+(?:u(\h{4})|U(000\h{5})|x([89a-f]\h))|<U\+(\h{4}|0{0,3}\h{5})>"
    r"|<([89a-f]\h)>(?=<\h\h>|<U\+)|(?<=\h>)<([89ab]\h)>".replace(r"\h", "[0-9a-fA-F]")
)
_ESCAPED = re.compile(r"""\\([nrt'"/\\])""")
_SURELY_ESCAPED = re.compile(r"""\\n(?![/a-z])|\\"\w|\w\\'\w|:\\/\\/""")
_AFTER_NEWLINE = re.compile(r"\\n([a-z]+)")
_WINDOWS_PATH = re.compile(r"\b[A-Z]:\\")
# How UTF-8 starts to look when read as cp1252, Latin-1 or MacRoman. ftfy is too slow for all text.
_GARBLED = re.compile(
    "[Â-ô][\xa0-¿Œ-˜–-›€™](?<![A-Za-z].[”’…»])|[\x80-\x9f¬√\uf8ff\ud800-\udbff]|‚[^ ]|„[Ää]"
)
# How garbled emoji and symbols begin. ftfy leaves many of them when they are the only damage.
_GARBLED_SYMBOLS = {
    "macroman": "\uf8ffü|‚|¬[£©Æ∞]|„[Ää]",
    "sloppy-windows-1252": "ðŸ|â|Â[£©®°]|ã[€Š]",
}
_STRETCH = re.compile(r"([a-z])\1{2,}")
_CASE_RUN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")

_COSTS: dict[str, float] = wordninja.DEFAULT_LANGUAGE_MODEL._wordcost  # Rarer words cost more.
_LONGEST_WORD: int = wordninja.DEFAULT_LANGUAGE_MODEL._maxword


def _looks_escaped(text: str) -> bool:
    r"""Whether a backslash is a program's. That of "so\nsad" is, and that of "yes\no" is not."""
    rests = _AFTER_NEWLINE.findall(text)
    breaks = (_COSTS.get(rest, inf) <= _COSTS.get(f"n{rest}", inf) for rest in rests)
    return bool(_SURELY_ESCAPED.search(text) or any(breaks)) and not _WINDOWS_PATH.search(text)


def _unescape(text: str) -> str:
    """Undo the escapes of JSON, Python and R. Bytes become the garble that ftfy then mends."""
    literal = _BYTES_LITERAL.fullmatch(text)
    text, found = _SPELT_OUT.subn(
        lambda code: chr(int(code[code.lastindex or 0], 16)), literal[2] if literal else text
    )
    if not (literal or found or _looks_escaped(text)):
        return text  # Its backslashes are the writer's own.
    return _ESCAPED.sub(lambda escape: " " if escape[1].isalpha() else escape[1], text)


def _entity(entity: re.Match[str]) -> str:
    # Only closed entities: html.unescape alone would turn "this&nothing" into "this¬hing".
    if re.fullmatch("#5[5-7][0-9]{3};", entity[1]):  # It would also lose the halves of an emoji.
        return chr(int(entity[1][1:-1]))
    return html.unescape("&" + entity[1])


def _ungarble(text: str) -> str:
    import ftfy  # Here, so that clean text does not wait for it.

    text = ftfy.fix_encoding(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))
    for encoding, start in _GARBLED_SYMBOLS.items():
        if re.search(start, text):
            with suppress(UnicodeError):
                text = text.encode(encoding).decode()
    return text


def normalise(text: str) -> str:
    r"""Mend damage and straighten typography, in the first ``MAX_CHARACTERS``.

    >>> normalise(r"don\u2019t &amp; wonâ€™t <U+0001F621>")
    "don't & won't 😡"
    """
    text = text[:MAX_CHARACTERS]
    if "&" in text:
        text = _ENTITY.sub(_entity, text)
    if "\\" in text or "<" in text or text[:2] in ("b'", 'b"'):
        text = _ENTITY.sub(_entity, mended) if (mended := _unescape(text)) != text else text
    if text.isascii():
        return text
    if _GARBLED.search(text):
        text = _ungarble(text)
    return unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))[:MAX_CHARACTERS]


def may_link(text: str) -> bool:
    """A test that is far quicker than a search for ``LINK``."""
    return "/" in text or "URL" in text or "www." in text


def anonymise(text: str) -> str:
    """Write mentions and links as they were written for CardiffNLP's models.

    >>> anonymise("@ann look &amp; see https://t.co/x 😂 #SoGood")
    '@user look & see http 😂 #SoGood'
    """
    text = normalise(text)
    if may_link(text):
        text = LINK.sub("http", text)
    return " ".join((MENTION.sub("@user", text) if "@" in text else text).split())


def fingerprint(text: str) -> str:
    """What two copies of a tweet share, whatever their links, mentions, case or punctuation."""
    bare = MENTION.sub("", LINK.sub("", normalise(text))).casefold()
    return re.sub(r"^\s*rt\b|[\W_]+", "", bare) or text


def likeliest_words(run: str) -> tuple[str, ...]:
    """What ``wordninja.split`` makes of a run of ASCII letters, in half of its time.

    >>> likeliest_words("Notmyday")
    ('Not', 'my', 'day')
    """
    lower = run.lower()
    costs, cuts = [0.0], [0]  # Of each start of the run: its least cost, and its last cut.
    for end in range(1, len(run) + 1):
        least, cut = inf, end - 1
        for start in range(cut, max(cut - _LONGEST_WORD, -1), -1):
            if (cost := _COSTS.get(lower[start:end])) and cost + costs[start] < least:
                least, cut = cost + costs[start], start
        costs.append(least)
        cuts.append(cut)
    words, end = [], len(run)
    while end:
        words.append(run[cuts[end] : end])
        end = cuts[end]
    return tuple(reversed(words))


@lru_cache(maxsize=2**14)
def split_hashtag(body: str) -> tuple[str, ...]:
    """The words of a hashtag: by letter case where it has any, else by word frequency."""
    if not body.isascii():  # wordninja would delete the other letters.
        return tuple(filter(None, body.split("_")))
    runs = _CASE_RUN.findall(body)
    if not (body.islower() or body.isupper() or body.istitle()):
        return tuple(runs)
    return tuple(
        word for run in runs for word in ([run] if run.isdigit() else likeliest_words(run))
    )


def unstretch(word: str) -> str:
    """Shorten runs of a letter to two or to one, whichever reads as fewer dictionary words."""
    if not _STRETCH.search(word) or word == word[0] * 3:  # kkk, www and xxx are not stretched.
        return word
    spellings = (_STRETCH.sub(r"\1\1", word), _STRETCH.sub(r"\1", word))
    return min(spellings, key=lambda spelling: len(wordninja.split(spelling)))
