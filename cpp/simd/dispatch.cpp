#include <cstdlib>
#include <stdexcept>
#include <string>

#include "simd/kernels.h"

namespace tabbyboost {

namespace baseline {
extern const Kernels kKernels;
}
#ifdef TABBYBOOST_X86_KERNELS
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}
#endif

namespace {

const Kernels& choose_kernels() {
  const char* setting = std::getenv("TABBYBOOST_SIMD");
  const std::string cap = setting != nullptr && *setting != '\0' ? setting : "avx512";
  if (cap != "baseline" && cap != "avx2" && cap != "avx512") {
    throw std::invalid_argument("TABBYBOOST_SIMD must be baseline, avx2 or avx512, not " + cap);
  }
#ifdef TABBYBOOST_X86_KERNELS
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (cap == "avx512" && has_avx2 && has_avx512) return avx512::kKernels;
  if (cap != "baseline" && has_avx2) return avx2::kKernels;
#endif
  return baseline::kKernels;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose_kernels();
  return chosen;
}

}  // namespace tabbyboost
