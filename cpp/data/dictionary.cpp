#include "data/dictionary.h"

#include <bit>

namespace tabbyboost {

void Dictionary::reserve(std::size_t count) {
  // Collisions cost mispredicted branches, so small tables are kept nearly empty.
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
  return size();
}

}  // namespace tabbyboost
