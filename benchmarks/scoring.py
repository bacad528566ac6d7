"""Accuracy and speed from raw text on SemEval-2017's test set: VADER, our models, the teacher.

Each system runs in a new process and is timed on tweets that it has not tokenised before. The
teacher needs the ``transformer`` extra.
"""

import json
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import tweetsent as ts
from benchmarks.record import peak_megabytes, record
from tweetsent.course.profiles import PROFILES, shipped
from tweetsent.data.benchmarks import POLARITIES

TEST_SET = "twitter-2017test"
TEACHER_TWEETS = 1000  # Enough to time it. Its score comes from the recipe's record.
WARM_UP = ["warm up"] * 64  # Enough for a bundled model to multiply out its word table.


def vader() -> Callable[[list[str]], Any]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()

    def predict(texts: list[str]) -> Any:
        scores = np.array([analyser.polarity_scores(text)["compound"] for text in texts])
        return np.array(POLARITIES)[1 + (scores >= 0.05) - (scores <= -0.05)]

    return predict


def predictor(name: str, folder: Path) -> Callable[[list[str]], Any]:
    if name == "Teacher":
        from recipes import teacher

        # Fine-tuning does not change its speed.
        return teacher.untrained(teacher.CHECKPOINT)["sentiment"].predict
    if name == "VADER":
        return vader()
    return ts.load("sentiment" if name == "Student" else folder / f"{name}.tweetsent").predict


def measure(name: str, folder: Path) -> dict[str, float]:
    test = ts.load_semeval(TEST_SET)
    texts = test["text"].tolist()[: TEACHER_TWEETS if name == "Teacher" else None]
    predict = predictor(name, folder)
    predict(WARM_UP)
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
    """TF-IDF on the student's gold data, and MDSENT in setting 2."""
    from tweetsent.course.runner import Runner  # Here, since TensorFlow would add to every peak.
    from tweetsent.data.splits import bundled_splits

    train = bundled_splits("sentiment").train
    plain = ts.LinearClassifier(class_weight="balanced").fit(train["text"], train["label"])
    plain.save(folder / "TF-IDF.tweetsent")
    Runner(PROFILES["paper"], Path()).model("setting2").save(folder / "MDSENT.tweetsent")


def main() -> None:
    names = ["VADER", "Student", "TF-IDF", "MDSENT", "Teacher"]
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pool.submit(train_peers, Path(folder)).result()
        systems = {name: pool.submit(measure, name, Path(folder)).result() for name in names}
    record("scoring", {"systems": systems})


if __name__ == "__main__":
    main()
