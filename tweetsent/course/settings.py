"""What decides a run's result, and whether a stored record still has that result.

A record stores every setting, defaults included, and what our own code made of a few fixed inputs.
So it goes stale when a value, a builder or the reading of tweets changes, and it survives a
refactoring, or a new option that is left at its default.
"""

import inspect
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tweetsent import builders
from tweetsent.classifiers import transformer, wiring
from tweetsent.classifiers.keras_base import KerasClassifier
from tweetsent.classifiers.neural import NetworkClassifier
from tweetsent.classifiers.training import own_generators
from tweetsent.features.checkpoints import REVISIONS
from tweetsent.features.subwords import spell_out
from tweetsent.features.vectors import WordVectors
from tweetsent.quiet_keras import keras
from tweetsent.text.cleaning import anonymise
from tweetsent.text.tokens import MODES, tokenize
from tweetsent.text.vocabulary import index_of

# Raise this when a change that the probes cannot see, to splits or to training, alters a run.
RECIPE_VERSION = 1
PROBE_TWEET = (
    "@al I won’t GO, it's sooo bad :( <3 😡 #NeverAgain at 3:30!!! http://t.co/x &amp; dont"
)
PROBE_WORDS = "i will won wo n't not it 's go so bad sad heart enraged never again number user 3"
PROBE_SIZES = {"vocab_size": 9, "alphabet_size": 9, "num_tags": 9, "num_classes": 3}
TOLERANCE = 2e-3  # Between devices, in the outputs of a probed network.


class Setting(NamedTuple):
    name: str
    value: Any
    is_default: bool = False


def settings_of(value: Any, name: str = "model", is_default: bool = False) -> Iterator[Setting]:
    """An estimator's settings as plain values, down to its members and its builders."""
    if hasattr(value, "get_params"):
        yield Setting(name, type(value).__name__)
        given = value.get_params(deep=False)
        for handled in ("verbose", "builder_options", "encoder_options", "members", "stages"):
            given.pop(handled, None)
        yield from _arguments(type(value), given, name)
        if hasattr(value, "make_members"):
            yield from settings_of(value.make_members(), f"{name}.members")
        if isinstance(value, KerasClassifier):
            yield Setting(f"{name}.precision", keras.config.dtype_policy().name)
        if isinstance(value, NetworkClassifier):
            yield from _network_settings(value, name)
        if isinstance(value, transformer.TransformerClassifier):
            yield from _transformer_settings(value, name)
    elif isinstance(value, dict | list | tuple):
        items = value if isinstance(value, dict) else dict(enumerate(value))
        yield Setting(name, list(map(str, items)), is_default)
        for key, item in items.items():
            yield from settings_of(item, f"{name}.{key}", is_default)
    elif isinstance(value, Path) or (isinstance(value, str) and name.endswith(".vectors")):
        yield Setting(name, Path(value).name, is_default)
    else:
        plain = value.item() if isinstance(value, np.generic) else value
        yield Setting(name, getattr(plain, "__name__", plain), is_default)


def _arguments(function: Any, given: dict[str, Any], name: str) -> Iterator[Setting]:
    defaults = {key: p.default for key, p in inspect.signature(function).parameters.items()}
    for key, value in given.items():
        yield from settings_of(value, f"{name}.{key}", repr(value) == repr(defaults.get(key)))


def _network_settings(model: NetworkClassifier, name: str) -> Iterator[Setting]:
    steps = {"builder": (model.builder, model.builder_options or {})}
    if "encoder" in wiring.arguments_of(model.builder):
        steps = {"encoder": (model.encoder, model.encoder_options or {}), **steps}
    calls = []
    for role, (builder, options) in steps.items():
        function = wiring.function_of(builder)
        parameters = inspect.signature(function).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        yield from _arguments(function, defaults | options, f"{name}.{role}")
        calls.append((function, options))
    yield Setting(f"{name}.outputs", _probe_once(calls, bool(model.features)))
    yield Setting(f"{name}.vector choice", _probe_vectors(model.mode))


def _transformer_settings(model: transformer.TransformerClassifier, name: str) -> Iterator[Setting]:
    yield Setting(f"{name}.revision", REVISIONS.get(str(model.checkpoint)))
    yield Setting(f"{name}.text", (spell_out if model.spell_out else anonymise)(PROBE_TWEET))
    for rule in ("BASE_RATE", "WARM_UP", "TWEETS_READ", "FEWEST_EPOCHS", "MOST_EPOCHS"):
        yield Setting(f"{name}.{rule.lower()}", getattr(transformer, rule))
    yield Setting(f"{name}.leans", list(transformer.LEANS))
    sizes = {"width": 4, "depth": 1, "heads": 2, "hidden": 8}
    yield Setting(f"{name}.outputs", _probe_once([(builders.transformer, sizes)], False))


_probed: dict[Any, list[float]] = {}


def _probe_once(calls: list[tuple[Any, dict[str, Any]]], features: bool) -> list[float]:
    if (key := (repr(calls), features)) not in _probed:
        _probed[key] = _probe_network(calls, features)
    return _probed[key]


def _probe_network(calls: list[tuple[Any, dict[str, Any]]], features: bool) -> list[float]:
    """What a builder's network makes of fixed ids, with fixed weights and a small vocabulary."""
    sizes: dict[str, Any] = PROBE_SIZES | {"embedding_dim": 4, "num_features": 4 * features}
    rng = np.random.RandomState(0)  # Unlike default_rng, it is the same in every NumPy.
    with own_generators():
        for function, options in calls:
            free = {name: size for name, size in sizes.items() if name not in options}
            sizes["encoder"] = network = wiring.call_builder(function, free, options)
    shapes = [tuple(weight.shape) for weight in network.weights]
    network.set_weights([rng.normal(0, 1.5 / np.sqrt(np.prod(s[:-1]) + 3), s) for s in shapes])
    batch = [rng.randint(1, 9, (3, tensor.shape[1] or 8)) for tensor in network.inputs]
    outputs = network(batch[0] if len(batch) == 1 else batch)
    return keras.ops.convert_to_numpy(outputs).astype(float).round(4).ravel().tolist()


@cache
def _probe_vectors(mode: str) -> int:
    rows = index_of(PROBE_WORDS.split())
    vectors = WordVectors(rows, np.eye(len(rows), dtype=np.float16))
    found = (vectors.get(token) for token in tokenize(PROBE_TWEET, mode))
    return zlib.crc32(b"|".join(b"" if each is None else each.tobytes() for each in found))


def shared_settings() -> Iterator[Setting]:
    yield Setting("recipe", RECIPE_VERSION)
    for mode in MODES:
        yield Setting(f"{mode} tokens", " ".join(tokenize(PROBE_TWEET, mode)), is_default=True)


def changed(stored: dict[str, Any], today: list[Setting]) -> list[str]:
    """The names of the settings that are not what they were for a stored record."""

    def same(name: str, then: Any, now: Any) -> bool:
        if name.endswith(".outputs"):
            return len(then) == len(now) and np.allclose(then, now, atol=TOLERANCE)
        return bool(then == now)

    return [
        name
        for name, value, is_default in today
        if not (same(name, stored[name], value) if name in stored else is_default)
    ]
