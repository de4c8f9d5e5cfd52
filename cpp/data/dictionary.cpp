#include "data/dictionary.h"

#include <bit>
#include <utility>

#include "data/spelling.h"

namespace tabbyboost {

void Dictionary::reserve(std::size_t count) {
  // Collisions cost mispredicted branches, so small dictionaries are kept nearly empty.
  const std::size_t wanted = (count < 1024 ? 8 : 2) * count;
  if (wanted <= slots_.size()) return;
  slots_.assign(std::bit_ceil(wanted), 0);
  for (CategoryId id = 1; id <= size(); ++id) slots_[locate(level(id))] = id;
}

CategoryId Dictionary::insert(std::string_view level) {
  CategoryId& slot = slots_[locate(level)];
  if (slot != 0) return slot;
  levels_.push_back(level);
  slot = size();
  reserve(size());
  if (auto plain = respell(level)) {
    const auto [entry, is_new] = by_plain_spelling_.emplace(std::move(*plain), size());
    if (!is_new) entry->second = 0;
  }
  return size();
}

CategoryId Dictionary::find_value(std::string_view plain) const {
  const CategoryId id = find(plain);
  if (id != unseen() || by_plain_spelling_.empty()) return id;
  const auto entry = by_plain_spelling_.find(std::string(plain));
  return entry == by_plain_spelling_.end() || entry->second == 0 ? id : entry->second;
}

}  // namespace tabbyboost
