// The levels of a categorical column, identified by their text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/key_index.h"
#include "support/text.h"
#include "support/text_list.h"

namespace tabbyboost {

/// 0 is the missing value, 1 to `size()` are the dictionary's levels, and the next is any other.
using CategoryId = std::uint32_t;
inline constexpr CategoryId kMissingCategory = 0;

class Dictionary {
 public:
  void reserve(std::size_t count);
  /// The level's id, which is `size()` if it is new.
  CategoryId insert(std::string_view level);
  /// The level's id, or `unseen()`.
  CategoryId find(std::string_view level) const {
    const CategoryId id = slots_[locate(level)];
    return id == 0 ? unseen() : id;
  }
  /// The same for a plain spelling, which may also find the one level that spells its value in
  /// another way, as "4.0" and "04" do for 4.
  CategoryId find_value(std::string_view plain) const;
  /// The one level that differs from the text only as `fold_text` allows, or else `unseen()`.
  CategoryId find_loosely(std::string_view text) const;

  const std::unordered_map<std::string, CategoryId>& by_plain_spelling() const {
    return by_plain_spelling_;
  }

  std::string_view level(CategoryId id) const { return levels_[id - 1]; }
  CategoryId size() const { return static_cast<CategoryId>(levels_.size()); }
  CategoryId unseen() const { return size() + 1; }
  std::size_t id_count() const { return std::size_t{size()} + 2; }

 private:
  std::size_t locate(std::string_view text) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t place = hash_text(text) & mask;
    while (slots_[place] != 0 && !same_text(level(slots_[place]), text)) place = (place + 1) & mask;
    return place;
  }

  TextList levels_;
  std::unordered_map<std::string, CategoryId> by_plain_spelling_;  ///< 0 where several share one.
  // The levels that folding changes, by the hash of their folded text; 0 where several share one.
  KeyIndex folded_hashes_;
  std::vector<CategoryId> by_folded_hash_;
  std::vector<CategoryId> slots_ = std::vector<CategoryId>(8);
};

}  // namespace tabbyboost
