"""Exports of a model, to JSON and ONNX."""
