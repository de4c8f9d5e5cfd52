"""The package's exception."""


class CatBoostError(ValueError):
    """Data, a parameter or a model file was refused. The message names the cause."""
