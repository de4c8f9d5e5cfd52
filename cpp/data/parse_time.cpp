// Each `take_` function removes what it reads from the start of the text. One that fails may have
// removed a part, unless it says otherwise.
#include "data/parse_time.h"

#include <algorithm>
#include <chrono>
#include <span>

#include "data/unicode.h"

namespace tabbyboost {
namespace {

constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
constexpr std::string_view kWeekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                          "friday", "saturday", "sunday"};
constexpr std::int64_t kSecondsPerHour = 3600;
constexpr std::size_t kLongestCount = 18;  ///< Any number of so many digits fits in 64 bits.
/// Stands for a number or a name that is not there, and so fails every check of a range.
constexpr int kNone = -1;

/// The seconds from the start of 1970 to the start of a day, if there is such a day.
using Day = std::optional<std::int64_t>;

char to_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte;
}
bool is_letter(char byte) { return to_lower(byte) >= 'a' && to_lower(byte) <= 'z'; }
char peek(std::string_view text, std::size_t at = 0) { return at < text.size() ? text[at] : '\0'; }

std::size_t count_digits(std::string_view text) {
  std::size_t count = 0;
  while (is_digit(peek(text, count))) ++count;
  return count;
}

/// Takes all of `word` or nothing. `word` is in lower case, and the text may be in any.
bool take(std::string_view& text, std::string_view word) {
  for (std::size_t index = 0; index < word.size(); ++index) {
    if (to_lower(peek(text, index)) != word[index]) return false;
  }
  text.remove_prefix(word.size());
  return true;
}

/// Takes spaces, with the no-break ones that locales put before AM and PM.
bool take_spaces(std::string_view& text) {
  const std::size_t size = text.size();
  while (take(text, " ") || take(text, "\u00a0") || take(text, "\u202f")) continue;
  return text.size() < size;
}

/// Takes from `least` to `most` digits, or nothing.
std::int64_t take_number(std::string_view& text, std::size_t least, std::size_t most) {
  std::int64_t number = 0;
  std::size_t count = 0;
  while (count < most && is_digit(peek(text, count))) number = number * 10 + (text[count++] - '0');
  if (count < least) return kNone;
  text.remove_prefix(count);
  return number;
}

/// Takes any number of digits as the nanoseconds of a fraction of a second.
std::int32_t take_nanoseconds(std::string_view& text) {
  const std::size_t count = count_digits(text);
  std::int32_t nanoseconds = 0;
  for (std::size_t index = 0; index < 9; ++index)
    nanoseconds = nanoseconds * 10 + (index < count ? text[index] - '0' : 0);
  text.remove_prefix(count);
  return nanoseconds;
}

/// The same after a point or a comma. Without those it takes nothing, and gives 0.
std::int32_t take_fraction(std::string_view& text) {
  const bool is_there = is_digit(peek(text, 1)) && (take(text, ".") || take(text, ","));
  return is_there ? take_nanoseconds(text) : 0;
}

/// Takes a name, or at least its first three letters, or nothing. The first name is number 1.
int take_name(std::string_view& text, std::span<const std::string_view> names) {
  std::size_t size = 0;
  while (is_letter(peek(text, size))) ++size;
  for (std::size_t index = 0; size >= 3 && index < names.size(); ++index) {
    if (size <= names[index].size() && take(text, names[index].substr(0, size)))
      return static_cast<int>(index + 1);
  }
  return kNone;
}

/// Takes what may stand between the parts of a date with a name in it.
void take_gap(std::string_view& text) {
  if (take(text, "-") || take(text, "/")) return;
  take(text, ".");
  take(text, ",");
  take_spaces(text);
}

/// Takes four digits, or two for the years from 1969 to 2068.
std::int64_t take_year(std::string_view& text) {
  if (count_digits(text) != 2) return take_number(text, 4, 4);
  const std::int64_t year = take_number(text, 2, 2);
  return year + (year < 69 ? 2000 : 1900);
}

Day make_day(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year < 1 || month < 1 || day < 1) return {};
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return {};
  return std::chrono::sys_days(date).time_since_epoch().count() * kSecondsPerDay;
}

