"""Join a builder to its transformers, and see that what it built gives probabilities."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tweetsent import builders
from tweetsent.classifiers.batches import unwrap
from tweetsent.features.ids import Ids
from tweetsent.quiet_keras import keras, layers, ops

Builder = str | Callable[..., keras.Model]
WORD_EMBEDDING = "word_embedding"
TRIAL_LENGTHS = (1, 4, 8, 16, 32, 64, 128, 256)
CONVOLUTIONS = (layers.Conv1D, layers.Conv2D, layers.SeparableConv1D, layers.DepthwiseConv1D)


def function_of(builder: Builder) -> Callable[..., keras.Model]:
    if isinstance(builder, keras.Model):
        raise TypeError("Give the function that builds the network, not a built network.")
    if callable(builder):
        return builder
    if builder not in builders.__all__:
        raise ValueError(
            f"Unknown builder {builder!r}. Choose from: {', '.join(builders.__all__)}."
        )
    return getattr(builders, builder)


def arguments_of(builder: Builder) -> set[str]:
    return set(inspect.signature(function_of(builder)).parameters)


def call_builder(
    builder: Builder, sizes: dict[str, Any], options: dict[str, Any] | None
) -> keras.Model:
    """Call a builder with its options and with those of ``sizes`` that it names."""
    function = function_of(builder)
    wanted = {name: sizes[name] for name in arguments_of(builder) & sizes.keys()}
    given = getattr(function, "keywords", {}) | (options or {})  # A partial has options too.
    for name in wanted.keys() & given.keys():
        if given[name] != wanted[name]:
            raise ValueError(
                f"The builder's option {name}={given[name]!r} contradicts the data or the "
                f"vectors, which make it {wanted[name]!r}. Leave the option out."
            )
    network = function(**(options or {}) | wanted)
    if not isinstance(network, keras.Model):
        raise TypeError(f"The builder must return a keras.Model, not {type(network).__name__}.")
    return network


def _input_for(transformer: Any, width: int) -> keras.KerasTensor:
    if not isinstance(transformer, Ids):
        return keras.Input((width,))
    fixed = transformer.max_length == transformer.min_length
    return keras.Input((transformer.max_length if fixed else None,), dtype="int32")


def with_inputs(network: keras.Model, transformers: Sequence[Any], width: int) -> keras.Model:
    """A functional model with an input for each transformer. Features have ``width`` columns."""
    if not getattr(network, "built", False) or not hasattr(network, "inputs"):
        # A Sequential with no Input, or a subclass of Model.
        inputs = [_input_for(each, width) for each in transformers]
        return keras.Model(unwrap(inputs), network(unwrap(inputs)), name=network.name)
    if len(network.inputs) != len(transformers) or len(network.outputs) != 1:
        fed = [type(each).__name__ for each in transformers]
        raise ValueError(
            f"The network has the inputs {[tensor.name for tensor in network.inputs]} and "
            f"{len(network.outputs)} output(s). It needs one output, and one input for each of "
            f"{fed}. Give a transformer for each input with inputs=[...]."
        )
    return keras.Model(unwrap(network.inputs), network.outputs[0], name=network.name)


def trial(
    network: keras.Model, transformers: Sequence[Any], length: int = 4
) -> NDArray[np.floating]:
    """The network's output for two made-up tweets of at least ``length`` ids."""
    batch = []
    for tensor, each in zip(network.inputs, transformers, strict=True):
        if isinstance(each, Ids):
            places = np.arange(2 * (tensor.shape[1] or max(length, each.min_length)))
            rows = 1 + places.reshape(2, -1) % (len(each.vocabulary_) - 1)
        else:
            rows = np.ones((2, tensor.shape[1] or length))
        batch.append(rows.astype(tensor.dtype))
    return ops.convert_to_numpy(ops.cast(network(unwrap(batch)), "float32"))


@contextmanager
def _strict_convolutions(network: keras.Model) -> Iterator[None]:
    """Make a convolution fail on a row that is one short. oneDNN would give stray memory."""

    def call(layer: keras.Layer, rows: Any) -> Any:
        if 0 in layer.compute_output_shape(tuple(rows.shape)):
            raise ValueError(f"The rows are too short for {layer.name}.")
        return type(layer).call(layer, rows)

    found = [layer for layer in network._flatten_layers() if type(layer) in CONVOLUTIONS]
    try:
        for layer in found:
            layer.call = partial(call, layer)
        yield
    finally:
        for layer in found:
            del layer.call


