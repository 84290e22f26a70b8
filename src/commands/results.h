// Small results that commands make themselves.
#pragma once

#include "base/calendar.h"
#include "base/row_source.h"

namespace tarn {

// One row, with the column "status".
RowSourcePtr status(std::string_view message);
RowSourcePtr executed();
std::vector<ColumnInfo> text_columns(std::initializer_list<std::string_view> names);

inline Value text(std::string_view value) { return Value::of_bytes(value); }
inline Value yes_or_no(bool value) { return text(value ? "Y" : "N"); }
inline Value true_or_false(bool value) { return text(value ? "true" : "false"); }
inline Value integer(Int128 value) { return Value::of_integer(value); }

inline constexpr SqlType kShownTime = SqlType::timestamp_ltz(3);
inline Value shown_time(std::int64_t nanos) { return integer(truncate_nanos(nanos, kShownTime.scale)); }

}  // namespace tarn
