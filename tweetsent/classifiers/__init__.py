"""scikit-learn estimators over the builders, their ensembles, and saving and loading."""

from tweetsent.backend import import_keras_quietly

import_keras_quietly()
