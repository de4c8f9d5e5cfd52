"""Models from CatBoost, and to JSON and ONNX."""
