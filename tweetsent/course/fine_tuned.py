"""The systems that fine-tune a pretrained transformer."""

from typing import Any

from tweetsent.classifiers.ensemble import Ensemble
from tweetsent.classifiers.transformer import TransformerClassifier
from tweetsent.course import tuned
from tweetsent.course.profiles import Profile
from tweetsent.course.tiny import sample_checkpoint


def transformer(profile: Profile) -> Any:
    """The classifier as a user gets it. The sample downloads no checkpoint."""
    return TransformerClassifier(sample_checkpoint()) if profile.sample else TransformerClassifier()


def roberta(profile: Profile, **options: Any) -> Any:
    """RoBERTa-base for two epochs. Its lower half stays fixed, which saves a third of the time."""
    larger = {"checkpoint": "FacebookAI/roberta-base", "frozen_layers": 6, "learning_rate": 4e-5}
    settings = {"max_epochs": 2, "patience": None, "bfloat16": "always"}
    return transformer(profile).set_params(
        **settings | ({} if profile.sample else larger) | options
    )


def roberta_target(profile: Profile) -> Any:
    """For OLID's B and C, which start from A's encoder. They have few tweets: train less of it."""
    return roberta(profile, batch_size=16, **{} if profile.sample else {"frozen_layers": 8})


def best_a(profile: Profile) -> Any:
    """On dev data these three did better together than any of them alone."""
    members = {"roberta": roberta(profile), "minilm": transformer(profile)}
    return Ensemble(members | {"tuned": tuned.offence(profile)})


def best_b(profile: Profile) -> Any:
    """No mix beat this one in cross-validation by more than noise. The same holds for C's."""
    return Ensemble({"roberta": roberta_target(profile), "tuned": tuned.target(profile, "b")})


def best_c(profile: Profile) -> Any:
    members = {"roberta": roberta_target(profile), "minilm": transformer(profile)}
    return Ensemble(members | {"cnn": tuned.target_cnn(profile)})
