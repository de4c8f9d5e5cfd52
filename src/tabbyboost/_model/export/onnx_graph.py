"""A small builder of ONNX graphs, which names the values itself."""

from typing import Any

import numpy as np

from tabbyboost._errors import import_extra

DOUBLE, INT64, STRING = np.dtype(np.float64), np.dtype(np.int64), np.dtype(object)
_ML = "ai.onnx.ml"


class Graph:
    """Nodes are added in order. A value is its name, and an array becomes a constant."""

    def __init__(self) -> None:
        self._onnx = import_extra("onnx", "ONNX export", "onnx")
        versions = [self._onnx.helper.make_opsetid("", 17), self._onnx.helper.make_opsetid(_ML, 3)]
        self._model = self._onnx.ModelProto(
            opset_import=versions, ir_version=8, producer_name="tabbyboost"
        )
        self._proto = self._model.graph  # Built in place, since a copy of it is slow.
        self._proto.name = "tabbyboost"

    def input(self, name: str, dtype: np.dtype[Any], width: int) -> str:
        """Declare a matrix that the caller gives."""
        self._proto.input.append(self._declare(name, dtype, ["rows", width]))
        return name

    def output(self, name: str, value: str, dtype: np.dtype[Any], width: int | None) -> None:
        """Declare a result: a matrix, or with no width a vector."""
        self._proto.node.append(self._onnx.helper.make_node("Identity", [value], [name]))
        shape = ["rows"] if width is None else ["rows", width]
        self._proto.output.append(self._declare(name, dtype, shape))

    def __call__(self, operator: str, *inputs: Any, results: int = 1, **attributes: Any) -> str:
        """Add a node, and return the first of its results."""
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        result = f"value{len(self._proto.node)}"
        domain = _ML if operator in ("LabelEncoder", "TreeEnsembleRegressor") else ""
        outputs = [result + "_" * index for index in range(results)]
        node = self._proto.node.add(op_type=operator, input=names, output=outputs, domain=domain)
        for name, value in sorted(attributes.items()):
            if isinstance(value, np.dtype):
                value = self._onnx.helper.np_dtype_to_tensor_dtype(value)
            elif isinstance(value, np.ndarray):
                value = self._onnx.numpy_helper.from_array(value)
            # The helper would check the type of each element, which takes most of an export's time.
            if isinstance(value, list) and isinstance(value[0], int):
                node.attribute.add(name=name, type=self._onnx.AttributeProto.INTS, ints=value)
            elif isinstance(value, list):
                node.attribute.add(name=name, type=self._onnx.AttributeProto.STRINGS, strings=value)
            else:
                node.attribute.append(self._onnx.helper.make_attribute(name, value))
        return result

    def column(self, matrix: str, index: int) -> str:
        """Return one column, still as a matrix."""
        return self.columns(matrix, [index])

    def columns(self, matrix: str, indices: Any) -> str:
        """Return these columns."""
        return self("Gather", matrix, np.array(indices, np.int64), axis=1)

    def finish(self, metadata: dict[str, str]) -> bytes:
        """Return the content of the file."""
        self._onnx.helper.set_model_props(self._model, metadata)
        return bytes(self._model.SerializeToString())

    def _declare(self, name: str, dtype: np.dtype[Any], shape: list[Any]) -> Any:
        helper = self._onnx.helper
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self._proto.initializer)}"
        self._proto.initializer.append(self._onnx.numpy_helper.from_array(np.asarray(values), name))
        return name
