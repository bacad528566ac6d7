"""Cut tweets into tokens with ekphrasis's patterns and emoticon dictionary.

Only those two parts of ekphrasis are used. Its preprocessor and segmenter download unchecked
files when they are built, and its tokeniser breaks up contractions and joined emoji.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain

import regex

# Relative, so that this file and that one can be copied into another project.
from .cleaning import LINK, MENTION, may_link, normalise, split_hashtag, unstretch

with warnings.catch_warnings(action="ignore"):  # Its source has invalid escapes.
    from ekphrasis.classes.exmanager import ExManager
    from ekphrasis.dicts.emoticons import emoticons

# Some patterns take quadratic time or worse on one long run without spaces.
_LONGEST_CHUNK = 140

# Left out: faces that are far more often a number, a word or ordinary punctuation.
EMOTICONS = {
    face: name
    for face, name in emoticons.items()
    if not regex.fullmatch(r"\d.*|[dD][8xX]|[xX][pP]|[a-z*@#|]:|d[;=]|\*\)", face)
}
EMOTICONS |= {"</3": "<sad>", "T_T": "<sad>", "-_-": "<annoyed>", "^_^": "<happy>", "^^": "<happy>"}
EMOJI = (
    r"\p{RI}{2}|(?![©®™])\p{ExtPict}[\p{EMod}\U000e0020-\U000e007f]*"
    r"(?:\u200d\p{ExtPict}\p{EMod}?)*"
)


def _emoticon_pattern(face: str) -> str:
    # "great:)" holds a face, while "(see below):" and "note:Dave" do not.
    before = "" if face[0] in ":;=<" else r"(?<!\w)"
    after = r"(?![A-Za-z\d])" if face[-1].isalnum() or face[-1] in "/\\" else ""
    return before + regex.escape(face) + after


_EKPHRASIS = ExManager.expressions
_PATTERNS = {
    "emoji": EMOJI,
    "hashtag": r"#\w*\p{L}\w*",
    "user": "^@user$",
    "link": "<url>",
    "number": rf"(?=[\d$€£])(?:{'|'.join(_EKPHRASIS[key] for key in ('TIME', 'MONEY', 'NUMBER'))})",
    "word": rf"{_EKPHRASIS['ACRONYM']}|{_EKPHRASIS['CENSORED']}|\w+(?:'\p{{L}}+)*",
    "marks": r"[!?]+|\.+",
    "other": r"\S",
}
_FACES = "|".join(map(_emoticon_pattern, sorted(EMOTICONS, key=len, reverse=True)))
# The look-ahead spares most positions a walk through some three hundred faces.
_PIECE = regex.compile(
    rf"(?P<emoticon>(?=[^\w#@]\S|\w\W\S|\w_\w|[xX][dD]|\w[:;=])(?:{_FACES}))|"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
)
_CLITIC = regex.compile(r"(?i)(.+?)(n't|'s|'m|'re|'ve|'ll|'d)")
_BARE_NEGATION = regex.compile(r"(do|does|did|is|was|are|were|has|have|could|would|should|ca|ai)nt")
_SKIN_TONE = regex.compile(r"\p{EMod}")


def _pieces(chunk: str) -> Iterator[tuple[str | None, str]]:
    """The kind and the text of each token in a run of characters without spaces."""
    if chunk.isalpha() and chunk not in EMOTICONS:
        yield "word", chunk
        return
    for start in range(0, len(chunk), _LONGEST_CHUNK):
        for piece in _PIECE.finditer(chunk[start : start + _LONGEST_CHUNK]):
            yield piece.lastgroup, piece[0]


def _split_clitic(word: str) -> tuple[str, ...]:
    parts = _CLITIC.fullmatch(word) if "'" in word else None
    return parts.groups() if parts else (word,)


def _minimal(chunk: str) -> Iterator[str]:
    return (piece.lower() for kind, piece in _pieces(chunk) if kind not in ("user", "link"))


def _cased(chunk: str) -> Iterator[str]:
    for kind, piece in _pieces(chunk):
        if kind not in ("emoji", "emoticon", "hashtag", "link"):
            yield from _split_clitic(piece)


def _stripped(chunk: str) -> Iterator[str]:
    return map(str.lower, _cased(chunk))


def _rich_word(word: str) -> Iterator[str]:
    lower = word.lower()
    plain = unstretch(lower)
    negated = _BARE_NEGATION.fullmatch(plain) if plain.endswith("nt") else None
    yield from (negated[1], "n't") if negated else _split_clitic(plain)
    if plain != lower:
        yield "<elongated>"
    if len(word) > 2 and word.isupper():
        yield "<allcaps>"


def _rich(chunk: str) -> Iterator[str]:
    for kind, piece in _pieces(chunk):
        if kind == "word":
            yield from _rich_word(piece)
        elif kind == "hashtag":
            yield "<hashtag>"
            for word in split_hashtag(piece[1:]):
                yield from _rich_word(word.lower())
        elif kind == "emoticon":
            yield EMOTICONS[piece]
        elif kind == "emoji":
            yield _SKIN_TONE.sub("", piece)
        elif kind == "number":
            yield piece if len(piece) == 1 or piece in ("10", "100") else "<number>"
        elif kind == "marks" and len(piece) > 1:
            yield from ("...",) if piece[0] == "." else (*sorted(set(piece)), "<repeated>")
        else:
            yield piece


def _remembered(rule: Callable[[str], Iterator[str]]) -> Callable[[str], tuple[str, ...]]:
    # Most chunks are common words, so most of the pattern matching can be skipped.
    return lru_cache(maxsize=2**16)(lambda chunk: tuple(rule(chunk)))


_RULES = {
    "minimal": _remembered(_minimal),
    "stripped": _remembered(_stripped),
    "cased": _remembered(_cased),
    "rich": _remembered(_rich),
}
MODES = tuple(_RULES)


def tokenize(text: str, mode: str = "rich") -> list[str]:
    """The tokens of one tweet.

    ``minimal``
        MDSENT's: lower case, without links and mentions.
    ``stripped``
        DeepAnalyzer's: lower case, without links, hashtags, emoticons and emoji.
    ``cased``
        The same with its capitals, for the POS tagger.
    ``rich``
        Keeps emoji, names emoticons, splits hashtags, and marks capitals and elongation.

    >>> tokenize("@sam I don't LIKE it :( #SoSlow")
    ['@user', 'i', 'do', "n't", 'like', '<allcaps>', 'it', '<sad>', '<hashtag>', 'so', 'slow']
    """
    if mode not in _RULES:
        raise ValueError(f"Unknown mode {mode!r}. Choose from: {', '.join(MODES)}.")
    text = normalise(text)
    if may_link(text):
        text = LINK.sub(" <url> ", text)
    if "@" in text:
        text = MENTION.sub(" @user ", text)
    return list(chain.from_iterable(map(_RULES[mode], text.split())))
