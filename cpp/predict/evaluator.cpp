#include "predict/evaluator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "data/categories.h"
#include "support/buffer.h"
#include "support/team.h"

namespace tabbyboost {
namespace {

/// The shallow trees' leaves in the form that simd/forest_kernels.h describes.
std::vector<std::uint8_t> make_planes(const Model& model) {
  std::vector<std::uint8_t> planes;
  const float* leaves = model.leaf_values.data();
  for (const std::size_t depth : model.depths) {
    const std::size_t count = std::size_t{1} << depth;
    for (std::size_t output = 0; output < model.outputs(); ++output, leaves += count) {
      if (depth > kMaxShuffleDepth) continue;
      const auto bits = [&](std::size_t leaf) {
        return std::bit_cast<std::uint32_t>(leaves[leaf]);
      };
      for (std::size_t first = 0; first < count; first += kShuffleLeaves) {
        const std::size_t piece = planes.size();
        planes.resize(piece + sizeof(float) * kShuffleLeaves);
        for (std::size_t lane = 0; lane < std::min(count, kShuffleLeaves); ++lane) {
          const std::size_t leaf = first + lane;
          const std::uint32_t change = bits(leaf) ^ (first > 0 ? bits(leaf - kShuffleLeaves) : 0);
          for (std::size_t byte = 0; byte < sizeof(float); ++byte) {
            planes[piece + byte * kShuffleLeaves + lane] =
                static_cast<std::uint8_t>(change >> (8 * byte));
          }
        }
      }
    }
  }
  return planes;
}

/// One thread's space for filling the slots of a block.
class BlockBinner {
 public:
  BlockBinner(const Model& model, const SlotPlan& plan, const Table& table)
      : model_(model),
        plan_(plan),
        table_(table),
        slots_(plan.bytes, 0),
        ids_(plan.categorical.size() * kPredictBlock) {
    for (const FeaturePlan& feature : plan.categorical) {
      readers_.emplace_back(table.columns[feature.feature], model.features[feature.feature]);
    }
  }

  const std::int8_t* bin(Range rows) {
    for (const FeaturePlan& feature : plan_.numeric) bin_numbers(feature, rows);
    for (std::size_t index = 0; index < readers_.size(); ++index) read_categories(index, rows);
    for (const TablePlan& table : plan_.tables) look_up(table, rows.size());
    return slots_.data();
  }

 private:
  void bin_numbers(const FeaturePlan& feature, Range rows) {
    std::array<double, kPredictBlock> values;
    std::array<std::uint16_t, kPredictBlock> bins;
    read_numbers(table_.columns[feature.feature], {rows}, model_.features[feature.feature].origin,
                 values.data());
    for (const NumericSlot& slot : feature.numeric) {
      kernels().find_bins(values.data(), rows.size(), slot.borders.data(), slot.borders.size(),
                          slot.missing_bin, bins.data());
      std::transform(bins.data(), bins.data() + rows.size(), &slots_[slot.offset], to_slot_value);
    }
  }

  void read_categories(std::size_t index, Range rows) {
    CategoryId* ids = &ids_[index * kPredictBlock];
    readers_[index].read({rows}, ids);
    for (const OneHotSlot slot : plan_.categorical[index].one_hot) {
      std::transform(ids, ids + rows.size(), &slots_[slot.offset],
                     [slot](CategoryId id) { return id == slot.category; });
    }
  }

  void look_up(const TablePlan& table, std::size_t count) {
    std::array<std::uint16_t, kPredictBlock> outcomes;
    std::fill_n(outcomes.data(), count, 0);
    for (std::size_t bit = 0; bit < table.conditions.size(); ++bit) {
      const SlotTest test = table.conditions[bit];
      const std::int8_t* slot = &slots_[test.offset];
      const auto mask = static_cast<std::uint16_t>(1U << bit);
      for (std::size_t row = 0; row < count; ++row) {
        outcomes[row] |= slot[row] > test.threshold ? mask : std::uint16_t{0};
      }
    }
    std::array<std::uint64_t, kPredictBlock> keys;
    std::copy_n(outcomes.data(), count, keys.data());
    for (const TablePlan::Member member : table.members) {
      const CategoryId* ids = &ids_[member.plan * kPredictBlock];
      for (std::size_t row = 0; row < count; ++row)
        keys[row] = keys[row] * member.id_count + ids[row];
    }
    if (!table.is_direct) {
      for (std::size_t row = 0; row < count; ++row) table.index.prefetch(keys[row]);
      for (std::size_t row = 0; row < count; ++row) keys[row] = table.index.find(keys[row]);
    }
    const std::size_t width = table.statistics;
    for (std::size_t statistic = 0; statistic < width; ++statistic) {
      const std::int8_t* values = &table.values[statistic];
      std::int8_t* slot = &slots_[table.offset + statistic * kPredictBlock];
      for (std::size_t row = 0; row < count; ++row) slot[row] = values[keys[row] * width];
    }
  }

  const Model& model_;
  const SlotPlan& plan_;
  const Table& table_;
  Buffer<std::int8_t> slots_;
  Buffer<CategoryId> ids_;
  std::vector<CategoryReader> readers_;
};

struct Workspace {
  BlockBinner binner;
  Buffer<float> run_sums;
  Buffer<double> sums;
};

}  // namespace

Evaluator::Evaluator(Model model)
    : model_(std::move(model)), plan_(model_), planes_(make_planes(model_)) {}

void Evaluator::predict(const Table& table, bool raw, std::size_t threads, double* result) const {
  check_columns(table, model_.features);
  const std::size_t outputs = model_.outputs();
  const std::size_t row_width = width(raw);
  const Forest forest{model_.depths.size(),      outputs,
                      model_.depths.data(),      plan_.tests.data(),
                      model_.leaf_values.data(), planes_.data()};
  const std::size_t blocks = ceil_div(table.rows, kPredictBlock);

  // Waking a thread costs about as much as this many visits of a row to a tree.
  constexpr std::size_t kVisitsPerThread = 200000;
  const std::size_t visits =
      table.rows * (forest.trees * outputs + 10 * (plan_.bytes / kPredictBlock));
  const std::size_t useful = std::min(blocks, visits / kVisitsPerThread);
  threads = useful <= 1 ? 1 : std::min(useful, threads == 0 ? default_thread_count() : threads);

  std::vector<std::optional<Workspace>> workspaces(threads);
  Team::run(threads, [&](Team& team) {
    team.for_each(blocks, [&](std::size_t block, std::size_t member) {
      std::optional<Workspace>& own = workspaces[member];
      if (!own) {
        own.emplace(Workspace{BlockBinner(model_, plan_, table),
                              Buffer<float>(outputs * kPredictBlock),
                              Buffer<double>(outputs * kPredictBlock)});
      }
      const Range rows = nth_block(block, kPredictBlock, table.rows);
      kernels().apply_forest(forest, own->binner.bin(rows), rows.size(), own->run_sums.data(),
                             own->sums.data());
      for (std::size_t row = 0; row < rows.size(); ++row) {
        double* values = result + (rows.begin + row) * row_width;
        for (std::size_t output = 0; output < outputs; ++output) {
          values[output] =
              model_.bias[output] + model_.scale * own->sums[output * kPredictBlock + row];
        }
        if (!raw) apply_link(model_.link, outputs, values);
      }
    });
  });
}

}  // namespace tabbyboost
