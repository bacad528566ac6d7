"""Accuracy and speed from raw text on SemEval-2017's test set: VADER, our models, the teacher.

Each system runs in a new process and is timed on tweets that it has not tokenised before.
"""

import argparse
import json
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import tweetsent as ts
from benchmarks.record import peak_megabytes, record
from tweetsent.data.benchmarks import POLARITIES
from tweetsent.data.splits import bundled_splits
from tweetsent.experiments.profiles import PROFILES, shipped
from tweetsent.experiments.runner import Runner

TEST_SET = "twitter-2017test"
TEACHER_TWEETS = 1000  # Enough to time it. Its score comes from the recipe's record.


def vader() -> Callable[[list[str]], Any]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()

    def predict(texts: list[str]) -> Any:
        scores = np.array([analyser.polarity_scores(text)["compound"] for text in texts])
        return np.array(POLARITIES)[1 + (scores >= 0.05) - (scores <= -0.05)]

    return predict


def predictor(name: str, folder: Path, checkpoint: str) -> Callable[[list[str]], Any]:
    if name == "Teacher":
        from recipes import teacher

        model = teacher.train(checkpoint, folder)
        return lambda texts: teacher.label(model, texts)
    if name == "VADER":
        return vader()
    return ts.load("sentiment" if name == "Student" else folder / f"{name}.tweetsent").predict


def measure(name: str, folder: Path, checkpoint: str) -> dict[str, float]:
    test = ts.load_semeval(TEST_SET)
    texts = test["text"].tolist()[: TEACHER_TWEETS if name == "Teacher" else None]
    predict = predictor(name, folder, checkpoint)
    predict(["warm up"])
    started = time.perf_counter()
    predicted = predict(texts)
    speed = len(texts) / (time.perf_counter() - started)
    if name == "Teacher":
        bundled = json.loads((shipped("figures") / "runs/bundled.json").read_text("utf-8"))
        recall = bundled["tasks"]["sentiment"]["test"]["teacher"]
    else:
        recall = ts.average_recall(test["label"], predicted)
    return {
        "average recall": recall,
        "tweets per second": round(speed),
        "peak MB": peak_megabytes(),
    }


def train_peers(folder: Path) -> None:
    """TF-IDF on the student's gold data, and MDSENT in setting 2, unless they are saved already."""
    if not (path := folder / "TF-IDF.tweetsent").exists():
        train = bundled_splits("sentiment").train
        ts.LinearClassifier(class_weight="balanced").fit(train["text"], train["label"]).save(path)
    if not (path := folder / "MDSENT.tweetsent").exists():
        Runner(PROFILES["paper"], Path()).model("setting2").save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the work folder of `make weights`")
    parser.add_argument("--checkpoint", default="FacebookAI/roberta-base")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    names = ["VADER", "Student", "TF-IDF", "MDSENT"]
    names += ["Teacher"] if (arguments.folder / "teacher.pt").exists() else []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(train_peers, arguments.folder).result()
        systems = {
            n: pool.submit(measure, n, arguments.folder, arguments.checkpoint).result()
            for n in names
        }
    record("scoring", {"systems": systems})


if __name__ == "__main__":
    main()
