#include "predict/row_plan.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/categories.h"
#include "data/read_cell.h"
#include "derived/formulas.h"
#include "derived/operations.h"
#include "derived/scorer.h"

namespace tabbyboost {

/// Each thread keeps one, for whichever model it is asked about, so that a call allocates nothing.
struct RowPlan::Space {
  Buffer<Cell> cells;
  ScoreReader score_reader;
  Buffer<double> numbers;
  Buffer<CategoryId> ids;
  Buffer<std::int8_t> slots;
  Buffer<std::uint64_t> keys;
  Buffer<std::int8_t> values;
  Buffer<std::uint32_t> leaves;
  Buffer<double> sums;
};

RowPlan::RowPlan(const Model& model, const SlotPlan& slots, const LeafLayout& leaves)
    : model_(model), slots_(slots), first_derived_(model.inputs().size()) {
  for (FeatureIndex index = 0; index < first_derived_; ++index) {
    const Feature& input = model.features[index];
    const bool is_plain = !input.reading.holds_times() && !input.reading.is_scored();
    if (input.is_read())
      inputs_.push_back({index, is_plain && !input.is_categorical, input.origin});
  }
  for (const FeaturePlan& feature : slots.numeric) {
    for (const NumericSlot& slot : feature.numeric) {
      numeric_.push_back({slot.search.lookup(), feature.feature, slot_number(slot.offset)});
    }
  }
  const std::vector<TreePlace> places = tree_places(model);
  for (std::size_t band = 0; band < ceil_div(model.depths.size(), kRowBand); ++band) {
    add_band(places, nth_block(band, kRowBand, model.depths.size()));
  }
  narrow_sources_.assign(sources_.begin(), sources_.end());
  forest_ = {model.depths.size(),    leaves.width(),      slot_number(slots.bytes),
             sources_.size(),        band_depths_.data(), sources_.data(),
             narrow_sources_.data(), thresholds_.data(),  first_leaves_.data(),
             leaves.leaves(model, 0)};
}

void RowPlan::add_band(std::span<const TreePlace> places, Range trees) {
  const std::span depths = std::span(model_.depths).subspan(trees.begin, trees.size());
  band_depths_.push_back(std::ranges::max(depths));
  // A shallower tree is filled up with tests that no row passes.
  const std::size_t first = sources_.size();
  sources_.resize(first + band_depths_.back() * kRowBand, 0);
  thresholds_.resize(sources_.size(), std::numeric_limits<std::int8_t>::max());
  first_leaves_.resize(trees.begin + kRowBand);
  for (std::size_t lane = 0; lane < trees.size(); ++lane) {
    const TreePlace place = places[trees.begin + lane];
    first_leaves_[trees.begin + lane] = static_cast<std::uint32_t>(place.leaf);
    for (std::size_t depth = 0; depth < depths[lane]; ++depth) {
      const SlotTest test = slots_.tests[place.split + depth];
      sources_[first + depth * kRowBand + lane] = slot_number(test.offset);
      thresholds_[first + depth * kRowBand + lane] = test.threshold;
    }
  }
}

int RowPlan::read_cells(const Cell* cells, Space& space) const {
  double* numbers = scratch(space.numbers, model_.features.size());
  scratch(space.ids, model_.features.size());
  scratch(space.cells, first_derived_);
  int findings = 0;
  for (const auto& [index, is_plain_number, origin] : inputs_) {
    if (is_plain_number && cells[index].is_number()) {
      numbers[index] = cell_less_origin(cells[index], origin);
      if (std::isnan(numbers[index])) findings |= kRowHasMissingNumber;
    } else {
      findings |= read_other_cell(index, cells[index], space);
    }
  }
  return findings;
}

int RowPlan::read_other_cell(FeatureIndex index, Cell given, Space& space) const {
  const Feature& input = model_.features[index];
  const bool is_level = input.is_categorical && given.kind == CellKind::kText &&
                        input.reading.content <= Content::kPlain;
  const Cell cell = is_level ? given : read_cell(input.reading, input.is_categorical, given, 0);
  space.cells[index] = cell;
  const int findings = has_gained_zone(input.reading, cell) ? kRowGainedZone : 0;
  if (input.is_categorical) {
    space.ids[index] = find_category(input, cell);
    return findings | (input.is_unknown(space.ids[index]) ? kRowHasUnknownCategory : 0);
  }
  if (input.reading.is_scored()) return findings;
  space.numbers[index] = cell_less_origin(cell, input.origin);
  return findings | (cell.is_missing() ? kRowHasMissingNumber : 0);
}

void RowPlan::derive_features(Space& space) const {
  const Scorer* last_scorer = nullptr;
  for (std::size_t index = first_derived_; index < model_.features.size(); ++index) {
    const Feature& derived = model_.features[index];
    const Derivation& how = derived.derivation;
    if (derived.is_formula()) {
      const auto value_of = [&](FeatureIndex input) -> double {
        const Feature& feature = model_.features[input];
        return feature.is_categorical ? space.ids[input] : space.numbers[input] + feature.origin;
      };
      double value = value_of(how.inputs.front());
      const double last = value_of(how.inputs.back());
      apply_formula(how, {&value, 1}, &last);
      space.numbers[index] = value - derived.origin;
      if (derived.is_categorical) space.ids[index] = static_cast<CategoryId>(value);
      continue;
    }
    const Cell first = space.cells[how.inputs.front()];
    if (how.scorer && how.scorer.get() != last_scorer) space.score_reader.read(*how.scorer, first);
    last_scorer = how.scorer.get();
    const double value =
        how.scorer ? space.score_reader.value(how)
                   : derive(model_.features, derived, first, space.cells[how.inputs.back()]);
    space.numbers[index] = value - derived.origin;
  }
}

int RowPlan::score(const Cell* cells, double* scores) const {
  static thread_local Space own_space;
  Space& space = own_space;
  const int findings = read_cells(cells, space);
  derive_features(space);
  std::int8_t* slots = scratch(space.slots, forest_.slots + kMaxShuffleSlots);
  kernels().bin_row(numeric_.data(), numeric_.size(), space.numbers.data(), slots);
  for (const FeaturePlan& feature : slots_.categorical) {
    for (const OneHotSlot slot : feature.one_hot) {
      slots[slot_number(slot.offset)] = space.ids[feature.feature] == slot.category ? 1 : 0;
    }
  }
  kernels().look_up_row(slots_.lookups.data(), slots_.lookups.size(), space.ids.data(),
                        scratch(space.keys, slots_.lookups.size()), slots);
  double* sums = scratch(space.sums, forest_.width);
  std::fill_n(sums, forest_.width, 0);
  kernels().apply_to_row(forest_, slots, scratch(space.values, forest_.tests),
                         scratch(space.leaves, first_leaves_.size()), sums);
  for (std::size_t output = 0; output < model_.outputs(); ++output) {
    scores[output] = model_.bias[output] + model_.scale * sums[output];
  }
  return findings;
}

}  // namespace tabbyboost
