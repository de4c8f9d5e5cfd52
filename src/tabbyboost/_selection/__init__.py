"""Cross-validation, parameter searches and feature selection."""
