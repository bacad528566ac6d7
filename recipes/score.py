"""Score the finished models and their teacher, and write the record behind the model card."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import tweetsent as ts
from recipes import labels, lessons
from recipes.corpus import TASKS, load_corpus
from recipes.measures import METRICS, beyond_the_benchmark, by_identity
from recipes.student import calibrate
from recipes.templates import CHECKS, read_tsv
from tweetsent.course.profiles import shipped
from tweetsent.evaluation.metrics import class_positions, score
from tweetsent.evaluation.significance import calibration


def on_the_benchmark(model: Any, task: str, tweets: pd.DataFrame) -> dict[str, Any]:
    """The student's and the teacher's scores. The teacher is calibrated as the student was."""
    classes, metric = TASKS[task], METRICS[task]
    teacher = labels.look_up(tweets["text"])[1][task]
    in_dev = (tweets["split"] == "dev").to_numpy()
    scale, shift = calibrate(teacher[in_dev], class_positions(tweets[task][in_dev], classes), task)
    found: dict[str, Any] = {"metric": metric, "teacher's shift": (shift / scale).tolist()}
    for split, rows in {"dev": in_dev, "test": ~in_dev}.items():
        gold, probabilities = tweets[task][rows], model.predict_proba(tweets["text"][rows])
        ours, theirs = model.decide(probabilities), model.decide(scale * teacher[rows] + shift)
        found[split] = {
            "student": score(gold, ours, metric),
            "teacher": score(gold, theirs, metric),
            "gap": ts.paired_test(gold, ours, theirs, metric)[:3],
            "bins": calibration(gold, probabilities, np.array(classes)).to_dict("list"),
        }
    return found


def measure(folder: Path, earlier: Path | None) -> dict[str, Any]:
    corpus = load_corpus(folder)
    train, scored = corpus[corpus["split"] == "train"], corpus[corpus["split"] != "train"]
    tasks, beyond = {}, {}
    for task in TASKS:
        models = {"bundled": ts.load(task)}
        if earlier:
            models[earlier.name] = ts.load(earlier / f"{task}.tweetsent")
        tasks[task] = on_the_benchmark(models["bundled"], task, scored[scored["source"] == task])
        beyond[task] = {name: beyond_the_benchmark(m, task, "test") for name, m in models.items()}
    olid = train[train["source"] == "offensive"]
    plain = ts.LinearClassifier(class_weight="balanced").fit(olid["text"], olid["offensive"])
    models = {"bundled": ts.load("offensive"), "TF-IDF on OLID alone": plain}
    read = lessons.read(corpus)
    kinds = read_tsv(CHECKS / "sentences.tsv").query("split == 'test'")["kind"]
    return {
        "sentences of each kind": kinds.value_counts(sort=False).to_dict(),
        "training texts": read["source"].value_counts().to_dict(),
        "tasks": tasks,
        "beyond the benchmark": beyond,
        "identity": {name: by_identity(model, "test") for name, model in models.items()},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the corpus is kept once it is gathered")
    parser.add_argument("--earlier", type=Path, help="a release's two models, in a folder so named")
    record = json.dumps(measure(**vars(parser.parse_args())))
    (shipped("figures") / "runs" / "bundled.json").write_text(record + "\n", encoding="utf-8")
