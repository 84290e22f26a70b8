#include "formats/delta/file_facts.h"

#include <array>
#include <cmath>

#include "base/cast.h"
#include "base/text.h"
#include "formats/delta/members.h"

namespace tarn::delta {
namespace {

// Some writers pass a decimal's bounds through a double.
constexpr int kDigitsOfDouble = 15;
// The flags of a packed range.
constexpr unsigned kMayHaveNulls = 1;
constexpr unsigned kMayHaveValues = 2;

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
  if (tag == VariantTag::Integer && type.is(TypeId::Number) && type.scale == 0)
    return Value::of_integer(bound.decimal().unscaled);
  const bool is_usable =
      type.is_numeric() ? is_number : type.is_temporal() && (tag == VariantTag::String || tag >= VariantTag::Date);
  if (!is_usable) return {};
  const TypedValue written = bound.unwrap();
  if (written.type.id == type.id && !type.is(TypeId::Number)) return written.value;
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
    // Writers cut to milliseconds, some towards 1970. Some drop the seconds that zones' offsets had until 1972.
    const auto slack = [](const Value& bound) -> Int128 {
      return bound.as_integer() < Int128{3} * 366 * kNanosPerDay ? kNanosPerMinute : 999'000;
    };
    if (!range.least.is_null()) range.least = Value::of_integer(range.least.as_integer() - slack(range.least));
    if (!range.most.is_null()) range.most = Value::of_integer(range.most.as_integer() + slack(range.most));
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

std::string FileFacts::encode(VariantView partition_values, VariantView ranges,
                              const std::optional<DeletionVector>& vector) {
  VariantBuilder out;
  out.begin_array();
  out.add(partition_values);
  out.add(ranges);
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
  const VariantView stored = ranges().get(column.physical_name);
  if (stored.is_sql_null()) return {};
  const std::string_view packed = stored.text();
  const unsigned flags = static_cast<unsigned char>(packed[0]);
  const VariantView least(packed.substr(1));
  const VariantView most(packed.substr(1 + least.bytes().size()));
  // The column may have been widened since.
  ColumnRange range{bound_as(least, column.type), bound_as(most, column.type), (flags & kMayHaveNulls) != 0,
                    (flags & kMayHaveValues) != 0};
  widen_bounds(range, column.type);
  return range;
}

std::string packed_ranges(VariantView statistics, const Schema& schema) {
  const std::optional<std::int64_t> rows = integer_in(statistics.get("numRecords"));
  const VariantView null_counts = statistics.get("nullCount");
  const std::array bounds = {statistics.get("minValues"), statistics.get("maxValues")};
  VariantBuilder out;
  VariantBuilder bound;
  out.begin_object();
  for (const Field& column : schema.fields) {
    const std::string& name = column.physical_name;
    const std::optional<std::int64_t> nulls = integer_in(null_counts.get(name));
    if (column.is_partition || column.type.is_semi_structured() || (!nulls && is_absent(bounds[0].get(name)))) continue;
    // With deleted rows, only a count of none or of all means anything.
    std::string packed(
        1, static_cast<char>((nulls != 0 ? kMayHaveNulls : 0) | (!nulls || nulls != rows ? kMayHaveValues : 0)));
    for (const VariantView of_columns : bounds) {
      bound.clear();
      bound.add_value(bound_as(of_columns.get(name), column.type), column.type);
      packed += bound.bytes();
    }
    out.key(name);
    out.add_binary(packed);
  }
  out.end_object(DuplicateKeys::KeepLast);
  return out.bytes();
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
    if (!is_absent(value) && value.tag() != VariantTag::String) throw bad_member("partitionValues");
    const std::string_view text = text_or_empty(value);
    if (text.empty()) continue;
    out.key(column.physical_name);
    const Value bytes = Value::of_bytes(text);
    Value typed =
        column.type.is(TypeId::Binary) ? bytes : cast_value(bytes, SqlType::text(), column.type, log_settings());
    if (column.is_single_precision) typed = Value::of_double(static_cast<float>(typed.as_double()));
    out.add_value(typed, column.type);
  }
  out.end_object(DuplicateKeys::KeepLast);
  return out.bytes();
}

}  // namespace tarn::delta
