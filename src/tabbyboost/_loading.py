"""Loading a saved estimator of any class."""

from tabbyboost._classifier import CatBoostClassifier
from tabbyboost._files import FilePath
from tabbyboost._model import Model
from tabbyboost._regressor import CatBoostRegressor


def load_model(path: FilePath) -> CatBoostClassifier | CatBoostRegressor:
    """Load the estimator that ``save_model`` wrote, with its parameters.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    CatBoostClassifier or CatBoostRegressor

    Raises
    ------
    CatBoostError
        If the file is damaged, or is not a model.
    """
    model = Model.load(path)
    if model.classes is None:
        return CatBoostRegressor()._adopt(model)
    return CatBoostClassifier()._adopt(model)
