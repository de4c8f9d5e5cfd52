// Tagged sections at the end of a file, which let its format grow without a new version.
//
// Each section says how long it is, so a reader can step over one that it does not know. It also
// says whether the file can be used without it. docs/model-format.md gives the encoding.
#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/archive.h"

namespace tabbyboost {

enum class SectionNeed : std::uint8_t {
  kIgnorable,  ///< A reader that does not know the section skips it.
  kRequired,   ///< Such a reader refuses the file.
};

/// A part of a `Record` that is stored under a tag.
template <class Record>
struct Section {
  /// The section is written only where `present(record)` is true, so that older readers can open
  /// the files that do not use it. `transfer(file, record)` is a generic lambda that lists its
  /// fields, for both writing and reading.
  template <class Transfer>
  constexpr Section(std::string_view own_tag, SectionNeed own_need, bool (*present)(const Record&),
                    Transfer transfer)
      : tag(own_tag), need(own_need), is_present(present), write(transfer), read(transfer) {}

  std::string_view tag;
  SectionNeed need;
  bool (*is_present)(const Record&);
  void (*write)(Writer&, const Record&);
  void (*read)(Reader&, Record&);
};

/// A tag is 1 to 64 visible ASCII characters, so that it is safe to quote in a message.
constexpr bool is_section_tag(std::string_view tag) {
  return !tag.empty() && tag.size() <= 64 &&
         std::ranges::all_of(tag, [](char letter) { return letter > ' ' && letter <= '~'; });
}

template <class Record>
void write_sections(Writer& file, std::span<const Section<Record>> sections, const Record& record) {
  const auto is_present = [&](const Section<Record>& section) {
    return section.is_present(record);
  };
  file.varint(static_cast<std::uint64_t>(std::ranges::count_if(sections, is_present)));
  for (const Section<Record>& section : sections) {
    if (!is_present(section)) continue;
    Writer content;
    section.write(content, record);
    file(section.tag, section.need, content.bytes());
  }
}

/// Throws std::invalid_argument for a section that is damaged, repeated, or required and unknown.
template <class Record>
void read_sections(Reader& file, std::span<const Section<Record>> known, Record& record) {
  std::set<std::string> met;
  for (std::size_t left = file.count(1); left > 0; --left) {
    std::string tag;
    SectionNeed need = {};
    file(tag, need);
    Reader content = file.take_part(file.count(1));
    if (!is_section_tag(tag)) file.kind().damaged("a section has no valid tag");
    if (need > SectionNeed::kRequired)
      file.kind().damaged("the section '" + tag + "' is neither required nor ignorable");
    if (!met.insert(tag).second) file.kind().damaged("it has the section '" + tag + "' twice");

    const auto section = std::ranges::find(known, tag, &Section<Record>::tag);
    if (section != known.end()) {
      section->read(content, record);
      content.finish();
    } else if (need == SectionNeed::kRequired) {
      throw std::invalid_argument(std::string("the ") + file.kind().noun + " needs the section '" +
                                  tag +
                                  "', which this tabbyboost does not know; upgrade tabbyboost");
    }
  }
}

}  // namespace tabbyboost
