"""Keras, imported without TensorFlow's notices. Modules that need no network must not import it."""

from tweetsent.backend import import_keras_quietly

import_keras_quietly()

import keras  # noqa: E402
from keras import layers, ops  # noqa: E402

__all__ = ["keras", "layers", "ops"]
