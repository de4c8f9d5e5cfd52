#include "data/arrow.h"

#include <string>
#include <utility>

namespace tabbyboost {
namespace {

// The three structures whose layout Arrow's ABI fixes.
struct ArrowType {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t child_count;
  ArrowType** children;
  ArrowType* dictionary;
  void (*release)(ArrowType*);
  void* private_data;
};

struct ArrowChunk {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t buffer_count;
  std::int64_t child_count;
  const void** buffers;
  ArrowChunk** children;
  ArrowChunk* dictionary;
  void (*release)(ArrowChunk*);
  void* private_data;
};

struct ArrowStream {
  int (*get_type)(ArrowStream*, ArrowType*);
  int (*get_next)(ArrowStream*, ArrowChunk*);
  const char* (*get_last_error)(ArrowStream*);
  void (*release)(ArrowStream*);
  void* private_data;
};

/// The stream's next structure, which is released with its last owner.
template <class Structure>
std::shared_ptr<Structure> receive(ArrowStream& stream, int (*get)(ArrowStream*, Structure*)) {
  std::shared_ptr<Structure> received(new Structure{}, [](Structure* structure) {
    if (structure->release != nullptr) structure->release(structure);
    delete structure;
  });
  if (get(&stream, received.get()) != 0) {
    const char* cause = stream.get_last_error(&stream);
    throw std::invalid_argument(std::string("Arrow failed to give it: ") + (cause ? cause : ""));
  }
  return received;
}

struct ArrowLayout {
  std::string_view format;
  ValueType type;
  std::ptrdiff_t stride;
};

const ArrowLayout* find_layout(const ArrowType& type) {
  using enum ValueType;
  static constexpr ArrowLayout kLayouts[] = {
      {"f", kFloat32, 4},    {"g", kFloat64, 8}, {"c", kInt8, 1},          {"s", kInt16, 2},
      {"i", kInt32, 4},      {"l", kInt64, 8},   {"C", kUInt8, 1},         {"S", kUInt16, 2},
      {"I", kUInt32, 4},     {"L", kUInt64, 8},  {"u", kTextOffsets32, 4}, {"U", kTextOffsets64, 8},
      {"vu", kTextViews, 16}};
  const auto* found = std::ranges::find(kLayouts, type.format, &ArrowLayout::format);
  if (type.dictionary != nullptr && find_layout(*type.dictionary) == nullptr) return nullptr;
  return found == std::end(kLayouts) ? nullptr : found;
}

Column view_chunk(const ArrowType& type, const ArrowChunk& chunk) {
  const ArrowLayout& layout = *find_layout(type);
  Column column;
  column.type = layout.type;
  column.stride = layout.stride;
  column.data = static_cast<const std::byte*>(chunk.buffers[1]) + chunk.offset * layout.stride;
  if (chunk.null_count != 0) column.validity = static_cast<const std::uint8_t*>(chunk.buffers[0]);
  column.validity_offset = static_cast<std::size_t>(chunk.offset);
  if (column.is_text()) {
    column.characters = layout.type == ValueType::kTextViews
                            ? static_cast<const void*>(chunk.buffers + 2)
                            : chunk.buffers[2];
  }
  if (type.dictionary != nullptr) {
    column.levels = std::make_shared<Column>(view_chunk(*type.dictionary, *chunk.dictionary));
    column.level_count = static_cast<std::size_t>(chunk.dictionary->length);
  }
  return column;
}

}  // namespace

std::optional<SizedColumn> read_arrow_stream(void* stream) {
  ArrowStream& source = *static_cast<ArrowStream*>(stream);
  const auto type = receive(source, source.get_type);
  if (find_layout(*type) == nullptr) return {};
  Column whole;
  std::size_t rows = 0;
  for (;;) {
    auto chunk = receive(source, source.get_next);
    if (chunk->release == nullptr) break;
    if (chunk->length == 0) continue;
    whole.chunk_ends.push_back(rows += static_cast<std::size_t>(chunk->length));
    whole.chunks.push_back(view_chunk(*type, *chunk));
    whole.chunks.back().owner = std::move(chunk);
  }
  return SizedColumn{std::move(whole.chunks.size() == 1 ? whole.chunks.front() : whole), rows};
}

}  // namespace tabbyboost
