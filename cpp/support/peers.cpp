#include "support/peers.h"

#include <stdexcept>

#include "support/text.h"

namespace tabbyboost {

void Peers::require_agreement(bool do_agree) {
  if (do_agree) return;
  throw std::runtime_error(
      "the workers have fallen out of step; all must run one build of tabbyboost on one platform");
}

void Peers::append_list(std::string& message, std::span<const std::byte> list) {
  const std::uint64_t size = list.size();
  message.append(reinterpret_cast<const char*>(&size), sizeof size);
  if (size > 0) message.append(reinterpret_cast<const char*>(list.data()), size);
}

std::span<const std::byte> Peers::next_list(const std::string& message, std::size_t& place) {
  require_agreement(message.size() - place >= sizeof(std::uint64_t));
  const auto size = load_word<std::uint64_t>(&message[place]);
  place += sizeof size;
  require_agreement(message.size() - place >= size);
  place += size;
  return std::as_bytes(std::span(message)).subspan(place - size, size);
}

}  // namespace tabbyboost
