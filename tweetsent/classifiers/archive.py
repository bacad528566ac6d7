"""Save a fitted classifier as one zip, and load it without running anything from the file.

``manifest.json`` describes a tree of estimators, each by its class name, parameters and fitted
attributes. Arrays are ``.npy`` members named by their content, so equal ones are stored once.
A network is a ``.keras`` member without its word table; that is stored in blocks of rows, which
lets the members of an ensemble share the rows that training left alone.
"""

import hashlib
import io
import json
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import keras
import numpy as np
from sklearn.base import BaseEstimator

import tweetsent
import tweetsent.builders  # Registers the custom layer that a saved network may hold.
from tweetsent.atomic import replacing
from tweetsent.classifiers.networks import with_word_table, word_table

FORMAT = 1
MAX_UNPACKED_BYTES = 2**30
TABLE_BLOCK_ROWS = 2048
BUNDLED = ("sentiment", "offensive")
PRETRAINED = Path(__file__).parents[1] / "pretrained"
# The only classes that a file may name.
ESTIMATORS = (
    *("MDSENT", "DeepAnalyzer", "TweetClassifier", "Cascade", "Ensemble"),
    *("NetworkClassifier", "LinearClassifier"),
    *("LexiconFeatures", "ClusterFeatures", "NgramFeatures", "BagOfTags"),
)


class ModelFileError(ValueError):
    """A file is not a model that this version can load."""


def _is_fitted_attribute(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _is_plain(values: Any) -> bool:
    return all(type(value) in (str, int, float) for value in values)


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def add(self, name: str, content: bytes) -> str:
        if name not in self.archive.namelist():
            self.archive.writestr(name, content)
        return name

    def array(self, array: np.ndarray) -> str:
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        digest = hashlib.sha256(buffer.getvalue()).hexdigest()[:24]
        return self.add(f"arrays/{digest}.npy", buffer.getvalue())

    def network(self, network: keras.Model) -> dict[str, Any]:
        table = word_table(network).astype(np.float16)
        with tempfile.TemporaryDirectory() as folder:
            with_word_table(network, table[:1]).save(path := Path(folder, "network.keras"))
            name = self.add(f"networks/{len(self.archive.namelist())}.keras", path.read_bytes())
        blocks = np.split(table, range(TABLE_BLOCK_ROWS, len(table), TABLE_BLOCK_ROWS))
        return {"network": name, "word_table": [self.array(block) for block in blocks]}

    def describe(self, value: Any) -> Any:
        if isinstance(value, BaseEstimator):
            name = type(value).__name__
            if name not in ESTIMATORS or type(value) is not getattr(tweetsent, name):
                raise TypeError(f"A model file can hold only tweetsent's own parts, not {name}.")
            fitted = {k: v for k, v in vars(value).items() if _is_fitted_attribute(k)}
            return {
                "estimator": name,
                "parameters": self.describe(value.get_params(deep=False)),
                "fitted": self.describe(fitted),
            }
        if isinstance(value, keras.Model):
            return self.network(value)
        if isinstance(value, np.ndarray):
            return {"array": self.array(value)}
        if isinstance(value, dict):
            if _is_plain(value.values()):
                return {"plain": value}
            return {"dict": {key: self.describe(item) for key, item in value.items()}}
        if isinstance(value, list | tuple):
            if isinstance(value, list) and _is_plain(value):
                return {"plain": value}
            return {type(value).__name__: [self.describe(item) for item in value]}
        if isinstance(value, Path) or callable(value):
            # Prediction needs neither the vectors' file nor the builder: keep only their names.
            return getattr(value, "name", None) or getattr(value, "__name__", "custom")
        return value.item() if isinstance(value, np.generic) else value


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.unpacked = 0

    def count(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > MAX_UNPACKED_BYTES:
            raise ModelFileError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB")

    def read(self, name: str) -> bytes:
        self.count(self.archive.getinfo(name).file_size)
        return self.archive.read(name)

    def array(self, name: str) -> np.ndarray:
        return np.load(io.BytesIO(self.read(name)), allow_pickle=False)

    def network(self, name: str, blocks: list[str]) -> keras.Model:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "network.keras")
            path.write_bytes(self.read(name))
            with zipfile.ZipFile(path) as inner:
                self.count(sum(member.file_size for member in inner.infolist()))
            network = keras.saving.load_model(path, compile=False, safe_mode=True)
        return with_word_table(network, np.vstack([self.array(block) for block in blocks]))

    def restore(self, value: Any) -> Any:
        match value:
            case {"estimator": name, "parameters": parameters, "fitted": fitted}:
                fitted = self.restore(fitted)
                if name not in ESTIMATORS or not all(map(_is_fitted_attribute, fitted)):
                    raise ModelFileError(f"it holds an unknown part, {name!r}")
                estimator = getattr(tweetsent, name)(**self.restore(parameters))
                vars(estimator).update(fitted)
                return estimator
            case {"network": name, "word_table": blocks}:
                return self.network(name, blocks)
            case {"array": name}:
                return self.array(name)
            case {"dict": items}:
                return {key: self.restore(item) for key, item in items.items()}
            case {"list": items}:
                return [self.restore(item) for item in items]
            case {"tuple": items}:
                return tuple(self.restore(item) for item in items)
            case {"plain": content}:
                return content
        return value


def save(model: Any, path: Path) -> None:
    """Write ``model`` to ``path``, leaving any earlier file intact if that fails."""
    libraries = ("tweetsent", "keras", "numpy", "scikit-learn")
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        manifest = {
            "format": FORMAT,
            "versions": {library: metadata.version(library) for library in libraries},
            "classes": model.classes_.tolist(),
            "model": _Writer(archive).describe(model),
        }
        archive.writestr("manifest.json", json.dumps(manifest))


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
            return _read(zipfile.ZipFile(stream))
        except ModelFileError as error:
            raise ModelFileError(f"Cannot load {path}: {error}.") from None
        except Exception as error:  # Damage can surface in zip, JSON, NumPy, HDF5 or Keras.
            raise ModelFileError(
                f"Cannot load {path}: it is damaged, or is not a tweetsent model "
                f"({type(error).__name__})."
            ) from error


def _read(archive: zipfile.ZipFile) -> Any:
    _Reader(archive).count(sum(member.file_size for member in archive.infolist()))
    reader = _Reader(archive)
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
