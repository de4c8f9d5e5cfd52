#include "fit/warm_start.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "categorical/ordered_replay.h"
#include "data/read_cell.h"
#include "derived/derived_table.h"
#include "fit/auto/defaults.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

std::uint64_t hash_scored(const Reading& reading, Cell cell) {
  if (reading.content == Content::kText)
    return cell.kind == CellKind::kText ? hash_text(cell.text()) : hash_text("");
  std::vector<float> storage;
  const std::span values = vector_of(cell, storage);
  return hash_text({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace

void check_can_continue(const Model& model) {
  for (const CategoryTable& category_table : model.category_tables) {
    if (category_table.statistics.front().kind != StatisticKind::kImported) continue;
    throw std::invalid_argument(
        "init_model has imported category statistics, which could leak the labels of its training "
        "rows; fit anew, or give its raw scores on new rows as a baseline");
  }
  if (std::ranges::any_of(model.features, &Feature::is_hashed)) {
    throw std::invalid_argument(
        "init_model has hashed categories; give from_catboost the training rows as data");
  }
}

RowSketch sketch_training_rows(ThreadPool& pool, const LabelledTable& source,
                               const BinnedTable& table, std::optional<std::size_t> all_rows) {
  // All categorical features are hashed, but this many numeric ones are enough to tell rows apart.
  // Model files hold sketches, so the number cannot change.
  constexpr std::size_t kNumericFeatures = 8;
  constexpr std::size_t kBlockRows = 2048;
  const PresentRows present(source.table->rows, source.labels.weights);
  std::vector<std::uint64_t> hashes(table.training_rows);
  std::size_t numeric = 0;
  for (std::size_t index = 0; index < inputs_of(table.features).size(); ++index) {
    const Feature& feature = table.features[index];
    if (feature.reading.is_scored()) {
      for (std::size_t row = 0; row < hashes.size(); ++row) {
        const Cell cell = cell_at(source.table->columns[index], present.selection()[row]);
        hashes[row] = mix_bits(hashes[row] + hash_scored(feature.reading, cell) + 1);
      }
      continue;
    }
    if (feature.is_ignored || (!feature.is_categorical && ++numeric > kNumericFeatures)) continue;
    std::vector<std::uint64_t> level_hashes(feature.levels.id_count());
    for (CategoryId id = 1; id <= feature.levels.size(); ++id) {
      level_hashes[id] = hash_level(feature.levels.level(id));
    }
    pool.for_each(ceil_div(hashes.size(), kBlockRows), [&](std::size_t block, std::size_t) {
      const Range rows = nth_block(block, kBlockRows, hashes.size());
      std::array<double, kBlockRows> numbers;
      if (!feature.is_categorical) {
        read_numbers(source.table->columns[index], present.selection().slice(rows), 0,
                     numbers.data());
      }
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        // As float32, so that a table saved with fewer digits is still the same table.
        const auto number_bits = [&] {
          const auto number = static_cast<float>(numbers[row - rows.begin]);
          return std::isnan(number) ? 1 : std::bit_cast<std::uint32_t>(number + 0.0F);
        };
        const std::uint64_t value =
            feature.is_categorical ? level_hashes[table.columns[index].value(row)] : number_bits();
        hashes[row] = mix_bits(hashes[row] + value + 1);
      }
    });
  }
  return sketch_rows(std::move(hashes), all_rows);
}

std::vector<double> replay_scores(ThreadPool& pool, const Evaluator& init_model,
                                  const LabelledTable& source, const ScoringJob& scoring,
                                  const Options& options) {
  const std::vector<Feature>& features = init_model.model().features;
  Table table = with_derived(pool, *source.table, features);
  hold_out_scores(pool, scoring, features, table);
  return replay_trees(
      pool, init_model, {&table, source.labels},
      {count_permutations(options, table.rows), options.random_state, options.shuffle_seed()});
}

std::vector<double> plain_scores(ThreadPool& pool, const Evaluator& init_model,
                                 const LabelledTable& source) {
  std::vector<double> scores(source.table->rows * init_model.model().outputs());
  init_model.predict(pool, *source.table, {.raw = true, .baseline = source.labels.baseline.data()},
                     scores.data());
  return scores;
}

}  // namespace tabbyboost
