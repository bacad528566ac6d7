"""Classify tweets with Keras: two SemEval systems, small bundled models, and your own labels.

Names are imported when first used, so that ``import tweetsent`` does not load TensorFlow.
"""

import importlib
from typing import Any

from tweetsent.backend import import_keras_quietly

__version__ = "0.1.0"

_NAMES = {
    "data.benchmarks": ("load_semeval", "load_olid"),
    "data.reading": ("read_tweets",),
    "text.tokens": ("tokenize",),
    "features": ("LexiconFeatures", "ClusterFeatures", "NgramFeatures", "PosTags", "BagOfTags"),
    "classifiers.archive": ("load",),
    "classifiers.cascade": ("Cascade",),
    "classifiers.ensemble": ("Ensemble",),
    "classifiers.linear": ("LinearClassifier",),
    "classifiers.neural": ("NetworkClassifier",),
    "classifiers.papers": ("MDSENT", "DeepAnalyzer"),
    "classifiers.transfer": ("TweetClassifier",),
    "evaluation.metrics": ("f1_pn", "average_recall", "macro_f1", "confusion_matrix"),
    "evaluation.significance": ("report", "bootstrap_interval", "paired_test"),
    "experiments.course": ("start",),
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
__all__ = ["builders", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name == "builders":
        import_keras_quietly()
        return importlib.import_module("tweetsent.builders")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'tweetsent' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tweetsent.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
