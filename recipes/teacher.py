"""Fine-tune a transformer with a head for each task, then label tweets with it. Both resume."""

import argparse
import shutil
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import tweetsent as ts
from recipes import identity, labels, templates
from recipes.corpus import TASKS, is_hate, load_corpus
from tweetsent.atomic import replacing
from tweetsent.classifiers.batches import Predictor, steps_per_epoch
from tweetsent.classifiers.bfloat16 import use_bfloat16
from tweetsent.classifiers.training import resuming, train_network
from tweetsent.classifiers.transformer import freeze, warmed_up_adam, with_weights
from tweetsent.features.checkpoints import Checkpoint
from tweetsent.quiet_keras import keras

CHECKPOINT = "FacebookAI/roberta-base"
BATCH_SIZE = 32
MAX_TOKENS = 72
MOST_TEXTS, SHARD_SIZE = 420_000, 10_000
STAGES = 10  # Training is backed up after each.

Teachers = dict[str, ts.TransformerClassifier]  # One for each task, all with the same encoder.


class Round(NamedTuple):
    reads: dict[str, float]  # How many times it reads each source's gold labels.
    sentences_each: int  # Tries at each template.
    learning_rate: float
    frozen_share: float  # The lowest blocks hardly move in one pass, and cost as much as the rest.


# The first round teaches breadth. Its other guidelines for "neutral" cost accuracy on tweets, so
# the second goes back to the benchmark's, with just enough of the rest to keep it.
ROUNDS = (
    Round({"sentiment": 1, "offensive": 2, "dynasent": 1}, 3, 4e-5, 0.4),
    Round({"sentiment": 1, "offensive": 0.3}, 1, 2.5e-5, 0.5),
)


def untrained(checkpoint: str) -> Teachers:
    """The checkpoint under a new head for each task. The networks share their other layers."""
    source, ids = Checkpoint(checkpoint), ts.SubwordIds(checkpoint, max_length=MAX_TOKENS).fit()
    body = with_weights(ts.builders.transformer(num_classes=2, **source.options), source.weights())
    teachers = {}
    for task, classes in TASKS.items():
        head = keras.layers.Dense(len(classes), "softmax", dtype="float32", name=task)
        model = ts.TransformerClassifier(checkpoint, max_length=MAX_TOKENS, bfloat16="always")
        model.network_ = keras.Model(body.input, head(body.get_layer("r_vector").output))
        model.classes_, model.seen_ = np.array(classes), None
        model.transformers_, model.options_ = [ids], source.options
        teachers[task] = model
    return teachers


def lessons(corpus: pd.DataFrame, plan: Round) -> pd.DataFrame:
    """A round's gold labels, and some of the written sentences."""
    gold = corpus[corpus["split"] == "train"]
    read = [
        gold.loc[np.resize(rows, round(times * len(rows)))]
        for source, times in plan.reads.items()
        for rows in [gold.index[gold["source"] == source]]
    ]
    return pd.concat([*read, templates.sentences(plan.sentences_each).drop_duplicates("text")])


