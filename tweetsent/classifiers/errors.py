"""What saving and loading raise."""


class ModelFileError(ValueError):
    """A file is not a model that this version can load, or a model cannot be saved."""
