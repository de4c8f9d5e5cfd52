#include "predict/block_binner.h"

#include <algorithm>
#include <array>

namespace tabbyboost {

BlockBinner::BlockBinner(const Model& model, const SlotPlan& plan, const Table& table,
                         GivenStatistics given)
    : model_(model),
      plan_(plan),
      table_(table),
      given_(given),
      slots_(plan.bytes),
      ids_(plan.categorical.size() * kPredictBlock) {
  for (const FeaturePlan& feature : plan.categorical) {
    readers_.emplace_back(table.columns[feature.feature], model.features[feature.feature]);
  }
}

const std::int8_t* BlockBinner::bin(Range rows) {
  for (const FeaturePlan& feature : plan_.numeric) bin_numbers(feature, rows);
  for (std::size_t index = 0; index < readers_.size(); ++index) {
    if (given_.empty() || !plan_.categorical[index].one_hot.empty()) read_categories(index, rows);
  }
  if (given_.empty()) {
    for (const KeyLookup& lookup : plan_.lookups)
      kernels().look_up_table(lookup, ids_.data(), rows.size(), slots_.data());
  } else {
    copy_given(rows);
  }
  return slots_.data();
}

void BlockBinner::copy_given(Range rows) {
  std::size_t offset = plan_.lookups.front().offset;
  for (const std::int8_t* values : given_) {
    if (values != nullptr) std::copy_n(values + rows.begin, rows.size(), &slots_[offset]);
    offset += kPredictBlock;
  }
}

void BlockBinner::bin_numbers(const FeaturePlan& feature, Range rows) {
  std::array<double, kPredictBlock> values;
  std::array<std::uint16_t, kPredictBlock> bins;
  read_numbers(table_.columns[feature.feature], {rows}, model_.features[feature.feature].origin,
               values.data());
  for (const NumericSlot& slot : feature.numeric) {
    kernels().find_bins(values.data(), rows.size(), slot.search.lookup(), bins.data());
    std::transform(bins.data(), bins.data() + rows.size(), &slots_[slot.offset], to_slot_value);
  }
}

void BlockBinner::read_categories(std::size_t index, Range rows) {
  CategoryId* ids = &ids_[index * kPredictBlock];
  readers_[index].read({rows}, ids);
  for (const OneHotSlot slot : plan_.categorical[index].one_hot) {
    std::transform(ids, ids + rows.size(), &slots_[slot.offset],
                   [slot](CategoryId id) { return id == slot.category; });
  }
}

}  // namespace tabbyboost
