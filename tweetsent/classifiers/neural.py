"""The estimator that turns any Keras builder into a classifier of raw text."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_union

from tweetsent.classifiers import wiring
from tweetsent.classifiers.base import Labelled
from tweetsent.classifiers.keras_base import KerasClassifier
from tweetsent.classifiers.labels import ClassWeight
from tweetsent.classifiers.optimizers import make_optimizer
from tweetsent.classifiers.wiring import Builder, arguments_of, call_builder, word_embedding
from tweetsent.features.ids import CharacterIds, Ids, TagIds, TokenIds
from tweetsent.features.vectors import DEFAULT_VECTORS
from tweetsent.quiet_keras import keras
from tweetsent.text.vocabulary import UNKNOWN

DEFAULT_ENCODER = "cnn_encoder"
INPUT_NAMES = ("words", "characters", "tags", "features")


class NetworkClassifier(KerasClassifier):
    """Fits transformers, builds a network on them, trains it and keeps its best epoch on dev data.

    Parameters
    ----------
    builder, builder_options
        A function from sizes to a model, or its name in ``tweetsent.builders``, and keyword
        arguments for it. It is given whichever of ``vocab_size``, ``embedding_dim``,
        ``num_classes``, ``alphabet_size``, ``num_tags``, ``num_features`` and ``encoder`` it
        names. The model may end in a softmax, in logits or, for two classes, in one sigmoid unit.
    encoder, encoder_options
        The same for the encoder under a head: a builder that names ``encoder``, such as
        ``dense_head``. With a ``base``, the encoder is its network up to the layer ``r_vector``.
    mode, vectors
        As for ``TokenIds``. With ``vectors=None`` the word vectors start at random.
    features
        Transformers whose columns, side by side, are one more input.
    inputs
        A transformer for each of the network's inputs, in place of ``mode``, ``vectors`` and
        ``features``. By default they are ``TokenIds``; ``CharacterIds`` if the builder names
        ``alphabet_size``; ``TagIds`` if it names ``num_tags``; and the features. Inputs that are
        called ``words``, ``characters``, ``tags`` and ``features`` may come in any order.
    fine_tune
        Whether the word vectors learn. By default random ones do, and pretrained ones do not.
    freeze_encoder
        Whether all that comes from ``base`` stays fixed.
    optimizer, learning_rate
        ``"adam"`` (at 0.001 by default) or ``"adadelta"`` (at 1).
    class_weight
        None, a dict of weights by class, or ``"balanced"`` for the inverse of each class's size.
    metric, patience
        Training stops when this dev measure has not risen for so many epochs; 0 acts as 1, as in
        Keras. With ``patience=None`` the dev data decides nothing: all ``max_epochs`` run, while
        the learning rate falls to zero.
    """

    def __init__(
        self,
        builder: Builder = "kim_cnn",
        builder_options: dict[str, Any] | None = None,
        encoder: Builder = DEFAULT_ENCODER,
        encoder_options: dict[str, Any] | None = None,
        mode: str = "rich",
        vectors: str | Path | None = DEFAULT_VECTORS,
        fine_tune: bool | None = None,
        freeze_encoder: bool = False,
        features: Sequence[Any] = (),
        optimizer: str = "adam",
        learning_rate: float | None = None,
        batch_size: int = 64,
        max_epochs: int = 20,
        patience: int | None = 3,
        class_weight: ClassWeight = "balanced",
        metric: str = "macro_f1",
        random_state: int | None = None,
        verbose: bool = False,
        inputs: Sequence[Any] | None = None,
    ) -> None:
        self.builder = builder
        self.builder_options = builder_options
        self.encoder = encoder
        self.encoder_options = encoder_options
        self.mode = mode
        self.vectors = vectors
        self.fine_tune = fine_tune
        self.freeze_encoder = freeze_encoder
        self.features = features
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs
        self.patience = patience
        self.class_weight = class_weight
        self.metric = metric
        self.random_state = random_state
        self.verbose = verbose
        self.inputs = inputs

    @property
    def _is_head(self) -> bool:
        return "encoder" in arguments_of(self.builder)

    def _optimizer(self, steps: int) -> keras.optimizers.Optimizer:
        decay_steps = steps if self.patience is None else None
        return make_optimizer(self.optimizer, self.learning_rate, decay_steps)

    def _refuse_idle_options(self, base: Any) -> None:
        """An option that could have no effect is a mistake, which silence would hide."""
        own_encoder = self.encoder != DEFAULT_ENCODER or self.encoder_options
        own_vectors = self.vectors not in (None, DEFAULT_VECTORS)
        if own_encoder and not self._is_head:
            raise ValueError("encoder and encoder_options need a head, such as 'dense_head'.")
        if self.inputs is not None and (self.mode != "rich" or own_vectors or self.features):
            raise ValueError("With inputs, give the mode, vectors and features to those.")
        if self.freeze_encoder and (base is None or self.fine_tune):
            raise ValueError("freeze_encoder needs fit(..., base=model), and rules out fine_tune.")
        if base is None:
            return
        ours, theirs = self._transformers()[0], base.transformers_[0]
        pairs = {"mode": (getattr(ours, "mode", None), getattr(theirs, "mode", None))}
        if vectors := getattr(ours, "vectors", None):
            pairs["vectors"] = _name(vectors), _name(getattr(theirs, "vectors", None))
        if longest := getattr(ours, "max_length", None):
            pairs["max_length"] = longest, getattr(theirs, "max_length", None)
        if self.features and getattr(base, "features", ()) and not self._is_head:
            pairs["features"] = list(map(repr, self.features)), list(map(repr, base.features))
        if own_encoder:
            pairs["encoder"] = _name(self.encoder), _name(getattr(base, "encoder", None))
        if self.encoder_options:
            pairs["encoder_options"] = self.encoder_options, getattr(base, "encoder_options", None)
        for option, (given, inherited) in pairs.items():
            if given not in (inherited, DEFAULT_VECTORS) and (option != "mode" or inherited):
                raise ValueError(f"The base brings its own {option}: set {option}={inherited!r}.")

    def _transformers(self) -> list[Any]:
        """The unfitted transformers, in the order of the network's inputs."""
        if self.inputs is not None:
            return clone(list(self.inputs))
        named = arguments_of(self.builder)
        if self._is_head:
            named |= arguments_of(self.encoder)
        others = [ids for ids in (CharacterIds(self.mode), TagIds()) if ids.size_name in named]
        features = [make_union(*clone(list(self.features)))] if self.features else []
        return [TokenIds(self.mode, self.vectors), *others, *features]

    def _build(self, train: Labelled, base: Any) -> keras.Model:
        self._refuse_idle_options(base)
        inherited, start = ([], None) if base is None else self._inherit(base, train.texts)
        fitted = inherited + [each.fit(*train) for each in self._transformers()[len(inherited) :]]
        sizes, table = self._sizes(fitted, train.texts), getattr(fitted[0], "vectors_", None)
        if start is not None and not self._is_head and (old := word_embedding(start)):
            table = old.get_weights()[0]
        if table is not None:
            sizes["embedding_dim"] = table.shape[1]

        if self._is_head:
            sizes["encoder"] = start or call_builder(self.encoder, sizes, self.encoder_options)
        network = call_builder(self.builder, sizes, self.builder_options)
        network, self.transformers_ = self._in_order(network, fitted, train)
        first = self.transformers_[0]
        if isinstance(first, TokenIds):
            first.vectors_ = None  # From here on the network holds them.
        if any(getattr(each, "vectors_", None) is not None for each in fitted):
            raise ValueError(
                "Starting vectors fill the first input's Embedding. Make the words the first "
                "input, or set vectors=None."
            )
        network = wiring.with_inputs(network, self.transformers_, sizes["num_features"])
        if start is not None and not self._is_head:
            _copy_all_but_the_last(start, network, self.freeze_encoder)
        rows = len(first.vocabulary_) if isinstance(first, Ids) else 0
        self._fill_embedding(network, rows, table, base is not None)
        wiring.settle_lengths(network, self.transformers_)
        return wiring.with_softmax(network, self.transformers_, len(self.classes_))

    def _sizes(self, transformers: list[Any], texts: list[str]) -> dict[str, Any]:
        sizes = {"num_classes": len(self.classes_), "num_features": 0}
        for each in reversed(transformers):
            if isinstance(each, Ids):
                sizes[each.size_name] = len(each.vocabulary_)
            else:
                sizes["num_features"] = each.transform(texts[:1]).shape[1]
        return sizes

    def _in_order(
        self, network: keras.Model, fitted: list[Any], train: Labelled
    ) -> tuple[keras.Model, list[Any]]:
        """A network and its transformers. Inputs with the usual names take the usual order."""
        names = [tensor.name for tensor in getattr(network, "inputs", [])]
        kinds = {"alphabet_size": "characters", "num_tags": "tags", "vocab_size": "words"}
        by_name = {kinds.get(getattr(each, "size_name", ""), "features"): each for each in fitted}
        # A builder may take these two without asking for their sizes.
        for name, ids in (("characters", CharacterIds(self.mode)), ("tags", TagIds())):
            if name in names and name not in by_name:
                by_name[name] = ids.fit(*train)
        usual = self.inputs is None and names and set(names) <= by_name.keys()
        if not usual or (self.features and "features" not in names):
            return network, fitted
        inputs = sorted(network.inputs, key=lambda tensor: INPUT_NAMES.index(tensor.name))
        network = keras.Model(inputs, network.outputs, name=network.name)
        return network, [by_name[tensor.name] for tensor in inputs]

    def _fill_embedding(self, network: keras.Model, rows: int, table: Any, has_base: bool) -> None:
        embedding = word_embedding(network)
        if embedding is None:
            if table is not None or self.fine_tune is not None:
                raise ValueError(
                    "The network has no Embedding layer: set vectors and fine_tune to None."
                )
            return
        width = embedding.output_dim if table is None else table.shape[1]
        if embedding.input_dim < rows or embedding.output_dim != width:
            raise ValueError(
                f"The embedding {embedding.name!r} is {embedding.input_dim} by "
                f"{embedding.output_dim}, and must be {rows} by {width}. Have the builder take "
                "vocab_size and embedding_dim, and pass them to it."
            )
        if table is not None:
            embedding.set_weights([np.pad(table, [(0, embedding.input_dim - len(table)), (0, 0)])])
        if table is not None or has_base or self.fine_tune is not None:
            embedding.trainable = bool(self.fine_tune)

    def _inherit(self, base: Any, texts: list[str]) -> tuple[list[Any], keras.Model]:
        """Copies of the base's transformers and network. For a head: its words and its encoder."""
        transformers, network = base.transformers_, base.network_
        if self._is_head:
            try:
                network = keras.Model(network.inputs[0], network.get_layer("r_vector").output)
            except ValueError as error:
                raise ValueError(
                    "A head needs a base with a layer r_vector that reads the first input alone. "
                    "To start from this base, use the builder that it used."
                ) from error
            transformers = transformers[:1]
        transformers = deepcopy(transformers)
        embedding = word_embedding(network)
        table = embedding.get_weights()[0] if embedding else np.empty(0)
        can_grow = embedding in wiring.all_layers(network)  # Not one inside a custom layer.
        if self.fine_tune and can_grow and isinstance(words := transformers[0], TokenIds):
            known = len(words.vocabulary_)
            added = len(words.extend(texts).vocabulary_) - known  # New words start as unknown.
            table = np.insert(table, [known] * added, table[UNKNOWN], axis=0)
        network = wiring.with_word_table(network, table)
        network.trainable = not self.freeze_encoder
        return transformers, network


def _name(option: Any) -> Any:
    """A path or a function as a model file keeps it."""
    if isinstance(option, str | Path):
        return Path(option).name
    return getattr(option, "__name__", None)


def _copy_all_but_the_last(source: keras.Model, target: keras.Model, freeze: bool) -> None:
    old, new = ([x for x in wiring.all_layers(each) if x.weights][:-1] for each in (source, target))
    shapes = [[tuple(w.shape) for layer in each for w in layer.weights] for each in (old, new)]
    if shapes[0] != shapes[1]:
        raise ValueError(
            "The base's network has other layers or sizes than this one. Use the same builder "
            "and options, or a head such as 'dense_head'."
        )
    for given, taking in zip(old, new, strict=True):
        wiring.fill(taking, given.get_weights())
        if freeze:
            taking.trainable = False
