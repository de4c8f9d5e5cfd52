#include "model/model_file.h"

#include <bit>
#include <concepts>
#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "model/checksum.h"

namespace tabbyboost {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they are stored");

constexpr std::string_view kMagic("\x89TBM\r\n\x1a\n", 8);
constexpr std::size_t kHeaderBytes = kMagic.size() + sizeof(std::uint32_t) + sizeof(std::uint64_t);
constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T, class Record>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Record>;

// The layout of each record, written once for both directions.
void transfer(auto& file, MaybeConst<Feature> auto& feature) {
  file(feature.name, feature.is_categorical, feature.origin, feature.levels_are_numbers,
       feature.levels);
}
void transfer(auto& file, MaybeConst<Split> auto& split) {
  file(split.kind, split.source);
  if (split.kind == SplitKind::kNumeric) file(split.border, split.missing_goes_right);
  if (split.kind == SplitKind::kOneHot) file(split.value);
  if (split.kind == SplitKind::kStatistic) file(split.statistic, split.value);
}
void transfer(auto& file, MaybeConst<Statistic> auto& statistic) {
  file(statistic.kind, statistic.target_class, statistic.prior, statistic.prior_weight,
       statistic.borders, statistic.unseen_bin);
}
void transfer(auto& file, MaybeConst<CategoryTable> auto& table) {
  file(table.conditions, table.features, table.statistics);
  file.ascending(table.keys);
  file(table.bins);
}
void transfer(auto& file, MaybeConst<Model> auto& model) {
  file(model.features, model.tables, model.depths, model.splits, model.leaf_values,
       model.leaf_weights, model.bias, model.scale, model.link, model.metadata);
}

class Writer {
 public:
  std::string bytes;

  void operator()(const auto&... fields) { (write(fields), ...); }

  void ascending(const std::vector<std::uint64_t>& keys) {
    write_varint(keys.size());
    std::uint64_t previous = 0;
    for (const std::uint64_t key : keys) {
      write_varint(key - previous);
      previous = key;
    }
  }

 private:
  void write_varint(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  }

  template <class T>
  void write(const T& field) {
    if constexpr (Scalar<T>) {
      bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
    } else if constexpr (std::same_as<T, Dictionary>) {
      write_varint(field.size());
      for (CategoryId id = 1; id <= field.size(); ++id) write(field.level(id));
    } else if constexpr (requires { typename T::value_type; }) {
      write_varint(field.size());
      if constexpr (Scalar<typename T::value_type>) {
        bytes.append(reinterpret_cast<const char*>(field.data()), field.size() * sizeof field[0]);
      } else {
        for (const auto& element : field) write(element);
      }
    } else {
      transfer(*this, field);
    }
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... fields) { (read(fields), ...); }
  bool at_end() const { return rest_.empty(); }

  void ascending(std::vector<std::uint64_t>& keys) {
    keys.resize(read_count(1));
    std::uint64_t previous = 0;
    for (std::uint64_t& key : keys) key = previous += read_varint();
  }

  [[noreturn]] static void fail() {
    throw std::invalid_argument("the model is damaged: its fields do not fit its length");
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) fail();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t read_varint() {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1)[0]);
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
    fail();
  }

  /// A count that the remaining bytes could hold, so that a false one allocates nothing.
  std::size_t read_count(std::size_t element_bytes) {
    const std::uint64_t count = read_varint();
    if (count > rest_.size() / element_bytes) fail();
    return count;
  }

  template <class T>
  void read(T& field) {
    if constexpr (std::same_as<T, bool>) {
      field = take(1)[0] != 0;
    } else if constexpr (Scalar<T>) {
      take(sizeof field).copy(reinterpret_cast<char*>(&field), sizeof field);
    } else if constexpr (std::same_as<T, Dictionary>) {
      for (std::size_t count = read_count(1), id = 1; id <= count; ++id) {
        if (field.insert(take(read_count(1))) != id) fail();
      }
    } else if constexpr (!requires { typename T::value_type; }) {
      transfer(*this, field);
    } else if constexpr (Scalar<typename T::value_type>) {
      field.resize(read_count(sizeof field[0]));
      const std::size_t size = field.size() * sizeof field[0];
      take(size).copy(reinterpret_cast<char*>(field.data()), size);
    } else {
      for (std::size_t count = read_count(1); count > 0; --count) read(field.emplace_back());
    }
  }

  std::string_view rest_;
};

}  // namespace

std::string serialize(const Model& model) {
  Writer file{std::string(kMagic)};
  file(kFormatVersion, std::uint64_t{0}, model);
  const std::uint64_t length = file.bytes.size() + kChecksumBytes;
  std::memcpy(&file.bytes[kHeaderBytes - sizeof length], &length, sizeof length);
  file(crc32(file.bytes));
  return std::move(file.bytes);
}

Model deserialize(std::string_view file) {
  if (!file.starts_with(kMagic) || file.size() < kHeaderBytes + kChecksumBytes) {
    throw std::invalid_argument("this is not a tabbyboost model, or its start is damaged");
  }
  const std::string_view checked = file.substr(0, file.size() - kChecksumBytes);
  std::uint32_t version = 0;
  std::uint64_t length = 0;
  std::uint32_t checksum = 0;
  Reader reader(checked.substr(kMagic.size()));
  reader(version, length);
  Reader(file.substr(checked.size()))(checksum);
  if (length != file.size()) {
    throw std::invalid_argument("the model is damaged: it has " + std::to_string(file.size()) +
                                " bytes instead of " + std::to_string(length));
  }
  if (checksum != crc32(checked)) {
    throw std::invalid_argument("the model is damaged: its checksum does not match");
  }
  if (version != kFormatVersion) {
    throw std::invalid_argument("the model has format version " + std::to_string(version) +
                                ", but this tabbyboost reads version " +
                                std::to_string(kFormatVersion) + "; upgrade tabbyboost");
  }
  Model model;
  reader(model);
  if (!reader.at_end()) Reader::fail();
  validate(model);
  return model;
}

}  // namespace tabbyboost
