"""Fine-tune a pretrained transformer on raw tweets."""

from collections.abc import Iterable
from copy import deepcopy
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils import check_scalar

from tweetsent import builders
from tweetsent.classifiers.base import Labelled, Probabilities
from tweetsent.classifiers.batches import Inputs
from tweetsent.classifiers.bfloat16 import use_bfloat16
from tweetsent.classifiers.keras_base import KerasClassifier, only_network
from tweetsent.classifiers.labels import ClassWeight
from tweetsent.classifiers.optimizers import make_optimizer
from tweetsent.features.checkpoints import DEFAULT_CHECKPOINT, Checkpoint
from tweetsent.features.subwords import SubwordIds
from tweetsent.quiet_keras import keras

BASE_RATE = 1e-4  # At a width of 384.
WARM_UP = 0.1  # The share of the steps in which the learning rate climbs.
# Unless told otherwise, a fit reads about this many tweets, within these numbers of epochs.
TWEETS_READ, FEWEST_EPOCHS, MOST_EPOCHS = 24_000, 2, 4
LEANS = (0.5, 0.25, 0.75, 0.0, 1.0)  # 0 keeps the balance and 1 undoes it. A tie goes to the first.


class TransformerClassifier(KerasClassifier):
    """A pretrained BERT, DistilBERT, RoBERTa or XLM-R, fine-tuned under a new softmax layer.

    It is ``SubwordIds`` and then ``builders.transformer``, and needs the ``transformer`` extra.

    Parameters
    ----------
    checkpoint, spell_out, max_length
        As for ``SubwordIds``. With a ``base``, its tokeniser and encoder replace the checkpoint's.
    frozen_layers
        How many of the lowest blocks stay fixed. The embeddings always do.
    dropout
        On each block's two outputs, in training.
    learning_rate
        Adam's highest rate. It climbs for a tenth of the steps, and then falls to zero along a
        cosine. By default it is 0.0001 at a width of 384, and a quarter of that at twice the width.
    max_epochs
        By default from 4 for a few thousand tweets down to 2 for over ten thousand.
    class_weight
        As for ``NetworkClassifier``, or ``"auto"``: train with balanced classes, and then let
        ``metric`` on the dev data choose how far to lean back towards the common ones.
    metric, patience
        As for ``NetworkClassifier``. With ``patience=None`` the last epoch is kept, not the best.
    bfloat16
        When to multiply in bfloat16 on hardware that has it: ``"never"``, in ``"training"``, or
        ``"always"``, which also predicts faster but moves probabilities by about 0.01.

    After ``fit``, ``options_`` holds the builder's arguments that describe the encoder, and
    ``lean_`` what ``"auto"`` chose, from 0 for balanced classes to 1 for their natural shares.
    """

    def __init__(
        self,
        checkpoint: str | Path = DEFAULT_CHECKPOINT,
        spell_out: bool = True,
        max_length: int = 128,
        frozen_layers: int = 0,
        dropout: float = 0.0,
        learning_rate: float | None = None,
        batch_size: int = 32,
        max_epochs: int | None = None,
        patience: int | None = 3,
        class_weight: ClassWeight = "auto",
        metric: str = "macro_f1",
        bfloat16: str = "training",
        random_state: int | None = None,
        verbose: bool = True,
    ) -> None:
        self.checkpoint = checkpoint
        self.spell_out = spell_out
        self.max_length = max_length
        self.frozen_layers = frozen_layers
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_epochs = max_epochs  # type: ignore[assignment]
        self.patience = patience
        self.class_weight = class_weight
        self.metric = metric
        self.bfloat16 = bfloat16
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, train: Labelled, dev: Labelled | None, base: Any) -> None:
        if self.bfloat16 not in ("never", "training", "always"):
            raise ValueError(f"bfloat16 is 'never', 'training' or 'always', not {self.bfloat16!r}.")
        if base is None:
            self._take_checkpoint()
        else:
            self._take_base(only_network(base))
        depth, positions = self.options_["depth"], self.options_["max_length"]
        check_scalar(self.frozen_layers, "frozen_layers", Integral, min_val=0, max_val=depth)
        check_scalar(self.max_length, "max_length", Integral, min_val=3, max_val=positions)
        check_scalar(self.dropout, "dropout", Real, min_val=0, max_val=1, include_boundaries="left")
        # `fit` works on a copy, so the user's own max_epochs stays as it was.
        if self.max_epochs is None:
            epochs = round(TWEETS_READ / len(train.texts))
            self.max_epochs = int(np.clip(epochs, FEWEST_EPOCHS, MOST_EPOCHS))
        self._leans = self.class_weight == "auto"
        self.class_weight = "balanced" if self._leans else self.class_weight
        super()._fit(train, dev, base)
        use_bfloat16(self.network_, self.bfloat16 == "always")

    def _adjust(self, train: Labelled, dev_labels: Any, dev_inputs: Inputs) -> None:
        """Add to the head's bias the part of the classes' log shares that does best on dev data."""
        if not self._leans:
            return
        counts = np.bincount(np.searchsorted(self.classes_, train.labels), train.weights)
        shares, found = counts / counts.sum(), self._predictor(dev_inputs)
        self.lean_ = max(
            LEANS, key=lambda a: self._score(dev_labels, found * shares**a, self.metric)
        )
        bias = self.network_.get_layer("probabilities").bias
        bias.assign_add((self.lean_ * np.log(shares)).astype(bias.dtype))

    def _take_checkpoint(self) -> None:
        checkpoint = Checkpoint(self.checkpoint)
        self.transformers_ = [SubwordIds(self.checkpoint, self.spell_out, self.max_length).fit()]
        self.options_, self._weights = checkpoint.options, checkpoint.weights()

    def _take_base(self, base: KerasClassifier) -> None:
        if not isinstance(base, TransformerClassifier):
            raise ValueError(f"A transformer cannot start from a {type(base).__name__}.")
        ids = deepcopy(base.transformers_[0]).set_params(max_length=self.max_length)
        # A model file keeps only the last part of a Path.
        same = str(ids.checkpoint) in (str(self.checkpoint), Path(self.checkpoint).name)
        if not same and self.checkpoint != DEFAULT_CHECKPOINT:
            raise ValueError(f"The base brings its own checkpoint, {ids.checkpoint}: name none.")
        if self.spell_out != ids.spell_out:
            raise ValueError(f"The base brings its own spell_out: set spell_out={ids.spell_out}.")
        self.transformers_, self.options_ = [ids], dict(base.options_)
        encoder = [layer for layer in base.network_.layers if layer.weights][:-1]
        self._weights = ((layer.name, layer.get_weights()) for layer in encoder)

    def _optimizer(self, steps: int) -> keras.optimizers.Optimizer:
        rate = self.learning_rate
        if rate is None:
            rate = min(BASE_RATE * (384 / self.options_["width"]) ** 2, 0.01)
        check_scalar(rate, "learning_rate", Real, min_val=0, include_boundaries="neither")
        return warmed_up_adam(rate, steps)

    def _build(self, train: Labelled, base: Any) -> keras.Model:
        classes = len(self.classes_)
        network = builders.transformer(num_classes=classes, dropout=self.dropout, **self.options_)
        freeze(with_weights(network, self._weights), self.frozen_layers)
        use_bfloat16(network, self.bfloat16 != "never")
        return network

    def _predict_proba(self, texts: list[str]) -> Probabilities:
        use_bfloat16(self.network_, self.bfloat16 == "always")  # It may be on another machine now.
        return super()._predict_proba(texts)

    def set_params(self, **params: Any) -> Self:
        if "bfloat16" in params:  # The traced graph has the old precision in it.
            self.__dict__.pop("_predictor", None)
        return super().set_params(**params)


def with_weights(network: keras.Model, weights: Iterable[tuple[str, Any]]) -> keras.Model:
    """The network, with the named layers filled."""
    for name, arrays in weights:
        network.get_layer(name).set_weights(arrays)
    return network


def freeze(network: keras.Model, blocks: int) -> None:
    """Fix a transformer's embeddings and its lowest blocks."""
    lowest = tuple(f"block_{level}_" for level in range(blocks))
    for layer in network.layers:
        if "embedding" in layer.name or layer.name.startswith(lowest):
            layer.trainable = False


def warmed_up_adam(rate: float, steps: int) -> keras.optimizers.Optimizer:
    """A full-sized step on the gradients of an untrained head would undo the pretraining."""
    climb = int(WARM_UP * steps)
    schedule = keras.optimizers.schedules.CosineDecay(
        rate / (climb + 1), steps - climb, warmup_target=rate, warmup_steps=climb
    )
    return make_optimizer("adam", schedule)
