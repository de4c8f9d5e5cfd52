/* The C interface of tabbyboost, for serving saved models. It needs neither Python nor OpenMP.
 *
 * A model never changes, so any number of threads may use one at once. No function aborts, throws
 * or prints. One that can fail returns a status, and tabbyboost_last_error() then gives the cause.
 * All text is UTF-8. */
#ifndef TABBYBOOST_H
#define TABBYBOOST_H

#include <stddef.h>

#if defined(_WIN32) && defined(TABBYBOOST_BUILDING_LIBRARY)
#define TABBYBOOST_API __declspec(dllexport)
#elif defined(_WIN32)
#define TABBYBOOST_API __declspec(dllimport)
#else
#define TABBYBOOST_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN: this is C. */

typedef struct tabbyboost_model tabbyboost_model;

typedef enum {
  TABBYBOOST_OK = 0,
  TABBYBOOST_BAD_ARGUMENT =
      1,                    /* A null pointer, a wrong size, or a value that the model refuses. */
  TABBYBOOST_BAD_MODEL = 2, /* Not a model, damaged, or of a newer format. */
  TABBYBOOST_IO_ERROR = 3,
  TABBYBOOST_OUT_OF_MEMORY = 4,
  TABBYBOOST_INTERNAL_ERROR = 5
} tabbyboost_status;

typedef enum {
  TABBYBOOST_NO_FEATURE = -1,
  TABBYBOOST_NUMERIC = 0, /* Dates and times too. */
  TABBYBOOST_CATEGORICAL = 1,
  TABBYBOOST_IGNORED = 2,
  TABBYBOOST_TEXT = 3,
  TABBYBOOST_VECTOR = 4
} tabbyboost_kind;

/* What a prediction writes for each row. */
enum {
  TABBYBOOST_PREDICTION = 0, /* Each class's probability, or a regression's values. */
  TABBYBOOST_RAW = 1         /* The scores before the link, such as log-odds. */
};

/* The cause of this thread's last failure. It lasts until the thread's next one. */
TABBYBOOST_API const char* tabbyboost_last_error(void);

/* On failure, *model is NULL. The buffer is not needed afterwards. */
TABBYBOOST_API tabbyboost_status tabbyboost_load_file(const char* path, tabbyboost_model** model);
TABBYBOOST_API tabbyboost_status tabbyboost_load_buffer(const void* bytes, size_t size,
                                                        tabbyboost_model** model);
TABBYBOOST_API void tabbyboost_free(tabbyboost_model* model);

/* For a null model or an index out of range, these give 0, NULL or TABBYBOOST_NO_FEATURE. Their
 * text lasts as long as the model. A regression has no classes. */
TABBYBOOST_API size_t tabbyboost_feature_count(const tabbyboost_model* model);
TABBYBOOST_API const char* tabbyboost_feature_name(const tabbyboost_model* model, size_t index);
TABBYBOOST_API tabbyboost_kind tabbyboost_feature_kind(const tabbyboost_model* model, size_t index);
TABBYBOOST_API size_t tabbyboost_class_count(const tabbyboost_model* model);
TABBYBOOST_API const char* tabbyboost_class_name(const tabbyboost_model* model, size_t index);
TABBYBOOST_API size_t tabbyboost_tree_count(const tabbyboost_model* model);
/* The values in one row's result, for TABBYBOOST_PREDICTION or TABBYBOOST_RAW. */
TABBYBOOST_API size_t tabbyboost_result_width(const tabbyboost_model* model, int output);

/* Predicts one row of `width` features, in the model's order, into `result`, which has room for
 * `result_size` values.
 *
 * Feature i is strings[i] unless that is NULL, and otherwise numbers[i], where NaN is missing.
 * Either array may be NULL. A category may be given as a number, and a number as text, which is how
 * to pass an integer beyond 2^53 exactly. Text is read as Python reads it: as the column was
 * spelled in training, or as a plain number or in ISO 8601. A date may also be its nanoseconds
 * since 1970 in UTC, and a time of day or a duration its nanoseconds. A vector is text: "0.5, -1,
 * 2". */
TABBYBOOST_API tabbyboost_status tabbyboost_predict_row(const tabbyboost_model* model,
                                                        const double* numbers,
                                                        const char* const* strings, size_t width,
                                                        int output, double* result,
                                                        size_t result_size);

/* The same for many rows, one after the other in each array. It uses up to `threads` threads, or
 * all that the process may if that is 0. Each row gets the same bits as it would alone. */
TABBYBOOST_API tabbyboost_status tabbyboost_predict_batch(const tabbyboost_model* model,
                                                          const double* numbers,
                                                          const char* const* strings, size_t rows,
                                                          size_t width, int output, size_t threads,
                                                          double* result, size_t result_size);

/* NOLINTEND */

#ifdef __cplusplus
}
#endif

#endif
