"""Our best systems from the papers' parts, and the trials on held-out data that chose them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from tweetsent.classifiers.ensemble import Ensemble
from tweetsent.classifiers.linear import LinearClassifier
from tweetsent.classifiers.neural import NetworkClassifier
from tweetsent.course.profiles import Profile
from tweetsent.features.clusters import ClusterFeatures
from tweetsent.features.lexicons import LexiconFeatures
from tweetsent.features.ngrams import NgramFeatures


def _cnn(profile: Profile, **options: Any) -> Any:
    layers = {"filter_sizes": (1, 2, 3), "embedding_dropout": 0.2}
    return NetworkClassifier("kim_cnn", layers, vectors=profile.vectors, **options)


def _rnn(profile: Profile, **options: Any) -> Any:
    layers = {"units": 96, "max_pooling": True, "embedding_dropout": 0.3, "dropout": 0.3}
    return NetworkClassifier(
        "bilstm", layers, vectors=profile.vectors, learning_rate=0.003, **options
    )


def _lexicon_lr(profile: Profile, C: float = 0.5) -> Any:
    features = (
        LexiconFeatures(sample=profile.sample),
        ClusterFeatures(sample=profile.sample),
        NgramFeatures("word"),
        NgramFeatures("character"),
    )
    return LinearClassifier(features, (0.1, 0.2, 1, 1), C=C, class_weight="balanced")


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
    return Ensemble({"first": network, "second": network}, metric="f1_pn")


SENTIMENT_TRIALS: dict[str, Callable[[Profile], Any]] = {
    **_ladder(),
    "bilstm": partial(_rnn, metric="f1_pn"),
    "two-seeds": _two_seeds,
    "ngram-lr": _lexicon_lr,
}


def _trio(
    profile: Profile, C: float, metric: str, rates: dict[str, float] | None = None, **options: Any
) -> Any:
    """A CNN, a BiLSTM and the lexicon LR. ``options`` go to both networks."""
    networks = {"cnn": _cnn, "rnn": _rnn}
    members = {name: make(profile, metric=metric, **options) for name, make in networks.items()}
    for name, rate in (rates or {}).items():
        members[name].set_params(learning_rate=rate)
    return Ensemble(members | {"lr": _lexicon_lr(profile, C)}, metric=metric)


_sentiment = partial(_trio, C=0.5, metric="f1_pn")
_offence = partial(_trio, C=1, metric="macro_f1")
# A fixed schedule, which leaves dev data nothing to decide.
_ANNEALED: dict[str, Any] = {"patience": None, "rates": {"cnn": 0.002, "rnn": 0.0045}}

# Both networks peaked on dev data in their seventh epoch.
sentiment_stopped = partial(_sentiment, max_epochs=8)
sentiment = partial(_sentiment, max_epochs=6, **_ANNEALED)
# Sub-task A keeps early stopping, which beat the fixed schedule on its dev split.
offence = partial(_offence, max_epochs=6, patience=2)
offence_annealed = partial(_offence, max_epochs=4, **_ANNEALED)


target_cnn = partial(_cnn, patience=2)


def target_candidates(profile: Profile) -> Any:
    members = {
        "cnn": target_cnn(profile),
        "lr": _lexicon_lr(profile, 0.3),
        "tfidf": LinearClassifier(class_weight="balanced"),
    }
    return Ensemble(members)


def target(profile: Profile, level: str) -> Any:
    """B's best mix in cross-validation; for C, the CNN with the partner that tied with it alone."""
    candidates = target_candidates(profile).members
    chosen = {"b": ("cnn", "tfidf"), "c": ("cnn", "lr")}[level]
    return Ensemble({name: candidates[name] for name in chosen})
