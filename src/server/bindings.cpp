#include "server/bindings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/binary_text.h"
#include "base/calendar.h"
#include "base/cast.h"
#include "base/json_text.h"
#include "base/text.h"
#include "server/request_body.h"

namespace tarn::server {
namespace {

constexpr ErrorKind kBadBinding{2049, "42601"};
constexpr int kMostScale = 37;
constexpr int kMinutesPerDay = 1440;

SqlType type_named(const std::string& name) {
  static const std::map<std::string, SqlType> types = {
      {"ANY", SqlType::text(SqlType::kMaxTextLength)},
      {"TEXT", SqlType::text(SqlType::kMaxTextLength)},
      {"FIXED", SqlType::number()},
      {"REAL", SqlType::real()},
      {"BOOLEAN", SqlType::boolean()},
      {"BINARY", SqlType::binary(SqlType::kMaxBinaryLength)},
      {"DATE", SqlType::date()},
      {"TIME", SqlType::time()},
      {"TIMESTAMP", SqlType::timestamp_ntz()},
      {"TIMESTAMP_NTZ", SqlType::timestamp_ntz()},
      {"TIMESTAMP_LTZ", SqlType::timestamp_ltz()},
      {"TIMESTAMP_TZ", SqlType::timestamp_tz()},
      {"VARIANT", SqlType::variant()},
      {"OBJECT", SqlType::object()},
      {"ARRAY", SqlType::array()},
  };
  const auto found = types.find(name);
  if (found == types.end()) throw errors::unsupported(fmt::format("bind variables of type {}", abbreviate(name)));
  return found->second;
}

// The digits after the point that a number needs, with an exponent as in 1.5E-7 or without.
int scale_of(std::string_view number) {
  const std::size_t mark = std::min(number.find_first_of("eE"), number.size());
  const std::size_t point = std::min(number.find('.'), mark);
  const Int128 exponent = mark < number.size() ? parse_decimal(number.substr(mark + 1), 0).value_or(0) : 0;
  const Int128 digits = point < mark ? mark - point - 1 : 0;
  return static_cast<int>(std::clamp<Int128>(digits - exponent, 0, kMostScale));
}

// Dates come in milliseconds, times and timestamps in nanoseconds; a zone follows as minutes plus 1440.
std::optional<Int128> read_temporal(std::string_view text, TypeId type) {
  const std::size_t blank = std::min(text.find(' '), text.size());
  const std::optional<Int128> count = parse_decimal(text.substr(0, blank), 0);
  const std::optional<Int128> zone = blank < text.size() ? parse_decimal(text.substr(blank), 0) : kMinutesPerDay;
  const Int128 unit = type == TypeId::Date ? kNanosPerMillisecond : 1;
  const Int128 most = Int128{kMaxDays} * kNanosPerDay / unit;
  if (!count || *count < -most || *count > most || !zone || *zone < 0 || *zone > 2 * kMinutesPerDay) return {};
  if (type == TypeId::Date) return split_nanos(*count * unit).days;
  if (type == TypeId::Time) return *count >= 0 && *count < kNanosPerDay ? count : std::nullopt;
  if (type == TypeId::TimestampTz) return ZonedInstant{*count, static_cast<int>(*zone) - kMinutesPerDay}.pack();
  return count;
}

std::optional<Value> read_value(const std::string& text, const SqlType& type) {
  if (type.is_temporal()) return read_temporal(text, type.id).transform(Value::of_integer);
  if (!type.is_semi_structured()) return try_cast(Value::of_bytes(text), SqlType::text(), type, Settings());
  VariantBuilder parsed;
  if (parse_json(text, {}, parsed) || parsed.bytes().empty()) return std::nullopt;
  return try_cast(Value::of_bytes(parsed.bytes()), SqlType::variant(), type, Settings());
}

std::vector<TypedValue> read_variable(std::string_view name, VariantView binding) {
  const VariantView given = binding.get("value");
  const std::vector<VariantView> values = given.tag() == VariantTag::Array ? given.elements() : std::vector{given};
  // Drivers give NULL whatever type is handy, so that type says nothing.
  if (std::ranges::all_of(values, is_null)) return std::vector<TypedValue>(values.size());
  const std::string type_name = ascii_upper(text_of(binding.get("type")));
  SqlType type = type_named(type_name);
  std::vector<TypedValue> column;
  column.reserve(values.size());
  for (const VariantView value : values) {
    if (type.is(TypeId::Number)) type.scale = scale_of(text_of(value));
    std::optional<Value> read = is_null(value) ? Value() : read_value(text_of(value), type);
    if (!read) {
      throw SqlError(kBadBinding, fmt::format("Bind variable {}: '{}' is not a value of type {}.", abbreviate(name),
                                              abbreviate(text_of(value)), type_name));
    }
    column.push_back({type, std::move(*read)});
  }
  return column;
}

}  // namespace

Bindings read_bindings(VariantView object) {
  // Each takes some 200 bytes of memory, and far fewer in a request. Drivers send large arrays through a stage.
  constexpr std::size_t kMostValues = 1'000'000;
  std::size_t count = 0;
  for (const auto& [name, binding] : object.members()) count += std::max<std::size_t>(binding.get("value").size(), 1);
  if (count > kMostValues)
    throw SqlError(errors::kLimitExceeded, "Too many bound values: the limit is 1,000,000 in one request.");
  Bindings bindings;
  for (const auto& [name, binding] : object.members()) {
    std::vector<TypedValue> column = read_variable(name, binding);
    if (bindings.names.empty()) bindings.rows.resize(column.size());
    if (column.empty() || column.size() != bindings.rows.size()) {
      throw SqlError(kBadBinding, fmt::format("Bind variable {} has {} values: all need the same number, at least one.",
                                              abbreviate(name), column.size()));
    }
    bindings.names.emplace_back(name);
    for (std::size_t row = 0; row < column.size(); ++row) bindings.rows[row].push_back(std::move(column[row]));
  }
  return bindings;
}

}  // namespace tarn::server