def settle_lengths(network: keras.Model, transformers: Sequence[Any]) -> None:
    """Have ids padded as the network needs: to a fixed length, or to the least that it runs on."""
    pairs = list(zip(network.inputs, transformers, strict=True))
    for tensor, ids in pairs:
        if isinstance(ids, Ids) and (fixed := tensor.shape[1]):
            if ids.max_length not in (None, fixed):
                raise ValueError(f"max_length is {ids.max_length}, but the input takes {fixed}.")
            ids.set_params(min_length=fixed, max_length=fixed)
    failure = None
    for length in TRIAL_LENGTHS:  # A "valid" convolution needs a row as long as itself.
        try:
            with _strict_convolutions(network):
                output = trial(network, transformers, length)
        except Exception as error:  # Each backend has errors of its own.
            failure = error
            continue
        if output.size and (np.abs(output) < 1e30).all():
            for tensor, ids in pairs:
                if isinstance(ids, Ids) and not tensor.shape[1]:
                    ids.min_length = max(ids.min_length, length)
            return
    raise ValueError(f"The network gives no finite output on rows of ids. {failure}") from failure


def _ending(network: keras.Model, transformers: Sequence[Any], units: int) -> str:
    """The name of what a network ends in: ``"linear"`` for logits."""
    last = network
    while isinstance(last, keras.Model):
        last = getattr(last, "operations", last.layers)[-1]
    name = getattr(getattr(last, "activation", None), "__name__", type(last).__name__).lower()
    if name == "softmax":
        return name
    # The last layer of a subclass need not be the last thing that it calls, and logits may be
    # summed or scaled. So see where the output goes when the last biases are pushed far each way.
    biases = [w for w in network.weights if w.name in ("bias", "beta") and w.shape == (units,)]
    outputs = np.empty((0, units))
    for push in (-100, 100):
        with keras.StatelessScope([(bias, np.full(units, push)) for bias in biases]):
            outputs = np.vstack([outputs, trial(network, transformers)])
    if outputs.min() >= 0 and np.abs(outputs.sum(axis=1) - 1).max() < 1e-6:
        return "softmax"
    if 0 <= outputs.min() < 0.01 and 0.99 < outputs.max() <= 1:
        return "sigmoid"
    return "linear" if outputs.min() < -2 or name in ("log_softmax", "logsoftmax") else name


def with_softmax(network: keras.Model, transformers: Sequence[Any], classes: int) -> keras.Model:
    """The network, with a last layer added if its output is not yet a row of probabilities."""
    shape = trial(network, transformers).shape[1:]
    binary = classes == 2 and shape == (1,)
    if shape != (classes,) and not binary:
        raise ValueError(
            f"The network's output has the shape {network.output.shape}, but there are {classes} "
            "classes. Pool over the tokens, and end with Dense(num_classes, 'softmax')."
        )
    ending, scores = _ending(network, transformers, shape[0]), network.output
    if ending == "linear":
        logits = ops.pad(scores, [[0, 0], [1, 0]]) if binary else scores
        scores = layers.Softmax(dtype="float32")(logits)
    elif binary and ending == "sigmoid":
        scores = layers.Concatenate(dtype="float32")([1 - scores, scores])
    elif binary or ending != "softmax":
        raise ValueError(
            f"The network ends in {ending}, which gives neither probabilities nor logits. "
            "End with Dense(num_classes, 'softmax'), or with no activation."
        )
    return keras.Model(network.input, scores, name=network.name)


def all_layers(network: keras.Layer) -> Iterator[keras.Layer]:
    """A network's layers, with those of any model inside it."""
    for layer in network.layers:
        yield from all_layers(layer) if isinstance(layer, keras.Model) else [layer]


def fill(layer: keras.Layer, weights: Sequence[NDArray[Any]]) -> None:
    """``set_weights``, which by itself leaves a ``Normalization`` with its old statistics."""
    layer.set_weights(weights)
    for inner in layer._flatten_layers():
        if isinstance(inner, layers.Normalization):
            inner.finalize_state()


def word_embedding(network: keras.Model) -> layers.Embedding | None:
    """The embedding of the first input: the one so named, or right after it, or the largest."""
    # Unlike `layers`, this looks inside a custom layer, such as one for tokens and positions.
    tables = [layer for layer in network._flatten_layers() if isinstance(layer, layers.Embedding)]
    named = [layer for layer in tables if layer.name == WORD_EMBEDDING]
    direct = [layer for layer in tables if getattr(layer, "input", None) is network.inputs[0]]
    return max(named or direct or tables, key=lambda layer: layer.input_dim, default=None)


def with_word_table(network: keras.Model, table: NDArray[np.floating]) -> keras.Model:
    """A copy of ``network`` whose word embedding is ``table``, of any length."""
    embedding, copies = word_embedding(network), {}

    def copy_layer(layer: keras.Layer) -> keras.Layer:
        config = layer.get_config()
        if layer is embedding:
            config |= {"input_dim": len(table), "embeddings_initializer": "zeros"}
        copies[layer] = type(layer).from_config(config)
        return copies[layer]

    copy = keras.models.clone_model(network, clone_function=copy_layer, recursive=True)
    for layer, copied in copies.items():
        if isinstance(layer, keras.Layer):  # The others are operations, which have no weights.
            fill(copied, [table] if layer is embedding else layer.get_weights())
    return copy
