// The entry point for libFuzzer. docs/development.md says how to run it.
#include "model_exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  tabbyboost::exercise_model({bytes, size});
  return 0;
}
