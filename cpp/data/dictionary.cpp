#include "data/dictionary.h"

#include <functional>

namespace tabbyboost {

std::size_t Dictionary::locate(std::string_view level) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = std::hash<std::string_view>{}(level)&mask;
  while (slots_[place] != 0 && this->level(slots_[place]) != level) place = (place + 1) & mask;
  return place;
}

CategoryId Dictionary::find(std::string_view level) const {
  const CategoryId id = slots_[locate(level)];
  return id == 0 ? unseen() : id;
}

CategoryId Dictionary::insert(std::string_view level) {
  CategoryId& slot = slots_[locate(level)];
  if (slot != 0) return slot;
  levels_.push_back(level);
  slot = size();
  if (2 * std::size_t{size()} > slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (CategoryId id = 1; id <= size(); ++id) slots_[locate(this->level(id))] = id;
  }
  return size();
}

}  // namespace tabbyboost
