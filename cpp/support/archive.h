// Records as bytes, in the encoding of docs/model-format.md.
//
// A record's layout is written once for both directions, as `transfer(file, record)`.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tabbyboost {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they are stored");

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T, class Record>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Record>;

/// A kind of file: a magic number, a version and a length, then records, then a checksum.
struct FileKind {
  std::string_view magic;
  std::uint32_t version;         ///< The one that is written.
  std::uint32_t oldest_version;  ///< The oldest that can still be read.
  const char* noun;

  [[noreturn]] void damaged(const std::string& how) const;
};

class Writer {
 public:
  explicit Writer(const FileKind& kind);
  /// For a part of a file, which has no header and no checksum.
  Writer() = default;

  void operator()(const auto&... fields) { (write(fields), ...); }
  void ascending(const std::vector<std::uint64_t>& keys);
  void varint(std::uint64_t number);

  const std::string& bytes() const { return bytes_; }
  /// The whole file, with its length and its checksum.
  std::string finish() &&;

 private:
  template <class T>
  void write(const T& field) {
    if constexpr (Scalar<T>) {
      bytes_.append(reinterpret_cast<const char*>(&field), sizeof field);
    } else if constexpr (requires { typename T::value_type; }) {
      varint(field.size());
      if constexpr (Scalar<typename T::value_type>) {
        bytes_.append(reinterpret_cast<const char*>(field.data()), field.size() * sizeof field[0]);
      } else {
        for (const auto& element : field) write(element);
      }
    } else {
      transfer(*this, field);
    }
  }

  std::string bytes_;
};

/// Throws std::invalid_argument wherever the bytes are not what they should be.
class Reader {
 public:
  Reader(const FileKind& kind, std::string_view file);

  const FileKind& kind() const { return kind_; }
  /// The version of the file that is being read.
  std::uint32_t version() const { return version_; }
  /// Takes the next `size` bytes, and returns a reader that cannot go beyond them.
  Reader take_part(std::size_t size);

  void operator()(auto&... fields) { (read(fields), ...); }
  void ascending(std::vector<std::uint64_t>& keys);
  /// A count that the remaining bytes could hold, so that a false one allocates nothing.
  std::size_t count(std::size_t element_bytes);
  std::string_view take(std::size_t size);

  void finish() const;
  [[noreturn]] void fail() const;

 private:
  std::uint64_t varint();

  template <class T>
  void read(T& field) {
    if constexpr (std::same_as<T, bool>) {
      field = take(1)[0] != 0;
    } else if constexpr (Scalar<T>) {
      take(sizeof field).copy(reinterpret_cast<char*>(&field), sizeof field);
    } else if constexpr (!requires { typename T::value_type; }) {
      transfer(*this, field);
    } else if constexpr (Scalar<typename T::value_type>) {
      field.resize(count(sizeof field[0]));
      const std::size_t size = field.size() * sizeof field[0];
      take(size).copy(reinterpret_cast<char*>(field.data()), size);
    } else {
      for (std::size_t left = count(1); left > 0; --left) read(field.emplace_back());
    }
  }

  FileKind kind_;
  std::uint32_t version_ = 0;
  std::string_view rest_;
};

}  // namespace tabbyboost
