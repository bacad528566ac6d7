"""TransformerClassifier beside PyTorch with `transformers`: training, scoring and one tweet.

Both get the same checkpoint, tokeniser, batches and precision, each in a new process. The clock
runs from raw text, and covers loading the checkpoint and tracing. "PyTorch" does the same work as
we do: no dropout, fixed embeddings, a fused Adam. "PyTorch, stock" keeps the checkpoint's dropout
and trains every weight, as a tutorial would. Needs the `dev` extra.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

import tweetsent as ts
from benchmarks.record import peak_megabytes, record
from tweetsent.classifiers.batches import PREDICTION_POSITIONS, shuffled_batches
from tweetsent.classifiers.bfloat16 import has_bfloat16
from tweetsent.data.splits import olid_splits
from tweetsent.features.checkpoints import DEFAULT_CHECKPOINT, Checkpoint
from tweetsent.features.ragged import equal_widths

BATCH_SIZE, SINGLE_TWEETS = 32, 100
Predict = Callable[[list[str]], Any]


def fit_ours(checkpoint: str, bfloat16: bool, train: pd.DataFrame) -> Predict:
    precision = "always" if bfloat16 else "never"
    model = ts.TransformerClassifier(checkpoint, max_epochs=1, bfloat16=precision, random_state=0)
    dev = train["text"][:2], train["label"][:2]
    return model.fit(train["text"], train["label"], dev).predict_proba


def fit_peer(checkpoint: str, bfloat16: bool, train: pd.DataFrame, stock: bool) -> Predict:
    import torch
    from transformers import AutoModel

    ids = ts.SubwordIds(checkpoint).fit()
    dropout = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), 0.0)
    encoder = AutoModel.from_pretrained(
        Checkpoint(checkpoint).folder, add_pooling_layer=False, **({} if stock else dropout)
    )
    encoder.train().embeddings.requires_grad_(stock)
    head = torch.nn.Linear(encoder.config.hidden_size, 2)

    def logits(batch: np.ndarray) -> Any:
        real = torch.from_numpy(batch != 0)
        theirs = torch.from_numpy(np.where(batch, batch - 1, encoder.config.pad_token_id))
        states = encoder(theirs, attention_mask=real).last_hidden_state.float()
        return head((states * real[..., None]).sum(1) / real.sum(1, keepdim=True))

    weights = [w for w in (*encoder.parameters(), *head.parameters()) if w.requires_grad]
    optimizer = torch.optim.Adam(weights, 1e-4, fused=True)
    rows, targets = ids.encode(train["text"]), torch.tensor((train["label"] == "OFF").tolist())
    seed = np.random.default_rng(0).integers(2**31)  # As a classifier with random_state=0 draws.
    for batch in shuffled_batches(rows.lengths, BATCH_SIZE, np.random.default_rng(seed)):
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            loss = torch.nn.functional.cross_entropy(logits(rows[batch]), targets[batch].long())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    encoder.eval().to(torch.bfloat16 if bfloat16 else torch.float32)

    @torch.inference_mode()
    def predict(texts: list[str]) -> Any:
        rows, probabilities = ids.encode(texts), np.empty((len(texts), 2))
        for batch in equal_widths([rows.widths], PREDICTION_POSITIONS):
            probabilities[batch] = logits(rows[batch]).softmax(1).numpy()
        return probabilities

    return predict


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, np.ndarray]:
    """The result, and the seconds that it took on the wall clock and on the processors."""
    started = np.array([time.perf_counter(), time.process_time()])
    result = function(*arguments)
    return result, np.array([time.perf_counter(), time.process_time()]) - started


def measure(system: str, checkpoint: str, bfloat16: bool, tweets: pd.DataFrame) -> dict[str, Any]:
    # Importing is not timed.
    if system == "tweetsent":
        _ = ts.TransformerClassifier
        predict, training = timed(fit_ours, checkpoint, bfloat16, tweets)
    else:
        from transformers import BertModel, RobertaModel  # noqa: F401

        predict, training = timed(fit_peer, checkpoint, bfloat16, tweets, "stock" in system)
    texts = tweets["text"].tolist()
    seconds = {"trained": training}
    result = {}
    if "stock" not in system:
        seconds["scored"] = timed(predict, texts)[1]
        singles = [timed(predict, [text])[1][0] for text in texts[:SINGLE_TWEETS]]
        result["ms for one tweet"] = round(1000 * statistics.median(singles), 1)
    if system == "tweetsent":  # The peer's process holds TensorFlow as well as PyTorch.
        result["peak MB"] = peak_megabytes()
    for what, (wall, processor) in seconds.items():
        result[f"{what} per second"] = round(len(texts) / wall, 1)
        result[f"{what} per CPU second"] = round(len(texts) / processor, 1)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", default=DEFAULT_CHECKPOINT)
    parser.add_argument("--tweets", type=int, default=4000, help="of OLID's training set")
    arguments = parser.parse_args()
    next(Checkpoint(arguments.checkpoint).weights())  # Downloading is not timed either.
    tweets = olid_splits("a").train.head(arguments.tweets)
    result = vars(arguments)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for bfloat16 in (False, True) if has_bfloat16() else (False,):
            result["bfloat16" if bfloat16 else "float32"] = {
                name: pool.submit(measure, name, arguments.checkpoint, bfloat16, tweets).result()
                for name in ("tweetsent", "PyTorch", "PyTorch, stock")
            }
    record("transformer", result)


if __name__ == "__main__":
    main()
