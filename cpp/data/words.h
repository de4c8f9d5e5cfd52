// Cutting free text into words. Saved models depend on these rules; docs/model-format.md has them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tabbyboost {

/// One thread uses one splitter, which allocates nothing once its buffers have grown.
class WordSplitter {
 public:
  /// The text's words in order, as `fold_text` spells them. They last until the next call.
  std::span<const std::string_view> split(std::string_view text);

 private:
  std::string folded_;
  std::vector<char*> edges_;  ///< Where words start and end, in turn.
  std::vector<std::string_view> words_;
};

}  // namespace tabbyboost
