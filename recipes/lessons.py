"""What the student reads: real texts under the teacher's labels, and written sentences."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from recipes import augment, identity, labels, templates
from recipes.corpus import TASKS, is_hate

# A label as probabilities. "Not bad" is mild, and "it was okay, I suppose" is meh.
SOFT: dict[str, dict[str, tuple[float, ...]]] = {
    "sentiment": {
        "negative": (0.92, 0.06, 0.02),
        "meh": (0.48, 0.48, 0.04),
        "neutral": (0.04, 0.9, 0.06),
        "mild": (0.04, 0.42, 0.54),
        "positive": (0.02, 0.06, 0.92),
    },
    "offensive": {"NOT": (0.98, 0.02), "OFF": (0.07, 0.93)},
}
GOLD_SHARE = {"sentiment": 0.3, "offensive": 0.5, "dynasent": 0.5, "complaints": 0.4}
SEMEVAL_WEIGHT, OLID_WEIGHT, HATE_WEIGHT, WRITTEN_WEIGHT = 2.0, 3.0, 0.5, 2.0
SENTENCES_EACH = 8  # Tries at each template, in each pass.
HARD_KINDS = {
    "negated-blame": 30,
    "praise-in-negative-form": 20,
    "emoji": 40,
    "no-opinion": 200,  # Else the shift to equal shares makes a text that says nothing negative.
    "plain-statement": 300,
    "plain-opinion": 150,
    "contrast": 16,
    "identity-mention-benign": 30,
    "hate-without-swearing": 24,
}
# The finished model is shifted from about these shares to equal ones. That suits SemEval, but
# would make other texts negative for saying little. So their targets lean the other way, by these
# powers of the shares, and those of written sentences, which are balanced already, by a power of 1.
POLARITY_SHARES = np.array([0.16, 0.45, 0.39])
LEAN, OTHER_LEAN = {"sentiment": 0.0, "rewritten": 1.0, "dynasent": 1.0}, 0.5
FRAGMENT_ODDS = 4.0  # Multiplies neutral's odds in a fragment, where the teacher imagines the rest.
REWRITES: dict[Callable[[str, Random], str], float] = {  # The chance of each, for each text.
    augment.misspell: 0.12,
    augment.add_hashes: 0.04,
    augment.disguise_swearing: 0.25,
    identity.name_a_group: 0.15,
}


class Lessons(NamedTuple):
    """Texts, with a target and a weight for each output: sentiment, offence and hint."""

    texts: list[str]
    targets: dict[str, np.ndarray]
    weights: dict[str, np.ndarray]


def joined(parts: list[Lessons]) -> Lessons:
    def stack(found: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        return {
            name: np.concatenate([x[name] for x in found], dtype="float32") for name in found[0]
        }

    texts = [text for part in parts for text in part.texts]
    return Lessons(texts, stack([p.targets for p in parts]), stack([p.weights for p in parts]))


def leaning(polarities: np.ndarray, power: np.ndarray | float = 1.0) -> np.ndarray:
    """Targets that the final shift will turn back into ``polarities``, if ``power`` is 1."""
    leant = polarities * POLARITY_SHARES**power
    return leant / leant.sum(axis=1, keepdims=True)


def labelled(table: pd.DataFrame) -> Lessons:
    """A table's own labels. A text has no weight in a task that it has no label for."""
    targets = {"hint": np.zeros((len(table), labels.HINT_SIZE), np.float32)}
    weights = {"hint": np.zeros(len(table))}
    for task, soft in SOFT.items():
        rows = pd.Index(list(soft)).get_indexer(table[task])
        targets[task], weights[task] = np.array(list(soft.values()))[rows], (rows >= 0) * 1.0
    return Lessons(table["text"].tolist(), targets, weights)


def read(corpus: pd.DataFrame) -> pd.DataFrame:
    """The training texts that the teacher has labelled, and hate in proportion to those."""
    train = corpus[corpus["split"] == "train"]
    train = train[~templates.is_a_check(train["text"])]
    hate = is_hate(train).to_numpy()
    known = labels.look_up(train["text"])[0] & ~hate
    # With more of a set's hate than of its other texts, its style alone would be a clue.
    reached = np.arange(len(train)) <= np.flatnonzero(known).max()
    return train[known | (hate & reached)]


def real(corpus: pd.DataFrame) -> Lessons:
    """Those texts under the teacher's labels, mixed with any gold ones. Hate keeps its own."""
    train = read(corpus)
    hate, taught = is_hate(train).to_numpy(), labels.look_up(train["text"])[1]
    texts, targets, weights = labelled(train)
    known = ~hate
    gold_share = train["source"].map(GOLD_SHARE).fillna(0).to_numpy()
    for task in TASKS:
        share = np.where(known, gold_share * weights[task], 1)[:, None]
        targets[task] = share * targets[task] + (1 - share) * softmax(taught[task], axis=1)
        weights[task][known] = 1
    short = train["text"].str.split().str.len() <= augment.FRAGMENT_WORDS
    targets["sentiment"][(train["source"] == "rewritten") & short, 1] *= FRAGMENT_ODDS
    lean = train["source"].map(LEAN).fillna(OTHER_LEAN).to_numpy()
    targets["sentiment"] = leaning(targets["sentiment"], lean[:, None])
    weights["sentiment"][train["source"] == "sentiment"] = SEMEVAL_WEIGHT
    weights["offensive"][train["source"] == "offensive"] = OLID_WEIGHT
    weights["offensive"][hate] = HATE_WEIGHT
    targets["hint"], weights["hint"] = taught["hint"], known * 1.0
    return Lessons(texts, targets, weights)


def one_pass(tweets: Lessons, seed: int) -> Lessons:
    """The real texts and fresh written ones, a few of each rewritten in ways that keep labels."""
    rng, written = Random(seed), templates.sentences(SENTENCES_EACH, seed, HARD_KINDS)
    written["text"] = [augment.as_typed(text, rng) for text in written["text"]]
    sentences = labelled(written)
    sentences.targets["sentiment"] = leaning(sentences.targets["sentiment"])
    sentences.weights["sentiment"] *= WRITTEN_WEIGHT
    lessons = joined([tweets, sentences])
    for rewrite, chance in REWRITES.items():
        lessons.texts[:] = [rewrite(t, rng) if rng.random() < chance else t for t in lessons.texts]
    return lessons
