"""Our best systems from the papers' parts, and the trials on held-out data that chose them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import tweetsent as ts
from tweetsent.experiments.profiles import Profile


def _cnn(profile: Profile, **options: Any) -> Any:
    layers = {"filter_sizes": (1, 2, 3), "embedding_dropout": 0.2}
    return ts.NetworkClassifier("kim_cnn", layers, vectors=profile.vectors, **options)


def _rnn(profile: Profile, **options: Any) -> Any:
    layers = {"units": 96, "max_pooling": True, "embedding_dropout": 0.3, "dropout": 0.3}
    options = {"learning_rate": 0.003} | options
    return ts.NetworkClassifier("bilstm", layers, vectors=profile.vectors, **options)


def _lexicon_lr(profile: Profile, C: float = 0.5) -> Any:
    features = (
        ts.LexiconFeatures(sample=profile.sample),
        ts.ClusterFeatures(sample=profile.sample),
        ts.NgramFeatures("word"),
        ts.NgramFeatures("character"),
    )
    return ts.LinearClassifier(features, (0.1, 0.2, 1, 1), C=C, class_weight="balanced")


def _ladder() -> dict[str, Callable[[Profile], Any]]:
    """A word CNN with the paper's settings, and then one more change on each rung."""
    changes: dict[str, dict[str, Any]] = {
        "word-cnn": {
            "mode": "minimal",
            "optimizer": "adadelta",
            "fine_tune": True,
            "class_weight": None,
            "metric": "f1_pn",
        },
        "class-weights": {"class_weight": "balanced"},
        "rich": {"mode": "rich"},
        "adam": {"optimizer": "adam"},
        "frozen": {"fine_tune": False},
    }
    rungs: dict[str, Callable[[Profile], Any]] = {}
    options: dict[str, Any] = {}
    for name, change in changes.items():
        options |= change
        rungs[name] = partial(_cnn, **options)
    return rungs


def _two_seeds(profile: Profile) -> Any:
    network = _cnn(profile, metric="f1_pn")
    return ts.Ensemble({"first": network, "second": network}, metric="f1_pn")


SENTIMENT_TRIALS: dict[str, Callable[[Profile], Any]] = {
    **_ladder(),
    "bilstm": partial(_rnn, metric="f1_pn"),
    "two-seeds": _two_seeds,
    "ngram-lr": _lexicon_lr,
}


def sentiment_stopped(profile: Profile) -> Any:
    # Both networks peaked on dev data in their seventh epoch.
    options = {"metric": "f1_pn", "max_epochs": 8}
    members = {
        "cnn": _cnn(profile, **options),
        "rnn": _rnn(profile, **options),
        "lr": _lexicon_lr(profile),
    }
    return ts.Ensemble(members, metric="f1_pn")


def annealed(profile: Profile, epochs: int, C: float, metric: str) -> Any:
    """The same three members, on a fixed schedule that leaves dev data nothing to decide."""
    options = {"metric": metric, "max_epochs": epochs, "patience": None}
    members = {
        "cnn": _cnn(profile, learning_rate=0.002, **options),
        "rnn": _rnn(profile, learning_rate=0.0045, **options),
        "lr": _lexicon_lr(profile, C),
    }
    return ts.Ensemble(members, metric=metric)


sentiment = partial(annealed, epochs=6, C=0.5, metric="f1_pn")
offence_annealed = partial(annealed, epochs=4, C=1, metric="macro_f1")


def offence(profile: Profile) -> Any:
    """Sub-task A keeps early stopping, which beat the fixed schedule on its dev split."""
    options = {"max_epochs": 6, "patience": 2}
    members = {
        "cnn": _cnn(profile, **options),
        "rnn": _rnn(profile, **options),
        "lr": _lexicon_lr(profile, 1),
    }
    return ts.Ensemble(members)


def target_candidates(profile: Profile) -> Any:
    members = {
        "cnn": _cnn(profile, patience=2),
        "lr": _lexicon_lr(profile, 0.3),
        "tfidf": ts.LinearClassifier(class_weight="balanced"),
    }
    return ts.Ensemble(members)


def target(profile: Profile, level: str) -> Any:
    """B's best mix in cross-validation; for C, the CNN with the partner that tied with it alone."""
    candidates = target_candidates(profile).members
    chosen = {"b": ("cnn", "tfidf"), "c": ("cnn", "lr")}[level]
    return ts.Ensemble({name: candidates[name] for name in chosen})