/// Takes the "01" or "01-5" of ISO 8601's 2024-W01-5. A week belongs to the year of its Thursday.
Day take_week(std::string_view& text, std::int64_t year) {
  const std::int64_t week = take_number(text, 2, 2);
  const bool has_day = !is_digit(peek(text, 2)) && take(text, "-");
  const std::int64_t weekday = has_day ? take_number(text, 1, 1) : 1;
  if (year < 1 || week < 1 || weekday < 1 || weekday > 7) return {};
  const auto january = std::chrono::year(static_cast<int>(year)) / 1;
  const auto thursday =
      std::chrono::sys_days(january / std::chrono::Thursday[1]) + std::chrono::weeks(week - 1);
  const auto day = thursday + std::chrono::days(weekday - 4);
  if (std::chrono::year_month_day(thursday).year() != january.year()) return {};
  if (std::chrono::year_month_day(day).year() > std::chrono::year(9999)) return {};
  return day.time_since_epoch().count() * kSecondsPerDay;
}

Day take_year_first(std::string_view& text) {
  const std::int64_t year = take_number(text, 4, 4);
  if (take(text, "-w")) return take_week(text, year);
  if (take(text, "q") || take(text, "-q"))
    return text.size() == 1 ? make_day(year, 3 * take_number(text, 1, 1) - 2, 1) : std::nullopt;
  if (text.size() == 3 && take(text, "-")) return make_day(year, take_number(text, 2, 2), 1);
  const std::string_view separator = text.substr(0, 1);
  if (!take(text, "-") && !take(text, "/") && !take(text, ".")) return {};
  const std::int64_t month =
      is_digit(peek(text)) ? take_number(text, 1, 2) : take_name(text, kMonths);
  if (!take(text, separator)) return {};
  return make_day(year, month, take_number(text, 1, 2));
}

/// Takes a date such as 01/02/2024.
Day take_year_last(std::string_view& text, DateOrder order) {
  const std::size_t size = text.size();
  const std::int64_t first = take_number(text, 1, 2);
  const std::string_view separator = text.substr(0, 1);
  if (!take(text, "/") && !take(text, "-") && !take(text, ".")) return {};
  const std::int64_t second = take_number(text, 1, 2);
  if (!take(text, separator)) return {};
  // 1.2.10 is more likely a version, and 1-2-10 a code.
  const bool is_padded = size - text.size() == std::string_view("01.02.").size();
  if (separator != "/" && count_digits(text) == 2 && !is_padded) return {};
  if (order == DateOrder::kDayFirst) return make_day(take_year(text), second, first);
  if (order != DateOrder::kMonthFirst || separator == ".") return {};
  return make_day(take_year(text), first, second);
}

std::int64_t take_day_of_month(std::string_view& text) {
  const std::int64_t day = take_number(text, 1, 2);
  if (is_digit(peek(text))) return kNone;
  for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
    if (take(text, ending)) break;
  }
  take_gap(text);
  return day;
}

/// Takes a date such as 5 Jan 2024, Jan 5, 2024 or Jan 2024.
Day take_named(std::string_view& text) {
  const bool day_leads = is_digit(peek(text));
  std::int64_t day = day_leads ? take_day_of_month(text) : 1;
  const int month = take_name(text, kMonths);
  if (month == kNone) return {};
  take_gap(text);
  if (!day_leads && count_digits(text) != 4) day = take_day_of_month(text);
  return make_day(take_year(text), month, day);
}

Day take_day(std::string_view& text, DateOrder order) {
  if (take_name(text, kWeekdays) != kNone) take_gap(text);
  const std::size_t digits = count_digits(text);
  if (digits == 4) return take_year_first(text);
  const bool is_numeric =
      digits > 0 && !is_letter(peek(text, digits)) && is_digit(peek(text, digits + 1));
  return is_numeric ? take_year_last(text, order) : take_named(text);
}

