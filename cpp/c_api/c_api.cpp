#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include "c_api/given_rows.h"
#include "c_api/tabbyboost.h"
#include "data/unknown_values.h"
#include "model/model_file.h"
#include "predict/evaluator.h"

struct tabbyboost_model {  // NOLINT(readability-identifier-naming)
  tabbyboost::Evaluator evaluator;
};

namespace tabbyboost {
namespace {

// Of fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 512> last_error = {};

/// Runs `work`, and turns an exception into a status. `refusal` is that of a bad input.
template <class Work>
tabbyboost_status guarded(tabbyboost_status refusal, const Work& work) noexcept {
  const auto fail = [](tabbyboost_status status, const char* cause) {
    std::snprintf(last_error.data(), last_error.size(), "%s", cause);
    return status;
  };
  try {
    work();
    return TABBYBOOST_OK;
  } catch (const std::invalid_argument& error) {
    return fail(refusal, error.what());
  } catch (const std::system_error& error) {
    return fail(TABBYBOOST_IO_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(TABBYBOOST_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(TABBYBOOST_INTERNAL_ERROR, error.what());
  }
}

void require_argument(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

template <class Read>
tabbyboost_status load(const void* source, tabbyboost_model** model, const Read& read) {
  if (model != nullptr) *model = nullptr;
  const bool is_given = source != nullptr && model != nullptr;
  return guarded(is_given ? TABBYBOOST_BAD_MODEL : TABBYBOOST_BAD_ARGUMENT, [&] {
    require_argument(is_given, "an argument is null");
    *model = new tabbyboost_model{Evaluator(deserialize(read()))};
  });
}

std::FILE* open_file(const char* path) {
#ifdef _WIN32  // There, fopen does not take UTF-8.
  return _wfopen(std::filesystem::path(reinterpret_cast<const char8_t*>(path)).c_str(), L"rb");
#else
  return std::fopen(path, "rb");
#endif
}

std::string read_file(const char* path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(open_file(path), std::fclose);
  std::string bytes;
  std::array<char, 16384> piece;
  for (std::size_t size = piece.size(); file && size == piece.size();) {
    size = std::fread(piece.data(), 1, piece.size(), file.get());
    bytes.append(piece.data(), size);
    if (!starts_like_a_model(bytes)) break;  // The rest may be endless, and cannot help.
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), std::string("cannot read ") + path);
  }
  return bytes;
}

/// Applies `unknown_categories="error"` and `nan_mode="Forbidden"`.
void refuse_unknown(const Model& model, const Table& table) {
  const auto found = find_unknown_values(table, model.features, model.about.refuses_missing_numbers,
                                         model.about.refuses_unknown_categories);
  if (found.empty()) return;
  const UnknownValues& first = found.front();
  throw std::invalid_argument(
      "feature '" + model.features[first.feature].name + "': row " +
      std::to_string(first.first_row) + " holds " +
      (first.first_level ? "'" + *first.first_level + "'" : "a missing value") +
      ", which training never saw and the model refuses");
}

void predict_rows(const Evaluator& evaluator, const GivenRows& given, bool raw, std::size_t threads,
                  double* result) {
  const Model& model = evaluator.model();
  const int refused = (model.about.refuses_unknown_categories ? kRowHasUnknownCategory : 0) |
                      (model.about.refuses_missing_numbers ? kRowHasMissingNumber : 0);
  if (given.rows > kFewRows) {
    const Table table = given.table();
    if (refused != 0) refuse_unknown(model, table);
    return evaluator.predict(table, {raw, threads}, result);
  }
  thread_local std::vector<Cell> cells;
  cells.resize(given.width);
  for (std::size_t row = 0; row < given.rows; ++row, result += evaluator.width(raw)) {
    for (std::size_t index = 0; index < cells.size(); ++index)
      cells[index] = given.cell(row, index);
    if ((evaluator.predict_row(cells.data(), raw, result) & refused) != 0) {
      refuse_unknown(model, given.table());
    }
  }
}

const Model& model_or_empty(const tabbyboost_model* model) {
  static const Model empty;
  return model == nullptr ? empty : model->evaluator.model();
}

}  // namespace
}  // namespace tabbyboost

using tabbyboost::model_or_empty;

const char* tabbyboost_last_error(void) { return tabbyboost::last_error.data(); }

tabbyboost_status tabbyboost_load_file(const char* path, tabbyboost_model** model) {
  return tabbyboost::load(path, model, [&] { return tabbyboost::read_file(path); });
}

tabbyboost_status tabbyboost_load_buffer(const void* bytes, size_t size, tabbyboost_model** model) {
  return tabbyboost::load(bytes, model,
                          [&] { return std::string_view(static_cast<const char*>(bytes), size); });
}

void tabbyboost_free(tabbyboost_model* model) { delete model; }

size_t tabbyboost_feature_count(const tabbyboost_model* model) {
  return model_or_empty(model).inputs().size();
}

const char* tabbyboost_feature_name(const tabbyboost_model* model, size_t index) {
  if (index >= tabbyboost_feature_count(model)) return nullptr;
  return model_or_empty(model).features[index].name.c_str();
}

tabbyboost_kind tabbyboost_feature_kind(const tabbyboost_model* model, size_t index) {
  if (index >= tabbyboost_feature_count(model)) return TABBYBOOST_NO_FEATURE;
  const tabbyboost::Feature& feature = model_or_empty(model).features[index];
  if (feature.is_ignored) return TABBYBOOST_IGNORED;
  if (feature.reading.content == tabbyboost::Content::kText) return TABBYBOOST_TEXT;
  if (feature.reading.content == tabbyboost::Content::kVectors) return TABBYBOOST_VECTOR;
  return feature.is_categorical ? TABBYBOOST_CATEGORICAL : TABBYBOOST_NUMERIC;
}

size_t tabbyboost_class_count(const tabbyboost_model* model) {
  return model_or_empty(model).about.class_names.size();
}

const char* tabbyboost_class_name(const tabbyboost_model* model, size_t index) {
  if (index >= tabbyboost_class_count(model)) return nullptr;
  return model_or_empty(model).about.class_names[index].c_str();
}

size_t tabbyboost_tree_count(const tabbyboost_model* model) {
  return model_or_empty(model).depths.size();
}

size_t tabbyboost_result_width(const tabbyboost_model* model, int output) {
  const bool is_known = output == TABBYBOOST_RAW || output == TABBYBOOST_PREDICTION;
  return model == nullptr || !is_known ? 0 : model->evaluator.width(output == TABBYBOOST_RAW);
}

tabbyboost_status tabbyboost_predict_row(const tabbyboost_model* model, const double* numbers,
                                         const char* const* strings, size_t width, int output,
                                         double* result, size_t result_size) {
  return tabbyboost_predict_batch(model, numbers, strings, 1, width, output, 1, result,
                                  result_size);
}

tabbyboost_status tabbyboost_predict_batch(const tabbyboost_model* model, const double* numbers,
                                           const char* const* strings, size_t rows, size_t width,
                                           int output, size_t threads, double* result,
                                           size_t result_size) {
  using tabbyboost::require_argument;
  return tabbyboost::guarded(TABBYBOOST_BAD_ARGUMENT, [&] {
    require_argument(model != nullptr, "model is null");
    if (width != tabbyboost_feature_count(model)) {
      throw std::invalid_argument("width is " + std::to_string(width) + ", but the model has " +
                                  std::to_string(tabbyboost_feature_count(model)) + " features");
    }
    const size_t result_width = tabbyboost_result_width(model, output);
    require_argument(result_width > 0, "output must be TABBYBOOST_PREDICTION or TABBYBOOST_RAW");
    if (rows == 0) return;
    require_argument(numbers != nullptr || strings != nullptr, "numbers and strings are both null");
    require_argument(
        result != nullptr && rows <= result_size / result_width,
        "result is null or too small: it needs tabbyboost_result_width() for each row");
    tabbyboost::predict_rows(model->evaluator,
                             {model->evaluator.model(), numbers, strings, rows, width},
                             output == TABBYBOOST_RAW, threads, result);
  });
}
