"""Distil the teacher into one small network, and export it as the two bundled models."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

import tweetsent as ts
from recipes import labels, lessons
from recipes.corpus import TASKS, load_corpus
from recipes.measures import METRICS, beyond_the_benchmark
from tweetsent.classifiers.archive import PRETRAINED
from tweetsent.classifiers.batches import steps_per_epoch
from tweetsent.classifiers.bundled import BundledClassifier
from tweetsent.classifiers.optimizers import make_optimizer
from tweetsent.classifiers.training import train_network
from tweetsent.classifiers.wiring import WORD_EMBEDDING
from tweetsent.evaluation.metrics import class_positions, score
from tweetsent.evaluation.significance import calibration, calibration_error
from tweetsent.features.pieces import pieces_of
from tweetsent.features.vectors import WordVectors
from tweetsent.quiet_keras import keras

SHAPE: dict[str, Any] = {
    "projection_dim": 128,
    "filters": 64,
    "shallow_filters": 96,
    "depth": 3,
    "dilation": 3,
    "dropout": 0.1,
}
BATCH_SIZE, LEARNING_RATE, PASSES = 256, 0.0013, 8
COMMON_WORDS = 25_000  # These get an id, and so a meaning, even if no training text has them.
TABLE_STEP = 1 / 32  # Rounded to this, the table compresses to a third of its 16-bit size.


def starting_table(vocabulary: dict[str, int], vectors: WordVectors) -> np.ndarray:
    """A word's pretrained vector; for a piece, the mean of those of the words that hold it."""
    table = np.random.default_rng(0).normal(0, 0.02, (len(vocabulary), vectors.table.shape[1]))
    holders = np.ones(len(vocabulary))
    for word, row in vocabulary.items():
        if not word.startswith("##") and (vector := vectors.get(word)) is not None:
            table[row] = vector
            for piece in filter(None, map(vocabulary.get, pieces_of(word))):
                table[piece] += vector
                holders[piece] += 1
    return (table / holders[:, None]).astype(np.float32)


def distil(tweets: lessons.Lessons, passes: int) -> tuple[keras.Model, ts.PieceIds]:
    """A network with an output for each task, and the transformer that feeds it."""
    read = [lessons.one_pass(tweets, seed) for seed in range(passes)]
    vectors = ts.load_vectors()
    words = ts.PieceIds().fit(read[0].texts + 3 * vectors.commonest(COMMON_WORDS))
    table = starting_table(words.vocabulary_, vectors)
    texts, targets, weights = lessons.joined(read)

    keras.utils.set_random_seed(0)
    body = ts.builders.small_cnn(len(table), 2, table.shape[1], **SHAPE)
    body.get_layer(WORD_EMBEDDING).set_weights([table])
    r_vector = body.get_layer("r_vector").output
    sizes = {task: len(classes) for task, classes in TASKS.items()} | {"hint": labels.HINT_SIZE}
    outputs = {name: keras.layers.Dense(size, name=name)(r_vector) for name, size in sizes.items()}
    network = keras.Model(body.input, outputs, name="student")

    steps = steps_per_epoch(len(texts), BATCH_SIZE) // passes
    climb = passes * steps // 40 + 1
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, passes * steps - climb, warmup_target=LEARNING_RATE, warmup_steps=climb
    )
    losses = {task: keras.losses.CategoricalCrossentropy(from_logits=True) for task in TASKS}
    train_network(
        network,
        [words.encode(texts)],
        targets,
        weights,
        optimizer=make_optimizer("adam", rate),
        loss=losses | {"hint": "mse"},
        batch_size=BATCH_SIZE,
        epochs=passes,
        steps=steps,
        seed=0,
        verbose=True,
    )
    return network, words


def export(network: keras.Model, words: ts.PieceIds, task: str) -> BundledClassifier:
    """One task's classifier, with the projection multiplied into a rounded table."""
    others = {"hint", *TASKS} - {task}
    wide, projection, *weights = (
        weight
        for layer in network.layers
        if layer.name not in others
        for weight in layer.get_weights()
    )
    table = np.round(wide @ projection / TABLE_STEP) * TABLE_STEP + 0.0  # The sum drops -0.0.
    model = BundledClassifier()
    model.classes_, model.transformers_, model.seen_ = np.array(TASKS[task]), [words], None
    model.weights_, model.dilation_ = [table.astype(np.float16), *weights], SHAPE["dilation"]
    return model


def calibrate(logits: np.ndarray, gold: np.ndarray, task: str) -> tuple[float, np.ndarray]:
    """The scale and the shift, both fitted on dev data, that make ``scale * logits + shift``.

    Sentiment is shifted to equal class priors, which suits average recall and unknown sources.
    Offence takes the share of that shift that gives the best dev macro-F1.
    """
    to_equal_priors = -np.log(np.bincount(gold) / len(gold))

    def best_scale(shift: np.ndarray) -> float:
        def loss(scale: float) -> float:
            return -log_softmax(scale * (logits + shift), axis=1)[range(len(gold)), gold].mean()

        return float(minimize_scalar(loss, bounds=(0.3, 3)).x)

    shares = [1.0] if task == "sentiment" else np.linspace(0, 1, 5).tolist()
    shifts = [share * to_equal_priors / best_scale(np.zeros(1)) for share in shares]
    shift = max(shifts, key=lambda s: score(gold, (logits + s).argmax(axis=1), METRICS[task]))
    return best_scale(shift), best_scale(shift) * shift


def finish(network: keras.Model, words: ts.PieceIds, dev: pd.DataFrame, path: Path) -> Any:
    """Calibrate and save the model of the task that ``path`` names. Gives its dev scores."""
    task, model = path.stem, export(network, words, path.stem)
    logits = np.log(model.predict_proba(dev["text"]))
    scale, shift = calibrate(logits, class_positions(dev[task], TASKS[task]), task)
    kernel, bias = model.weights_[-2:]
    model.weights_[-2:] = scale * kernel, (scale * bias + shift).astype(np.float32)
    model.save(path)
    model = ts.load(path)
    probabilities = model.predict_proba(dev["text"])
    return {
        "dev": score(dev[task], model.decide(probabilities), METRICS[task]),
        "calibration error": calibration_error(calibration(dev[task], probabilities, TASKS[task])),
        **beyond_the_benchmark(model, task, "dev"),
    }


def build(folder: Path, out: Path, passes: int) -> dict[str, Any]:
    """Train, calibrate and save both models. Only dev data is scored here."""
    corpus = load_corpus(folder)
    out.mkdir(parents=True, exist_ok=True)
    network, words = distil(lessons.real(corpus), passes)
    dev = corpus[corpus["split"] == "dev"]
    return {
        task: finish(network, words, dev[dev["source"] == task], out / f"{task}.tweetsent")
        for task in TASKS
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the corpus is kept once it is gathered")
    parser.add_argument("--out", type=Path, default=PRETRAINED)
    parser.add_argument("--passes", type=int, default=PASSES)
    print(json.dumps(build(**vars(parser.parse_args())), indent=1))
