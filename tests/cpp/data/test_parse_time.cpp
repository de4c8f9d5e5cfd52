// Which texts are dates and durations, and exactly which ones they are.
#include <ctime>
#include <string>
#include <vector>

#include "check.h"
#include "data/parse_time.h"
#include "support/random.h"

using namespace tabbyboost;

namespace {

constexpr DateOrder kOrders[] = {DateOrder::kYearFirstOnly, DateOrder::kDayFirst,
                                 DateOrder::kMonthFirst};
constexpr std::int64_t kHour = 3600;
constexpr std::int64_t kFifth = 1704412800;  // 2024-01-05

bool equals(std::optional<Time> time, std::int64_t seconds, std::int32_t nanoseconds = 0,
            std::int32_t offset = kNoZone) {
  return time && time->seconds == seconds && time->nanoseconds == nanoseconds &&
         time->offset == offset;
}

bool is_date(std::string_view text, std::int64_t seconds, std::int32_t nanoseconds = 0,
             std::int32_t offset = kNoZone) {
  for (const DateOrder order : kOrders) {
    if (!equals(parse_date(text, order), seconds, nanoseconds, offset)) return false;
  }
  return true;
}

void days_have_many_spellings() {
  for (const char* text :
       {"2024-01-05", " 2024-01-05\u00a0", "2024/1/5", "2024.01.5", "2024-Jan-05", "2024-W01-5",
        "5 Jan 2024", "05-JAN-24", "05JAN2024", "5. January 2024", "Jan 5, 2024", "jan. 5 24",
        "January 5th 2024", "Friday, 5th January, 2024", "Fri 2024-01-05"})
    CHECK(is_date(text, kFifth));
  for (const char* text : {"2024-04", "2024Q2", "2024-Q2", "Apr 2024", "APRIL-2024", "2024-W14",
                           "2024-04-01/2024-04-07"})
    CHECK(is_date(text, seconds_of_day(2024, 4, 1)));
  CHECK(is_date("2020-W53-7", seconds_of_day(2021, 1, 3)));
  CHECK(is_date("29 Sept 68", seconds_of_day(2068, 9, 29)));
  CHECK(is_date("29 Sep 69", seconds_of_day(1969, 9, 29)));
  CHECK(is_date("0001-01-01", -62135596800) && is_date("9999-12-31 23:59:59", 253402300799));
}

void the_order_decides_between_day_and_month() {
  for (const char* text : {"05/01/2024", "5/1/24", "5-1-2024", "05-01-24", "5/1/2024 0:00"}) {
    CHECK(equals(parse_date(text, DateOrder::kDayFirst), kFifth));
    CHECK(equals(parse_date(text, DateOrder::kMonthFirst), seconds_of_day(2024, 5, 1)));
    CHECK(!parse_date(text, DateOrder::kYearFirstOnly));
  }
  for (const char* text : {"5.1.2024", "05.01.24"}) {
    CHECK(equals(parse_date(text, DateOrder::kDayFirst), kFifth));
    CHECK(!parse_date(text, DateOrder::kMonthFirst));
  }
  CHECK(!parse_date("13/1/2024", DateOrder::kMonthFirst));
}

void times_and_zones_follow_a_day() {
  const std::int64_t ten = kFifth + 10 * kHour;
  for (const char* text : {"2024-01-05T10", "2024-01-05T1000", "2024-01-05_100000",
                           "2024-01-05  10:00", "Jan 5, 2024, 10:00\u202fAM", "2024-W01-5T10"})
    CHECK(is_date(text, ten));
  CHECK(is_date("2024/1/5 12:00 am", kFifth) && is_date("2024/1/5 12:00PM", ten + 2 * kHour));
  CHECK(is_date("2024/1/5 1:02:03 p.m.", kFifth + 13 * kHour + 123));
  for (const char* text :
       {"2024-01-05 10:00:00,5", "2024-01-05T100000.5", "2024-01-05 10:00:00:500"})
    CHECK(is_date(text, ten, 500'000'000));
  CHECK(is_date("2024-01-05 10:00:00.12345678999999999999999", ten, 123'456'789));
  for (const std::string zone : {"Z", " UTC", "GMT", "+00:00", " -0000"})
    CHECK(is_date("Fri, 05 Jan 2024 10:00:00" + zone, ten, 0, 0));
  for (const std::string zone : {"+05:30", "+0530", " +05:30:00", " GMT+0530"})
    CHECK(is_date("2024-01-05T10:00" + zone, ten - 19800, 0, 19800));
  for (const std::string zone : {"-05", " UTC-5"})
    CHECK(is_date("2024-01-05T10" + zone, ten + 18000, 0, -18000));
}

void other_text_is_no_date() {
  for (const char* text : {"",
                           "NaT",
                           "2024",
                           "20240105",
                           "2024-1",
                           "2024.01",
                           "2024-13",
                           "2024Q0",
                           "2024Q5",
                           "2023-02-29",
                           "1900-02-29",
                           "0000-01-01",
                           "2024-00-01",
                           "2024-01-00",
                           "2024-01/05",
                           "2024-W53",
                           "2024-W01-8",
                           "9999-W52-7",
                           "2024-01-05/2024-01-12",
                           "1.2.10",
                           "1-2-10",
                           "1/2/345",
                           "1/2/20245",
                           "1 2 2024",
                           "31/4/2024",
                           "May",
                           "Jan 24",
                           "5 Jan",
                           "Ja 2024",
                           "Janx 2024",
                           "Jan 52024",
                           "Monday",
                           "2024-01-05T",
                           "2024-01-05 24:00",
                           "2024-01-05 10:60",
                           "2024-01-05 10:00:60",
                           "2024-01-05 13:00 PM",
                           "2024-01-05 10:00+24:00",
                           "2024/1/5 10",
                           "2024-01-05 10:00 EST",
                           "2024-01-05 10:00:00.",
                           "2024-01-05 10:000",
                           "2024-01-05\xff"}) {
    for (const DateOrder order : kOrders) CHECK(!parse_date(text, order));
  }
}

void dates_agree_with_strftime() {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::time_t first = seconds_of_day(1001, 1, 1);
    const std::time_t seconds = first + static_cast<std::time_t>(random.next() % 283'000'000'000);
    std::tm parts{};
    CHECK(gmtime_r(&seconds, &parts));
    char text[80];
    for (const char* format : {"%Y-%m-%dT%H:%M:%S", "%G-W%V-%uT%H%M%S", "%a, %d %b %Y %H:%M:%S",
                               "%A, %B %e, %Y %I:%M:%S %p", "%d.%m.%Y %H:%M:%S"}) {
      CHECK(std::strftime(text, sizeof text, format, &parts));
      CHECK(equals(parse_date(text, DateOrder::kDayFirst), seconds));
    }
  }
}

void durations_have_many_spellings() {
  for (const char* text : {"3 days 04:05:06.5", "3 days, 4:05:06.500000", "P3DT4H5M6.5S",
                           "PT273906,5S", " 76:05:06.5 "})
    CHECK(equals(parse_duration(text), 273906, 500'000'000));
  for (const char* text :
       {"-1 days +23:00:00", "-1 day, 23:00:00", "P-1DT23H0M0S", "-PT1H", "-1:00", "04:30+05:30"})
    CHECK(equals(parse_duration(text), -kHour));
  for (const char* text : {"21:30", "9:30 PM", "09:30:00pm", "21:30Z", "20:30-01"})
    CHECK(equals(parse_duration(text), 21 * kHour + 1800));
  for (const char* text : {"7 days", "P7D", "P1W", "168:00:00"})
    CHECK(equals(parse_duration(text), 7 * kSecondsPerDay));
  CHECK(equals(parse_duration("-PT0.25S"), -1, 750'000'000));
  CHECK(equals(parse_duration("106751991167300 days"), 106751991167300 * kSecondsPerDay));
}

void other_text_is_no_duration() {
  for (const char* text : {"",
                           "-",
                           "3",
                           "1030",
                           "3:2",
                           "1:100",
                           "9:60",
                           "9:30:",
                           ":30",
                           "13:00 PM",
                           "36:00Z",
                           "-9:30 PM",
                           "9:00-17:00",
                           "days",
                           "3 days 4",
                           "3 days ago",
                           "P",
                           "PT",
                           "P3",
                           "P-T1H",
                           "P1Y",
                           "P1M",
                           "PT5",
                           "PT1M1H",
                           "2024-01-05",
                           "106751991167301 days",
                           "P999999999999999999W",
                           "99999999999999999999 days",
                           "9999999999999999:00",
                           "PT99999999999999999999S"})
    CHECK(!parse_duration(text));
}

/// Sanitizers see any overflow, or any read past the end.
void damaged_text_is_safe() {
  const std::string_view samples[] = {"2024-01-05T10:30:15.25+05:30",
                                      "Fri, 5th Jan 2024 1:00 PM",
                                      "2020-W53-7",
                                      "05/01/24",
                                      "-P3DT4H5M6.5S",
                                      "3 days, 4:05:06"};
  Random random(2);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text(samples[random.below(std::size(samples))]);
    text.insert(random.below(text.size()), random.below(20), '9');
    text[random.below(text.size())] = static_cast<char>(random.below(256));
    text.resize(random.below(text.size() + 1));
    const std::vector<char> exact(text.begin(), text.end());
    const std::string_view view(exact.data(), exact.size());
    for (const auto& time : {parse_date(view, DateOrder::kDayFirst), parse_duration(view)})
      CHECK(!time || (time->nanoseconds >= 0 && time->nanoseconds < kNanosecondsPerSecond));
  }
}

}  // namespace

int main() {
  days_have_many_spellings();
  the_order_decides_between_day_and_month();
  times_and_zones_follow_a_day();
  other_text_is_no_date();
  dates_agree_with_strftime();
  durations_have_many_spellings();
  other_text_is_no_duration();
  damaged_text_is_safe();
}