/// A reading of a clock, in the order of hours, minutes and seconds.
struct Clock {
  std::int64_t parts[3] = {0, 0, 0};
  std::size_t count = 1;  ///< How many of the parts were written.
  bool has_colons = false;

  bool is_regular() const { return parts[1] < 60 && parts[2] < 60; }
  /// The hours must be fewer than 2^51.
  std::int64_t seconds() const { return parts[0] * kSecondsPerHour + parts[1] * 60 + parts[2]; }
};

/// Takes H:MM[:SS], with up to 15 digits of hours, or else HH[MM[SS]].
std::optional<Clock> take_clock(std::string_view& text) {
  const bool has_colons = peek(text, count_digits(text)) == ':';
  Clock clock{.has_colons = has_colons};
  clock.parts[0] = has_colons ? take_number(text, 1, 15) : take_number(text, 2, 2);
  while (clock.count < 3 && (has_colons ? take(text, ":") : is_digit(peek(text))))
    clock.parts[clock.count++] = take_number(text, 2, 2);
  if (std::ranges::min(clock.parts) == kNone || (has_colons && clock.count == 1)) return {};
  return clock;
}

/// The offset that all of the text spells, which is `kNoZone` if it is empty.
std::optional<std::int32_t> read_zone(std::string_view text) {
  if (text.empty()) return kNoZone;
  if (text == "Z" || text == "z") return 0;
  const bool is_named = take(text, "utc") || take(text, "gmt");
  if (text.empty()) return 0;
  const bool is_behind = take(text, "-");
  if (!is_behind && !take(text, "+")) return {};
  const std::optional<Clock> clock =
      is_named && text.size() == 1 ? Clock{{take_number(text, 1, 1), 0, 0}} : take_clock(text);
  if (!clock || !text.empty() || clock->seconds() >= kSecondsPerDay) return {};
  return static_cast<std::int32_t>(is_behind ? -clock->seconds() : clock->seconds());
}

/// The time that all of the text spells, from midnight: UTC's if it has a zone.
std::optional<Time> read_time_of_day(std::string_view text) {
  std::optional<Clock> clock = take_clock(text);
  if (!clock || !clock->is_regular() || clock->parts[0] > 23) return {};
  // As in Python, a fraction may follow the seconds as they follow the minutes: 10:30:15:250.
  const bool has_no_point = clock->count == 3 && is_digit(peek(text, 1)) &&
                            (clock->has_colons ? take(text, ":") : is_digit(peek(text)));
  const std::int32_t nanoseconds = has_no_point ? take_nanoseconds(text) : take_fraction(text);
  take_spaces(text);
  const bool is_afternoon = take(text, "pm") || take(text, "p.m.");
  if (is_afternoon || take(text, "am") || take(text, "a.m.")) {
    if (clock->parts[0] > 12) return {};
    clock->parts[0] = clock->parts[0] % 12 + (is_afternoon ? 12 : 0);
    take_spaces(text);
  }
  const std::optional<std::int32_t> offset = read_zone(text);
  if (!offset) return {};
  return Time{clock->seconds() - (*offset == kNoZone ? 0 : *offset), nanoseconds, *offset};
}

/// Nothing if the duration is too long.
std::optional<Time> make_duration(WideInteger seconds, std::int32_t nanoseconds, bool is_negated) {
  if (is_negated) seconds = -seconds - (nanoseconds > 0);
  if (is_negated && nanoseconds > 0)
    nanoseconds = std::int32_t{kNanosecondsPerSecond} - nanoseconds;
  if (seconds <= kMissingSeconds || seconds > -(kMissingSeconds + 1)) return {};
  return Time{static_cast<std::int64_t>(seconds), nanoseconds, kNoZone};
}

/// Takes a count and the letter of its unit, or takes nothing and gives 0.
WideInteger take_count(std::string_view& text, char unit) {
  const std::size_t digits = count_digits(text);
  if (digits == 0 || digits > kLongestCount || peek(text, digits) != unit) return 0;
  const std::int64_t count = take_number(text, digits, digits);
  text.remove_prefix(1);
  return count;
}

