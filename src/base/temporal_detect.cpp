// AUTO: the forms of dates and times that need no format model.
// Any date form may be followed by any time form, unless the settings are strict.
#include "base/temporal_format.h"
#include "base/temporal_reader.h"
#include "base/text.h"

namespace tarn {
namespace {

enum class DateForm : std::uint8_t {
  Iso,         // YYYY-MM-DD
  MonthName,   // DD-MON-YYYY
  MonthFirst,  // MM/DD/YYYY
  YearFirst,   // YYYY/MM/DD
};

class Detector : public TemporalReader {
 public:
  Detector(std::string_view text, bool strict) : TemporalReader(text), strict_(strict) {}

  // HH:MI[:SS[.FF]] [AM] [offset]
  bool read_time() { return read_clock() && clock_parts_ > 1 && read_clock_suffix(); }

  bool read_timestamp() {
    if (is_ascii_letter(peek())) return read_weekday_name() && (skip(',') ? read_rfc_form() : read_year_last_form());
    const std::optional<DateForm> form = read_date();
    if (!form || (strict_ && form == DateForm::YearFirst)) return false;
    if (at_end()) return true;
    if (!skip('T') && !skip_spaces()) return false;
    return read_clock() && read_clock_suffix() && (!strict_ || is_documented_time_after(*form));
  }

 private:
  bool read_two_digits(int& value) { return read_number(2, value) > 0; }
  // Snowflake takes 03/04/24 for a day of the year 24, which nobody means.
  bool is_year(int digits) const { return digits > (strict_ ? 0 : 2); }
  bool read_year() { return is_year(read_number(4, fields.date.year)); }
  bool read_month_and_day(char separator) {
    return read_two_digits(fields.date.month) && skip(separator) && read_two_digits(fields.date.day);
  }

  std::optional<DateForm> read_date() {
    const auto form_if = [](bool read, DateForm form) { return read ? std::optional(form) : std::nullopt; };
    int first = 0;
    const int digits = read_number(4, first);
    const char separator = peek();
    if (digits == 0 || (!skip('-') && !skip('/'))) return std::nullopt;
    if (separator == '-' && !is_digit(peek())) {
      fields.date.day = first;
      return form_if(digits <= 2 && read_month_name() && skip('-') && read_year(), DateForm::MonthName);
    }
    if (separator == '/' && digits <= 2) {
      fields.date.month = first;
      return form_if(read_two_digits(fields.date.day) && skip('/') && read_year(), DateForm::MonthFirst);
    }
    fields.date.year = first;
    if (separator == '-') return form_if(is_year(digits) && read_month_and_day('-'), DateForm::Iso);
    return form_if(digits == 4 && read_month_and_day('/'), DateForm::YearFirst);
  }

  // HH[:MI[:SS[.FF]]]
  bool read_clock() {
    for (int* part : {&fields.hour, &fields.minute, &fields.second}) {
      if (clock_parts_ > 0 && !skip(':')) return true;
      if (!read_two_digits(*part)) return false;
      ++clock_parts_;
    }
    return !skip('.') || read_fraction(9);
  }

  bool read_clock_suffix() {
    skip_spaces();
    if (!at_end() && read_meridiem()) skip_spaces();
    return at_end() || (clock_parts_ > 1 && read_offset());
  }

  // Thu, 21 Dec 2000 16:01:07 +0200, from after the comma.
  bool read_rfc_form() {
    skip_spaces();
    return read_two_digits(fields.date.day) && skip_spaces() && read_month_name() && skip_spaces() && read_year() &&
           skip_spaces() && read_time();
  }

  // Mon Jul 08 18:09:51 +0000 2013, from after the weekday.
  bool read_year_last_form() {
    return skip_spaces() && read_month_name() && skip_spaces() && read_two_digits(fields.date.day) && skip_spaces() &&
           read_clock() && skip_spaces() && read_offset() && skip_spaces() && read_year();
  }

  bool is_documented_time_after(DateForm form) const {
    if (fields.after_noon.has_value()) return false;
    return form == DateForm::Iso || (form == DateForm::MonthFirst && clock_parts_ == 3 && fields.offset_sign == 0);
  }

  bool strict_;
  int clock_parts_ = 0;
};

}  // namespace

std::optional<TemporalFields> read_detected(std::string_view text, TypeId type, const Settings& settings) {
  Detector detector(text, settings.strict);
  const bool read = type == TypeId::Time ? detector.read_time() : detector.read_timestamp();
  if (!read || !detector.at_end()) return std::nullopt;
  return detector.fields;
}

}  // namespace tarn
