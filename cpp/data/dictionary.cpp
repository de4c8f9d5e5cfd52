#include "data/dictionary.h"

#include <bit>
#include <utility>

#include "data/spelling.h"
#include "data/unicode.h"

namespace tabbyboost {
namespace {

/// A thread-local buffer would be quicker, but glibc aborts if it has no memory left for one.
std::string folded(std::string_view text) {
  std::string result;
  fold_text(text, result);
  return result;
}

}  // namespace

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
  if (const std::string loose = folded(level); loose != level) {
    const std::size_t place = folded_hashes_.insert(hash_text(loose));
    const bool is_new = place > by_folded_hash_.size();
    by_folded_hash_.resize(folded_hashes_.size());
    by_folded_hash_[place - 1] = is_new ? size() : 0;
  }
  return size();
}

CategoryId Dictionary::find_loosely(std::string_view text) const {
  const std::string loose = folded(text);
  const CategoryId exact = find(loose);
  const std::size_t place = folded_hashes_.find(hash_text(loose));
  if (place == 0) return exact;
  const CategoryId other = by_folded_hash_[place - 1];
  return exact == unseen() && other != 0 ? other : unseen();
}

CategoryId Dictionary::find_value(std::string_view plain) const {
  const CategoryId id = find(plain);
  if (id != unseen() || by_plain_spelling_.empty()) return id;
  const auto entry = by_plain_spelling_.find(std::string(plain));
  return entry == by_plain_spelling_.end() || entry->second == 0 ? id : entry->second;
}

}  // namespace tabbyboost
