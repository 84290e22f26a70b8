// The ways that people write numbers and dates, which a file format must name before they are read.
#pragma once

#include <span>
#include <vector>

#include "base/settings.h"
#include "base/sql_type.h"

namespace tarn::csv {

// The plain one first.
std::span<const NumberSeparators> number_spellings();
bool reads_number(const NumberSeparators& separators, std::string_view text);
// As in DECIMAL_SEPARATOR = ','. Empty for the plain one.
std::string options_for(const NumberSeparators& separators);

// For a DATE or a timestamp: formats beyond those that AUTO detects. Those with the day first come first.
const std::vector<std::string>& temporal_spellings(const SqlType& type);
bool reads_temporal(const std::string& format, const SqlType& type, std::string_view text);
// Whether it has four digits in a row.
bool has_long_year(std::string_view text);

// What to set for a field that cannot be cast, as the rest of a sentence. It may be empty.
std::string advice_for(const SqlType& type, std::string_view text);

}  // namespace tarn::csv
