"""Rebuild a saved network from its Keras config: safely, and on any Keras version or device."""

import inspect
import io
import json
import math
import sys
import tempfile
import textwrap
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from typing import Any

import h5py
import numpy as np

import tweetsent.builders  # noqa: F401  Registers the custom layers that a saved network may hold.
from tweetsent.classifiers import wiring
from tweetsent.classifiers.errors import ModelFileError
from tweetsent.classifiers.training import own_generators
from tweetsent.quiet_keras import keras

HALF_PRECISION = ("mixed_float16", "mixed_bfloat16", "float16", "bfloat16")
# These run code, or open other files, as their config tells them to.
BARRED_LAYERS = ("__lambda__", "TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer")
MAX_LAYER_OUTPUT = 2**24  # Numbers for one tweet, or for each of its tokens.


def _objects(node: Any) -> Iterator[dict[str, Any]]:
    """Every dict in a config, children first."""
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _objects(child)
        if isinstance(node, dict):
            yield node


def _drop_newer_options(node: dict[str, Any]) -> None:
    """Each Keras writes options that older ones refuse. Those that are switched off can go."""
    kind = getattr(sys.modules.get(node["module"]), node["class_name"], None)
    if not inspect.isclass(kind) or issubclass(kind, keras.Model):
        return
    makers = [vars(each)["__init__"] for each in kind.__mro__ if "__init__" in vars(each)]
    known = {name for maker in makers for name in inspect.signature(maker).parameters}
    spent = issubclass(kind, keras.Initializer)  # The saved weights replace whatever it draws.
    for name in node["config"].keys() - known - {"name"}:
        if spent or node["config"][name] is None or node["config"][name] is False:
            del node["config"][name]


def _make_portable(config: dict[str, Any]) -> dict[str, Any]:
    """Change a config in place to float32 and to this Keras. Gives the custom objects in it."""
    custom: dict[Any, Any] = {}
    for node in _objects(config):
        node.pop("compile_config", None)
        if node.get("dtype") in HALF_PRECISION:
            node["dtype"] = "float32"
        kind, inner = node.get("class_name"), node.get("config")
        if kind in BARRED_LAYERS:
            what = "a Python lambda" if kind == "__lambda__" else f"a {kind}"
            raise ModelFileError(f"its network holds {what}, which would run code on loading")
        if kind == "DTypePolicy" and inner and inner["name"] in HALF_PRECISION:
            inner["name"] = "float32"
        if kind is None or kind.startswith("__"):
            continue
        if str(node.get("module")).split(".")[0] != "keras":
            name = inner if kind == "function" else node.get("registered_name") or kind
            custom[name] = keras.saving.get_registered_object(name)
            if custom[name] is None and kind != "function":
                raise ModelFileError(
                    f"its network holds {name}, which Keras does not know. Import the module that "
                    "defines it, with @keras.saving.register_keras_serializable() above it"
                )
        elif isinstance(inner, dict):
            _drop_newer_options(node)
    return {name: found for name, found in custom.items() if found is not None}


def _largest_output(network: keras.Model) -> int:
    steps = getattr(network, "operations", [])
    shapes = [tensor.shape for step in steps for tensor in keras.tree.flatten(step.output)]
    inner = [_largest_output(step) for step in steps if isinstance(step, keras.Model)]
    return max([0, *inner, *(math.prod(size or 1 for size in shape) for shape in shapes)])


def rebuild(config: dict[str, Any], stored_numbers: int) -> keras.Model:
    """The network with untrained weights, if it has no more of them than the file stores."""
    custom = _make_portable(config)

    def build() -> keras.Model:
        return keras.saving.deserialize_keras_object(deepcopy(config), custom, safe_mode=True)

    def outline() -> tuple[int, int]:
        with keras.StatelessScope(initialize_variables=False):
            network = build()
            return sum(math.prod(w.shape) for w in network.weights), _largest_output(network)

    # Keras would allocate the outline's weights at its next chance, but remembers them by thread.
    with own_generators(), ThreadPoolExecutor(1) as thread:
        weights, output = thread.submit(outline).result()
        if weights > stored_numbers:
            raise ModelFileError(
                f"its network asks for {weights:,} weights, and it stores {stored_numbers:,}"
            )
        if output > MAX_LAYER_OUTPUT:
            raise ModelFileError(f"a layer of it gives over {MAX_LAYER_OUTPUT:,} numbers a tweet")
        return build()


def describe(network: keras.Model) -> dict[str, Any]:
    try:
        return json.loads(json.dumps(keras.saving.serialize_keras_object(network)))
    except (TypeError, NotImplementedError) as error:
        cause = textwrap.shorten(str(error), 200)
        raise ModelFileError(f"Keras cannot describe its network: {cause}") from error


def restore(config: dict[str, Any], weights: list[np.ndarray]) -> keras.Model:
    network = rebuild(config, sum(weight.size for weight in weights))
    wiring.fill(network, weights)
    return network


def read_format_1(content: bytes, table: np.ndarray, count: Callable[[int], None]) -> keras.Model:
    """Format 1's network: a ``.keras`` file with a one-row word table, and the table apart.

    ``count`` is told of each size before that much is allocated.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as inner, tempfile.TemporaryDirectory() as folder:
        count(sum(member.file_size for member in inner.infolist()))
        path = Path(inner.extract("model.weights.h5", folder))
        sizes: list[int] = []
        with h5py.File(path) as stored:
            stored.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        count(sum(sizes))
        config = json.loads(inner.read("config.json"))
        _count_by_summing(config["config"]["layers"])
        network = rebuild(config, sum(sizes) // 2)
        network.load_weights(path)
    with own_generators():
        return wiring.with_word_table(network, table)


def _count_by_summing(steps: list[dict[str, Any]]) -> None:
    """0.1's ``small_cnn`` counted its mask with an operation that is transposed on PyTorch."""
    for step in steps:
        if step["class_name"] == "CountNonzero":
            counted = step["inbound_nodes"][0]["args"][0]
            if counted["config"]["dtype"] == "bool":
                step.update(class_name="Sum", registered_name="Sum")


def check_answers(model: Any, loaded: Any) -> None:
    """Keras rebuilds a layer from its config, which may leave out something that matters."""
    first, again, reloaded = (
        wiring.trial(each.network_, each.transformers_) for each in (model, model, loaded)
    )
    half = any(x.compute_dtype in HALF_PRECISION for x in wiring.all_layers(model.network_))
    # A network that draws noise as it predicts cannot be compared.
    if np.allclose(first, again) and np.abs(first - reloaded).max() > (0.1 if half else 1e-4):
        raise ModelFileError(
            "its network would give other answers after loading. See that each custom "
            "layer's get_config gives all of its arguments"
        )
