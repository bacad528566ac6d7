"""Time every way in, for each kind of classifier, as a ratio to VADER in the same run.

Each kind runs in a new process, on tweets that it meets only once, many of them with emoji.
A long text is several tweets joined, about as much as a model reads. A case that would take over
``MOST_SECONDS``, to judge by the size before it, is not run.
"""

import argparse
import json
import os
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

import numpy as np
import pandas as pd

import tweetsent as ts
from benchmarks.record import megabytes, peak_megabytes, record, recorded
from benchmarks.scoring import WARM_UP, vader
from recipes.outside import read_unlabelled
from tweetsent.data.downloads import sources

SIZES = (1, 1000, 100_000)
MOST_SECONDS = 30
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

Timings = dict[str, tuple[float, ...]]  # For each case, our seconds and VADER's just after them.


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


def in_python(source: str, folder: Path) -> tuple[Timings, int]:
    """Each case, once the model has answered for the first time; and the peak memory."""
    warnings.simplefilter("ignore")  # Of long texts that are cut.
    texts = json.loads((folder / "all.json").read_text("utf-8"))
    model, peer = ts.load(source), vader()
    model.predict(WARM_UP)
    found: Timings = {}
    streams = {
        "short": iter(texts),
        "long": (" ".join(texts[i - JOINED : i]) for i in range(len(texts), JOINED, -1)),
    }
    for length, stream in streams.items():
        for name in ("predict", "predict_proba", "explain"):
            call = getattr(model, name)
            pairs = [
                (seconds(call, text if name == "explain" else [text]), seconds(peer, [text]))
                for text in islice(stream, 21)
            ]
            found[f"{name}, 1 {length}"] = tuple(np.median(pairs, axis=0).tolist())
        taken = 0.0
        for name, size in [("predict_proba", 1000), ("predict", 1000), ("predict", 100_000)]:
            if taken * size / 1000 < MOST_SECONDS:
                batch = list(islice(stream, size))
                taken = seconds(getattr(model, name), batch)
                # VADER's time is in proportion to the texts, so a part of them will do.
                theirs = seconds(peer, batch[:10_000]) * size / len(batch[:10_000])
                found[f"{name}, {size:,} {length}"] = taken, theirs
    peak = peak_megabytes()  # Before a second copy of the model is loaded.
    return found | {"load": (seconds(ts.load, source), seconds(vader))}, peak


def cold(*arguments: str | Path) -> tuple[float, int]:
    """The seconds and the peak memory of a new Python process."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    process = os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(process, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - started, megabytes(usage)


def from_cold(source: str, folder: Path, largest: bool) -> tuple[Timings, int]:
    found: Timings = {}
    cases, peak = [("predict", size) for size in SIZES[: 3 if largest else 2]], 0
    for command, size in [*cases, ("evaluate", 1000), ("shares", 1000)]:
        file = folder / f"{size}.csv"
        taken, memory = cold("-m", "tweetsent", command, file, "--model", source)
        found[f"tweetsent {command}, {size:,}"] = taken, cold("-c", VADER_SCRIPT, file)[0]
        peak = max(peak, memory)
    return found, peak


def keep(kind: str, timings: Timings, peaks: dict[str, int]) -> None:
    """Record one kind, and leave the others as they were."""
    found = {
        "seconds": {case: round(ours, 6) for case, (ours, _) in timings.items()},
        "ratio": {case: round(theirs / ours, 3) for case, (ours, theirs) in timings.items()},
        "peak MB": peaks,
    }
    record("interfaces", {"kinds": recorded("interfaces").get("kinds", {}) | {kind: found}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="*", default=["bundled", *KINDS])
    kinds = parser.parse_args().kinds
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pool.submit(write_tweets, Path(name)).result()  # A child's peak starts at its parent's.
        for kind in kinds:
            source = "sentiment" if kind == "bundled" else str(Path(name, f"{kind}.tweetsent"))
            if kind != "bundled":
                pool.submit(train, kind, source).result()
            warm, warm_peak = pool.submit(in_python, source, Path(name)).result()
            commands, peak = from_cold(source, Path(name), "predict, 100,000 short" in warm)
            keep(kind, warm | commands, {"in Python": warm_peak, "the commands": peak})


if __name__ == "__main__":
    main()
