"""The one training loop: batches of similar length, a dev score each epoch, the best one kept."""

import random
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from tweetsent.atomic import replacing
from tweetsent.classifiers.batches import (
    Inputs,
    as_dataset,
    lengths_of,
    shuffled_batches,
    steps_per_epoch,
    take,
    unwrap,
)
from tweetsent.quiet_keras import keras

History = dict[str, list[float]]
BACKUP_SECONDS = 120.0  # Less work than this is not worth the writing of a backup.
_backup_folder: ContextVar[Path | None] = ContextVar("backup_folder", default=None)


@contextmanager
def own_generators(seed: int | None = None) -> Iterator[None]:
    """Lend Python's and NumPy's global generators to Keras, which draws its seeds from them."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        if seed is not None:
            keras.utils.set_random_seed(seed)
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextmanager
def resuming(folder: Path) -> Iterator[None]:
    """Back up long trainings in ``folder``, so that the same fit goes on from its last epoch.

    The folder must belong to one set of settings: a backup does not check them.
    """
    token = _backup_folder.set(folder)
    try:
        yield
    finally:
        _backup_folder.reset(token)


class _Epochs(keras.callbacks.Callback):
    """Keeps the history and the best weights, stops when the dev score stalls, and backs up."""

    def __init__(
        self, dev_score: Callable[[], float] | None, patience: int | None, backup: Path | None
    ) -> None:
        super().__init__()
        self.dev_score, self.patience, self.backup = dev_score, patience, backup
        self.history: History = {"loss": [], "dev_score": [], "seconds": []}
        self.best_weights: list[np.ndarray] = []
        self.backed_up = time.perf_counter()

    @property
    def stalled(self) -> bool:
        scores = self.history["dev_score"]
        if self.patience is None or not scores:
            return False
        # As in Keras, a patience of 0 still lets every epoch that improves be followed by another.
        return bool(len(scores) - 1 - np.argmax(scores) >= max(self.patience, 1))

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.started = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if not np.isfinite(logs["loss"]):
            if not self.best_weights:
                raise ValueError(f"The loss became {logs['loss']}. Try a smaller learning_rate.")
            # Such weights always answer the first class, which may yet be the best dev score.
            self.model.stop_training = True
            return
        self.history["seconds"].append(round(time.perf_counter() - self.started, 2))
        self.history["loss"].append(float(logs["loss"]))
        if self.dev_score is not None:
            logs["dev"] = self.dev_score()
            self.history["dev_score"].append(logs["dev"])
            if self.patience is not None and np.argmax(self.history["dev_score"]) == epoch:
                self.best_weights = self.model.get_weights()
        self.model.stop_training = self.stalled
        if self.backup and time.perf_counter() - self.backed_up >= BACKUP_SECONDS:
            self.backup.parent.mkdir(parents=True, exist_ok=True)
            state = [variable.numpy() for variable in _state_of(self.model)]
            history: dict[str, Any] = self.history
            with replacing(self.backup) as draft:
                np.savez(draft, *state, *self.best_weights, **history)
            self.backed_up = time.perf_counter()

    def restore(self, network: keras.Model) -> None:
        if self.backup and self.backup.exists():
            with np.load(self.backup) as saved:
                self.history = {name: saved[name].tolist() for name in self.history}
                arrays = (saved[f"arr_{i}"] for i in range(len(saved) - len(self.history)))
                for variable in _state_of(network):
                    variable.assign(next(arrays))
                self.best_weights = list(arrays)


def _state_of(network: keras.Model) -> list[Any]:
    """The weights, the state of dropout's generators, and the optimiser's averages."""
    return [
        *network.trainable_variables,
        *network.non_trainable_variables,
        *network.optimizer.variables,
    ]


class _Progress(keras.callbacks.Callback):
    """A line for each epoch and, where someone is watching, a bar within it."""

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.started = time.perf_counter()
        self.title = f"{self.model.name} epoch {epoch + 1}"
        steps = self.params["steps"]
        self.bar = tqdm(desc=self.title, total=steps, delay=3, leave=False, disable=None)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.bar.update()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.bar.close()
        line = f"{self.title}: " + ", ".join(f"{name} {x:.3f}" for name, x in logs.items())
        left = (self.params["epochs"] - epoch - 1) * (time.perf_counter() - self.started)
        if left >= 60 and not self.model.stop_training:
            line += f"; up to {left / 60:.0f} min left"
        print(line, file=sys.stderr)


def train_network(
    network: keras.Model,
    inputs: Inputs,
    targets: Any,
    weights: Any,
    *,
    optimizer: keras.optimizers.Optimizer,
    loss: Any = "sparse_categorical_crossentropy",
    batch_size: int,
    epochs: int,
    seed: int,
    dev_score: Callable[[], float] | None = None,
    patience: int | None = None,
    steps: int | None = None,
    verbose: bool = False,
) -> History:
    """Train ``network`` in place, and give each epoch's ``loss``, ``dev_score`` and ``seconds``.

    ``targets`` and ``weights`` are an array each, or one for each output. With a ``patience``,
    training stops when ``dev_score()`` has not risen for that many epochs, and the best epoch's
    weights are put back. An epoch is one pass over the inputs, or else ``steps`` batches.
    """
    # A twin shares the layers, so that the optimiser's state is freed with it.
    twin = keras.Model(network.input, network.output, name=network.name)
    # On TensorFlow, XLA would compile once for each batch width and shut out cuDNN's LSTM.
    twin.compile(optimizer, loss, jit_compile=keras.backend.backend() == "jax")
    # A first step that creates variables is traced twice, which takes seconds for an LSTM.
    twin.optimizer.build(twin.trainable_variables)

    lengths, folder = lengths_of(inputs[0]), _backup_folder.get()
    steps = steps or steps_per_epoch(len(lengths), batch_size)
    name = f"{network.name}-{seed}-{zlib.crc32(lengths.tobytes())}.npz"
    monitor = _Epochs(dev_score, patience, folder / name if folder else None)
    monitor.restore(twin)
    done = len(monitor.history["loss"])

    def batches() -> Iterator[Any]:
        rng = np.random.default_rng(seed)
        orders = iter(lambda: shuffled_batches(lengths, batch_size, rng), None)
        for rows in islice(chain.from_iterable(orders), done * steps, None):
            answers = keras.tree.map_structure(lambda a, r=rows: a[r], (targets, weights))
            yield unwrap(take(inputs, rows)), *answers

    if done < epochs and not monitor.stalled:
        twin.fit(
            as_dataset(batches, twin),
            initial_epoch=done,
            epochs=epochs,
            steps_per_epoch=steps,
            callbacks=[monitor, _Progress()] if verbose else [monitor],
            shuffle=False,
            verbose=0,
        )
    if monitor.best_weights:
        network.set_weights(monitor.best_weights)
    return monitor.history
