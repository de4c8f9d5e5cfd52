#include "data/dictionary.h"

namespace tabbyboost {

CategoryId Dictionary::insert(std::string_view level) {
  CategoryId& slot = slots_[locate(level)];
  if (slot != 0) return slot;
  levels_.push_back(level);
  slot = size();
  // Collisions cost mispredicted branches, so small tables are kept nearly empty.
  if ((size() < 1024 ? 8 : 2) * std::size_t{size()} > slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (CategoryId id = 1; id <= size(); ++id) slots_[locate(this->level(id))] = id;
  }
  return size();
}

}  // namespace tabbyboost
