"""Importing the models that CatBoost has trained."""
