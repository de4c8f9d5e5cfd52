#include <bit>

#include "bindings/bindings.h"
#include "data/arrow.h"
#include "data/categories.h"
#include "data/parse_number.h"
#include "data/read_cell.h"
#include "data/survey.h"

namespace tabbyboost {
namespace {

/// A view of the first axis of an array, `offset` bytes in.
Column view_array(const py::array& array, py::ssize_t offset = 0) {
  const py::dtype type = array.dtype();
  const char kind = type.kind();
  const auto size = static_cast<unsigned>(type.itemsize());
  if (size > 8 || (kind == 'f' ? size < 4 : kind != 'i' && kind != 'u' && kind != 'b')) {
    throw py::type_error("the core cannot read an array of " + py::str(type).cast<std::string>());
  }
  const ValueType smallest =
      kind == 'f' ? ValueType::kFloat32 : (kind == 'i' ? ValueType::kInt8 : ValueType::kUInt8);
  Column column;
  column.data = static_cast<const std::byte*>(array.data()) + offset;
  column.stride = array.strides(0);
  column.type = static_cast<ValueType>(static_cast<int>(smallest) +
                                       std::countr_zero(kind == 'f' ? size / 4 : size));
  column.is_swapped = type.byteorder() == '>';
  return column;
}

void require_shape(const py::array& array, std::size_t rows, py::ssize_t dimensions = 1) {
  if (array.ndim() != dimensions || static_cast<std::size_t>(array.shape(0)) != rows) {
    throw py::value_error("all columns must have the same number of rows");
  }
}

SizedColumn from_numbers(const py::array& values,
                         const std::optional<ContiguousArray<bool>>& missing) {
  const auto rows = static_cast<std::size_t>(values.size());
  require_shape(values, rows);
  Column column = view_array(values);
  if (missing) {
    require_shape(*missing, rows);
    column.missing = missing->data();
  }
  column.owner = share(py::make_tuple(values, missing));
  return {std::move(column), rows};
}

SizedColumn from_times(const py::array_t<std::int64_t>& counts,
                       const ContiguousArray<bool>& missing, std::int64_t unit, bool are_dates,
                       const std::optional<Zone>& zone) {
  SizedColumn times = from_numbers(counts, missing);
  times.column.time_kind = are_dates ? CellKind::kDate : CellKind::kDuration;
  times.column.unit = unit;
  if (zone) times.column.zone = std::make_shared<const Zone>(*zone);
  return times;
}

/// The `bytes` are cells that Cython has filled, and the `owner` keeps alive what they view.
SizedColumn from_cells(const ContiguousArray<std::uint8_t>& bytes, const py::object& owner) {
  Column column;
  column.type = ValueType::kCell;
  column.data = bytes.data();
  column.stride = sizeof(Cell);
  column.owner = share(py::make_tuple(bytes, owner));
  return {std::move(column), span_of(bytes).size() / sizeof(Cell)};
}

SizedColumn from_levels(const py::list& levels) {
  TextList texts;
  bool are_numbers = true;
  for (const py::handle level : levels) {
    if (py::isinstance<py::str>(level)) {
      Py_ssize_t size = 0;
      const char* text = PyUnicode_AsUTF8AndSize(level.ptr(), &size);
      if (text == nullptr) throw py::error_already_set();
      texts.push_back({text, static_cast<std::size_t>(size)});
      are_numbers = false;
    } else {
      texts.push_back(py::isinstance<py::float_>(level) ? spell(level.cast<double>())
                                                        : std::string(py::str(level)));
    }
  }
  Column column = text_column(std::move(texts));
  column.spells_numbers = are_numbers;
  return {std::move(column), levels.size()};
}

std::optional<SizedColumn> from_codes(const py::array& codes, const SizedColumn& levels) {
  if (!levels.column.chunks.empty() || levels.column.is_coded()) return {};
  SizedColumn coded = from_numbers(codes, std::nullopt);
  coded.column.levels = std::make_shared<const Column>(levels.column);
  coded.column.level_count = levels.rows;
  return coded;
}

std::optional<SizedColumn> from_arrow(const py::capsule& stream) {
  void* pointer = PyCapsule_GetPointer(stream.ptr(), "arrow_array_stream");
  if (pointer == nullptr) throw py::error_already_set();
  return read_arrow_stream(pointer);
}

py::tuple factorize(const SizedColumn& self, std::size_t most_rows) {
  const std::size_t rows = std::min(self.rows, most_rows);
  py::array_t<CategoryId> ids(static_cast<py::ssize_t>(rows));
  Feature feature;
  learn_categories(self.column, {{0, rows}}, feature, ids.mutable_data());
  return py::make_tuple(ids, level_list(feature.levels));
}

/// If they are `centred`, they count from an origin that keeps large integers and times apart.
py::array_t<double> numbers(const SizedColumn& self, bool centred) {
  py::array_t<double> values(static_cast<py::ssize_t>(self.rows));
  const RowSelection rows{{0, self.rows}};
  read_numbers(self.column, rows, centred ? choose_origin(self.column, rows) : 0,
               values.mutable_data());
  return values;
}

/// The first row whose value passes the test.
std::optional<std::size_t> find_row(const SizedColumn& self, const auto& test) {
  for (std::size_t row = 0; row < self.rows; ++row) {
    if (test(cell_at(self.column, row))) return row;
  }
  return {};
}

/// The size of the first vector, or 0.
std::size_t first_dimension(const SizedColumn& self) {
  std::vector<float> storage;
  std::size_t size = 0;
  find_row(self, [&](Cell cell) { return (size = vector_of(cell, storage).size()) > 0; });
  return size;
}

py::tuple survey(const SizedColumn& self, std::size_t most_rows) {
  const Survey found = survey_column(self.column, std::min(self.rows, most_rows));
  py::list groups;
  for (const ValueGroup& group : found.groups) {
    const auto offset = group.offset == kNoZone ? std::nullopt : std::optional(group.offset);
    groups.append(py::make_tuple(group.traits, group.unit, offset, group.rows, group.examples,
                                 group.earliest, group.latest));
  }
  return py::make_tuple(groups, found.sampled, found.distinct, found.phrases);
}

std::optional<ParsedNumber> parse_python_text(const std::variant<py::bytes, py::str>& text) {
  if (const auto* bytes = std::get_if<py::bytes>(&text))
    return parse_number(std::string_view(*bytes));
  Py_ssize_t size = 0;
  const char* utf8 = PyUnicode_AsUTF8AndSize(std::get<py::str>(text).ptr(), &size);
  if (utf8 != nullptr) return parse_number({utf8, static_cast<std::size_t>(size)});
  if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError) == 0) throw py::error_already_set();
  PyErr_Clear();  // Text with a lone surrogate has no UTF-8, and is no number.
  return {};
}

