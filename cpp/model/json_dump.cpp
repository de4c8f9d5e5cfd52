#include "model/json_dump.h"

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <stdexcept>
#include <utility>

namespace tabbyboost {
namespace {

class Dump {
 public:
  explicit Dump(const Model& model) : model_(model) {}

  std::string finish() && {
    put(R"("tables":)");
    list(model_.category_tables.size(),
         [&](std::size_t index) { put(model_.category_tables[index]); });
    put(R"(,"trees":)");
    const std::vector<TreePlace> places = tree_places(model_);
    list(model_.depths.size(),
         [&](std::size_t tree) { put_tree(places[tree], model_.depths[tree]); });
    return std::move(text_);
  }

 private:
  void put(const char* text) { text_ += text; }
  void put(std::integral auto number) {
    std::array<char, 24> digits;
    text_.append(digits.data(), std::to_chars(digits.data(), &digits.back(), number).ptr);
  }
  void put(double number) {
    if (!std::isfinite(number))
      throw std::invalid_argument("JSON cannot hold a value of the model");
    std::array<char, 32> digits;
    text_.append(digits.data(), std::to_chars(digits.data(), &digits.back(), number).ptr);
  }
  void put(const auto& first, const auto& second, const auto&... rest) {
    put(first);
    put(second, rest...);
  }

  void list(std::size_t count, const auto& put_item) {
    put("[");
    for (std::size_t index = 0; index < count; ++index) {
      if (index > 0) put(",");
      put_item(index);
    }
    put("]");
  }
  void list(const auto& items) {
    list(items.size(), [&](std::size_t index) { put(items[index]); });
  }

  void put(const Split& split) {
    if (split.kind == SplitKind::kOneHot)
      return put(R"({"feature":)", split.source, R"(,"equals":)", split.value, "}");
    if (split.kind == SplitKind::kStatistic) {
      return put(R"({"table":)", split.source, R"(,"statistic":)", split.statistic, R"(,"above":)",
                 split.value, "}");
    }
    put(R"({"feature":)", split.source, R"(,"above":)");
    if (std::isfinite(split.border)) put(split.border);
    if (std::isinf(split.border)) put(split.border > 0 ? R"("Infinity")" : R"("-Infinity")");
    put(R"(,"missing":)", split.missing_goes_right ? "true}" : "false}");
  }

  void put(const CategoryTable& category_table) {
    const std::size_t width = category_table.statistics.size();
    put(R"({"conditions":)");
    list(category_table.conditions);
    put(R"(,"features":)");
    list(category_table.features);
    put(R"(,"keys":)");
    std::vector<CategoryId> digits(category_table.features.size() + 1);
    list(category_table.keys.size(), [&](std::size_t entry) {
      digits[0] = static_cast<CategoryId>(split_key(model_.features, category_table,
                                                    category_table.keys[entry],
                                                    std::span(digits).subspan(1)));
      list(digits);
    });
    put(R"(,"bins":)");
    list(category_table.keys.size(), [&](std::size_t entry) {
      list(std::span(category_table.bins).subspan(entry * width, width));
    });
    put(R"(,"unseen_bins":)");
    list(width, [&](std::size_t index) { put(category_table.statistics[index].unseen_bin); });
    put("}");
  }

  void put_tree(TreePlace place, std::size_t depth) {
    const std::size_t leaves = std::size_t{1} << depth;
    const float* values = &model_.leaf_values[place.leaf * model_.outputs()];
    put(R"({"splits":)");
    list(std::span(model_.splits).subspan(place.split, depth));
    put(R"(,"leaf_values":)");
    list(leaves, [&](std::size_t leaf) {
      list(model_.outputs(),
           [&](std::size_t output) { put(model_.scale * values[output * leaves + leaf]); });
    });
    put(R"(,"leaf_weights":)");
    list(leaves, [&](std::size_t leaf) { put(double{model_.leaf_weights[place.leaf + leaf]}); });
    put("}");
  }

  const Model& model_;
  std::string text_;
};

}  // namespace

std::string dump_tables_and_trees(const Model& model) { return Dump(model).finish(); }

}  // namespace tabbyboost