/// Reads what follows the P of ISO 8601's P3DT4H5M6.5S. Years and months have no fixed length.
std::optional<Time> read_iso_duration(std::string_view text, bool is_negated) {
  if (text.empty() || text == "T") return {};
  WideInteger days = 7 * take_count(text, 'W');
  const bool is_negative = is_digit(peek(text, 1)) && take(text, "-");
  days += take_count(text, 'D') * (is_negative ? -1 : 1);
  WideInteger seconds = days * kSecondsPerDay;
  std::int32_t nanoseconds = 0;
  if (take(text, "t")) {
    seconds += take_count(text, 'H') * kSecondsPerHour;
    seconds += take_count(text, 'M') * 60;
    if (is_digit(peek(text))) {
      seconds += take_number(text, 1, kLongestCount);
      nanoseconds = take_fraction(text);
      if (!take(text, "s")) return {};
    }
  }
  return text.empty() ? make_duration(seconds, nanoseconds, is_negated) : std::nullopt;
}

/// Reads "3 days", with any time after it. A minus before it belongs to the days alone.
std::optional<Time> read_days(std::string_view text, bool is_negative) {
  const std::int64_t days = take_number(text, 1, kLongestCount);
  if (days == kNone || !take_spaces(text) || !take(text, "day")) return {};
  take(text, "s");
  const WideInteger seconds = WideInteger{is_negative ? -days : days} * kSecondsPerDay;
  if (text.empty()) return make_duration(seconds, 0, false);
  take(text, ",");
  if (!take_spaces(text)) return {};
  take(text, "+");
  if (peek(text, count_digits(text)) != ':') return {};
  const std::optional<Clock> clock = take_clock(text);
  const std::int32_t nanoseconds = take_fraction(text);
  if (!clock || !text.empty()) return {};
  return make_duration(seconds + clock->seconds(), nanoseconds, false);
}

}  // namespace

std::optional<Time> parse_date(std::string_view text, DateOrder order) {
  text = trim(text);
  const bool is_iso = peek(text, 4) == '-' && count_digits(text) == 4 &&
                      (peek(text, 5) == 'W' || (peek(text, 7) == '-' && is_digit(peek(text, 9))));
  const Day day = take_day(text, order);
  if (!day) return {};
  if (text.empty()) return Time{*day, 0, kNoZone};
  if (is_iso && text == "Z") return Time{*day, 0, 0};
  if (is_iso && text.size() == std::string_view("/2020-01-12").size() && text.front() == '/') {
    std::string_view end = text.substr(1);  // pandas writes a week as its first and last days.
    if (take_year_first(end) == *day + 6 * kSecondsPerDay && end.empty())
      return Time{*day, 0, kNoZone};
  }

  // As in Python, any character may end an ISO date, and its time needs no colon.
  const bool is_parted = take(text, "t") || take(text, ", ") || take_spaces(text);
  if (!is_parted && !(is_iso && take_character(text))) return {};
  take_spaces(text);
  if (!is_iso && peek(text, count_digits(text)) != ':') return {};
  std::optional<Time> time = read_time_of_day(text);
  if (time) time->seconds += *day;
  return time;
}

std::optional<Time> parse_duration(std::string_view text) {
  text = trim(text);
  const bool is_negative = take(text, "-");
  if (text.starts_with('P')) return read_iso_duration(text.substr(1), is_negative);
  const std::size_t digits = count_digits(text);
  if (peek(text, digits) != ':') return read_days(text, is_negative);

  std::string_view rest = text;
  const std::optional<Clock> clock = take_clock(rest);
  const std::int32_t nanoseconds = take_fraction(rest);
  if (!clock || !clock->is_regular()) return {};
  if (rest.empty()) return make_duration(clock->seconds(), nanoseconds, is_negative);
  // 9:00-17:00 is a range, and not a time with an offset.
  if (is_negative || (digits == 1 && rest.find('-') != rest.npos)) return {};
  std::optional<Time> time = read_time_of_day(text);
  if (time) time->offset = kNoZone;
  return time;
}

}  // namespace tabbyboost
