"""The scikit-learn-style estimators, and the functions that make them."""
