"""Classify tweets with Keras: two SemEval systems, small bundled models, and your own labels.

The public names are listed in ``__init__.pyi``, where editors find their types. Each is imported
when first used, so that ``import tweetsent`` does not load TensorFlow.
"""

import lazy_loader

from tweetsent.backend import configure_tensorflow

__version__ = "0.2.0"

configure_tensorflow()
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
