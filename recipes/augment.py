"""Rewrite texts to show the student what real ones have too little of."""

import re
from random import Random

import numpy as np

FRAGMENT_WORDS = 6
_SWEARING = re.compile(r"(?i)fuck|shit|bitch|\bass\b|asshole|\bdick\b|\bcunt|bastard|pussy|whore")
_LOOK_ALIKES = {"a": "@4", "e": "3", "i": "1!", "o": "0", "s": "$5", "u": "v", "t": "7"}
_NEGATIONS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\b(i|we|they|you) (love|like|hate|want|enjoy|miss|need|trust|agree)\b", r"\1 don't \2"),
        (r"\b(is|are|was|am|i'm|it's|that's|you're) (?:so|very|really|such) ", r"\1 not "),
        (
            r"\b(is|are|was|am|i'm|it's|looks?|feels?) ((?:a )?(?:good|great|bad|happy|nice|fun|sad"
            r"|amazing|awesome|terrible|awful|beautiful|cool|excited|funny|wrong|perfect|fine))\b",
            r"\1 not \2",
        ),
    )
]


def negate(text: str) -> str:
    """Negate the first opinion that a simple rule can find; the teacher then labels the result."""
    for pattern, replacement in _NEGATIONS:
        if pattern.search(text):
            return pattern.sub(replacement, text, count=1)
    return text


def fragment(text: str, rng: np.random.Generator) -> str:
    """A few words in a row."""
    words = text.split()
    start = rng.integers(max(len(words) - 1, 1))
    return " ".join(words[start : start + rng.integers(1, FRAGMENT_WORDS + 1)])


def disguise(word: str, rng: Random) -> str:
    """Spell a word as people do to slip it past a filter."""
    at = rng.randrange(1, len(word) - 1)
    starred = word[0] + "*" * (len(word) - 2) + rng.choice([word[-1], "*"])
    swapped = "".join(rng.choice(c + _LOOK_ALIKES.get(c.lower(), "")) for c in word)
    one_gone = word[:at] + rng.choice("***#_") + word[at + 1 :]
    return rng.choice([starred, swapped, swapped, one_gone, rng.choice(" .-").join(word)])


def disguise_swearing(text: str, rng: Random) -> str:
    return _SWEARING.sub(lambda word: disguise(word[0], rng), text)


def misspell(text: str, rng: Random) -> str:
    """Mistype one of the longer words, which should change no label."""
    words = list(re.finditer(r"(?<![@/\w])[A-Za-z]{4,}", text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    first, second = text[at], text[at + 1]
    slips = [second + first, first, first * 2 + second, first + rng.choice("aeiou")]
    slips += [first + second * 4, first + rng.choice(_LOOK_ALIKES.get(second, second))]
    return text[:at] + rng.choice(slips) + text[at + 2 :]


def add_hashes(text: str, rng: Random) -> str:
    """Turn some longer words into hashtags, which should change no label."""
    return re.sub(r"(?<!\S)[a-z]{4,}\b", lambda w: "#" * (rng.random() < 0.25) + w[0], text)


def as_typed(sentence: str, rng: Random) -> str:
    """A written sentence with the incidentals of a tweet, so that their absence is no clue."""
    if rng.random() < 0.2:
        sentence = re.sub(r"(?<=\w)'(?=\w)", "", sentence)
    if rng.random() < 0.25:
        sentence = re.sub(r"(?<=[a-z]),", "", sentence)
    if rng.random() < 0.1:
        sentence = misspell(sentence, rng)
    if sentence[-1:].isalpha():
        sentence += rng.choices(["", ".", "!", "..."], [10, 7, 1.5, 0.5])[0]
    return "@user " * (rng.random() < 0.12) + sentence + " http" * (rng.random() < 0.04)
