#include "formats/csv/spellings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.h"
#include "base/temporal_text.h"
#include "base/text.h"

namespace tarn::csv {
namespace {

constexpr std::size_t kLongestSpelling = 64;

std::vector<std::string> date_spellings() {
  std::vector<std::string> formats;
  for (const std::string_view order : {"DD{0}MM{0}{1}", "MM{0}DD{0}{1}"}) {
    for (const std::string_view year : {"YYYY", "YY"}) {
      for (const char separator : {'/', '.', '-'}) formats.push_back(fmt::format(fmt::runtime(order), separator, year));
    }
  }
  formats.insert(formats.end(),
                 {"YYYY.MM.DD", "DD MON YYYY", "DD-MON-YY", "MON DD, YYYY", "DD MMMM YYYY", "MMMM DD, YYYY"});
  return formats;
}

std::string number_advice(std::string_view text) {
  std::vector<std::string> choices;
  std::vector<std::string> meanings;
  for (const NumberSeparators& separators : number_spellings()) {
    if (!reads_number(separators, text) || std::ranges::contains(meanings, *separators.plain_form(text))) continue;
    meanings.push_back(*separators.plain_form(text));
    choices.push_back(fmt::format("To read it as {}, {}", meanings.back(),
                                  separators.is_plain() ? "leave out DECIMAL_SEPARATOR and THOUSANDS_SEPARATOR"
                                                        : "set " + options_for(separators)));
  }
  if (!choices.empty()) return ". " + join(choices, ". ") + ".";
  return is_number_text(text) ? "" : ". To read currency signs and the like, use TO_NUMBER with a format.";
}

std::string temporal_advice(const SqlType& type, std::string_view text) {
  const std::string_view word = type.is(TypeId::Date) ? "DATE" : type.is(TypeId::Time) ? "TIME" : "TIMESTAMP";
  std::vector<std::string> formats;
  for (const std::string& format : temporal_spellings(type)) {
    if (reads_temporal(format, type, text)) formats.push_back(enclose(format, '\''));
  }
  if (formats.empty()) return fmt::format(". To name its form, set {0}_FORMAT, or use TO_{0} with a format.", word);
  return fmt::format(". To read it, set {}_FORMAT = {}.", word, join(formats, " or "));
}

}  // namespace

std::span<const NumberSeparators> number_spellings() {
  static constexpr auto kSpellings = std::to_array<NumberSeparators>(
      {{'.', '\0'}, {',', '\0'}, {'.', ','}, {',', '.'}, {'.', ' '}, {',', ' '}, {'.', '\''}, {'.', '_'}});
  return kSpellings;
}

bool reads_number(const NumberSeparators& separators, std::string_view text) {
  return text.size() <= kLongestSpelling && separators.plain_form(text).transform(is_number_text).value_or(false);
}

std::string options_for(const NumberSeparators& separators) {
  std::vector<std::string> options;
  if (separators.decimal != '.') options.emplace_back("DECIMAL_SEPARATOR = ','");
  if (separators.thousands != '\0')
    options.push_back("THOUSANDS_SEPARATOR = " + enclose({&separators.thousands, 1}, '\''));
  return join(options, " ");
}

const std::vector<std::string>& temporal_spellings(const SqlType& type) {
  static const std::vector<std::string> none;
  static const std::vector<std::string> dates = date_spellings();
  static const std::vector<std::string> timestamps = [] {
    std::vector<std::string> formats;
    for (const std::string& date : dates) {
      for (const char* time : {" HH24:MI:SS", " HH24:MI", " HH24:MI:SS.FF", " HH12:MI:SS AM", " HH12:MI AM"})
        formats.push_back(date + time);
    }
    return formats;
  }();
  return type.is(TypeId::Date) ? dates : type.is_timestamp() ? timestamps : none;
}

bool has_long_year(std::string_view text) { return !std::ranges::search_n(text, 4, true, {}, is_digit).empty(); }

// A format is lenient where a proposal must not be: YYYY would take 24 for a year, and FF may be left out.
bool reads_temporal(const std::string& format, const SqlType& type, std::string_view text) {
  static const Settings settings;
  const std::string_view date = text.substr(0, text.find(':'));
  if (text.size() > kLongestSpelling || has_long_year(date) != format.contains("YYYY")) return false;
  if (format.ends_with(".FF") != text.substr(date.size()).contains('.')) return false;
  return parse_temporal(text, type, format, settings).has_value();
}

std::string advice_for(const SqlType& type, std::string_view text) {
  if (text.empty()) return ". To read empty fields as NULL, set NULL_IF = ('').";
  if (type.is(TypeId::Text)) return "";
  if (text.starts_with(' ') && (trim_spaces(text).empty() || text.contains('"')))
    return ". If the spaces are not data, set TRIM_SPACE = TRUE.";
  if (text.starts_with('"')) return ". If the quotes are not data, set FIELD_OPTIONALLY_ENCLOSED_BY = '\"'.";
  if (std::ranges::none_of(text, is_digit)) return ". If it stands for NULL, list it in NULL_IF.";
  if (type.is_numeric()) return number_advice(text);
  return type.is_temporal() ? temporal_advice(type, text) : "";
}

}  // namespace tarn::csv
