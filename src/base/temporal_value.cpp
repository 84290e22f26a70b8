#include "base/temporal_value.h"

#include "base/temporal_text.h"

namespace tarn {

ZonedInstant to_zoned(Int128 value, const SqlType& type, const Settings& settings) {
  switch (type.id) {
    case TypeId::Date: return {value * kNanosPerDay, 0};
    case TypeId::TimestampLtz: return settings.zone->at_instant(value);
    case TypeId::TimestampTz: return ZonedInstant::unpack(value);
    default: return {value, 0};
  }
}

Int128 from_zoned(ZonedInstant moment, const SqlType& type) {
  if (type.is(TypeId::Date)) return split_nanos(moment.wall_nanos()).days;
  moment.utc_nanos = truncate_nanos(moment.utc_nanos, type.scale);
  switch (type.id) {
    case TypeId::Time: return split_nanos(moment.wall_nanos()).nanos;
    case TypeId::TimestampLtz: return moment.utc_nanos;
    case TypeId::TimestampTz: return moment.pack();
    default: return moment.wall_nanos();
  }
}

Int128 from_wall_time(Int128 wall_nanos, std::optional<int> offset_minutes, const SqlType& type,
                      const Settings& settings) {
  if (!type.has_zone()) return from_zoned({wall_nanos, 0}, type);
  if (!offset_minutes) return from_zoned(settings.zone->at_wall_time(wall_nanos), type);
  return from_zoned({wall_nanos - Int128{*offset_minutes} * kNanosPerMinute, *offset_minutes}, type);
}

std::optional<Int128> from_epoch_nanos(Int128 utc_nanos, const SqlType& type, const Settings& settings) {
  if (utc_nanos > join_nanos(kMaxDays, 0) || utc_nanos < join_nanos(-kMaxDays, 0)) return std::nullopt;
  return from_zoned(type.has_zone() ? settings.zone->at_instant(utc_nanos) : ZonedInstant{utc_nanos, 0}, type);
}

Int128 guess_epoch_nanos(Int128 count) {
  std::int64_t limit = 31'536'000'000;  // the milliseconds in a year
  for (std::int64_t unit = kNanosPerSecond; unit > 1; unit /= 1000) {
    if (count > -limit && count < limit) return count * unit;
    if (unit > 1000) limit *= 1000;
  }
  return count;
}

}  // namespace tarn
