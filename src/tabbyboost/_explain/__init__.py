"""Importances, SHAP values, feature selection and plots."""
