"""Rewrite tweets to show the student what the gold data lacks: emoji, negation and short texts."""

import re

import numpy as np

# How much a sign adds to the logits of negative, neutral and positive. Model-labelled.
SIGNS = {
    (
        4.5,
        0,
        -2,
    ): "😡 😠 🤬 👿 😤 🤮 🤢 👎 💔 😞 😢 😔 😟 ☹ 🙁 😣 😖 😒 😾 😿 😥 😰 :( :-( :'( </3 >:[",
    (3, 0, -1.5): "😭 😩 😫 🙄 😕 😑 😓 😨 😧 😦 💩 🤦 🤕 🤒 😪 😬 :/ :-/ -_- >.< T_T",
    (
        -2,
        0,
        4.5,
    ): "😍 🥰 😊 😀 😃 😄 😁 ☺ 🤩 🥳 😘 😻 ❤ ♥ 💕 💖 💗 💓 💞 💙 💚 💛 💜 🧡 "
    "👍 🎉 🤗 :) :-) :D <3 ^_^",
    (-1, 0, 2.5): "🙂 😎 😇 😋 😉 😆 😺 😸 👏 🙌 👌 💪 💯 ✨ 🎊 🌟 🏆 🥂 🌹 💐 ✌ ;) xD",
    (0, 0, 0): "📷 📍 👉 👇 ➡ 📰 🎥 📺 🚗 ✈ ⏰ 📱 ⚽ 🏀 ☕ 🍕 🇺🇸 🇬🇧 🤔 👀",
}
_SHIFTS = [(sign, shift) for shift, signs in SIGNS.items() for sign in signs.split()]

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
    """Up to six words in a row."""
    words = text.split()
    start = rng.integers(max(len(words) - 1, 1))
    return " ".join(words[start : start + rng.integers(1, 7)])


def add_sign(text: str, rng: np.random.Generator) -> tuple[str, tuple[float, float, float]]:
    """The text with an emoji or emoticon, and what that adds to its sentiment logits."""
    sign, shift = _SHIFTS[rng.integers(len(_SHIFTS))]
    signs = " ".join([sign] * rng.choice([1, 1, 1, 2, 3]))
    return (f"{signs} {text}" if rng.random() < 0.15 else f"{text} {signs}"), shift


def add_hashes(text: str, rng: np.random.Generator) -> str:
    """Turn some longer words into hashtags, which should change no label."""
    return re.sub(r"(?<!\S)[a-z]{4,}\b", lambda w: "#" * (rng.random() < 0.25) + w[0], text)
