// Training, the file and the evaluator, with no Python. Training finds the leaves of held-out rows
// from bins and the evaluator finds them from raw values, so each checks the other.
#include <cmath>
#include <fstream>
#include <vector>

#include "check.h"
#include "fit/train.h"
#include "model/model_file.h"
#include "predict/evaluator.h"

using namespace tabbyboost;

namespace {

constexpr std::size_t kColumns = 4;  // Two numeric, then two categorical.

struct Data {
  Data(std::size_t rows, Random random) : values(rows * kColumns), targets(rows), table{rows, {}} {
    for (std::size_t row = 0; row < rows; ++row) {
      double* cells = &values[row * kColumns];
      cells[0] = random.bell();
      cells[1] = random.uniform() < 0.1 ? NAN : random.uniform();
      cells[2] = static_cast<double>(random.below(15));
      cells[3] = static_cast<double>(random.below(20));
      targets[row] = cells[0] + (cells[1] > 0.5 ? 1 : 0) + std::sin(cells[2] * cells[3]);
    }
    for (std::size_t index = 0; index < kColumns; ++index) {
      Column& column = table.columns.emplace_back();
      column.data = reinterpret_cast<const std::byte*>(&values[index]);
      column.stride = kColumns * sizeof(double);
    }
  }
  LabelledTable labelled() const { return {&table, {targets}}; }

  std::vector<double> values;
  std::vector<double> targets;
  Table table;
};

void the_saved_model_has_the_recorded_loss(std::size_t depth, bool ordered, const char* path) {
  const Data training(8000, Random(1));
  const Data held_out(1000, Random(2));
  std::vector<Feature> features(kColumns);
  features[2].is_categorical = features[3].is_categorical = true;
  Options options;
  options.loss_function = "RMSE";
  options.iterations = 50;
  options.learning_rate = 0.3;
  options.depth = depth;
  options.ordered = ordered;
  options.row_sampling = RowSampling::kMinimalVariance;
  options.max_ctr_complexity = 4;
  options.thread_count = 3;
  ThreadPool pool;
  const TrainResult result =
      train({pool, training.table, {}, features, {.border_count = 200}},
            {training.labelled(), {held_out.labelled()}, 0, {named_metric("RMSE")}}, options, {});

  if (path != nullptr) std::ofstream(path, std::ios::binary) << serialize(result.model);
  std::vector<double> predicted(held_out.table.rows);
  Evaluator(deserialize(serialize(result.model)))
      .predict(held_out.table, {.raw = true, .threads = 2}, predicted.data());
  double squares = 0;
  for (std::size_t row = 0; row < predicted.size(); ++row) {
    squares += std::pow(predicted[row] - held_out.targets[row], 2);
  }
  const double loss = std::sqrt(squares / static_cast<double>(predicted.size()));
  CHECK(std::abs(loss - result.history[1][0].back()) < 1e-5);
  CHECK(loss < 0.3);
}

}  // namespace

/// Given a path, it saves the last model there, for another platform to read.
int main(int count, char** arguments) {
  for (std::size_t depth = 3; depth <= 9; ++depth)
    the_saved_model_has_the_recorded_loss(depth, depth % 2 == 0,
                                          count > 1 ? arguments[1] : nullptr);
}
