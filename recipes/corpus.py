"""The real texts behind the bundled models: gold data, the pool, and pieces cut from those."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from recipes import augment, outside
from tweetsent.atomic import replacing
from tweetsent.data.benchmarks import POLARITIES, SEMEVAL_SETS, load_semeval_sets
from tweetsent.data.splits import bundled_splits
from tweetsent.text.cleaning import fingerprint

TASKS = {"sentiment": list(POLARITIES), "offensive": ["NOT", "OFF"]}
# Labelling is the slowest step. Sources that repeat themselves, or are least like everyday tweets,
# are labelled less eagerly: the numbers are their shares of the pace of the others.
PACE = {
    "sentiment": 2,  # The benchmarks' own tweets must all be reached.
    "offensive": 2,
    "emoji": 0.1,
    "crisislex": 0.08,
    "swiit": 0.25,
    "goemotions": 0.35,
    "sst": 0.3,
    "solid": 0.5,
    "hatexplain": 0.4,
    "edos": 0.2,
    "figlang": 0.8,
    "tweet-sentiment-extraction": 0.6,
    "rewritten": 0.6,
}
FRAGMENTS, NEGATIONS = 40_000, 8_000
MOST_WORDS = 60
PREFIX = 50  # Letters on which a cut-off or extended copy still matches a held-out tweet.


def prefixes(texts: pd.Series) -> pd.Series:
    return texts.map(fingerprint).str[:PREFIX]


def is_hate(texts: pd.DataFrame) -> pd.Series:
    """Which rows another set than OLID calls hateful. They keep that label, and need no other."""
    return (texts["offensive"] == "OFF") & (texts["source"] != "offensive")


def _eager_first(texts: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The rows shuffled, with each source coming at its own pace."""
    pace = texts["source"].map(PACE).fillna(1).to_numpy()
    return texts.iloc[np.argsort(rng.random(len(texts)) / pace)]


def _gold() -> Iterator[pd.DataFrame]:
    for task in TASKS:
        train, dev, tests = bundled_splits(task)
        for split, part in {"dev": dev, "test": pd.concat(tests.values()), "train": train}.items():
            yield pd.DataFrame(
                {"text": part["text"], task: part["label"], "source": task, "split": split}
            )


def _rewritten(texts: list[str], rng: np.random.Generator) -> pd.DataFrame:
    negated = [new for text in texts if (new := augment.negate(text)) != text][:NEGATIONS]
    fragments = [augment.fragment(text, rng) for text in texts[:FRAGMENTS] + negated]
    return pd.DataFrame({"text": negated + fragments, "source": "rewritten"})


def build_corpus() -> pd.DataFrame:
    """``text``, ``source``, ``split``, and each task's gold label if any, in the order to label."""
    rng, gold = np.random.default_rng(0), pd.concat(_gold(), ignore_index=True)
    scored = gold[gold["split"] != "train"]
    others = [*outside.held_out()["text"], *outside.read_unlabelled(outside.EMOTION_TEST)]
    barred = set(prefixes(pd.Series([*scored["text"], *others])))
    # The earlier SemEval test sets are gold training data, but may not come in through the pool.
    semeval = prefixes(load_semeval_sets(SEMEVAL_SETS)["text"])
    pool = pd.concat(
        [*outside.further_sentiment(), *outside.further_offence(), *outside.unlabelled()],
        ignore_index=True,
    )
    pool = pool[pool["text"].str.split().str.len().between(1, MOST_WORDS)]
    pool = pool.assign(start=prefixes(pool["text"]))
    train = gold[gold["split"] == "train"].assign(start=lambda table: prefixes(table["text"]))
    tweets = pd.concat([train, pool[~pool["start"].isin(semeval)]], ignore_index=True)
    tweets = tweets[~tweets["start"].isin(barred)]
    # Two texts that differ in an emoji alone are a minimal pair, not copies.
    tweets = tweets[~tweets["start"].duplicated() | (tweets["source"] == "hatemojibuild")]

    rewritten = _rewritten(_eager_first(tweets, rng)["text"].tolist(), rng)
    rewritten = rewritten[~prefixes(rewritten["text"]).isin(barred)]
    training = pd.concat([tweets.drop(columns="start"), rewritten]).drop_duplicates("text")
    return pd.concat([scored, _eager_first(training, rng).assign(split="train")])


def load_corpus(folder: Path) -> pd.DataFrame:
    path = folder / "corpus.jsonl"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            build_corpus().to_json(draft, orient="records", lines=True)
    return pd.read_json(path, lines=True, dtype=False)
