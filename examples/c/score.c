/* Scores one row: score MODEL VALUE...
 * The values are in the model's order, and an empty one is missing. With none, it lists them. */
#include <stdio.h>
#include <stdlib.h>
#include <tabbyboost.h>

static void list_features(const tabbyboost_model* model) {
  static const char* const kinds[] = {"numeric", "categorical", "ignored"};
  for (size_t i = 0; i < tabbyboost_feature_count(model); ++i) {
    printf("%s: %s\n", tabbyboost_feature_name(model, i), kinds[tabbyboost_feature_kind(model, i)]);
  }
}

static tabbyboost_status score(const tabbyboost_model* model, const char** values, size_t count) {
  const size_t width = tabbyboost_result_width(model, TABBYBOOST_PREDICTION);
  double* result = malloc(width * sizeof *result);
  for (size_t i = 0; i < count; ++i) {
    if (values[i][0] == '\0') values[i] = NULL;
  }
  const tabbyboost_status status =
      tabbyboost_predict_row(model, NULL, values, count, TABBYBOOST_PREDICTION, result, width);
  for (size_t i = 0; status == TABBYBOOST_OK && i < width; ++i) {
    const char* label = tabbyboost_class_name(model, i);
    printf("%s: %.17g\n", label != NULL ? label : "prediction", result[i]);
  }
  free(result);
  return status;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("usage: score MODEL VALUE...\n", stderr);
    return EXIT_FAILURE;
  }
  tabbyboost_model* model = NULL;
  tabbyboost_status status = tabbyboost_load_file(argv[1], &model);
  if (status == TABBYBOOST_OK && argc == 2) list_features(model);
  if (status == TABBYBOOST_OK && argc > 2) {
    status = score(model, (const char**)argv + 2, (size_t)argc - 2);
  }
  if (status != TABBYBOOST_OK) fprintf(stderr, "%s\n", tabbyboost_last_error());
  tabbyboost_free(model);
  return status == TABBYBOOST_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
