#include <bit>
#include <optional>
#include <string>

#include "bindings/bindings.h"
#include "data/categories.h"

namespace tabbyboost {
namespace {

ValueType value_type(const py::dtype& type) {
  const auto size_step = std::countr_zero(static_cast<unsigned>(type.itemsize()));
  const auto sized = [&](ValueType smallest) {
    return static_cast<ValueType>(static_cast<int>(smallest) + size_step);
  };
  if (type.byteorder() != '>' && type.itemsize() <= 8) {
    if (type.kind() == 'f' && type.itemsize() == 4) return ValueType::kFloat32;
    if (type.kind() == 'f' && type.itemsize() == 8) return ValueType::kFloat64;
    if (type.kind() == 'i') return sized(ValueType::kInt8);
    if (type.kind() == 'u' || type.kind() == 'b') return sized(ValueType::kUInt8);
  }
  throw py::type_error("the core cannot read an array of " + py::str(type).cast<std::string>());
}

void require_shape(const PythonTable& self, const py::array& array, py::ssize_t dimensions) {
  if (array.ndim() != dimensions || static_cast<std::size_t>(array.shape(0)) != self.table.rows) {
    throw py::value_error("all columns must have the same number of rows");
  }
}

Column& add_view(PythonTable& self, const py::array& array, py::ssize_t offset) {
  Column& column = self.table.columns.emplace_back();
  column.data = static_cast<const std::byte*>(array.data()) + offset;
  column.stride = array.strides(0);
  column.type = value_type(array.dtype());
  return column;
}

void add_matrix(PythonTable& self, const py::array& values) {
  require_shape(self, values, 2);
  self.owners.push_back(values);
  self.table.columns.reserve(static_cast<std::size_t>(values.shape(1)));
  for (py::ssize_t index = 0; index < values.shape(1); ++index) {
    add_view(self, values, index * values.strides(1));
  }
}

void add_numbers(PythonTable& self, const py::array& values,
                 const std::optional<ContiguousArray<bool>>& missing, std::int64_t unit) {
  require_shape(self, values, 1);
  self.owners.push_back(values);
  Column& column = add_view(self, values, 0);
  column.unit = unit;
  if (missing) {
    require_shape(self, *missing, 1);
    self.owners.push_back(*missing);
    column.missing = missing->data();
  }
}

void add_codes(PythonTable& self, const py::array& codes, const py::list& levels) {
  add_numbers(self, codes, std::nullopt, 1);
  Column& column = self.table.columns.back();
  column.is_coded = column.levels_are_numbers = true;
  for (const py::handle level : levels) {
    column.levels_are_numbers &= !py::isinstance<py::str>(level);
    column.levels.push_back(py::isinstance<py::float_>(level) ? level_text(level.cast<double>())
                                                              : std::string(py::str(level)));
  }
}

}  // namespace

void bind_table(py::module_& module) {
  py::class_<PythonTable>(module, "Table")
      .def(py::init([](std::size_t rows) { return PythonTable{{rows, {}}, {}}; }), py::arg("rows"))
      .def_property_readonly("rows", [](const PythonTable& self) { return self.table.rows; })
      .def("add_matrix", add_matrix, py::arg("values"))
      .def("add_numbers", add_numbers, py::arg("values"), py::arg("missing"), py::arg("unit"))
      .def("add_codes", add_codes, py::arg("codes"), py::arg("levels"));
}

}  // namespace tabbyboost
