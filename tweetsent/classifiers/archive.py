"""Save a fitted classifier as one zip, and load it without running anything from the file.

``manifest.json`` describes a tree of estimators, each by its class name, parameters and fitted
attributes; a network is its Keras config and its weights. Arrays are ``.npy`` members named by
their content, so equal ones are stored once. Long tables are stored in blocks of rows, which lets
the members of an ensemble share the word vectors that training left alone.
"""

import hashlib
import importlib
import io
import json
import math
import sys
import textwrap
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, make_union

from tweetsent.atomic import replacing
from tweetsent.classifiers import migration
from tweetsent.classifiers.errors import ModelFileError

FORMAT = 2
# A file may unpack to this much or, since weights hardly compress, to so many times its own size.
MAX_UNPACKED_BYTES, MAX_EXPANSION = 2**30, 4
TABLE_BLOCK_ROWS = 2048
BUNDLED = ("sentiment", "offensive")
PRETRAINED = Path(__file__).parents[1] / "pretrained"
# The only classes that a file may name, by module.
PARTS = {
    "classifiers.papers": ("MDSENT", "DeepAnalyzer"),
    "classifiers.transfer": ("TweetClassifier",),
    "classifiers.cascade": ("Cascade",),
    "classifiers.ensemble": ("Ensemble",),
    "classifiers.neural": ("NetworkClassifier",),
    "classifiers.transformer": ("TransformerClassifier",),
    "classifiers.bundled": ("BundledClassifier",),
    "classifiers.linear": ("LinearClassifier",),
    "features.ids": ("TokenIds", "CharacterIds", "TagIds"),
    "features.pieces": ("PieceIds",),
    "features.subwords": ("SubwordIds",),
    "features.lexicons": ("LexiconFeatures",),
    "features.clusters": ("ClusterFeatures",),
    "features.ngrams": ("NgramFeatures",),
    "features.pos": ("BagOfTags",),
}


def _networks() -> Any:
    """The module for Keras networks. It loads TensorFlow, so a file without one goes without it."""
    return importlib.import_module("tweetsent.classifiers.network_config")


def _class_named(name: str) -> Any:
    for module, names in PARTS.items():
        if name in names:
            return getattr(importlib.import_module(f"tweetsent.{module}"), name)
    return None


def _is_fitted_attribute(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _is_plain(values: Any) -> bool:
    return all(type(value) in (str, int, float) for value in values)


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def array(self, array: np.ndarray) -> str:
        if array.dtype.hasobject:
            raise ModelFileError("it holds labels or options that are neither text nor numbers")
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        name = f"arrays/{hashlib.sha256(buffer.getvalue()).hexdigest()[:24]}.npy"
        if name not in self.archive.NameToInfo:
            # Trained 32-bit weights take long to compress, and gain under a tenth.
            incompressible = array.dtype == np.float32 and array.size > 2**17
            method = zipfile.ZIP_STORED if incompressible else zipfile.ZIP_DEFLATED
            self.archive.writestr(name, buffer.getvalue(), method)
        return name

    def weight(self, weight: np.ndarray) -> list[str]:
        if weight.dtype.kind not in "iub":
            with np.errstate(over="ignore"):
                half = weight.astype(np.float16)
            weight = half if np.array_equal(half, weight) else weight.astype(np.float32)
        starts = range(0, len(weight), TABLE_BLOCK_ROWS) if weight.ndim else ()
        blocks = [weight[start : start + TABLE_BLOCK_ROWS] for start in starts]
        return [self.array(block) for block in blocks or [weight]]

    def describe(self, value: Any) -> Any:
        if isinstance(value, FrozenEstimator):
            return {"frozen": self.describe(value.estimator)}
        if type(value) is FeatureUnion and value.transformer_weights is None:
            return {"union": [self.describe(part) for _, part in value.transformer_list]}
        if isinstance(value, BaseEstimator):
            name = type(value).__name__
            if type(value) is not _class_named(name):
                raise TypeError(
                    f"A model file can hold only tweetsent's own parts, not {name}. "
                    "Keep this model with pickle or joblib."
                )
            fitted = {k: v for k, v in vars(value).items() if _is_fitted_attribute(k)}
            return {
                "estimator": name,
                "parameters": self.describe(value.get_params(deep=False)),
                "fitted": self.describe(fitted),
            }
        if "keras" in sys.modules and isinstance(value, sys.modules["keras"].Model):
            config = _networks().describe(value)
            return {"config": config, "weights": [self.weight(w) for w in value.get_weights()]}
        if isinstance(value, np.ndarray):
            return {"array": self.array(value)}
        if isinstance(value, dict):
            if not all(isinstance(key, str) for key in value):  # JSON would make them text.
                return {"pairs": [self.describe(pair) for pair in value.items()]}
            if _is_plain(value.values()):
                return {"plain": value}
            return {"dict": {key: self.describe(item) for key, item in value.items()}}
        if isinstance(value, list | tuple | range):
            if isinstance(value, list) and _is_plain(value):
                return {"plain": value}
            kind = "list" if isinstance(value, list) else "tuple"
            return {kind: [self.describe(item) for item in value]}
        if isinstance(value, Path) or callable(value):
            # Prediction needs neither the vectors' file nor the builder: keep only their names.
            return getattr(value, "name", None) or getattr(value, "__name__", "custom")
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, str | int | float | None):
            raise ModelFileError(f"one of its options is a {type(value).__name__}")
        return value


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, file_size: int) -> None:
        self.archive = archive
        self.limit, self.unpacked = max(MAX_UNPACKED_BYTES, MAX_EXPANSION * file_size), 0
        self.count(sum(member.file_size for member in archive.infolist()))
        self.unpacked = 0  # From here on, a member counts each time that it is read.

    def count(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > self.limit:
            raise ModelFileError(f"it unpacks to more than {self.limit // 2**20:,} MB")

    def read(self, name: str) -> bytes:
        self.count(self.archive.getinfo(name).file_size)
        return self.archive.read(name)

    def array(self, name: str) -> np.ndarray:
        stream = io.BytesIO(content := self.read(name))
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        # NumPy allocates what the header says before it reads, and empty rows cost memory later.
        declared = math.prod(max(size, 1) for size in shape) * max(dtype.itemsize, 1)
        self.count(max(0, 8 * (declared - len(content))))
        return np.load(io.BytesIO(content), allow_pickle=False)

    def weight(self, blocks: list[str]) -> np.ndarray:
        arrays = [self.array(block) for block in blocks]
        return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]

    def restore(self, value: Any) -> Any:
        match value:
            case {"estimator": name, "parameters": parameters, "fitted": fitted}:
                kind, fitted = _class_named(name), self.restore(fitted)
                if kind is None or not all(map(_is_fitted_attribute, fitted)):
                    raise ModelFileError(f"it holds an unknown part, {name!r}")
                estimator = kind(**self.restore(parameters))
                vars(estimator).update(fitted)
                migration.upgrade(estimator)
                return estimator
            case {"config": config, "weights": stored}:
                return _networks().restore(config, [self.weight(blocks) for blocks in stored])
            case {"network": name, "word_table": blocks}:
                return _networks().read_format_1(self.read(name), self.weight(blocks), self.count)
            case {"frozen": estimator}:
                return FrozenEstimator(self.restore(estimator))
            case {"union": parts}:
                return make_union(*map(self.restore, parts))
            case {"array": name}:
                return self.array(name)
            case {"dict": items}:
                return {key: self.restore(item) for key, item in items.items()}
            case {"pairs": pairs}:
                return dict(map(self.restore, pairs))
            case {"list": items}:
                return [self.restore(item) for item in items]
            case {"tuple": items}:
                return tuple(self.restore(item) for item in items)
            case {"plain": content}:
                return content
        return value


