#include "support/workers.h"

#include <stdexcept>

#include "support/text.h"

namespace tabbyboost {

void Workers::require_agreement(bool do_agree) {
  if (do_agree) return;
  throw std::runtime_error(
      "the workers have fallen out of step; all must run one build of tabbyboost on one platform");
}

void Workers::append_list(std::string& message, std::span<const std::byte> list) {
  const std::uint64_t size = list.size();
  message.append(reinterpret_cast<const char*>(&size), sizeof size);
  if (size > 0) message.append(reinterpret_cast<const char*>(list.data()), size);
}

std::span<const std::byte> Workers::take_list(std::string_view& unread) {
  require_agreement(unread.size() >= sizeof(std::uint64_t));
  const auto size = load_word<std::uint64_t>(unread.data());
  require_agreement(unread.size() - sizeof size >= size);
  const std::span list = std::as_bytes(std::span(unread)).subspan(sizeof size, size);
  unread.remove_prefix(sizeof size + size);
  return list;
}

}  // namespace tabbyboost
