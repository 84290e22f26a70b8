#include "formats/delta/file_facts.h"

#include <cmath>

#include "base/cast.h"
#include "base/text.h"
#include "formats/delta/members.h"

namespace tarn::delta {
namespace {

// Some writers pass a decimal's bounds through a double.
constexpr int kDigitsOfDouble = 15;

// A time without a zone is taken as UTC.
const Settings& log_settings() {
  static const Settings settings;
  return settings;
}

Value bound_as(VariantView bound, const SqlType& type) {
  const VariantTag tag = bound.tag();
  const bool is_number = tag >= VariantTag::Integer && tag <= VariantTag::Double;
  if (tag == VariantTag::String && type.is(TypeId::Text)) return Value::of_bytes(bound.text());
  if (type.is(TypeId::Number) && type.precision > kDigitsOfDouble && (type.scale > 0 || tag != VariantTag::Integer))
    return {};
  const bool is_usable =
      type.is_numeric() ? is_number : type.is_temporal() && (tag == VariantTag::String || tag >= VariantTag::Date);
  if (!is_usable) return {};
  const TypedValue written = bound.unwrap();
  if (!can_cast(written.type, type)) return {};
  return try_cast(written.value, written.type, type, log_settings()).value_or(Value());
}

void widen_bounds(ColumnRange& range, const SqlType& type) {
  if (type.is(TypeId::Float)) {
    // The text of a 32-bit float is only near its value. NaN is the greatest in SQL, and statistics may leave it out.
    const double least = range.least.is_null() ? NAN : range.least.as_double();
    range.least = std::isfinite(least) ? Value::of_double(least - std::abs(least) * 1e-6 - 1e-37) : Value();
    range.most = {};
  } else if (type.is_timestamp()) {
    // Writers cut to milliseconds, some towards 1970.
    constexpr std::int64_t kAlmostMillisecond = 999'000;
    if (!range.least.is_null()) range.least = Value::of_integer(range.least.as_integer() - kAlmostMillisecond);
    if (!range.most.is_null()) range.most = Value::of_integer(range.most.as_integer() + kAlmostMillisecond);
  } else if (type.is(TypeId::Text) && !range.most.is_null()) {
    // It may be a prefix, and end in a character that its writer took for the greatest.
    std::string_view prefix = range.most.as_bytes();
    for (const std::string_view mark : {"\x7F", "\uFFFD"}) {
      if (prefix.ends_with(mark)) prefix.remove_suffix(mark.size());
    }
    range.most = Value::of_bytes(std::string(prefix) + '\xFF');
  }
}

}  // namespace

std::string FileFacts::encode(VariantView partition_values, VariantView statistics,
                              const std::optional<DeletionVector>& vector) {
  VariantBuilder out;
  out.begin_array();
  out.add(partition_values);
  statistics.is_sql_null() ? out.add_undefined() : out.add(statistics);
  if (vector) {
    out.begin_array();
    for (const std::string* text : {&vector->id, &vector->file.key, &vector->file.etag}) out.add_string(*text);
    for (const std::uint64_t count : {vector->file.size, vector->offset, vector->size, vector->row_count})
      out.add_decimal({count, 0});
    out.add_decimal({vector->file.modified_nanos, 0});
    out.end_array();
  }
  out.end_array();
  return out.bytes();
}

std::optional<DeletionVector> FileFacts::deletion_vector() const {
  const VariantView stored = facts_.at(2);
  if (stored.is_sql_null()) return std::nullopt;
  const auto text = [&](int index) { return std::string(stored.at(index).text()); };
  const auto count = [&](int index) { return static_cast<std::uint64_t>(stored.at(index).decimal().unscaled); };
  const auto modified = static_cast<std::int64_t>(stored.at(7).decimal().unscaled);
  return DeletionVector{text(0), ObjectInfo{text(1), count(3), modified, text(2)}, count(4), count(5), count(6)};
}

ColumnRange FileFacts::range_of(const Field& column) const {
  if (column.type.is_semi_structured()) return {};
  if (column.is_partition) {
    const VariantView value = partition_value(column);
    if (value.is_sql_null()) return {.may_have_values = false};
    const Value exact =
        try_cast(Value::of_bytes(value.bytes()), SqlType::variant(), column.type, log_settings()).value_or(Value());
    return {exact, exact, false};
  }
  const VariantView all = statistics();
  const auto of_column = [&](std::string_view kind) { return all.get(kind).get(column.physical_name); };
  // With deleted rows, only a count of none or of all means anything.
  const std::optional<std::int64_t> nulls = integer_in(of_column("nullCount"));
  const std::optional<std::int64_t> rows = integer_in(all.get("numRecords"));
  ColumnRange range{bound_as(of_column("minValues"), column.type), bound_as(of_column("maxValues"), column.type),
                    nulls != 0, !nulls || nulls != rows};
  widen_bounds(range, column.type);
  return range;
}

std::string typed_partition_values(VariantView written, const Schema& schema) {
  VariantBuilder out;
  out.begin_object();
  for (const Field& column : schema.fields) {
    if (!column.is_partition) continue;
    VariantView value = written.get(column.physical_name);
    for (const VariantMember& member : value.is_sql_null() ? written.members() : std::vector<VariantMember>()) {
      if (equals_ignoring_case(member.key, column.physical_name)) value = member.value;
    }
    const std::string_view text = text_or_empty(value);
    if (text.empty()) continue;
    out.key(column.physical_name);
    const Value bytes = Value::of_bytes(text);
    out.add_value(
        column.type.is(TypeId::Binary) ? bytes : cast_value(bytes, SqlType::text(), column.type, log_settings()),
        column.type);
  }
  out.end_object(DuplicateKeys::KeepLast);
  return out.bytes();
}

}  // namespace tarn::delta