def _check_answers(model: Any, loaded: Any) -> None:
    for pair in zip(model.parts().values(), loaded.parts().values(), strict=True):
        _check_answers(*pair)
    if "network_" in vars(model):
        _networks().check_answers(model, loaded)


def save(model: Any, path: Path) -> None:
    """Write ``model`` to ``path`` if it can be loaded again. Otherwise leave ``path`` as it was."""
    libraries = ("tweetsent", "keras", "numpy", "scikit-learn")
    with replacing(path) as draft:
        try:
            with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                manifest = {
                    "format": FORMAT,
                    "versions": {library: metadata.version(library) for library in libraries},
                    "classes": model.classes_.tolist(),
                    "model": _Writer(archive).describe(model),
                }
                archive.writestr("manifest.json", json.dumps(manifest))
            _check_answers(model, _read(content, "it would not load again"))
        except ModelFileError as error:
            raise ModelFileError(f"Cannot save this model: {error}.") from error.__cause__
        draft.write_bytes(content.getbuffer())


def load(name_or_path: str | Path) -> Any:
    """A bundled model, ``"sentiment"`` or ``"offensive"``, or a file that ``save`` wrote."""
    bundled = name_or_path in BUNDLED
    path = PRETRAINED / f"{name_or_path}.tweetsent" if bundled else Path(name_or_path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no model file {path}. The bundled models are {' and '.join(BUNDLED)}."
        )
    with path.open("rb") as stream:
        try:
            return _read(stream, "it is damaged, or is not a tweetsent model")
        except ModelFileError as error:
            raise ModelFileError(f"Cannot load {path}: {error}.") from error.__cause__


def _read(stream: io.BufferedIOBase, otherwise: str) -> Any:
    try:
        reader = _Reader(zipfile.ZipFile(stream), stream.seek(0, io.SEEK_END))
        manifest = json.loads(reader.read("manifest.json"))
        if manifest["format"] > FORMAT:
            raise ModelFileError(
                f"it has the newer format {manifest['format']}, and this tweetsent reads up to "
                f"{FORMAT}. Upgrade tweetsent"
            )
        model = reader.restore(manifest["model"])
        if model.classes_.tolist() != manifest["classes"]:
            raise ModelFileError("it is damaged: its classes disagree")
        return model
    except (ModelFileError, ImportError):  # The second names an extra to install.
        raise
    except Exception as error:  # Damage can surface in zip, JSON, NumPy, HDF5 or Keras.
        # Keras wraps the cause in pages of config.
        cause = textwrap.shorten(str(error).rpartition("Exception encountered:")[2], 200)
        raise ModelFileError(f"{otherwise} ({type(error).__name__}: {cause})") from error
