"""Bring a model that tweetsent 0.1 saved, in format 1 or as a pickle, up to date."""

import inspect
from typing import Any

from sklearn.pipeline import make_union

from tweetsent.features.ids import CharacterIds, TagIds, TokenIds
from tweetsent.text.vocabulary import index_of


def upgrade(model: Any) -> None:
    """Give a classifier the options and the fitted attributes that it lacks, in place."""
    state = vars(model)
    if "words_" in state:
        from tweetsent.classifiers.wiring import settle_lengths

        words, characters = TokenIds(model.mode, model.vectors), CharacterIds(model.mode)
        words.vocabulary_, words.vectors_ = index_of(state.pop("words_")), None
        characters.vocabulary_ = index_of(state.pop("alphabet_", []))
        by_name = {"words": words, "characters": characters, "tags": TagIds().fit([])}
        features = state.pop("features_")
        model.transformers_ = [
            make_union(*features) if tensor.name == "features" else by_name[tensor.name]
            for tensor in model.network_.inputs
        ]
        # 0.1 left it to a tweet's batch-mates to make its row long enough.
        settle_lengths(model.network_, model.transformers_)
        model.fine_tune = model.fine_tune or None  # False used to let random vectors learn.
    for name, option in inspect.signature(type(model)).parameters.items():
        if option.default is not option.empty:
            state.setdefault(name, option.default)
    if "coef_" in state:
        state.setdefault("offsets_", 0.0)
    if "classes_" in state:
        state.setdefault("seen_", None)
