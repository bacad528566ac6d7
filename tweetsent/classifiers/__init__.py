"""scikit-learn estimators over the builders, their ensembles, and saving and loading."""