def train(teachers: Teachers, mixed: pd.DataFrame, plan: Round) -> None:
    """One pass over the texts. A text counts in the loss of each task that it has a class for."""
    positions = {task: pd.Index(names).get_indexer(mixed[task]) for task, names in TASKS.items()}
    weights = {task: (found >= 0).astype(np.float32) for task, found in positions.items()}
    targets = {task: found.clip(0).astype(np.int32) for task, found in positions.items()}
    first = teachers["sentiment"]
    outputs = {task: model.network_.output for task, model in teachers.items()}
    network = keras.Model(first.network_.input, outputs, name="teacher")
    freeze(network, int(plan.frozen_share * first.options_["depth"]))
    use_bfloat16(network, True)
    steps = -(-steps_per_epoch(len(mixed), BATCH_SIZE) // STAGES)
    train_network(
        network,
        first.encode(mixed["text"].tolist()),
        targets,
        weights,
        optimizer=warmed_up_adam(plan.learning_rate, steps * STAGES),
        loss=dict.fromkeys(TASKS, "sparse_categorical_crossentropy"),
        batch_size=BATCH_SIZE,
        epochs=STAGES,
        steps=steps,
        seed=0,
        verbose=True,
    )


def trained(checkpoint: str, folder: Path) -> dict[str, Path]:
    """The fine-tuned teachers' files, trained from wherever the last attempt stopped."""
    paths = {task: folder / f"teacher-{task}.tweetsent" for task in TASKS}
    if not all(path.exists() for path in paths.values()):
        keras.utils.set_random_seed(0)
        teachers = untrained(checkpoint)
        with resuming(backups := folder / f"backup-{Path(checkpoint).name}"):
            for plan in ROUNDS:
                train(teachers, lessons(load_corpus(folder), plan), plan)
        for task, path in paths.items():
            teachers[task].save(path)
        shutil.rmtree(backups, ignore_errors=True)
    return paths


def labeller(teachers: Teachers) -> Callable[[list[str]], labels.Labels]:
    """From texts to each head's logits, and the vectors that the heads read, in one pass."""
    first = teachers["sentiment"]
    encoder = keras.Model(first.network_.input, first.network_.get_layer("r_vector").output)
    use_bfloat16(encoder, True)
    predict = Predictor(encoder)
    heads = {task: model.network_.get_layer(task).get_weights() for task, model in teachers.items()}

    def label(texts: list[str]) -> labels.Labels:
        vectors = predict(first.encode(texts)).astype(np.float32)
        logits = {task: vectors @ kernel + bias for task, (kernel, bias) in heads.items()}
        return logits | {"vectors": vectors.astype(np.float16)}

    return label


def label_shards(files: dict[str, Path], shards: list[tuple[Path, pd.DataFrame]]) -> None:
    """In training texts, offence is judged with the names of groups swapped out."""
    label = labeller({task: ts.load(path) for task, path in files.items()})
    for path, shard in shards:
        started, texts = time.monotonic(), shard["text"]
        swapped = texts.map(identity.neutralise).where(shard["split"] == "train", texts)
        changed = (swapped != texts).to_numpy()
        both = label([*texts, *swapped[changed]])
        taught = {name: values[: len(texts)] for name, values in both.items()}
        taught["offensive"][changed] = both["offensive"][len(texts) :]
        with replacing(path) as draft:
            np.savez(draft, allow_pickle=False, **taught)
        print(f"{path.name}: {len(texts) / (time.monotonic() - started):.0f} texts/s", flush=True)


def label_corpus(checkpoint: str, folder: Path, most: int, jobs: int, out: Path) -> None:
    """Label the start of the corpus a shard at a time, skipping the shards that are done."""
    corpus = load_corpus(folder)
    chosen = corpus[~is_hate(corpus)].iloc[:most]
    shards = {}
    for start in range(0, len(chosen), SHARD_SIZE):
        shard = chosen.iloc[start : start + SHARD_SIZE]
        shards[
            folder / f"labels-{start:06d}-{zlib.crc32(labels.keys_of(shard['text']).data):08x}.npz"
        ] = shard
    files = trained(checkpoint, folder)
    left = [(path, shard) for path, shard in shards.items() if not path.exists()]
    Parallel(jobs)(
        delayed(label_shards)(files, left[job::jobs]) for job in range(jobs)[: len(left)]
    )
    parts = [np.load(path) for path in shards]
    taught = {name: np.concatenate([part[name] for part in parts]) for name in (*TASKS, "vectors")}
    labels.store(chosen["text"].tolist(), taught, (chosen["split"] == "train").to_numpy(), out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the teacher and its work in progress")
    parser.add_argument("--checkpoint", default=CHECKPOINT)
    parser.add_argument("--most", type=int, default=MOST_TEXTS, help="texts to label")
    parser.add_argument("--jobs", type=int, default=1, help="processes that label")
    parser.add_argument("--out", type=Path, default=labels.STORE)
    label_corpus(**vars(parser.parse_args()))
