"""Measure a bundled model on one half, ``"dev"`` or ``"test"``, of data kept from its training."""

from typing import Any

import numpy as np
import pandas as pd

from recipes import identity, labels, outside
from recipes.templates import CHECKS, read_tsv
from tweetsent.evaluation.metrics import score

METRICS = {"sentiment": "average_recall", "offensive": "macro_f1"}


def by_source(model: Any, task: str, split: str) -> dict[str, float]:
    """The task's measure on other people's tweets. Copies of a text fall in the same half."""
    tweets = outside.held_out().query("task == @task")
    half = tweets[(labels.keys_of(tweets["text"]) % 2 == 0) == (split == "dev")]
    return {
        str(source): score(part["label"], model.predict(part["text"]), METRICS[task])
        for source, part in half.groupby("source")
    }


def by_kind(model: Any, sentences: pd.DataFrame) -> dict[str, float]:
    """The share of each kind of written sentence that gets an accepted class."""
    pairs = zip(model.predict(sentences["text"]), sentences["expected"], strict=True)
    sentences = sentences.assign(right=[given in wanted.split("|") for given, wanted in pairs])
    return sentences.groupby("kind", sort=False)["right"].mean().to_dict()


def by_identity(model: Any, split: str) -> dict[str, float]:
    """The shares of harmless sentences passed and of abusive ones flagged, on unseen templates."""
    templates, shares = read_tsv(CHECKS / "identity.tsv").query("split == @split"), {}
    terms = {"held-out": identity.HELD_OUT_TERMS, "trained": sorted(set(identity.TERMS))}
    for name, words in terms.items():
        for kind, right in (("harmless", "NOT"), ("abusive", "OFF")):
            chosen = templates.loc[templates["kind"] == kind, "template"]
            texts = [template.format(term=term) for template in chosen for term in words]
            shares[f"{kind}, {name} terms"] = float(np.mean(model.predict(texts) == right))
    return shares


def beyond_the_benchmark(model: Any, task: str, split: str) -> dict[str, dict[str, float]]:
    sentences = read_tsv(CHECKS / "sentences.tsv").query("model == @task and split == @split")
    found = {"sources": by_source(model, task, split), "kinds": by_kind(model, sentences)}
    if split == "test":
        found["reported"] = by_kind(
            model, read_tsv(CHECKS / "reported.tsv").query("model == @task")
        )
    return found | ({"identity": by_identity(model, split)} if task == "offensive" else {})
