#include "bindings/bindings.h"
#include "data/unknown_values.h"
#include "fit/setup.h"
#include "fit/train.h"

namespace tabbyboost {
namespace {

std::unique_ptr<BinnedRows> bin_rows(const Table& table, const OptionalNumbers& weights,
                                     std::vector<Feature> features, std::size_t border_count,
                                     std::size_t one_hot_max_size, std::size_t threads) {
  std::unique_ptr<BinnedRows> binned;
  const WithoutGil release;
  ThreadPool::run(
      fitting_threads(table.rows * table.columns.size(), threads), [&](ThreadPool& pool) {
        pool.set_poll(make_poll());
        binned = std::make_unique<BinnedRows>(pool, table, span_of(weights), std::move(features),
                                              BinningOptions{border_count, one_hot_max_size});
      });
  return binned;
}

/// The function gives the negative gradients and the hessians, by output and then row.
CustomDerivatives adapt_loss(const py::function& function) {
  return [&function](Labels rows, Scores scores, std::size_t outputs, Planes<Derivative> result) {
    call_python([&] {
      const auto [gradients, hessians] =
          function(targets_of(rows), array_of(scores, rows.size(), outputs))
              .cast<std::pair<ContiguousArray<float>, ContiguousArray<float>>>();
      if (span_of(gradients).size() != outputs * rows.size() ||
          hessians.size() != gradients.size()) {
        throw py::value_error("the loss gave the wrong number of derivatives");
      }
      for (std::size_t output = 0, cell = 0; output < outputs; ++output) {
        for (std::size_t row = 0; row < rows.size(); ++row, ++cell)
          result[output][row] = {gradients.data()[cell], hessians.data()[cell]};
      }
    });
  };
}

std::vector<MetricMaker> metric_makers(const std::vector<PythonMetric>& metrics) {
  std::vector<MetricMaker> makers(metrics.size());
  std::ranges::transform(metrics, makers.begin(), metric_maker);
  return makers;
}

TrainResult train_from_python(
    BinnedRows& binned, bool keeps_binned, const PythonData& training,
    const std::vector<PythonData>& evaluation, std::size_t classes,
    const std::vector<PythonMetric>& metrics, std::size_t eval_metric, const Options& options,
    const std::optional<py::function>& custom_loss, const Evaluator* init_model,
    const std::optional<py::function>& after_tree, const std::optional<py::function>& save_snapshot,
    std::string snapshot, std::string fingerprint, const Transport* transport, RowSketch row_sketch,
    const std::vector<std::array<ContiguousArray<RowIndex>, 2>>& folds,
    std::vector<Options> members) {
  TrainingJob job{.training = view_of(training),
                  .classes = classes,
                  .eval_metric = eval_metric,
                  .init_model = init_model,
                  .members = std::move(members),
                  .snapshot = std::move(snapshot),
                  .fingerprint = std::move(fingerprint),
                  .workers = transport == nullptr ? Workers() : Workers(*transport),
                  .row_sketch = std::move(row_sketch)};
  for (const auto& [own_training, test] : folds) {
    job.folds.push_back({{own_training.data(), own_training.data() + own_training.size()},
                         {test.data(), test.data() + test.size()}});
  }
  if (custom_loss) job.custom_loss = adapt_loss(*custom_loss);
  for (const PythonData& data : evaluation) job.evaluation.push_back(view_of(data));
  job.metrics = metric_makers(metrics);
  Observer observer{make_poll(), {}, {}};
  if (after_tree) {
    observer.after_tree = [&](const Progress& progress) {
      bool goes_on = false;
      call_python([&] {
        goes_on = (*after_tree)(progress.trees, progress.planned_trees, progress.is_last,
                                progress.share_done, progress.latest)
                      .cast<bool>();
      });
      return goes_on;
    };
  }
  if (save_snapshot) {
    observer.save_snapshot = [&](const std::string& file) {
      call_python([&] { (*save_snapshot)(py::bytes(file)); });
    };
  }
  const WithoutGil release;
  return train(keeps_binned ? BinnedRows(binned) : std::move(binned), std::move(job), options,
               observer);
}

}  // namespace

void bind_training(py::module_& module) {
  module.attr("MAX_ROWS") = kMaxRows;
  module.attr("MAX_COLUMNS") = kMaxFeatures;
  py::class_<BinnedRows>(module, "BinnedRows")
      .def(py::init(&bin_rows))
      .def(
          "find_unknown",
          [](const BinnedRows& self, const Table& table, bool numeric, bool categorical) {
            return find_unknown_values(table, self.features, numeric, categorical);
          },
          py::call_guard<WithoutGil>());
  module.def("run_empty_loops", [](std::size_t threads, std::size_t loops) {  // For benchmarks.
    ThreadPool::run(threads, [=](ThreadPool& pool) {
      for (std::size_t loop = 0; loop < loops; ++loop) {
        // Each task waits for the others, so that every thread must take one.
        std::atomic<std::size_t> begun = 0;
        pool.for_each(threads, [&](std::size_t, std::size_t) {
          for (++begun; begun < threads;) {
          }
        });
      }
    });
  });
  module.def("find_missing", find_missing, py::call_guard<WithoutGil>());
  py::class_<TrainResult>(module, "TrainResult")
      .def_readonly("overfit", &TrainResult::overfit)
      .def_readonly("plan", &TrainResult::plan)
      .def_readonly("members", &TrainResult::members)
      .def_readonly("rate_sum", &TrainResult::rate_sum)
      .def_readonly("history", &TrainResult::history)
      .def_readonly("higher_is_better", &TrainResult::higher_is_better)
      .def_readonly("best_iteration", &TrainResult::best_iteration)
      .def_readonly("built_trees", &TrainResult::built_trees)
      .def_readonly("was_interrupted", &TrainResult::was_interrupted)
      .def("take_evaluator", [](TrainResult& self, Description about) {
        const WithoutGil release;
        return make_evaluator(std::exchange(self.model, {}), std::move(about));
      });
  module.def(
      "validate_distributed",
      [](const Options& options, std::size_t classes, std::size_t target_count,
         const std::vector<PythonMetric>& metrics) {
        validate_distributed(options, classes, target_count, metric_makers(metrics));
      },
      py::arg("options"), py::arg("classes"), py::arg("target_count"), py::arg("metrics"));
  module.def("train", train_from_python, py::arg("binned"), py::arg("keeps_binned"),
             py::arg("training"), py::arg("evaluation"), py::arg("classes"), py::arg("metrics"),
             py::arg("eval_metric"), py::arg("options"), py::arg("custom_loss"),
             py::arg("init_model"), py::arg("after_tree"), py::arg("save_snapshot"),
             py::arg("snapshot"), py::arg("fingerprint"), py::arg("transport") = nullptr,
             py::arg("row_sketch") = RowSketch(), py::arg("folds") = py::tuple(),
             py::arg("members") = py::tuple());
}

}  // namespace tabbyboost
