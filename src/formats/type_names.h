// The names of types that Delta and Iceberg spell alike.
#pragma once

#include <optional>
#include <string_view>

#include "base/sql_type.h"

namespace tarn {

// After the first `mark` in a name such as "fixed[16]". -1 if there is none.
int number_after(std::string_view name, char mark);
// Of "decimal(12, 2)". Empty for another name, or if no NUMBER is of that precision and scale.
std::optional<SqlType> decimal_type_named(std::string_view name);

}  // namespace tarn
