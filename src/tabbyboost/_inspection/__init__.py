"""Importances, SHAP values and partial dependence, as functions of a model."""
