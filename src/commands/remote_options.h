// Options that say how to reach another server. Both throw SqlError, without repeating the value.
#pragma once

#include "base/option.h"

namespace tarn {

// Without a last slash.
std::string read_server_url(const Option& option);
std::string read_header_value(const Option& option);

}  // namespace tarn
