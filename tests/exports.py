"""Exporting a model, and running its ONNX graph."""

import io
import json

import onnx
import onnxruntime


def exported(model, format):
    model.save_model(file := io.BytesIO(), format=format)
    return file.getvalue()


def run_onnx(model, frame):
    content = exported(model, "onnx")
    onnx.checker.check_model(onnx.load_from_string(content), full_check=True)
    session = onnxruntime.InferenceSession(content)
    about = session.get_modelmeta().custom_metadata_map
    texts = frame[json.loads(about["categories"])].astype(object)
    inputs = {
        "numbers": frame[json.loads(about["numbers"])].to_numpy(float),
        "categories": texts.where(texts.notna(), about["missing_category"])
        .map(str)
        .to_numpy(object),
    }
    results = session.run(None, {x.name: inputs[x.name] for x in session.get_inputs()})
    return dict(zip((x.name for x in session.get_outputs()), results, strict=True))
