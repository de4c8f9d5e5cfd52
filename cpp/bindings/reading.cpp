// How columns are read, and the evidence for settling that.
#include "bindings/bindings.h"
#include "data/survey.h"
#include "data/unicode.h"
#include "data/words.h"
#include "model/model_file.h"

namespace tabbyboost {
namespace {

void bind_reading_kinds(py::module_& module) {
  py::enum_<Content>(module, "Content")
      .value("UNKNOWN", Content::kUnknown)
      .value("PLAIN", Content::kPlain)
      .value("BLANK", Content::kBlank)
      .value("DATES", Content::kDates)
      .value("DURATIONS", Content::kDurations)
      .value("TEXT", Content::kText)
      .value("VECTORS", Content::kVectors);
  py::enum_<Format>(module, "Format")
      .value("PLAIN", Format::kPlain)
      .value("DECIMAL_POINT", Format::kDecimalPoint)
      .value("DECIMAL_COMMA", Format::kDecimalComma)
      .value("DAY_FIRST", Format::kDayFirst)
      .value("MONTH_FIRST", Format::kMonthFirst);
  py::enum_<ZoneKind>(module, "ZoneKind")
      .value("UNKNOWN", ZoneKind::kUnknown)
      .value("NONE", ZoneKind::kNone)
      .value("RULES", ZoneKind::kRules)
      .value("OWN_OFFSETS", ZoneKind::kOwnOffsets);
  py::enum_<Trait>(module, "Trait", py::arithmetic())
      .value("IS_MISSING_WORD", kIsMissingWord)
      .value("IS_PLAIN_NUMBER", kIsPlainNumber)
      .value("IS_POINT_AMOUNT", kIsPointAmount)
      .value("IS_COMMA_AMOUNT", kIsCommaAmount)
      .value("IS_YEAR_FIRST_DATE", kIsYearFirstDate)
      .value("IS_DAY_FIRST_DATE", kIsDayFirstDate)
      .value("IS_MONTH_FIRST_DATE", kIsMonthFirstDate)
      .value("IS_DURATION", kIsDuration)
      .value("IS_WHOLE", kIsWhole)
      .value("HAS_LEADING_ZERO", kHasLeadingZero)
      .value("HAS_THREE_DIGITS", kHasThreeDigits)
      .value("HAS_LEADING_UNIT", kHasLeadingUnit)
      .value("HAS_THOUSANDS_COMMA", kHasThousandsComma)
      .value("HAS_THOUSANDS_POINT", kHasThousandsPoint);
}

Reading with_changes(const Reading& reading, const py::kwargs& changes) {
  const py::object copy = py::cast(Reading(reading));
  for (const auto& [name, value] : changes) py::setattr(copy, name, value);
  return copy.cast<Reading>();
}

}  // namespace

void bind_reading(py::module_& module) {
  bind_reading_kinds(module);
  module.attr("MOST_EXAMPLES") = kMostExamples;
  module.def("fold_text", [](std::string_view text) {
    std::string folded;
    fold_text(text, folded);
    return folded;
  });
  module.def("split_words", [](std::string_view text) {
    WordSplitter splitter;
    const std::span words = splitter.split(text);
    return std::vector<std::string>(words.begin(), words.end());
  });
  py::class_<Zone>(module, "Zone")
      .def(py::init<ZoneKind, std::vector<std::int64_t>, std::vector<std::int32_t>>())
      .def("__reduce__",
           [](const Zone& self) {
             return py::make_tuple(py::type::of<Zone>(),
                                   py::make_tuple(self.kind, self.changes, self.offsets));
           })
      .def_readonly("kind", &Zone::kind)
      .def_readonly("changes", &Zone::changes)
      .def_readonly("offsets", &Zone::offsets);
  py::class_<Reading>(module, "Reading")
      .def(py::init([](const py::kwargs& fields) { return with_changes({}, fields); }))
      .def("replace", with_changes)
      .def(
          "__eq__", [](const Reading& self, const Reading& other) { return self == other; },
          py::is_operator())
      .def(py::init([](const py::bytes& file) { return deserialize_reading(file); }))
      .def("__reduce__",
           [](const Reading& self) {
             return py::make_tuple(py::type::of<Reading>(),
                                   py::make_tuple(py::bytes(serialize(self))));
           })
      .def_readwrite("content", &Reading::content)
      .def_readwrite("is_lenient", &Reading::is_lenient)
      .def_readwrite("is_unused", &Reading::is_unused)
      .def_readwrite("may_be_absent", &Reading::may_be_absent)
      .def_readwrite("format", &Reading::format)
      .def_readwrite("unit", &Reading::unit)
      .def_readwrite("has_thousands_points", &Reading::has_thousands_points)
      .def_readwrite("strays", &Reading::strays)
      .def_readwrite("zone", &Reading::zone)
      .def_readwrite("days", &Reading::days)
      .def_readwrite("is_also_number", &Reading::is_also_number)
      .def_readwrite("order", &Reading::order)
      .def_readwrite("dimension", &Reading::dimension)
      .def_property_readonly("holds_times", &Reading::holds_times)
      .def_property_readonly("is_scored", &Reading::is_scored);
}

}  // namespace tabbyboost
