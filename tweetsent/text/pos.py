"""A Penn-tag part-of-speech tagger for tweets: a conditional random field with bundled weights."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import pycrfsuite

from tweetsent.text.tokens import tokenize
from tweetsent.text.vocabulary import MAX_TOKENS

WEIGHTS = Path(__file__).parents[1] / "pretrained" / "pos.crfsuite"
# The Penn tags in Ritter et al.'s data, with their four for tweets: HT, RT, URL and USR.
TAGS = (
    *("''", ",", "-LRB-", "-RRB-", ".", ":", "CC", "CD", "DT", "EX", "FW", "HT", "IN", "JJ", "JJR"),
    *("JJS", "LS", "MD", "NN", "NNP", "NNPS", "NNS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR"),
    *("RBS", "RP", "RT", "SYM", "TO", "UH", "URL", "USR", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"),
    *("WDT", "WP", "WRB"),
)

TaggedTweet = tuple[list[str], list[str]]


@lru_cache(maxsize=2**15)
def _describe(token: str) -> tuple[str, str, tuple[str, ...]]:
    """A token's lower-case form, its shape, and the features that need no context."""
    word = re.sub(r"^(@|https?:|www\.).+", r"\1", token.lower())
    shape = re.sub(r"\d", "9", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", token)))
    shape = re.sub(r"(.)\1+", r"\1", shape)[:5]
    squeezed = re.sub(r"(.)\1+", r"\1", word)
    own = ["bias", f"word={word}", f"shape={shape}", f"squeezed={squeezed}"]
    own += [f"prefix{n}={word[:n]}" for n in (1, 2, 3, 4)]
    own += [f"suffix{n}={word[-n:]}" for n in (1, 2, 3, 4)]
    own += [f"shape+end={shape} {word[-1:]}", f"length={min(len(word), 7)}"]
    return word, shape, tuple(own)


def token_features(tokens: Sequence[str]) -> list[list[str]]:
    """What the tagger sees of each token: its spelling, and that of its neighbours."""
    edge: tuple[str, str, tuple[str, ...]] = ("<edge>", "<edge>", ())
    described = [edge, *map(_describe, tokens), edge]
    titled = sum(token[:1].isupper() for token in tokens) > len(tokens) / 2
    return [
        [
            *own,
            f"before={before[0]}",
            f"after={after[0]}",
            f"before end={before[0][-2:]}",
            f"after end={after[0][-2:]}",
            f"shapes before={before[1]} {shape}",
            f"shapes after={shape} {after[1]}",
            f"shape in titled={titled} {shape}",
        ]
        for before, (_, shape, own), after in zip(
            described, described[1:], described[2:], strict=False
        )
    ]


def train_tagger(tweets: Iterable[TaggedTweet], path: Path) -> None:
    """Fit the tagger to (tokens, tags) pairs and write its weights to ``path``."""
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params({"c1": 0.02, "c2": 0.05, "max_iterations": 60})
    for tokens, tags in tweets:
        trainer.append(token_features(tokens), tags)
    trainer.train(str(path))


@cache
def _tagger(weights: Path) -> pycrfsuite.Tagger:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(weights))
    return tagger


def tag_tokens(tokens: Sequence[str], weights: Path = WEIGHTS) -> list[str]:
    """The Penn tag of each token."""
    return list(_tagger(weights).tag(token_features(tokens)))


def tag(text: str) -> list[str]:
    """The Penn tags of a tweet's ``cased`` tokens."""
    return tag_tokens(tokenize(text, "cased")[:MAX_TOKENS])
