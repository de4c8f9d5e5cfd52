"""One fit: from parameters and datasets to a model."""
