#pragma once

#include <string>

namespace tarn::plan {

bool is_builtin_table_function(const std::string& name);

}  // namespace tarn::plan
