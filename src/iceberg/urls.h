// The spellings of a place in a bucket or a folder.
#pragma once

#include <string>
#include <string_view>

namespace tarn::iceberg {

std::string without_double_slashes(std::string_view path);
// One spelling for each place, the one that other engines read: file:///, s3://, gs:// or abfss://.
std::string standard_url(std::string_view url);
// As Snowflake spells it.
std::string stage_url(const std::string& standard);

}  // namespace tarn::iceberg
