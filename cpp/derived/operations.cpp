#include "derived/operations.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "data/categories.h"

namespace tabbyboost {
namespace {

struct CalendarPart {
  Operation operation;
  const char* name;
  double cycle_days;
};

constexpr CalendarPart kCalendarParts[] = {{Operation::kTimeOfDay, "time of day", 1},
                                           {Operation::kWeekday, "weekday", 7},
                                           {Operation::kDayOfMonth, "day of month", 31},
                                           {Operation::kDayOfYear, "day of year", 365},
                                           {Operation::kMonth, "month", 365}};

/// A part that never came round in training is only the date again, and would turn a trend into a
/// season.
constexpr double kLeastCycles = 1.25;
constexpr std::size_t kMostComparedDates = 8;

constexpr std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  return (value % divisor + divisor) % divisor;
}

double calendar_part(Operation operation, Time time, const Zone& zone) {
  // The calendar repeats after 400 years, which keeps any date within the range of std::chrono.
  constexpr std::int64_t kCycle = 146097 * kSecondsPerDay;
  const std::int64_t seconds = modulo(time.seconds % kCycle + zone.offset_at(time), kCycle);
  if (operation == Operation::kTimeOfDay)
    return static_cast<double>(seconds % kSecondsPerDay) / 3600;
  const std::chrono::sys_days day{std::chrono::days(seconds / kSecondsPerDay)};
  if (operation == Operation::kWeekday) return std::chrono::weekday(day).iso_encoding();
  const std::chrono::year_month_day date(day);
  if (operation == Operation::kDayOfMonth) return static_cast<unsigned>(date.day());
  if (operation == Operation::kMonth) return static_cast<unsigned>(date.month());
  return static_cast<double>((day - std::chrono::sys_days(date.year() / 1 / 1)).count() + 1);
}

double days_between(Time earlier, const Zone& earlier_zone, Time later, const Zone& later_zone) {
  double seconds = static_cast<double>(later.seconds) - static_cast<double>(earlier.seconds);
  // A date with no zone is taken to be on the other one's clock.
  if (earlier_zone.is_required() != later_zone.is_required())
    seconds += later_zone.offset_at(later) - earlier_zone.offset_at(earlier);
  return (seconds + (later.nanoseconds - earlier.nanoseconds) / 1e9) / kSecondsPerDay;
}

double spelled_number(Cell cell) {
  if (cell.kind != CellKind::kText) return cell_less_origin(cell, 0);
  return to_double(parse_number(cell.text()).value_or(kMissingNumber));
}

}  // namespace

void add_derived_features(std::vector<Feature>& features, bool has_date_parts) {
  std::vector<Feature> added;
  std::vector<FeatureIndex> dates;
  for (FeatureIndex index = 0; index < features.size(); ++index) {
    const Feature& input = features[index];
    const Reading& reading = input.reading;
    if (input.is_ignored) continue;
    const auto add = [&](Operation operation, const char* name) -> Feature& {
      return added.emplace_back(derived_feature(input.name + ": " + name, {operation, {index}}));
    };
    if (reading.is_also_number) add(Operation::kNumber, "number");
    if (!reading.order.empty()) {
      Feature& rank = add(Operation::kRank, "rank");
      for (const std::string& level : reading.order) rank.levels.insert(level);
      rank.reading.is_lenient = true;
      rank.levels_are_numbers = std::ranges::all_of(reading.order, [](const std::string& level) {
        return parse_finite(level) && !respell(level);
      });
    }
    if (!has_date_parts || reading.days == 0 || input.is_categorical) continue;
    for (const CalendarPart& part : kCalendarParts) {
      if (reading.days >= kLeastCycles * part.cycle_days) add(part.operation, part.name);
    }
    if (dates.size() == kMostComparedDates) continue;
    for (const FeatureIndex other : dates) {
      added.push_back(derived_feature("days from " + features[other].name + " to " + input.name,
                                      {Operation::kDaysBetween, {other, index}}));
    }
    dates.push_back(index);
  }
  features.insert(features.end(), added.begin(), added.end());
}

double derive(std::span<const Feature> inputs, const Feature& derived, Cell first, Cell last) {
  if (first.is_missing()) return kMissingNumber;
  const Derivation& how = derived.derivation;
  if (how.operation == Operation::kNumber) return spelled_number(first);
  if (how.operation == Operation::kRank) {
    const CategoryId rank = find_category(derived, first);
    return rank == kMissingCategory || rank == derived.levels.unseen() ? kMissingNumber : rank;
  }
  if (first.kind != CellKind::kDate || last.kind != CellKind::kDate) return kMissingNumber;
  const Zone& zone = inputs[how.inputs.front()].reading.zone;
  if (how.operation != Operation::kDaysBetween)
    return calendar_part(how.operation, first.time, zone);
  return days_between(first.time, zone, last.time, inputs[how.inputs.back()].reading.zone);
}

}  // namespace tabbyboost
