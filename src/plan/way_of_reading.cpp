#include "plan/way_of_reading.h"

#include <fmt/ranges.h>
#include <fmt/std.h>

#include <utility>

#include "base/binary_text.h"
#include "base/digest.h"

namespace tarn::plan {

std::string way_of_reading(const FormatSpec& format, const ScanSource& source) {
  // Taken apart, so that a new setting cannot be forgotten here.
  const auto& [strict, statistics, zone, javascript_timeout, external_timeout, week_start, week_policy, century,
               timestamp_type, date_in, time_in, timestamp_in, binary_in, number_in, date_out, time_out, timestamp_out,
               ntz_out, ltz_out, tz_out, binary_out] = source.settings;
  const auto all =
      std::tuple(TARN_VERSION, file_type_name(format.type), format.settings, source.has_required_field, strict,
                 zone->name(), week_start, week_policy, century, std::to_underlying(timestamp_type), date_in, time_in,
                 timestamp_in, std::to_underlying(binary_in), number_in.decimal, number_in.thousands, date_out,
                 time_out, timestamp_out, ntz_out, ltz_out, tz_out, std::to_underlying(binary_out));
  return to_hex(digest_of(fmt::format("{}", all), DigestKind::Sha256));
}

}  // namespace tarn::plan
