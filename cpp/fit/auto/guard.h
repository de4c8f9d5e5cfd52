// The pilot cannot know whether new rows will be new customers or the same ones again. But boosting
// too long is ruinous for new ones, and stopping early costs the old ones less. So the guard asks
// whether what random rows prefer does harm on rows that are unlike the training rows.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "fit/auto/trials.h"
#include "fit/auto/unlike_rows.h"

namespace tabbyboost {

inline constexpr std::size_t kTinyRows = 100;  ///< Fewer rows are not guarded.

class Guard {
 public:
  struct Finding {
    Trial trial;
    double rate_sum;
    std::string_view rows;  ///< The kind that the longer fit was overfitted on, in words.
  };

  /// `given_rows` has the position that each training row was given at.
  Guard(const FitContext& context, TrialRunner& runner, std::span<const RowIndex> given_rows);

  /// A shorter fit, if the one that the first member's trial on `random` rows prefers does harm.
  std::optional<Finding> shorten(const Trial& random);
  /// Whether a further member does harm, where the first did none.
  bool objects_to(const Trial& random);

 private:
  Trial screen(const Trial& random);
  double harm(const LossCurve& unlike, const LossCurve& reference, const Trial& random) const;

  const FitContext& context_;
  TrialRunner& runner_;
  std::size_t rows_;  ///< Of all the workers.
  UnlikeRows unlike_;
  std::vector<std::size_t> ways_;  ///< Those that the screen's folds hold out.
  std::vector<Fold> screen_folds_;
  std::vector<LossCurve> first_curves_;  ///< The first member's, on those.
};

}  // namespace tabbyboost
