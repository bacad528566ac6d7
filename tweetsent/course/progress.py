"""Training that a reader can see.

The bar is plain HTML, so it needs no widget, and its last state is kept when a notebook is saved.
"""

import time
from collections.abc import Callable
from html import escape
from typing import Any

from IPython.display import DisplayHandle

from tweetsent.quiet_keras import keras  # This also quiets a notebook's own `import keras`.

REDRAW_SECONDS = 0.3


class Bar:
    """One line of a cell's output, which is rewritten in place."""

    def __init__(self, text: str) -> None:
        self.handle = DisplayHandle()
        self.handle.display(self._line(text, "<progress></progress>"), raw=True)

    @staticmethod
    def _line(text: str, bar: str) -> dict[str, str]:
        return {"text/html": f"{bar} {escape(text)}", "text/plain": text}

    def update(self, text: str, share: float | None) -> None:
        """Without a ``share`` the bar shows only that work goes on."""
        value = "" if share is None else f' value="{share:.3f}"'
        self.handle.update(self._line(text, f"<progress{value}></progress>"), raw=True)


class Watcher(keras.callbacks.Callback):
    """Shows a bar during ``fit``, and gives each epoch's numbers to ``keep``."""

    def __init__(
        self,
        name: str,
        dev_score: Callable[[keras.Model], float] | None,
        keep: Callable[[list[dict[str, float]]], None],
    ) -> None:
        super().__init__()
        self.name, self.dev_score, self.keep = name, dev_score, keep

    def on_train_begin(self, logs: Any = None) -> None:
        self.epochs: list[dict[str, float]] = []
        self.title, self.latest, self.drawn = self.name, "", 0.0
        if int(self.model.optimizer.iterations):
            self.title += " (going on from earlier training, not from a fresh network)"
        self.bar = Bar(f"{self.title}: starting")

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.epoch, self.started = epoch, time.monotonic()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if time.monotonic() - self.drawn > REDRAW_SECONDS:
            self.drawn, steps, epochs = (
                time.monotonic(),
                self.params["steps"],
                self.params["epochs"],
            )
            text = f"{self.title}: epoch {self.epoch + 1} of {epochs}{self.latest}"
            self.bar.update(text, (self.epoch + (batch + 1) / steps) / epochs if steps else None)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.dev_score:  # Into Keras's logs, where EarlyStopping and History find it.
            logs["dev_score"] = self.dev_score(self.model)
        numbers = {key: float(value) for key, value in logs.items()}
        self.latest = "".join(f", {key} {value:.3f}" for key, value in numbers.items())
        seconds = time.monotonic() - self.started
        self.epochs.append({"epoch": epoch + 1, **numbers, "seconds": seconds})

    def on_train_end(self, logs: Any = None) -> None:
        done = f"{len(self.epochs)} epoch{'s' * (len(self.epochs) != 1)}"
        seconds = sum(epoch["seconds"] for epoch in self.epochs)
        self.bar.update(f"{self.title}: {done} in {seconds:.0f} s{self.latest}", 1)
        if self.epochs:
            self.keep(self.epochs)