void set_column(Table& self, std::size_t index, const SizedColumn& column) {
  if (column.rows != self.rows)
    throw py::value_error("all columns must have the same number of rows");
  self.columns.at(index) = column.column;
}

void set_matrix(Table& self, const py::array& values) {
  require_shape(values, self.rows, 2);
  Column column = view_array(values);
  column.owner = share(values);
  self.columns.assign(static_cast<std::size_t>(values.shape(1)), column);
  for (std::size_t index = 0; index < self.columns.size(); ++index) {
    self.columns[index].data = static_cast<const std::byte*>(column.data) +
                               static_cast<py::ssize_t>(index) * values.strides(1);
  }
}

void set_sparse(Table& self, const py::array& values, const ContiguousArray<std::int32_t>& rows,
                const ContiguousArray<std::int64_t>& starts) {
  require_shape(values, static_cast<std::size_t>(rows.size()));
  require_shape(starts, self.columns.size() + 1);
  const std::span places = span_of(starts);
  if (!std::ranges::is_sorted(places) || places.front() < 0 || places.back() > rows.size()) {
    throw py::value_error("the sparse matrix's index pointers are out of order");
  }
  const auto owner = share(py::make_tuple(values, rows));
  for (std::size_t index = 0; index < self.columns.size(); ++index) {
    Column& column = self.columns[index] = view_array(values, places[index] * values.strides(0));
    column.stored_rows.emplace(rows.data() + places[index], rows.data() + places[index + 1]);
    column.owner = owner;
  }
}

}  // namespace

void bind_table(py::module_& module) {
  module.attr("BOOLEAN_SPELLINGS") = kBooleanSpellings;
  module.attr("MISSING_SPELLINGS") = kMissingSpellings;
  module.def("parse_number", parse_python_text, py::arg("text"));
  py::class_<SizedColumn>(module, "Column")
      .def_static("from_numbers", from_numbers)
      .def_static("from_times", from_times)
      .def_static("from_cells", from_cells)
      .def_static("from_levels", from_levels)
      .def_static("from_codes", from_codes)
      .def_static("from_arrow", from_arrow)
      .def_property_readonly("is_text",
                             [](const SizedColumn& self) { return self.column.is_text(); })
      .def_property_readonly("is_coded",
                             [](const SizedColumn& self) { return self.column.is_coded(); })
      .def_readonly("rows", &SizedColumn::rows)
      .def_property_readonly("holds_cells",
                             [](const SizedColumn& self) { return self.column.holds_cells(); })
      .def_property_readonly("holds_times",
                             [](const SizedColumn& self) {
                               return self.column.holds_times() &&
                                      find_row(self, [](Cell cell) { return cell.is_time(); });
                             })
      .def_property_readonly("zone",
                             [](const SizedColumn& self) {
                               return self.column.zone ? std::optional(*self.column.zone)
                                                       : std::nullopt;
                             })
      .def("is_blank",
           [](const SizedColumn& self) {
             return !find_row(self, [](Cell cell) { return !cell.is_missing(); });
           })
      .def("has_gained_zone",
           [](const SizedColumn& self, const Reading& reading) {
             return find_row(self, [&](Cell cell) { return has_gained_zone(reading, cell); })
                 .has_value();
           })
      .def("first_dimension", first_dimension)
      .def("survey", survey)
      .def("has_repeated_texts",
           [](const SizedColumn& self) { return has_repeated_texts(self.column, self.rows); })
      .def("read_as",
           [](const SizedColumn& self, const Reading& reading, bool is_categorical) {
             return SizedColumn{read_column(reading, is_categorical, self.column, self.rows),
                                self.rows};
           })
      .def("numbers", numbers, py::arg("centred") = false)
      .def("factorize", factorize);
  py::class_<Table>(module, "Table")
      .def(py::init([](std::size_t rows, std::size_t width) {
        return Table{rows, std::vector<Column>(width)};
      }))
      .def_readonly("rows", &Table::rows)
      .def("column",
           [](const Table& self, std::size_t index) {
             return SizedColumn{self.columns.at(index), self.rows};
           })
      .def("set_column", set_column)
      .def("set_matrix", set_matrix)
      .def("set_sparse", set_sparse)
      .def("clear_column", [](Table& self, std::size_t index) { self.columns.at(index) = {}; });
}

}  // namespace tabbyboost
