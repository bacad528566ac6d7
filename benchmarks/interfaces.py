"""Time every way in, for each kind of classifier, as a ratio to VADER in the same run.

Each kind runs in a new process, on tweets that it meets only once, many of them with emoji.
A long text is several tweets joined, about as much as a model reads. A case that would take over
``MOST_SECONDS``, to judge by the size before it, is not run.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd

import tweetsent as ts
from benchmarks.record import megabytes, peak_megabytes, record, recorded
from benchmarks.scoring import vader
from recipes.outside import read_unlabelled
from tweetsent.data.downloads import sources

SIZES = (1, 1000, 100_000)
MOST_SECONDS = 60
JOINED = 7
KINDS: dict[str, Callable[[], Any]] = {
    "LinearClassifier": lambda: ts.LinearClassifier(),
    "TweetClassifier": lambda: ts.TweetClassifier(max_epochs=1, verbose=False),
    "NetworkClassifier": lambda: ts.NetworkClassifier(max_epochs=1),
    "MDSENT": lambda: ts.MDSENT(max_epochs=1, verbose=False),
    "DeepAnalyzer": lambda: ts.DeepAnalyzer(max_epochs=1, verbose=False),
    "TransformerClassifier": lambda: ts.TransformerClassifier(max_epochs=1, verbose=False),
}
# What a VADER user would write in place of a command.
VADER_SCRIPT = """import csv, sys
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
score, out = SentimentIntensityAnalyzer().polarity_scores, csv.writer(sys.stdout)
out.writerows([*row, score(row[0])["compound"]] for row in csv.reader(open(sys.argv[1])))"""


def write_tweets(folder: Path) -> None:
    """A file of each size, and one with every tweet."""
    names = [name for name in sources() if "swiit" in name or "crisislex" in name]
    texts = pd.Series([text for name in names for text in read_unlabelled(name)], name="text")
    table = texts[texts.str.strip() != ""].drop_duplicates().sample(frac=1, random_state=0)
    table.to_json(folder / "all.json", orient="values")
    for size in SIZES:  # The labels only give `evaluate` and `shares` something to read.
        labels = [("negative", "neutral", "positive")[row % 3] for row in range(size)]
        table[:size].to_frame().assign(label=labels).to_csv(folder / f"{size}.csv", index=False)


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def train(kind: str, path: str) -> None:
    data = ts.load_semeval("twitter-2016train").head(1000)
    KINDS[kind]().fit(data["text"], data["label"]).save(path)


def in_python(source: str, folder: Path) -> dict[str, float]:
    """Seconds for each case, once the model has answered for the first time."""
    warnings.simplefilter("ignore")  # Of long texts that are cut.
    texts = json.loads((folder / "all.json").read_text("utf-8"))
    model: Any = None if source == "VADER" else ts.load(source)
    predict = vader() if model is None else model.predict
    calls = {"predict": predict, "predict_proba": getattr(model, "predict_proba", predict)}
    predict(["warm up"])
    found = {"load": seconds(vader) if model is None else seconds(ts.load, source)}
    fresh = iter(texts)
    streams = {
        "short": fresh,
        "long": (" ".join(texts[i - JOINED : i]) for i in range(len(texts), JOINED, -1)),
    }
    for length, stream in streams.items():
        for name, call in {**calls, **({"explain": model.explain} if model else {})}.items():
            given = [text if name == "explain" else [text] for text in islice(stream, 21)]
            found[f"{name}, 1 {length}"] = statistics.median(seconds(call, x) for x in given)
        for name, call in calls.items():
            found[f"{name}, 1,000 {length}"] = taken = seconds(call, list(islice(stream, 1000)))
        if 100 * taken < MOST_SECONDS:
            found[f"predict, 100,000 {length}"] = seconds(predict, list(islice(stream, SIZES[-1])))
    return found | {"peak MB": peak_megabytes()}


def cold(*arguments: str | Path) -> tuple[float, int]:
    """The seconds and the peak memory of a new Python process."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    process = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(process, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - started, megabytes(usage)


def from_cold(source: str, folder: Path, largest: bool) -> dict[str, float]:
    found: dict[str, float] = {}
    cases = [("predict", size) for size in SIZES[: 3 if largest else 2]]
    for command, size in [*cases, ("evaluate", 1000), ("shares", 1000)]:
        file = folder / f"{size}.csv"
        ours = ("-m", "tweetsent", command, file, "--model", source)
        taken, memory = cold("-c", VADER_SCRIPT, file) if source == "VADER" else cold(*ours)
        found[f"tweetsent {command}, {size:,}"] = taken
        found["the commands' peak MB"] = max(memory, found.get("the commands' peak MB", 0))
    return found


def keep(kind: str, ours: dict[str, float], theirs: dict[str, float]) -> None:
    """Record one kind beside this run's VADER, and leave the other kinds as they were."""
    ratios = {
        case: round(theirs[case] / taken, 3)
        for case, taken in ours.items()
        if case in theirs and not case.endswith("MB")
    }
    found = {"seconds, or MB": {case: round(x, 6) for case, x in ours.items()}, "ratio": ratios}
    record("interfaces", {"kinds": recorded("interfaces").get("kinds", {}) | {kind: found}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="*", default=["bundled", *KINDS])
    kinds, found = parser.parse_args().kinds, {}
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pool.submit(write_tweets, Path(name)).result()  # A child's peak starts at its parent's.
        for kind in ["VADER", *kinds]:
            source = "sentiment" if kind == "bundled" else kind
            if kind in KINDS:
                source = str(Path(name, f"{kind}.tweetsent"))
                pool.submit(train, kind, source).result()
            warm = pool.submit(in_python, source, Path(name)).result()
            found[kind] = warm | from_cold(source, Path(name), "predict, 100,000 short" in warm)
            keep(kind, found[kind], found["VADER"])


if __name__ == "__main__":
    main()
