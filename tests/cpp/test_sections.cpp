// The sections of a file: forged ones at the end of a stored model, and known ones of a toy record.
#include <fstream>
#include <iterator>

#include "model_exercise.h"
#include "support/sections.h"

using namespace tabbyboost;
using namespace std::string_literals;

namespace {

constexpr std::size_t kVersionPlace = 8;
constexpr std::size_t kChecksumBytes = 4;
constexpr std::uint8_t kIgnorable = 0;
constexpr std::uint8_t kRequired = 1;

std::string section(const std::string& tag, std::uint8_t need, const std::string& content) {
  Writer bytes;
  bytes(tag, need, content);
  return bytes.bytes();
}

/// A file of version 1 with another version, and with `more` after its body.
std::string forge(std::string file, char version, const std::string& more) {
  file[kVersionPlace] = version;
  file.insert(file.size() - kChecksumBytes, more);
  return with_good_checksum(file);
}

template <class Work>
bool refuses(const Work& work, std::string_view words) {
  try {
    work();
  } catch (const std::invalid_argument& error) {
    return std::string_view(error.what()).find(words) != std::string_view::npos;
  }
  return false;
}

void models_with_forged_sections() {
  std::ifstream stream("models/format-1/binary.tbm", std::ios::binary);
  const std::string old(std::istreambuf_iterator<char>(stream), {});
  CHECK(old.at(kVersionPlace) == 1);
  const std::string plain = forge(old, 2, "\0"s);
  CHECK(serialize(deserialize(old)) == plain);
  CHECK(serialize(deserialize(plain)) == plain);

  const std::string note = section("note", kIgnorable, std::string(300, 'x'));
  const std::string two = "\2" + note + section("empty", kIgnorable, "");
  CHECK(serialize(deserialize(forge(old, 2, two))) == plain);

  const auto is_refused = [&](char version, const std::string& more, std::string_view words) {
    return refuses([&] { deserialize(forge(old, version, more)); }, words);
  };
  CHECK(is_refused(2, "\2" + note + section("linear", kRequired, "abc"),
                   "section 'linear', which this tabbyboost does not know; upgrade"));
  CHECK(is_refused(2, "\2" + note + note, "damaged: it has the section 'note' twice"));
  CHECK(is_refused(2, "\1" + section("note", 2, ""), "neither required nor ignorable"));
  for (const std::string& tag : {""s, "a b"s, "\xff"s, std::string(65, 'a')})
    CHECK(is_refused(2, "\1" + section(tag, kRequired, ""), "no valid tag"));
  for (std::size_t size = 0; size < two.size(); ++size)
    CHECK(is_refused(2, two.substr(0, size), "damaged"));
  CHECK(is_refused(2, two + "x", "damaged"));
  CHECK(is_refused(1, "\0"s, "damaged"));
  CHECK(is_refused(3, "\0"s, "version 3, but this tabbyboost reads up to version 2; upgrade"));
  CHECK(is_refused(0, "", "the oldest that this tabbyboost reads is 1"));
}

struct Toy {
  std::vector<std::uint64_t> keys;
  std::string note;
  bool operator==(const Toy&) const = default;
};

constexpr FileKind kToyFile{"TOY-FILE", 1, 1, "toy"};
const std::initializer_list<Section<Toy>> kToySections = {
    {"keys", SectionNeed::kRequired, [](const Toy& toy) { return !toy.keys.empty(); },
     [](auto& file, auto& toy) { file.ascending(toy.keys); }},
    {"note", SectionNeed::kIgnorable, [](const Toy& toy) { return !toy.note.empty(); },
     [](auto& file, auto& toy) { file(toy.note); }},
};

std::string save(const Toy& toy) {
  Writer file(kToyFile);
  write_sections<Toy>(file, kToySections, toy);
  return std::move(file).finish();
}

Toy load(const std::string& bytes, std::span<const Section<Toy>> known = kToySections) {
  Reader file(kToyFile, bytes);
  Toy toy;
  read_sections(file, known, toy);
  file.finish();
  return toy;
}

void known_sections() {
  for (const Toy& toy :
       {Toy{}, Toy{{1, 2, 3}, ""}, Toy{{}, "hi"}, Toy{{5, 70000, 70001, 99999}, "hi"}})
    CHECK(load(save(toy)) == toy);

  // A reader that knows neither section.
  CHECK(load(save({{}, "hi"}), {}) == Toy{});
  CHECK(refuses([] { load(save({{1}, ""}), {}); }, "the toy needs the section 'keys'"));

  // A known section must hold exactly its fields, even if it is ignorable.
  const auto with_note = [](const std::string& content) {
    return forge(Writer(kToyFile).finish(), 1,
                 "\2" + section("note", kIgnorable, content) + section("other", kIgnorable, ""));
  };
  CHECK(load(with_note("\2hi")).note == "hi");
  CHECK(refuses([&] { load(with_note("\3hi")); }, "damaged"));
  CHECK(refuses([&] { load(with_note("\1hi")); }, "damaged"));
}

}  // namespace

int main() {
  models_with_forged_sections();
  known_sections();
}
