// A date, time or timestamp as text.
#include <fmt/format.h>

#include <cstdlib>

#include "base/number.h"
#include "base/temporal_format.h"
#include "base/temporal_text.h"
#include "base/text.h"

namespace tarn {
namespace {

using enum FormatElement;

class Printer {
 public:
  Printer(Int128 value, const SqlType& type, const Settings& settings)
      : moment_(to_zoned(value, type, settings)),
        wall_(split_nanos(moment_.wall_nanos())),
        date_(civil_from_days(wall_.days)),
        zone_(type.is(TypeId::TimestampLtz) ? settings.zone.get() : nullptr) {}

  std::int64_t nanos_of_second() const { return wall_.nanos % kNanosPerSecond; }
  std::string take_text() { return std::move(text_); }

  void print(std::string_view format) {
    for (const FormatItem& item : format_items(format)) print(item);
  }

 private:
  void print(const FormatItem& item) {
    const std::int64_t hour = wall_.nanos / kNanosPerHour;
    switch (item.element) {
      case Literal: return text_.push_back(item.literal);
      case Year:
      case SignedYear: return print_number(date_.year, item.width);
      case YearOfCentury: return print_number(std::abs(date_.year) % 100, item.width);
      case Month: return print_number(date_.month, item.width);
      case MonthAbbreviation: return print_text(kMonthNames[date_.month - 1].substr(0, 3));
      case MonthName: return print_text(kMonthNames[date_.month - 1]);
      case Day: return print_number(date_.day, item.width);
      case Weekday: return print_text(kWeekdayNames[iso_weekday(wall_.days) - 1].substr(0, 3));
      case Hour24: return print_number(hour, item.width);
      case Hour12: return print_number((hour + 11) % 12 + 1, item.width);
      case Meridiem: return print_text(std::string_view(hour < 12 ? "AM" : "PM").substr(0, item.width));
      case Minute: return print_number(wall_.nanos / kNanosPerMinute % 60, item.width);
      case Second: return print_number(wall_.nanos / kNanosPerSecond % 60, item.width);
      case Fraction: return print_fraction(item.width);
      case Offset: return print_offset("");
      case OffsetWithColon: return print_offset(":");
      case OffsetHours: return print_offset_hours();
      case OffsetMinutes: return print_offset_minutes();
      case ZoneName: return print_zone_name();
    }
  }

  void print_text(std::string_view text) { text_ += text; }

  void print_number(std::int64_t number, std::size_t width) {
    if (number < 0) text_ += '-';
    const fmt::format_int digits(std::abs(number));
    if (digits.size() < width) text_.append(width - digits.size(), '0');
    text_.append(digits.data(), digits.size());
  }

  void print_fraction(int digits) {
    if (digits > 0) print_number(nanos_of_second() / static_cast<std::int64_t>(power_of_ten(9 - digits)), digits);
  }

  void print_offset_hours() {
    text_ += moment_.offset_minutes < 0 ? '-' : '+';
    print_number(std::abs(moment_.offset_minutes) / 60, 2);
  }

  void print_offset_minutes() { print_number(std::abs(moment_.offset_minutes) % 60, 2); }

  void print_offset(std::string_view separator) {
    print_offset_hours();
    print_text(separator);
    print_offset_minutes();
  }

  void print_zone_name() {
    if (zone_ != nullptr) return print_text(zone_->abbreviation(moment_.utc_nanos));
    if (moment_.offset_minutes == 0) return print_text("UTC");
    print_text("GMT");
    print_offset(":");
  }

  ZonedInstant moment_;
  DayAndTime wall_;
  CivilDate date_;
  const TimeZone* zone_;  // null where only the offset is known
  std::string text_;
};

std::string_view iso_fraction_format(std::int64_t nanos) {
  if (nanos % 1'000'000 == 0) return ".FF3";
  return nanos % 1000 == 0 ? ".FF6" : ".FF9";
}

}  // namespace

std::string format_temporal(Int128 value, const SqlType& type, std::string_view format, const Settings& settings) {
  Printer printer(value, type, settings);
  printer.print(equals_ignoring_case(format, "AUTO") ? output_format(type, settings) : format);
  return printer.take_text();
}

std::string format_iso(Int128 value, const SqlType& type, const Settings& settings) {
  Printer printer(value, type, settings);
  printer.print(type.is(TypeId::Date)   ? "UUUU-MM-DD"
                : type.is(TypeId::Time) ? "HH24:MI:SS"
                                        : R"(UUUU-MM-DD"T"HH24:MI:SS)");
  if (printer.nanos_of_second() != 0) printer.print(iso_fraction_format(printer.nanos_of_second()));
  if (type.has_zone()) printer.print("TZH:TZM");
  return printer.take_text();
}

}  // namespace tarn
