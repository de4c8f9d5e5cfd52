// Many short strings in one allocation.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tabbyboost {

class TextList {
 public:
  std::size_t size() const { return ends_.size(); }

  std::string_view operator[](std::size_t index) const {
    const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
    return {text_.data() + begin, ends_[index] - begin};
  }

  void push_back(std::string_view text) {
    text_ += text;
    ends_.push_back(text_.size());
  }

 private:
  std::string text_;
  std::vector<std::size_t> ends_;
};

}  // namespace tabbyboost
