// The model's own records, for code that imports or exports models.
#include "bindings/bindings.h"
#include "data/categories.h"
#include "data/city_hash.h"
#include "derived/operations.h"
#include "predict/evaluator.h"

namespace tabbyboost {
namespace {

/// A vector field that Python sees as a NumPy array, copied in either direction.
template <class Record, class T>
void bind_array(py::class_<Record>& record, const char* name, std::vector<T> Record::* field) {
  record.def_property(
      name,
      [field](const Record& self) {
        return py::array_t<T>(std::ssize(self.*field), (self.*field).data());
      },
      [field](Record& self, const ContiguousArray<T>& values) {
        (self.*field).assign(values.data(), values.data() + values.size());
      });
}

void bind_kinds(py::module_& module) {
  py::enum_<Link>(module, "Link")
      .value("IDENTITY", Link::kIdentity)
      .value("SIGMOID", Link::kSigmoid)
      .value("SOFTMAX", Link::kSoftmax)
      .value("EXPONENT", Link::kExponent)
      .value("SIGMOID_OF_EACH", Link::kSigmoidOfEach)
      .value("SIGMOID_SHARES", Link::kSigmoidShares)
      .value("SORTED", Link::kSorted)
      .value("MEAN_AND_VARIANCE", Link::kMeanAndVariance);
  py::enum_<SplitKind>(module, "SplitKind")
      .value("NUMERIC", SplitKind::kNumeric)
      .value("ONE_HOT", SplitKind::kOneHot)
      .value("STATISTIC", SplitKind::kStatistic);
  py::enum_<StatisticKind>(module, "StatisticKind")
      .value("TARGET_MEAN", StatisticKind::kTargetMean)
      .value("CLASS_FREQUENCY", StatisticKind::kClassFrequency)
      .value("COUNT", StatisticKind::kCount)
      .value("IMPORTED", StatisticKind::kImported);
}

void bind_feature(py::module_& module) {
  py::enum_<Operation>(module, "Operation")
      .value("TIME_OF_DAY", Operation::kTimeOfDay)
      .value("WEEKDAY", Operation::kWeekday)
      .value("DAY_OF_MONTH", Operation::kDayOfMonth)
      .value("DAY_OF_YEAR", Operation::kDayOfYear)
      .value("MONTH", Operation::kMonth)
      .value("DAYS_BETWEEN", Operation::kDaysBetween)
      .value("NUMBER", Operation::kNumber)
      .value("RANK", Operation::kRank)
      .value("DIFFERENCE", Operation::kDifference)
      .value("SUM", Operation::kSum)
      .value("PRODUCT", Operation::kProduct)
      .value("RATIO", Operation::kRatio)
      .value("LESS_MEAN", Operation::kLessMean)
      .value("EXACT_VALUE", Operation::kExactValue)
      .value("SCORE", Operation::kScore)
      .value("WORD_COUNT", Operation::kWordCount)
      .value("HAS_WORD", Operation::kHasWord);
  module.def("add_derived_features", [](std::vector<Feature> features, bool has_date_parts) {
    add_derived_features(features, has_date_parts);
    return features;
  });
  module.def("hash_category",
             [](std::string_view text) { return static_cast<CategoryId>(city_hash(text)); });
  module.attr("HASHED_KEY_FACTOR") = kHashedKeyFactor;
  module.attr("HASHED_KEY_BITS") = kHashedKeyBits;
  py::class_<Formula>(module, "Formula")
      .def(py::init<Operation, std::vector<FeatureIndex>>())
      .def_readonly("operation", &Formula::operation)
      .def_readonly("inputs", &Formula::inputs);
  py::class_<Feature>(module, "Feature")
      .def(py::init([](std::string name, bool is_categorical, bool is_ignored, Reading reading) {
        return Feature{.name = std::move(name),
                       .is_categorical = is_categorical,
                       .is_ignored = is_ignored,
                       .levels_are_numbers = reading.is_also_number,
                       .reading = std::move(reading)};
      }))
      .def_readonly("name", &Feature::name)
      .def_readonly("is_categorical", &Feature::is_categorical)
      .def_readonly("is_ignored", &Feature::is_ignored)
      .def_readonly("reading", &Feature::reading)
      .def_property_readonly("operation",
                             [](const Feature& self) { return self.derivation.operation; })
      .def_property_readonly("inputs", [](const Feature& self) { return self.derivation.inputs; })
      .def_property_readonly("constants",
                             [](const Feature& self) { return self.derivation.constants; })
      .def_readwrite("origin", &Feature::origin)
      .def_property_readonly("missing_id", &Feature::missing_id)
      .def_property_readonly("by_plain_spelling",
                             [](const Feature& self) { return self.levels.by_plain_spelling(); })
      .def("find_level", find_level)
      .def_readwrite("is_hashed", &Feature::is_hashed)
      .def_readwrite("had_missing", &Feature::had_missing)
      .def_readwrite("levels_are_numbers", &Feature::levels_are_numbers)
      .def_property(
          "levels", [](const Feature& self) { return level_list(self.levels); },
          [](Feature& self, const std::vector<std::string>& levels) {
            self.levels = {};
            for (const std::string& level : levels) self.levels.insert(level);
          });
}

}  // namespace

py::list level_list(const Dictionary& levels) {
  py::list list;
  for (CategoryId id = 1; id <= levels.size(); ++id) list.append(levels.level(id));
  return list;
}

void bind_model_parts(py::module_& module) {
  bind_kinds(module);
  bind_feature(module);
  py::class_<Split>(module, "Split")
      .def(py::init<SplitKind, bool, std::uint32_t, std::uint32_t, std::uint32_t, double>(),
           py::arg("kind"), py::arg("missing_goes_right") = false, py::arg("source") = 0,
           py::arg("statistic") = 0, py::arg("value") = 0, py::arg("border") = 0)
      .def_readonly("kind", &Split::kind)
      .def_readonly("missing_goes_right", &Split::missing_goes_right)
      .def_readonly("source", &Split::source)
      .def_readonly("statistic", &Split::statistic)
      .def_readonly("value", &Split::value)
      .def_readonly("border", &Split::border);
  py::class_<Statistic>(module, "Statistic")
      .def(py::init([](std::vector<double> borders, std::uint8_t unseen_bin) {
        return Statistic{StatisticKind::kImported, 0, 0, 0, std::move(borders), unseen_bin};
      }))
      .def_readonly("kind", &Statistic::kind)
      .def_readonly("target_class", &Statistic::target_class)
      .def_readonly("prior", &Statistic::prior)
      .def_readonly("prior_weight", &Statistic::prior_weight)
      .def_readonly("borders", &Statistic::borders)
      .def_readonly("unseen_bin", &Statistic::unseen_bin);
  py::class_<CategoryTable> category_table(module, "CategoryTable");
  category_table.def(py::init())
      .def_readwrite("conditions", &CategoryTable::conditions)
      .def_readwrite("features", &CategoryTable::features)
      .def_readwrite("statistics", &CategoryTable::statistics);
  bind_array(category_table, "keys", &CategoryTable::keys);
  bind_array(category_table, "bins", &CategoryTable::bins);
  py::class_<Description>(module, "Description")
      .def(py::init<std::vector<std::string>, bool, bool, std::string>());
  py::class_<Model> model(module, "ModelParts");
  model.def(py::init())
      .def_readwrite("features", &Model::features)
      .def_readwrite("tables", &Model::category_tables)
      .def_readwrite("splits", &Model::splits)
      .def_readwrite("scale", &Model::scale)
      .def_readwrite("link", &Model::link);
  bind_array(model, "depths", &Model::depths);
  bind_array(model, "leaf_values", &Model::leaf_values);
  bind_array(model, "leaf_weights", &Model::leaf_weights);
  bind_array(model, "bias", &Model::bias);
}

}  // namespace tabbyboost
