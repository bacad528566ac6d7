"""Every experiment in the course: its data, its classifier, and how it may be scored."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from tweetsent.classifiers.cascade import Cascade
from tweetsent.classifiers.linear import LinearClassifier
from tweetsent.classifiers.papers import MDSENT, DeepAnalyzer
from tweetsent.course import fine_tuned, tuned
from tweetsent.course.profiles import Profile
from tweetsent.course.records import WHOLE

ABLATION_SEEDS = 3
FOLDS = 4


@dataclass(frozen=True)
class Experiment:
    system: str
    variant: str
    task: str
    make: Callable[[Profile], Any]
    bases: tuple[str, ...] = ()  # Experiments whose fitted models this one starts from.
    scoring: Literal["test", "dev", "cross-validation"] = "test"  # Trials never see a test set.
    most_seeds: int = 5
    folds: int = FOLDS

    def variant_of(self, member: str) -> str:
        """The name in ``results.csv`` of the run itself or of one of its members."""
        if member == WHOLE:
            return self.variant
        # DeepAnalyzer's CNN and RNN runs are the two members of its ensemble.
        return member if self.variant == "ensemble" else f"{self.variant}/{member}"


def _mdsent(profile: Profile, **options: Any) -> Any:
    small: dict[str, Any] = {"filters": 16, "max_epochs": 8} if profile.sample else {}
    return MDSENT(vectors=profile.vectors, sample=profile.sample, **small | options)


def _fused(profile: Profile) -> Any:
    lr, cnn = _mdsent(profile).make_members().values()
    return cnn.set_params(features=lr.features)


def _two_stage(profile: Profile) -> Any:
    return Cascade([_mdsent(profile), _mdsent(profile)])


def _deep(profile: Profile, **options: Any) -> Any:
    return DeepAnalyzer(vectors=profile.vectors, **options)


def _cascade(profile: Profile) -> Any:
    return Cascade([_deep(profile, subtask=level) for level in "abc"], share_encoder=True)


def _tfidf(profile: Profile) -> Any:
    return LinearClassifier(class_weight="balanced")


_sentiment = partial(Experiment, "mdsent")
_offence = partial(Experiment, "deepanalyzer")
_transformer = partial(Experiment, "transformer")
_ABLATION: dict[str, Any] = {"most_seeds": ABLATION_SEEDS}
_TRIAL: dict[str, Any] = {"scoring": "dev", "most_seeds": 1}
OTHER_HEADS = {"b": ("dense_head", "bag_of_tags"), "c": ("dense_head", "pos_lstm")}

EXPERIMENTS: dict[str, Experiment] = {
    "trial-no-hidden": _sentiment("trial", "setting1", partial(_mdsent, hidden=()), **_TRIAL),
    "trial-hidden-100": _sentiment("trial", "setting1", partial(_mdsent, hidden=(100,)), **_TRIAL),
    "setting1": _sentiment("setting1", "setting1", _mdsent),
    "setting2": _sentiment("setting2", "setting2", _mdsent),
    "fused": _sentiment("fused", "setting1", _fused, **_ABLATION),
    "two-stage": _sentiment("two-stage", "subjectivity", _two_stage, **_ABLATION),
    **{
        f"trial-{name}": _sentiment("trial", "setting2", make, **_TRIAL)
        for name, make in tuned.SENTIMENT_TRIALS.items()
    },
    "stopped": _sentiment("stopped", "setting2", tuned.sentiment_stopped),
    "tuned": _sentiment("tuned", "setting2-pooled", tuned.sentiment),
    "deep-a": _offence("ensemble", "olid-a", _deep),
    "deep-a-rich": _offence("rich", "olid-a", partial(_deep, mode="rich"), **_ABLATION),
    "tfidf-a": _offence("tfidf", "olid-a", _tfidf, most_seeds=1),
    "tuned-a": _offence("tuned", "olid-a", tuned.offence),
    "trial-a-annealed": _offence("trial", "olid-a", tuned.offence_annealed, **_TRIAL),
}
for _level in "bc":
    _task, _head = f"olid-{_level}", partial(_deep, subtask=_level)
    EXPERIMENTS |= {
        f"trial-{_level}-frozen": _offence(
            "trial", _task, partial(_head, freeze_encoder=True), ("deep-a",), **_TRIAL
        ),
        f"trial-{_level}-unfrozen": _offence(
            "trial", _task, partial(_head, freeze_encoder=False), ("deep-a",), **_TRIAL
        ),
        f"deep-{_level}": _offence("ensemble", _task, _head, ("deep-a",)),
        **{
            f"deep-{_level}-{head}": _offence(
                head, _task, partial(_head, head=head), ("deep-a",), **_ABLATION
            )
            for head in OTHER_HEADS[_level]
        },
        f"tfidf-{_level}": _offence("tfidf", _task, _tfidf, most_seeds=1),
        f"trial-{_level}": _offence(
            "trial", _task, tuned.target_candidates, scoring="cross-validation", most_seeds=1
        ),
        f"tuned-{_level}": _offence("tuned", _task, partial(tuned.target, level=_level)),
    }
EXPERIMENTS["cascade"] = _offence(
    "cascade", "olid-abc", _cascade, ("deep-a", "deep-b", "deep-c"), **_ABLATION
)
for _name, _task in {"sentiment": "setting2", "a": "olid-a"}.items():
    EXPERIMENTS[f"transformer-{_name}"] = _transformer(
        "default", _task, fine_tuned.transformer, **_ABLATION
    )
_best = partial(_transformer, "best", most_seeds=1)
EXPERIMENTS |= {
    "best-sentiment": _best("setting2", partial(fine_tuned.roberta, metric="f1_pn")),
    "trial-roberta-a": _transformer("trial", "olid-a", fine_tuned.roberta, **_TRIAL),
    "best-a": _best("olid-a", fine_tuned.best_a, ("trial-roberta-a", "transformer-a", "tuned-a")),
}
_FOLDED: dict[str, Any] = {"scoring": "cross-validation", "folds": 3, "most_seeds": 1}
for _level in "bc":
    _task, _from_a = f"olid-{_level}", (fine_tuned.roberta_target, ("trial-roberta-a",))
    EXPERIMENTS |= {
        f"trial-roberta-{_level}-folds": _transformer("trial", _task, *_from_a, **_FOLDED),
        f"trial-minilm-{_level}-folds": _transformer(
            "trial", _task, fine_tuned.transformer, **_FOLDED
        ),
        f"trial-roberta-{_level}": _transformer("trial", _task, *_from_a, **_TRIAL),
    }
EXPERIMENTS |= {
    "trial-c-cnn": _offence("trial", "olid-c", tuned.target_cnn, **_TRIAL),
    "trial-minilm-c": _transformer("trial", "olid-c", fine_tuned.transformer, **_TRIAL),
    "best-b": _best("olid-b", fine_tuned.best_b, ("trial-roberta-b", "tuned-b")),
    "best-c": _best(
        "olid-c", fine_tuned.best_c, ("trial-roberta-c", "trial-minilm-c", "trial-c-cnn")
    ),
}
