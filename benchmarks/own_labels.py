"""TweetClassifier and TransformerClassifier on TweetEval's emotion task, beside TF-IDF."""

import argparse
import time
from typing import Any

import pandas as pd

import tweetsent as ts
from benchmarks.record import record, recorded
from tweetsent.data.downloads import fetch

SEEDS = 3


def load_emotion(split: str) -> pd.DataFrame:
    texts = ts.read_tweets(fetch(f"unlabelled/tweeteval-emotion-{split}.txt"), separator="none")
    labels = fetch(f"user-files/tweeteval-emotion-{split}-labels.txt").read_text().split()
    return texts.assign(label=labels)


def measure(model: Any, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    started = time.perf_counter()
    model.fit(train["text"], train["label"])
    seconds = round(time.perf_counter() - started, 1)
    return {
        "macro-F1": round(ts.macro_f1(test["label"], model.predict(test["text"])), 4),
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="*", default=["TweetClassifier", "TransformerClassifier"])
    kinds = parser.parse_args().kinds
    train, test = load_emotion("train"), load_emotion("test")
    result = recorded("own-labels")
    for part in (train, train.head(500)):
        linear = ts.LinearClassifier(C=10, class_weight="balanced")
        scores: dict[str, Any] = {"TF-IDF and LR": measure(linear, part, test)}
        for kind in kinds:
            models = (getattr(ts, kind)(random_state=seed, verbose=False) for seed in range(SEEDS))
            scores[f"{kind}, by seed"] = [measure(model, part, test) for model in models]
        result.setdefault(f"{len(part)} tweets", {}).update(scores)
    record("own-labels", result)


if __name__ == "__main__":
    main()
