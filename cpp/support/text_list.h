// Many short strings in one allocation, laid out as Arrow's large strings are.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tabbyboost {

class TextList {
 public:
  std::size_t size() const { return offsets_.size() - 1; }

  std::string_view operator[](std::size_t index) const {
    return {text_.data() + offsets_[index], offsets_[index + 1] - offsets_[index]};
  }

  void push_back(std::string_view text) {
    text_ += text;
    offsets_.push_back(text_.size());
  }

  const char* characters() const { return text_.data(); }
  const std::size_t* offsets() const { return offsets_.data(); }

 private:
  std::string text_;
  std::vector<std::size_t> offsets_ = {0};
};

}  // namespace tabbyboost
